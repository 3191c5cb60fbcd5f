//! Quadtree selection: which nodes a focus wants.

use glam::DVec2;

use super::{Piece, Square, floor_i32};
use crate::preset::QuadtreePolicy;

const NONE: u32 = u32::MAX;
const ROOTS: usize = 9;

/// An edge of a node. North is -Z and east is +X.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "compass points")]
pub enum Side {
    North,
    East,
    South,
    West,
}

impl Side {
    /// Every side.
    pub const ALL: [Side; 4] = [Side::North, Side::East, Side::South, Side::West];

    /// One step across this side, in X and Z.
    pub fn step(self) -> (i32, i32) {
        [(0, -1), (1, 0), (0, 1), (-1, 0)][self as usize]
    }
}

/// A node's place in its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "compass points")]
pub enum Quadrant {
    NorthWest,
    NorthEast,
    SouthWest,
    SouthEast,
}

/// Nodes lie breadth first, so parents come before children, and siblings in `Quadrant` order.
#[derive(Clone, Copy, Debug)]
struct Entry {
    x: i32,
    z: i32,
    depth: u8,
    parent: u32,
    first_child: u32,
    /// The same node's index before the last change of shape.
    before: u32,
    neighbours: [u32; 4],
}

impl Entry {
    fn piece(&self) -> Piece {
        Piece::Node { depth: self.depth, x: self.x, z: self.z }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Level {
    size: f64,
    split_within: f64,
    held_within: f64,
}

/// The 3x3 roots around a focus, split towards it.
#[derive(Clone, Debug)]
pub struct Quadtree {
    policy: QuadtreePolicy,
    levels: Vec<Level>,
    cell: Option<[i32; 2]>,
    selected_at: DVec2,
    changed: bool,
    entries: Vec<Entry>,
    entries_before: Vec<Entry>,
}

impl Quadtree {
    /// An empty tree; the first [`select`](Self::select) fills it.
    pub fn new(policy: &QuadtreePolicy) -> Self {
        let level = |depth: u32| {
            let size = policy.root_size() / f64::from(1u32 << depth);
            let split_within = size * policy.split_ratio;
            Level { size, split_within, held_within: split_within * policy.unsplit_multiplier }
        };
        Self {
            policy: *policy,
            levels: (0..=policy.max_depth).map(level).collect(),
            cell: None,
            selected_at: DVec2::ZERO,
            changed: false,
            entries: Vec::new(),
            entries_before: Vec::new(),
        }
    }

    /// Selects for a focus, if it has moved into another half of a finest node. Returns whether
    /// the tree changed; a tree that did not does no neighbour work.
    pub fn select(&mut self, focus: DVec2) -> bool {
        let cell = (2.0 * focus / self.policy.min_size).to_array().map(floor_i32);
        self.changed = false;
        if self.cell.replace(cell) == Some(cell) {
            return false;
        }
        self.selected_at = focus;
        let [x, z] = (focus / self.levels[0].size + 0.5).to_array().map(floor_i32);
        let same_roots = self.entries.get(ROOTS / 2).is_some_and(|mid| (mid.x, mid.z) == (x, z));
        let is_stable = |entry: &Entry| {
            let is_split = entry.first_child != NONE;
            self.splits(entry, is_split) == is_split
        };
        if !(same_roots && self.entries.iter().all(is_stable)) {
            self.grow(x, z);
            self.link_neighbours();
            self.changed = true;
        }
        self.changed
    }

    fn splits(&self, entry: &Entry, was_split: bool) -> bool {
        if u32::from(entry.depth) == self.policy.max_depth {
            return false;
        }
        let level = &self.levels[usize::from(entry.depth)];
        let min =
            DVec2::new(entry.x.into(), entry.z.into()) * level.size - self.levels[0].size * 0.5;
        let distance = self.selected_at.distance(min + level.size * 0.5);
        distance < level.split_within || (was_split && distance <= level.held_within)
    }

    fn grow(&mut self, middle_x: i32, middle_z: i32) {
        std::mem::swap(&mut self.entries, &mut self.entries_before);
        self.entries.clear();
        for index in 0..ROOTS as i32 {
            let (column, row) = (index % 3, index / 3);
            let (x, z) = (middle_x + column - 1, middle_z + row - 1);
            let before = root_index(&self.entries_before, x, z).map_or(NONE, |at| at as u32);
            let neighbours =
                Side::ALL.map(|side| match (column + side.step().0, row + side.step().1) {
                    (column @ 0..3, row @ 0..3) => (row * 3 + column) as u32,
                    _ => NONE,
                });
            self.entries.push(Entry {
                x,
                z,
                depth: 0,
                parent: NONE,
                first_child: NONE,
                before,
                neighbours,
            });
        }
        let mut index = 0;
        while let Some(&entry) = self.entries.get(index) {
            let children_before =
                self.entries_before.get(entry.before as usize).map_or(NONE, |old| old.first_child);
            if self.splits(&entry, children_before != NONE) {
                self.entries[index].first_child = self.entries.len() as u32;
                self.entries.extend_from_slice(&[0, 1, 2, 3].map(|quadrant: u32| Entry {
                    x: 2 * entry.x + (quadrant & 1) as i32,
                    z: 2 * entry.z + (quadrant >> 1) as i32,
                    depth: entry.depth + 1,
                    parent: index as u32,
                    first_child: NONE,
                    before: children_before.saturating_add(quadrant),
                    neighbours: [NONE; 4],
                }));
            }
            index += 1;
        }
    }

    fn link_neighbours(&mut self) {
        for first in (ROOTS..self.entries.len()).step_by(4) {
            let outer = self.entries[self.entries[first].parent as usize].neighbours;
            let across = |side: Side, quadrant: u32| {
                let neighbour = outer[side as usize];
                match self.entries.get(neighbour as usize) {
                    Some(entry) if entry.first_child != NONE => entry.first_child + quadrant,
                    _ => neighbour,
                }
            };
            let [nw, ne, sw, se] = [0, 1, 2, 3].map(|quadrant| first as u32 + quadrant);
            let links = [
                [across(Side::North, 2), ne, sw, across(Side::West, 1)],
                [across(Side::North, 3), across(Side::East, 0), se, nw],
                [nw, se, across(Side::South, 0), across(Side::West, 3)],
                [ne, across(Side::East, 2), across(Side::South, 1), sw],
            ];
            for (entry, neighbours) in self.entries[first..first + 4].iter_mut().zip(links) {
                entry.neighbours = neighbours;
            }
        }
    }

    /// The focus of the last selection that ran.
    pub fn selected_at(&self) -> DVec2 {
        self.selected_at
    }

    /// How many nodes there are, split or not.
    pub fn node_count(&self) -> usize {
        self.entries.len()
    }

    /// How many leaves there are: the pieces that are visible once streaming settles.
    pub fn leaf_count(&self) -> usize {
        self.entries.len() - self.entries.len().saturating_sub(ROOTS) / 4
    }

    /// Every node, parents before children.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'_>> {
        (0..self.entries.len()).map(|index| Node { tree: self, index })
    }

    /// The wanted nodes.
    pub fn leaves(&self) -> impl Iterator<Item = Node<'_>> {
        self.nodes().filter(Node::is_leaf)
    }

