//! Outlines the meshes that only the game draws, or only the preset.

use eframe::egui::Stroke;
use glam::DVec2;
use lodscope_core::analysis::diff::Diff;
use lodscope_gpu::palette::DIFFERENCES;

use super::marks::Marks;
use super::projection::Projection;
use crate::editor::widgets::theme;

/// More would hide the ground.
const MOST_LIT: usize = 300;
const POINTS_A_SIDE: usize = 8;

pub fn paint(marks: &Marks, projection: &Projection, diff: &Diff, frame: u32) {
    let corners = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y, DVec2::ZERO, DVec2::X];
    for mismatch in diff.mismatches_on(frame).take(MOST_LIT) {
        // Inset, so that both sides show where they share an edge.
        let rect = mismatch.mesh.rect;
        let rect =
            rect.grown(-rect.size.min_element() * if mismatch.is_games { 0.02 } else { 0.05 });
        let outline = (0..=4 * POINTS_A_SIDE).map(|at| {
            let (side, along) =
                (at / POINTS_A_SIDE, (at % POINTS_A_SIDE) as f64 / POINTS_A_SIDE as f64);
            projection
                .project_ground(rect.min + rect.size * corners[side].lerp(corners[side + 1], along))
        });
        let colour = theme::colour(DIFFERENCES[usize::from(!mismatch.is_games)]);
        marks.path(&Vec::from_iter(outline), Stroke::new(2.0, colour), false);
    }
}
