//! Any text, as a RON rule file. What the `ron` crate refuses must not pass unremarked.

#![no_main]

use levelmod::{Diagnostic, Loader};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // A zero byte can make it UTF-16, and then the two read different things.
    if text.contains('\0') {
        return;
    }
    let loader = || Loader::new().text("a.ron", text);
    // levelmod also takes a byte-order mark, and a lone return as the end of a line.
    let plain = text.strip_prefix('\u{feff}').unwrap_or(text).replace('\r', "\n");
    if let Err(refusal) = ron::from_str::<ron::Value>(&plain) {
        let is_syntax = |it: &Diagnostic| matches!(it.code(), "ron-syntax" | "limit" | "encoding");
        let is_told = match loader().load() {
            Ok(rules) => rules.check().iter().any(is_syntax),
            Err(error) => error.diagnostics().iter().any(is_syntax),
        };
        // The two count depth in different ways.
        assert!(is_told || refusal.code == ron::Error::ExceededRecursionLimit, "{refusal}");
    }
    levelmod_fuzz::exercise(loader());
});
