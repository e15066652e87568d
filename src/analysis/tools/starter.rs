//! A first rule file for some spreadsheets.

use std::path::{Path, PathBuf};

use crate::analysis::project::Project;
use crate::diagnostic::Refusal;
use crate::emit::{self, Spelling};
use crate::files::{self, Store};
use crate::front::native;
use crate::load;
use crate::syntax::Node;

pub struct Starter {
    /// It holds no rules, only what there is to say of the files.
    pub project: Project,
    entries: Vec<Node>,
}

impl Starter {
    /// `folder` is where the rule file is to be.
    pub fn new(store: &Store, sheets: &[PathBuf], folder: &Path) -> Self {
        let (loaded, entries) = load::load_with(store, |reader, _| {
            let mut entries = Vec::new();
            for path in sheets {
                entries.extend(native::starter_entries(
                    path,
                    &files::relative(path, folder),
                    reader,
                ));
            }
            entries
        });
        Self { project: Project { loaded }, entries }
    }

    pub fn text(self, spelling: Spelling) -> Result<String, Refusal> {
        emit::starter(self.entries, spelling).map_err(super::convert::unwritable)
    }
}
