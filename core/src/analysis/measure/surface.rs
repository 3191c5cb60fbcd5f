//! The drawn ground, with its errors and seams, updated only where meshes change.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::Reading;
use super::seams::{Seam, clipped, is_finer, share_vertices, shared_span};
use super::worst::{Shortlist, Suspect, Worst};
use crate::base::geometry::{Rect, Side};
use crate::base::rect_index::RectIndex;
use crate::recording::{Recording, Snapshot};
use crate::schemes::Piece;
use crate::streaming::scheme::Profile;
use crate::streaming::{Drawn, Frustum, Mesh, Op, PieceId, Pose, Screen};
use crate::world::World;
use crate::world::mesh_errors::{Grid, MeshErrors, Patch, UnderlayPatches};

/// A drawn mesh of the pool.
struct Part {
    mesh: Mesh,
    /// Only a mesh that stands for its ground is measured. One that lies within another does not.
    patch: Option<Patch>,
}

struct Underlay {
    mesh: Mesh,
    patches: Arc<UnderlayPatches>,
    /// How many meshes cover each cell, by rows.
    covers: Vec<u16>,
}

pub struct Surface<'a> {
    errors: &'a MeshErrors,
    profile: Arc<Profile>,
    screen: Screen,
    pixels_per_metre: f64,
    parts: FxHashMap<PieceId, Part>,
    underlays: FxHashMap<PieceId, Underlay>,
    /// The parts that are measured, those that lie within one, and the underlays.
    standing: RectIndex<PieceId>,
    covered: RectIndex<PieceId>,
    beneath: RectIndex<PieceId>,
    /// Meshes whose seams must be found again.
    stale: Vec<PieceId>,
    seams: Vec<Seam>,
    finest_errors: Vec<(PieceId, f64)>,
    shortlist: Shortlist,
    /// The parts of a reading that do not depend on the camera.
    settled: Reading,
}

impl<'a> Surface<'a> {
    fn of(
        world: &'a World,
        (profile, screen): (Arc<Profile>, Screen),
        drawn: impl Iterator<Item = (Mesh, Drawn)>,
    ) -> Self {
        let mut surface = Self {
            errors: &world.mesh_errors,
            profile,
            screen,
            pixels_per_metre: screen.pixels_per_metre(),
            parts: FxHashMap::default(),
            underlays: FxHashMap::default(),
            standing: RectIndex::default(),
            covered: RectIndex::default(),
            beneath: RectIndex::default(),
            stale: Vec::new(),
            seams: Vec::new(),
            finest_errors: Vec::new(),
            shortlist: Shortlist::default(),
            settled: Reading::default(),
        };
        drawn.for_each(|(mesh, drawn)| surface.show(&mesh, drawn));
        surface.settle();
        surface
    }

    pub fn of_snapshot(snapshot: &Snapshot, world: &'a World) -> Self {
        let drawn = snapshot.resident.iter().map(|resident| (resident.mesh, resident.drawn));
        Self::of(world, (snapshot.profile.clone(), snapshot.screen), drawn)
    }

    /// The ground before a frame's events.
    pub fn before(frame: u32, recording: &'a Recording) -> Self {
        let (history, screen) = (&recording.history, recording.course.track.screen());
        let live = history.log.before(frame).sorted().into_iter();
        let drawn = live.map(|(mesh, status)| (*history.log.mesh(mesh), status.drawn));
        Self::of(recording.world(), (history.profile.clone(), screen), drawn)
    }

    /// Catches up with one frame's events.
    pub fn follow<M: std::borrow::Borrow<Mesh>>(&mut self, events: impl Iterator<Item = (M, Op)>) {
        for (mesh, op) in events {
            match op {
                Op::Draw(drawn) => {
                    self.hide(mesh.borrow().id);
                    self.show(mesh.borrow(), drawn);
                }
                op if op.is_departure() => self.hide(mesh.borrow().id),
                _ => {}
            }
        }
        if !self.stale.is_empty() {
            self.settle();
        }
    }

    fn cells(&self) -> u32 {
        self.profile.underlays.map_or(1, |underlays| underlays.cells)
    }

    fn show(&mut self, mesh: &Mesh, drawn: Drawn) {
        let Some(grid) = Grid::of(mesh).filter(|_| drawn != Drawn::No) else { return };
        if !mesh.is_underlay {
            self.parts.insert(mesh.id, Part { mesh: *mesh, patch: None });
            if drawn == Drawn::Yes {
                self.lay(mesh.id);
            }
            return;
        }
        let (across, mut covers) = (self.cells(), vec![0; self.cells().pow(2) as usize]);
        self.standing.near(&mesh.rect, |rect, id| {
            cells_under(&mesh.rect, across, rect).for_each(|cell| covers[cell] += 1);
            self.stale.push(id);
        });
        let underlay =
            Underlay { mesh: *mesh, patches: self.errors.underlay(grid, across), covers };
        underlay.suspects().for_each(|suspect| self.shortlist.add(&suspect));
        self.underlays.insert(mesh.id, underlay);
        self.beneath.insert(mesh.rect, mesh.id);
        self.beneath.near(&mesh.rect, |_, id| self.stale.push(id));
    }

