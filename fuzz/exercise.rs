//! What every fuzz target does with the rules that it has made.

use levelmod::Loader;

/// Loads, checks and evaluates. Nothing may panic, and `explain` must end on the value.
pub fn exercise(loader: Loader) {
    let Ok(rules) = loader.load() else { return };
    let entities: Vec<_> =
        rules.entities().take(9).map(|name| rules.entity(name).build()).collect();
    // Long tables are legal, and only slow the search down.
    let is_small =
        entities.len() < 9 && entities.iter().flatten().all(|entity| entity.levels().len() < 200);
    if is_small {
        _ = rules.check();
    }
    for entity in entities.iter().flatten() {
        for (_, stat) in entity.stats().take(8) {
            for &level in entity.levels().iter().take(3).chain(&[-1.0, 2.5, 300.0]) {
                let last_step =
                    entity.explain(stat, level).ok().and_then(|it| Some(it.steps.last()?.value));
                assert_eq!(last_step, entity.value(stat, level));
            }
        }
    }
}

/// levelmod catches the panics of `calamine`, but libFuzzer's hook would abort before it can.
/// A panic that nothing catches still counts as a crash.
pub fn allow_caught_panics() {
    drop(std::panic::take_hook());
}
