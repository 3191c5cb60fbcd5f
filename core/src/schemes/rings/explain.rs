//! Why a chunk wants its LOD, and why a tile's mesh shows or not.

use super::spans::{chunk_centre, held_lod};
use super::tile_of;
use super::tiles::Tiles;
use crate::preset::{Preset, RingPolicy};
use crate::streaming::{Drawn, Ground, PieceId, View};
use crate::units::{counted, number};

pub(super) fn chunk(
    rings: &RingPolicy,
    tiles: &Tiles,
    PieceId { x, z, .. }: PieceId,
    view: &View,
    ground: &dyn Ground,
) -> String {
    let centre = chunk_centre(rings, x, z);
    let (squared, radii) = (view.distance_squared(centre), rings.radii().map(f64::abs));
    let from =
        if squared < view.focus.distance_squared(centre) { "from the point ahead" } else { "away" };
    let centre_is = format!("the centre is {} m {from}", number(squared.sqrt()));
    let ring = |lod: u8| {
        let radius = radii[usize::from(lod)];
        let metres = number(radius * rings.chunk_size);
        format!("the LOD {lod} radius of {} chunks ({metres} m)", number(radius))
    };
    match tiles.cell(x, z).wanted {
        _ if !rings.enabled => "Not wanted: chunk LODs are turned off.".into(),
        _ if !ground.is_populated(centre) => {
            "Not populated: its centre is off the terrain, or on a void.".into()
        }
        _ if !tiles.is_loaded(tile_of(rings, x, z).0) => {
            "Not wanted: its tile is not loaded.".into()
        }
        Some(lod) if held_lod(rings, squared, None) != Some(lod) => format!(
            "Held at LOD {lod} by hysteresis: {centre_is}, past {}. It lets go past {} m.",
            ring(lod),
            number((radii[usize::from(lod)] + rings.hysteresis_chunks) * rings.chunk_size)
        ),
        Some(0) => format!("Wants LOD 0: {centre_is}, within {}.", ring(0)),
        Some(lod) => {
            format!(
                "Wants LOD {lod}: {centre_is}, past {} and within {}.",
                ring(lod - 1),
                ring(lod)
            )
        }
        None => format!("Not wanted: {centre_is}, past {}.", ring(2)),
    }
}

pub(super) fn tile(preset: &Preset, tiles: &Tiles, tile: PieceId) -> String {
    let in_tile = |chunk: &PieceId| tile_of(&preset.rings, chunk.x, chunk.z).0 == tile;
    let wanted = counted(tiles.chunks(|cell| cell.wanted).filter(in_tile).count(), "chunk");
    match tiles.built().find(|&(built, _)| built == tile) {
        _ if !tiles.is_loaded(tile) => format!(
            "Not loaded: it is more than {} from the focus's tile.",
            counted(preset.rings.tile_radius, "tile")
        ),
        None => format!(
            "Loaded, and its mesh waits: tiles are built nearest first, {} a frame.",
            preset.queue.tile_ops_per_frame
        ),
        Some((_, Drawn::No)) => {
            format!("Built but hidden: it wants {wanted}, and the fallback is exclusive.")
        }
        Some(_) => {
            format!("Loaded: it wants {wanted}, and its mesh shows wherever none is resident.")
        }
    }
}