    fn hide(&mut self, id: PieceId) {
        if let Some(Underlay { mesh, .. }) = self.underlays.remove(&id) {
            for index in [&self.standing, &self.beneath] {
                index.near(&mesh.rect, |_, id| self.stale.push(id));
            }
            self.beneath.remove(mesh.rect, id);
            self.shortlist.remove(id, None);
        } else if let Some(Part { mesh, patch }) = self.parts.remove(&id) {
            if patch.is_none() {
                self.covered.remove(mesh.rect, id);
                return;
            }
            self.lift(&mesh);
            let mut uncovered = Vec::new();
            self.covered.overlapping(&mesh.rect, |rect, id| uncovered.push((*rect, id)));
            uncovered.sort_by(|a, b| b.0.area().total_cmp(&a.0.area()).then(a.1.cmp(&b.1)));
            for (rect, id) in uncovered {
                self.covered.remove(rect, id);
                self.lay(id);
            }
        }
    }

    /// Makes a part stand for its ground, unless it lies within one that does.
    fn lay(&mut self, id: PieceId) {
        let (mesh, mut within, mut is_covered) = (self.parts[&id].mesh, Vec::new(), false);
        self.standing.near(&mesh.rect, |rect, other| match rect.side_against(&mesh.rect) {
            Some(_) => self.stale.push(other),
            None if rect.holds(&mesh.rect) => is_covered = true,
            None => within.extend(mesh.rect.holds(rect).then_some(other)),
        });
        let Some(grid) = Grid::of(&mesh).filter(|_| !is_covered) else {
            return self.covered.insert(mesh.rect, id);
        };
        for other in within {
            self.parts.entry(other).and_modify(|part| part.patch = None);
            let other = self.parts[&other].mesh;
            self.lift(&other);
            self.covered.insert(other.rect, other.id);
        }
        let patch = self.errors.piece(grid);
        self.parts.entry(id).and_modify(|part| part.patch = Some(patch));
        self.standing.insert(mesh.rect, id);
        self.stale.push(id);
        match mesh.level {
            0 => self.finest_errors.push((id, patch.error_m)),
            _ => self.shortlist.add(&Suspect { mesh: id, cell: 0, patch }),
        }
        self.cover_underlays(&mesh.rect, true);
    }

    /// Stops measuring a part.
    fn lift(&mut self, mesh: &Mesh) {
        self.standing.near(&mesh.rect, |rect, id| {
            self.stale
                .extend((id == mesh.id || rect.side_against(&mesh.rect).is_some()).then_some(id));
        });
        self.standing.remove(mesh.rect, mesh.id);
        match mesh.level {
            0 => self.finest_errors.retain(|&(id, _)| id != mesh.id),
            _ => self.shortlist.remove(mesh.id, None),
        }
        self.cover_underlays(&mesh.rect, false);
    }

    fn cover_underlays(&mut self, rect: &Rect, is_covering: bool) {
        let across = self.cells();
        self.beneath.overlapping(rect, |whole, id| {
            let Some(underlay) = self.underlays.get_mut(&id) else { return };
            for cell in cells_under(whole, across, rect) {
                let covers = &mut underlay.covers[cell];
                *covers = if is_covering { *covers + 1 } else { *covers - 1 };
                match underlay.patches.by_cell[cell] {
                    patch if *covers == 0 => self.shortlist.add(&Suspect { mesh: id, cell, patch }),
                    _ => self.shortlist.remove(id, Some(cell)),
                }
            }
        });
    }

    fn settle(&mut self) {
        let mut stale = std::mem::take(&mut self.stale);
        stale.sort_unstable();
        stale.dedup();
        let mut seams = std::mem::take(&mut self.seams);
        seams.retain(|seam| stale.binary_search(&seam.meshes[0]).is_err());
        let mut beside = Vec::new();
        stale.drain(..).for_each(|id| self.find_seams(id, &mut beside, &mut seams));
        (self.stale, self.seams) = (stale, seams);
        let finest_error_m = self.finest_errors.iter().map(|it| it.1).fold(0.0, f64::max);
        self.settled = widest(self.seams.iter(), Reading { finest_error_m, ..Reading::default() });
    }

