//! The loaded tiles and the state of their chunks, with running totals.

use glam::DVec2;

use super::Ground;
use crate::plan::{Layout, Piece, Square, chunk_centre};
use crate::preset::TileFallback;

/// The LOD that a chunk wants, and the one that it has.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Cell {
    pub wanted: Option<u8>,
    pub resident: Option<u8>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tile {
    x: i32,
    z: i32,
    pub is_built: bool,
    /// By source index; empty while no chunk is wanted or resident.
    cells: Vec<Cell>,
    populated: u32,
    wanted: u32,
    resident: u32,
    /// Chunks that are wanted and have no LOD resident.
    absent: u32,
    /// Chunks that are resident at a coarser LOD than wanted.
    coarse: u32,
    chunk_triangles: u64,
}

impl Tile {
    pub(super) fn piece(&self) -> Piece {
        Piece::Tile { x: self.x, z: self.z }
    }
}

/// Sums over the tiles. Areas are in chunks.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sums {
    pub triangles: i64,
    pub holes: i64,
    pub late: i64,
}

#[derive(Clone, Debug)]
pub(super) struct Tiles {
    layout: Layout,
    /// By Z, then X.
    tiles: Vec<Tile>,
    middle: Option<[i32; 2]>,
    sums: Sums,
    revision: u64,
}

impl Tiles {
    pub(super) fn new(layout: Layout) -> Self {
        Self { layout, tiles: Vec::new(), middle: None, sums: Sums::default(), revision: 0 }
    }

    fn side(&self) -> i32 {
        self.layout.rings.chunks_per_tile as i32
    }

    fn index_of(&self, tile: Piece) -> Option<usize> {
        let (Piece::Tile { x, z }, Some(first)) = (tile, self.tiles.first()) else { return None };
        let width = 2 * self.layout.rings.tile_radius + 1;
        let (column, row) = (x.wrapping_sub(first.x) as u32, z.wrapping_sub(first.z) as u32);
        (column < width && row < width).then(|| (row * width + column) as usize)
    }

    pub(super) fn is_loaded(&self, tile: Piece) -> bool {
        self.index_of(tile).is_some()
    }

    pub(super) fn is_centred_on(&self, middle: [i32; 2]) -> bool {
        self.middle == Some(middle)
    }

    /// Loads the tiles around `middle`. Returns the tiles that came into range, and the meshes and
    /// chunks that left it.
    pub(super) fn centre_on(
        &mut self,
        middle: [i32; 2],
        ground: &impl Ground,
    ) -> (Vec<Piece>, Vec<Piece>) {
        let radius = self.layout.rings.tile_radius as i32;
        let (mut tiles, mut loaded) = (Vec::new(), Vec::new());
        for z in middle[1] - radius..=middle[1] + radius {
            for x in middle[0] - radius..=middle[0] + radius {
                tiles.push(match self.index_of(Piece::Tile { x, z }) {
                    Some(index) => {
                        std::mem::replace(&mut self.tiles[index], Tile { x, z, ..Tile::default() })
                    }
                    None => {
                        loaded.push(Piece::Tile { x, z });
                        Tile {
                            x,
                            z,
                            populated: self.count_populated(x, z, ground),
                            ..Tile::default()
                        }
                    }
                });
            }
        }
        let mut dropped = self.pieces(|tile| tile.is_built);
        dropped.extend(self.chunks(|cell| cell.resident));
        (self.tiles, self.middle, self.sums) = (tiles, Some(middle), Sums::default());
        (0..self.tiles.len()).for_each(|index| self.add_to_sums(index, 1));
        self.revision += 1;
        (loaded, dropped)
    }

    fn count_populated(&self, tile_x: i32, tile_z: i32, ground: &impl Ground) -> u32 {
        let side = self.side();
        if ground.is_endless() {
            return (side * side) as u32;
        }
        let centre = |at| {
            chunk_centre(&self.layout.rings, tile_x * side + at % side, tile_z * side + at / side)
        };
        (0..side * side).filter(|&at| ground.is_populated(centre(at))).count() as u32
    }

    pub(super) fn shows_mesh(&self, tile: &Tile) -> bool {
        tile.is_built
            && (self.layout.rings.tile_fallback == TileFallback::Underlay || tile.wanted == 0)
    }

    fn add_to_sums(&mut self, index: usize, sign: i64) {
        let tile = &self.tiles[index];
        let (mesh_triangles, holes, stand_ins) = if self.shows_mesh(tile) {
            (self.layout.triangles(tile.piece()), 0, tile.absent)
        } else {
            (0, tile.populated - tile.resident, 0)
        };
        self.sums.triangles += sign * (tile.chunk_triangles + mesh_triangles) as i64;
        self.sums.holes += sign * i64::from(holes);
        self.sums.late += sign * i64::from(tile.coarse + stand_ins);
    }

