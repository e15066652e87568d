//! Any bytes, as a workbook. The checksums of a zip stop most changes, so `tab` goes further.

#![no_main]

libfuzzer_sys::fuzz_target!(init: levelmod_fuzz::allow_caught_panics(), |bytes: &[u8]| {
    levelmod_fuzz::exercise(levelmod::Loader::new().bytes("a.xlsx", bytes));
});
