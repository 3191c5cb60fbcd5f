//! Filling voids from their surroundings, in time and memory that follow the map's area.

use rayon::prelude::*;

const SMOOTHING_PASSES: usize = 3;

/// Replaces every NaN, and nothing else. At least one sample must be a number.
///
/// A half-size map is filled first, so the widest void is bridged in a few levels. Its heights are
/// then smoothed into the rim. Every filled value is an average, so the range cannot grow.
pub(super) fn fill(samples: &mut [f32], width: usize) {
    if !samples.iter().any(|sample| sample.is_nan()) {
        return;
    }
    let height = samples.len() / width;
    let (coarse_width, coarse_height) = (width.div_ceil(2), height.div_ceil(2));
    let mut coarse = halve(samples, width);
    fill(&mut coarse, coarse_width);

    let was_void: Vec<bool> = samples.par_iter().map(|sample| sample.is_nan()).collect();
    samples.par_chunks_mut(width).enumerate().for_each(|(row, line)| {
        let [near_row, far_row] = coarse_pair(row, coarse_height);
        for (column, sample) in line.iter_mut().enumerate().filter(|(_, sample)| sample.is_nan()) {
            let [near, far] = coarse_pair(column, coarse_width);
            let along = |row: usize| {
                blend(coarse[row * coarse_width + near], coarse[row * coarse_width + far], 0.25)
            };
            *sample = blend(along(near_row), along(far_row), 0.25);
        }
    });
    for row in (0..SMOOTHING_PASSES).flat_map(|_| 0..height) {
        let [north, here, south] =
            [row.saturating_sub(1), row, (row + 1).min(height - 1)].map(|row| row * width);
        for column in (0..width).filter(|column| was_void[here + column]) {
            let (west, east) = (column.saturating_sub(1), (column + 1).min(width - 1));
            let across = blend(samples[here + west], samples[here + east], 0.5);
            samples[here + column] =
                blend(across, blend(samples[north + column], samples[south + column], 0.5), 0.5);
        }
    }
}

fn blend(from: f32, to: f32, weight: f32) -> f32 {
    from + (to - from) * weight
}

/// The coarse sample that covers `index`, and the next nearest.
fn coarse_pair(index: usize, length: usize) -> [usize; 2] {
    let near = index / 2;
    [
        near,
        if index.is_multiple_of(2) { near.saturating_sub(1) } else { (near + 1).min(length - 1) },
    ]
}

/// The mean of the numbers in each 2 x 2 block, or NaN where it has none.
fn halve(samples: &[f32], width: usize) -> Vec<f32> {
    let mut coarse = vec![0.0; width.div_ceil(2) * (samples.len() / width).div_ceil(2)];
    coarse.par_chunks_mut(width.div_ceil(2)).zip(samples.par_chunks(2 * width)).for_each(
        |(means, rows)| {
            // A last row or column on its own is counted twice.
            let (north, south) = (&rows[..width], &rows[rows.len() - width..]);
            for ((mean, north), south) in means.iter_mut().zip(north.chunks(2)).zip(south.chunks(2))
            {
                let block = [north[0], north[north.len() - 1], south[0], south[south.len() - 1]];
                let known = block.into_iter().filter(|sample| !sample.is_nan());
                let (sum, count) = known.fold((0.0, 0.0), |(sum, count), sample| {
                    (sum + f64::from(sample), count + 1.0)
                });
                *mean = (sum / count) as f32;
            }
        },
    );
    coarse
}
