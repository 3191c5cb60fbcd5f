//! Where drawn meshes meet and do not agree.

use glam::{DVec2, DVec3};

use crate::base::geometry::{Rect, Side};
use crate::streaming::{Mesh, PieceId};
use crate::world::mesh_errors::{Gap, Grid, MeshErrors};

/// A gap that the skirt above it does not cover.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crack {
    pub gap_m: f64,
    pub skirt_m: f64,
    pub top: DVec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seam {
    /// The finer mesh, then the coarser.
    pub meshes: [PieceId; 2],
    /// The ends of the edge that they share.
    pub edge: [DVec2; 2],
    pub widest: Gap,
    pub crack: Option<Crack>,
}

impl Seam {
    /// The seam along part of one side of `fine`, if it has a gap.
    pub(super) fn between(
        [fine, coarse]: [&Mesh; 2],
        (side, span): (Side, [f64; 2]),
        errors: &MeshErrors,
    ) -> Option<Self> {
        let (axis, line) = (side.axis(), line_of(&fine.rect, side));
        let edge = span
            .map(|along| if axis == 0 { DVec2::new(along, line) } else { DVec2::new(line, along) });
        let gaps = errors.seam(Grid::of(fine)?, Grid::of(coarse)?, edge);
        let widest = if gaps[1].metres > gaps[0].metres { gaps[1] } else { gaps[0] };
        let cracks =
            gaps.iter().zip([fine, coarse]).filter(|(gap, upper)| gap.metres > upper.skirt_m);
        let crack = cracks
            .map(|(gap, upper)| Crack { gap_m: gap.metres, skirt_m: upper.skirt_m, top: gap.top })
            .reduce(|a, b| if b.gap_m > a.gap_m { b } else { a });
        (widest.metres > 0.0).then_some(Self { meshes: [fine.id, coarse.id], edge, widest, crack })
    }
}

/// The X or Z that a side lies at. On a lattice, a line has the one value that the cell before it
/// gives, from whichever side it is asked for, so both sides share a cached gap.
fn line_of(rect: &Rect, side: Side) -> f64 {
    let across = 1 - side.axis();
    let (min, size) = (rect.min[across], rect.size[across]);
    let cell = (min / size).round();
    match side {
        Side::East | Side::South => min + size,
        _ if cell * size == min => (cell - 1.0) * size + size,
        _ => min,
    }
}

/// The part of a side of `rect` that `other` reaches along. Rounding does not shorten it.
pub(super) fn shared_span(rect: &Rect, other: &Rect, side: Side) -> [f64; 2] {
    clipped([rect.min[side.axis()], rect.max()[side.axis()]], other, side, rect.slack())
}

pub(super) fn clipped([from, to]: [f64; 2], by: &Rect, side: Side, slack: f64) -> [f64; 2] {
    let (low, high) = (by.min[side.axis()], by.max()[side.axis()]);
    [if low > from + slack { low } else { from }, if high < to - slack { high } else { to }]
}

/// Whether two meshes have the same vertices along a side, so that there can be no gap.
pub(super) fn share_vertices(a: &Mesh, b: &Mesh, side: Side) -> bool {
    let (axis, slack) = (side.axis(), a.rect.slack().min(b.rect.slack()));
    a.resolution == b.resolution
        && (a.rect.min[axis] - b.rect.min[axis]).abs() <= slack
        && (a.rect.size[axis] - b.rect.size[axis]).abs() <= slack
}

/// Whether a seam between two meshes is the first one's to measure.
pub(super) fn is_finer(a: &Mesh, b: &Mesh) -> bool {
    let rank = |mesh: &Mesh| (mesh.level, mesh.rect.area().to_bits(), mesh.id);
    rank(a) < rank(b)
}
