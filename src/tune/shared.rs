//! What all requests share: the last sound reading of the files, and what is wrong with them now.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::unsaved::Unsaved;
use crate::analysis::edit::WriteFiles;
use crate::analysis::select::Query;
use crate::analysis::tune::{Tuner, View};
use crate::analysis::{Goal, GoalResult, Origin, chart};
use crate::base::parallel::Workers;
use crate::render::plot::Plot;
use crate::render::plot::live::Saved;

/// What the command line settles.
pub struct Setting<'a> {
    pub origin: Origin,
    pub query: Query,
    pub title: String,
    pub caption: String,
    pub workers: Workers<'a>,
    /// Writes a file, provided that it still has its old bytes.
    pub write: WriteFiles<'a>,
}

pub struct Shared<'a> {
    pub(super) setting: Setting<'a>,
    reading: Mutex<Reading>,
    has_new_reading: Condvar,
    /// Ends the last search.
    stop: Mutex<Arc<AtomicBool>>,
    pub(super) unsaved: Unsaved,
}

pub(super) struct Reading {
    pub version: u64,
    pub tuner: Tuner,
    pub plot: Plot,
    expectations: Vec<(Goal, GoalResult)>,
    /// The errors of the files as they are now, which may be newer than the rest.
    errors: Vec<String>,
    is_broken: bool,
    /// Whether the files are broken now, and were not when the rest was read.
    is_stale: bool,
    paths: Vec<PathBuf>,
}

impl<'a> Shared<'a> {
    pub fn new(setting: Setting<'a>) -> Self {
        let (reading, unsaved) = (Reading::of(&setting).into(), Unsaved::of(&setting.origin.paths));
        Self { setting, reading, has_new_reading: Condvar::new(), stop: Mutex::default(), unsaved }
    }

    /// Ends the search that is running, and gives the flag that will end the next.
    pub(super) fn stop_search(&self) -> Arc<AtomicBool> {
        let mut stop = self.stop.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::take(&mut *stop).store(true, Ordering::Relaxed);
        stop.clone()
    }

    /// The files and folders that were last looked at.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.reading().paths.clone()
    }

    pub fn read_again(&self) {
        self.renew(&mut self.reading());
    }

    /// Broken files keep the charts of the last sound ones.
    pub(super) fn renew(&self, reading: &mut Reading) {
        let new = Reading { version: reading.version + 1, ..Reading::of(&self.setting) };
        if !new.is_broken || reading.is_broken {
            *reading = new;
        } else {
            (reading.version, reading.errors, reading.paths) = (new.version, new.errors, new.paths);
            (reading.plot.findings, reading.is_stale) = (new.plot.findings, true);
        }
        self.has_new_reading.notify_all();
    }

    pub(super) fn reading(&self) -> MutexGuard<'_, Reading> {
        self.reading.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The version, once it is another or the time is up.
    pub(super) fn version_after(&self, known: u64, most: Duration) -> u64 {
        let waited =
            self.has_new_reading.wait_timeout_while(self.reading(), most, |it| it.version == known);
        waited.unwrap_or_else(PoisonError::into_inner).0.version
    }
}

impl Reading {
    fn of(Setting { origin, query, title, caption, workers, .. }: &Setting) -> Self {
        origin.store.inputs.clear();
        let (tuner, view) = Tuner::open(origin.clone(), query.clone(), *workers);
        let View { pictures, expectations, errors, is_broken, remarks } = view;
        let plot = Plot {
            title: title.clone(),
            caption: caption.clone(),
            charts: chart::charts(pictures.lines, true),
            heat_maps: pictures.heat_maps,
            is_log: false,
            findings: tuner.findings(*workers),
            remarks,
        };
        let paths = tuner.project().loaded.paths.clone();
        Self { version: 1, tuner, plot, expectations, errors, is_broken, is_stale: false, paths }
    }

    pub fn saved(&self, unsaved: &Unsaved) -> Saved<'_> {
        let Self { version, ref tuner, ref plot, ref expectations, ref errors, is_stale, .. } =
            *self;
        Saved { version, plot, tuner, expectations, errors, is_stale, unsaved: unsaved.read() }
    }
}
