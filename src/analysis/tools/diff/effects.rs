//! An effect acts only where it is asked for, so one that was edited is tried on what it reaches.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::{Cause, Comparison, Difference, reach};
use crate::analysis::tools::select::Selection;
use crate::base::parallel::Workers;
use crate::diagnostic::{Problems, Refusal};
use crate::eval::{Member, StatTable, With};

impl<'p> Comparison<'p> {
    /// Those that one of the `causes` has a part in. A caller who names effects wants no others.
    pub fn edited_effects(&self, causes: &[Cause]) -> Vec<&'p str> {
        let edited: HashSet<_> = causes.iter().map(|cause| cause.name.as_str()).collect();
        let mut effects = IndexSet::new();
        if edited.is_empty() || !self.new.setup.with.is_empty() || !self.old.setup.with.is_empty() {
            return Vec::new();
        }
        for model in [self.new.model(), self.old.model()] {
            for effect in model.optional_effects() {
                let used = reach::used_by(model, model.definitions_in(Member::Effect(effect)));
                if used.is_none_or(|used| used.iter().any(|name| edited.contains(name))) {
                    effects.insert(model.effect_name(effect));
                }
            }
        }
        Vec::from_iter(effects)
    }

    /// The differences in the stats that the effect acts on. Gives how many entities it was tried on.
    pub fn each_difference_with<Error: From<Refusal>>(
        &self,
        effect: &str,
        workers: Workers,
        mut consume: impl FnMut(Difference) -> Result<(), Error>,
    ) -> Result<usize, Error> {
        // An entity that only one version has is told of already.
        let mut wearers = &reached(&self.old, effect) | &reached(&self.new, effect);
        wearers
            .retain(|name| self.old.model().find(name).and(self.new.model().find(name)).is_some());
        let trial = Self {
            old: wearing(&self.old, effect, &wearers),
            new: wearing(&self.new, effect, &wearers),
        };
        // An effect need not suit every entity that it reaches, and `check` says if it suits none.
        let problems = [&mut Problems::default(), &mut Problems::default()];
        trial.each_difference(workers, problems, |mut difference| {
            let in_old = untouched(&self.old, difference.old.as_ref());
            let in_new = untouched(&self.new, difference.new.as_ref());
            let stats = difference.by_stat().map(|changes| changes[0].stat);
            let untouched =
                stats.filter(|stat| in_old(stat) && in_new(stat)).map(String::from).collect();
            drop((in_old, in_new));
            (difference.passed_over, difference.with) = (untouched, Some(effect.into()));
            if difference.is_empty() { Ok(()) } else { consume(difference) }
        })
    }
}

fn reached<'p>(side: &Selection<'p>, effect: &str) -> HashSet<&'p str> {
    let model = side.model();
    let reached =
        model.rules.effects.get_index_of(effect).into_iter().flat_map(|it| model.reached(it));
    reached.map(|subject| model.name(subject)).collect()
}

fn wearing<'p>(side: &Selection<'p>, effect: &str, wearers: &HashSet<&str>) -> Selection<'p> {
    let model = side.model();
    let mut side = side.narrowed(|subject| wearers.contains(model.name(subject)));
    if model.rules.effects.contains_key(effect) {
        side.setup.with.push(With { name: effect.into(), level: None });
    }
    side
}

/// Tells of a stat whether it is the same in `worn` as it is with no effect.
fn untouched<'a>(side: &Selection, worn: Option<&'a StatTable>) -> impl Fn(&str) -> bool + use<'a> {
    let subject = worn.and_then(|worn| side.model().find(worn.name()));
    let plain = subject.and_then(|subject| side.table(subject).ok()?);
    move |stat| {
        let bits = |table: Option<&StatTable>| {
            Some(Vec::from_iter(table?.column(stat)?.iter().map(|it| it.to_bits())))
        };
        bits(worn) == bits(plain.as_ref())
    }
}
