//! A diagnostic with its locations looked up, so that it stands without the project.

use std::num::NonZero;
use std::ops::Range;

use itertools::Itertools;
use serde::{Serialize, Serializer};

use super::project::Project;
use crate::base::words::shorten;
use crate::diagnostic::{Diagnostic, Severity, Sources, Span, fold};
use crate::eval;

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    #[serde(serialize_with = "as_text")]
    pub severity: Severity,
    pub code: &'static str,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    #[serde(flatten)]
    pub location: Location,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entity: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stat: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<f64>,
    /// How many more of its kind there was no room for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_out: Option<NonZero<usize>>,
    pub labels: Vec<LocatedLabel>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<LocatedFix>,
}

/// What no file says has a location whose file has no name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Location {
    pub file: String,
    /// From 1, as is the column, which counts characters.
    pub line: usize,
    pub column: usize,
    /// `Monsters!E43`, or `E43` in a CSV file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<String>,
    #[serde(skip)]
    pub bytes: Range<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct LocatedLabel {
    pub message: String,
    #[serde(flatten)]
    pub location: Location,
}

#[derive(Clone, Debug, Serialize)]
pub struct LocatedFix {
    pub safe: bool,
    pub edits: Vec<LocatedEdit>,
}

#[derive(Clone, Debug, Serialize)]
pub struct LocatedEdit {
    pub old: String,
    pub new: String,
    #[serde(flatten)]
    pub location: Location,
}

impl Finding {
    /// A message quotes names from the files, which may be of any length.
    pub const LONGEST_MESSAGE: usize = 1200;

    pub fn new(diagnostic: &Diagnostic, project: &Project) -> Self {
        let (sources, model) = (project.sources(), project.model());
        let is_entity = |name: &&String| {
            model.rules.entities.contains_key(name) || eval::find(model, name).is_some()
        };
        let brief = |text: &str| shorten(text, Self::LONGEST_MESSAGE).into_owned();
        let location = |span| Location::of(span, sources).unwrap_or_default();
        let labels = diagnostic.labels.iter();
        let labels = labels
            .map(|it| LocatedLabel { message: it.message.clone(), location: location(it.span) });
        let edit = |(span, new): &(Span, String)| LocatedEdit {
            old: sources.text(*span).into(),
            new: new.clone(),
            location: location(*span),
        };
        // The parts of a cell have no locations of their own, so an edit would replace all of it.
        let fix = diagnostic.fix.as_ref().filter(|_| sources.sheet(diagnostic.span.file).is_none());
        Self {
            severity: diagnostic.severity,
            code: diagnostic.code.name,
            message: brief(&diagnostic.message),
            help: diagnostic.help_in(sources).as_deref().map(brief),
            location: location(diagnostic.span),
            entity: diagnostic.subjects.iter().all_equal_value().ok().filter(is_entity).cloned(),
            stat: diagnostic.stat.clone(),
            level: diagnostic.level(),
            left_out: NonZero::new(diagnostic.count() - 1),
            labels: labels.collect(),
            fix: fix.map(|fix| LocatedFix {
                safe: fix.safe,
                edits: fix.edits.iter().sorted().map(edit).collect(),
            }),
        }
    }
}

impl Location {
    pub fn of(span: Span, sources: &Sources) -> Option<Self> {
        let (file, line, column) = sources.position(span)?;
        let cell = sources.cell(span).map(|(sheet, at)| sheet.reference(at));
        let length = sources[span.file].text.len();
        let bytes = span.range().start.min(length)..span.range().end.min(length);
        Some(Self { file: file.into(), line, column, cell, bytes })
    }

    pub fn is_known(&self) -> bool {
        !self.file.is_empty()
    }
}

/// `game.ron:12`, or `balance.xlsx Monsters!E43`.
impl std::fmt::Display for Location {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.cell {
            Some(cell) => write!(formatter, "{} {cell}", self.file),
            None => write!(formatter, "{}:{}", self.file, self.line),
        }
    }
}

impl Default for Location {
    fn default() -> Self {
        Self { file: String::new(), line: 1, column: 1, cell: None, bytes: 0..0 }
    }
}

fn as_text<S: Serializer>(severity: &Severity, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(severity)
}

/// How many reasons of one kind are given.
pub const MOST_LINES: usize = 5;

/// A line for each of the first few findings.
pub fn few_lines(project: &Project, findings: Vec<Diagnostic>) -> Vec<String> {
    let findings = fold(findings);
    let mut lines =
        Vec::from_iter(findings.iter().take(MOST_LINES).map(|it| one_line(project, it)));
    if findings.len() > MOST_LINES {
        lines[MOST_LINES - 1] += &format!(" (and {} more)", findings.len() - MOST_LINES);
    }
    lines
}

/// The finding in one line, with its location in front.
pub fn one_line(project: &Project, finding: &Diagnostic) -> String {
    match Finding::new(finding, project) {
        Finding { location, message, .. } if location.is_known() => {
            format!("{location}: {message}")
        }
        Finding { message, .. } => message,
    }
}
