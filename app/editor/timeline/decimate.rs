//! Thins a long series for plotting without losing a one-frame spike.

use std::ops::Range;

/// At most two points a column, `[frame, value]`: the lowest and highest of the column's frames, in
/// frame order. A level stretch keeps only its ends.
pub fn decimate(
    frames: Range<usize>,
    columns: usize,
    value: impl Fn(usize) -> f64,
) -> Vec<[f64; 2]> {
    let stride = frames.len().div_ceil(columns.max(1)).max(1);
    let mut points = Vec::with_capacity(2 * columns.min(frames.len()));
    for start in frames.clone().step_by(stride) {
        let first = [start as f64, value(start)];
        let (mut low, mut high) = (first, first);
        for frame in start + 1..(start + stride).min(frames.end) {
            let point = [frame as f64, value(frame)];
            if point[1] < low[1] {
                low = point
            } else if point[1] > high[1] {
                high = point
            }
        }
        points.extend(if low[0] <= high[0] { [low, high] } else { [high, low] });
    }
    points.dedup();
    let is_level = |at: usize| {
        at > 0
            && points
                .get(at - 1..at + 2)
                .is_some_and(|it| it.iter().all(|other| other[1] == it[0][1]))
    };
    (0..points.len()).filter(|&at| !is_level(at)).map(|at| points[at]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_one_frame_spike_and_dip_survive_a_long_route() {
        let value = |frame| match frame {
            123_457 => 9.0,
            300_001 => -9.0,
            _ => 1.0,
        };
        let points = decimate(0..360_000, 400, value);
        assert!(points.len() <= 800 && points.is_sorted_by(|a, b| a[0] < b[0]));
        assert!(points.contains(&[123_457.0, 9.0]) && points.contains(&[300_001.0, -9.0]));
    }

    #[test]
    fn a_short_range_keeps_every_frame() {
        assert_eq!(decimate(3..5, 400, |frame| frame as f64), [[3.0, 3.0], [4.0, 4.0]]);
        assert!(decimate(0..0, 0, |_| 0.0).is_empty());
    }
}
