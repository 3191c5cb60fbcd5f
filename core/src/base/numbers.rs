//! Numbers with a decimal point or comma, and perhaps grouped thousands.
//!
//! Most cells say by themselves which mark is which. `1,234` and `1.234` do not, so they follow
//! the rest of the file, and are refused where it does not settle them.

use crate::Problem;

const MARKS: [char; 2] = ['.', ','];
/// Marks that only ever group thousands.
const SPACERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// How a file has used one mark.
#[derive(Default)]
struct Uses {
    as_decimal: bool,
    as_thousands: bool,
    /// The first cell that could be either, and the byte at which its row starts.
    doubt: Option<(String, usize)>,
}

/// One number as it is typed into a field, where `1,500` is thousands and `1,5` a decimal.
pub fn parse_typed(text: &str) -> Option<f64> {
    let text = text.replace([' ', '_'], "");
    let is_thousands = is_grouped(text.trim_start_matches(['-', '−', '+']), ',');
    Numbers { thousands: is_thousands.then_some(','), ..Numbers::default() }.parse(&text, 0)
}

/// Reads the numbers of one file.
#[derive(Default)]
pub struct Numbers {
    /// The mark known to group thousands. Doubtful cells with any other are read as decimals.
    thousands: Option<char>,
    /// In the order of `MARKS`.
    uses: [Uses; 2],
    has_bare_integers: bool,
}

impl Numbers {
    pub fn grouped_by(mark: char) -> Self {
        Self { thousands: Some(mark), ..Self::default() }
    }

    /// The cell's value, if it is a finite number.
    pub fn parse(&mut self, cell: &str, row: usize) -> Option<f64> {
        let unsigned = cell.strip_prefix(['-', '−', '+']).unwrap_or(cell);
        let sign = if cell.starts_with(['-', '−']) { -1.0 } else { 1.0 };
        let (whole, fraction) = match unsigned.rfind(MARKS) {
            None => {
                self.has_bare_integers = true;
                (unsigned, "")
            }
            Some(at) => {
                let mark = char::from(unsigned.as_bytes()[at]);
                let uses = &mut self.uses[usize::from(mark == ',')];
                let is_repeated = unsigned[..at].contains(mark);
                if !is_repeated && !is_grouped(unsigned, mark) {
                    uses.as_decimal = true;
                } else if !is_repeated {
                    uses.doubt.get_or_insert_with(|| (cell.to_owned(), row));
                }
                let groups = is_repeated || self.thousands == Some(mark);
                if groups { (unsigned, "") } else { unsigned.split_at(at) }
            }
        };
        let spacer =
            whole.chars().find(|letter| MARKS.contains(letter) || SPACERS.contains(letter));
        let value: f64 = match spacer {
            _ if unsigned.starts_with(['-', '+']) => return None,
            None if !fraction.starts_with(',') => unsigned.parse().ok()?,
            None => unsigned.replace(',', ".").parse().ok()?,
            Some(spacer) if is_grouped(whole, spacer) => {
                if MARKS.contains(&spacer) {
                    self.uses[usize::from(spacer == ',')].as_thousands = true;
                }
                (whole.replace(spacer, "") + &fraction.replace(',', ".")).parse().ok()?
            }
            Some(_) => return None,
        };
        value.is_finite().then_some(sign * value)
    }

    /// The mark whose doubtful cells turned out to be thousands, so that the file must be read
    /// again. A cell that stays ambiguous is an error, given with its row.
    pub fn thousands_mark(&self, delimiter: u8) -> Result<Option<char>, (Problem, usize)> {
        let mut thousands = None;
        for (index, mark) in MARKS.into_iter().enumerate() {
            let (uses, other) = (&self.uses[index], &self.uses[1 - index]);
            let Some((cell, row)) = &uses.doubt else { continue };
            // Three decimals in every cell is a game's format; among integers it may be a spreadsheet's.
            let is_usual = if delimiter == b';' { !self.has_bare_integers } else { mark == '.' };
            match (uses.as_decimal, uses.as_thousands) {
                (true, false) => {}
                (false, true) => thousands = Some(mark),
                (false, false) if other.as_thousands => {}
                (false, false) if is_usual && !other.as_decimal && other.doubt.is_none() => {}
                _ => {
                    let (decimal, grouped) = (cell.replace(',', "."), cell.replace(mark, ""));
                    let message =
                        format!("`{cell}` is ambiguous: it could be {decimal} or {grouped}");
                    let fix = format!(
                        "save the file without thousands separators; if it is a decimal, write it as {cell}0"
                    );
                    return Err((Problem::error(message, fix), *row));
                }
            }
        }
        Ok(thousands)
    }
}

/// Whether `text` is digits in groups of three, as `12,345,678` is.
fn is_grouped(text: &str, mark: char) -> bool {
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    text.split_once(mark).is_some_and(|(first, rest)| {
        matches!(first.len(), 1..=3)
            && !first.starts_with('0')
            && is_digits(first)
            && rest.split(mark).all(|group| group.len() == 3 && is_digits(group))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn typed_commas_are_thousands_or_decimals() {
        let read =
            ["1,500", "1,5", "0,125", "-2,000.5", " 4 ", "1.500", "x"].map(super::parse_typed);
        let expected = [1500.0, 1.5, 0.125, -2000.5, 4.0, 1.5].map(Some);
        assert_eq!((&read[..6], read[6]), (&expected[..], None));
    }
}
