//! One question asked of two versions, and the cells in which the answers differ.

use std::collections::HashSet;

use super::attributes::{self, Attributes};
use super::pairing::{Pair, Pairing, Version};
use super::{Difference, effects};
use crate::analysis::select::{Part, Query, Selection};
use crate::analysis::table::{self, KeyedTable, Shortfall, no_base};
use crate::analysis::{Project, places};
use crate::base::limits;
use crate::base::parallel::Workers;
use crate::diagnostic::{Problems, Refusal};
use crate::eval::{self, Compiled, Dice, Draws, Resolved, Subject};
use crate::ir::LevelList;
use crate::lint;

/// The base on which the multipliers of a stat that has none are compared.
const ASSUMED_BASE: f64 = 100.0;

#[derive(Clone)]
pub struct Comparison<'p> {
    pub old: Selection<'p>,
    pub new: Selection<'p>,
    /// Whether each side is one entity, named after its file.
    is_renamed: bool,
    /// Whether it takes in hidden stats, far levels and half levels.
    is_deep: bool,
    /// What to call the effects that it tries, which the caller did not ask for.
    pub tried: Option<String>,
    assumption: Option<Assumption>,
}

/// A circumstance that shows what the plain numbers may hide.
#[derive(Clone, Copy)]
pub enum Assumption {
    Base,
    LowDraws,
    HighDraws,
}

impl Assumption {
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Base => "from a base of 100",
            Self::LowDraws => "at the lowest draws",
            Self::HighDraws => "at the highest draws",
        }
    }
}

impl<'p> Comparison<'p> {
    /// A name that one side lacks is an addition or a removal. One that both lack is a mistake.
    pub fn new(old: &'p Project, new: &'p Project, query: &Query) -> Result<Self, Refusal> {
        // A place is one in the new files. The old ones may have another number there.
        let mut by_name = query.clone();
        by_name.set.retain(|(name, _)| !places::is_place(name));
        for (name, _) in query.set.iter().filter(|(name, _)| places::is_place(name)) {
            places::only_target(new, name, &|| None).map_err(|it| Refusal::unknown_name(*it))?;
        }
        let ((mut old, old_unknown), (mut new, new_unknown)) =
            (Selection::of_known(old, &by_name), Selection::of_known(new, query));
        for error in new_unknown {
            if old_unknown.iter().any(|other| other.message == error.message) {
                return Err(Refusal::unknown_name(error));
            }
        }
        old.follow_changes()?;
        new.follow_changes()?;
        Ok(Self::of(old, new))
    }

    /// The project as it is, against the same with the query's inputs set.
    pub fn of_settings(old: &'p Project, new: &'p Project, query: &Query) -> Result<Self, Refusal> {
        let unset = Query { set: Vec::new(), ..query.clone() };
        Ok(Self::of(Selection::new(old, &unset)?, Selection::new(new, query)?))
    }

    fn of(mut old: Selection<'p>, mut new: Selection<'p>) -> Self {
        (old.takes_all_levels, new.takes_all_levels) = (true, true);
        let is_renamed = Pairing::new(&old, &new).renamed.is_some();
        let mut comparison =
            Self { old, new, is_renamed, is_deep: false, tried: None, assumption: None };
        comparison.add_hidden(lint::entities_to_check(comparison.new.model()));
        comparison
    }

    /// Unless entities are named, adds those of the new version's `subjects` that both versions hide.
    fn add_hidden(&mut self, subjects: impl IntoIterator<Item = Subject>) {
        let (old, new) = (self.old.model(), self.new.model());
        if self.new.is_narrowed || self.is_renamed {
            return;
        }
        for subject in subjects.into_iter().filter(|&subject| !new.is_shown(subject)) {
            if let Some(twin) =
                eval::find_exact(old, new.name(subject)).filter(|&twin| !old.is_shown(twin))
            {
                self.old.entities.subjects.insert(twin);
                self.new.entities.subjects.insert(subject);
            }
        }
    }

    /// The comparison of all that an export can hold, for the entities that both versions have.
    pub fn deep(&self) -> Self {
        let mut deep = Self { is_deep: true, ..self.clone() };
        deep.add_hidden(self.new.model().subjects());
        (deep.old.takes_hidden_stats, deep.new.takes_hidden_stats) = (true, true);
        deep
    }

