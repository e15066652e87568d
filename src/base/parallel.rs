//! Work on several threads, with its results in order, so that threads change no output.

use std::collections::VecDeque;
use std::panic::resume_unwind;
use std::sync::Mutex;
use std::sync::mpsc::{Sender, TryRecvError, channel};

use super::limits;
use super::progress::Progress;

/// About how many cells a thread takes on at a time.
pub const CELLS_PER_BATCH: usize = 20_000;
/// For each thread, how many batches may be begun before the first of them is consumed.
const BATCHES_AHEAD: usize = 3;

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
            let other = (self.threads > 1).then(|| thread().spawn_scoped(scope, &b).ok()).flatten();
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
        let run = |(batch, result): (&[Item], Sender<Vec<Done>>)| {
            // Nobody waits for it once `consume` has failed.
            _ = result.send(batch.iter().map(&work).collect());
        };
        let (jobs, queue) = channel();
        let queue = Mutex::new(queue);
        let wait_for_job = || queue.lock().ok()?.recv().ok();
        let spare_job = || queue.try_lock().ok()?.try_recv().ok();
        std::thread::scope(|scope| {
            for _ in 1..threads {
                // If it cannot start, the others do its share.
                _ = thread().spawn_scoped(scope, || {
                    while let Some(job) = wait_for_job() {
                        run(job);
                    }
                });
            }
            // This owns `jobs`, so the threads stop when it is dropped.
            let mut begin = batches.into_iter().map(move |batch| {
                let (result, receiver) = channel();
                _ = jobs.send((batch, result));
                receiver
            });
            let mut begun = VecDeque::from_iter(begin.by_ref().take(threads * BATCHES_AHEAD));
            while let Some(oldest) = begun.pop_front() {
                // This thread works while it waits, so that there are no more threads than cores.
                let done = loop {
                    match oldest.try_recv() {
                        Err(TryRecvError::Empty) => match spare_job() {
                            Some(job) => run(job),
                            None => break oldest.recv().ok(),
                        },
                        done => break done.ok(),
                    }
                };
                begun.extend(begin.next());
                done.into_iter().flatten().try_for_each(&mut consume)?;
            }
            Ok(())
        })
    }
}

pub fn thread() -> std::thread::Builder {
    std::thread::Builder::new().stack_size(limits::STACK_BYTES)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;
    use crate::base::progress::Silent;

    const WORKERS: Workers = Workers { threads: 3, progress: &Silent };

    #[test]
    fn results_come_in_order_and_a_failure_stops_the_work() {
        let (items, begun, mut seen) = (Vec::from_iter(0..1000), AtomicUsize::new(0), Vec::new());
        let double = |item: &usize| {
            begun.fetch_add(1, Ordering::Relaxed);
            2 * item
        };
        let outcome = WORKERS.in_order(&items, CELLS_PER_BATCH, double, |done| {
            seen.push(done);
            if done < 200 { Ok(()) } else { Err(done) }
        });
        assert_eq!(outcome, Err(200));
        assert_eq!(seen, Vec::from_iter((0..=200).step_by(2)));
        assert!(begun.into_inner() <= seen.len() + WORKERS.threads * BATCHES_AHEAD);
    }
}
