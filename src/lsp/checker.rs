//! Checking, on a thread of its own, so that requests are answered meanwhile.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, mpsc};
use std::thread;

use crate::analysis::editor::Snapshot;
use crate::analysis::{CheckOptions, Origin};
use crate::base::limits;
use crate::base::progress::Progress;
use crate::diagnostic::Diagnostic;

/// One project, as its files were at one moment.
pub struct Revision {
    origin: Origin,
    options: CheckOptions,
    snapshot: OnceLock<Snapshot>,
    findings: OnceLock<Vec<Diagnostic>>,
    is_stale: AtomicBool,
}

impl Revision {
    pub fn new(origin: Origin, options: CheckOptions) -> Arc<Self> {
        let (snapshot, findings) = (OnceLock::new(), OnceLock::new());
        Arc::new(Self { origin, options, snapshot, findings, is_stale: false.into() })
    }

    /// Whoever needs it first loads it.
    pub fn snapshot(&self) -> &Snapshot {
        self.snapshot.get_or_init(|| Snapshot::load(self.origin.clone()))
    }

    /// Until it is loaded, it may read any file.
    pub fn may_read(&self, path: &Path) -> bool {
        self.snapshot.get().is_none_or(|snapshot| snapshot.has_looked_at(path))
    }

    pub fn is_checked(&self) -> bool {
        self.findings.get().is_some()
    }

    /// `None` until it is checked, and if it could not even be loaded.
    pub fn results(&self) -> Option<(&Snapshot, &[Diagnostic])> {
        Some((self.snapshot.get()?, self.findings.get()?))
    }

    /// Ends its check, since newer typing has taken its place.
    pub fn give_way(&self) {
        self.is_stale.store(true, Ordering::Relaxed);
    }

    fn check(&self) {
        if self.is_cancelled() || self.is_checked() {
            return;
        }
        let check = || {
            let snapshot = self.snapshot();
            thread::scope(|scope| {
                _ = thread::Builder::new().spawn_scoped(scope, || snapshot.prepare());
                snapshot.project.check(&self.options, self)
            })
        };
        // A bug must not cost the editor its server. The panic's message is in the editor's log.
        let findings = panic::catch_unwind(AssertUnwindSafe(check)).unwrap_or_default();
        if !self.is_cancelled() {
            _ = self.findings.set(findings);
        }
    }
}

impl Progress for Revision {
    fn begin(&self, _: &'static str, _: usize) {}

    fn advance(&self, _: usize) {}

    fn is_cancelled(&self) -> bool {
        self.is_stale.load(Ordering::Relaxed)
    }
}

/// Checks each revision that it is sent, and then calls `done`.
pub fn start(done: impl Fn() + Send + 'static) -> std::io::Result<mpsc::Sender<Arc<Revision>>> {
    let (sender, revisions) = mpsc::channel::<Arc<Revision>>();
    thread::Builder::new().stack_size(limits::STACK_BYTES).spawn(move || {
        for revision in revisions {
            revision.check();
            done();
        }
    })?;
    Ok(sender)
}
