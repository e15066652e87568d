//! Which entities, stats and levels a question is about.

mod entities;
mod kinds;
mod query;
pub mod remarks;
mod rereading;
mod shaping;
mod variation;

pub use entities::{Entities, Part};
pub use query::Query;
pub use rereading::with_edits;
pub use shaping::{Shaping, Sort, SortKey};
use std::borrow::Cow;
use std::fmt;

use indexmap::IndexSet;
use itertools::Itertools;
use shaping::is_in_filter;
use variation::Variations;

use crate::analysis::cell_formulas::{self, Wanted};
use crate::analysis::{Project, Terms, places};
use crate::base::{glob, limits, number, words};
use crate::diagnostic::{Diagnostic, Refusal, Span, codes};
use crate::eval::{
    self, Changes, Dice, Model, Resolved, Setup, Show, StatUse, Subject, Target, Test, With,
};
use crate::ir::LevelList;

pub use variation::Varied;

/// Of fewer outfits, trying all is as quick as a search.
const LEAST_SEARCHED: usize = 200;

#[derive(Clone)]
pub struct Selection<'p> {
    pub project: &'p Project,
    pub entities: Entities,
    /// Whether the entities were named, and are not simply all.
    pub is_narrowed: bool,
    pub setup: Setup,
    pub dice: Dice,
    pub levels: Option<LevelList>,
    pub show: Show,
    pub shaping: Shaping,
    /// What each of the setup's changes was asked for as.
    pub settings: Vec<Setting>,
    pub variations: Variations,
    pub shows_tags: bool,
    pub shows_texts: bool,
    /// Whether an entity with a last level gets all its levels, and not just those that it shows.
    pub takes_all_levels: bool,
    /// Whether "every stat" takes in the hidden ones too.
    pub takes_hidden_stats: bool,
    stats: Vec<String>,
}

/// A number that the query gives as a base, sets or varies.
#[derive(Clone)]
pub struct Setting {
    /// Among the setup's changes.
    pub index: usize,
    pub name: String,
    /// `None` for a base.
    pub target: Option<Target>,
}

/// A name may have a comma in it, so one flag cannot take a list.
fn with_advice_on_commas(error: Diagnostic, query: &Query, terms: &Terms) -> Diagnostic {
    let effects = Vec::from_iter(query.with.iter().map(|with| with.name.clone()));
    let flags = [
        (terms.entity, &query.entities),
        (terms.stat, &query.stats),
        (terms.tag, &query.tags),
        (terms.with, &effects),
    ];
    for (flag, names) in flags {
        let is_meant = |name: &&String| error.message.contains(&format!("`{name}`"));
        if let Some((first, rest)) = names.iter().find(is_meant).and_then(|it| it.split_once(',')) {
            let second = rest.split(',').next().unwrap_or(rest).trim();
            let example = format!("{flag} {first} {flag} {second}");
            return error.help(format_args!("for several, repeat the flag: `{example}`"));
        }
    }
    error
}

fn check_variations(Query { set, vary, .. }: &Query, terms: &Terms) -> Result<(), Refusal> {
    let names = set.iter().map(|(name, _)| name).unique().chain(vary.iter().map(|(name, _)| name));
    if let Some(name) = names.duplicates().next() {
        let help = format!("give all its values to one `{}`, as in `1,5,9`", terms.vary);
        return Err(Refusal::wrong_call(format_args!("`{name}` is given twice"), help));
    }
    if vary.iter().map(|(_, values)| values.len()).fold(1, usize::saturating_mul)
        > limits::VARIATIONS
    {
        let help = "take wider steps, or let `levelmod solve` search";
        return Err(Refusal::past_limit(limits::VARIATIONS, "combinations of varied inputs", help));
    }
    Ok(())
}

/// The stat that `name` is a game's other spelling of, unless a subject has that very name.
fn own_stat_name<'a>(model: &'a Model, subjects: &IndexSet<Subject>, name: &'a str) -> &'a str {
    let Some(alias) = model.rules.conventions.alias_of(name) else { return name };
    let plain = Setup::default();
    let has_name =
        |&subject: &Subject| eval::resolve(model, subject, &plain).stats.contains_key(name);
    if subjects.iter().any(has_name) { name } else { alias }
}

