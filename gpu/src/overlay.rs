//! The four overlays, and the marks for selections and faults, as sketches.

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};
use lodscope_core::bodies::Obstacle;
use lodscope_core::plan::{Layout, Piece, Quadtree, Side, Square, plan_rings};
use lodscope_core::scene::Shape;
use lodscope_core::stream::Ground;
use lodscope_core::terrain::Terrain;
use lodscope_core::words;
use lodscope_core::world::World;

use crate::palette::{self, with_alpha};
use crate::{Label, Pen, Sketch, Subject};

/// Past this many squares an overlay would be a blur, and slow.
const MOST_SQUARES: usize = 6000;
const NUMBERED_REQUESTS: usize = 9;

words! {
    /// Marks that lie on the ground. The overlay of the scheme that does not stream shows its plan.
    Overlay {
        /// Node borders by depth, and nodes held split only by hysteresis.
        Splits = "splits",
        /// The three radii, chunks by LOD, and tile borders.
        Rings = "rings",
        /// Waiting creates by rank, waiting removes, and holes.
        Queue = "queue",
        /// The ray from eye to focus, its hits in order, and what did not fade.
        Occluders = "occluders",
    }
}

impl Sketch {
    /// Adds an overlay.
    pub fn overlay(&mut self, subject: Subject<'_>, overlay: Overlay) {
        match overlay {
            Overlay::Splits => self.splits(subject),
            Overlay::Rings => self.rings(subject),
            Overlay::Queue => self.queue(subject),
            Overlay::Occluders => self.occluders(subject),
        }
    }

    /// Marks the focus, which is too small to see from afar.
    pub fn focus(&mut self, subject: Subject<'_>) {
        self.dot(subject.frame.focus, Pen::new(palette::CLEAR, 11.0).on_top());
        self.line(subject.frame.focus, subject.frame.focus, Pen::new(palette::FOCUS, 7.5).on_top());
    }

    /// Highlights a piece. A node also gets its split and merge circles and its neighbours.
    pub fn select(&mut self, subject: Subject<'_>, piece: Piece) {
        let (terrain, streamer) = (&*subject.world.terrain, &subject.frame.streamer);
        let square = streamer.layout().square(piece);
        if let Some(node) = streamer
            .tree()
            .and_then(|tree| tree.covering(piece))
            .filter(|node| node.piece() == piece)
        {
            for neighbour in Side::ALL.into_iter().filter_map(|side| node.neighbour(side)) {
                self.fill(terrain, neighbour.square(), with_alpha(palette::NEIGHBOUR, 36));
                self.outline(terrain, neighbour.square(), Pen::new(palette::NEIGHBOUR, 1.5));
            }
            // The finest nodes never split, so their parent's circles are the ones that matter.
            if let Some(node) =
                if streamer.layout().level(piece) > 0 { Some(node) } else { node.parent() }
            {
                let (split, merge) = node.split_distances();
                self.circle(
                    terrain,
                    node.square().centre(),
                    split,
                    Pen::new(palette::SPLIT, 2.5).on_top(),
                );
                self.circle(
                    terrain,
                    node.square().centre(),
                    merge,
                    Pen::new(palette::MERGE, 2.5).on_top(),
                );
            }
        }
        self.fill(terrain, square, with_alpha(palette::SELECTED, 60));
        self.outline(terrain, square, Pen::new(palette::SELECTED, 3.0).on_top());
    }

    /// Outlines a body, by its place in the scene.
    pub fn body(&mut self, world: &World, index: usize, pen: Pen) {
        let (Some(placed), Some(body)) =
            (world.bodies.placed().get(index), world.scene().body.get(index))
        else {
            return;
        };
        if body.shape == Shape::Box {
            self.cage(
                placed.position,
                DVec3::AXES.map(|axis| placed.rotation * (axis * DVec3::from(body.size) / 2.0)),
                pen,
            );
        } else {
            let [min, max] = placed.bounds();
            self.cage((min + max) / 2.0, DVec3::AXES.map(|axis| axis * (max - min) / 2.0), pen);
        }
    }

    /// Marks every seam that is wider than the skirt.
    pub fn cracks(&mut self, subject: Subject<'_>) {
        let seams = subject.frame.gauge(subject.world).seams();
        let cracks = seams.iter().take_while(|seam| seam.gap_m > subject.preset.skirt_drop());
        for (rank, seam) in cracks.take(MOST_SQUARES).enumerate() {
            self.draped(
                &subject.world.terrain,
                seam.edge[0],
                seam.edge[1],
                Pen::new(palette::CRACK, 2.5),
            );
            if rank < NUMBERED_REQUESTS {
                self.line(
                    seam.top,
                    seam.top - DVec3::Y * seam.gap_m,
                    Pen::new(palette::CRACK, 3.0).on_top(),
                );
                self.dot(seam.top, Pen::new(palette::CRACK, 7.0).on_top());
            }
        }
    }

