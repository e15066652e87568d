//! Each piece of work beside what it is held against. `docs/performance.md` has the figures.
//!
//! `cargo bench` runs all of it, and `cargo bench -- NAME` one of the `PARTS`.

mod bench;
mod builds;
mod editor;
mod formulas;
mod growth;
mod inputs;
mod library;
mod matchups;
mod program;
mod sheets;
mod solve;
mod tune;

use std::time::Instant;

use bench::Bench;

type Part = fn(&Bench);

const PARTS: &[(&str, Part)] = &[
    ("library", |_| library::run()),
    ("program", program::run),
    ("growth", growth::run),
    ("sheets", sheets::run),
    ("matchups", matchups::run),
    ("builds", builds::run),
    ("formulas", formulas::run),
    ("solve", solve::run),
    ("editor", editor::run),
    ("tune", tune::run),
];

fn main() {
    let filter =
        std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    for (name, run) in PARTS {
        if name.contains(&filter) {
            run(&Bench::new());
        }
    }
}

/// The median seconds of each piece of work. They take turns, so that noise falls on all alike.
fn race<const N: usize>(rounds: usize, mut works: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (work, times) in works.iter_mut().zip(&mut times) {
            let start = Instant::now();
            work();
            times.push(start.elapsed().as_secs_f64());
        }
    }
    times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[rounds / 2]
    })
}

fn report(work: &str, ours: f64, against: &str, theirs: f64) {
    let spell = |seconds: f64| match seconds {
        ..1e-6 => format!("{:.1} ns", seconds * 1e9),
        ..1e-3 => format!("{:.2} µs", seconds * 1e6),
        _ => format!("{:.1} ms", seconds * 1e3),
    };
    let ratio = if ours < theirs {
        format!("{:.1}× faster", theirs / ours)
    } else {
        format!("{:.2}× the time", ours / theirs)
    };
    println!("{work}: {}; {against}: {}; {ratio}", spell(ours), spell(theirs));
}
