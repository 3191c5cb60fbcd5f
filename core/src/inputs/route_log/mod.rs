//! Routes as games log them and spreadsheets save them.

mod header;

use std::path::Path;

use csv::StringRecord;
use glam::{DVec2, DVec3};

use crate::base::numbers::Numbers;
use crate::units::count;
use crate::{Problem, files, limits};
use header::{Field, Header};

/// One point of a path: a row of a CSV, or a waypoint.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// Seconds on any clock. Without it, a sample is a frame.
    pub time: Option<f64>,
    /// World X and Z of the focus.
    pub at: DVec2,
    /// The focus's own height.
    pub y: Option<f64>,
    /// The eye, instead of the rig's.
    pub eye: Option<DVec3>,
    /// The direction in which the camera faces, instead of at the focus.
    pub look: Option<DVec3>,
    /// Whether a loading screen starts here.
    pub loading: bool,
}

/// Reads a route's rows, in order. There is at least one. Either all have a time or none has,
/// and times never decrease.
pub fn read(path: &Path) -> Result<Vec<Sample>, Problem> {
    let mut text = files::read_text(path, limits::ROUTE_BYTES)?;
    if !text.contains('\n') {
        text = text.replace('\r', "\n");
    }
    parse(&text).map_err(|problem| problem.in_file(path))
}

fn parse(text: &str) -> Result<Vec<Sample>, Problem> {
    let header = Header::find(text)?;
    refuse_too_many_lines(text, &header)?;
    let mut rows = Rows::read(text, &header, Numbers::default())?;
    // Whether `1,234` is a thousand may only show further down the file.
    let thousands = rows.numbers.thousands_mark(header.delimiter);
    if let Some(mark) = thousands.map_err(|(problem, row)| at_row(problem, text, row))? {
        rows = Rows::read(text, &header, Numbers::grouped_by(mark))?;
    }
    if rows.samples.is_empty() {
        let problem =
            Problem::error("the route has a header but no rows", "add a row for each frame");
        return Err(at_row(problem, text, header.start));
    }
    rows.out_of_order.map_or(Ok(rows.samples), Err)
}

/// The most rows that a file may have, and the problem with one more.
fn row_limit(header: &Header) -> (usize, Problem) {
    let (limit, what) = match header.column(Field::Time) {
        Some(_) => (limits::TIMED_ROUTE_ROWS, "timed rows"),
        None => (limits::ROUTE_FRAMES, "frames"),
    };
    let message = format!("the route is past the limit of {} {what}", count(limit));
    (limit, Problem::error(message, "split it into shorter routes"))
}

/// Finds most overlong routes before any row is parsed. Only quotes let a row span lines.
fn refuse_too_many_lines(text: &str, header: &Header) -> Result<(), Problem> {
    let ((limit, too_long), body) = (row_limit(header), &text[header.end..]);
    let is_row =
        |line: &str| line.starts_with(|first: char| first.is_ascii_digit() || first == '-');
    match body.lines().enumerate().filter(|(_, line)| is_row(line)).nth(limit) {
        Some((index, _)) if !body.contains('"') => {
            Err(too_long.at_line(text[..header.end].lines().count() + index + 1))
        }
        _ => Ok(()),
    }
}

/// Points at the row that starts at this byte, or after the empty lines there.
fn at_row(problem: Problem, text: &str, start: usize) -> Problem {
    let start = text.len() - text[start..].trim_start_matches(['\r', '\n']).len();
    problem.at_span(text, start..text.len())
}

