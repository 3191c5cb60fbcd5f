//! Finding a route's header, its delimiter and its columns.

use csv::StringRecord;

use super::{at_row, records, trimmed};
use crate::{Problem, words};

/// How far down a header is looked for, past titles and notes.
const SEARCHED_LINES: usize = 200;
const SEARCHED_BYTES: usize = 1 << 20;
const DELIMITERS: &[u8] = b",;\t|";

words! {
    /// A column that a route uses.
    Field {
        X = "x",
        Y = "y",
        Z = "z",
        EyeX = "eye_x",
        EyeY = "eye_y",
        EyeZ = "eye_z",
        LookX = "look_x",
        LookY = "look_y",
        LookZ = "look_z",
        Loading = "loading",
        Time = "time",
    }
}

impl Field {
    pub const EYE: [Self; 3] = [Self::EyeX, Self::EyeY, Self::EyeZ];
    pub const LOOK: [Self; 3] = [Self::LookX, Self::LookY, Self::LookZ];
}

#[derive(Clone, Copy)]
pub(super) struct Column {
    pub index: usize,
    /// How many of the column's units make a metre or a second.
    pub per_unit: f64,
}

pub(super) struct Header {
    pub delimiter: u8,
    /// How many cells it has.
    pub width: usize,
    /// The bytes of its line.
    pub start: usize,
    pub end: usize,
    columns: [Option<Column>; Field::ALL.len()],
}

impl Header {
    /// The first line that names both `x` and `z`.
    pub fn find(text: &str) -> Result<Self, Problem> {
        let (mut start, mut nearest) = (0, None);
        for line in text[..text.floor_char_boundary(SEARCHED_BYTES)]
            .split_inclusive('\n')
            .take(SEARCHED_LINES)
        {
            for &delimiter in DELIMITERS {
                let Some(Ok(cells)) = records(line, delimiter).records().next() else { continue };
                let has =
                    |field| cells.iter().any(|cell| name(cell).is_some_and(|name| name.0 == field));
                match (has(Field::X), has(Field::Z)) {
                    (true, true) => {
                        let columns =
                            columns(&cells).map_err(|problem| at_row(problem, text, start))?;
                        return Ok(Self {
                            delimiter,
                            width: cells.len(),
                            start,
                            end: start + line.len(),
                            columns,
                        });
                    }
                    (true, false) => nearest = nearest.or(Some((start, Field::Z))),
                    (false, true) => nearest = nearest.or(Some((start, Field::X))),
                    (false, false) => {}
                }
            }
            start += line.len();
        }
        let message = match nearest {
            Some((_, field)) => format!("the header has no `{field}` column"),
            None if text.trim().is_empty() => "the file is empty".to_owned(),
            None => "no header names the columns `x` and `z`".to_owned(),
        };
        let fix = "start with a line such as `time,x,z`, with commas, semicolons or tabs; the ground is X and Z, and Y is up";
        Err(at_row(Problem::error(message, fix), text, nearest.map_or(0, |(start, _)| start)))
    }

    pub fn column(&self, field: Field) -> Option<Column> {
        self.columns[field as usize]
    }

    pub fn is_repeated_by(&self, record: &StringRecord) -> bool {
        Field::ALL.iter().all(|&field| {
            self.column(field).is_none_or(|column| {
                record.get(column.index).and_then(name).is_some_and(|name| name.0 == field)
            })
        })
    }
}

/// The field that a cell such as `Eye X (cm)` names, and its unit.
fn name(cell: &str) -> Option<(Field, String)> {
    let cell = trimmed(cell).to_lowercase();
    let (name, unit) = cell.split_once(['(', '[']).unwrap_or((&cell, ""));
    let letters = |name: &str| name.replace(['_', '-', '.', '#', ' ', '\u{a0}'], "");
    let field = Field::ALL.iter().find(|field| letters(field.word()) == letters(name))?;
    Some((*field, unit.trim_end_matches([')', ']']).trim().to_owned()))
}

fn columns(cells: &StringRecord) -> Result<[Option<Column>; Field::ALL.len()], Problem> {
    let mut columns = [None; Field::ALL.len()];
    for (index, cell) in cells.iter().enumerate() {
        let Some((field, unit)) = name(cell) else { continue };
        let per_unit = match (field, unit.as_str()) {
            (Field::Loading, _) | (_, "") | (Field::Time, "s" | "sec" | "secs" | "seconds") => 1.0,
            (Field::Time, "ms" | "msec" | "milliseconds") => 1000.0,
            (Field::Time, _) => return Err(unknown_unit(cell, "`time (s)` or `time (ms)`")),
            (_, "m" | "metres" | "meters") => 1.0,
            (_, "cm") => 100.0,
            _ => return Err(unknown_unit(cell, &format!("`{field} (m)` or `{field} (cm)`"))),
        };
        if columns[field as usize].replace(Column { index, per_unit }).is_some() {
            return Err(Problem::error(
                format!("two columns are named `{field}`"),
                "rename or delete one",
            ));
        }
    }
    // A game that logs part of a direction, such as a level heading, has logged no camera.
    if Field::LOOK.iter().any(|&field| columns[field as usize].is_none()) {
        Field::LOOK.iter().for_each(|&field| columns[field as usize] = None);
    }
    let eye = Field::EYE;
    let absent: Vec<_> = eye.iter().filter(|&&field| columns[field as usize].is_none()).collect();
    if let [field] | [field, _] = absent[..] {
        return Err(Problem::error(
            format!("the header has no `{field}` column"),
            "give all of `eye_x`, `eye_y` and `eye_z`, or none",
        ));
    }
    Ok(columns)
}

fn unknown_unit(cell: &str, known: &str) -> Problem {
    Problem::error(
        format!("the unit of the column `{}` is not known", trimmed(cell)),
        format!("convert it, and name it {known}"),
    )
}
