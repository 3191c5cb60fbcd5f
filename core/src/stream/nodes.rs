//! Streams quadtree nodes, swapping levels without ever opening a hole.

use glam::DVec2;
use rustc_hash::FxHashSet;

use super::{Books, Change, Request, order_front};
use crate::plan::{Layout, Piece, Quadtree, Square};

/// Held for each node of the tree, by its index.
#[derive(Clone, Copy, Debug, Default)]
struct NodeState {
    is_resident: bool,
    /// Leaves at or beneath it that are not resident; it is ready at 0.
    missing_leaves: u32,
    /// Whether it or a node above it is resident.
    is_covered: bool,
}

/// A resident node beneath a leaf that is not built yet.
#[derive(Clone, Copy, Debug)]
struct Leftover {
    leaf: usize,
    piece: Piece,
}

#[derive(Clone, Debug)]
pub(super) struct NodeStream {
    layout: Layout,
    tree: Quadtree,
    states: Vec<NodeState>,
    /// Sorted by leaf.
    leftovers: Vec<Leftover>,
    /// Every resident node, as of the last frame that changed anything.
    resident: Vec<Piece>,
    creates: Vec<Request>,
    drawn: Vec<Piece>,
    holes: Vec<Square>,
}

impl NodeStream {
    pub(super) fn new(layout: Layout) -> Self {
        Self {
            layout,
            tree: Quadtree::new(&layout.quadtree),
            states: Vec::new(),
            leftovers: Vec::new(),
            resident: Vec::new(),
            creates: Vec::new(),
            drawn: Vec::new(),
            holes: Vec::new(),
        }
    }

    pub(super) fn step(&mut self, focus: DVec2, books: &mut Books) {
        let reshaped = self.tree.select(focus);
        if reshaped {
            self.place_residents(books);
            self.release_replaced(books);
            self.requeue(books);
        }
        books.totals.waited_for_slot = false;
        if !self.creates.is_empty() {
            books.backlog_frames = (self.creates.len() as u32).div_ceil(books.budget.ops_per_frame);
            self.drain(focus, books);
        }
        if reshaped || !books.events.is_empty() {
            self.take_stock(books);
        }
    }

    /// Finds each resident node in the new tree, releasing those whose root has gone.
    fn place_residents(&mut self, books: &mut Books) {
        self.states.clear();
        self.states.resize(self.tree.node_count(), NodeState::default());
        self.leftovers.clear();
        for &piece in &self.resident {
            match self.tree.covering(piece) {
                None => books.release(piece),
                Some(leaf) if leaf.piece() != piece => {
                    self.leftovers.push(Leftover { leaf: leaf.index(), piece });
                }
                Some(node) => {
                    self.states[node.index()].is_resident = true;
                    if node.is_leaf() && !node.was_leaf() {
                        books.events.push((piece, Change::Reused));
                    }
                }
            }
        }
        self.leftovers.sort_unstable_by_key(|leftover| (leftover.leaf, leftover.piece));
    }

    fn release_replaced(&mut self, books: &mut Books) {
        for node in self.tree.nodes().rev() {
            let state = &mut self.states[node.index()];
            if node.is_leaf() {
                state.missing_leaves = u32::from(!state.is_resident);
            } else if state.missing_leaves == 0 && std::mem::take(&mut state.is_resident) {
                books.release(node.piece());
            }
            let missing_leaves = state.missing_leaves;
            if let Some(parent) = node.parent() {
                self.states[parent.index()].missing_leaves += missing_leaves;
            }
        }
        self.release_leftovers(books);
    }

    fn release_leftovers(&mut self, books: &mut Books) {
        let replaced =
            self.leftovers.extract_if(.., |leftover| self.states[leftover.leaf].is_resident);
        replaced.for_each(|leftover| books.release(leftover.piece));
    }

    /// Requests that are still leaves keep their wait.
    fn requeue(&mut self, books: &mut Books) {
        let is_leaf =
            |piece| self.tree.covering(piece).is_some_and(|n| n.piece() == piece && n.is_leaf());
        let cancelled = self.creates.extract_if(.., |request| !is_leaf(request.piece));
        books.events.extend(cancelled.map(|request| (request.piece, Change::Cancelled)));
        for leaf in self.tree.leaves() {
            if !leaf.was_leaf() && !self.states[leaf.index()].is_resident {
                self.creates.push(books.request(leaf.piece(), None, leaf.square().centre()));
            }
        }
    }

