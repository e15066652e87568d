//! `--watch`: runs a command again whenever something that it read changes.
//!
//! It polls by path, so it cannot lose a file that an editor replaces, deletes or has yet to make.

use std::collections::HashMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::args::{Input, Output};
use super::console::Console;
use super::session::Session;
use super::stop::{Outcome, Stop};
use crate::diagnostic::Problems;

const POLL: Duration = Duration::from_millis(30);

/// Runs `command` once, or with `is_watching` for ever.
pub fn run(
    is_watching: bool,
    input: &Input,
    output: &Output,
    console: &Console,
    command: impl Fn(&Session, &mut Problems) -> Outcome,
) -> Outcome {
    let command = |session: &Session| session.run(|problems| command(session, problems));
    if !is_watching {
        return command(&Session::open(input, output, console)?);
    }
    if input.reads_standard_input() {
        return Err(Stop::usage("standard input cannot be watched", "name a file"));
    }
    let mut known: HashMap<PathBuf, u64> = HashMap::new();
    loop {
        if io::stdout().is_terminal() {
            write!(io::stdout(), "\x1b[H\x1b[2J").and_then(|()| io::stdout().flush())?;
        }
        console.guard.forget_inputs();
        let (began, session) = (SystemTime::now(), Session::open(input, output, console)?);
        // What was known before the reading stands, so that a save during it is not missed.
        let stamp = |path: &PathBuf| {
            let is_fresh = || {
                fs::metadata(path)
                    .and_then(|it| it.modified())
                    .is_ok_and(|time| (began..SystemTime::now()).contains(&time))
            };
            (
                path.clone(),
                known
                    .get(path)
                    .copied()
                    .unwrap_or_else(|| if is_fresh() { 0 } else { fingerprint(path) }),
            )
        };
        let own_output = output.file().and_then(|file| std::path::absolute(file).ok());
        known = session
            .project
            .loaded
            .paths
            .iter()
            .filter(|path| std::path::absolute(path).ok() != own_output)
            .map(stamp)
            .collect();
        console.finish(command(&session));
        if console.has_lost_reader() {
            return Ok(());
        }
        console.progress.end();
        console.note("watching for changes; Ctrl-C ends it");
        wait_for_change(&mut known);
    }
}

/// Returns once something has changed and then been still for a moment, as a save takes several steps.
fn wait_for_change(known: &mut HashMap<PathBuf, u64>) {
    let mut has_changed = false;
    loop {
        let (began, mut is_still) = (Instant::now(), true);
        for (path, known) in &mut *known {
            let now = fingerprint(path);
            is_still &= std::mem::replace(known, now) == now;
        }
        if has_changed && is_still {
            return;
        }
        has_changed |= !is_still;
        // A very large mod is polled less often, so as not to keep a core busy.
        std::thread::sleep(POLL.max(began.elapsed()));
    }
}

/// A folder counts by its visible names, since its time also changes with each temporary file.
fn fingerprint(path: &Path) -> u64 {
    let mut hasher = DefaultHasher::new();
    match fs::metadata(path) {
        Ok(folder) if folder.is_dir() => {
            let names =
                fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.file_name());
            let mut names: Vec<_> =
                names.filter(|name| !name.as_encoded_bytes().starts_with(b".")).collect();
            names.sort();
            names.hash(&mut hasher);
        }
        Ok(file) => (file.len(), file.modified().ok(), file.created().ok()).hash(&mut hasher),
        Err(_) => {}
    }
    hasher.finish()
}
