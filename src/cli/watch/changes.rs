//! Waits until files or folders change.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, io};

use notify::{Config, ErrorKind, Event, EventKindMask, RecommendedWatcher, Watcher};

use super::followed::Followed;

/// A save takes several steps, and is taken to be over after a pause of this length.
const PAUSE: Duration = Duration::from_millis(100);
/// How far the time on a file may lag behind the clock.
const CLOCK_TICK: Duration = Duration::from_millis(20);

pub struct Changes {
    output: Option<PathBuf>,
    followed: Followed,
    /// The latest comes first.
    watchers: Vec<RecommendedWatcher>,
    sender: Sender<notify::Result<Event>>,
    events: Receiver<notify::Result<Event>>,
    reading_began: SystemTime,
    was_saved_during_reading: bool,
}

impl Changes {
    /// To be called before the first reading. Changes to `output` never count.
    pub fn new(output: Option<&Path>) -> Self {
        let (sender, events) = mpsc::channel();
        Self {
            output: output.map(PathBuf::from),
            followed: Followed::default(),
            watchers: Vec::new(),
            sender,
            events,
            reading_began: SystemTime::now(),
            was_saved_during_reading: false,
        }
    }

    /// Follows the files and folders that were just read, in place of earlier ones.
    /// They need not exist.
    pub fn follow(&mut self, paths: &[PathBuf]) -> io::Result<()> {
        let followed = Followed::of(paths, self.output.as_deref());
        // A watch ends with its folder, so all are set afresh. The old ones last until then.
        let watcher = self.watch(&followed).map_err(|error| {
            io::Error::other(format!("the files cannot be watched for changes: {error}"))
        })?;
        self.watchers.insert(0, watcher);
        // macOS tells of a change a moment later, and only the watches that were set before it.
        self.watchers.truncate(if cfg!(target_os = "macos") { 2 } else { 1 });

        // What had no watch during the reading sent no event, so its time must tell.
        let reading = self.reading_began..SystemTime::now();
        let new_folders = followed.folders.difference(&self.followed.folders);
        self.was_saved_during_reading = followed
            .files
            .iter()
            .chain(new_folders)
            .any(|path| modified(path).is_ok_and(|time| reading.contains(&time)));
        self.followed = followed;
        Ok(())
    }

    /// Returns once something has changed and then been still for a moment.
    pub fn wait(&mut self) {
        if !self.was_saved_during_reading {
            while !self.changes_within(Duration::MAX) {}
        }
        while self.changes_within(PAUSE) {}
        self.reading_began = SystemTime::now() - CLOCK_TICK;
    }

    fn changes_within(&self, time: Duration) -> bool {
        let began = Instant::now();
        while let Ok(event) = self.events.recv_timeout(time.saturating_sub(began.elapsed())) {
            if event.is_ok_and(|event| self.followed.is_changed_by(&event)) {
                return true;
            }
        }
        false
    }

    fn watch(&self, followed: &Followed) -> notify::Result<RecommendedWatcher> {
        let all_but_reads = EventKindMask::CORE;
        let config = Config::default().with_event_kinds(all_but_reads).with_follow_symlinks(false);
        let mut watcher = RecommendedWatcher::new(self.sender.clone(), config)?;
        for (folder, mode) in followed.watches() {
            match watcher.watch(folder, mode) {
                Err(error) if !is_out_of_reach(&error) => return Err(error),
                _ => {}
            }
        }
        Ok(watcher)
    }
}

/// The folder has just gone, or may not be listed. Neither is a reason to stop watching the rest.
fn is_out_of_reach(error: &notify::Error) -> bool {
    match &error.kind {
        ErrorKind::PathNotFound => true,
        ErrorKind::Io(error) => {
            matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied)
        }
        _ => false,
    }
}

fn modified(path: &Path) -> io::Result<SystemTime> {
    fs::metadata(path)?.modified()
}

#[cfg(test)]
mod tests;
