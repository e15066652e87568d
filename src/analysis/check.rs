//! What is wrong with a project as a whole.

use super::project::Project;
use crate::base::progress::Progress;
use crate::diagnostic::Diagnostic;
use crate::eval::Dice;
use crate::lint;

impl Project {
    /// All that can be found without computing a level.
    pub fn static_findings(&self) -> Vec<Diagnostic> {
        let (model, mut report) = (self.model(), self.loaded.report.clone());
        report.extend(model.formula_errors(model.subjects(), usize::MAX));
        lint::without_allowed(report.finish(), model, &[])
    }

    /// All that there is to find, less the warnings and notes whose codes are `allowed`.
    pub fn check(
        &self,
        dice: Dice,
        allowed: &[String],
        progress: &dyn Progress,
    ) -> Vec<Diagnostic> {
        lint::findings(self.model(), self.loaded.report.clone(), dice, allowed, progress)
    }
}