    /// The seams of which a mesh is the finer side.
    fn find_seams(&self, id: PieceId, beside: &mut Vec<(Side, [f64; 2])>, seams: &mut Vec<Seam>) {
        let (mesh, peers) = match (self.parts.get(&id), self.underlays.get(&id)) {
            (Some(Part { mesh, patch: Some(_) }), _) => (mesh, &self.standing),
            (_, Some(underlay)) => (&underlay.mesh, &self.beneath),
            _ => return,
        };
        beside.clear();
        peers.near(&mesh.rect, |rect, other| {
            let Some(side) = mesh.rect.side_against(rect) else { return };
            let other =
                self.parts.get(&other).map_or_else(|| &self.underlays[&other].mesh, |it| &it.mesh);
            let span = shared_span(&mesh.rect, rect, side);
            beside.push((side, span));
            let is_stitched = self.profile.is_stitched && other.level == mesh.level + 1;
            if is_finer(mesh, other) && !is_stitched && !share_vertices(mesh, other, side) {
                seams.extend(Seam::between([mesh, other], (side, span), self.errors));
            }
        });
        if mesh.is_underlay || self.underlays.is_empty() {
            return;
        }
        beside.sort_unstable_by(|a, b| a.1[0].total_cmp(&b.1[0]));
        for side in Side::ALL {
            let [mut from, end] = shared_span(&mesh.rect, &mesh.rect, side);
            let taken = beside.iter().filter(|it| it.0 == side).map(|it| it.1);
            for [start, stop] in taken.chain([[end; 2]]) {
                if start - from > mesh.rect.slack() {
                    self.find_underlay_seams(mesh, (side, [from, start]), seams);
                }
                from = from.max(stop);
            }
        }
    }

    /// The seams along a stretch of a mesh's side that has no other mesh against it.
    fn find_underlay_seams(
        &self,
        mesh: &Mesh,
        (side, span): (Side, [f64; 2]),
        seams: &mut Vec<Seam>,
    ) {
        let slack = mesh.rect.slack();
        let outward = DVec2::new(side.step().0.into(), side.step().1.into()) * 4.0 * slack;
        let [from, to] = mesh.rect.edge(side).map(|end| end + outward);
        self.beneath.near(&Rect::between(from, to), |rect, id| {
            let span = clipped(span, rect, side, slack);
            if span[1] - span[0] > slack {
                seams.extend(Seam::between(
                    [mesh, &self.underlays[&id].mesh],
                    (side, span),
                    self.errors,
                ));
            }
        });
    }

    fn suspects(&self) -> impl Iterator<Item = Suspect> {
        let coarse = self.parts.values().filter(|part| part.mesh.level > 0);
        let parts =
            coarse.filter_map(|it| Some(Suspect { mesh: it.mesh.id, cell: 0, patch: it.patch? }));
        parts.chain(self.underlays.values().flat_map(Underlay::suspects))
    }

    /// Under culling, only what this sees is judged.
    fn judging_frustum(&self, pose: &Pose) -> Option<Frustum> {
        self.profile.is_culled.then(|| Frustum::new(pose, &self.screen))
    }

    /// The frame's quality from a camera. It is quickest when the camera moves little between calls.
    pub fn read(&mut self, pose: &Pose) -> Reading {
        let frustum = self.judging_frustum(pose);
        let is_seen = |patch: &Patch| frustum.as_ref().is_none_or(|it| it.sees(&patch.bounds));
        let worst = self.shortlist.worst(pose.eye, is_seen).unwrap_or_else(|| {
            let (worst, mut shortlist) =
                (self.scan(pose.eye, &frustum), std::mem::take(&mut self.shortlist));
            shortlist.restart(pose.eye, &worst);
            self.suspects().for_each(|suspect| shortlist.add(&suspect));
            self.shortlist = shortlist;
            worst
        });
        self.reading(worst, &frustum)
    }

    /// The same, by looking at every patch.
    pub fn read_once(&self, pose: &Pose) -> Reading {
        let frustum = self.judging_frustum(pose);
        self.reading(self.scan(pose.eye, &frustum), &frustum)
    }

    fn scan(&self, eye: DVec3, frustum: &Option<Frustum>) -> Worst {
        let mut worst = Worst::default();
        let is_seen = |patch: &Patch| frustum.as_ref().is_none_or(|it| it.sees(&patch.bounds));
        self.suspects().for_each(|suspect| worst.offer(&suspect, eye, is_seen));
        worst
    }

    fn reading(&self, worst: Worst, frustum: &Option<Frustum>) -> Reading {
        let settled = match frustum {
            Some(frustum) => widest(self.seen_seams(frustum), self.settled),
            None => self.settled,
        };
        let Some(Suspect { mesh, patch, .. }) = worst.suspect else { return settled };
        Reading {
            pixel_error: worst.severity.sqrt() * self.pixels_per_metre,
            worst_piece: Piece::of(mesh),
            worst_mesh: Some(mesh),
            worst_place: patch.bounds.centre(),
            ..settled
        }
    }