fn records(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

/// A cell without the spaces around it, or the quotes that those hid from the CSV reader.
fn trimmed(cell: &str) -> &str {
    cell.trim_matches(|letter: char| letter.is_whitespace() || matches!(letter, '"' | '\u{feff}'))
}

/// One pass over the rows under the header.
struct Rows {
    samples: Vec<Sample>,
    numbers: Numbers,
    /// Held back until the numbers are known to have been read rightly.
    out_of_order: Option<Problem>,
}

impl Rows {
    fn read(text: &str, header: &Header, numbers: Numbers) -> Result<Self, Problem> {
        let mut rows = Self { samples: Vec::new(), numbers, out_of_order: None };
        let mut reader = records(&text[header.end..], header.delimiter);
        let mut record = StringRecord::new();
        let (limit, too_long) = row_limit(header);
        loop {
            let start = header.end + reader.position().byte() as usize;
            let locate = |problem| at_row(problem, text, start);
            let unreadable = |error: csv::Error| {
                locate(Problem::error(error.to_string(), "save it again as CSV"))
            };
            if !reader.read_record(&mut record).map_err(unreadable)? {
                return Ok(rows);
            }
            let written = &text[start..header.end + reader.position().byte() as usize];
            if record.as_slice().contains('\n') && written.matches('"').count() % 2 == 1 {
                let message = "a quote opens here and never closes, so it hides the rows after it";
                return Err(locate(Problem::error(message, "close the quote, or remove it")));
            }
            let sample = match rows.sample(&record, header, start) {
                Ok(sample) => sample,
                Err(_) if is_filler(&record, header) => continue,
                Err(problem) => return Err(locate(problem)),
            };
            if let (Some(before), Some(now)) =
                (rows.samples.last().and_then(|last| last.time), sample.time)
                && now < before
                && rows.out_of_order.is_none()
            {
                let message = format!("`time` goes back from {before} to {now}");
                rows.out_of_order = Some(locate(Problem::error(
                    message,
                    "sort the rows by time, and keep one recording a file",
                )));
            }
            if rows.samples.len() == limit {
                return Err(locate(too_long));
            }
            rows.samples.push(sample);
        }
    }

    fn sample(
        &mut self,
        record: &StringRecord,
        header: &Header,
        start: usize,
    ) -> Result<Sample, Problem> {
        if record.iter().skip(header.width).any(|cell| !trimmed(cell).is_empty()) {
            let message = format!(
                "the row has {} cells, but the header names {}",
                record.len(),
                header.width
            );
            let fix =
                "name every column; decimal commas need semicolons between the cells, or quotes";
            return Err(Problem::error(message, fix));
        }
        let cell = |field| {
            header
                .column(field)
                .map(|column| (column, trimmed(record.get(column.index).unwrap_or(""))))
        };
        let mut number = |field: Field| {
            let Some((column, text)) = cell(field).filter(|(_, text)| !text.is_empty()) else {
                return Ok(None);
            };
            let Some(value) = self.numbers.parse(text, start) else {
                let unit = if field == Field::Time { "seconds" } else { "metres" };
                let message = format!(
                    "`{field}` is `{}`, which is not a number",
                    text.chars().take(40).collect::<String>()
                );
                return Err(Problem::error(
                    message,
                    format!("write it as a plain number of {unit}, or delete the row"),
                ));
            };
            let value = value / column.per_unit;
            if field != Field::Time && value.abs() > limits::COORDINATE_M {
                let message =
                    format!("`{field}` is {text}, past the limit of 10,000 km from the origin");
                return Err(Problem::error(message, "check that the route is in metres"));
            }
            Ok(Some(value))
        };
        let missing = |field: Field| {
            Problem::error(format!("the row has no `{field}`"), "fill it in, or delete the row")
        };
        let at = DVec2::new(
            number(Field::X)?.ok_or_else(|| missing(Field::X))?,
            number(Field::Z)?.ok_or_else(|| missing(Field::Z))?,
        );
        let (time, y) = (number(Field::Time)?, number(Field::Y)?);
        if time.is_none() && header.column(Field::Time).is_some() {
            return Err(missing(Field::Time));
        }
        let mut vector = |[x, y, z]: [Field; 3]| match [number(x)?, number(y)?, number(z)?] {
            [Some(x), Some(y), Some(z)] => Ok(Some(DVec3::new(x, y, z))),
            [None, None, None] => Ok(None),
            [None, ..] => Err(missing(x)),
            [_, None, _] => Err(missing(y)),
            [.., None] => Err(missing(z)),
        };
        let (eye, look) = (vector(Field::EYE)?, vector(Field::LOOK)?);
        let loading = cell(Field::Loading).map_or(Ok(false), |(_, text)| flag(text))?;
        Ok(Sample { time, at, y, eye, look, loading })
    }
}

/// Whether a row is empty, a comment, or the header again, as where logs were joined.
fn is_filler(record: &StringRecord, header: &Header) -> bool {
    // Without the space it may be a spreadsheet's error, such as `#N/A`.
    let is_comment = record.get(0).is_some_and(|cell| cell.split_whitespace().next() == Some("#"));
    is_comment
        || record.iter().all(|cell| trimmed(cell).is_empty())
        || header.is_repeated_by(record)
}

fn flag(text: &str) -> Result<bool, Problem> {
    match text.to_lowercase().replace(',', ".").as_str() {
        "" | "0" | "false" | "no" | "n" => Ok(false),
        "1" | "true" | "yes" | "y" => Ok(true),
        number => match number.parse() {
            Ok(value @ (0.0 | 1.0)) => Ok(value == 1.0),
            _ => Err(Problem::error(
                format!("`loading` is `{text}`"),
                "write 1 where a loading screen starts, and 0 elsewhere",
            )),
        },
    }
}
