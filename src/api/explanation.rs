use std::collections::HashSet;

use super::Location;
use crate::base::words;
use crate::diagnostic::{Diagnostic, FileId, Span, codes};
use crate::eval::{self, Dice, Line, Setup, Subject};
use crate::ir::Override;
use crate::load::Loaded;

/// How one value comes about, from [`Entity::explain`](crate::Entity::explain).
///
/// ```
/// let ranger = levelmod::Rules::from_path("rules/glest/ranger.xml")?.entity("ranger").build()?;
/// let working = ranger.explain(ranger.stat("max-hp")?, 1)?;
/// assert_eq!((working.value, working.steps.len(), working.caveats.len()), (900.0, 2, 0));
/// # Ok::<(), levelmod::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The result, which is also the value of the last step.
    pub value: f64,
    /// The working, in order.
    pub steps: Vec<Step>,
    /// What bears on the value in the game, and levelmod does not model.
    pub caveats: Vec<String>,
}

/// One line of an [`Explanation`].
///
/// ```
/// let ranger = levelmod::Rules::from_path("rules/glest/ranger.xml")?.entity("ranger").build()?;
/// let first = &ranger.explain(ranger.stat("max-hp")?, 1)?.steps[0];
/// assert_eq!((&*first.what, first.value, first.is_detail), ("base", 600.0, false));
/// assert_eq!(first.location.as_ref().unwrap().file, "rules/glest/ranger.xml");
/// # Ok::<(), levelmod::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// What happens, in words that may change.
    pub what: String,
    /// The stat's value after it.
    pub value: f64,
    /// Where it is written, unless it is the game's own doing.
    pub location: Option<Location>,
    /// Whether it only tells of something that the step above it read.
    pub is_detail: bool,
}

impl Explanation {
    /// The subject has the stat and the level.
    pub(crate) fn new(
        loaded: &Loaded,
        subject: Subject,
        setup: &Setup,
        dice: Dice,
        stat: &str,
        level: f64,
    ) -> Result<Self, Vec<Diagnostic>> {
        let (model, setup) =
            (&loaded.model, Setup { is_traced: true, is_worded: true, ..setup.clone() });
        let resolved = model.resolve(subject, &setup);
        let mut machine = model.machine(subject, &setup, dice)?;
        let program = machine.program().clone();
        let stat = &program.stats[program.stat(stat).ok_or_else(Vec::new)?];
        if !stat.levels.covers(level) {
            let message = format!("`{}` has a value only at the levels {}", stat.name, stat.levels);
            return Err(vec![
                codes::BAD_LEVELS.error(stat.span, message).help("ask for one of those"),
            ]);
        }

        let value = program
            .reaches(level)
            .then(|| machine.at(level).stat(stat))
            .filter(|value| value.is_finite());
        let value = value.ok_or_else(|| {
            vec![machine.fault(stat.value, level).in_stat(resolved.name, stat, level)]
        })?;

        let mut teller = Provenance {
            loaded,
            steps: Vec::new(),
            files: HashSet::new(),
            overrides: HashSet::new(),
        };
        let is_own_level = resolved.rows(None).is_ok_and(|own| own == [level]);
        let mut level_span = Some(model.entity(subject).level_span).filter(|_| is_own_level);
        for Line { what, value, spans, is_detail } in eval::explain(&mut machine, stat, level) {
            teller.push(what, value, spans.first().copied().unwrap_or_default(), is_detail);
            spans.into_iter().for_each(|span| teller.tell("this", span, value));
            level_span
                .take()
                .into_iter()
                .for_each(|span| teller.tell("the item's level", span, value));
        }
        Ok(Self {
            value,
            steps: teller.steps,
            caveats: resolved.caveats().map(|caveat| caveat.text.clone()).collect(),
        })
    }
}

/// Says which mod or patch set a value, and what it overrode. Each is told once.
struct Provenance<'a> {
    loaded: &'a Loaded,
    steps: Vec<Step>,
    files: HashSet<FileId>,
    overrides: HashSet<Span>,
}

impl Provenance<'_> {
    fn push(&mut self, what: String, value: f64, span: Span, is_detail: bool) {
        self.steps.push(Step {
            what,
            value,
            location: Location::new(span, &self.loaded.sources),
            is_detail,
        });
    }

    fn tell(&mut self, what: &str, mut span: Span, value: f64) {
        let Loaded { sources, model, .. } = self.loaded;
        let Some(source) = sources.get(span.file) else { return };
        let by = |span: Span| {
            sources[span.file]
                .asset_source
                .as_ref()
                .map(|name| format!(" of `{name}`"))
                .unwrap_or_default()
        };
        let is_stacked = sources
            .iter()
            .filter_map(|it| it.asset_source.as_ref())
            .any(|name| Some(name) != source.asset_source.as_ref());
        let mut is_news = self.files.insert(span.file);
        while let Some(&Override { new, old }) =
            model.rules.overrides.iter().rfind(|it| it.new.contains(span))
            && self.overrides.insert(new)
        {
            let before = sources.text(old).split_whitespace().collect::<Vec<_>>().join(" ");
            self.push(
                format!(
                    "a patch{} set {what}, overriding {}{}",
                    by(new),
                    words::shorten(&before, 40),
                    by(old)
                ),
                value,
                old,
                true,
            );
            (span, is_news) = (old, false);
        }
        match (&source.asset_source, &source.replaces) {
            (Some(name), Some(hidden)) if is_news => self.push(
                format!("`{name}` supplies this file, overriding {hidden}"),
                value,
                span,
                true,
            ),
            (Some(name), None) if is_news && is_stacked && what == "this" => {
                self.push(format!("set by `{name}`"), value, span, true)
            }
            _ => {}
        }
    }
}
