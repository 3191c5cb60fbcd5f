//! Dragging a ring, or the quadtree's split distance, on the ground.

use std::f64::consts::TAU;

use eframe::egui::{Color32, CursorIcon, Id, PointerButton, Pos2, Response, Stroke, Ui};
use glam::{DVec2, Vec3Swizzles};
use lodscope_core::preset::{Preset, RingPolicy};
use lodscope_core::units;

use super::marks::{Marks, grip_ui};
use super::projection::Projection;
use super::scope::Scope;
use crate::editor::state::Action;
use crate::editor::widgets::theme::level_colour;

const SEGMENTS: u32 = 180;
const GRAB_POINTS: f32 = 6.0;

/// A circle around the focus whose size is a setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Radius {
    Ring(usize),
    /// Within it, nodes split into the finest ones.
    Split,
}

impl Radius {
    /// Its setting's value, and the metres in each unit of that.
    fn setting(self, preset: &Preset) -> (f64, f64) {
        match self {
            Self::Ring(lod) => (preset.rings.radii()[lod].abs(), preset.rings.chunk_size),
            Self::Split => (preset.quadtree.split_ratio, 2.0 * preset.quadtree.min_size),
        }
    }

    fn help(self) -> &'static str {
        match self {
            Self::Ring(_) => "Drag to change this radius",
            Self::Split => "Nodes centred inside split to the finest size. Drag to set the ratio",
        }
    }

    fn name(self) -> String {
        match self {
            Self::Ring(lod) => format!("LOD {lod} ring"),
            Self::Split => "Split distance".to_owned(),
        }
    }

    /// The key and value that make it this long. A ring stops short of its neighbours.
    fn edit(self, preset: &Preset, metres: f64) -> (String, f64) {
        let value = metres / self.setting(preset).1;
        let Self::Ring(lod) = self else {
            return (
                "quadtree.split_ratio".to_owned(),
                ((value * 20.0).round() / 20.0).clamp(0.05, 16.0),
            );
        };
        let radii = preset.rings.radii().map(f64::abs);
        let least = if lod == 0 { 0.0 } else { radii[lod - 1] } + 0.1;
        let most = radii.get(lod + 1).map_or(256.0, |next| next - 0.1);
        let value = if least <= most { value.clamp(least, most) } else { value.min(256.0) };
        (RingPolicy::radius_key(lod), (value * 10.0).round() / 10.0)
    }
}

#[derive(Default)]
pub struct Radii {
    /// What is being dragged, and how far outside it the pointer was when the drag began.
    drag: Option<(Radius, f64)>,
}

impl Radii {
    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    pub fn ui(
        &mut self,
        ui: &Ui,
        picture: &Response,
        shown: &[Radius],
        projection: &Projection,
        marks: &mut Marks,
        scope: &mut Scope,
    ) {
        // A drag runs ahead of the replay. Otherwise the circles are those of the picture.
        let preset = if self.is_dragging() { scope.model.preset } else { &scope.shown.run.preset };
        let (focus, mut labels) = (scope.shown.frame.streamer.seen_focus(), Vec::new());
        let (pointer, origin) =
            ui.input(|input| (input.pointer.latest_pos(), input.pointer.press_origin()));
        let reach_at =
            |pointer: Option<Pos2>| Some(projection.ground(pointer?)?.xz().distance(focus));
        self.drag.take_if(|_| origin.is_none());
        let right = projection.camera.axes()[0].xz();
        for &radius in shown {
            let (value, unit_m) = radius.setting(preset);
            let metres = value * unit_m;
            // Grips fan out over the near half of the circles, so that they do not meet.
            let turn = match radius {
                Radius::Ring(lod) => 1.3 - 0.55 * lod as f64,
                Radius::Split => 2.1,
            };
            let start = right.rotate(DVec2::from_angle(turn));
            let around = |step: u32| {
                focus
                    + start.rotate(DVec2::from_angle(TAU * f64::from(step) / f64::from(SEGMENTS)))
                        * metres
            };
            let circle: Vec<_> =
                (0..=SEGMENTS).map(|step| projection.project_ground(around(step))).collect();
            let is_on_line = |pointer: Pos2| {
                circle.windows(2).any(|ends| {
                    ends[0]
                        .zip(ends[1])
                        .is_some_and(|ends| distance_to_segment(pointer, ends) < GRAB_POINTS)
                })
            };
            let colour = match radius {
                Radius::Ring(lod) => level_colour(lod as u32),
                Radius::Split => Color32::WHITE,
            };
            let text = match radius {
                Radius::Ring(lod) => format!("LOD {lod} · {} m", units::number(metres)),
                Radius::Split => {
                    format!("Split ×{} · {} m", units::number(value), units::number(metres))
                }
            };
            let place = marks.place(circle.iter().flatten().copied(), &text);
            let grip = place.map(|rect| grip_ui(ui, rect, &radius.name()));
            let is_grabbed = grip.as_ref().is_some_and(Response::drag_started)
                || (picture.drag_started_by(PointerButton::Primary)
                    && origin.is_some_and(is_on_line));
            if is_grabbed && self.drag.is_none() {
                self.drag = Some((radius, reach_at(origin).map_or(0.0, |reach| reach - metres)));
            }
            let is_hovered = grip.as_ref().is_some_and(Response::hovered)
                || (!picture.dragged() && picture.hover_pos().is_some_and(is_on_line));
            if self.drag.map_or(is_hovered, |(dragged, _)| dragged == radius) {
                marks.path(&circle, Stroke::new(2.5, colour), false);
                ui.ctx().set_cursor_icon(if self.is_dragging() {
                    CursorIcon::Grabbing
                } else {
                    CursorIcon::Grab
                });
            } else if radius == Radius::Split {
                marks.path(&circle, Stroke::new(1.5, colour), true);
            }
            if let Some(grip) = grip {
                labels.push((grip.rect, text, colour));
                grip.on_hover_text(radius.help());
            }
        }
        labels.iter().for_each(|(rect, text, colour)| marks.paint_label(*rect, text, *colour));
        if let Some((radius, offset)) = self.drag
            && let Some(reach) = reach_at(pointer)
        {
            let (key, value) = radius.edit(preset, reach - offset);
            if value != radius.setting(preset).0 {
                scope.actions.push(Action::SetPresetKey(
                    key,
                    value.into(),
                    Some(Id::unique("radius")),
                ));
            }
        }
    }
}

fn distance_to_segment(point: Pos2, (from, to): (Pos2, Pos2)) -> f32 {
    let along = (point - from).dot(to - from) / (to - from).length_sq().max(f32::EPSILON);
    point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
}
