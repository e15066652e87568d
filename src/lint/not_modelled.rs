//! What an entity's numbers depend on in its game, and levelmod leaves out.

use crate::diagnostic::{Diagnostic, Name, Report, codes};
use crate::eval::Model;
use crate::front::lints::{Computed, Lint};

#[derive(Default)]
pub struct NotModelled;

impl Lint for NotModelled {
    fn check_entity(&mut self, entity: &Computed, report: &mut Report) {
        for caveat in entity.resolved.caveats() {
            entity.add(None, note(caveat), report);
        }
    }

    fn finish(&mut self, model: &Model, report: &mut Report) {
        report.extend(model.rules.caveats.iter().map(note));
        for (name, effect) in &model.rules.effects {
            report.extend(effect.item.caveats.iter().map(|caveat| note(caveat).about(name)));
        }
    }
}

fn note(caveat: &Name) -> Diagnostic {
    let note =
        codes::NOT_MODELLED.note(caveat.span, format_args!("levelmod does not model {caveat}"));
    // Caveats that differ only in their last quoted name are told together.
    let mut parts = Vec::from_iter(caveat.text.rsplitn(3, '`'));
    if parts.len() == 3 {
        parts.remove(1);
    }
    note.help("the numbers leave it out").caused_by(parts.concat())
}
