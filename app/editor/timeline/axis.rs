//! The stretch of the route that every plot shows.

use std::ops::Range;

use eframe::egui::{CursorIcon, PointerButton, Rangef, Response, Ui};

use crate::editor::state::ViewState;

const FEWEST_FRAMES: f64 = 12.0;

#[derive(Default)]
pub struct Axis {
    last_frame: f64,
    first: f64,
    /// None shows the whole route, however long it becomes.
    zoomed_span: Option<f64>,
    playhead: usize,
}

impl Axis {
    /// Fits the route, and turns the page when the playhead moves out of sight.
    pub fn follow(&mut self, frames: u32, playhead: usize) {
        self.last_frame = f64::from(frames - 1).max(1.0);
        self.zoomed_span = self.zoomed_span.filter(|&span| span < self.last_frame);
        if std::mem::replace(&mut self.playhead, playhead) != playhead
            && !self.contains(playhead as f64)
        {
            self.first = playhead as f64 - 0.2 * self.span();
        }
        self.first = self.first.clamp(0.0, self.last_frame - self.span());
    }

    pub fn is_zoomed(&self) -> bool {
        self.zoomed_span.is_some()
    }

    pub fn show_all(&mut self) {
        (self.first, self.zoomed_span) = (0.0, None);
    }

    pub fn span(&self) -> f64 {
        self.zoomed_span.unwrap_or(self.last_frame)
    }

    pub fn bounds(&self) -> [f64; 2] {
        [self.first, self.first + self.span()]
    }

    pub fn contains(&self, frame: f64) -> bool {
        (self.first..=self.first + self.span()).contains(&frame)
    }

    /// The frames to plot, with one past each edge.
    pub fn frames(&self) -> Range<usize> {
        self.first as usize..(self.first + self.span()).ceil() as usize + 1
    }

    pub fn x_of(&self, frame: f64, width: Rangef) -> f32 {
        width.min + ((frame - self.first) / self.span()) as f32 * width.span()
    }

    pub fn frame_at(&self, x: f32, width: Rangef) -> usize {
        let share = f64::from((x - width.min) / width.span()).clamp(0.0, 1.0);
        (self.first + share * self.span()).round() as usize
    }

    /// The primary button scrubs, the wheel zooms, and the other buttons pan.
    pub fn interact(&mut self, ui: &Ui, response: &Response, view: &mut ViewState) {
        let width = response.rect.x_range();
        let frames_per_point = self.span() / f64::from(width.span().max(1.0));
        if response.dragged_by(PointerButton::Secondary)
            || response.dragged_by(PointerButton::Middle)
        {
            self.first -= f64::from(response.drag_delta().x) * frames_per_point;
            ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
        } else if let Some(pointer) = response.interact_pointer_pos()
            && (response.clicked() || ui.input(|input| input.pointer.primary_down()))
        {
            (view.playhead, view.playing) = (self.frame_at(pointer.x, width), false);
        }
        if let Some(pointer) = response.hover_pos() {
            let (scroll, pinch) =
                ui.input(|input| (input.smooth_scroll_delta(), input.zoom_delta()));
            let zoom = f64::from((-scroll.y * 0.005).exp() / pinch);
            if zoom != 1.0 {
                let span = (self.span() * zoom).max(FEWEST_FRAMES).min(self.last_frame);
                self.first +=
                    (self.span() - span) * f64::from((pointer.x - width.min) / width.span());
                self.zoomed_span = Some(span);
            }
            self.first -= f64::from(scroll.x) * frames_per_point;
        }
        self.first = self.first.clamp(0.0, self.last_frame - self.span());
    }
}
