//! A rule that is inherited or shared need only work somewhere, so it is judged last.

use indexmap::IndexMap;

use crate::diagnostic::{Diagnostic, Report, Span};

/// By each rule's place: the first finding against it, or `None` once it has been seen to work.
#[derive(Default)]
pub struct Verdicts(IndexMap<Span, Option<Diagnostic>>);

impl Verdicts {
    /// A rule that no file spells is never blamed.
    pub fn is_cleared(&self, rule: Span) -> bool {
        rule == Span::NOWHERE || matches!(self.0.get(&rule), Some(None))
    }

    /// With no finding, the rule is cleared for good.
    pub fn record(&mut self, rule: Span, finding: Option<Diagnostic>) {
        if finding.is_none() || !self.0.contains_key(&rule) {
            self.0.insert(rule, finding);
        }
    }

    /// Reports the rules that worked nowhere.
    pub fn report(&mut self, report: &mut Report) {
        report.extend(self.0.drain(..).filter_map(|(_, finding)| finding));
    }
}
