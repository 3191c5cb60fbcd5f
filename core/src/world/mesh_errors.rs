//! How far meshes lie from the terrain and from each other. Results are cached by geometry, so
//! they carry over from one preset to the next.

use std::hash::Hash;
use std::sync::{Arc, PoisonError, RwLock};

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::terrain::Terrain;
use crate::base::geometry::{Aabb, Rect, Square};
use crate::streaming::{Ground, Mesh};

/// A grid of vertices on the terrain. Each cell is cut from its lowest corner to its highest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub rect: Rect,
    pub cells: u32,
}

type GridKey = ([u64; 4], u32);

impl Grid {
    pub(crate) fn of(mesh: &Mesh) -> Option<Self> {
        Some(Self { rect: mesh.rect, cells: mesh.resolution?.max(2) - 1 })
    }

    fn on(square: Square, resolution: u32) -> Self {
        Self { rect: square.into(), cells: resolution.max(2) - 1 }
    }

    fn key(&self) -> GridKey {
        (self.rect.bits(), self.cells)
    }

    fn spacing(&self) -> DVec2 {
        self.rect.size / f64::from(self.cells)
    }

    fn height(&self, terrain: &Terrain, xz: DVec2) -> f64 {
        let at = (xz - self.rect.min) / self.spacing();
        let corner = at.as_uvec2().as_dvec2().min(DVec2::splat(f64::from(self.cells - 1)));
        let within = at - corner;
        let (long, short) = (within.max_element(), within.min_element());
        let side = if within.x > within.y { DVec2::X } else { DVec2::Y };
        let vertices = [(DVec2::ZERO, 1.0 - long), (side, long - short), (DVec2::ONE, short)];
        // On an edge or a vertex most weights are zero, and their heights are not worth finding.
        let weighted = vertices.into_iter().filter(|(_, weight)| *weight > 1e-9);
        let (sum, total) = weighted.fold((0.0, 0.0), |(sum, total), (step, weight)| {
            (
                sum + weight * terrain.height(self.rect.min + (corner + step) * self.spacing()),
                total + weight,
            )
        });
        sum / total
    }
}

/// The error of some ground, and the box around it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Patch {
    pub error_m: f64,
    pub bounds: Aabb,
}

impl Patch {
    fn empty(rect: Rect) -> Self {
        Self { error_m: 0.0, bounds: Aabb::over(rect, [f64::MAX, f64::MIN]) }
    }

    fn include(&mut self, cell: &CellError) {
        self.error_m = self.error_m.max(cell.error_m);
        let Aabb { min, max } = &mut self.bounds;
        (min.y, max.y) = (min.y.min(cell.low), max.y.max(cell.high));
    }

    /// The square of its error over its distance, which ranks patches without a square root.
    pub(crate) fn severity(&self, eye: DVec3) -> f64 {
        self.error_m * self.error_m / self.distance_squared(eye)
    }

    pub(crate) fn distance_squared(&self, eye: DVec3) -> f64 {
        let squared = self.bounds.distance_squared(eye);
        if squared > 1.0 { squared } else { 1.0 }
    }
}

/// An underlay, whole and in each of its cells.
#[derive(Debug)]
pub(crate) struct UnderlayPatches {
    pub whole: Patch,
    /// By rows.
    pub by_cell: Vec<Patch>,
}

struct CellError {
    error_m: f64,
    low: f64,
    high: f64,
}

/// The widest place along a seam.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gap {
    pub metres: f64,
    /// The upper mesh's edge there.
    pub top: DVec3,
}

/// Rounding leaves differences this small between meshes that agree.
fn denoised(metres: f64) -> f64 {
    if metres < 1e-7 { 0.0 } else { metres }
}

#[derive(Debug)]
struct Cache<K, V>(RwLock<FxHashMap<K, V>>);

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    fn new() -> Self {
        Self(RwLock::default())
    }

    fn get(&self, key: K, most_entries: usize, make: impl FnOnce() -> V) -> V {
        if let Some(value) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return value.clone();
        }
        let value = make();
        let mut entries = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if entries.len() >= most_entries {
            entries.clear();
        }
        entries.insert(key, value.clone());
        value
    }
}

/// Measures meshes against one terrain.
#[derive(Debug)]
pub(crate) struct MeshErrors {
    terrain: Arc<Terrain>,
    pieces: Cache<GridKey, Patch>,
    underlays: Cache<(GridKey, u32), Arc<UnderlayPatches>>,
    seams: Cache<(GridKey, GridKey, [u64; 2]), [Gap; 2]>,
    heights: Cache<GridKey, [f64; 2]>,
}

impl MeshErrors {
    /// Keeps each cache under about 100 MiB.
    const MOST_ENTRIES: usize = 450_000;

    pub(crate) fn new(terrain: Arc<Terrain>) -> Self {
        Self {
            terrain,
            pieces: Cache::new(),
            underlays: Cache::new(),
            seams: Cache::new(),
            heights: Cache::new(),
        }
    }

    pub(crate) fn terrain(&self) -> &Arc<Terrain> {
        &self.terrain
    }

