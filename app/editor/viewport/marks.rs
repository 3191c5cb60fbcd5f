//! Labels, grips and cards that lie over the picture.

use std::sync::Arc;

use eframe::egui::{
    self, Align2, Color32, CursorIcon, FontId, Galley, Layout, Painter, Pos2, Rect, Response,
    Sense, Shape, Stroke, StrokeKind, Ui, UiBuilder, Vec2, vec2,
};

use lodscope_gpu::colors::Color;

use crate::editor::widgets::theme;

/// Dark enough for text over snow and sky.
pub const BACKDROP: Color32 = Color32::from_rgba_premultiplied(14, 17, 21, 222);
const PADDING: Vec2 = vec2(10.0, 4.0);
pub const MARGIN: f32 = 8.0;

/// Paints labels, leaving out any that would cover an earlier one.
pub struct Marks {
    pub painter: Painter,
    taken: Vec<Rect>,
    /// The colours painted so far that the legend explains.
    pub colors: Vec<Color>,
}

impl Marks {
    pub fn new(ui: &Ui, rect: Rect, taken: Vec<Rect>) -> Self {
        Self { painter: ui.painter_at(rect), taken, colors: Vec::new() }
    }

    fn words(&self, text: &str) -> Arc<Galley> {
        self.painter.layout_no_wrap(text.to_owned(), FontId::proportional(11.5), Color32::WHITE)
    }

    pub fn label_width(&self, text: &str) -> f32 {
        self.words(text).size().x + PADDING.x
    }

    pub fn reserve(&mut self, rect: Rect) {
        self.taken.push(rect);
    }

    /// Takes room for a label at the first of `places` where it fits.
    pub fn place(&mut self, places: impl IntoIterator<Item = Pos2>, text: &str) -> Option<Rect> {
        let size = (self.words(text).size() + PADDING).max(Vec2::splat(17.0));
        let fits = |rect: &Rect| {
            self.painter.clip_rect().contains_rect(*rect)
                && !self.taken.iter().any(|taken| taken.intersects(*rect))
        };
        let rect =
            places.into_iter().map(|place| Rect::from_center_size(place, size)).find(fits)?;
        self.taken.push(rect);
        Some(rect)
    }

    pub fn paint_label(&self, rect: Rect, text: &str, colour: Color32) {
        let galley = self.words(text);
        self.painter.rect(rect, 8.0, BACKDROP, Stroke::new(1.0, colour), StrokeKind::Inside);
        self.painter.galley(rect.center() - galley.size() / 2.0, galley, Color32::WHITE);
    }

    /// Paints a label at the first of `places` where it fits.
    pub fn label(
        &mut self,
        places: impl IntoIterator<Item = Pos2>,
        text: &str,
        colour: Color32,
    ) -> Option<Rect> {
        self.place(places, text).inspect(|&rect| self.paint_label(rect, text, colour))
    }

    /// A label near a point, with a line to it.
    pub fn callout(&mut self, point: Pos2, text: &str, colour: Color32) -> Option<Rect> {
        let clip = self.painter.clip_rect();
        let half = self.label_width(text) / 2.0 + 3.0;
        let x = point.x.min(clip.right() - half).max(clip.left() + half);
        let places = [-26.0, -46.0, 26.0, -66.0, 46.0].map(|dy| Pos2::new(x, point.y + dy));
        let rect = self.label(places.into_iter().filter(|_| clip.contains(point)), text, colour)?;
        self.painter.line_segment([point, rect.clamp(point)], (1.0, colour));
        self.painter.circle(point, 2.5, colour, (1.0, BACKDROP));
        Some(rect)
    }

    /// A line through points, broken where one is behind the camera.
    pub fn path(&self, points: &[Option<Pos2>], stroke: Stroke, is_dashed: bool) {
        // A point just in front of the camera lands far away, and would need millions of dashes.
        let reach = self.painter.clip_rect().expand(4000.0);
        for run in points.split(|point| !point.is_some_and(|point| reach.contains(point))) {
            let run: Vec<Pos2> = run.iter().flatten().copied().collect();
            if is_dashed {
                self.painter.extend(Shape::dashed_line(&run, stroke, 6.0, 5.0));
            } else {
                self.painter.line(run.clone(), (stroke.width + 2.0, Color32::from_black_alpha(90)));
                self.painter.line(run, stroke);
            }
        }
    }
}

/// Makes part of the picture something to click and drag.
pub fn grip_ui(ui: &Ui, rect: Rect, name: &str) -> Response {
    let response = ui.interact(rect, ui.scope_id().with(name), Sense::CLICK | Sense::DRAG);
    let cursor = if response.dragged() { CursorIcon::Grabbing } else { CursorIcon::Grab };
    theme::named(response.on_hover_and_drag_cursor(cursor), name)
}

/// A card in a corner of the picture, which takes the pointer from what is under it.
pub fn card_ui(
    ui: &mut Ui,
    within: Rect,
    corner: Align2,
    name: &str,
    contents: impl FnOnce(&mut Ui),
) -> Rect {
    // Its size is known only once it is laid out, so it is placed by the size that it last had.
    let id = ui.scope_id().with(name);
    let size = ui.data(|data| data.get_temp(id)).unwrap_or(Vec2::ZERO);
    let within = within.shrink(MARGIN);
    let place = corner.align_size_within_rect(size, within);
    let builder = UiBuilder::new()
        .id_salt(name)
        .max_rect(Rect::from_min_size(place.min, within.size()))
        .layout(Layout::default())
        .sense(Sense::CLICK | Sense::DRAG);
    let mut child = ui.new_child(builder);
    let frame = theme::card().fill(BACKDROP).inner_margin(4);
    let rect = egui::Frame::show(frame, &mut child, contents).response.rect;
    if (rect.size() - size).length() > 0.5 {
        ui.data_mut(|data| data.insert_temp(id, rect.size()));
        ui.ctx().request_discard("a card changed size");
    }
    rect
}
