//! Any bytes, as a Starbound archive.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::with_suffix(".pak").unwrap();
    std::fs::write(&file, bytes).unwrap();
    levelmod_fuzz::exercise(levelmod::Loader::new().path(&file));
});
