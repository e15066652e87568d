//! Work on several threads, with its results in order, so that threads change no output.

use std::sync::mpsc::sync_channel;

/// Hands `consume` the result of `work` on each item, in order, until it fails. Each thread keeps
/// a `State` of its own, and runs at most `ahead` results in front of `consume`.
pub fn in_order<Item: Sync, State: Default, Done: Send, Error>(
    items: &[Item],
    (threads, ahead): (usize, usize),
    work: impl Fn(&mut State, &Item) -> Done + Sync,
    mut consume: impl FnMut(Done) -> Result<(), Error>,
) -> Result<(), Error> {
    let threads = threads.min(items.len());
    if threads < 2 {
        let mut state = State::default();
        return items.iter().try_for_each(|item| consume(work(&mut state, item)));
    }
    std::thread::scope(|scope| {
        let start = |first: usize| {
            let ((sender, receiver), work) = (sync_channel(ahead), &work);
            scope.spawn(move || {
                let mut state = State::default();
                // Sending fails once `consume` has, which is the sign to stop.
                items[first..]
                    .iter()
                    .step_by(threads)
                    .try_for_each(|item| sender.send(work(&mut state, item)).ok())
            });
            receiver
        };
        let receivers: Vec<_> = (0..threads).map(start).collect();
        receivers
            .iter()
            .cycle()
            .take(items.len())
            .map_while(|receiver| receiver.recv().ok())
            .try_for_each(consume)
    })
}