    /// The deepest node at a point, or none outside the roots.
    pub fn deepest_at(&self, point: DVec2) -> Option<Node<'_>> {
        let [x, z] =
            ((point + self.levels[0].size * 0.5) / self.policy.min_size).to_array().map(floor_i32);
        self.covering(Piece::Node { depth: self.policy.max_depth as u8, x, z })
    }

    /// The node that is `piece`, else the leaf above it, or none outside the roots.
    pub fn covering(&self, piece: Piece) -> Option<Node<'_>> {
        descend(&self.entries, piece).map(|index| Node { tree: self, index })
    }

    /// Leaves that the last [`select`](Self::select) added: the geometry now needed.
    pub fn needed(&self) -> impl Iterator<Item = Piece> {
        self.leaves().filter(|leaf| self.changed && !leaf.was_leaf()).map(|leaf| leaf.piece())
    }

    /// Leaves that the last [`select`](Self::select) took away: the geometry released. Keep it on
    /// screen until its replacement is built, as a [`Streamer`](crate::stream::Streamer) does.
    pub fn released(&self) -> impl Iterator<Item = Piece> {
        let leaves =
            self.entries_before.iter().filter(|old| self.changed && old.first_child == NONE);
        let is_leaf =
            |piece| self.covering(piece).is_some_and(|n| n.piece() == piece && n.is_leaf());
        leaves.map(Entry::piece).filter(move |&piece| !is_leaf(piece))
    }

    pub(crate) fn node(&self, index: usize) -> Node<'_> {
        Node { tree: self, index }
    }
}

