//! A line on the terminal that says how far work has come, once it has lasted a second.

use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(1);
const ERASE_LINE: &str = "\r\x1b[K";

pub struct Progress(Arc<Shared>);

#[derive(Default)]
struct Shared {
    done: AtomicUsize,
    line: Mutex<Line>,
}

#[derive(Default)]
struct Line {
    /// What is being done, how many steps it has (0 if not known), and when work began.
    task: Option<(&'static str, usize, Instant)>,
    is_drawn: bool,
}

impl Progress {
    pub fn new(is_terminal: bool) -> Self {
        let shared = Arc::default();
        if is_terminal {
            let shared = Arc::downgrade(&shared);
            std::thread::spawn(move || keep_drawing(&shared));
        }
        Self(shared)
    }

    pub fn begin(&self, task: &'static str, steps: usize) {
        let mut line = self.0.line();
        self.0.done.store(0, Relaxed);
        line.task = Some((task, steps, line.task.map_or_else(Instant::now, |(.., began)| began)));
    }

    pub fn advance(&self, steps: usize) {
        self.0.done.fetch_add(steps, Relaxed);
    }

    pub fn end(&self) {
        let mut line = self.0.line();
        line.erase();
        line.task = None;
    }

    /// Runs `print` with the line out of its way.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        let mut line = self.0.line();
        line.erase();
        print()
    }
}

impl crate::base::progress::Progress for Progress {
    fn begin(&self, task: &'static str, steps: usize) {
        Self::begin(self, task, steps);
    }

    fn advance(&self, steps: usize) {
        Self::advance(self, steps);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.end();
    }
}

impl Shared {
    fn line(&self) -> MutexGuard<'_, Line> {
        self.line.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Line {
    fn erase(&mut self) {
        if std::mem::take(&mut self.is_drawn) {
            _ = write!(io::stderr(), "{ERASE_LINE}");
        }
    }
}

fn keep_drawing(shared: &Weak<Shared>) {
    while let Some(shared) = shared.upgrade() {
        let mut line = shared.line();
        if let Some((task, steps, began)) =
            line.task.filter(|(.., began)| began.elapsed() > PATIENCE)
        {
            let share = (100 * shared.done.load(Relaxed))
                .checked_div(steps)
                .map(|percent| format!(" {}%", percent.min(100)));
            _ = write!(
                io::stderr(),
                "{ERASE_LINE}{task}…{} ({} s)",
                share.unwrap_or_default(),
                began.elapsed().as_secs()
            );
            line.is_drawn = true;
        }
        drop(line);
        std::thread::sleep(Duration::from_millis(100));
    }
}
