//! The streamer: planners, a budget and a pool, stepped a frame at a time.

mod chunks;
mod nodes;
mod tiles;

use std::cmp::Ordering;

use glam::DVec2;

use crate::plan::{Layout, Piece, Quadtree, Square, chunk_order};
use crate::preset::{Preset, QueuePolicy, Scheme};
use chunks::ChunkStream;
use nodes::NodeStream;

/// Which chunks exist.
pub trait Ground {
    /// Whether the chunk with this centre exists.
    fn is_populated(&self, centre: DVec2) -> bool;

    /// Whether every chunk exists, which saves asking about each.
    fn is_endless(&self) -> bool {
        false
    }
}

/// Ground with no edge and no voids.
#[derive(Clone, Copy, Debug)]
pub struct Endless;

impl Ground for Endless {
    fn is_populated(&self, _: DVec2) -> bool {
        true
    }

    fn is_endless(&self) -> bool {
        true
    }
}

/// What happened to a piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// It joined the create queue.
    Requested,
    /// It left the create queue unbuilt.
    Cancelled,
    /// It was built.
    Created,
    /// It was freed.
    Released,
    /// Its chunk was rebuilt at another LOD, in the same slot.
    Replaced,
    /// It is wanted again before a swap had released it.
    Reused,
    /// Its chunk is wanted again, so it left the remove queue.
    Kept,
}

/// A create that waits in the queue.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Request {
    /// What to build.
    pub piece: Piece,
    /// The LOD that a chunk is resident at now.
    pub from_lod: Option<u8>,
    /// The frame on which it joined the queue.
    pub since: u32,
    /// The squared distance that ranks it.
    pub distance_squared: f64,
    anchor: DVec2,
}

impl Request {
    fn order(&self, other: &Self) -> Ordering {
        match (self.piece, other.piece) {
            (Piece::Chunk { x, z, .. }, Piece::Chunk { x: x2, z: z2, .. }) => {
                chunk_order((self.distance_squared, z, x), (other.distance_squared, z2, x2))
            }
            (a, b) => self.distance_squared.total_cmp(&other.distance_squared).then(a.cmp(&b)),
        }
    }
}

/// Puts the nearest `count` requests first, in order. The rest can wait to be sorted.
fn order_front(queue: &mut [Request], focus: DVec2, count: usize) {
    for request in queue.iter_mut() {
        request.distance_squared = focus.distance_squared(request.anchor);
    }
    if count < queue.len() {
        queue.select_nth_unstable_by(count, Request::order);
    }
    let count = count.min(queue.len());
    queue[..count].sort_unstable_by(Request::order);
}

/// The state of the ground after a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Totals {
    /// Triangles in drawn pieces and tile meshes, before culling.
    pub triangles: u64,
    /// Square metres with nothing drawn.
    pub hole_area: f64,
    /// Square metres drawn coarser than wanted.
    pub late_area: f64,
    /// Resident pieces.
    pub slots_used: u32,
    /// Creates and removes that still wait.
    pub queue_length: u32,
    /// The frame on which the longest-waiting create joined the queue, and its piece.
    pub oldest: Option<(u32, Piece)>,
    /// Whether a create had a permit but no slot.
    pub waited_for_slot: bool,
}

/// What both schemes write to as they work.
#[derive(Clone, Debug)]
struct Books {
    frame: u32,
    budget: QueuePolicy,
    slots: u32,
    events: Vec<(Piece, Change)>,
    totals: Totals,
    /// Counts the instant before a swap's releases, which frame totals miss.
    peak_slots: u32,
    backlog_frames: u32,
}

impl Books {
    fn request(&mut self, piece: Piece, from_lod: Option<u8>, anchor: DVec2) -> Request {
        self.events.push((piece, Change::Requested));
        Request { piece, from_lod, since: self.frame, distance_squared: 0.0, anchor }
    }

    fn free_slots(&self) -> u32 {
        self.slots - self.totals.slots_used
    }