    fn drain(&mut self, focus: DVec2, books: &mut Books) {
        let permits = self.creates.len().min(books.budget.ops_per_frame as usize);
        if books.free_slots() > 0 {
            order_front(&mut self.creates, focus, permits);
        }
        let mut served = 0;
        while served < permits && books.free_slots() > 0 {
            self.create(self.creates[served].piece, books);
            served += 1;
        }
        books.totals.waited_for_slot = served < permits;
        self.creates.drain(..served);
    }

    fn create(&mut self, piece: Piece, books: &mut Books) {
        books.take_slot();
        books.events.push((piece, Change::Created));
        let leaf = self.tree.covering(piece).expect("requests are leaves of the tree");
        self.states[leaf.index()] = NodeState { is_resident: true, ..NodeState::default() };
        for node in std::iter::successors(leaf.parent(), |node| node.parent()) {
            let state = &mut self.states[node.index()];
            state.missing_leaves -= 1;
            if state.missing_leaves == 0 && std::mem::take(&mut state.is_resident) {
                books.release(node.piece());
            }
        }
        let beneath = leftovers_of(&self.leftovers, leaf.index());
        self.leftovers.drain(beneath).for_each(|leftover| books.release(leftover.piece));
    }

    /// Works out what is drawn, late and missing.
    fn take_stock(&mut self, books: &mut Books) {
        self.resident.clear();
        self.drawn.clear();
        self.holes.clear();
        books.totals.late_area = 0.0;
        for index in 0..self.tree.node_count() {
            let node = self.tree.node(index);
            let (piece, is_resident) = (node.piece(), self.states[index].is_resident);
            let under_cover =
                node.parent().is_some_and(|parent| self.states[parent.index()].is_covered);
            self.states[index].is_covered = under_cover || is_resident;
            if is_resident {
                self.resident.push(piece);
            }
            match (under_cover, is_resident, node.is_leaf()) {
                (false, true, is_leaf) => {
                    self.drawn.push(piece);
                    books.totals.late_area += if is_leaf { 0.0 } else { node.square().area() };
                }
                (false, false, true) => self.cover_with_leftovers(index, piece),
                _ => {}
            }
        }
        self.resident.extend(self.leftovers.iter().map(|leftover| leftover.piece));
        books.totals.triangles = self.drawn.iter().map(|&piece| self.layout.triangles(piece)).sum();
        books.totals.hole_area = self.holes.iter().fold(0.0, |area, hole| area + hole.area());
        books.count_queue(&self.creates, 0);
    }

    /// Draws what is left beneath an unbuilt leaf; the rest of it is a hole.
    fn cover_with_leftovers(&mut self, leaf: usize, piece: Piece) {
        let beneath = &self.leftovers[leftovers_of(&self.leftovers, leaf)];
        if beneath.is_empty() {
            return self.holes.push(self.layout.square(piece));
        }
        let resident: FxHashSet<Piece> = beneath.iter().map(|leftover| leftover.piece).collect();
        let above: FxHashSet<Piece> = resident.iter().flat_map(|piece| piece.ancestors()).collect();
        let mut pending = vec![piece];
        while let Some(piece @ Piece::Node { depth, x, z }) = pending.pop() {
            if resident.contains(&piece) {
                self.drawn.push(piece);
            } else if above.contains(&piece) {
                let child =
                    |at| Piece::Node { depth: depth + 1, x: 2 * x + at % 2, z: 2 * z + at / 2 };
                pending.extend((0..4).map(child));
            } else {
                self.holes.push(self.layout.square(piece));
            }
        }
    }

    pub(super) fn tree(&self) -> &Quadtree {
        &self.tree
    }

    pub(super) fn resident(&self) -> impl Iterator<Item = Piece> {
        self.resident.iter().copied()
    }

    pub(super) fn drawn(&self) -> &[Piece] {
        &self.drawn
    }

    pub(super) fn creates(&self) -> &[Request] {
        &self.creates
    }

    pub(super) fn holes(&self) -> &[Square] {
        &self.holes
    }
}

fn leftovers_of(leftovers: &[Leftover], leaf: usize) -> std::ops::Range<usize> {
    leftovers.partition_point(|other| other.leaf < leaf)
        ..leftovers.partition_point(|other| other.leaf <= leaf)
}
