use std::collections::BTreeSet;

use lodscope_core::glam::DVec2;
use lodscope_core::plan::Piece;
use lodscope_core::preset::{Preset, QuadtreePolicy};

use super::{Outcome, nearest_first, triangles};

pub struct Node {
    pub depth: u8,
    pub x: i32,
    pub z: i32,
    pub size: f64,
    pub centre: DVec2,
    /// North, east, south and west.
    pub neighbours: [Option<Piece>; 4],
    /// None or four.
    pub children: Vec<Node>,
}

impl Node {
    fn new(policy: &QuadtreePolicy, depth: u8, x: i32, z: i32) -> Self {
        let root_size = policy.min_size * 2f64.powi(policy.max_depth as i32);
        let size = root_size / 2f64.powi(depth.into());
        let centre = DVec2::new(x.into(), z.into()) * size - root_size / 2.0 + size / 2.0;
        Self { depth, x, z, size, centre, neighbours: [None; 4], children: Vec::new() }
    }

    pub fn piece(&self) -> Piece {
        Piece::Node { depth: self.depth, x: self.x, z: self.z }
    }

    fn select(&mut self, policy: &QuadtreePolicy, focus: DVec2) {
        let distance = focus.distance(self.centre);
        if u32::from(self.depth) < policy.max_depth && distance < self.size * policy.split_ratio {
            if self.children.is_empty() {
                let child =
                    |(x, z)| Node::new(policy, self.depth + 1, 2 * self.x + x, 2 * self.z + z);
                self.children = [(0, 0), (1, 0), (0, 1), (1, 1)].map(child).into();
            }
        } else if distance > self.size * policy.split_ratio * policy.unsplit_multiplier {
            self.children.clear();
        }
        self.children.iter_mut().for_each(|child| child.select(policy, focus));
    }

    fn is_ready(&self, resident: &BTreeSet<Piece>) -> bool {
        if self.children.is_empty() {
            resident.contains(&self.piece())
        } else {
            self.children.iter().all(|child| child.is_ready(resident))
        }
    }

    fn visit<'a>(&'a self, visitor: &mut impl FnMut(&'a Node)) {
        visitor(self);
        self.children.iter().for_each(|child| child.visit(visitor));
    }

    fn link(&mut self, links: &mut impl Iterator<Item = [Option<Piece>; 4]>) {
        self.neighbours = links.next().unwrap();
        self.children.iter_mut().for_each(|child| child.link(links));
    }
}

fn parts(piece: Piece) -> (u8, i32, i32) {
    let Piece::Node { depth, x, z } = piece else { panic!("{piece} is not a node") };
    (depth, x, z)
}

/// Whether `inner` is `outer` or lies beneath it.
pub fn contains(outer: Piece, inner: Piece) -> bool {
    let ((depth, x, z), (inner_depth, inner_x, inner_z)) = (parts(outer), parts(inner));
    inner_depth >= depth
        && (inner_x >> (inner_depth - depth), inner_z >> (inner_depth - depth)) == (x, z)
}

#[derive(Default)]
pub struct Tree {
    pub roots: Vec<Node>,
    cell: Option<DVec2>,
}

impl Tree {
    pub fn select(&mut self, policy: &QuadtreePolicy, focus: DVec2) {
        let cell = (2.0 * focus / policy.min_size).floor();
        if self.cell == Some(cell) {
            return;
        }
        self.cell = Some(cell);
        let middle = (focus / Node::new(policy, 0, 0, 0).size + 0.5).floor().as_ivec2();
        let mut old_roots = std::mem::take(&mut self.roots);
        for z in middle.y - 1..=middle.y + 1 {
            for x in middle.x - 1..=middle.x + 1 {
                let kept = old_roots.iter().position(|root| (root.x, root.z) == (x, z));
                let mut root =
                    kept.map_or_else(|| Node::new(policy, 0, x, z), |at| old_roots.remove(at));
                root.select(policy, focus);
                self.roots.push(root);
            }
        }
        let links = |node: &Node| {
            [(0, -1), (1, 0), (0, 1), (-1, 0)].map(|(east, south)| {
                self.covering(Piece::Node {
                    depth: node.depth,
                    x: node.x + east,
                    z: node.z + south,
                })
                .map(Node::piece)
            })
        };
        let mut links = self.nodes().into_iter().map(links).collect::<Vec<_>>().into_iter();
        self.roots.iter_mut().for_each(|root| root.link(&mut links));
    }

