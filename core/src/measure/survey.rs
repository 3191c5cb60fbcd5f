//! How far meshes lie from the terrain and from each other. Results are cached by geometry, so
//! they carry over from one preset to the next.

use std::hash::Hash;
use std::sync::{Arc, PoisonError, RwLock};

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use crate::plan::{Layout, Piece, Square};
use crate::world::terrain::Terrain;

/// A grid of vertices on the terrain. Each cell is cut from its lowest corner to its highest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub square: Square,
    pub cells: u32,
}

type GridKey = ([u64; 3], u32);

impl Grid {
    pub(crate) fn of(layout: &Layout, piece: Piece) -> Self {
        Self { square: layout.square(piece), cells: layout.resolution(piece) - 1 }
    }

    fn key(&self) -> GridKey {
        ([self.square.min.x, self.square.min.y, self.square.size].map(f64::to_bits), self.cells)
    }

    fn spacing(&self) -> f64 {
        self.square.size / f64::from(self.cells)
    }

    fn height(&self, terrain: &Terrain, xz: DVec2) -> f64 {
        let at = (xz - self.square.min) / self.spacing();
        let corner = at.as_uvec2().as_dvec2().min(DVec2::splat(f64::from(self.cells - 1)));
        let within = at - corner;
        let (long, short) = (within.max_element(), within.min_element());
        let side = if within.x > within.y { DVec2::X } else { DVec2::Y };
        let vertices = [(DVec2::ZERO, 1.0 - long), (side, long - short), (DVec2::ONE, short)];
        // On an edge or a vertex most weights are zero, and their heights are not worth finding.
        let weighted = vertices.into_iter().filter(|(_, weight)| *weight > 1e-9);
        let (sum, total) = weighted.fold((0.0, 0.0), |(sum, total), (step, weight)| {
            (
                sum + weight * terrain.height(self.square.min + (corner + step) * self.spacing()),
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
    pub min: DVec3,
    pub max: DVec3,
}

impl Patch {
    fn empty(square: Square) -> Self {
        let corner = |xz: DVec2, y: f64| DVec3::new(xz.x, y, xz.y);
        Self {
            error_m: 0.0,
            min: corner(square.min, f64::MAX),
            max: corner(square.max(), f64::MIN),
        }
    }

    fn include(&mut self, cell: &CellError) {
        self.error_m = self.error_m.max(cell.error_m);
        (self.min.y, self.max.y) = (self.min.y.min(cell.low), self.max.y.max(cell.high));
    }

    /// The square of its error over its distance, which ranks patches without a square root.
    pub(crate) fn severity(&self, eye: DVec3) -> f64 {
        self.error_m * self.error_m / self.distance_squared(eye)
    }

    pub(crate) fn distance_squared(&self, eye: DVec3) -> f64 {
        (self.min - eye).max(eye - self.max).max(DVec3::ZERO).length_squared().max(1.0)
    }
}

/// A tile mesh, whole and under each chunk.
#[derive(Debug)]
pub(crate) struct TilePatches {
    pub whole: Patch,
    /// With their source index, largest error first.
    pub by_chunk: Vec<(usize, Patch)>,
}

struct CellError {
    error_m: f64,
    low: f64,
    high: f64,
}

/// The widest place along a seam: its height, and the upper edge there.
pub(crate) type Gap = (f64, DVec3);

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
pub(crate) struct Surveyor {
    terrain: Arc<Terrain>,
    pieces: Cache<GridKey, Patch>,
    tiles: Cache<(GridKey, u32), Arc<TilePatches>>,
    seams: Cache<(GridKey, GridKey, [u64; 2]), Gap>,
}

impl Surveyor {
    /// Keeps each cache under about 100 MiB.
    const MOST_ENTRIES: usize = 450_000;

    pub(crate) fn new(terrain: Arc<Terrain>) -> Self {
        Self { terrain, pieces: Cache::new(), tiles: Cache::new(), seams: Cache::new() }
    }

    pub(crate) fn terrain(&self) -> &Arc<Terrain> {
        &self.terrain
    }

    pub(crate) fn piece(&self, grid: Grid) -> Patch {
        self.pieces.get(grid.key(), Self::MOST_ENTRIES, || {
            let mut patch = Patch::empty(grid.square);
            self.each_cell(grid, |_, _, cell| patch.include(&cell));
            patch
        })
    }

    /// A mesh cell's error counts under every chunk that it overlaps.
    pub(crate) fn tile(&self, grid: Grid, chunks: u32) -> Arc<TilePatches> {
        let most_entries = 4 * Self::MOST_ENTRIES / (chunks * chunks + 4) as usize;
        self.tiles.get((grid.key(), chunks), most_entries, || {
            let size = grid.square.size / f64::from(chunks);
            let square = |at: u32| Square {
                min: grid.square.min
                    + DVec2::new((at % chunks).into(), (at / chunks).into()) * size,
                size,
            };
            let mut whole = Patch::empty(grid.square);
            let mut by_chunk: Vec<_> =
                (0..chunks * chunks).map(|at| (at as usize, Patch::empty(square(at)))).collect();
            let overlapped =
                |cell: u32| cell * chunks / grid.cells..((cell + 1) * chunks).div_ceil(grid.cells);
            self.each_cell(grid, |column, row, cell| {
                whole.include(&cell);
                for z in overlapped(row) {
                    overlapped(column)
                        .for_each(|x| by_chunk[(z * chunks + x) as usize].1.include(&cell));
                }
            });
            by_chunk.retain(|&(at, patch)| {
                patch.error_m > 0.0 && self.terrain.touches(square(at as u32))
            });
            by_chunk.sort_by(|a, b| b.1.error_m.total_cmp(&a.1.error_m));
            Arc::new(TilePatches { whole, by_chunk })
        })
    }

    /// Compares each cell's centre and edge midpoints with the terrain.
    fn each_cell(&self, grid: Grid, mut visit: impl FnMut(u32, u32, CellError)) {
        let side = 2 * grid.cells as usize + 1;
        let half_step = grid.spacing() / 2.0;
        let place = |column: usize, row: usize| {
            grid.square.min + DVec2::new(column as f64, row as f64) * half_step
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

    /// The gap between two meshes along `edge`, which runs east or south, at the vertices of either.
    pub(crate) fn seam(&self, a: Grid, b: Grid, [from, to]: [DVec2; 2]) -> Gap {
        let middle = (from + to).to_array().map(f64::to_bits);
        self.seams.get((a.key(), b.key(), middle), Self::MOST_ENTRIES, || {
            let axis = usize::from(to.y - from.y > to.x - from.x);
            let vertices = [a, b].into_iter().flat_map(|grid| {
                let index = |along: f64| (along - grid.square.min[axis]) / grid.spacing();
                let (first, last) =
                    ((index(from[axis]) - 1e-6).ceil(), (index(to[axis]) + 1e-6).floor());
                (first as i64..=last as i64).map(move |vertex| {
                    let mut xz = from;
                    xz[axis] = grid.square.min[axis] + vertex as f64 * grid.spacing();
                    xz
                })
            });
            let gaps = vertices.filter(|&xz| self.terrain.contains(xz)).map(|xz| {
                let [a, b] = [a, b].map(|grid| grid.height(&self.terrain, xz));
                (denoised((a - b).abs()), DVec3::new(xz.x, a.max(b), xz.y))
            });
            gaps.fold((0.0, DVec3::ZERO), |widest, gap| if gap.0 > widest.0 { gap } else { widest })
        })
    }
}
