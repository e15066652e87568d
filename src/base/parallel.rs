//! Work on several threads, with its results in order, so that threads change no output.

use std::panic::resume_unwind;
use std::sync::mpsc::sync_channel;

use super::limits;
use super::progress::Progress;

/// About how many cells a thread takes on at a time.
pub const CELLS_PER_BATCH: usize = 20_000;
/// How many batches a thread may finish before the first of them is consumed.
const BATCHES_AHEAD: usize = 2;

/// The threads that long work may use, and whom it tells of its progress.
#[derive(Clone, Copy)]
pub struct Workers<'a> {
    pub threads: usize,
    pub progress: &'a dyn Progress,
}

impl Workers<'_> {
    /// Does both, at once if there is a thread to spare.
    pub fn both<A, B: Send>(self, a: impl FnOnce() -> A, b: impl Fn() -> B + Sync) -> (A, B) {
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(limits::STACK_BYTES);
            let other = (self.threads > 1).then(|| thread.spawn_scoped(scope, &b).ok()).flatten();
            let first = a();
            let second =
                other.map_or_else(&b, |it| it.join().unwrap_or_else(|panic| resume_unwind(panic)));
            (first, second)
        })
    }

    /// Hands `consume` the result of `work` on each item, in order, until it fails. An item has
    /// about so many `cells`.
    pub fn in_order<Item: Sync, Done: Send, Error>(
        self,
        items: &[Item],
        cells: usize,
        work: impl Fn(&Item) -> Done + Sync,
        mut consume: impl FnMut(Done) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let batches: Vec<_> = items.chunks(CELLS_PER_BATCH.div_ceil(cells.max(1))).collect();
        let threads = self.threads.min(batches.len());
        if threads < 2 {
            return items.iter().try_for_each(|item| consume(work(item)));
        }
        std::thread::scope(|scope| {
            let mut receivers = Vec::new();
            for first in 0..threads {
                let (sender, receiver) = sync_channel(BATCHES_AHEAD);
                let (own_batches, work) = (batches[first..].iter().step_by(threads), &work);
                scope.spawn(move || {
                    for batch in own_batches {
                        // Sending fails once `consume` has, which is the sign to stop.
                        if sender.send(Vec::from_iter(batch.iter().map(work))).is_err() {
                            break;
                        }
                    }
                });
                receivers.push(receiver);
            }
            for receiver in receivers.iter().cycle().take(batches.len()) {
                receiver.recv().into_iter().flatten().try_for_each(&mut consume)?;
            }
            Ok(())
        })
    }
}
