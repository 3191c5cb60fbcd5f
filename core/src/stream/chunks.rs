//! Streams ring chunks and tile meshes. It keeps the queue that `plan_queue` would plan afresh,
//! but touches only the chunks whose ring has changed.

use glam::DVec2;

use super::tiles::{Cell, Tiles};
use super::{Books, Change, Ground, Request, order_front};
use crate::plan::{Layout, Piece, RingSpans, chunk_centre, tile_at};

#[derive(Clone, Debug)]
pub(super) struct ChunkStream {
    layout: Layout,
    tiles: Tiles,
    planned_for: Option<DVec2>,
    spans: RingSpans,
    spans_before: RingSpans,
    creates: Vec<Request>,
    /// X and Z, by tile and then source index.
    removes: Vec<(i32, i32)>,
    unbuilt_tiles: Vec<Request>,
}

impl ChunkStream {
    pub(super) fn new(layout: Layout) -> Self {
        Self {
            layout,
            tiles: Tiles::new(layout),
            planned_for: None,
            spans: RingSpans::default(),
            spans_before: RingSpans::default(),
            creates: Vec::new(),
            removes: Vec::new(),
            unbuilt_tiles: Vec::new(),
        }
    }

    pub(super) fn step(&mut self, focus: DVec2, ground: &impl Ground, books: &mut Books) {
        let moved = self.planned_for.replace(focus) != Some(focus);
        let replanned =
            moved && (self.load_tiles(focus, ground, books) | self.replan(focus, ground, books));
        if replanned {
            self.drop_stale_requests(books);
        }
        books.totals.waited_for_slot = false;
        let requests = self.creates.len() + self.removes.len();
        if !replanned && requests + self.unbuilt_tiles.len() == 0 {
            return;
        }
        books.backlog_frames = (requests as u32)
            .div_ceil(books.budget.ops_per_frame)
            .max((self.unbuilt_tiles.len() as u32).div_ceil(books.budget.tile_ops_per_frame));
        let removed = self.drain_removes(books);
        self.drain_creates(focus, books.budget.ops_per_frame - removed, books);
        self.build_tiles(focus, books);

        let (sums, chunk_size) = (self.tiles.sums(), self.layout.rings.chunk_size);
        books.totals.triangles = sums.triangles as u64;
        books.totals.hole_area = sums.holes as f64 * chunk_size * chunk_size;
        books.totals.late_area = sums.late as f64 * chunk_size * chunk_size;
        books.count_queue(&self.creates, self.removes.len());
    }

    fn load_tiles(&mut self, focus: DVec2, ground: &impl Ground, books: &mut Books) -> bool {
        let middle = tile_at(&self.layout.rings, focus);
        if self.tiles.is_centred_on(middle) {
            return false;
        }
        let (loaded, dropped) = self.tiles.centre_on(middle, ground);
        for piece in dropped {
            books.totals.slots_used -= u32::from(!piece.is_tile());
            books.events.push((piece, Change::Released));
        }
        let cancelled =
            self.unbuilt_tiles.extract_if(.., |request| !self.tiles.is_loaded(request.piece));
        books.events.extend(cancelled.map(|request| (request.piece, Change::Cancelled)));
        let request = |tile| books.request(tile, None, self.layout.square(tile).centre());
        self.unbuilt_tiles.extend(loaded.into_iter().map(request));
        true
    }

    /// Returns whether any chunk changed its mind.
    fn replan(&mut self, focus: DVec2, ground: &impl Ground, books: &mut Books) -> bool {
        std::mem::swap(&mut self.spans, &mut self.spans_before);
        self.spans.plan(&self.layout.rings, focus);
        let mut changed = false;
        self.spans.changes_from(&self.spans_before, |x, z, wanted| {
            let cell = self.tiles.cell(x, z);
            if cell.wanted == wanted || !ground.is_populated(chunk_centre(&self.layout.rings, x, z))
            {
                return;
            }
            changed = true;
            self.tiles.set_cell(x, z, Cell { wanted, ..cell });
            if let (None, Some(lod)) = (cell.wanted, cell.resident) {
                books.events.push((Piece::Chunk { x, z, lod }, Change::Kept));
            }
            match wanted {
                _ if wanted == cell.resident => {}
                None => self.removes.push((x, z)),
                Some(lod) => {
                    let piece = Piece::Chunk { x, z, lod };
                    self.creates.push(books.request(
                        piece,
                        cell.resident,
                        self.layout.square(piece).min,
                    ));
                }
            }
        });
        changed
    }

    fn drop_stale_requests(&mut self, books: &mut Books) {
        let is_stale = |request: &mut Request| match request.piece {
            Piece::Chunk { x, z, lod } => self.tiles.cell(x, z).wanted != Some(lod),
            _ => true,
        };
        let cancelled = self.creates.extract_if(.., is_stale);
        books.events.extend(cancelled.map(|request| (request.piece, Change::Cancelled)));
        self.removes.retain(|&(x, z)| {
            matches!(self.tiles.cell(x, z), Cell { wanted: None, resident: Some(_) })
        });
        self.removes.sort_unstable_by_key(|&(x, z)| self.layout.tile_of(x, z));
    }

    fn drain_removes(&mut self, books: &mut Books) -> u32 {
        let mut served = 0;
        while served < books.budget.ops_per_frame
            && let Some((x, z)) = self.removes.pop()
        {
            if let Some(lod) = self.tiles.cell(x, z).resident {
                books.release(Piece::Chunk { x, z, lod });
            }
            self.tiles.set_cell(x, z, Cell::default());
            served += 1;
        }
        served
    }

    fn drain_creates(&mut self, focus: DVec2, mut permits: u32, books: &mut Books) {
        // When slots run out, the drain moves past the front of the queue.
        let reach = if books.free_slots() >= permits { permits as usize } else { usize::MAX };
        order_front(&mut self.creates, focus, reach);
        self.creates.retain(|request| {
            let (Piece::Chunk { x, z, lod }, 1..) = (request.piece, permits) else { return true };
            match request.from_lod {
                Some(lod) => books.events.push((Piece::Chunk { x, z, lod }, Change::Replaced)),
                None if books.free_slots() > 0 => books.take_slot(),
                None => {
                    books.totals.waited_for_slot = true;
                    return true;
                }
            }
            self.tiles.set_cell(x, z, Cell { wanted: Some(lod), resident: Some(lod) });
            books.events.push((request.piece, Change::Created));
            permits -= 1;
            false
        });
    }

    fn build_tiles(&mut self, focus: DVec2, books: &mut Books) {
        let count = self.unbuilt_tiles.len().min(books.budget.tile_ops_per_frame as usize);
        order_front(&mut self.unbuilt_tiles, focus, count);
        for request in self.unbuilt_tiles.drain(..count) {
            self.tiles.build_mesh(request.piece);
            books.events.push((request.piece, Change::Created));
        }
    }

    pub(super) fn tiles(&self) -> &Tiles {
        &self.tiles
    }

    pub(super) fn creates(&self) -> &[Request] {
        &self.creates
    }

    pub(super) fn remove_queue(&self) -> Vec<Piece> {
        let piece = |&(x, z): &(i32, i32)| {
            Some(Piece::Chunk { x, z, lod: self.tiles.cell(x, z).resident? })
        };
        self.removes.iter().rev().filter_map(piece).collect()
    }
}