impl<'p> Selection<'p> {
    /// Every name must be one that the project has.
    pub fn new(project: &'p Project, query: &Query) -> Result<Self, Refusal> {
        check_variations(query, project.terms)?;
        let (mut selection, unknown) = Self::of_known(project, query);
        match unknown.into_iter().next() {
            Some(error) => {
                Err(Refusal::unknown_name(with_advice_on_commas(error, query, project.terms)))
            }
            None => {
                for (target, value) in &query.changed {
                    target.check_value(project.model(), *value)?;
                }
                selection.follow_changes()?;
                selection.check_shaping().map(|()| selection)
            }
        }
    }

    /// Whether only its best combinations are wanted, and bounds are to find them.
    pub fn is_searched(&self, subject: Subject) -> bool {
        let (model, shaping) = (self.model(), &self.shaping);
        let is_large = model.matchup(subject).is_some_and(|it| it.is_searched(LEAST_SEARCHED));
        is_large
            && model.is_whole_matchup(subject)
            && shaping.limit.is_some()
            && self.show == Show::Value
            && matches!(shaping.sort_key(&self.resolve(subject)), SortKey::Stat(_))
    }

    /// Refuses a question that would have to try more than `most` combinations of a matchup.
    pub fn check_size(&self, most: usize) -> Result<(), Refusal> {
        let (model, Terms { sort, limit, .. }) = (self.model(), self.terms());
        let is_too_large =
            |&it: &Subject| self.entities.candidates(model, it) > most && !self.is_searched(it);
        let why = format!("only `eval {sort} STAT {limit} N` need not try all");
        let error = self
            .subjects()
            .find(is_too_large)
            .map(|it| eval::too_many_combinations(model, it, most, &why));
        error.map_or(Ok(()), |error| Err(Refusal::Faults(vec![error])))
    }

