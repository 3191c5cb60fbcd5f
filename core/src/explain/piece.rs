//! Reasons and history for a node, chunk or tile.

use glam::DVec2;

use super::{Fate, Moment, QueueRow, queue};
use crate::plan::{Node, Piece, Side};
use crate::preset::TileFallback;
use crate::replay::{Frame, Replay};
use crate::stream::{Change, Ground};
use crate::units::{count, counted, number};

/// The piece to inspect for a point of the ground: what is wanted there, else what is shown.
pub fn piece_at(frame: &Frame, point: DVec2) -> Option<Piece> {
    if let Some(tree) = frame.streamer.tree() {
        return tree.deepest_at(point).map(|node| node.piece());
    }
    let (x, z) = frame.streamer.layout().chunk_at(point);
    let wanted = frame
        .streamer
        .wanted()
        .into_iter()
        .find(|piece| piece.is_same_ground(Piece::Chunk { x, z, lod: 0 }));
    let tile = Some(frame.streamer.layout().tile_of(x, z).0)
        .filter(|tile| frame.streamer.loaded_tiles().contains(tile));
    wanted.or(frame.streamer.shown_at(point)).or(tile)
}

/// Why a piece is wanted or not, resident or not, and how good it looks, as sentences.
pub fn piece(replay: &Replay, frame: &Frame, piece: Piece) -> Vec<String> {
    let streamer = &frame.streamer;
    let mut reasons = match (piece, streamer.tree()) {
        (Piece::Node { .. }, Some(tree)) => match tree.covering(piece) {
            Some(node) if node.piece() == piece => node_reasons(replay, node, tree.selected_at()),
            Some(leaf) => vec![format!("Not wanted: it lies under the leaf {}.", leaf.piece())],
            None => vec!["Not wanted: its root is outside the 3 x 3 around the focus.".into()],
        },
        (Piece::Chunk { x, z, .. }, None) => vec![chunk_reason(replay, frame, x, z)],
        (Piece::Tile { .. }, None) => vec![tile_reason(replay, frame, piece)],
        _ => {
            return vec![format!(
                "Only planned: the {} scheme streams the terrain.",
                replay.preset.scheme
            )];
        }
    };
    let waiting = queue(replay, frame).waiting;
    if let Some(ahead) = waiting.iter().position(|row| row.piece.is_same_ground(piece)) {
        reasons.push(wait_reason(replay, frame, &waiting[ahead], ahead));
    }
    let resident = streamer.resident().into_iter().find(|other| other.is_same_ground(piece));
    let (gauge, layout) = (frame.gauge(replay.world()), streamer.layout());
    let shown = resident.unwrap_or(piece);
    match gauge.error_of(shown, frame.eye) {
        Some((metres, pixels)) => {
            let triangles = count(layout.triangles(shown));
            let at_lod = if let Piece::Chunk { lod, .. } = shown {
                format!(" at LOD {lod}")
            } else {
                String::new()
            };
            let finest = if layout.level(shown) == 0 {
                " It is the finest level, so pixel error leaves it out."
            } else {
                ""
            };
            reasons.push(format!(
                "Drawn{at_lod}: {triangles} triangles, up to {} m off the terrain, which is {} px from the eye.{finest}",
                number(metres), number(pixels)
            ));
        }
        None if resident.is_some() => reasons.push(
            "Resident but not drawn: a node above it shows until its siblings are ready.".into(),
        ),
        None => reasons.push(match streamer.shown_at(layout.square(piece).centre()) {
            Some(other) => format!("Not drawn: {other} shows at its centre."),
            None => "Not drawn, and nothing else shows at its centre.".into(),
        }),
    }
    if let Some(seam) = gauge.seams().iter().find(|seam| seam.pieces.contains(&shown)) {
        let (other, skirt) =
            (seam.pieces[usize::from(seam.pieces[0] == shown)], layout.skirt_drop(shown));
        let verdict = if seam.gap_m > skirt { "a crack, past" } else { "covered by" };
        reasons.push(format!(
            "Widest seam: {} m, with {other}; {verdict} the {} m skirt.",
            number(seam.gap_m),
            number(skirt)
        ));
    }
    reasons
}

fn node_reasons(replay: &Replay, node: Node<'_>, selected_at: DVec2) -> Vec<String> {
    let policy = &replay.preset.quadtree;
    let describe = |node: Node<'_>| {
        let (distance, merge) =
            (selected_at.distance(node.square().centre()), node.split_distances().1);
        (
            number(distance),
            format!("{} m x {}", number(node.square().size), policy.split_ratio),
            number(merge),
        )
    };
    let (distance, rule, merge) = describe(node);
    let mut reasons = vec![match node.is_leaf() {
        true if node.depth() == policy.max_depth => {
            "Wanted: a leaf at the greatest depth, so it cannot split.".into()
        }
        true => format!("Wanted: a leaf, as the centre is {distance} m away, not under {rule}."),
        false if node.is_held() => format!(
            "Held split by hysteresis: the centre is {distance} m away, past {rule}. It merges past {merge} m."
        ),
        false => format!(
            "Split: the centre is {distance} m away, under {rule}. It merges past {merge} m."
        ),
    }];
    reasons.extend(node.parent().map(|parent| {
        let ((distance, rule, merge), held) = (describe(parent), parent.is_held());
        let why = if held {
            format!("held split by hysteresis, {distance} m away")
        } else {
            format!("split: {distance} m away, under {rule}")
        };
        format!("Its parent {} is {why}. It merges past {merge} m.", parent.piece())
    }));
    let neighbour = |(name, side)| {
        format!(
            "{name} {}",
            node.neighbour(side).map_or("none".into(), |other| other.piece().to_string())
        )
    };
    let neighbours: Vec<String> =
        ["north", "east", "south", "west"].into_iter().zip(Side::ALL).map(neighbour).collect();
    reasons.push(format!("Neighbours: {}.", neighbours.join(", ")));
    reasons
}

