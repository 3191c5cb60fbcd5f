//! A log's rows, kept a column at a time, so that what a log lacks takes no memory.

use glam::{DVec2, DVec3};

use super::Sample;

/// A column ends at its last value, and NaN fills the gaps before that. No cell reads as NaN.
#[derive(Clone, Debug, Default)]
pub struct Samples {
    pub(super) time: Vec<f64>,
    at: Vec<DVec2>,
    y: Vec<f64>,
    eye: Vec<DVec3>,
    look: Vec<DVec3>,
    loading: Vec<bool>,
}

impl Samples {
    pub(super) fn push(&mut self, sample: Sample) {
        let row = self.at.len();
        self.at.push(sample.at);
        put(&mut self.time, row, sample.time, f64::NAN);
        put(&mut self.y, row, sample.y, f64::NAN);
        put(&mut self.eye, row, sample.eye, DVec3::NAN);
        put(&mut self.look, row, sample.look, DVec3::NAN);
        put(&mut self.loading, row, sample.loading.then_some(true), false);
    }

    /// World X and Z of the focus in every row.
    pub fn places(&self) -> &[DVec2] {
        &self.at
    }

    /// Seconds in every row, or nothing if the log has no times.
    pub fn times(&self) -> &[f64] {
        &self.time
    }

    #[inline]
    pub fn row(&self, row: usize) -> Sample {
        Sample {
            time: self.time.get(row).copied(),
            at: self.at[row],
            y: self.y.get(row).copied().filter(|it| !it.is_nan()),
            eye: self.eye.get(row).copied().filter(|it| !it.is_nan()),
            look: self.look.get(row).copied().filter(|it| !it.is_nan()),
            loading: self.loading.get(row) == Some(&true),
        }
    }

    pub fn rows(&self) -> impl DoubleEndedIterator<Item = Sample> + ExactSizeIterator + Clone {
        (0..self.at.len()).map(|row| self.row(row))
    }
}

fn put<T: Copy>(column: &mut Vec<T>, row: usize, value: Option<T>, gap: T) {
    if let Some(value) = value {
        column.resize(row, gap);
        column.push(value);
    }
}