    /// What it needs of the cells that a change reaches in a workbook.
    pub(super) fn wanted_of_cells(&self) -> Wanted<'static> {
        let Shaping { filter, sort, .. } = &self.shaping;
        Wanted { texts: self.shows_texts || filter.is_some() || sort.is_some(), unrounded: None }
    }

    /// Passes its changes through the formulas of workbooks. Every variation must suit those, and
    /// the games' files.
    pub fn follow_changes(&mut self) -> Result<(), Box<Diagnostic>> {
        for Setting { index, name, target } in &self.settings {
            let given = self.setup.changes.value_of(*index);
            // A base stands in for the written one, and a game would read no fraction there either.
            let is_fraction = target.is_none() && !number::is_whole(given);
            let replaced =
                is_fraction.then(|| eval::find_target(self.model(), name).ok()).flatten();
            let Some(target) = target.as_ref().or(replaced.as_ref()) else { continue };
            let varied = self.variations.varied.iter().filter(|it| it.setting == *index);
            for value in varied.flat_map(|it| it.values.iter().copied()).chain([given]) {
                target.check_value(self.model(), value)?;
            }
        }
        let wanted = self.wanted_of_cells();
        cell_formulas::follow(self.project, &mut self.setup.changes, wanted)?;
        let variations =
            if self.setup.changes.has_followers() { self.variations.count() } else { 0 };
        let fault = (0..variations).find_map(|it| self.setup_in(it).changes.fault().cloned());
        fault.map_or(Ok(()), |fault| Err(fault.into()))
    }

    /// Passes over the names that the project lacks, and gives an error for each.
    pub fn of_known(project: &'p Project, query: &Query) -> (Self, Vec<Diagnostic>) {
        let (model, mut unknown) = (project.model(), Vec::new());
        let mut entities = Entities::new(project, query, &mut unknown);
        let Query { entities: names, tags, factions, mods, slots, .. } = query;
        let is_narrowed = [names, tags, factions, mods, slots].iter().any(|it| !it.is_empty());
        if query.has_matchups && !is_narrowed {
            entities.subjects.extend(
                model
                    .subjects()
                    .filter(|&it| model.is_matchup(it) && model.count(it) <= limits::COMBINATIONS),
            );
        }
        let mut setup = Setup {
            shows_inputs: query.shows_inputs,
            tests: query.shaping.filter.iter().cloned().map(Test).collect(),
            ..Setup::default()
        };
        for with in &query.with {
            match eval::check_with(model, &with.name, Span::NOWHERE) {
                Ok(()) => setup
                    .with
                    .push(With { name: eval::own_name(model, &with.name).into(), ..*with }),
                Err(error) => unknown.push(*error),
            }
        }
        let mut settings = Vec::new();
        for (name, value) in &query.bases {
            let name = own_stat_name(model, &entities.subjects, name);
            let index = eval::add_base(model, &mut setup.changes, name, *value);
            settings.push(Setting { index, name: name.into(), target: None });
        }
        for (target, value) in &query.changed {
            target.set(&mut setup.changes, *value);
        }
        let mut set = |name: &str, value| {
            let target =
                places::only_target(project, name, &|| entities.holders(project, &query.with));
            let target = target.map_err(|error| unknown.push(*error)).ok()?;
            let index = target.set(&mut setup.changes, value);
            settings.push(Setting { index, name: target.to_string(), target: Some(target) });
            Some(index)
        };
        for (name, value) in &query.set {
            set(name, *value);
        }
        let varied = |(name, values): &(String, Vec<f64>)| {
            Some(Varied {
                setting: set(name, values[0])?,
                name: name.clone(),
                values: values.clone(),
            })
        };
        let variations = Variations::new(query.vary.iter().filter_map(varied).collect());
        let stats = query
            .stats
            .iter()
            .map(|name| own_stat_name(model, &entities.subjects, name).into())
            .collect();
        let selection = Self {
            project,
            entities,
            is_narrowed,
            setup,
            dice: query.dice,
            levels: query.levels.clone(),
            show: query.show,
            shaping: query.shaping.clone(),
            settings,
            variations,
            shows_tags: query.shows_tags,
            shows_texts: query.shows_texts,
            takes_all_levels: false,
            takes_hidden_stats: false,
            stats,
        };
        for pattern in &selection.stats {
            unknown.extend(selection.unknown_stat(pattern));
        }
        (selection, unknown)
    }

    /// What a name of [`places::find`] stands for among these entities.
    pub fn target(&self, name: &str) -> Result<Target, Refusal> {
        let holders = || self.entities.holders(self.project, &self.setup.with);
        places::target(self.project, name, &holders).map_err(|error| Refusal::unknown_name(*error))
    }

    pub fn terms(&self) -> &'static Terms {
        self.project.terms
    }

    pub fn model(&self) -> &'p Model {
        self.project.model()
    }

    pub fn resolve(&self, subject: Subject) -> Resolved<'_> {
        self.resolve_in(subject, &self.setup)
    }

    /// `setup` is that of one of its variations.
    pub fn resolve_in<'s>(&'s self, subject: Subject, setup: &'s Setup) -> Resolved<'s> {
        let mut entity = eval::resolve(self.model(), subject, setup);
        if self.takes_all_levels && entity.levels.count().is_finite() {
            entity.show = None;
        }
        entity
    }

    /// This selection in another reading of the files, whose numbers stand in other places.
    /// The subjects are still this reading's, so each must be found again by its name.
    pub fn in_project<'q>(&self, project: &'q Project) -> Selection<'q> {
        let mut changes = Changes::default();
        for Setting { index, name, target } in &self.settings {
            let value = self.setup.changes.value_of(*index);
            if target.is_none() {
                eval::add_base(project.model(), &mut changes, name, value);
            } else if let Ok(target) = places::target(project, name, &|| None) {
                target.set(&mut changes, value);
            }
        }
        // What the first reading could follow, another engine's reading can.
        _ = cell_formulas::follow(project, &mut changes, Wanted::default());
        let (setup, variations) =
            (Setup { changes, ..self.setup.clone() }, Variations::new(Vec::new()));
        Selection { project, setup, variations, settings: Vec::new(), ..self.clone() }
    }

    /// This selection with only the subjects that pass `keep`.
    pub fn narrowed(&self, keep: impl Fn(Subject) -> bool) -> Self {
        let mut narrowed = self.clone();
        narrowed.entities.subjects.retain(|&subject| keep(subject));
        narrowed
    }

    /// How many entities one of its subjects stands for.
    pub fn count(&self, subject: Subject) -> usize {
        self.entities.count(self.model(), subject)
    }

    /// The levels that are asked for and that the subject has.
    pub fn levels_of(&self, subject: Subject) -> Vec<f64> {
        self.resolve(subject).levels_among(self.levels.as_ref()).unwrap_or_default()
    }

    /// The refusal for a question that needs a level, where none of those that are asked for exists.
    pub fn no_such_levels(&self) -> Refusal {
        let asked = self.levels.as_ref().map(LevelList::to_string).unwrap_or_default();
        let which = match number::parse(&asked) {
            Some(_) => format!("level {asked}"),
            None if asked.is_empty() => "a level with a value".into(),
            None => format!("any of the levels {asked}"),
        };
        let help = match self.subjects().next().filter(|&it| !self.model().is_matchup(it)) {
            Some(first) => its_levels(&self.resolve(first)),
            None => "`levelmod eval` shows the levels that they have".into(),
        };
        Refusal::unknown(format_args!("no selected entity has {which}"), help)
    }

    /// A matchup comes once, as a whole.
    pub fn subjects(&self) -> impl ExactSizeIterator<Item = Subject> + Clone {
        self.entities.subjects.iter().copied()
    }

    pub fn resolved(&self) -> impl Iterator<Item = Resolved<'_>> {
        self.subjects().map(|subject| self.resolve(subject))
    }

    /// The indices of the entity's selected stats, unless stats are named and it has none of them.
    pub fn stats_of(&self, entity: &Resolved) -> Option<Vec<usize>> {
        if self.stats.is_empty() && self.takes_hidden_stats {
            return Some(Vec::from_iter(0..entity.stats.len()));
        }
        if self.stats.is_empty() {
            return Some(entity.stats_named(glob::EVERYTHING, StatUse::Show).collect());
        }
        let stats: IndexSet<_> =
            self.stats.iter().flat_map(|it| entity.stats_named(it, StatUse::Show)).collect();
        (!stats.is_empty()).then(|| stats.into_iter().collect())
    }

    /// The entity's texts that get a column: all if they are asked for, or else the one to sort by.
    pub fn texts_of<'m>(&self, entity: &Resolved<'m>) -> Vec<&'m str> {
        let sorted_by = self.shaping.sort.as_ref().map_or("", |sort| &sort.by);
        let names = entity.texts().map(|(name, _)| name);
        names.filter(|name| self.shows_texts || eval::is_spelt(name, sorted_by)).collect()
    }

    pub fn unknown_stat(&self, pattern: &str) -> Option<Diagnostic> {
        let (mut names, mut is_text) = (IndexSet::new(), false);
        for entity in self.resolved() {
            if entity.stats_named(pattern, StatUse::Show).next().is_some() {
                return None;
            }
            is_text |= entity.text(pattern).is_some();
            names.extend(entity.stats.into_keys());
        }
        let message = format!("no selected entity has a stat `{pattern}`");
        let of_text =
            || format!("it is a text, and `eval {}` shows those", self.terms().show_texts);
        let help = (is_text.then(of_text))
            .or_else(|| self.model().advice_on_matchups(pattern))
            .unwrap_or_else(|| words::suggest(pattern, names.iter().copied()));
        Some(codes::UNKNOWN_NAME.error(Span::NOWHERE, message).help(help))
    }

    /// The one entity that has a selected stat, and the index of that one stat.
    pub fn only_stat(&self) -> Result<(Subject, Resolved<'_>, usize), Refusal> {
        let model = self.model();
        if self.entities.all(model).next().is_none() {
            let help = "`levelmod eval` shows the entities";
            return Err(Refusal::unknown("no entity is selected", help));
        }
        let stats_of = |subject| self.stats_of(&self.resolve(subject));
        let holders = self.subjects().filter(|&subject| stats_of(subject).is_some());
        let mut holders = holders.flat_map(|subject| self.entities.of(model, subject));
        let (Some(subject), None) = (holders.next(), holders.next()) else {
            let name =
                |subject| fmt::from_fn(move |out| out.write_str(&eval::full_name(model, subject)));
            let help = format!("choose from {}", words::list(self.entities.all(model).map(name)));
            let message = format!("name one entity with `{}`", self.terms().entity);
            return Err(Refusal::wrong_call(message, help));
        };
        // A matchup whose roles are at fault has no combinations.
        if model.is_whole_matchup(subject) {
            return Err(Refusal::Faults(Vec::new()));
        }
        let (entity, stats) = (self.resolve(subject), stats_of(subject).unwrap_or_default());
        let [stat] = stats[..] else {
            let help = format!("`{}` has {}", entity.name, words::list(entity.stats.keys()));
            let message = format!("name one stat with `{}`", self.terms().stat);
            return Err(Refusal::wrong_call(message, help));
        };
        Ok((subject, entity, stat))
    }

    pub fn is_varied(&self) -> bool {
        !self.variations.varied.is_empty()
    }

    /// The filter and the sort must each suit some entity.
    fn check_shaping(&self) -> Result<(), Refusal> {
        if self.shaping.filter.is_some() {
            self.check_filter()?;
        }
        if let Some(role) = &self.shaping.per {
            let matchups = self.subjects().filter_map(|it| self.model().matchup(it));
            let roles = Vec::from_iter(matchups.flat_map(|it| &it.roles));
            if !roles.iter().any(|it| it.is_called(role)) {
                let help = match roles.is_empty() {
                    true => format!("name a matchup with `{}`", self.terms().entity),
                    false => words::suggest(role, roles.iter().map(|it| &*it.name)),
                };
                return Err(Refusal::unknown(
                    format_args!("no selected matchup has a role `{role}`"),
                    help,
                ));
            }
        }
        let Some(Sort { by, .. }) = &self.shaping.sort else { return Ok(()) };
        if self.resolved().any(|entity| !matches!(self.shaping.sort_key(&entity), SortKey::None)) {
            return Ok(());
        }
        if let Some(error) = self.unknown_stat(by) {
            return Err(Refusal::unknown_name(error));
        }
        let names = |entity: Resolved<'_>| {
            let stats = entity.stats_named(by, StatUse::Show);
            stats.map(|stat| entity.stats.keys()[stat].to_owned()).collect::<Vec<_>>()
        };
        let names = self.resolved().map(names).find(|names| !names.is_empty()).unwrap_or_default();
        let help = format!("choose from {}", words::list(names));
        let message = format!("`{}` takes one stat, and `{by}` is several", self.terms().sort);
        Err(Refusal::wrong_call(message, help))
    }

    fn check_filter(&self) -> Result<(), Refusal> {
        let mut first_error = None;
        for subject in self.subjects() {
            let Err(errors) = eval::compile(self.model(), subject, &self.setup) else {
                return Ok(());
            };
            first_error = first_error.or(errors.into_iter().find(is_in_filter));
        }
        let Some(error) = first_error else { return Ok(()) };
        let message = format!("in `{}`, {}", self.terms().filter, error.message);
        Err(Refusal::unknown(message, error.help.unwrap_or_default()))
    }

    pub fn setup_in(&self, variation: usize) -> Cow<'_, Setup> {
        self.variations.applied_to(&self.setup, variation)
    }
}

pub fn its_levels(entity: &Resolved) -> String {
    format!("the levels of `{}` are {}", entity.name, entity.levels)
}
