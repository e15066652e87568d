//! Giving one thing another name, wherever it is named. It is tried first, and must change no number.

use std::hash::{DefaultHasher, Hash, Hasher};

use itertools::Itertools;

use super::mentions::{Mention, Symbol, Writing};
use super::snapshot::Snapshot;
use crate::analysis::edit::{Checked, Proposal};
use crate::analysis::{CheckOptions, Project};
use crate::base::parallel::Workers;
use crate::base::progress::Silent;
use crate::base::words;
use crate::diagnostic::{Diagnostic, FileId, Severity, Span};
use crate::eval::{
    self, CombinationRunner, Dice, Draws, Function, Setup, StatTable, Subject, With, spelling,
};
use crate::files;
use crate::ir::ExprKind;
use crate::lint;

impl Snapshot {
    /// The name at that offset, or why it cannot be changed.
    pub fn renamable(&self, file: FileId, offset: usize) -> Result<Span, String> {
        Ok(self.mentions_to_rename(file, offset)?.0.span)
    }

    /// The edits, or why there are none.
    pub fn rename(
        &self,
        file: FileId,
        offset: usize,
        name: &str,
    ) -> Result<Vec<(Span, String)>, String> {
        let (wanted, mentions) = self.mentions_to_rename(file, offset)?;
        check_name(name, &wanted.symbol)?;
        // Nothing need call the function yet, so no number would show this.
        if let Symbol::Parameter { function, .. } = &wanted.symbol
            && let Some(body) =
                self.model().rules.functions.get(function).and_then(|it| it.item.as_ref())
            && body
                .formula
                .find(&|part| matches!(&part.kind, ExprKind::Name(read) if **read == *name))
                .is_some()
        {
            return Err(format!("the function already reads `{name}`"));
        }
        let edit = |mention: Mention| {
            let text = match mention.writing {
                Writing::InFormula => spelling(name),
                Writing::Bare if !is_formula_name(name) => format!("\"{name}\""),
                _ => name.into(),
            };
            (mention.span, text)
        };
        let edits = mentions.into_iter().map(edit).sorted().dedup().collect_vec();
        self.try_out(&edits)?;
        Ok(edits)
    }

    fn mentions_to_rename(
        &self,
        file: FileId,
        offset: usize,
    ) -> Result<(Mention, Vec<Mention>), String> {
        let wanted =
            self.mention_at(file, offset).ok_or("there is no name of the rules' own here")?;
        if let Symbol::Function(name) = &wanted.symbol
            && Function::named(name).is_some()
            && !self.model().rules.defines_function(name)
        {
            return Err(format!("`{name}` is built in"));
        }
        let mentions = self.mentions_like(&wanted);
        let definitions = self.definitions(file, offset).into_iter();
        for span in definitions.chain(mentions.iter().map(|mention| mention.span)) {
            let is_workbook =
                self.project.sources().sheet(span.file).is_some_and(|it| it.cells.tab.is_some());
            if is_workbook || self.symbol_index(span.file).is_none() {
                let file = files::file_name(&self.path_of(span.file));
                return Err(format!(
                    "this name is also in `{file}`, where it cannot be changed from here"
                ));
            }
        }
        Ok((wanted, mentions))
    }

    /// A name can be taken, or be matched by a pattern, in ways that only the whole project shows.
    fn try_out(&self, edits: &[(Span, String)]) -> Result<(), String> {
        let options = CheckOptions { dice: unnamed_draws(), ..CheckOptions::default() };
        let workers = Workers { threads: 1, progress: &Silent };
        let proposal = Proposal::new(&self.project, &self.origin, edits.into());
        let proven =
            proposal.and_then(|it| it.prove_by(more_faults, &self.project, &options, workers));
        let proven = proven.map_err(|why| format!("with that name, {}", why[0]))?;
        same_numbers(&self.project, &proven.project)
    }
}

/// The errors and warnings beyond the old number of each kind. Their words change with the name.
fn more_faults((_, new): Checked, (_, old): Checked) -> Vec<Diagnostic> {
    let mut excused = old.iter().counts_by(|fault| (fault.code, fault.severity));
    let mut faults = Vec::new();
    for fault in new.iter().filter(|fault| fault.severity > Severity::Note) {
        match excused.get_mut(&(fault.code, fault.severity)) {
            Some(count @ 1..) => *count -= 1,
            _ => faults.push(fault.clone()),
        }
    }
    faults
}

/// As the entities are, and with each effect on all whom it reaches.
fn same_numbers(old: &Project, new: &Project) -> Result<(), String> {
    let (was, is) = (old.model(), new.model());
    let compare = |subjects: [Vec<Subject>; 2], effect: Option<usize>| {
        if subjects[0].len() != subjects[1].len() {
            return Err("that name would change which entities a pattern takes".into());
        }
        let is_changed =
            |&(&a, &b): &(&Subject, &Subject)| numbers(old, a, effect) != numbers(new, b, effect);
        match subjects[0].iter().zip(&subjects[1]).find(is_changed) {
            Some((&subject, _)) => {
                Err(format!("that name would change the numbers of `{}`", was.name(subject)))
            }
            None => Ok(()),
        }
    };
    compare([was, is].map(|model| model.subjects().collect()), None)?;
    for effect in was.optional_effects().filter(|&effect| effect < is.rules.effects.len()) {
        compare([was, is].map(|model| model.reached(effect).collect()), Some(effect))?;
    }
    Ok(())
}

/// A hash of all its values, or of those of all its combinations.
fn numbers(project: &Project, subject: Subject, effect: Option<usize>) -> Option<u64> {
    let (model, mut setup) = (project.model(), Setup::default());
    setup.with.extend(effect.map(|it| With { name: model.effect_name(it).into(), level: None }));
    let levels = lint::levels_to_test(&eval::resolve(model, subject, &setup), None).ok()?;
    let mut runner =
        CombinationRunner::new(model, subject, &setup, unnamed_draws(), levels).ok()?;
    let mut hasher = DefaultHasher::new();
    for combination in model.combinations(subject).take(crate::base::limits::ENTITIES) {
        let Ok((machine, levels)) = runner.go_to(combination) else { continue };
        let stats = (0..machine.program().stats.len()).collect();
        for value in StatTable::new(machine, levels.into(), stats).values {
            value.is_finite().then(|| value.to_bits()).hash(&mut hasher);
        }
    }
    Some(hasher.finish())
}

/// A seeded draw depends on the names that lead to it.
fn unnamed_draws() -> Dice {
    Dice::new(0, Draws::High)
}

/// A name is refused if it would need an escape in some file.
fn check_name(name: &str, symbol: &Symbol) -> Result<(), String> {
    if !matches!(symbol, Symbol::Definition(_) | Symbol::Tag(_)) {
        let why = "a formula needs a name of letters, digits and `_`, which starts with no digit";
        // A formula writes the `-` of a stat as `_`.
        let name =
            if matches!(symbol, Symbol::Value(..)) { name.replace('-', "_") } else { name.into() };
        return if is_formula_name(&name) { Ok(()) } else { Err(why.into()) };
    }
    match name.chars().find(|&it| "\"'`\\&<>*?/,;|@={}".contains(it) || words::is_unprintable(it)) {
        Some(character) => {
            Err(format!("a name with `{}` must be typed by hand", character.escape_debug()))
        }
        None if name.is_empty() || name.trim() != name => {
            Err("a name cannot be empty, or start or end with a space".into())
        }
        None => Ok(()),
    }
}

fn is_formula_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(|it| it.is_alphanumeric() || it == '_')
        && !matches!(name, "level" | "and" | "or" | "not")
}
