//! The sentences of a finding. They name things as the user's files do.

use glam::Vec3Swizzles;

use super::Summary;
use super::detect::wait_limit;
use super::finding::{Bottleneck, Cause, Episode};
use crate::plan::Piece;
use crate::preset::{RingPolicy, Scheme};
use crate::replay::{Reason, Replay};
use crate::units::{amount, count, counted, number};
use crate::world::bodies::Obstacle;

pub(super) fn message(cause: Cause, worst: &Episode, replay: &Replay, summary: &Summary) -> String {
    let (preset, track, at) = (&replay.preset, &replay.course.track, worst.worst_frame as usize);
    let totals = &replay.streaming.at(worst.worst_frame).totals;
    let piece = worst.piece.map(|piece| piece.to_string()).unwrap_or_default();
    let obstacle = named(worst.obstacle, replay);
    let (severity, slots) = (number(worst.severity), count(preset.pool.slots));
    let because = |bottleneck: Bottleneck| match bottleneck {
        Bottleneck::Pool => format!("all {slots} slots are in use"),
        Bottleneck::ExclusiveTiles => {
            "an exclusive tile hides its mesh as soon as it wants one chunk".into()
        }
        Bottleneck::Budget if totals.queue_length == 0 => {
            format!("tile meshes are built at only {} a frame", preset.queue.tile_ops_per_frame)
        }
        Bottleneck::Budget => format!(
            "{} waiting, served nearest first at {} a frame",
            counted(totals.queue_length, "request")
                + if totals.queue_length == 1 { " is" } else { " are" },
            count(preset.queue.ops_per_frame)
        ),
    };
    match cause {
        Cause::PoolFull => {
            let is_stalled = replay.streaming.at(replay.frames() - 1).totals.waited_for_slot;
            let end = if is_stalled {
                " Streaming has stalled: nothing frees a slot, so it never finishes."
            } else {
                ""
            };
            format!(
                "All {slots} slots are in use, with up to {} waiting.{end}",
                counted(totals.queue_length, "request")
            )
        }
        Cause::Hole(bottleneck) => {
            let distance = track.focus[at].xz().distance(worst.place.xz());
            let place = if distance == 0.0 {
                "under".into()
            } else {
                format!("{} m from", number(distance))
            };
            let area = number(totals.hole_area);
            format!(
                "Ground is missing {place} the focus, {area} m² in all: {}.",
                because(bottleneck)
            )
        }
        Cause::Crack => {
            let (open, distance) =
                (worst.severity - preset.skirt_drop(), track.eye[at].distance(worst.place));
            let pixels =
                open * replay.world().scene().camera.pixels_per_metre() / distance.max(1.0);
            format!(
                "Two levels meet with a {severity} m gap, and the skirt is {} m. The crack is {} px tall, {} m from the eye.",
                number(preset.skirt_drop()),
                number(pixels),
                number(distance)
            )
        }
        Cause::Hidden(reason, _) => {
            format!("The focus is hidden by {obstacle}: {}.", why_opaque(reason, worst, replay))
        }
        Cause::Unreadable(reason, _) => format!(
            "{severity} of 8 points on the ground {} m from the focus are hidden, one by {obstacle}: {}.",
            number(preset.targets.readability_radius),
            why_opaque(reason, worst, replay)
        ),
        Cause::CameraInside(Obstacle::Terrain) => {
            format!("The eye goes up to {severity} m under the terrain.")
        }
        Cause::CameraInside(_) => format!(
            "The eye is inside {obstacle}. A cast that starts in a body does not hit it, so it never fades."
        ),
        Cause::Starvation(bottleneck) => format!(
            "{piece} waits {}, past the {} allowed: {}.",
            amount(worst.severity, "frames"),
            number(wait_limit(preset, track.fps)),
            because(bottleneck)
        ),
        Cause::Thrash => {
            let why = match preset.scheme {
                Scheme::Rings => "rings have no hysteresis".into(),
                Scheme::Quadtree => format!(
                    "an unsplit multiplier of {} does not hold the split",
                    preset.quadtree.unsplit_multiplier
                ),
            };
            format!(
                "{piece} is rebuilt {severity} times within 5 s ({} in all): the focus goes back and forth over a border, and {why}.",
                counted(summary.rebuilds, "rebuild")
            )
        }
        Cause::Flicker => {
            format!("{obstacle} fades {severity} times within 1 s, as the ray grazes its edge.")
        }
        Cause::Precision => format!(
            "The focus is {} km from the origin on one axis, where a 32-bit float steps by {} cm.",
            number(worst.place.abs().max_element() / 1000.0),
            number(worst.severity * 100.0)
        ),
        Cause::Reversal => format!(
            "{piece} is wanted again before the swap that replaces it has finished. Simple runtimes leak meshes here."
        ),
        Cause::OccluderCount => format!(
            "Up to {severity} bodies are faded at once; the policy warns at {}.",
            preset.occlusion.occluder_count_log_threshold
        ),
        Cause::DepthJump => format!(
            "Leaf {piece} borders a leaf {severity} levels coarser. Skirts allow it; stitched edges need one level at most."
        ),
    }
}

