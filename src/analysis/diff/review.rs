//! The whole of a diff: what is compared, in which order, and whether anything has changed.
//!
//! The first look takes what a plain export holds, and the edited effects. If that shows nothing
//! though the rules were edited, a deeper search follows, until something differs.

use std::collections::HashSet;

use super::attributes::{self, Attributes};
use super::edits::{self, Cause};
use super::pairing::Pairing;
use super::{Assumption, Comparison, Difference, effects, reach};
use crate::analysis::select::{Query, Selection, Setting, remarks};
use crate::analysis::{Focus, Location, Project, verdict};
use crate::base::limits;
use crate::base::number::Shortest;
use crate::base::parallel::Workers;
use crate::diagnostic::{Diagnostic, Problems, Refusal, Span, codes};
use crate::emit::document;
use crate::eval::{self, Member, Number, Subject, Written};
use crate::syntax::{Node, Value};

/// What the new version is compared with.
#[derive(Clone, Copy)]
pub enum Versions<'p> {
    Files {
        old: &'p Project,
        new: &'p Project,
    },
    /// The same files under two engines.
    Engines {
        old: &'p Project,
        new: &'p Project,
    },
    /// The project without the numbers that are set, and with them. The two are one, unless some of
    /// those made it necessary to read the files again.
    Settings {
        old: &'p Project,
        new: &'p Project,
    },
}

pub struct Review<'p> {
    comparison: Comparison<'p>,
    /// A stat that changes by fewer percent at every level counts as unchanged.
    threshold: Option<f64>,
    /// Whether stats are named, so that nothing else is asked about.
    has_stats: bool,
    causes: Vec<Cause>,
    /// The names of the definitions that are not as they were. `None` if any may have other numbers.
    edited: Option<HashSet<String>>,
}

pub struct Conclusion {
    pub causes: Vec<Cause>,
    /// The exported inputs, tags, ranks and types that differ.
    pub attributes: Vec<Cause>,
    pub has_changes: bool,
    /// The errors of an older project that leave the comparison short, if it has failed.
    pub old_errors: Option<Vec<Diagnostic>>,
}

impl<'p> Review<'p> {
    pub fn new(
        versions: Versions<'p>,
        query: Query,
        threshold: Option<f64>,
        problems: &mut Problems,
    ) -> Result<Self, Refusal> {
        // Some rules act nowhere but in a matchup.
        let query = Query { has_matchups: true, ..query };
        let (comparison, causes, edited) = match versions {
            Versions::Files { old, new } | Versions::Engines { old, new } => {
                let comparison = Comparison::new(old, new, &query)?;
                let (mut causes, edited) = causes_in_edits(&comparison);
                if matches!(versions, Versions::Engines { .. }) {
                    causes.clear();
                }
                (comparison, causes, Some(edited))
            }
            Versions::Settings { old, new } => {
                let comparison = Comparison::of_settings(old, new, &query)?;
                let mut causes = causes_in_settings(&comparison);
                if !std::ptr::eq(old, new) {
                    causes.extend(causes_in_edits(&comparison).0);
                }
                (comparison, causes, None)
            }
        };
        comparison.old.check_size(limits::COMBINATIONS)?;
        comparison.new.check_size(limits::COMBINATIONS)?;
        let review =
            Self { comparison, threshold, has_stats: !query.stats.is_empty(), causes, edited };
        review.remark(problems);
        Ok(review)
    }

