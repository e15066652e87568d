//! What levelmod has to say about its input, and where.

pub mod cells;
pub mod codes;
mod fold;
mod levels;
mod problems;
mod report;
mod source;
mod spelling;

use std::fmt::Display;
use std::hash::{Hash, Hasher};

pub use codes::Code;
pub use fold::{fold, merge_equal};
pub use levels::Levels;
pub use problems::{Problems, Refusal};
pub use report::Report;
pub use source::{Edited, FileId, Name, Source, Sources, Span};

/// How much a [`Diagnostic`](crate::Diagnostic) matters.
///
/// ```
/// use levelmod::Severity;
///
/// assert!(Severity::Error > Severity::Warning);
/// assert_eq!(Severity::Note.to_string(), "note");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// Worth knowing, and no fault.
    Note,
    /// The numbers can be computed, but are probably not the ones meant.
    Warning,
    /// Some numbers cannot be computed, or the game would refuse the file.
    Error,
}

impl Display for Severity {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub span: Span,
    pub message: String,
}

/// A change to the text that mends a fault.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fix {
    pub edits: Vec<(Span, String)>,
    /// Whether it is the only thing that the author can have meant. `--fix` applies no other.
    pub safe: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub code: &'static Code,
    pub severity: Severity,
    pub message: String,
    pub span: Span,
    /// Other spans that matter.
    pub labels: Vec<Label>,
    pub help: Option<String>,
    pub fix: Option<Fix>,
    /// The entities, effects or curves that it concerns; none if it may concern any.
    pub subjects: Vec<String>,
    pub stat: Option<String>,
    /// The name that is not loaded, if the base game could define it.
    pub missing: Option<String>,
    /// All the levels at which it holds; none if it is not about levels.
    pub levels: Levels,
    /// The level that it names. As bits, so that findings can be hashed.
    level: Option<u64>,
    /// The game refuses it, but its meaning is plain.
    is_recoverable: bool,
    /// Diagnostics with one code and one cause are told once, with a count.
    cause: Option<String>,
    /// How many its report had found before it.
    order: usize,
    /// How many more of its kind its report had no room for.
    left_out: usize,
}

/// Findings of one kind have one code, file and severity.
type Kind = (&'static Code, FileId, Severity);

impl PartialEq for Code {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Code {}

impl Hash for Code {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl Code {
    pub fn at(&'static self, severity: Severity, span: Span, message: impl Display) -> Diagnostic {
        Diagnostic {
            code: self,
            severity,
            message: message.to_string(),
            span,
            labels: Vec::new(),
            help: None,
            fix: None,
            subjects: Vec::new(),
            stat: None,
            missing: None,
            levels: Levels::default(),
            level: None,
            is_recoverable: false,
            cause: None,
            order: 0,
            left_out: 0,
        }
    }

    pub fn error(&'static self, span: Span, message: impl Display) -> Diagnostic {
        self.at(Severity::Error, span, message)
    }

    pub fn warning(&'static self, span: Span, message: impl Display) -> Diagnostic {
        self.at(Severity::Warning, span, message)
    }

    pub fn note(&'static self, span: Span, message: impl Display) -> Diagnostic {
        self.at(Severity::Note, span, message)
    }

    /// An error to `check` and a warning to every other command. Reading goes on either way.
    pub fn recoverable(&'static self, span: Span, message: impl Display) -> Diagnostic {
        Diagnostic { is_recoverable: true, ..self.warning(span, message) }
    }
}

impl Diagnostic {
    pub fn help(self, help: impl Display) -> Self {
        Self { help: Some(help.to_string()), ..self }
    }

    pub fn label(mut self, span: Span, message: impl Display) -> Self {
        if span != Span::NOWHERE && span != self.span {
            self.labels.push(Label { span, message: message.to_string() });
        }
        self
    }

    pub fn about(mut self, subject: &str) -> Self {
        self.subjects.push(subject.into());
        self
    }

    pub fn of_stat(self, stat: &str) -> Self {
        Self { stat: Some(stat.into()), ..self }
    }

    /// It is no fault if the base game, which is not loaded, defines `name`.
    pub fn unless_the_game_has(self, name: impl Display) -> Self {
        Self { missing: Some(name.to_string()), ..self }
    }

    /// It names this level, and holds there.
    pub fn at_level(self, level: f64) -> Self {
        Self { level: Some(level.to_bits()), ..self }.covering([level])
    }

    /// It holds at these rising levels too. A fault that comes to cover others counts as new.
    pub fn covering(mut self, levels: impl IntoIterator<Item = f64>) -> Self {
        self.levels.add(&Levels::from_iter(levels));
        self
    }

    pub fn level(&self) -> Option<f64> {
        self.level.map(f64::from_bits)
    }

    /// Lets it stand for so many more of its kind, for which there is no room.
    pub fn add_left_out(&mut self, count: usize) {
        self.left_out += count;
    }

    /// How many findings it stands for, before it is folded.
    pub fn count(&self) -> usize {
        1 + self.left_out
    }

    pub fn caused_by(self, cause: impl Display) -> Self {
        Self { cause: Some(cause.to_string()), ..self }
    }

    /// Tells it once for its span, however many entities share that span.
    pub fn once(self) -> Self {
        let span = self.span;
        self.caused_by(format_args!("{span:?}"))
    }

    /// Offers `text` in place of the diagnostic's own span, for `--fix` to apply.
    pub fn fix(self, text: impl Into<String>) -> Self {
        let edit = (self.span, text.into());
        self.fix_by(vec![edit])
    }

    pub fn fix_by(self, edits: Vec<(Span, String)>) -> Self {
        Self { fix: Some(Fix { edits, safe: true }), ..self }
    }

    /// Offers `text` in place of the diagnostic's own span, for a person to judge.
    pub fn guess(self, text: impl Into<String>) -> Self {
        Self { fix: Some(Fix { edits: vec![(self.span, text.into())], safe: false }), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    fn kind(&self) -> Kind {
        (self.code, self.span.file, self.severity)
    }
}

/// The error for input that is past one of [`crate::base::limits`].
pub fn past_limit(span: Span, limit: impl Display, of_what: &str) -> Diagnostic {
    codes::LIMIT
        .error(span, format_args!("this is past levelmod's limit of {limit} {of_what}"))
        .help("the limits are far above real use, so look for a typo; docs/limits.md lists them")
}

/// The error for a chain of names that leads back to its start. `links` holds each name once,
/// with the span that leads on to the next.
pub fn cycle(what: &str, links: &[Name]) -> Diagnostic {
    let names: Vec<_> = links.iter().chain(links.first()).map(|link| link.text.as_str()).collect();
    let mut spans: Vec<_> = links.iter().map(|link| link.span).collect();
    let first = spans.first().copied().unwrap_or_default();
    spans.sort();
    let error = codes::CYCLE
        .error(first, format_args!("{what} in a loop: {}", names.join(" → ")))
        .caused_by(format_args!("{spans:?}"));
    links.iter().zip(&names[1..]).fold(error, |error, (link, next)| {
        error.label(link.span, format_args!("`{link}` leads to `{next}`"))
    })
}
