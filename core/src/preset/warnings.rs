//! Settings that can be simulated but should not ship.

use super::{OcclusionPolicy, Preset, QuadtreePolicy, RingPolicy};
use crate::{Problem, units};

pub(super) fn of(preset: &Preset) -> Vec<Problem> {
    let mut warnings = Warnings(Vec::new());
    warnings.quadtree(&preset.quadtree);
    warnings.rings(&preset.rings);
    warnings.occlusion(&preset.occlusion);
    if let Some(needed) = preset.slot_shortfall() {
        let (slots, needed) = (preset.pool.slots, units::count(needed));
        warnings.add(
            "pool.slots",
            format!("is {slots}, but a moving focus needs about {needed}, so streaming can stall"),
            format!("raise it to {needed}, or want fewer pieces"),
        );
    }
    warnings.0
}

struct Warnings(Vec<Problem>);

impl Warnings {
    fn add(&mut self, key: &str, complaint: impl AsRef<str>, fix: impl Into<String>) {
        self.0.push(Problem::warning(format!("`{key}` {}", complaint.as_ref()), fix).at_key(key));
    }

    fn quadtree(&mut self, policy: &QuadtreePolicy) {
        let QuadtreePolicy { min_size, unsplit_multiplier, .. } = *policy;
        if unsplit_multiplier <= 1.0 {
            self.add(
                "quadtree.unsplit_multiplier",
                format!(
                    "is {unsplit_multiplier}, so a step back and forth at a border rebuilds pieces"
                ),
                "raise it above 1; 1.2 is usual",
            );
        }
        if let Some(tile) = policy.game_tile_size.filter(|&tile| tile != min_size) {
            self.add(
                "quadtree.min_size",
                format!("is {min_size} m, so leaves do not line up with the {tile} m game tiles"),
                format!("set it to {tile}, or correct `game_tile_size`"),
            );
        }
    }

    fn rings(&mut self, policy: &RingPolicy) {
        let radii = policy.radii();
        let mut widest_inside = None;
        for (lod, radius) in radii.into_iter().enumerate() {
            let key = RingPolicy::radius_key(lod);
            if radius < 0.0 {
                self.add(&key, format!("is negative, and acts as {}", -radius), "remove the sign");
            }
            match widest_inside.filter(|&inside| radius.abs() <= inside) {
                Some(inside) => self.add(
                    &key,
                    format!(
                        "is {radius}, not past the {inside} inside it, so LOD {lod} never shows"
                    ),
                    "make the radii increase from LOD 0 to LOD 2",
                ),
                None => widest_inside = Some(radius.abs()),
            }
        }
        let (outer, reach) = (widest_inside.unwrap_or(0.0), policy.loaded_reach_chunks());
        if outer > reach {
            let lod = radii.iter().position(|radius| radius.abs() == outer).unwrap_or(2);
            let tiles = (outer / f64::from(policy.chunks_per_tile)).ceil();
            self.add(
                &RingPolicy::radius_key(lod),
                format!(
                    "reaches {outer} chunks, past the {reach} that the loaded tiles always cover"
                ),
                format!("lower it to {reach}, or raise `tile_radius` to {tiles}"),
            );
        }
    }

    fn occlusion(&mut self, policy: &OcclusionPolicy) {
        let alpha = policy.fade_alpha;
        if !(0.0..=1.0).contains(&alpha) {
            let effect = if alpha < 0.0 { "turns fading off" } else { "leaves bodies opaque" };
            self.add(
                "occlusion.fade_alpha",
                format!("is {alpha}, outside 0 to 1, which {effect}"),
                "use a value such as 0.25, or `enabled = false` to turn fading off",
            );
        }
        let blind = [
            ("occluder_collision_mask", "0", policy.occluder_collision_mask == 0),
            ("max_occluder_cast_depth", "0", policy.max_occluder_cast_depth == 0),
            ("occluder_group", "empty", policy.occluder_group.trim().is_empty()),
        ];
        for (name, value, _) in blind.into_iter().filter(|&(.., blind)| blind && policy.enabled) {
            self.add(
                &format!("occlusion.{name}"),
                format!("is {value}, so the enabled policy can hit nothing that fades"),
                "give it a value, or set `enabled = false`",
            );
        }
    }
}
