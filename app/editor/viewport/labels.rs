//! The words of the overlays: queue ranks, and what became of each body on the ray.

use eframe::egui::{Color32, Rect, Stroke, Vec2};
use glam::Vec3Swizzles;
use lodscope_core::units;
use lodscope_gpu::colors;

use super::marks::Marks;
use super::projection::Projection;
use crate::editor::runs::backlog::{Backlog, ranked};
use crate::editor::state::Shown;
use crate::editor::widgets::theme::{self, colour};

const NUMBERED_REQUESTS: usize = 12;
const FLYING_M: f64 = 20.0;
const LINGER_S: f64 = 3.0;
const LABELLED_BODIES: usize = 8;

/// The player is too small to see from afar, so a dot stands in.
pub fn paint_focus(marks: &mut Marks, projection: &Projection, shown: Shown) {
    let focus = shown.frame.pose.focus;
    if let Some(place) = projection.project(focus) {
        // A plumb line shows which ground a flying focus is over.
        let ground = projection.world.terrain.ground_at(focus.xz());
        if focus.y - ground.y > FLYING_M {
            let ends = [Some(place), projection.project(ground)];
            marks.path(&ends, Stroke::new(1.0, Color32::WHITE), true);
        }
        marks.painter.circle(place, 5.0, colour(colors::FOCUS), (2.0, colour(colors::INK)));
        marks.colors.extend(projection.rect.contains(place).then_some(colors::FOCUS));
        marks.reserve(Rect::from_center_size(place, Vec2::splat(12.0)));
    }
}

pub fn paint_occluders(marks: &mut Marks, projection: &Projection, shown: Shown) {
    let (frame, world) = (shown.frame, projection.world);
    for crossing in frame.sightline.crossings.iter().take(LABELLED_BODIES) {
        let obstacle = crossing.obstacle;
        let cast = frame.occlusion.hits.iter().position(|&hit| hit == obstacle);
        let cast = cast.map_or(String::new(), |cast| format!("{} · ", cast + 1));
        let (fate, edge) =
            match frame.occlusion.blockers.iter().find(|blocker| blocker.obstacle == obstacle) {
                Some(blocker) => (blocker.reason.label().to_owned(), colour(colors::BLOCKED)),
                None => (
                    format!("faded to {}", units::number(frame.occlusion.alpha_of(obstacle))),
                    colour(colors::FADED),
                ),
            };
        if let Some(point) = projection
            .project(frame.pose.eye.lerp(frame.pose.focus, crossing.along))
            .or(projection.project(frame.pose.focus))
        {
            marks.callout(point, &format!("{cast}{}: {fate}", world.name_of(obstacle)), edge);
        }
    }
    if let Some((obstacle, point)) = frame
        .sightline
        .inside
        .zip(projection.project(frame.pose.eye).or(projection.project(frame.pose.focus)))
    {
        marks.callout(
            point,
            &format!("The eye is inside {}", world.name_of(obstacle)),
            colour(colors::BLOCKED),
        );
    }
}

/// Numbers the first creates as the Queue tab does. A burst's numbers linger, then fade.
pub fn paint_ranks(
    marks: &mut Marks,
    projection: &Projection,
    shown: Shown,
    backlog: &mut Backlog,
) {
    let (queue, frame) = backlog.at(shown);
    let age_s = f64::from(shown.frame.index - frame) / shown.run.course.track.fps;
    let opacity = (LINGER_S - age_s).clamp(0.0, 1.0) as f32;
    if opacity == 0.0 {
        return;
    }
    marks.painter.set_opacity(opacity);
    for (rank, row) in ranked(queue).filter(|(_, row)| !row.entry.is_remove).take(NUMBERED_REQUESTS)
    {
        let is_waiting = frame == shown.frame.index && rank > queue.served.len();
        let place = projection.project_ground(row.entry.mesh.rect.centre());
        let edge = if is_waiting { theme::WARNING } else { theme::MUTED };
        // Where pieces are small, a number steps aside instead of being left out.
        let nudges = [
            Vec2::ZERO,
            Vec2::UP,
            Vec2::LEFT,
            Vec2::DOWN,
            Vec2::RIGHT,
            Vec2::new(-1.0, -1.0),
            Vec2::new(-1.0, 1.0),
        ];
        let Some(place) = place else { continue };
        if let Some(rect) =
            marks.label(nudges.map(|nudge| place + 14.0 * nudge), &rank.to_string(), edge)
            && !rect.contains(place)
        {
            marks.painter.line_segment([place, rect.clamp(place)], (1.0, Color32::WHITE));
        }
    }
    marks.painter.set_opacity(1.0);
}
