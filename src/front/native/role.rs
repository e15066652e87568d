//! The roles of a matchup.

use super::reader::Reader;
use super::shape;
use crate::diagnostic::{Name, codes};
use crate::ir::Role;
use crate::syntax::Node;

/// The columns that every table has. A role gets a column beside them.
const HEADINGS: [&str; 3] = ["entity", "level", "name"];

impl Reader<'_> {
    pub(super) fn role(&mut self, name: &Name, node: &Node) -> Role {
        if name.text.is_empty() || HEADINGS.contains(&&*name.text) {
            let message = format!("a role cannot be called `{name}`");
            let help = "it heads a column beside `entity`, `level` and `name`; try `hero` or `foe`";
            self.report.add(codes::BAD_ROLE.error(name.span, message).help(help));
        }
        let Some(record) = self.record(node, &shape::ROLE) else { return Role::default() };
        let role = Role {
            of: self.names(&record, "of").unwrap_or_default(),
            except: self.names(&record, "except").unwrap_or_default(),
            tags: self.names(&record, "tags").unwrap_or_default(),
            having: self.names(&record, "having").unwrap_or_default(),
            faction: self.text(&record, "faction"),
            with: self.names(&record, "with").unwrap_or_default(),
            level: record.get("level").map(|level| self.formula(level)),
        };
        if [&role.of, &role.tags, &role.having].iter().all(|names| names.is_empty())
            && role.faction.is_none()
        {
            let message = format!("the role `{name}` does not say who takes it");
            let help = "name its members, as in `of: [\"monster\"]`, or give their `tags`";
            self.report.add(codes::BAD_ROLE.error(name.span, message).help(help));
        }
        role
    }
}
