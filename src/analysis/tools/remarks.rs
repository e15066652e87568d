//! What is allowed in a selection, but is more often a mistake.

use indexmap::IndexSet;

use super::select::Selection;
use crate::analysis::project::Origin;
use crate::base::words;
use crate::diagnostic::Problems;
use crate::eval::{Given, Setup, Subject};
use crate::ir::{Engine, Keyword};

impl Selection<'_> {
    /// Remarks on each effect and each given number that is misspelt or changes nothing.
    pub fn remark_on_idle_options(&self, problems: &mut Problems) {
        for with in &self.setup.with {
            if !self.entities().any(|entity| entity.uses.iter().any(|it| it.name == with.name)) {
                problems.note(format_args!("`{}` acts on none of these entities", with.name));
            }
        }
        for (place, Given { name, .. }) in self.setup.given.iter().enumerate() {
            if let Some(near) = self.name_near(name) {
                problems.warn(format_args!(
                    "`--base` adds a new stat `{name}`; did you mean `{near}`?"
                ));
            } else if !self.subjects.iter().any(|&subject| self.shows_given(subject, place)) {
                problems.warn(format_args!("`--base {name}` changes nothing that is shown"));
            }
        }
    }

    /// Without an engine, a game's files give the numbers of its documentation, and a modder wants
    /// the game's. `origin` is where the selection's project came from.
    pub fn remark_on_other_engines(&self, origin: &Origin, problems: &mut Problems) {
        if origin.options.engine.is_some() {
            return;
        }
        let mut flags = Vec::new();
        for &engine in &self.project.loaded.other_engines {
            if self.differs_under(engine, origin.clone()) {
                flags.push(format!("--engine {}", engine.word()));
            }
        }
        if !flags.is_empty() {
            let flags = words::list(flags);
            problems.note(format_args!("the game's own numbers differ from these; see {flags}"));
        }
    }

    /// The stat or input that `name` is likely a typo for, unless something has that very name.
    fn name_near(&self, name: &str) -> Option<String> {
        let (model, plain) =
            (self.model(), Setup { with: self.setup.with.clone(), ..Setup::default() });
        let mut names: IndexSet<_> = model.rules.inputs.keys().map(String::as_str).collect();
        for &subject in &self.subjects {
            let entity = model.resolve(subject, &plain);
            names.extend(entity.settable_inputs().map(|(name, _)| name));
            names.extend(entity.stats.keys());
            if names.contains(name) || entity.targets(name).next().is_some() {
                return None;
            }
        }
        words::nearest(name, names).map(String::from)
    }

    /// Whether the given number at `place` has a part in any of the subject's selected stats.
    fn shows_given(&self, subject: Subject, place: usize) -> bool {
        let Some(stats) = self.stats_of(&self.resolve(subject)) else { return false };
        // An entity with errors has enough said of it.
        let instance = self.model().instance(subject, &self.setup).ok();
        instance.is_none_or(|instance| instance.linked.depends_on_given(&stats, place))
    }

    fn differs_under(&self, engine: Engine, mut origin: Origin) -> bool {
        origin.options.engine = Some(engine);
        let project = origin.load();
        let mut other = self.clone();
        other.project = &project;
        let differs = |subject| {
            let twin = project.model().find(self.model().name(subject))?;
            if other.resolve(twin).engine() != engine {
                return None;
            }
            let (ours, theirs) = (self.table(subject).ok()??, other.table(twin).ok()??);
            let is_same = |(a, b): (&f64, &f64)| a == b || !a.is_finite() && !b.is_finite();
            Some(ours.columns().any(|(stat, values)| {
                theirs.column(&stat.name).is_some_and(|it| !it.iter().zip(values).all(is_same))
            }))
        };
        self.subjects.iter().any(|&subject| differs(subject) == Some(true))
    }
}
