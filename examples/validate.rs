//! Keeps a game's balance under test: copy the test into the game's own `tests/`.

use levelmod::{Error, Rules, Severity};

/// What `levelmod check --deny-warnings` would fail on, the file's expectations included.
fn faults(path: &str) -> Result<Vec<String>, Error> {
    let findings = Rules::from_path(path)?.check().into_iter();
    Ok(findings
        .filter(|finding| finding.severity() >= Severity::Warning)
        .map(|finding| finding.to_string())
        .collect())
}

const RULES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/rules/game/emberfall.ron");

#[test]
fn the_balance_is_sound() -> Result<(), Error> {
    let faults = faults(RULES)?;
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}

fn main() -> Result<(), Error> {
    let faults = faults(RULES)?;
    println!("{} faults\n{}", faults.len(), faults.join("\n"));
    Ok(())
}