    pub fn old_version(&self) -> &Selection<'p> {
        &self.comparison.old
    }

    pub fn new_version(&self) -> &Selection<'p> {
        &self.comparison.new
    }

    /// Says which options change nothing, and what is not modelled.
    fn remark(&self, problems: &mut Problems) {
        let mut selection = self.comparison.new.clone();
        // An input that is set may be for an effect only.
        if !effects::edited(&self.comparison, &self.causes).is_empty() {
            selection.settings.retain(|setting| setting.target.is_none());
        }
        remarks::on_idle_options(&selection, problems);
        remarks::on_caveats(&selection, problems);
        let (model, term) = (selection.model(), selection.terms().entity);
        for matchup in model.subjects().filter(|&it| model.count(it) > limits::COMBINATIONS) {
            if !selection.is_narrowed {
                let name = model.name(matchup);
                problems.note(format_args!(
                    "`{name}` has too many combinations to compare; select some with `{term}`"
                ));
            }
        }
    }

    /// Hands `consume` each difference. Those with an effect come after all the others.
    pub fn run<Error: From<Refusal>>(
        &self,
        workers: Workers,
        problems: &mut Problems,
        mut consume: impl FnMut(Difference) -> Result<(), Error>,
    ) -> Result<Conclusion, Error> {
        let comparison = &self.comparison;
        let is_edited = self.edited.as_ref().is_none_or(|names| !names.is_empty());
        let mut search = Search {
            workers,
            threshold: self.threshold,
            consume: &mut consume,
            attributes: (is_edited && !self.has_stats).then(|| Attributes::new(self.threshold)),
            has_differences: false,
            tried: HashSet::new(),
            room: limits::CELLS,
            is_cut_short: false,
        };
        let is_selective = self.has_stats || comparison.new.is_narrowed;
        if let Some(attributes) = search.attributes.as_mut().filter(|_| !is_selective) {
            attributes.add(attributes::of_files(comparison));
        }
        let mut old_problems = Problems::default();
        search.compare(comparison, [&mut old_problems, problems], true)?;

        let goes_deep = is_edited && !problems.has_failed && !old_problems.has_failed;
        let deep = (goes_deep && !search.has_differences).then(|| {
            let all = comparison.deep();
            (all.among(|side, subject| self.affects(side, subject)), all)
        });
        if let Some((affected, _)) = &deep {
            // An item's multipliers are told at its own level, if they differ there.
            let shallow = comparison.among(|side, subject| self.affects(side, subject));
            search.until_found(&[], || [shallow.assuming(Assumption::Base)])?;
            let assumptions = [Assumption::Base, Assumption::LowDraws, Assumption::HighDraws];
            search.until_found(&assumptions, || [affected.clone()])?;
        }

        let mut has_untried_edit = false;
        for effect in effects::edited(comparison, &self.causes) {
            if search.try_out(&effects::worn(comparison, effect), false)? > 0 {
                search.tried.insert(effect.into());
            } else if !is_selective {
                // With nothing to try it on, its edit is all that there is to go by.
                has_untried_edit |= self.causes.iter().any(|cause| cause.name == effect);
            }
        }
        if let Some((affected, all)) = deep.as_ref().filter(|_| !search.has_differences) {
            self.search_with_effects(&mut search, affected, all)?;
        }

        let attributes = search.attributes.map(Attributes::finish).unwrap_or_default();
        let mut has_changes = search.has_differences || has_untried_edit || !attributes.is_empty();
        if !has_changes && search.is_cut_short {
            has_changes = true;
            problems.warn(
                "no difference was found, but there is too much to search for one, so the edits count as changes",
            );
        } else if !has_changes && deep.is_some_and(|(affected, _)| affected.leaves_out_levels()) {
            problems.note(format_args!(
                "what has no last level was compared at its first {} levels; others are compared only with `{}`",
                limits::FAR_LEVELS,
                comparison.new.terms().levels
            ));
        }
        let mut causes = self.causes.clone();
        let tried = Vec::from_iter(search.tried.iter().map(String::as_str));
        keep_relevant(comparison, &mut causes, &tried);
        let old_errors = self.old_errors(old_problems, problems);
        Ok(Conclusion { causes, attributes, has_changes, old_errors })
    }

    /// Nobody can mend the old version's warnings, but its errors fail the comparison.
    fn old_errors(
        &self,
        old_problems: Problems,
        problems: &mut Problems,
    ) -> Option<Vec<Diagnostic>> {
        let Comparison { old, new, .. } = &self.comparison;
        if std::ptr::eq(old.project, new.project) {
            if old_problems.has_failed {
                problems.fail(old_problems.found.finish());
            }
            return None;
        }
        let verdict = verdict(old.project, Focus::Selected(old), old_problems);
        if !verdict.has_failed {
            return None;
        }
        problems.fail([]);
        Some(verdict.diagnostics.into_iter().filter(Diagnostic::is_error).collect())
    }

    /// Tries each effect and item on the `affected` entities, or on `all` if it was edited itself.
    /// Then tries the effects together, as a limit may hold only under several.
    fn search_with_effects<Error: From<Refusal>>(
        &self,
        search: &mut Search<Error>,
        affected: &Comparison<'p>,
        all: &Comparison<'p>,
    ) -> Result<(), Error> {
        let names = Vec::from_iter(effects::all(all));
        let items = effects::items(all);
        let alone = |&name: &&str| {
            let is_edited = self.edited.as_ref().is_none_or(|it| effects::uses_any(all, name, it));
            effects::worn(if is_edited { all } else { affected }, name)
        };
        let draws = [Assumption::LowDraws, Assumption::HighDraws];
        search.until_found(&draws, || names.iter().chain(&items).map(alone))?;
        let label = if let [only] = names[..] { only } else { "every effect" };
        let together = || effects::wearing(affected.clone(), &names, label);
        search.until_found(&[], || (!names.is_empty()).then(together))
    }

    /// Whether an edit can have a part in the subject's numbers.
    fn affects(&self, side: &Selection, subject: Subject) -> bool {
        self.edited.as_ref().is_none_or(|edited| {
            let is_edited = |name| effects::uses_any(&self.comparison, name, edited);
            reach::uses_any(side.model(), Member::Entity(subject), edited)
                || side
                    .setup
                    .with
                    .iter()
                    .any(|with| with.name.contains('=') || is_edited(&with.name))
        })
    }
}

