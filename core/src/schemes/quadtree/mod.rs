//! The quadtree: nodes that split towards the focus or the eye.

mod advice;
mod explain;
mod fit;
mod overlay;
mod residency;
mod selection;
mod slots;
mod tree;
mod tune;

use glam::DVec2;
use residency::Residency;
pub use tree::{Node, Quadrant, Quadtree};

use crate::base::Stopped;
use crate::base::geometry::{Rect, Square};
use crate::preset::{Order, Preset, QuadtreePolicy, Seams, SplitRule};
use crate::streaming::scheme::fitting::{Evidence, Knob};
use crate::streaming::scheme::{
    Coverage, Fault, Handle, Ink, Level, Lever, Profile, Shape, Trials,
};
use crate::streaming::{
    Drawn, Family, Ground, LodScheme, Mesh, PieceId, Scheduler, Spelling, View,
};
use crate::{Problem, units};

/// `q/DEPTH/X/Z`, whose lowest corner is `(x, z) * size - root size / 2`.
pub const NODES: Family = Family { letter: b'q', spelling: Spelling::LevelFirst };

pub fn square_of(root_size: f64, node: PieceId) -> Square {
    let size = root_size / f64::from(1u32 << node.level.min(31));
    Square { min: DVec2::new(node.x.into(), node.z.into()) * size - root_size * 0.5, size }
}

fn finest_spacing(policy: &QuadtreePolicy) -> f64 {
    policy.min_size / f64::from(policy.resolution.max(2) - 1)
}

fn parent_of(node: PieceId) -> Option<PieceId> {
    Some(NODES.id(node.level.checked_sub(1)?, node.x >> 1, node.z >> 1))
}

/// Quadrants count north-west, north-east, south-west, south-east.
fn child_of(node: PieceId, quadrant: u32) -> PieceId {
    let (east, south) = ((quadrant & 1) as i32, (quadrant >> 1) as i32);
    NODES.id(node.level + 1, 2 * node.x + east, 2 * node.z + south)
}

#[derive(Clone, Debug)]
pub struct QuadtreeScheme {
    preset: std::sync::Arc<Preset>,
    tree: Quadtree,
    /// With look-ahead, the tree for the focus alone, by which ground is late.
    standing_tree: Option<Quadtree>,
    residency: Residency,
}

impl QuadtreeScheme {
    pub fn new(preset: &Preset) -> Self {
        let (policy, tree) = (&preset.quadtree, Quadtree::new(&preset.quadtree));
        let looks_ahead =
            preset.queue.look_ahead_seconds > 0.0 && policy.split_rule == SplitRule::Center;
        let standing_tree = looks_ahead.then(|| tree.clone());
        Self { preset: preset.clone().into(), tree, standing_tree, residency: Residency::default() }
    }

    pub fn tree(&self) -> &Quadtree {
        &self.tree
    }

    fn policy(&self) -> &QuadtreePolicy {
        self.tree.policy()
    }
}

impl LodScheme for QuadtreeScheme {
    fn under(&self, preset: &Preset) -> Box<dyn LodScheme> {
        Box::new(Self::new(preset))
    }

    fn profile(&self) -> Profile {
        let policy = self.policy();
        let level = |depth: u32| {
            let size_m = self.tree.size_at(depth);
            Level { size_m, label: format!("Depth {depth}, {} m", units::number(size_m)) }
        };
        let ground_reach_m = policy.root_size() * 1.5;
        Profile {
            levels: (0..=self.tree.max_depth()).rev().map(level).collect(),
            resolution: policy.resolution,
            underlays: None,
            skirt_m: policy.skirt_drop,
            skirt_key: "quadtree.skirt_drop",
            finest_spacing_m: finest_spacing(policy),
            detail_reach_m: (policy.min_size * 6.0 * policy.split_ratio.max(1.0))
                .min(ground_reach_m),
            ground_reach_m,
            is_stitched: policy.seams == Seams::Stitch,
            is_culled: policy.cull,
        }
    }

    fn describe(&self, piece: PieceId) -> Option<Mesh> {
        let level = self.tree.max_depth().checked_sub(piece.level.into())?;
        let (policy, rect) = (self.policy(), self.tree.square(piece).into());
        (piece.family == NODES)
            .then(|| Mesh::new(piece, rect, policy.resolution, policy.skirt_drop, level))
    }

    fn select(&mut self, view: &View, ground: &dyn Ground, scheduler: &mut Scheduler) -> bool {
        let reshaped = self.tree.select_for(view, ground);
        if reshaped {
            self.residency.follow(&self.tree, scheduler);
        }
        let standing = self.standing_tree.as_mut();
        standing.is_some_and(|tree| tree.select_for(&view.standing(), ground))
            | reshaped
            | self.tree.has_sight_changed()
    }

    fn steady_ground(&self) -> Option<Rect> {
        self.tree.steady_ground()
    }

    fn place(&mut self, piece: PieceId, scheduler: &mut Scheduler) {
        self.residency.place(piece, &self.tree, scheduler);
    }

    fn wanted(&self) -> Vec<PieceId> {
        self.tree.nodes().filter(Node::is_wanted).map(|node| node.id()).collect()
    }