fn root_index(entries: &[Entry], x: i32, z: i32) -> Option<usize> {
    let first = entries.first()?;
    match (x.wrapping_sub(first.x), z.wrapping_sub(first.z)) {
        (column @ 0..3, row @ 0..3) => Some((row * 3 + column) as usize),
        _ => None,
    }
}

fn descend(entries: &[Entry], piece: Piece) -> Option<usize> {
    let Piece::Node { depth: depth @ ..32, x, z } = piece else { return None };
    let mut index = root_index(entries, x >> depth, z >> depth)?;
    for shift in (0..depth).rev() {
        match entries[index].first_child {
            NONE => break,
            first => index = first as usize + ((x >> shift & 1) + 2 * (z >> shift & 1)) as usize,
        }
    }
    Some(index)
}

/// A node of a [`Quadtree`].
#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Quadtree,
    index: usize,
}

impl<'a> Node<'a> {
    fn entry(&self) -> &'a Entry {
        &self.tree.entries[self.index]
    }

    fn at(&self, index: u32) -> Option<Node<'a>> {
        (index != NONE).then_some(Node { tree: self.tree, index: index as usize })
    }

    /// Its id.
    pub fn piece(&self) -> Piece {
        self.entry().piece()
    }

    /// Levels below its root.
    pub fn depth(&self) -> u32 {
        self.entry().depth.into()
    }

    /// Its bounds, size and centre.
    pub fn square(&self) -> Square {
        let Entry { depth, x, z, .. } = *self.entry();
        Square::of_node(self.tree.levels[0].size, depth, x, z)
    }

    /// `depth / max_depth`, or 1 in a tree of roots alone.
    pub fn precision(&self) -> f64 {
        match self.tree.policy.max_depth {
            0 => 1.0,
            max_depth => f64::from(self.depth()) / f64::from(max_depth),
        }
    }

    /// Whether it is wanted.
    pub fn is_leaf(&self) -> bool {
        self.entry().first_child == NONE
    }

    /// The node above it.
    pub fn parent(&self) -> Option<Node<'a>> {
        self.at(self.entry().parent)
    }

    /// Its place in its parent.
    pub fn quadrant(&self) -> Option<Quadrant> {
        use Quadrant::{NorthEast, NorthWest, SouthEast, SouthWest};
        let sibling = self.index.checked_sub(ROOTS)? % 4;
        Some([NorthWest, NorthEast, SouthWest, SouthEast][sibling])
    }

    /// The node across an edge at the same depth, else the coarser leaf there, else none at the rim.
    pub fn neighbour(&self, side: Side) -> Option<Node<'a>> {
        self.at(self.entry().neighbours[side as usize])
    }

    /// The distance from its centre within which it splits, and that past which it merges.
    pub fn split_distances(&self) -> (f64, f64) {
        let level = &self.tree.levels[self.depth() as usize];
        (level.split_within, level.held_within.max(level.split_within))
    }

    /// Whether it is split only because it was split before.
    pub fn is_held(&self) -> bool {
        !self.is_leaf() && !self.tree.splits(self.entry(), false)
    }

    pub(crate) fn index(&self) -> usize {
        self.index
    }

    /// Whether it was a leaf before the tree last changed shape.
    pub(crate) fn was_leaf(&self) -> bool {
        let before = self.tree.entries_before.get(self.entry().before as usize);
        before.is_some_and(|old| old.first_child == NONE)
    }
}
