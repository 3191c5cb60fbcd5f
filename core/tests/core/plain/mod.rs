//! The streaming rules read as plainly as they are written: a pointer tree, a full scan and a full
//! sort in every frame. It shares no logic with the real streamer. The tests hold the two to the
//! same answers, and the benchmark uses this one as its baseline.

pub mod quadtree;
pub mod rings;

use std::collections::{BTreeMap, BTreeSet};

use lodscope_core::glam::DVec2;
use lodscope_core::plan::Piece;
use lodscope_core::preset::{Preset, Scheme};
use lodscope_core::stream::{Change, Streamer};

/// All that a frame did and left behind.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    pub wanted: BTreeSet<Piece>,
    pub resident: BTreeSet<Piece>,
    pub drawn: BTreeSet<Piece>,
    pub removed: BTreeSet<Piece>,
    pub built_tiles: BTreeSet<Piece>,
    pub drawn_tiles: BTreeSet<Piece>,
    pub created: Vec<Piece>,
    pub create_queue: Vec<Piece>,
    pub remove_queue: Vec<Piece>,
    /// The frame on which each waiting create joined the queue.
    pub waiting_since: BTreeMap<Piece, u32>,
    pub waited_for_slot: bool,
    pub triangles: u64,
    /// In finest nodes or in chunks, which are whole numbers.
    pub hole_cells: u64,
    pub late_cells: u64,
}

impl Outcome {
    /// The real streamer's last frame, in the same form.
    pub fn of(streamer: &Streamer) -> Self {
        let (layout, totals, queue) =
            (streamer.layout(), streamer.totals(), streamer.create_queue());
        let cell = if layout.scheme == Scheme::Rings {
            layout.rings.chunk_size
        } else {
            layout.quadtree.min_size
        };
        let changed = |kind: Change| {
            streamer
                .events()
                .iter()
                .filter(move |(piece, change)| *change == kind && !piece.is_tile())
                .map(|&(piece, _)| piece)
        };
        Self {
            wanted: streamer.wanted().into_iter().collect(),
            resident: streamer.resident().into_iter().collect(),
            drawn: streamer.drawn().into_iter().collect(),
            removed: changed(Change::Released).collect(),
            built_tiles: streamer.built_tiles().into_iter().collect(),
            drawn_tiles: streamer.drawn_tiles().into_iter().collect(),
            created: changed(Change::Created).collect(),
            create_queue: queue.iter().map(|request| request.piece).collect(),
            remove_queue: streamer.remove_queue(),
            waiting_since: queue.iter().map(|request| (request.piece, request.since)).collect(),
            waited_for_slot: totals.waited_for_slot,
            triangles: totals.triangles,
            hole_cells: (totals.hole_area / (cell * cell)).round() as u64,
            late_cells: (totals.late_area / (cell * cell)).round() as u64,
        }
    }

    /// Asserts that two frames are equal, and shows only the first part that is not.
    #[track_caller]
    pub fn assert_is(&self, plain: &Self, frame: usize) {
        macro_rules! compare {
            ($($part:ident),+) => {{
                let Self { $($part),+ } = self;
                $(assert_eq!($part, &plain.$part, "{} in frame {frame}", stringify!($part));)+
            }};
        }
        compare!(
            wanted,
            created,
            removed,
            resident,
            drawn,
            built_tiles,
            drawn_tiles,
            create_queue,
            remove_queue,
            waiting_since,
            waited_for_slot,
            triangles,
            hole_cells,
            late_cells
        );
    }
}

/// A streamer for either scheme.
pub struct PlainStreamer {
    preset: Preset,
    frame: u32,
    seen_focus: DVec2,
    nodes: quadtree::Nodes,
    chunks: rings::Chunks,
    waiting_since: BTreeMap<Piece, u32>,
}

impl PlainStreamer {
    pub fn new(preset: &Preset) -> Self {
        Self {
            preset: preset.clone(),
            frame: 0,
            seen_focus: DVec2::ZERO,
            nodes: Default::default(),
            chunks: Default::default(),
            waiting_since: BTreeMap::new(),
        }
    }

    /// A frame, and a list of all that it left behind.
    pub fn step(&mut self, focus: DVec2, is_populated: &impl Fn(DVec2) -> bool) -> Outcome {
        let mut outcome = self.stream(focus, is_populated);
        match self.preset.scheme {
            Scheme::Quadtree => self.nodes.measure(&self.preset.quadtree, &mut outcome),
            Scheme::Rings => self.chunks.measure(&self.preset.rings, &mut outcome),
        }
        outcome
    }

    /// Only what a game would do in a frame: plan and drain.
    pub fn stream(&mut self, focus: DVec2, is_populated: &impl Fn(DVec2) -> bool) -> Outcome {
        if self.frame.is_multiple_of(self.preset.queue.replan_every_frames) {
            self.seen_focus = focus;
        }
        let mut outcome = match self.preset.scheme {
            Scheme::Quadtree => self.nodes.step(&self.preset, self.seen_focus),
            Scheme::Rings => self.chunks.step(&self.preset, self.seen_focus, is_populated),
        };
        let since =
            |piece: &Piece| (*piece, self.waiting_since.get(piece).copied().unwrap_or(self.frame));
        outcome.waiting_since = outcome.create_queue.iter().map(since).collect();
        self.waiting_since = outcome.waiting_since.clone();
        self.frame += 1;
        outcome
    }
}

fn triangles(resolution: u32, skirt_drop: f64) -> u64 {
    let cells = u64::from(resolution) - 1;
    2 * cells.pow(2) + if skirt_drop > 0.0 { 8 * cells } else { 0 }
}

/// Sorts by distance, and breaks ties by the second part of the rank.
fn nearest_first<T, Tie: PartialOrd>(items: &mut [T], rank: impl Fn(&T) -> (f64, Tie)) {
    items.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap());
}