    fn resident(&self) -> Vec<(PieceId, Drawn)> {
        self.residency.resident.clone()
    }

    fn settle(&mut self, scheduler: &mut Scheduler) -> Option<Coverage> {
        Some(self.residency.settle(&self.tree, self.standing_tree.as_ref(), scheduler))
    }

    fn holes(&self, _: DVec2, _: f64, _: &dyn Ground, visit: &mut dyn FnMut(Rect)) {
        self.residency.holes.iter().for_each(|&hole| visit(hole.into()));
    }

    fn ground(&self) -> Option<Rect> {
        self.tree.ground().map(Rect::from)
    }

    fn piece_like(&self, mesh: &Mesh) -> Option<PieceId> {
        let nodes = (0..=self.tree.max_depth()).map(|depth| {
            let cell =
                (mesh.rect.centre() + self.policy().root_size() / 2.0) / self.tree.size_at(depth);
            NODES.id(depth as u8, cell.x.floor() as i32, cell.y.floor() as i32)
        });
        nodes
            .filter_map(|node| self.describe(node))
            .find(|own| own.stands_for(mesh))
            .map(|own| own.id)
    }

    fn walk_order(&self, piece: PieceId) -> u64 {
        self.tree.walk_order(piece)
    }

    fn depth_jump(&self) -> Option<(PieceId, u8)> {
        self.tree.deepest_jump()
    }

    fn bytes(&self) -> usize {
        self.tree.bytes() * (1 + usize::from(self.standing_tree.is_some()))
    }

    fn pieces_across(&self, _: &dyn Ground) -> f64 {
        match (self.policy().split_rule, self.tree.max_depth()) {
            (SplitRule::Center, 0) => 3.0,
            (SplitRule::Center, depth) => {
                (4.0 * self.policy().split_ratio).min((3 << depth).into())
            }
            _ => 0.0,
        }
    }

    fn parse_id(&self, text: &str) -> Option<PieceId> {
        NODES.parse(text)
    }

    fn piece_at(&self, point: DVec2) -> Option<PieceId> {
        self.tree.deepest_at(point).map(|node| node.id())
    }

    fn parent(&self, piece: PieceId) -> Option<(&'static str, PieceId)> {
        Some(("Parent", parent_of(piece)?))
    }

    fn reasons(&self, piece: PieceId, view: &View, ground: &dyn Ground) -> Vec<String> {
        explain::reasons(&self.tree, piece, view, ground)
    }

    fn shapes(&self, view: &View, _: &dyn Ground) -> Vec<Shape> {
        overlay::shapes(&self.tree, view)
    }

    fn inks(&self) -> Vec<Ink> {
        overlay::inks(&self.preset)
    }

    fn shapes_of(&self, piece: PieceId, _: &View) -> Vec<Shape> {
        self.tree.exactly(piece).map(overlay::around).unwrap_or_default()
    }

    fn handles(&self, view: &View) -> Vec<Handle> {
        Vec::from_iter(overlay::handle(self.policy(), view))
    }

    fn uses_key(&self, key: &str) -> bool {
        let (rule, source) = (self.policy().split_rule, self.policy().error_source);
        let has_error = rule == SplitRule::ScreenError || self.preset.queue.order == Order::Error;
        match key {
            "quadtree.split_ratio" => rule != SplitRule::ScreenError,
            "quadtree.max_screen_error" => rule == SplitRule::ScreenError,
            "quadtree.error_source" => has_error,
            "quadtree.error_ratio" => has_error && source == crate::preset::ErrorSource::Spacing,
            "queue.tile_ops_per_frame" => false,
            // A value that is set stays in sight, beside the warning that it is ignored.
            "queue.look_ahead_seconds" => {
                rule == SplitRule::Center || self.preset.queue.look_ahead_seconds > 0.0
            }
            _ => true,
        }
    }

    fn warnings(&self) -> Vec<Problem> {
        advice::warnings(&self.preset)
    }

    fn notes(&self) -> Vec<Problem> {
        advice::notes(&self.preset)
    }

    fn slots_to_move(&self, enough: u32) -> Option<u32> {
        slots::to_move(self.policy(), enough).filter(|_| self.standing_tree.is_none())
    }

    fn cause_of(&self, fault: Fault) -> Option<String> {
        advice::cause_of(fault, self.policy())
    }

    fn levers(&self, fault: Fault) -> Vec<Lever> {
        advice::levers(fault, self.policy())
    }

    fn tunes(&self, key: &str) -> Result<bool, Problem> {
        Ok(key == "quadtree.unsplit_multiplier")
    }

    fn tune(&self, trials: &mut dyn Trials) -> Result<(), Stopped> {
        tune::search(&self.preset, trials)
    }

    fn guesses(&self, evidence: &Evidence) -> Vec<Vec<Preset>> {
        fit::guesses(&self.preset, evidence)
    }

    fn knobs(&self) -> Vec<Knob> {
        fit::knobs(self.policy())
    }

    fn resolution_keys(&self) -> Vec<String> {
        vec!["quadtree.resolution".into()]
    }
}