    pub fn nodes(&self) -> Vec<&Node> {
        let mut nodes = Vec::new();
        self.roots.iter().for_each(|root| root.visit(&mut |node| nodes.push(node)));
        nodes
    }

    pub fn leaves(&self) -> Vec<&Node> {
        self.nodes().into_iter().filter(|node| node.children.is_empty()).collect()
    }

    /// The node that is `piece`, else the leaf above it.
    fn covering(&self, piece: Piece) -> Option<&Node> {
        let mut node = self.roots.iter().find(|root| contains(root.piece(), piece))?;
        while let Some(child) = node.children.iter().find(|child| contains(child.piece(), piece)) {
            node = child;
        }
        Some(node)
    }
}

#[derive(Default)]
pub struct Nodes {
    tree: Tree,
    resident: BTreeSet<Piece>,
}

impl Nodes {
    pub fn step(&mut self, preset: &Preset, focus: DVec2) -> Outcome {
        let (policy, mut outcome) = (&preset.quadtree, Outcome::default());
        self.tree.select(policy, focus);
        self.release(&mut outcome);

        let mut leaves = self.tree.leaves();
        nearest_first(&mut leaves, |leaf| {
            (focus.distance_squared(leaf.centre), (leaf.depth, leaf.z, leaf.x))
        });
        let leaves: Vec<_> = leaves.into_iter().map(Node::piece).collect();
        for &leaf in &leaves {
            if self.resident.contains(&leaf) {
                continue;
            }
            let has_permit = outcome.created.len() < preset.queue.ops_per_frame as usize;
            if has_permit && self.resident.len() < preset.pool.slots as usize {
                self.resident.insert(leaf);
                outcome.created.push(leaf);
                self.release(&mut outcome);
            } else {
                outcome.waited_for_slot |= has_permit;
                outcome.create_queue.push(leaf);
            }
        }
        outcome
    }

    pub fn measure(&self, policy: &QuadtreePolicy, outcome: &mut Outcome) {
        let has_resident_ancestor = |piece: Piece| {
            let (depth, x, z) = parts(piece);
            (1..=depth).any(|up| {
                self.resident.contains(&Piece::Node { depth: depth - up, x: x >> up, z: z >> up })
            })
        };
        outcome.drawn =
            self.resident.iter().copied().filter(|&piece| !has_resident_ancestor(piece)).collect();
        let cells = |piece: &Piece| 4u64.pow(policy.max_depth - u32::from(parts(*piece).0));
        let is_split = |piece: &&Piece| !self.tree.covering(**piece).unwrap().children.is_empty();
        outcome.hole_cells =
            9 * 4u64.pow(policy.max_depth) - outcome.drawn.iter().map(cells).sum::<u64>();
        outcome.late_cells = outcome.drawn.iter().filter(is_split).map(cells).sum();
        outcome.triangles =
            outcome.drawn.len() as u64 * triangles(policy.resolution, policy.skirt_drop);
        outcome.wanted = self.tree.leaves().into_iter().map(Node::piece).collect();
        outcome.resident = self.resident.clone();
    }

    fn release(&mut self, outcome: &mut Outcome) {
        let is_released = |piece: &Piece| match self.tree.covering(*piece) {
            None => true,
            Some(node) if node.piece() == *piece => {
                !node.children.is_empty() && node.is_ready(&self.resident)
            }
            Some(leaf_above) => self.resident.contains(&leaf_above.piece()),
        };
        for piece in self.resident.iter().copied().filter(is_released).collect::<Vec<_>>() {
            self.resident.remove(&piece);
            outcome.removed.insert(piece);
        }
    }
}