    /// Marks missing ground.
    pub fn holes(&mut self, subject: Subject<'_>) {
        let (terrain, focus, mut holes) =
            (&*subject.world.terrain, subject.frame.focus.xz(), Vec::new());
        let layout = subject.frame.streamer.layout();
        let radius = if subject.frame.streamer.tree().is_some() {
            layout.quadtree.root_size() * 3.0
        } else {
            layout.rings.chunk_size * 128.0
        };
        subject.frame.streamer.holes_within(focus, radius, terrain, |hole| holes.push(hole));
        holes.sort_by(|a, b| {
            a.nearest(focus)
                .distance_squared(focus)
                .total_cmp(&b.nearest(focus).distance_squared(focus))
        });
        for &hole in holes.iter().take(MOST_SQUARES) {
            self.fill(terrain, hole, with_alpha(palette::HOLE, 70));
            self.outline(terrain, hole, Pen::new(with_alpha(palette::HOLE, 200), 1.0));
        }
    }

    /// The part of a line along X or Z that lies on `ground`. A plan can reach past it, into the sky.
    fn border(&mut self, terrain: &Terrain, ground: Square, ends: [DVec2; 2], pen: Pen) {
        let ground = inset(ground, -1e-6);
        let [from, to] = ends.map(|end| end.clamp(ground.min, ground.max()));
        if ends[0].min(ends[1]).cmple(ground.max()).all()
            && ends[0].max(ends[1]).cmpge(ground.min).all()
        {
            self.draped(terrain, from, to, pen);
        }
    }

    fn splits(&mut self, subject: Subject<'_>) {
        let (terrain, layout) = (&*subject.world.terrain, Layout::of(subject.preset));
        let mut plan = Quadtree::new(&layout.quadtree);
        let tree = subject.frame.streamer.tree().unwrap_or_else(|| {
            plan.select(subject.frame.focus.xz());
            &plan
        });
        let ground = streamed_ground(subject);
        let mut leaves: Vec<_> = tree.leaves().collect();
        leaves.sort_by_key(|leaf| leaf.depth());
        for leaf in &leaves[leaves.len().saturating_sub(MOST_SQUARES)..] {
            let (square, pen) =
                (leaf.square(), Pen::new(palette::level(layout.level(leaf.piece())), 1.6));
            for side in Side::ALL {
                // A shared edge is drawn once, by the finer leaf, or else by the south or east one.
                let yields = leaf.neighbour(side).is_some_and(|other| {
                    !other.is_leaf()
                        || (other.depth() == leaf.depth()
                            && matches!(side, Side::South | Side::East))
                });
                if !yields {
                    let outward =
                        DVec2::new(side.step().0.into(), side.step().1.into()) * square.size / 2.0;
                    let middle = square.centre() + outward;
                    let ends = [middle - outward.perp(), middle + outward.perp()];
                    self.border(terrain, ground, ends, pen);
                }
            }
        }
        for node in tree.nodes().filter(|node| node.is_held()).take(MOST_SQUARES) {
            self.outline(
                terrain,
                inset(node.square(), 0.025),
                Pen::new(with_alpha(palette::HELD, 210), 1.2),
            );
        }
    }

    fn rings(&mut self, subject: Subject<'_>) {
        let (terrain, layout, streamer) =
            (&*subject.world.terrain, Layout::of(subject.preset), &subject.frame.streamer);
        let (rings, focus) = (&layout.rings, streamer.seen_focus());
        let (first_corner, ground) = (loaded_tiles(subject).min, streamed_ground(subject));
        let (across, pen) =
            (2 * rings.tile_radius + 1, Pen::new(with_alpha(palette::level(3), 220), 1.4));
        for (line, step) in (0..=across).flat_map(|line| (0..across).map(move |step| (line, step)))
        {
            for (along, aside) in [(DVec2::X, DVec2::Y), (DVec2::Y, DVec2::X)] {
                let from = aside * f64::from(line) + along * f64::from(step);
                let ends = [from, from + along].map(|end| first_corner + end * rings.tile_size());
                self.border(terrain, ground, ends, pen);
            }
        }
        let chunks = plan_rings(rings, focus, |centre| terrain.is_populated(centre));
        for &chunk in chunks.iter().filter(|_| chunks.len() <= MOST_SQUARES) {
            self.wash(
                terrain,
                inset(layout.square(chunk), 0.05),
                with_alpha(palette::level(layout.level(chunk)), 64),
            );
        }
        for (lod, radius) in (0..).zip(rings.radii()) {
            let radius = radius * rings.chunk_size;
            self.circle(
                terrain,
                focus,
                radius,
                Pen::new(with_alpha(palette::level(lod), 90), 1.5).on_top(),
            );
            self.circle(terrain, focus, radius, Pen::new(palette::INK, 5.0));
            self.circle(terrain, focus, radius, Pen::new(palette::level(lod), 3.0));
        }
    }

