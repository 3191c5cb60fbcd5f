//! A text file that is read in passes, so that a long one is never held whole.

use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};

use crate::{Problem, files, limits};

/// How much of a text's start is kept, to look for a header in.
pub(super) const OPENING_BYTES: usize = 1 << 20;

pub(super) struct LongText {
    path: PathBuf,
    /// Whole lines from the start; all of them, if the file is not read again.
    opening: String,
    /// The file's length when it was opened, since a game may still be writing it. Unset if
    /// `opening` is the whole text.
    file_bytes: Option<u64>,
}

impl LongText {
    /// Takes and refuses what [`files::read_text`] does.
    pub fn open(path: &Path, limit: u64) -> Result<Self, Problem> {
        let mut text = Self { path: path.to_owned(), opening: String::new(), file_bytes: None };
        if path.is_file() {
            let length = files::open(path)?.1;
            files::check_size(path, length, limit)?;
            text.file_bytes = Some(length);
            if let Some(opening) = text.opening_if_plain()?.filter(|it| !it.is_empty()) {
                return Ok(Self { opening, ..text });
            }
        }
        // A pipe can be read only once, and the line ends of old Macs must be changed.
        let whole = files::read_text(path, limit)?;
        let opening = if whole.contains('\n') { whole } else { whole.replace('\r', "\n") };
        Ok(Self { opening, file_bytes: None, ..text })
    }

    /// Nothing if a line has no `\n` where it should, or may not be text.
    fn opening_if_plain(&self) -> Result<Option<String>, Problem> {
        let mut opening = String::new();
        let oddity = self.find_map_line(|start, line| {
            let is_ended = line.ends_with(b"\n") || start > 0 && line.len() < OPENING_BYTES;
            let is_plain = |line: &&str| is_ended && !line.contains(char::REPLACEMENT_CHARACTER);
            let Some(line) = str::from_utf8(line).ok().filter(is_plain) else { return Some(()) };
            if start < OPENING_BYTES {
                opening.push_str(line);
            }
            None
        })?;
        Ok(oddity.is_none().then_some(opening))
    }

    /// At least its first [`OPENING_BYTES`].
    pub fn opening(&self) -> &str {
        &self.opening
    }

    /// The text from a byte on, as UTF-8.
    pub fn bytes_from(&self, start: usize) -> Result<Box<dyn BufRead + '_>, Problem> {
        let Some(length) = self.file_bytes else {
            return Ok(Box::new(&self.opening.as_bytes()[start..]));
        };
        let mut text = files::decoded(files::open(&self.path)?.0.take(length));
        let skipped = io::copy(&mut text.by_ref().take(start as u64), &mut io::sink());
        skipped.map_err(|error| files::unreadable(&self.path, &error))?;
        Ok(Box::new(text))
    }

    /// The first answer of `visit`, which gets each line and the byte at which it starts.
    pub fn find_map_line<T>(
        &self,
        mut visit: impl FnMut(usize, &[u8]) -> Option<T>,
    ) -> Result<Option<T>, Problem> {
        let (mut text, mut line, mut start) = (self.bytes_from(0)?, Vec::new(), 0);
        loop {
            line.clear();
            let read = text.by_ref().take(limits::ROW_BYTES).read_until(b'\n', &mut line);
            if read.map_err(|error| files::unreadable(&self.path, &error))? == 0 {
                return Ok(None);
            } else if let Some(answer) = visit(start, &line) {
                return Ok(Some(answer));
            }
            start += line.len();
        }
    }

    /// Points at the row that starts at this byte, or after the empty lines there.
    pub fn at_row(&self, problem: Problem, row: usize) -> Problem {
        let mut number = 0;
        let placed = self.find_map_line(|start, line| {
            number += 1;
            let from = row.saturating_sub(start);
            let gap = line.get(from..)?.iter().position(|byte| !b"\r\n".contains(byte))?;
            let line = String::from_utf8_lossy(line);
            Some(problem.clone().at_span(&line, from + gap..line.len()).at_line(number))
        });
        placed.ok().flatten().unwrap_or(problem)
    }
}