fn named(obstacle: Option<Obstacle>, replay: &Replay) -> String {
    match obstacle {
        Some(body @ Obstacle::Body(_)) => format!("`{}`", replay.world().name_of(body)),
        _ => "the terrain".into(),
    }
}

fn why_opaque(reason: Reason, worst: &Episode, replay: &Replay) -> String {
    reason.explain(
        worst.obstacle.unwrap_or(Obstacle::Terrain),
        &replay.preset.occlusion,
        replay.world(),
    )
}

pub(super) fn skirt_key(scheme: Scheme) -> String {
    format!("{scheme}.skirt_drop")
}

/// The setting to change and which way, before any value is known.
pub(super) fn advice(cause: Cause, worst: &Episode, replay: &Replay) -> (String, String) {
    let (preset, obstacle) = (&replay.preset, named(worst.obstacle, replay));
    let raise = |key: &str| (key.to_owned(), format!("Raise `{key}`."));
    let say = |key: &str, advice: &str| (key.to_owned(), advice.to_owned());
    let of_body = |key: &str| match worst.obstacle {
        Some(Obstacle::Body(index)) => format!("body.{index}.{key}"),
        _ => key.to_owned(),
    };
    let move_camera = |key: &str| match replay.course.track.has_own_eye {
        true => say(
            key,
            &format!(
                "The route records its own eye, so keep the game's camera clear of {obstacle}."
            ),
        ),
        false => say(key, &format!("Change `{key}`, or have the game's camera avoid {obstacle}.")),
    };
    match cause {
        Cause::PoolFull | Cause::Hole(Bottleneck::Pool) | Cause::Starvation(Bottleneck::Pool) => {
            raise("pool.slots")
        }
        Cause::Hole(Bottleneck::ExclusiveTiles) => say(
            "rings.tile_fallback",
            "Use the underlay, or widen the outer ring past `targets.hole_radius`.",
        ),
        Cause::Hole(_) => say(
            "queue.ops_per_frame",
            "Raise the `[queue]` budgets, or put a loading screen on the route here.",
        ),
        Cause::Starvation(_) => raise("queue.ops_per_frame"),
        Cause::Crack => raise(&skirt_key(preset.scheme)),
        Cause::Thrash | Cause::Reversal => match worst.piece {
            Some(Piece::Chunk { lod, .. }) => say(
                &RingPolicy::radius_key(lod.into()),
                "Move this ring off the place where players linger, or replan less often.",
            ),
            _ => raise("quadtree.unsplit_multiplier"),
        },
        Cause::DepthJump => raise("quadtree.split_ratio"),
        Cause::Flicker => raise("occlusion.restore_delay_frames"),
        Cause::OccluderCount => say(
            "occlusion.occluder_count_log_threshold",
            "Thin out the bodies here, or raise the threshold.",
        ),
        Cause::Precision => say(
            "terrain.center",
            "Move the terrain and route to within 131 km of the origin, or use a floating origin in the game.",
        ),
        Cause::CameraInside(_) => move_camera("camera.pitch_degrees"),
        Cause::Hidden(reason, _) | Cause::Unreadable(reason, _) => match reason {
            Reason::Terrain | Reason::OffTheRay => move_camera("camera.pitch_degrees"),
            Reason::PolicyOff => {
                say("occlusion.enabled", "Enable the policy, with a `fade_alpha` from 0 to 1.")
            }
            Reason::MaskedOut => {
                say("occlusion.occluder_collision_mask", "Add the body's layer to the mask.")
            }
            Reason::Untagged => {
                say(&of_body("groups"), &format!("Add {obstacle} to the occluder group."))
            }
            Reason::PastCastDepth => raise("occlusion.max_occluder_cast_depth"),
            Reason::Shader => say(
                &of_body("material"),
                &format!("Give {obstacle} a standard material, or fade it in its shader."),
            ),
            Reason::TooOpaque => {
                say("occlusion.fade_alpha", "Lower `occlusion.fade_alpha` below 0.9.")
            }
            Reason::StillFading => {
                say("occlusion.fade_seconds", "Shorten `occlusion.fade_seconds`.")
            }
        },
    }
}