    fn whole_patch(&self, id: PieceId) -> Option<Patch> {
        match self.parts.get(&id) {
            Some(part) => part.patch,
            None => self.underlays.get(&id).map(|underlay| underlay.patches.whole),
        }
    }

    fn seen_seams(&self, frustum: &Frustum) -> impl Iterator<Item = &Seam> {
        let is_seen =
            move |&id: &PieceId| self.whole_patch(id).is_some_and(|it| frustum.sees(&it.bounds));
        self.seams.iter().filter(move |seam| seam.meshes.iter().all(is_seen))
    }

    /// Every seam that has a gap and is judged from this camera, widest first.
    pub fn seams(&self, pose: &Pose) -> Vec<Seam> {
        let mut seams: Vec<Seam> = match self.judging_frustum(pose) {
            Some(frustum) => self.seen_seams(&frustum).copied().collect(),
            None => self.seams.clone(),
        };
        seams.sort_by(|a, b| {
            b.widest.metres.total_cmp(&a.widest.metres).then(a.meshes.cmp(&b.meshes))
        });
        seams
    }

    /// Whether a mesh's error counts from this camera.
    pub fn is_judged(&self, id: PieceId, pose: &Pose) -> bool {
        let frustum = self.judging_frustum(pose);
        self.whole_patch(id).is_some_and(|patch| frustum.is_none_or(|it| it.sees(&patch.bounds)))
    }

    /// A measured mesh's error in metres, and in pixels from an eye. An underlay counts only where
    /// it shows.
    pub fn error_of(&self, id: PieceId, eye: DVec3) -> Option<(f64, f64)> {
        let whole = self.whole_patch(id)?;
        let severity = self.underlays.get(&id).map_or(whole.severity(eye), |underlay| {
            underlay.suspects().map(|it| it.patch.severity(eye)).fold(0.0, f64::max)
        });
        Some((whole.error_m, severity.sqrt() * self.pixels_per_metre))
    }

    /// Drawn meshes in the game camera's frustum: a simple runtime's draw calls.
    pub fn visible_pieces(&self, pose: &Pose) -> usize {
        let frustum = Frustum::new(pose, &self.screen);
        let patch =
            |part: &Part| part.patch.or_else(|| Some(self.errors.piece(Grid::of(&part.mesh)?)));
        let underlays = self.underlays.values().map(|underlay| underlay.patches.whole);
        let patches = self.parts.values().filter_map(patch).chain(underlays);
        patches.filter(|patch| frustum.may_see(&patch.bounds)).count()
    }
}

impl Underlay {
    /// The cells in which it shows.
    fn suspects(&self) -> impl Iterator<Item = Suspect> {
        let cells = self.patches.by_cell.iter().zip(&self.covers).enumerate();
        let showing = cells.filter(|(_, (patch, covers))| **covers == 0 && patch.error_m > 0.0);
        showing.map(|(cell, (&patch, _))| Suspect { mesh: self.mesh.id, cell, patch })
    }
}

/// The cells of an underlay, by rows, that lie wholly under `cover`.
pub fn cells_under(
    underlay: &Rect,
    across: u32,
    cover: &Rect,
) -> impl Iterator<Item = usize> + use<> {
    let in_cells = |point: DVec2| (point - underlay.min) / underlay.size * f64::from(across);
    let clamp = |cells: DVec2| cells.clamp(DVec2::ZERO, DVec2::splat(across.into())).as_uvec2();
    let (low, high) =
        (clamp((in_cells(cover.min) - 0.01).ceil()), clamp(in_cells(cover.max()) + 0.01));
    (low.y..high.y)
        .flat_map(move |row| (low.x..high.x).map(move |column| (row * across + column) as usize))
}

/// `reading`, with the widest of some seams and of their cracks.
fn widest<'a>(seams: impl Iterator<Item = &'a Seam>, reading: Reading) -> Reading {
    let mut reading = Reading { seam_gap_m: 0.0, seam_top: DVec3::ZERO, crack: None, ..reading };
    for Seam { widest, crack, .. } in seams {
        let rank = |gap_m: f64, top: DVec3| (gap_m, top.z, top.x);
        if rank(widest.metres, widest.top) > rank(reading.seam_gap_m, reading.seam_top) {
            (reading.seam_gap_m, reading.seam_top) = (widest.metres, widest.top);
        }
        if let Some(new) = crack
            && reading.crack.is_none_or(|old| rank(new.gap_m, new.top) > rank(old.gap_m, old.top))
        {
            reading.crack = *crack;
        }
    }
    reading
}