    fn take_slot(&mut self) {
        self.totals.slots_used += 1;
        self.peak_slots = self.peak_slots.max(self.totals.slots_used);
    }

    fn release(&mut self, piece: Piece) {
        self.totals.slots_used -= 1;
        self.events.push((piece, Change::Released));
    }

    fn count_queue(&mut self, creates: &[Request], removes: usize) {
        self.totals.queue_length = (creates.len() + removes) as u32;
        self.totals.oldest = creates.iter().map(|request| (request.since, request.piece)).min();
    }
}

#[derive(Clone, Debug)]
enum Stream {
    Nodes(Box<NodeStream>),
    Chunks(Box<ChunkStream>),
}

/// Streams terrain under a preset. Call [`step`](Self::step) once a frame, then build and free
/// what [`events`](Self::events) lists. A frame in which nothing changes allocates nothing.
#[derive(Clone, Debug)]
pub struct Streamer {
    layout: Layout,
    stream: Stream,
    books: Books,
    seen_focus: DVec2,
}

impl Streamer {
    /// A streamer with nothing resident. The preset must have no errors.
    pub fn new(preset: &Preset) -> Self {
        let layout = Layout::of(preset);
        let stream = match preset.scheme {
            Scheme::Quadtree => Stream::Nodes(Box::new(NodeStream::new(layout))),
            Scheme::Rings => Stream::Chunks(Box::new(ChunkStream::new(layout))),
        };
        let books = Books {
            frame: 0,
            budget: preset.queue,
            slots: preset.pool.slots,
            events: Vec::new(),
            totals: Totals::default(),
            peak_slots: 0,
            backlog_frames: 0,
        };
        Self { layout, stream, books, seen_focus: DVec2::ZERO }
    }

    /// Runs one frame: selects, plans the queue and drains it under the budget.
    pub fn step(&mut self, focus: DVec2, ground: &impl Ground) {
        self.books.events.clear();
        self.books.backlog_frames = 0;
        if self.books.frame.is_multiple_of(self.books.budget.replan_every_frames) {
            self.seen_focus = focus;
        }
        match &mut self.stream {
            Stream::Nodes(nodes) => nodes.step(self.seen_focus, &mut self.books),
            Stream::Chunks(chunks) => chunks.step(self.seen_focus, ground, &mut self.books),
        }
        self.books.frame = self.books.frame.wrapping_add(1);
    }

    /// Where pieces lie.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The focus that the streamer last saw.
    pub fn seen_focus(&self) -> DVec2 {
        self.seen_focus
    }

    /// What the last frame did, in order.
    pub fn events(&self) -> &[(Piece, Change)] {
        &self.books.events
    }

    /// The state of the ground.
    pub fn totals(&self) -> &Totals {
        &self.books.totals
    }

    /// The tree, when the quadtree streams.
    pub fn tree(&self) -> Option<&Quadtree> {
        match &self.stream {
            Stream::Nodes(nodes) => Some(nodes.tree()),
            Stream::Chunks(_) => None,
        }
    }

    fn chunks(&self) -> Option<&ChunkStream> {
        match &self.stream {
            Stream::Nodes(_) => None,
            Stream::Chunks(chunks) => Some(chunks),
        }
    }

    /// Pieces that selection asks for.
    pub fn wanted(&self) -> Vec<Piece> {
        match &self.stream {
            Stream::Nodes(nodes) => nodes.tree().leaves().map(|leaf| leaf.piece()).collect(),
            Stream::Chunks(chunks) => chunks.tiles().chunks(|cell| cell.wanted).collect(),
        }
    }

    /// Pieces that hold a slot.
    pub fn resident(&self) -> Vec<Piece> {
        match &self.stream {
            Stream::Nodes(nodes) => nodes.resident().collect(),
            Stream::Chunks(chunks) => chunks.tiles().chunks(|cell| cell.resident).collect(),
        }
    }