    fn edit_tile(&mut self, index: usize, edit: impl FnOnce(&mut Tile)) {
        let showed_mesh = self.shows_mesh(&self.tiles[index]);
        self.add_to_sums(index, -1);
        edit(&mut self.tiles[index]);
        self.add_to_sums(index, 1);
        self.revision += u64::from(showed_mesh != self.shows_mesh(&self.tiles[index]));
    }

    pub(super) fn build_mesh(&mut self, tile: Piece) {
        if let Some(index) = self.index_of(tile) {
            self.edit_tile(index, |tile| tile.is_built = true);
        }
    }

    /// A chunk outside the loaded tiles wants nothing and has nothing.
    pub(super) fn cell(&self, x: i32, z: i32) -> Cell {
        let (tile, at) = self.layout.tile_of(x, z);
        let cell = self.index_of(tile).and_then(|index| self.tiles[index].cells.get(at));
        cell.copied().unwrap_or_default()
    }

    pub(super) fn set_cell(&mut self, x: i32, z: i32, new: Cell) {
        let (layout, side) = (self.layout, self.side() as usize);
        let (tile, at) = layout.tile_of(x, z);
        let Some(index) = self.index_of(tile) else { return };
        let triangles = |cell: Cell| {
            cell.resident.map_or(0, |lod| layout.triangles(Piece::Chunk { x, z, lod }))
        };
        self.edit_tile(index, |tile| {
            tile.cells.resize(side * side, Cell::default());
            let old = std::mem::replace(&mut tile.cells[at], new);
            let recount = |count: &mut u32, holds: fn(Cell) -> bool| {
                *count = *count + u32::from(holds(new)) - u32::from(holds(old));
            };
            recount(&mut tile.wanted, |cell| cell.wanted.is_some());
            recount(&mut tile.resident, |cell| cell.resident.is_some());
            recount(&mut tile.absent, |cell| cell.wanted.is_some() && cell.resident.is_none());
            recount(&mut tile.coarse, |cell| cell.wanted.is_some() && cell.resident > cell.wanted);
            tile.chunk_triangles = tile.chunk_triangles + triangles(new) - triangles(old);
            if tile.wanted + tile.resident == 0 {
                tile.cells.clear();
            }
        });
    }

    pub(super) fn sums(&self) -> Sums {
        self.sums
    }

    pub(super) fn pieces(&self, keep: impl Fn(&Tile) -> bool) -> Vec<Piece> {
        self.tiles.iter().filter(|tile| keep(tile)).map(Tile::piece).collect()
    }

    /// Each chunk for which `lod` gives a LOD, by tile and then source index.
    pub(super) fn chunks(&self, lod: fn(&Cell) -> Option<u8>) -> impl Iterator<Item = Piece> {
        let side = self.side();
        self.tiles.iter().flat_map(move |tile| {
            (0..).zip(&tile.cells).filter_map(move |(at, cell)| {
                let (x, z) = (tile.x * side + at % side, tile.z * side + at / side);
                Some(Piece::Chunk { x, z, lod: lod(cell)? })
            })
        })
    }

    pub(super) fn shown_at(&self, x: i32, z: i32) -> Option<Piece> {
        let (piece, at) = self.layout.tile_of(x, z);
        let tile = &self.tiles[self.index_of(piece)?];
        match tile.cells.get(at).and_then(|cell| cell.resident) {
            Some(lod) => Some(Piece::Chunk { x, z, lod }),
            None => self.shows_mesh(tile).then_some(piece),
        }
    }

    /// Visits at least the holes within `radius` of `centre`. A tile that is all hole is one square.
    pub(super) fn holes_near(
        &self,
        centre: DVec2,
        radius: f64,
        ground: &impl Ground,
        visit: &mut impl FnMut(Square),
    ) {
        let (side, rings) = (self.side(), &self.layout.rings);
        let margin = radius + rings.chunk_size;
        let (low, high) =
            (self.layout.chunk_at(centre - margin), self.layout.chunk_at(centre + margin));
        for tile in self
            .tiles
            .iter()
            .filter(|tile| !self.shows_mesh(tile) && tile.populated > tile.resident)
        {
            if tile.resident == 0 && tile.populated == (side * side) as u32 {
                visit(self.layout.square(tile.piece()));
                continue;
            }
            let (first_x, first_z) = (tile.x * side, tile.z * side);
            for z in first_z.max(low.1)..=(first_z + side - 1).min(high.1) {
                for x in first_x.max(low.0)..=(first_x + side - 1).min(high.0) {
                    let cell = tile.cells.get(((z - first_z) * side + x - first_x) as usize);
                    let square = Square::of_cell(rings.chunk_size, x, z);
                    if cell.is_none_or(|cell| cell.resident.is_none())
                        && ground.is_populated(square.centre())
                    {
                        visit(square);
                    }
                }
            }
        }
    }

    #[cfg(feature = "replay")]
    pub(super) fn revision(&self) -> u64 {
        self.revision
    }

    #[cfg(feature = "replay")]
    pub(super) fn bytes(&self) -> usize {
        self.tiles.iter().map(|tile| size_of::<Tile>() + size_of_val(&tile.cells[..])).sum()
    }
}
