use std::fmt;

use crate::base::words::printable;
use crate::diagnostic::{self, Report, Severity, Sources, Span};

/// Why rules could not be loaded, or a name could not be resolved.
///
/// ```
/// let text = r#"(version: 1, entities: { "hero": (stats: { "hp": "10 * levle" }) })"#;
/// let error = levelmod::Rules::from_text("game.ron", text).unwrap_err();
/// assert_eq!(
///     error.to_string(),
///     "game.ron:1:56: error[unknown-name]: there is no stat or input `levle`\n  help: did you mean `level`?",
/// );
/// ```
#[derive(Clone)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    pub(super) fn new(diagnostics: Vec<diagnostic::Diagnostic>, sources: &Sources) -> Self {
        let mut report = Report::default();
        report.extend(diagnostics);
        let mut diagnostics: Vec<_> =
            report.finish().iter().map(|it| Diagnostic::new(it, sources)).collect();
        diagnostics.sort_by_key(|diagnostic| std::cmp::Reverse(diagnostic.severity));
        Self { diagnostics }
    }

    /// Everything that was found, the errors first.
    ///
    /// ```
    /// let error = levelmod::Rules::from_text("game.ron", "(version: 1, entites: {})").unwrap_err();
    /// assert_eq!(error.diagnostics().len(), 1);
    /// ```
    #[must_use]
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let lines: Vec<_> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        formatter.write_str(&lines.join("\n"))
    }
}

/// The same as `Display`, since this is what `unwrap` and `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}

/// One error, warning or note.
///
/// ```
/// let rules = levelmod::Rules::from_text("cap.head", r#"{"itemName": "cap",}"#)?;
/// assert!(rules.warnings()[0].to_string().starts_with("cap.head:1:19: warning[trailing-comma]"));
/// # Ok::<(), levelmod::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    severity: Severity,
    code: &'static str,
    message: String,
    help: Option<String>,
    location: Option<Location>,
}

impl Diagnostic {
    pub(super) fn new(diagnostic: &diagnostic::Diagnostic, sources: &Sources) -> Self {
        let diagnostic::Diagnostic { severity, code, message, help, span, .. } = diagnostic.clone();
        Self { severity, code: code.name, message, help, location: Location::new(span, sources) }
    }

    /// How much it matters.
    ///
    /// ```
    /// let rules = levelmod::Rules::from_text("cap.head", r#"{"itemName": "cap",}"#)?;
    /// assert_eq!(rules.warnings()[0].severity(), levelmod::Severity::Warning);
    /// assert_eq!(rules.check()[0].severity(), levelmod::Severity::Error, "the game refuses it");
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    #[must_use]
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The name of its kind, which never changes.
    ///
    /// ```
    /// let error = levelmod::Rules::from_text("game.ron", "(version: 1, entites: {})").unwrap_err();
    /// assert_eq!(error.diagnostics()[0].code(), "unknown-key");
    /// ```
    #[must_use]
    pub fn code(&self) -> &str {
        self.code
    }

    /// What is wrong. The wording may change.
    ///
    /// ```
    /// let error = levelmod::Rules::from_text("game.ron", "(version: 1, entites: {})").unwrap_err();
    /// assert!(error.diagnostics()[0].message().contains("entites"));
    /// ```
    #[must_use]
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    ///
    /// ```
    /// let error = levelmod::Rules::from_text("game.ron", "(version: 1, entites: {})").unwrap_err();
    /// assert_eq!(error.diagnostics()[0].help(), Some("did you mean `entities`?"));
    /// ```
    #[must_use]
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// Where it is, unless it concerns a name that the caller gave.
    ///
    /// ```
    /// let error = levelmod::Rules::from_text("game.ron", "(version: 1)")?.curve("xp").unwrap_err();
    /// assert_eq!(error.diagnostics()[0].location(), None);
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    #[must_use]
    pub fn location(&self) -> Option<&Location> {
        self.location.as_ref()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(formatter, "{location}: ")?;
        }
        write!(formatter, "{}[{}]: {}", self.severity, self.code, printable(&self.message))?;
        self.help.iter().try_for_each(|help| write!(formatter, "\n  help: {}", printable(help)))
    }
}

/// A place in a file.
///
/// ```
/// let error = levelmod::Rules::from_text("game.ron", "(version: 1,\n entites: {})").unwrap_err();
/// let location = error.diagnostics()[0].location().unwrap();
/// assert_eq!((&*location.file, location.line, location.column), ("game.ron", 2, 2));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The path as it was given or found.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
}

impl Location {
    pub(super) fn new(span: Span, sources: &Sources) -> Option<Self> {
        sources.place(span).map(|place| Self {
            file: place.file.into(),
            line: place.line,
            column: place.column,
        })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}:{}", printable(&self.file), self.line, self.column)
    }
}
