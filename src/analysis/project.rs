//! Loaded files, whatever their errors.

use std::path::PathBuf;

use crate::base::progress::Progress;
use crate::diagnostic::{Diagnostic, Sources, Span};
use crate::eval::{self, Model};
use crate::files::Store;
use crate::front::FileReader;
use crate::ir::RuleSet;
use crate::lint::{self, CheckOptions};
use crate::load::{self, Loaded, Options};

#[derive(Debug)]
pub struct Project {
    pub loaded: Loaded,
    pub terms: &'static Terms,
}

/// All that is needed to load a project, and to load it again.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub store: Store,
    pub paths: Vec<PathBuf>,
    pub options: Options,
    pub terms: &'static Terms,
}

macro_rules! terms {
    ($($part:ident)*) => {
        /// What the door that asks calls each part of a request, for messages that advise on one.
        #[derive(Debug)]
        pub struct Terms {
            $(pub $part: &'static str,)*
        }

        /// Each part goes by its own name.
        impl Default for &Terms {
            fn default() -> Self {
                &Terms { $($part: stringify!($part),)* }
            }
        }
    };
}

terms! {
    at base budget draws engine entity filter format formula goal level levels limit
    lookup seed set show show_tags show_texts sort spelling start stat tag vary with
}

impl Origin {
    pub fn load(&self) -> Project {
        Project { loaded: load::load(&self.store, &self.paths, self.options), terms: self.terms }
    }

    /// For a command that reads its files in a way of its own.
    pub fn load_with<T>(
        &self,
        read: impl FnOnce(&mut FileReader, &mut RuleSet) -> T,
    ) -> (Project, T) {
        let (loaded, result) = load::load_with(&self.store, read);
        (Project { loaded, terms: self.terms }, result)
    }
}

impl Project {
    pub fn model(&self) -> &Model {
        &self.loaded.model
    }

    pub fn sources(&self) -> &Sources {
        &self.loaded.sources
    }

    /// All that can be found without computing a level.
    pub fn static_findings(&self) -> Vec<Diagnostic> {
        let (model, mut report) = (self.model(), self.loaded.report.clone());
        report.extend(eval::formula_errors(model, model.subjects(), usize::MAX));
        lint::without_allowed(report.finish(), model, &[])
    }

    /// Whether a workbook computes what stands there.
    pub fn is_computed(&self, span: Span) -> bool {
        self.loaded.workbooks.iter().filter(|it| it.may_have_formulas(self.sources())).any(|it| {
            let cell = it.cell_at(span, self.sources());
            cell.zip(it.formulas()).is_some_and(|(cell, it)| it.book.formula(cell).is_some())
        })
    }

    /// All the findings of `check`.
    pub fn check(&self, options: &CheckOptions, progress: &dyn Progress) -> Vec<Diagnostic> {
        let mut report = self.loaded.report.clone();
        report.extend(self.loaded.check_only.iter().cloned());
        report.extend(self.loaded.workbooks.iter().flat_map(|it| it.findings(self.sources())));
        let is_without_game = options.is_without_game || self.loaded.is_without_game;
        let options = CheckOptions { is_without_game, ..options.clone() };
        let mut findings = lint::findings(self.model(), report, &options, progress);
        // What a workbook's formula gives is no slip of the finger. An odd formula has its own note.
        findings.retain(|it| !lint::is_guess(it) || !self.is_computed(it.span));
        findings
    }
}