/// The state of one review's comparisons.
struct Search<'a, Error> {
    workers: Workers<'a>,
    threshold: Option<f64>,
    consume: &'a mut dyn FnMut(Difference) -> Result<(), Error>,
    /// `None` if they are not asked about.
    attributes: Option<Attributes>,
    /// Whether some cell differs by the threshold or more.
    has_differences: bool,
    /// The effects that have been compared on some entity.
    tried: HashSet<String>,
    /// How many more cells the deep comparisons may compute on each side.
    room: usize,
    is_cut_short: bool,
}

impl<Error: From<Refusal>> Search<'_, Error> {
    /// Gives how many entities could be compared.
    fn compare(
        &mut self,
        comparison: &Comparison,
        problems: [&mut Problems; 2],
        with_attributes: bool,
    ) -> Result<usize, Error> {
        let attributes = self.attributes.as_mut().filter(|_| with_attributes);
        comparison.each_difference(self.workers, problems, attributes, |mut difference| {
            if let Some(threshold) = self.threshold {
                difference.keep_from(threshold);
                if difference.is_empty() {
                    return Ok(());
                }
            }
            self.has_differences = true;
            self.tried.extend(difference.with.clone());
            (self.consume)(difference)
        })
    }

    /// Compares what the caller did not ask for, and so reports none of its errors.
    fn try_out(&mut self, comparison: &Comparison, with_attributes: bool) -> Result<usize, Error> {
        let [mut old, mut new] = [Problems::default(), Problems::default()];
        let compared = self.compare(comparison, [&mut old, &mut new], with_attributes)?;
        let mut errors = old.found.iter().chain(new.found.iter());
        self.is_cut_short |= errors.any(|error| *error.code == codes::LIMIT);
        Ok(compared)
    }

    /// Makes the `comparisons` as they are, and then under each assumption, while no cell differs.
    fn until_found<'p, Comparisons: IntoIterator<Item = Comparison<'p>>>(
        &mut self,
        assumptions: &[Assumption],
        comparisons: impl Fn() -> Comparisons,
    ) -> Result<(), Error> {
        for assumption in [None].into_iter().chain(assumptions.iter().copied().map(Some)) {
            if self.has_differences {
                break;
            }
            let with_attributes = self.attributes.as_ref().is_some_and(Attributes::is_empty);
            for mut comparison in comparisons() {
                if let Some(assumption) = assumption {
                    comparison = comparison.assuming(assumption);
                }
                let Some(room) = self.room.checked_sub(comparison.cells()) else {
                    self.is_cut_short = true;
                    return Ok(());
                };
                self.room = room;
                self.try_out(&comparison, with_attributes)?;
            }
        }
        Ok(())
    }
}

