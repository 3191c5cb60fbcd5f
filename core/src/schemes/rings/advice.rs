//! What is wrong with the rings' settings, and what may cure their faults.

use std::f64::consts::FRAC_1_SQRT_2;

use crate::preset::{Preset, RingPolicy, TileFallback};
use crate::settings::warning_at;
use crate::streaming::scheme::{Fault, Lever};
use crate::units::number;
use crate::{Problem, limits};

pub(super) fn warnings(policy: &RingPolicy) -> Vec<Problem> {
    let (radii, mut warnings, mut widest_inside) = (policy.radii(), Vec::new(), None);
    for (lod, radius) in radii.into_iter().enumerate() {
        let key = RingPolicy::radius_key(lod);
        if radius < 0.0 {
            let complaint = format!("is negative, and acts as {}", -radius);
            warnings.push(warning_at(&key, complaint, "remove the sign"));
        }
        match widest_inside.filter(|&inside| radius.abs() <= inside) {
            Some(inside) => warnings.push(warning_at(
                &key,
                format!("is {radius}, not past the {inside} inside it, so LOD {lod} never shows"),
                "make the radii increase from LOD 0 to LOD 2",
            )),
            None => widest_inside = Some(radius.abs()),
        }
    }
    let (outer, reach) = (policy.outer_radius(), policy.loaded_reach_chunks());
    if outer > reach {
        let lod = radii.iter().position(|radius| radius.abs() == outer).unwrap_or(2);
        let tiles = (outer / f64::from(policy.chunks_per_tile)).ceil();
        warnings.push(warning_at(
            &RingPolicy::radius_key(lod),
            format!("reaches {outer} chunks, past the {reach} that the loaded tiles always cover"),
            format!("lower it to {reach}, or raise `tile_radius` to {tiles}"),
        ));
    }
    warnings
}

pub(super) fn notes(preset: &Preset) -> Vec<Problem> {
    let (policy, hole_radius, mut notes) = (&preset.rings, preset.targets.hole_radius, vec![]);
    let reach = policy.loaded_reach_chunks() * policy.chunk_size;
    if reach < hole_radius {
        let message = format!(
            "the loaded tiles end {} to {} m from the focus, inside the `hole_radius` of {} m; ground past there is missing, and counts as no hole",
            number(reach),
            number(reach + policy.tile_size()),
            number(hole_radius)
        );
        let tiles = (hole_radius / policy.tile_size()).ceil();
        let fix = format!(
            "raise `tile_radius` to {tiles}, or lower `hole_radius` to {}",
            number(reach.floor())
        );
        notes.push(Problem::note(message, fix).at_key("rings.tile_radius"));
    }
    let finest = policy.lod0_radius_chunks.abs();
    if policy.enabled && finest < FRAC_1_SQRT_2 {
        let message = format!(
            "the LOD 0 radius of {finest} chunks does not reach a chunk's corner, so the focus is not always on the finest ground"
        );
        notes.push(
            Problem::note(message, "raise it to 0.75 or more").at_key(RingPolicy::radius_key(0)),
        );
    }
    notes
}

pub(super) fn cause_of(fault: Fault, policy: &RingPolicy) -> Option<String> {
    match fault {
        Fault::Thrash => Some(format!(
            "the focus goes back and forth over a border, and {}",
            match policy.hysteresis_chunks {
                0.0 => "rings have no hysteresis".into(),
                slack => format!("a hysteresis of {slack} chunks does not hold the LOD"),
            }
        )),
        Fault::Hole if policy.tile_fallback == TileFallback::Exclusive => {
            Some("an exclusive tile hides its mesh as soon as it wants one chunk".into())
        }
        _ => None,
    }
}

pub(super) fn levers(fault: Fault, policy: &RingPolicy) -> Vec<Lever> {
    match fault {
        Fault::Thrash => vec![
            Lever::steps("rings.hysteresis_chunks", 16.0, 20),
            // No hysteresis holds the chunks of a tile that is dropped.
            Lever::count("rings.tile_radius", (policy.tile_radius + 2).min(16)),
            Lever::count("pool.cache_pieces", limits::SLOTS),
        ],
        Fault::Hole if policy.tile_fallback == TileFallback::Exclusive => {
            vec![Lever::one_of("rings.tile_fallback", [TileFallback::Underlay.word()])]
        }
        _ => Vec::new(),
    }
}