    fn queue(&mut self, subject: Subject<'_>) {
        let (terrain, streamer) = (&*subject.world.terrain, &subject.frame.streamer);
        self.holes(subject);
        for &piece in streamer.remove_queue().iter().take(MOST_SQUARES) {
            let (square, pen) =
                (inset(streamer.layout().square(piece), 0.1), Pen::new(palette::REMOVE, 2.0));
            self.outline(terrain, square, pen);
            self.draped(terrain, square.min, square.max(), pen);
        }
        let creates = streamer.create_queue();
        for (rank, request) in creates.iter().enumerate().take(MOST_SQUARES).rev() {
            let (square, color) = (
                inset(streamer.layout().square(request.piece), 0.04),
                palette::rank(rank, creates.len()),
            );
            self.fill(terrain, square, with_alpha(color, 110));
            self.outline(terrain, square, Pen::new(color, 1.5));
        }
        for (rank, request) in creates.iter().enumerate().take(NUMBERED_REQUESTS).rev() {
            let centre = terrain.ground_at(streamer.layout().square(request.piece).centre());
            self.number(centre, Vec2::ZERO, rank as u8 + 1, palette::rank(0, 1));
        }
    }

    fn occluders(&mut self, subject: Subject<'_>) {
        let (world, frame, sight) = (subject.world, subject.frame, &subject.frame.sight);
        let ray = if sight.is_hidden() { palette::BLOCKED } else { palette::CLEAR };
        self.line(frame.eye, frame.focus, Pen::new(ray, 2.0).on_top());
        self.dot(frame.eye, Pen::new(ray, 6.0).on_top());
        let mut outline = |obstacle: Obstacle, pen: Pen| {
            if let Obstacle::Body(index) = obstacle {
                self.body(world, index as usize, pen);
            }
        };
        sight.faded().for_each(|body| outline(body, Pen::new(palette::FADED, 1.8).on_top()));
        sight
            .blockers
            .iter()
            .for_each(|blocker| outline(blocker.obstacle, Pen::new(palette::BLOCKED, 2.2)));
        for blocker in sight.unreadable.iter().chain(&sight.blockers) {
            self.dot(blocker.place, Pen::new(palette::BLOCKED, 7.0).on_top());
        }
        for blocker in &sight.blockers {
            let text = format!("{}: {}", world.name_of(blocker.obstacle), blocker.reason.label());
            self.labels.push(Label { at: blocker.place, text, color: palette::BLOCKED });
        }
        for (order, &hit) in sight.hits.iter().enumerate().rev() {
            let blocks = sight.blockers.iter().any(|blocker| blocker.obstacle == hit);
            if let Some(crossing) =
                frame.sightline.crossings.iter().find(|crossing| crossing.obstacle == hit)
            {
                let color = if blocks { palette::BLOCKED } else { palette::FADED };
                // From the game's camera every hit lies on the player, so the numbers fan out.
                let aside = Vec2::new(22.0 * order as f32 - 22.0, 34.0);
                self.number(
                    frame.eye.lerp(frame.focus, crossing.along),
                    aside,
                    order as u8 + 1,
                    color,
                );
            }
        }
    }
}

fn loaded_tiles(subject: Subject<'_>) -> Square {
    let (size, radius) =
        (subject.preset.rings.tile_size(), f64::from(subject.preset.rings.tile_radius));
    let middle = (subject.frame.streamer.seen_focus() / size).floor();
    Square { min: (middle - radius) * size, size: (2.0 * radius + 1.0) * size }
}

/// The roots, or the loaded tiles.
fn streamed_ground(subject: Subject<'_>) -> Square {
    match subject.frame.streamer.tree().and_then(|tree| tree.nodes().next()) {
        Some(first_root) => Square { size: 3.0 * first_root.square().size, ..first_root.square() },
        None => loaded_tiles(subject),
    }
}

/// A square with a share of its side taken off all round.
fn inset(square: Square, share: f64) -> Square {
    Square { min: square.min + square.size * share, size: square.size * (1.0 - 2.0 * share) }
}
