//! A hidden file that is removed if the program is stopped before it is finished.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use tempfile::NamedTempFile;

static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub struct Temporary {
    pub file: NamedTempFile,
    _listing: Listing,
}

impl Temporary {
    pub fn in_folder(folder: &Path) -> io::Result<Self> {
        static WATCH: Once = Once::new();
        WATCH.call_once(watch_signals);
        // Held from before the file exists, so that a signal cannot come between.
        let mut unfinished = unfinished();
        // Made as any new file is, where `tempfile`'s own would be private to its owner.
        let file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        unfinished.push(file.path().into());
        Ok(Self { _listing: Listing(file.path().into()), file })
    }
}

/// A file's entry among the unfinished.
struct Listing(PathBuf);

impl Drop for Listing {
    fn drop(&mut self) {
        unfinished().retain(|path| *path != self.0);
    }
}

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A signal handler may do no more than set a flag, so a thread does the rest.
fn watch_signals() {
    let caught = Arc::new(AtomicUsize::new(0));
    for signal in [SIGINT, SIGTERM] {
        // Without a handler, the program still stops as it should.
        _ = signal_hook::flag::register_usize(signal, caught.clone(), signal as usize);
    }
    std::thread::spawn(move || {
        while caught.load(Ordering::SeqCst) == 0 {
            std::thread::sleep(Duration::from_millis(10));
        }
        let unfinished = unfinished();
        for path in unfinished.iter() {
            _ = fs::remove_file(path);
        }
        _ = signal_hook::low_level::emulate_default_handler(caught.load(Ordering::SeqCst) as i32);
    });
}
