//! What an entity's numbers depend on in its game, and levelmod leaves out.

use crate::diagnostic::{Report, codes};
use crate::front::lints::{Computed, Lint};

#[derive(Default)]
pub struct NotModelled;

impl Lint for NotModelled {
    fn check_entity(&mut self, entity: &Computed, report: &mut Report) {
        for caveat in entity.resolved.caveats() {
            let message = format!("levelmod does not model {caveat}");
            let note = codes::NOT_MODELLED.note(caveat.span, message);
            // Caveats that differ only in a quoted name are told together.
            let kind = caveat.text.split('`').next().unwrap_or_default();
            entity.add(None, note.help("the numbers leave it out").caused_by(kind), report);
        }
    }
}