    pub(crate) fn piece(&self, grid: Grid) -> Patch {
        self.pieces.get(grid.key(), Self::MOST_ENTRIES, || {
            if self.terrain.is_flat() {
                return Patch {
                    error_m: 0.0,
                    bounds: Aabb::over(grid.rect, self.terrain.height_bounds()),
                };
            }
            let mut patch = Patch::empty(grid.rect);
            self.each_cell(grid, |_, _, cell| patch.include(&cell));
            patch
        })
    }

    /// A mesh cell's error counts under every cell of the underlay that it overlaps.
    pub(crate) fn underlay(&self, grid: Grid, across: u32) -> Arc<UnderlayPatches> {
        let most_entries = 4 * Self::MOST_ENTRIES / (across * across + 4) as usize;
        self.underlays.get((grid.key(), across), most_entries, || {
            let size = grid.rect.size / f64::from(across);
            let square = |at: u32| Rect {
                min: grid.rect.min + DVec2::new((at % across).into(), (at / across).into()) * size,
                size,
            };
            let mut whole = Patch::empty(grid.rect);
            let mut by_cell: Vec<_> =
                (0..across * across).map(|at| Patch::empty(square(at))).collect();
            let overlapped =
                |cell: u32| cell * across / grid.cells..((cell + 1) * across).div_ceil(grid.cells);
            self.each_cell(grid, |column, row, cell| {
                whole.include(&cell);
                for z in overlapped(row) {
                    overlapped(column)
                        .for_each(|x| by_cell[(z * across + x) as usize].include(&cell));
                }
            });
            for (at, patch) in (0..).zip(&mut by_cell) {
                if !self.terrain.meets(square(at)) {
                    patch.error_m = 0.0;
                }
            }
            Arc::new(UnderlayPatches { whole, by_cell })
        })
    }

    /// Compares each cell's centre and edge midpoints with the terrain.
    fn each_cell(&self, grid: Grid, mut visit: impl FnMut(u32, u32, CellError)) {
        let side = 2 * grid.cells as usize + 1;
        let half_step = grid.spacing() / 2.0;
        let place = |column: usize, row: usize| {
            grid.rect.min + DVec2::new(column as f64, row as f64) * half_step
        };
        let heights: Vec<f64> =
            (0..side * side).map(|at| self.terrain.height(place(at % side, at / side))).collect();
        for (column, row) in
            (0..grid.cells).flat_map(|row| (0..grid.cells).map(move |column| (column, row)))
        {
            let (x, z) = (2 * column as usize, 2 * row as usize);
            let at = |right: usize, down: usize| heights[(z + down) * side + x + right];
            let [nw, ne, sw, se] = [at(0, 0), at(2, 0), at(0, 2), at(2, 2)];
            let midpoints = [
                (1, 0, nw + ne),
                (0, 1, nw + sw),
                (2, 1, ne + se),
                (1, 2, sw + se),
                (1, 1, nw + se),
            ];
            let counted = midpoints
                .into_iter()
                .filter(|&(right, down, _)| self.terrain.contains(place(x + right, z + down)));
            let error_m = counted
                .map(|(right, down, ends)| (ends / 2.0 - at(right, down)).abs())
                .fold(0.0, f64::max);
            let (low, high) = (nw.min(ne).min(sw.min(se)), nw.max(ne).max(sw.max(se)));
            visit(column, row, CellError { error_m: denoised(error_m), low, high });
        }
    }

    /// How far each of two meshes rises above the other along an edge that runs east or south, at
    /// the vertices of either.
    pub(crate) fn seam(&self, a: Grid, b: Grid, [from, to]: [DVec2; 2]) -> [Gap; 2] {
        let middle = (from + to).to_array().map(f64::to_bits);
        self.seams.get((a.key(), b.key(), middle), Self::MOST_ENTRIES, || {
            let axis = usize::from(to.y - from.y > to.x - from.x);
            let vertices = [a, b].into_iter().flat_map(|grid| {
                let index = |along: f64| (along - grid.rect.min[axis]) / grid.spacing()[axis];
                let (first, last) =
                    ((index(from[axis]) - 1e-6).ceil(), (index(to[axis]) + 1e-6).floor());
                (first as i64..=last as i64).map(move |vertex| {
                    let mut xz = from;
                    xz[axis] = grid.rect.min[axis] + vertex as f64 * grid.spacing()[axis];
                    xz
                })
            });
            let mut gaps = [Gap::default(); 2];
            for xz in vertices.filter(|&xz| self.terrain.contains(xz)) {
                let [a, b] = [a, b].map(|grid| grid.height(&self.terrain, xz));
                let (widest, metres) = (&mut gaps[usize::from(b > a)], denoised((a - b).abs()));
                if metres > widest.metres {
                    *widest = Gap { metres, top: DVec3::new(xz.x, a.max(b), xz.y) };
                }
            }
            gaps
        })
    }
}

impl Ground for MeshErrors {
    fn is_populated(&self, centre: DVec2) -> bool {
        self.terrain.is_populated(centre)
    }

    fn is_endless(&self) -> bool {
        self.terrain.is_endless()
    }

    fn height_range(&self, square: Square, resolution: u32) -> [f64; 2] {
        let key = Grid::on(square, resolution).key();
        self.heights.get(key, Self::MOST_ENTRIES, || self.terrain.height_range(square, resolution))
    }

    fn mesh_error(&self, square: Square, resolution: u32) -> f64 {
        self.piece(Grid::on(square, resolution)).error_m
    }
}
