//! What is allowed in a selection, but is more often a mistake.

use indexmap::IndexSet;
use itertools::Itertools;

use super::{Selection, Setting};
use crate::analysis::{Origin, Terms, table};
use crate::base::words;
use crate::diagnostic::{Problems, Report, Span};
use crate::eval::{self, Member, PlacesRead, Setup, Show, StatUse, Subject, With};
use crate::ir::{AT_START, Engine, Keyword};

/// How many of a matchup's combinations are searched for one that a given number changes.
const MOST_COMBINATIONS: usize = 5_000;

const SHOWN_CAVEATS: usize = 2;

/// Remarks on each effect and each given number that is misspelt or changes nothing.
pub fn on_idle_options(selection: &Selection, problems: &mut Problems) {
    let Terms { base, set, filter, show, .. } = selection.terms();
    for with in &selection.setup.with {
        on_with(selection, with, problems);
    }
    if let Some(formula) = &selection.shaping.filter {
        let mut report = Report::default();
        eval::check_words(selection.model(), std::iter::once(&**formula), &mut report);
        for warning in report.finish() {
            let help = warning.help.unwrap_or_default();
            problems.warn(format_args!("{}; {help}", warning.message));
        }
        if selection.show != Show::Value {
            problems.note(format_args!(
                "`{filter}` reads each stat's own value, whatever `{show}` prints"
            ));
        }
    }
    for Setting { index, name, target } in &selection.settings {
        let (is_base, typo) = (target.is_none(), || name_near(selection, name));
        let has_owner =
            || eval::find_target(selection.model(), name).is_ok_and(|it| it.given.owner.is_some());
        if is_base && has_owner() {
            problems.warn(format_args!("`{base}` adds a new stat `{name}`; did you mean `{set}`?"));
        } else if let Some(near) = is_base.then(typo).flatten() {
            problems
                .warn(format_args!("`{base}` adds a new stat `{name}`; did you mean `{near}`?"));
        } else if !selection.subjects().any(|subject| shows_setting(selection, subject, *index)) {
            let what =
                if is_base { format!("`{base} {name}`") } else { format!("setting `{name}`") };
            problems.warn(format_args!("{what} changes nothing that is shown"));
        }
    }
}

/// Says how the game's own numbers may differ from the selection's. `origin` is where its project
/// came from.
pub fn on_game_numbers(selection: &Selection, origin: &Origin, problems: &mut Problems) {
    on_other_engines(selection, origin, problems);
    on_caveats(selection, problems);
    on_starts(selection, problems);
}

/// Without an engine, a game's files give the numbers of its documentation, and a modder wants
/// the game's.
fn on_other_engines(selection: &Selection, origin: &Origin, problems: &mut Problems) {
    if origin.options.engine.is_some() {
        return;
    }
    let mut choices = Vec::new();
    for &engine in &selection.project.loaded.other_engines {
        if differs_under(selection, engine, origin.clone()) {
            choices.push(format!("{} {}", origin.terms.engine, engine.word()));
        }
    }
    if !choices.is_empty() {
        let choices = words::list(choices);
        problems.note(format_args!("the game's own numbers differ from these; see {choices}"));
    }
}

/// Says in one line what bears on these numbers in the game, and levelmod leaves out.
pub fn on_caveats(selection: &Selection, problems: &mut Problems) {
    let model = selection.model();
    let mut names = IndexSet::new();
    for member in selection.subjects().map(Member::Entity).chain(selection.entities.members(model))
    {
        names.extend(model.definitions_in(member));
    }
    names.extend(selection.setup.with.iter().map(|with| with.name.as_str()));
    let own = names.into_iter().flat_map(|name| model.rules.caveats_of(name));
    let caveats: IndexSet<_> = model.rules.caveats.iter().chain(own).map(|it| &it.text).collect();
    let shown = caveats.iter().take(SHOWN_CAVEATS).join("; ");
    match caveats.len() {
        0 => {}
        1..=SHOWN_CAVEATS => problems.note(format_args!("not modelled: {shown}")),
        count => problems.note(format_args!(
            "not modelled: {shown}; and {} more, which `levelmod check` lists",
            count - SHOWN_CAVEATS
        )),
    }
}