    /// Resident pieces that are shown for their ground. Tile meshes are not among them.
    pub fn drawn(&self) -> Vec<Piece> {
        match &self.stream {
            Stream::Nodes(nodes) => nodes.drawn().to_vec(),
            Stream::Chunks(_) => self.resident(),
        }
    }

    /// Every loaded tile, built or not.
    pub fn loaded_tiles(&self) -> Vec<Piece> {
        self.chunks().map(|chunks| chunks.tiles().pieces(|_| true)).unwrap_or_default()
    }

    /// Tile meshes that are built.
    pub fn built_tiles(&self) -> Vec<Piece> {
        self.chunks().map(|chunks| chunks.tiles().pieces(|tile| tile.is_built)).unwrap_or_default()
    }

    /// Tile meshes that are drawn, except where a chunk is resident.
    pub fn drawn_tiles(&self) -> Vec<Piece> {
        let tiles = self.chunks().map(ChunkStream::tiles);
        tiles.map(|tiles| tiles.pieces(|tile| tiles.shows_mesh(tile))).unwrap_or_default()
    }

    /// The chunk or tile mesh shown for a chunk's ground.
    pub fn shown_at_chunk(&self, x: i32, z: i32) -> Option<Piece> {
        self.chunks()?.tiles().shown_at(x, z)
    }

    /// The mesh shown at a point.
    pub fn shown_at(&self, point: DVec2) -> Option<Piece> {
        match &self.stream {
            Stream::Nodes(nodes) => nodes
                .drawn()
                .iter()
                .copied()
                .find(|&piece| self.layout.square(piece).contains(point)),
            Stream::Chunks(chunks) => {
                let (x, z) = self.layout.chunk_at(point);
                chunks.tiles().shown_at(x, z)
            }
        }
    }

    /// Creates that still wait, in the order that they would be served.
    pub fn create_queue(&self) -> Vec<Request> {
        let mut queue = match &self.stream {
            Stream::Nodes(nodes) => nodes.creates().to_vec(),
            Stream::Chunks(chunks) => chunks.creates().to_vec(),
        };
        order_front(&mut queue, self.seen_focus, usize::MAX);
        queue
    }

    /// Removes that still wait, in the order that they would be served.
    pub fn remove_queue(&self) -> Vec<Piece> {
        self.chunks().map(ChunkStream::remove_queue).unwrap_or_default()
    }

    /// Calls `visit` for each square of missing ground within `radius` of `centre`.
    pub fn holes_within(
        &self,
        centre: DVec2,
        radius: f64,
        ground: &impl Ground,
        mut visit: impl FnMut(Square),
    ) {
        let mut visit_near = |hole: Square| {
            if hole.nearest(centre).distance_squared(centre) <= radius * radius {
                visit(hole);
            }
        };
        match &self.stream {
            _ if self.books.totals.hole_area == 0.0 => {}
            Stream::Nodes(nodes) => nodes.holes().iter().copied().for_each(visit_near),
            Stream::Chunks(chunks) => {
                chunks.tiles().holes_near(centre, radius, ground, &mut visit_near)
            }
        }
    }
}

#[cfg(feature = "replay")]
impl Streamer {
    /// Frames that the last frame's requests needed at full budget.
    pub(crate) fn backlog_frames(&self) -> u32 {
        self.books.backlog_frames
    }

    /// The most slots held at any instant.
    pub(crate) fn peak_slots(&self) -> u32 {
        self.books.peak_slots
    }

    /// Changes whenever a tile mesh starts or stops showing.
    pub(crate) fn tile_revision(&self) -> u64 {
        self.chunks().map_or(0, |chunks| chunks.tiles().revision())
    }

    /// Roughly what a copy costs.
    pub(crate) fn bytes(&self) -> usize {
        let queues = (self.books.totals.queue_length as usize + self.books.events.len())
            * size_of::<Request>();
        queues
            + match &self.stream {
                Stream::Nodes(nodes) => nodes.tree().node_count() * 128,
                Stream::Chunks(chunks) => chunks.tiles().bytes(),
            }
    }
}
