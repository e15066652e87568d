//! Weighs the findings that rest on a guess against each other.

use std::collections::{HashMap, HashSet};

use crate::diagnostic::{Diagnostic, Severity, codes};

/// What so many entities each have written for themselves is the table's shape.
const LEAST_ALIKE: usize = 3;

/// Whether it takes a number for a slip because of the numbers around it.
pub fn is_guess(finding: &Diagnostic) -> bool {
    let guesses =
        [&codes::STAT_FALLS, &codes::ODD_ENTRY, &codes::SEAM_JUMP, &codes::BROKEN_PATTERN];
    guesses.contains(&finding.code)
}

/// Health is the one stat that no game means to fall. Any other's direction is learnt from its values.
pub fn must_rise(stat: &str) -> bool {
    let mut words = stat.split(|it: char| !it.is_alphabetic());
    words
        .next_back()
        .is_some_and(|word| ["hp", "health", "hitpoints"].contains(&&*word.to_lowercase()))
}

/// Turns what peers share into a note, folds the notes, and drops a suspicion of a number that has a warning.
pub fn weighed(findings: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let kind = |it: &Diagnostic| {
        Some((it.span.file, it.stat.clone()?, it.level()?.to_bits())).filter(|_| is_guess(it))
    };
    let (mut alike, mut warned) = (HashMap::<_, HashSet<_>>::new(), HashSet::new());
    for finding in findings.iter().filter(|it| is_guess(it)) {
        kind(finding)
            .into_iter()
            .for_each(|kind| _ = alike.entry(kind).or_default().insert(finding.span));
        warned.extend((finding.severity == Severity::Warning).then_some(finding.span));
    }
    let mut kept = Vec::new();
    for mut finding in findings {
        let is_suspicion = [&codes::BROKEN_PATTERN, &codes::FAR_FROM_PEERS].contains(&finding.code);
        if is_suspicion && warned.contains(&finding.span) {
            continue;
        }
        if kind(&finding).is_some_and(|kind| {
            alike[&kind].len() >= LEAST_ALIKE
                && !(must_rise(&kind.1) && *finding.code == codes::STAT_FALLS)
        }) {
            finding.severity = Severity::Note;
        }
        // The suspicions of one kind about one column are judged together.
        if finding.severity == Severity::Note
            && (is_guess(&finding) || is_suspicion)
            && let Some(stat) = finding.stat.clone()
        {
            let file = finding.span.file;
            finding = finding.caused_by(format_args!("{stat} in {file:?}"));
        }
        kept.push(finding);
    }
    kept
}