    /// The entities that both versions have, and that pass `keep` in either.
    pub fn among(&self, keep: impl Fn(&Selection<'p>, Subject) -> bool) -> Self {
        let mut names = HashSet::new();
        for side in [&self.old, &self.new] {
            let kept = side.subjects().filter(|&subject| keep(side, subject));
            names.extend(kept.map(|subject| side.model().name(subject)));
        }
        let narrowed = |side: &Selection<'p>, other: &Selection<'p>| {
            side.narrowed(|subject| {
                let name = side.model().name(subject);
                let is_in_both = eval::find_exact(other.model(), name).is_some();
                if self.is_renamed { !names.is_empty() } else { is_in_both && names.contains(name) }
            })
        };
        let (old, new) = (narrowed(&self.old, &self.new), narrowed(&self.new, &self.old));
        Self { old, new, tried: self.tried.clone(), ..*self }
    }

    /// The comparison under the assumption, for the entities that it can matter to.
    pub fn assuming(&self, assumption: Assumption) -> Self {
        let mut assumed = self.among(|side, subject| match assumption {
            Assumption::Base => side.resolve(subject).stats.values().any(|it| it.base.is_none()),
            _ => side.model().combinations(subject).next().is_some_and(|first| {
                eval::compile(side.model(), first, &side.setup).is_ok_and(|it| it.has_draws())
            }),
        });
        for side in [&mut assumed.old, &mut assumed.new] {
            match assumption {
                Assumption::Base => {
                    _ = eval::add_base(side.model(), &mut side.setup.changes, "*", ASSUMED_BASE)
                }
                Assumption::LowDraws => side.dice = Dice::new(side.dice.seed, Draws::Low),
                Assumption::HighDraws => side.dice = Dice::new(side.dice.seed, Draws::High),
            }
        }
        Self { assumption: Some(assumption), ..assumed }
    }

    /// Whether an entity has levels past those that a deep comparison takes.
    pub fn leaves_out_levels(&self) -> bool {
        self.new.levels.is_none() && self.new.resolved().any(|entity| is_endless(&entity))
    }

    /// About how many cells a deep comparison computes on each side.
    pub fn cells(&self) -> usize {
        let cells = |subject| {
            let entity = self.new.resolve(subject);
            let whole = if is_endless(&entity) {
                limits::FAR_LEVELS
            } else {
                entity.levels.count() as usize
            };
            let rows = match self.new.levels {
                Some(_) => self.new.levels_of(subject).len(),
                None => whole * (1 + usize::from(entity.is_fractional)),
            };
            let each = limits::CELLS_PER_TRIAL + rows * entity.stats.len();
            self.new.count(subject).saturating_mul(each)
        };
        self.new.subjects().map(cells).fold(0, usize::saturating_add)
    }

    /// Gives how many entities could be compared. `problems` are those of the old side and of the new.
    pub fn each_difference<Error: From<Refusal>>(
        &self,
        workers: Workers,
        problems: [&mut Problems; 2],
        mut attributes: Option<&mut Attributes>,
        mut consume: impl FnMut(Difference) -> Result<(), Error>,
    ) -> Result<usize, Error> {
        let new_extent = table::extent(&self.new, limits::CELLS, problems[1])?;
        let old_extent = match table::extent(&self.old, limits::CELLS, problems[0]) {
            Err(Refusal::Faults(errors)) => {
                problems[0].fail(errors);
                return Ok(0);
            }
            extent => extent?,
        };
        let (pairing, has_attributes) = (Pairing::new(&self.old, &self.new), attributes.is_some());
        let work = |part: &(Version, Part)| {
            let (mut results, mut known, mut levels) = (Vec::new(), [None; 2], None);
            for pair in pairing.pairs_in(part) {
                // All the combinations of a matchup have the same levels.
                let wholes = pair.map(|subject| subject.map(Subject::whole));
                if wholes != known {
                    (known, levels) = (wholes, self.levels(wholes));
                }
                let tables = self.tables(pair, levels.as_ref());
                let changed = match &tables {
                    [Ok(Some(old)), Ok(Some(new))] if has_attributes => {
                        attributes::of_entity(self, [old, new])
                    }
                    _ => Vec::new(),
                };
                results.push((pair, tables.map(|table| Ok(table?.map(|it| it.stats))), changed));
            }
            results
        };
        let (parts, mut stat_without_base, mut compared) = (pairing.parts(), None, 0);
        let cells = if self.is_deep { self.cells() } else { old_extent.cells + new_extent.cells };
        let bare = effects::wearing(self.clone(), &[], "");
        workers.progress.begin("comparing", parts.len());
        let workers = old_extent.limit_threads(new_extent.limit_threads(workers));
        workers.in_order(&parts, cells / parts.len().max(1), work, |pairs| {
            workers.progress.advance(1);
            for (pair, [old, new], changed) in pairs {
                let (old, new) = match (problems[0].take(old), problems[1].take(new)) {
                    (Some(old), Some(new)) => (old, new),
                    // An effect need not suit every entity, so that it no longer does is no error.
                    (old, new) if self.tried.is_some() && old.is_some() != new.is_some() => {
                        (old.flatten(), new.flatten())
                    }
                    // What one side could not compute would only look added or removed.
                    _ => continue,
                };
                old.iter().for_each(|it| Shortfall::of(it).tell(problems[0], &mut None));
                new.iter()
                    .for_each(|it| Shortfall::of(it).tell(problems[1], &mut stat_without_base));
                let subject = match pair {
                    [_, Some(subject)] => (self.new.model(), subject),
                    [Some(subject), None] => (self.old.model(), subject),
                    [None, None] => continue,
                };
                compared += 1;
                if let Some(attributes) = &mut attributes {
                    attributes.add(changed);
                }
                let difference = Difference::between(old, new, subject);
                difference.and_then(|it| self.qualified(it, &bare)).map_or(Ok(()), &mut consume)?;
            }
            Ok::<_, Error>(())
        })?;
        if let Some(stat) = stat_without_base {
            problems[1].note(no_base(&stat, self.new.terms()));
        }
        Ok(compared)
    }

    /// The difference with its circumstances, and without what is not this comparison's to tell.
    /// `bare` is the same comparison without effects.
    fn qualified(&self, mut difference: Difference, bare: &Self) -> Option<Difference> {
        difference.with.clone_from(&self.tried);
        difference.assuming = self.assumption.map(Assumption::phrase);
        if self.is_deep {
            // A hidden stat that comes or goes is only a way to write the others.
            difference.pass_over_lone_stats();
        }
        if self.tried.is_some() && difference.old.is_some() && difference.new.is_some() {
            effects::pass_over_untouched(bare, &mut difference);
        }
        Some(difference).filter(|it| !it.is_empty())
    }

    fn tables(
        &self,
        [old, new]: Pair,
        levels: Option<&LevelList>,
    ) -> [Compiled<Option<KeyedTable>>; 2] {
        let table = |side: &Selection, subject: Option<Subject>| {
            subject.map_or(Ok(None), |subject| table::keyed_table_at(side, subject, levels))
        };
        [table(&self.old, old), table(&self.new, new)]
    }

    /// The levels at which both versions of an entity are computed. `None` for an item that is
    /// compared at its own level, which may move, and for an entity whose table will say that it is too large.
    fn levels(&self, pair: Pair) -> Option<LevelList> {
        if self.new.levels.is_some() {
            return self.new.levels.clone();
        }
        let (mut levels, mut has_own_level) = (Vec::new(), !self.is_deep);
        for (side, subject) in [&self.old, &self.new].into_iter().zip(pair) {
            let Some(subject) = subject else { continue };
            let entity = eval::resolve(side.model(), subject, &side.setup);
            let shown = entity.rows(None).ok()?;
            has_own_level &= entity.is_item && is_endless(&entity) && shown.len() == 1;
            levels.extend(shown);
            levels.extend(lint::levels_to_judge(&entity).ok()?);
            if self.is_deep {
                let first = entity.default_ends().first;
                let halves = (0..2 * limits::FAR_LEVELS - 1).map(|half| first + half as f64 / 2.0);
                levels.extend(halves.chain([0.0]).filter(|&level| entity.has_level(level)));
            }
        }
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        (!has_own_level).then(|| levels.into_iter().collect())
    }
}

/// Whether it has more levels than can be computed.
fn is_endless(entity: &Resolved) -> bool {
    entity.levels.count() > limits::LEVELS as f64
}