fn chunk_reason(replay: &Replay, frame: &Frame, x: i32, z: i32) -> String {
    let (rings, layout, focus) =
        (&replay.preset.rings, frame.streamer.layout(), frame.streamer.seen_focus());
    let centre = layout.square(Piece::Chunk { x, z, lod: 0 }).centre();
    let (distance, radii) = (number(focus.distance(centre)), rings.radii().map(f64::abs));
    let ring = |lod: usize| {
        format!(
            "the LOD {lod} radius of {} chunks ({} m)",
            number(radii[lod]),
            number(radii[lod] * rings.chunk_size)
        )
    };
    match crate::plan::lod_at(rings, focus, centre) {
        _ if !rings.enabled => "Not wanted: chunk LODs are turned off.".into(),
        _ if !replay.world().terrain.is_populated(centre) => {
            "Not populated: its centre is off the terrain, or on a void.".into()
        }
        _ if !frame.streamer.loaded_tiles().contains(&layout.tile_of(x, z).0) => {
            "Not wanted: its tile is not loaded.".into()
        }
        Some(0) => format!("Wants LOD 0: the centre is {distance} m away, within {}.", ring(0)),
        Some(lod) => format!(
            "Wants LOD {lod}: the centre is {distance} m away, past {} and within {}.",
            ring(usize::from(lod) - 1),
            ring(lod.into())
        ),
        None => format!("Not wanted: the centre is {distance} m away, past {}.", ring(2)),
    }
}

fn tile_reason(replay: &Replay, frame: &Frame, tile: Piece) -> String {
    let (streamer, preset) = (&frame.streamer, &replay.preset);
    let in_tile = |piece: &Piece| matches!(*piece, Piece::Chunk { x, z, .. } if streamer.layout().tile_of(x, z).0 == tile);
    let wanted = counted(streamer.wanted().iter().filter(|piece| in_tile(piece)).count(), "chunk");
    if !streamer.loaded_tiles().contains(&tile) {
        format!(
            "Not loaded: it is more than {} from the focus's tile.",
            counted(preset.rings.tile_radius, "tile")
        )
    } else if !streamer.built_tiles().contains(&tile) {
        format!(
            "Loaded, and its mesh waits: tiles are built nearest first, {} a frame.",
            preset.queue.tile_ops_per_frame
        )
    } else if preset.rings.tile_fallback == TileFallback::Exclusive
        && !streamer.drawn_tiles().contains(&tile)
    {
        format!("Built but hidden: it wants {wanted}, and the fallback is exclusive.")
    } else {
        format!("Loaded: it wants {wanted}, and its mesh shows wherever none is resident.")
    }
}

fn wait_reason(replay: &Replay, frame: &Frame, row: &QueueRow, ahead: usize) -> String {
    let what = if row.is_remove {
        "Waiting to be removed".into()
    } else {
        format!("Waiting {}", counted(row.wait_frames, "frame"))
    };
    let why = if frame.streamer.totals().waited_for_slot && row.from_lod.is_none() {
        format!("all {} slots are in use", count(replay.preset.pool.slots))
    } else {
        let verb = if ahead == 1 { "is" } else { "are" };
        format!(
            "{} {verb} ahead, at {} a frame",
            counted(ahead, "request"),
            replay.preset.queue.ops_per_frame
        )
    };
    let fate = match row.fate {
        Fate::Served(frame) => format!("It is served on frame {frame}"),
        Fate::Dropped(frame) => format!("It is dropped unserved on frame {frame}"),
        Fate::Never => "It still waits when the route ends".into(),
    };
    format!("{what}: {why}. {fate}.")
}

/// Everything that happens to a piece's ground along the route.
pub fn piece_history(replay: &Replay, piece: Piece) -> Vec<Moment> {
    let mut asked_on = 0;
    let events = replay.streaming.events.iter().filter(|event| event.piece.is_same_ground(piece));
    let moments = events.filter_map(|event| {
        let at_lod = if let Piece::Chunk { lod, .. } = event.piece {
            format!(" at LOD {lod}")
        } else {
            String::new()
        };
        let text = match event.change {
            Change::Requested => {
                asked_on = event.frame;
                format!("Requested{at_lod}")
            }
            Change::Created if asked_on == event.frame => format!("Built{at_lod} at once"),
            Change::Created => {
                format!("Built{at_lod} after {}", counted(event.frame - asked_on, "frame"))
            }
            Change::Cancelled => format!("Request{at_lod} dropped"),
            Change::Released => "Released".into(),
            Change::Reused | Change::Kept => "Wanted again while still resident".into(),
            Change::Replaced => return None,
        };
        Some(Moment { frame: event.frame, text })
    });
    moments.collect()
}
