//! Any text, as a file that is being typed.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let name = match text.trim_start().bytes().next() {
        Some(b'<') => "a.xml",
        Some(b'(' | b'R' | b'/') => "a.ron",
        _ => "a.csv",
    };
    levelmod::ask_as_an_editor(name, text);
});
