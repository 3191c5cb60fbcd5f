//! How a heightmap was read, in the words that `lodscope terrain` and the editor both show.

use super::{DEFAULT_HEIGHT_RANGE, DEFAULT_SPAN_M, Heightmap, Scale};
use crate::Problem;
use crate::units::{count, number};

/// The start of the note that a `height_range` answers.
pub(super) const FRACTIONS: &str = "the samples run from about 0 to 1, so they are read as fractions of `height_range`, not as metres";
pub(super) const LOW_RANGE: &str = "the samples use only the lowest";

impl Heightmap {
    /// Labelled rows: format, size, samples, heights, cell size, extent and voids.
    /// `height_range` and `cell_size` are the scene's, where it sets them.
    pub fn describe(
        &self,
        height_range: Option<[f64; 2]>,
        cell_size: Option<f64>,
    ) -> Vec<(&'static str, String)> {
        let span = |[low, high]: [f64; 2]| format!("{} to {}", number(low), number(high));
        let stored = span([self.min, self.max]);
        let (samples, heights) = match (self.scale, height_range) {
            (Scale::Metres, None) => {
                (format!("{stored}, in metres"), format!("{stored} m, as stored"))
            }
            (Scale::Metres, Some(range)) => (
                format!("{stored}, in metres"),
                format!("{} m, stretched to height_range", span(range)),
            ),
            (Scale::Fraction { full }, _) => {
                let range @ [low, high] = height_range.unwrap_or(DEFAULT_HEIGHT_RANGE);
                let metres = [self.min, self.max].map(|sample| low + (high - low) * sample / full);
                let source = if height_range.is_some() { "within" } else { "assuming" };
                (
                    format!("{stored}, out of {}", number(full)),
                    format!("{} m, {source} a height_range of {}", span(metres), span(range)),
                )
            }
        };
        let cells = [self.width, self.height].map(|samples| (samples - 1) as f64);
        let ([x, z], source) = match (cell_size, self.cell_size) {
            (Some(size), _) => ([size; 2], "from cell_size".to_owned()),
            (None, Some(size)) => (size, "from the file".to_owned()),
            (None, None) => (
                [DEFAULT_SPAN_M / cells[0].max(cells[1]); 2],
                format!("assuming that the long side spans {} m", number(DEFAULT_SPAN_M)),
            ),
        };
        let voids = match self.voids {
            0 => "none".to_owned(),
            voids => {
                let percent = number(100.0 * voids as f64 / self.samples.len() as f64);
                format!("{} ({percent}%), filled from their surroundings", count(voids))
            }
        };
        vec![
            ("Format", self.format.clone()),
            ("Size", format!("{} x {} samples", count(self.width), count(self.height))),
            ("Samples", samples),
            ("Heights", heights),
            ("Cell size", format!("{} x {} m, {source}", number(x), number(z))),
            ("Extent", format!("{} x {} m", number(x * cells[0]), number(z * cells[1]))),
            ("Voids", voids),
        ]
    }

    /// [`Self::notes`], as they stand with a scene's range.
    pub fn notes_for(&self, height_range: Option<[f64; 2]>) -> Vec<Problem> {
        let stated = steps_warning(DEFAULT_HEIGHT_RANGE).message;
        let restate = |note: &Problem| match height_range {
            Some(range) if note.message == stated => {
                Problem { file: note.file.clone(), severity: note.severity, ..steps_warning(range) }
            }
            _ => note.clone(),
        };
        let is_open = |note: &&Problem| {
            height_range.is_none()
                || ![LOW_RANGE, FRACTIONS].iter().any(|it| note.message.starts_with(it))
        };
        self.notes.iter().filter(is_open).map(restate).collect()
    }
}

pub(super) fn steps_warning([low, high]: [f64; 2]) -> Problem {
    let range_m = (high - low).abs();
    let message = format!(
        "8-bit samples have only 256 levels: over {} m of height a step is {} m, so slopes show terraces",
        number(range_m),
        number(range_m / 255.0),
    );
    Problem::warning(message, "export the heightmap again with 16 bits a sample")
}
