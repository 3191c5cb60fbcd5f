//! Rows of delimited text, which route logs and point grids share.

use std::io::{self, Read, Take};

use csv::StringRecord;

use super::long_text::OPENING_BYTES;
use crate::{Problem, limits, units};

/// How far down a header is looked for, past titles and notes.
const SEARCHED_LINES: usize = 200;

/// The first lines of a text, each with the byte at which it starts.
pub(super) fn opening_lines(text: &str) -> Vec<(usize, &str)> {
    let lines = text[..text.floor_char_boundary(OPENING_BYTES)].split_inclusive('\n');
    let placed = lines.scan(0, |end, line| Some((std::mem::replace(end, *end + line.len()), line)));
    placed.take(SEARCHED_LINES).filter(|(_, line)| !line.trim().is_empty()).collect()
}

/// The cells of one line.
pub(super) fn split(line: &str, delimiter: u8) -> StringRecord {
    let mut record = StringRecord::new();
    // A line that cannot be read has no cells, so it is no header.
    let _ = Records::new(line.as_bytes(), 0, delimiter).read(&mut record);
    record
}

/// A cell without the spaces around it, or the quotes that those hid from the CSV reader.
pub(super) fn trimmed(cell: &str) -> &str {
    cell.trim_matches(|letter: char| letter.is_whitespace() || matches!(letter, '"' | '\u{feff}'))
}

/// Whether a row is empty or a comment.
pub(super) fn is_blank(record: &StringRecord) -> bool {
    // Without the space it may be a spreadsheet's error, such as `#N/A`.
    let is_comment = record.get(0).is_some_and(|cell| cell.split_whitespace().next() == Some("#"));
    is_comment || record.iter().all(|cell| trimmed(cell).is_empty())
}

/// Points at the row that starts at this byte of a text's opening, or after the empty lines there.
pub(super) fn at_row(problem: Problem, text: &str, start: usize) -> Problem {
    let start = text.len() - text[start..].trim_start_matches(['\r', '\n']).len();
    problem.at_span(text, start..text.len())
}

/// The rows of a text from some byte on. A run of spaces is one delimiter.
pub(super) struct Records<R> {
    from: usize,
    delimiter: u8,
    reader: csv::Reader<Recent<R>>,
}

/// Keeps what the CSV reader has taken lately, to show a row as it was written.
struct Recent<R> {
    text: Take<R>,
    bytes: Vec<u8>,
    /// How many bytes came before those.
    forgotten: usize,
}

impl<R: Read> Read for Recent<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.text.read(buffer)?;
        self.bytes.extend(&buffer[..count]);
        Ok(count)
    }
}

impl<R: Read> Records<R> {
    /// `text` starts at the byte `from`.
    pub fn new(text: R, from: usize, delimiter: u8) -> Self {
        let reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(Recent { text: text.take(0), bytes: Vec::new(), forgotten: 0 });
        Self { from, delimiter, reader }
    }

    /// Reads the next row, if there is one. Gives the byte at which it starts, with a problem too.
    pub fn read(&mut self, record: &mut StringRecord) -> Result<Option<usize>, (Problem, usize)> {
        let before = self.reader.position().byte() as usize;
        let (start, recent) = (self.from + before, self.reader.get_mut());
        let refuse = |message: &str, fix| Err((Problem::error(message, fix), start));
        if before - recent.forgotten > recent.bytes.len() / 2 {
            recent.bytes.drain(..before - recent.forgotten);
            recent.forgotten = before;
        }
        // A row's cells take far more memory than its text, so a long one is never read whole.
        recent.text.set_limit(limits::ROW_BYTES + 1);
        let outcome = self.reader.read_record(record);
        let (after, recent) = (self.reader.position().byte() as usize, self.reader.get_ref());
        let written = &recent.bytes[before - recent.forgotten..after - recent.forgotten];
        if written.len() as u64 > limits::ROW_BYTES {
            let limit = units::bytes(limits::ROW_BYTES);
            let message = format!("the row is longer than the limit of {limit}");
            return refuse(&message, "give each row a line, and close any quote that opens here");
        }
        let quotes = || written.iter().filter(|&&byte| byte == b'"').count();
        if record.as_slice().contains('\n') && quotes() % 2 == 1 {
            let message = "a quote opens here and never closes, so it hides the rows after it";
            return refuse(message, "close the quote, or remove it");
        }
        if self.delimiter == b' ' {
            *record = record.iter().filter(|cell| !cell.is_empty()).collect();
        }
        match outcome {
            Ok(is_read) => Ok(is_read.then_some(start)),
            Err(error) => refuse(&error.to_string(), "save it again as CSV"),
        }
    }
}
