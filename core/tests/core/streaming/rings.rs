use std::collections::{BTreeMap, BTreeSet};

use lodscope_core::glam::DVec2;
use lodscope_core::plan::{Layout, Piece, TileState, plan_queue, plan_rings};

use super::cases::{Case, rings};
use crate::plain::PlainStreamer;
use crate::seeded;

/// The X and Z of a tile's chunks, by source index.
type Places = BTreeMap<usize, (i32, i32)>;

/// What a game would tell `plan_queue`, by Z and then X.
fn tile_states(
    layout: &Layout,
    resident: &BTreeSet<Piece>,
    wanted: &[Piece],
) -> (Vec<TileState>, Vec<Places>) {
    let mut tiles = BTreeMap::<Piece, (TileState, Places)>::new();
    for (&piece, is_wanted) in
        resident.iter().map(|piece| (piece, false)).chain(wanted.iter().map(|piece| (piece, true)))
    {
        let Piece::Chunk { x, z, lod } = piece else { panic!("{piece} is not a chunk") };
        let (tile, index) = layout.tile_of(x, z);
        let (state, places) = tiles.entry(tile).or_default();
        if is_wanted { &mut state.desired } else { &mut state.current }.insert(index, lod);
        state.chunk_origins.insert(index, layout.square(piece).min);
        state.wants_tile_lod = state.desired.is_empty();
        places.insert(index, (x, z));
    }
    tiles.into_values().unzip()
}

#[test]
fn a_game_built_on_the_planners_agrees_with_the_plain_rules() {
    seeded(150, rings(), |mut case: Case| {
        case.preset.queue.replan_every_frames = 1;
        let (preset, layout) = (&case.preset, Layout::of(&case.preset));
        let (mut plain, mut resident) = (PlainStreamer::new(preset), BTreeSet::new());
        let is_populated = |centre| case.ground.has(centre);
        for focus in case.route() {
            let expected = plain.step(focus, &is_populated);
            let wanted = plan_rings(&preset.rings, focus, is_populated);
            assert_eq!(wanted.iter().copied().collect::<BTreeSet<_>>(), expected.wanted);

            let middle = (focus / preset.rings.tile_size()).floor();
            resident.retain(|&chunk| {
                let tile = (layout.square(chunk).centre() / preset.rings.tile_size()).floor();
                (tile - middle).abs().max_element() <= preset.rings.tile_radius.into()
            });
            let (tiles, places) = tile_states(&layout, &resident, &wanted);
            let mut plan = plan_queue(&tiles, focus);
            let served = plan.drain(
                preset.queue.ops_per_frame as usize,
                preset.pool.slots as usize - resident.len(),
            );

            let piece = |tile: usize, chunk: usize, lod: u8| {
                let (x, z) = places[tile][&chunk];
                Piece::Chunk { x, z, lod }
            };
            let [created, waiting] = [&served, &plan].map(|plan| {
                plan.creates.iter().map(|c| piece(c.tile, c.chunk, c.lod)).collect::<Vec<_>>()
            });
            let [removed, mut leaving] = [&served, &plan].map(|plan| {
                plan.removes
                    .iter()
                    .map(|r| piece(r.tile, r.chunk, tiles[r.tile].current[&r.chunk]))
                    .collect::<Vec<_>>()
            });
            leaving.reverse();
            assert_eq!(
                [&created, &waiting, &leaving],
                [&expected.created, &expected.create_queue, &expected.remove_queue]
            );
            resident.retain(|old| {
                !removed.contains(old) && !created.iter().any(|new| new.is_same_ground(*old))
            });
            resident.extend(created);
            assert_eq!(resident, expected.resident);
        }
    });
}

#[test]
fn a_tile_that_wants_its_tile_lod_removes_every_chunk_and_creates_none() {
    let mut tile = TileState::default();
    (tile.current, tile.desired) = ([(0, 0), (1, 0)].into(), [(0, 0), (2, 1)].into());
    tile.origin = DVec2::new(3.0, 4.0);
    let plan = plan_queue(std::slice::from_ref(&tile), DVec2::ZERO);
    assert_eq!((plan.removes.len(), plan.creates[0].distance_squared), (1, 25.0));
    tile.wants_tile_lod = true;
    let plan = plan_queue(&[tile], DVec2::ZERO);
    assert_eq!((plan.removes.len(), plan.creates.len()), (2, 0));
}