/// A Reldens player's starting stats are in the game's database.
fn on_starts(selection: &Selection, problems: &mut Problems) {
    let may_lack = |subject: &Subject| {
        selection.model().entity(*subject).inputs.keys().any(|it| it.ends_with(AT_START))
    };
    if let Some(stat) = selection
        .subjects()
        .filter(may_lack)
        .find_map(|it| selection.resolve(it).stat_without_start(&selection.setup))
    {
        problems.note(format_args!(
            "a player's stats start from 0 here; give them, as in `{} {stat}=100`",
            selection.terms().base
        ));
    }
}

fn on_with(selection: &Selection, with: &With, problems: &mut Problems) {
    let model = selection.model();
    if let Err(error) =
        selection.subjects().try_for_each(|it| eval::check_role_of(model, it, with, Span::NOWHERE))
    {
        let help = error.help.unwrap_or_default();
        return problems.warn(format_args!("{}, so it acts on none; {help}", error.message));
    }
    let acts_on = |subject| {
        selection.resolve(subject).uses.iter().any(|it| it.name == with.name)
            || !eval::roles_reached(model, subject, with).is_empty()
            || eval::compile(model, subject, &selection.setup).is_ok_and(|it| !it.groups.is_empty())
    };
    if !selection.subjects().any(acts_on) {
        problems.note(format_args!("`{}` acts on none of these entities", with.name));
    }
}

/// The stat or input that `name` is likely a typo for, unless something has that very name.
fn name_near(selection: &Selection, name: &str) -> Option<String> {
    let (model, plain) =
        (selection.model(), Setup { with: selection.setup.with.clone(), ..Setup::default() });
    let mut names: IndexSet<_> = model.rules.inputs.keys().map(String::as_str).collect();
    let members = selection.entities.members(model);
    for member in selection.subjects().map(Member::Entity).chain(members) {
        let entity = eval::resolve_member(model, member, &plain);
        names.extend(entity.settable_inputs().map(|(name, _)| name));
        names.extend(entity.stats.keys());
        if names.contains(name) || entity.stats_named(name, StatUse::Modify).next().is_some() {
            return None;
        }
    }
    words::nearest(name, names).map(String::from)
}

/// Whether the setting has a part in any of the subject's selected stats.
fn shows_setting(selection: &Selection, subject: Subject, setting: usize) -> bool {
    let Some(stats) = selection.stats_of(&selection.resolve(subject)) else { return false };
    let mut read = PlacesRead::default();
    let shows = |entity| {
        // An entity with errors has enough said of it.
        let instance = eval::compile(selection.model(), entity, &selection.setup).ok();
        instance.is_none_or(|instance| {
            read.add(&instance, stats.iter().map(|&stat| instance.program().stats[stat].value));
            let changes = &selection.setup.changes;
            read.places
                .drain()
                .any(|it| changes.setting_of(it) == Some(setting) || changes.is_follower(it))
        })
    };
    let mut entities = selection.entities.of(selection.model(), subject);
    entities.by_ref().take(MOST_COMBINATIONS).any(shows) || entities.next().is_some()
}

fn differs_under(selection: &Selection, engine: Engine, mut origin: Origin) -> bool {
    origin.options.engine = Some(engine);
    let project = origin.load();
    let other = selection.in_project(&project);
    let differs = |subject| {
        let twin = eval::find(project.model(), &eval::full_name(selection.model(), subject))?;
        if other.resolve(twin).engine() != engine {
            return None;
        }
        let (ours, theirs) =
            (table::table_of(selection, subject).ok()??, table::table_of(&other, twin).ok()??);
        let is_same = |(a, b): (&f64, &f64)| a == b || !a.is_finite() && !b.is_finite();
        Some(ours.columns().any(|(stat, values)| {
            theirs.column(&stat.name).is_some_and(|it| !it.iter().zip(values).all(is_same))
        }))
    };
    selection.subjects().any(|subject| differs(subject) == Some(true))
}
