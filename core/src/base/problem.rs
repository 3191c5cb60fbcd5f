//! What is wrong with an input, where, and how to fix it.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Serialize;

/// How much a [`Problem`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The input cannot be used.
    Error,
    /// The input is simulated faithfully but should not ship.
    Warning,
    /// Something was assumed or is worth knowing.
    Note,
}

/// The line that a [`Problem`] points at.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Excerpt {
    /// The line's text.
    pub text: String,
    /// The bytes of `text` at fault.
    pub span: Range<usize>,
}

/// One fault in an input.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// How much it matters.
    pub severity: Severity,
    /// The file at fault.
    #[serde(serialize_with = "lossy_path")]
    pub file: Option<PathBuf>,
    /// The line at fault, from 1.
    pub line: Option<usize>,
    /// The dotted path of the setting, such as `pool.slots` or `body.2.size`.
    pub key: Option<String>,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub fix: String,
    /// The line's text, where it is known.
    #[serde(skip)]
    pub excerpt: Option<Box<Excerpt>>,
}

impl Problem {
    /// A problem that makes its input unusable.
    pub fn error(message: impl Into<String>, fix: impl Into<String>) -> Self {
        let (message, fix) = (message.into(), fix.into());
        let severity = Severity::Error;
        Self { severity, file: None, line: None, key: None, message, fix, excerpt: None }
    }

    /// A problem that should not ship.
    pub fn warning(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message, fix) }
    }

    /// Something that was assumed or is worth knowing.
    pub fn note(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { severity: Severity::Note, ..Self::error(message, fix) }
    }

    /// Names the file, unless one is named already.
    pub fn in_file(mut self, file: &Path) -> Self {
        self.file.get_or_insert_with(|| file.to_owned());
        self
    }

    /// Names the setting.
    pub fn at_key(self, key: impl Into<String>) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    /// Names the line, from 1.
    pub fn at_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Points at some bytes of the file's text.
    pub fn at_span(mut self, text: &str, span: Range<usize>) -> Self {
        const LONGEST_EXCERPT: usize = 400;
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line = text[line_start..].lines().next().unwrap_or("");
        if line.len() <= LONGEST_EXCERPT {
            let within = |byte: usize| line.floor_char_boundary(byte.max(start) - line_start);
            let span = within(start)..within(span.end);
            self.excerpt = Some(Box::new(Excerpt { text: line.to_owned(), span }));
        }
        self.at_line(text[..start].matches('\n').count() + 1)
    }

    /// Whether the input is unusable.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Whether it fails a check or blocks an export.
    pub fn fails(&self, allow_warnings: bool) -> bool {
        self.is_error() || (self.severity == Severity::Warning && !allow_warnings)
    }
}

/// JSON cannot hold a file name that is not Unicode.
fn lossy_path<S: serde::Serializer>(path: &Option<PathBuf>, to: S) -> Result<S::Ok, S::Error> {
    path.as_deref().map(Path::to_string_lossy).serialize(to)
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{}:{line}: ", file.display())?,
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        write!(f, "{}", self.message)?;
        if self.fix.is_empty() { Ok(()) } else { write!(f, ". Fix: {}", self.fix) }
    }
}

impl std::error::Error for Problem {}

/// Every problem with an input that could not be used. At least one is an error.
#[derive(Clone, Debug, PartialEq)]
pub struct Problems(pub Vec<Problem>);

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|problem| writeln!(f, "{problem}"))
    }
}

impl std::error::Error for Problems {}

/// A usable value, with the warnings and notes that reading it raised.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checked<T> {
    /// What was read.
    pub value: T,
    /// Warnings and notes; never an error.
    pub warnings: Vec<Problem>,
}

impl<T> Checked<T> {
    pub(crate) fn unless_errors(value: T, problems: Vec<Problem>) -> Result<Self, Problems> {
        if problems.iter().any(Problem::is_error) {
            return Err(Problems(problems));
        }
        Ok(Self { value, warnings: problems })
    }
}
