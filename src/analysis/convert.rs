//! Writes a rule file: a whole project as one, or a first one for some spreadsheets.

use std::path::Path;

use super::{Origin, Project, Terms};
use crate::base::words;
use crate::diagnostic::{Problems, Refusal};
use crate::emit::{self, Spelling, Unwritable};
use crate::eval;
use crate::front::tables::StarterRules;
use crate::load::Loaded;

/// `None` if the files hold no rules. It is refused if they have any error, since a file that
/// lacked what is at fault would pass for the whole.
pub fn convert(
    project: &Project,
    spelling: Spelling,
    problems: &mut Problems,
) -> Result<Option<String>, Refusal> {
    let (model, rules) = (project.model(), &project.model().rules);
    let errors = eval::formula_errors(model, model.subjects(), usize::MAX);
    let Loaded { report, is_without_game, .. } = &project.loaded;
    let excused =
        report.iter().filter(|it| *is_without_game && it.is_error() && it.missing.is_some());
    if !errors.is_empty() || report.failures() > excused.count() {
        return Err(Refusal::Faults(errors));
    }
    let has_tables = !rules.grids.is_empty() || !rules.lookups.is_empty();
    let has_formulas = !rules.inputs.is_empty() || !rules.functions.is_empty();
    if rules.entities.is_empty() && rules.effects.is_empty() && !has_tables && !has_formulas {
        return Ok(None);
    }
    for &file in &project.loaded.procedures {
        let name = &project.sources()[file].name;
        problems.note(format_args!("{name} is left out: it is a search and not a rule"));
    }
    emit::rule_file(model, spelling).map(Some).map_err(|it| unwritable(it, project.terms))
}

fn unwritable(Unwritable { text, character }: Unwritable, terms: &Terms) -> Refusal {
    let (text, code) = (words::printable(&text), u32::from(character));
    Refusal::wrong_call(
        format_args!("XML cannot hold the character U+{code:04X} in `{text}`"),
        format!("remove that character, or convert with `{} ron`", terms.spelling),
    )
}

pub struct Starter {
    /// It holds no rules, only what there is to say of the files.
    pub project: Project,
    rules: StarterRules,
}

impl Starter {
    /// `origin` names the sheets, and `folder` is where the rule file is to be.
    pub fn new(origin: &Origin, folder: &Path) -> Self {
        let (project, rules) = origin
            .load_with(|reader, rules| StarterRules::new(&origin.paths, folder, rules, reader));
        Self { project, rules }
    }

    pub fn text(self, spelling: Spelling) -> Result<String, Refusal> {
        emit::starter(self.rules, spelling).map_err(|it| unwritable(it, self.project.terms))
    }
}
