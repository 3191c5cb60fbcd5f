//! Keeps the GPU's slots in step with what a streamer holds.

use lodscope_core::Problem;
use lodscope_core::plan::{Layout, Piece};
use lodscope_core::preset::{Preset, Scheme};
use lodscope_core::stream::Streamer;
use lodscope_core::world::World;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Builder, Gpu, Job, Pool, SlotContents, SlotShape};

/// A pool, and the job that last filled each slot that is in use.
struct Shelf {
    pool: Pool,
    /// By the piece's ground, since a chunk keeps its slot when it changes LOD.
    held: FxHashMap<Piece, Job>,
}

fn ground_of(piece: Piece) -> Piece {
    match piece {
        Piece::Chunk { x, z, .. } => Piece::Chunk { x, z, lod: 0 },
        _ => piece,
    }
}

impl Shelf {
    fn new(gpu: &Gpu, (shape, capacity): (SlotShape, u32)) -> Self {
        Self { pool: Pool::new(gpu, shape, capacity), held: FxHashMap::default() }
    }

    /// Frees what has gone and builds what is new. Returns how many pieces it built.
    fn follow(
        &mut self,
        pieces: &[Piece],
        layout: &Layout,
        builder: &Builder,
        refill: bool,
    ) -> Result<usize, Problem> {
        let staying: FxHashSet<Piece> = pieces.iter().copied().map(ground_of).collect();
        let has_room = self.pool.reserve(pieces.len() as u32);
        // After a refusal nothing is kept, so nothing can be out of date.
        for (_, job) in
            self.held.extract_if(|ground, _| has_room.is_err() || !staying.contains(ground))
        {
            self.pool.release(job.slot);
        }
        has_room?;
        let mut jobs = Vec::new();
        for &piece in pieces {
            let held = self.held.get(&ground_of(piece));
            let job =
                Job::of(held.map_or_else(|| self.pool.take(), |job| Ok(job.slot))?, layout, piece);
            if refill || held != Some(&job) {
                self.held.insert(ground_of(piece), job.clone());
                jobs.push(job);
            }
        }
        Ok(builder.build(&self.pool, &jobs))
    }
}

/// Every resident piece and built tile mesh, on the GPU. It needs no window or render target.
pub struct Store {
    gpu: Gpu,
    pub(crate) builder: Builder,
    /// Pieces, then tile meshes.
    shelves: [Shelf; 2],
    builds: u64,
}

impl Store {
    /// A store that holds nothing yet.
    pub fn new(gpu: &Gpu, world: &World, preset: &Preset) -> Result<Self, Problem> {
        let builder = Builder::new(gpu, world, &Layout::of(preset))?;
        let shelves = pools_for(preset, &builder).map(|plan| Shelf::new(gpu, plan));
        Ok(Self { gpu: gpu.clone(), builder, shelves, builds: 0 })
    }

    /// Catches up with a streamer, however far it has moved. It builds only what is new or out of
    /// date, and replaces a pool only when its size or the shape of its slots changes.
    pub fn follow(
        &mut self,
        world: &World,
        preset: &Preset,
        streamer: &Streamer,
    ) -> Result<(), Problem> {
        let layout = streamer.layout();
        let refill = self.builder.set_world(world, layout)?;
        let (plans, contents) =
            (pools_for(preset, &self.builder), [streamer.resident(), streamer.built_tiles()]);
        let mut outcome = Ok(());
        for ((shelf, plan), pieces) in self.shelves.iter_mut().zip(plans).zip(contents) {
            if plan != (shelf.pool.shape(), shelf.pool.capacity()) {
                *shelf = Shelf::new(&self.gpu, plan);
            }
            let built = shelf.follow(&pieces, layout, &self.builder, refill);
            outcome = outcome.and(built.map(|built| self.builds += built as u64));
        }
        self.gpu.check().and(outcome)
    }

    /// The pool of pieces, then that of tile meshes.
    pub fn pools(&self) -> [&Pool; 2] {
        self.shelves.each_ref().map(|shelf| &shelf.pool)
    }

    /// Pieces and tile meshes built so far.
    pub fn builds(&self) -> u64 {
        self.builds
    }

    /// The job that filled a piece's slot, if it has one.
    pub fn job_of(&self, piece: Piece) -> Option<&Job> {
        self.shelves[usize::from(piece.is_tile())].held.get(&ground_of(piece))
    }

    /// Waits for the GPU and reads a piece's slot.
    pub fn read(&self, piece: Piece) -> Result<SlotContents, Problem> {
        let missing =
            || Problem::error(format!("{piece} is not resident"), "read a resident piece");
        self.pools()[usize::from(piece.is_tile())]
            .read(self.job_of(piece).ok_or_else(missing)?.slot)
    }
}

/// The shape and capacity of both pools.
fn pools_for(preset: &Preset, builder: &Builder) -> [(SlotShape, u32); 2] {
    let shape = |resolution, level| SlotShape {
        resolution,
        texels: preset.pool.detail_texels,
        sites: builder.slot_sites(level),
    };
    let (rings, tile_level) = (&preset.rings, Layout::of(preset).level(Piece::Tile { x: 0, z: 0 }));
    let (resolution, tiles) = match preset.scheme {
        Scheme::Quadtree => (preset.quadtree.resolution, 0),
        Scheme::Rings => (
            rings.lod_resolutions.into_iter().fold(2, u32::max),
            (2 * rings.tile_radius + 1).pow(2),
        ),
    };
    [(shape(resolution, 0), preset.pool.slots), (shape(rings.tile_resolution, tile_level), tiles)]
}