/// The edits, and the names of all the definitions that are not as they were.
fn causes_in_edits(comparison: &Comparison) -> (Vec<Cause>, HashSet<String>) {
    let projects = [comparison.old.project, comparison.new.project];
    let [mut old, new] = document::of_versions(projects.map(Project::model));
    if let Some([Some(before), Some(after)]) =
        Pairing::new(&comparison.old, &comparison.new).renamed
    {
        let [old_model, new_model] = projects.map(Project::model);
        rename_entity(&mut old, old_model.name(before), new_model.name(after));
    }
    (edits::between([&old, &new], projects), edits::edited([&old, &new]))
}

/// The numbers that were set, as edits to where they are written.
fn causes_in_settings(Comparison { new, .. }: &Comparison) -> Vec<Cause> {
    let mut causes = Vec::new();
    for Setting { index, target, .. } in new.settings.iter().cloned() {
        let (Some(target), value) = (target, new.setup.changes.value_of(index)) else { continue };
        let written = target.inherited.iter().chain(&target.written).next();
        let span = written.map_or(Span::NOWHERE, |written| written.span);
        let sources = new.project.sources();
        let old = match target.number() {
            Some(number) => Shortest(number).to_string(),
            None if target.inherited.iter().count() + target.written.len() > 1 => "various".into(),
            None => sources.text(span).into(),
        };
        let mut path = Vec::from_iter(target.given.owner.into_iter().chain([target.given.name]));
        // A place or a key says nothing of whose number it is.
        let is_first = |it: &Written| written.is_some_and(|first| first.place == it.place);
        if target.specificity == usize::MAX || written.is_some_and(|it| it.is_part) {
            for Number { written, part_of } in eval::numbers_where(new.model(), is_first) {
                let owner = written.holder.map(|holder| new.model().definition_name(holder));
                path = owner.into_iter().chain([part_of]).map(String::from).collect();
            }
        }
        let (name, location) = (path.remove(0), Location::of(span, sources).unwrap_or_default());
        let (old, new) = (Some(old), Some(Shortest(value).to_string()));
        causes.push(Cause { kind: "input", name, path, entry: None, old, new, location });
    }
    causes
}

/// Where entities are named, leaves out the causes that have no part in them or in `effects`.
fn keep_relevant(comparison: &Comparison, causes: &mut Vec<Cause>, effects: &[&str]) {
    if let Some((old, new)) =
        definitions_in(&comparison.old, effects).zip(definitions_in(&comparison.new, effects))
    {
        causes.retain(|cause| old.contains(&cause.name) || new.contains(&cause.name));
    }
}

fn definitions_in(side: &Selection, effects: &[&str]) -> Option<HashSet<String>> {
    let mut names = verdict::names_in(side.project, Focus::Selected(side))?;
    let model = side.model();
    for name in effects.iter().copied().chain(side.setup.with.iter().map(|it| it.name.as_str())) {
        names.extend(reach::worn(model, name).into_iter().flat_map(|it| model.definitions_in(it)));
    }
    Some(reach::used_by(model, names)?.into_iter().map(String::from).collect())
}

fn rename_entity(document: &mut Node, old: &str, new: &str) {
    let Value::Object(parts) = &mut document.value else { return };
    let entities = parts.iter_mut().find(|part| part.key.text == "entities");
    if let Some(Value::Object(entities)) = entities.map(|part| &mut part.node.value) {
        entities.iter_mut().filter(|it| it.key.text == old).for_each(|it| it.key.text = new.into());
    }
}
