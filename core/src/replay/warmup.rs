//! The frames behind a loading screen, which no summary, target or finding counts.

use std::ops::Range;

/// The warm-ups of a run: one from its first frame, and one from each loading screen.
#[derive(Clone, Debug, PartialEq)]
pub struct Warmups {
    frames: u32,
    /// Each as it was asked for, by its start.
    each: Vec<Range<u32>>,
    /// The same frames, with overlaps joined.
    joined: Vec<Range<u32>>,
}

impl Warmups {
    pub(super) fn new(frames: u32) -> Self {
        Self { frames, each: Vec::new(), joined: Vec::new() }
    }

    pub(super) fn add(&mut self, window: Range<u32>) {
        self.each.push(window.clone());
        match self.joined.last_mut() {
            Some(last) if window.start <= last.end => last.end = last.end.max(window.end),
            _ => self.joined.push(window),
        }
    }

    /// The longer of each pair of warm-ups, for two runs of one route that are compared.
    pub fn shared_with(&self, other: &Self) -> Self {
        let mut windows: Vec<_> = self.each.iter().chain(&other.each).cloned().collect();
        windows.sort_by_key(|window| (window.start, window.end));
        let mut shared = Self::new(self.frames);
        windows.into_iter().for_each(|window| shared.add(window));
        shared
    }

    /// The stretches of warm-up, in order. The last may reach past the route's end.
    pub fn windows(&self) -> &[Range<u32>] {
        &self.joined
    }

    /// Frames in the warm-up at the start.
    pub fn first(&self) -> u32 {
        self.each
            .iter()
            .take_while(|window| window.start == 0)
            .map(|window| window.end)
            .max()
            .unwrap_or(0)
    }

    /// The longest single warm-up.
    pub fn longest(&self) -> Range<u32> {
        self.each.iter().rev().max_by_key(|window| window.len()).cloned().unwrap_or_default()
    }

    fn latest(&self, frame: u32) -> Option<&Range<u32>> {
        self.joined[..self.joined.partition_point(|window| window.start <= frame)].last()
    }

    /// Whether a frame counts. The last one always does.
    pub fn counts(&self, frame: u32) -> bool {
        frame + 1 == self.frames || self.latest(frame).is_none_or(|window| frame >= window.end)
    }

    /// The frames that count.
    pub fn counted(&self) -> impl Iterator<Item = u32> + Clone {
        (0..self.frames).filter(|&frame| self.counts(frame))
    }

    /// The frame from which waits are counted, as of `frame`.
    pub fn last_end(&self, frame: u32) -> u32 {
        self.latest(frame).map_or(0, |window| window.end.min(frame + 1))
    }
}
