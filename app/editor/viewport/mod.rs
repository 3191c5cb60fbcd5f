//! The viewport: the terrain at the playhead, seen from outside or from the game, and the tools
//! that work on it.

mod body_tool;
mod differences;
mod handles;
mod labels;
mod legend;
mod marks;
mod navigator;
mod pictures;
mod projection;
mod route_tool;
mod scope;
mod toolbar;
mod walk;

use eframe::egui::{
    self, Align2, Color32, Key, Rect, Response, Sense, Stroke, StrokeKind, Ui, Vec2, vec2,
};
use eframe::egui_wgpu::RenderState;
use glam::Vec3Swizzles;
use handles::Handles;
use lodscope_gpu::{Gpu, OverlayKind};
use marks::{MARGIN, Marks, card_ui, grip_ui};
use navigator::{CameraMode, Navigator};
pub use pictures::Pictures;
use pictures::{Screen, Shot};
use projection::Projection;
use scope::Scope;
use toolbar::Look;

use crate::editor::runs::backlog::Backlog;
use crate::editor::state::{Action, Model, Selection, Shown, Tab, Tool, ViewState};
use crate::editor::widgets::keys::is_pressed;
use crate::editor::widgets::theme;

const TOOL_CARD_WIDTH: f32 = 232.0;
const SMALLEST_PICTURE: f32 = 32.0;

pub struct Viewport {
    pub pictures: Pictures,
    pub picture_rect: Rect,
    /// Set while it is saved as a picture.
    pub hides_buttons: bool,
    look: Look,
    navigator: Navigator,
    handles: Handles,
    route_tool: route_tool::RouteTool,
    body_tool: body_tool::BodyTool,
    walk: walk::Walk,
    backlog: Backlog,
    /// How much of the picture's width shows the baseline.
    wipe: f32,
    /// What the cards covered in the last frame, which labels keep clear of.
    covered: Vec<Rect>,
}

impl Viewport {
    pub fn new(render_state: &RenderState, gpu: &Gpu) -> Self {
        Self {
            pictures: Pictures::new(render_state, gpu),
            picture_rect: Rect::ZERO,
            hides_buttons: false,
            look: Look::default(),
            navigator: Navigator::default(),
            handles: Handles::default(),
            route_tool: Default::default(),
            body_tool: Default::default(),
            walk: Default::default(),
            backlog: Backlog::default(),
            wipe: 0.5,
            covered: Vec::new(),
        }
    }

    pub fn ui(
        &mut self,
        ui: &mut Ui,
        model: &Model,
        view: &mut ViewState,
        actions: &mut Vec<Action>,
    ) {
        let bar = egui::Frame::new().fill(theme::PANEL).inner_margin(egui::Margin::symmetric(8, 4));
        egui::Panel::top("viewport toolbar")
            .frame(bar)
            .show(ui, |ui| self.look.toolbar_ui(ui, model.current));
        let rect = ui.available_rect_before_wrap();
        self.picture_rect = rect;
        let Some(shown) = model.current else {
            let text = model.activity.map_or("There is no scene to show".to_owned(), |activity| {
                format!("{}…", activity.label)
            });
            ui.centered_and_justified(|ui| ui.weak(text));
            return;
        };
        if rect.size().min_elem() >= SMALLEST_PICTURE {
            ui.set_clip_rect(rect);
            self.picture_ui(ui, rect, &mut Scope { model, shown, view, actions });
        }
    }

    fn picture_ui(&mut self, ui: &mut Ui, rect: Rect, scope: &mut Scope) {
        let shown = scope.shown;
        let picture = ui.interact(rect, ui.scope_id().with("picture"), Sense::CLICK | Sense::DRAG);
        let picture = theme::named(picture, "Terrain");
        self.navigator.reset_on_new_map(shown);
        if let Some(goal) = scope.view.fly_to.take() {
            self.navigator.fly_to(goal, shown);
        }
        // On the first frame of a drag, a tool has yet to say whether the drag is its own.
        let is_free =
            !self.handles.is_dragging() && !self.body_tool.is_dragging() && !picture.drag_started();
        self.navigator.steer(ui, &picture, is_free, shown);
        let projection = Projection::new(self.navigator.camera(shown), rect, shown);
        if picture.contains_pointer() {
            let pointer = picture.hover_pos().filter(|_| {
                scope.view.tab == Tab::Queue
                    && scope.view.tool == Tool::Select
                    && !picture.dragged()
            });
            scope.view.hovered = pointer.and_then(|pointer| projection.piece(pointer, shown));
        }
        let mut marks = Marks::new(ui, rect, std::mem::take(&mut self.covered));
        let shot = Shot {
            shown,
            projection,
            view: self.look.view,
            overlays: &self.look.overlays,
            selection: scope.view.selection,
            hovered: scope.view.hovered,
            wants_stats: scope.view.tab == Tab::Pool,
        };
        let mut faults = Vec::from_iter(self.pictures.paint(ui, Screen::Main, shot, rect));
        match scope.model.baseline {
            Some(baseline) => {
                let left = rect.split_left_right_at_fraction(self.wipe).0;
                faults.extend(self.pictures.paint(
                    ui,
                    Screen::Baseline,
                    Shot {
                        shown: baseline,
                        selection: None,
                        hovered: None,
                        wants_stats: false,
                        ..shot
                    },
                    left,
                ));
                if let Some(diff) = scope.model.diff {
                    differences::paint(&marks, &projection, diff, shown.frame.index);
                }
                self.wipe_ui(ui, rect, &mut marks, scope.model);
            }
            None => self.pictures.drop_baseline(),
        }
        labels::paint_focus(&mut marks, &projection, shown);
        self.tool_ui(ui, &picture, &projection, &mut marks, scope);
        if self.look.has(OverlayKind::Occluders)
            && (self.navigator.mode == CameraMode::Game
                || !self.look.has_inset
                || projection.is_close())
        {
            labels::paint_occluders(&mut marks, &projection, shown);
        }
        let shows_queue =
            self.look.has(OverlayKind::Queue) || self.look.view == lodscope_gpu::Shading::Queue;
        // Ranks would be taken for the numbers of waypoints.
        if shows_queue && scope.view.tool != Tool::Route {
            labels::paint_ranks(&mut marks, &projection, shown, &mut self.backlog);
        }
        if self.look.has_inset && self.navigator.mode != CameraMode::Game {
            self.inset_ui(ui, rect, scope);
        }
        self.cards_ui(ui, rect, scope);
        if !faults.is_empty() {
            card_ui(ui, rect, Align2::CENTER_CENTER, "faults", |ui| {
                ui.set_max_width((rect.width() - 4.0 * MARGIN).min(420.0));
                faults.iter().for_each(|fault| theme::problem_ui(ui, fault));
            });
        }
    }

    fn tool_ui(
        &mut self,
        ui: &Ui,
        picture: &Response,
        projection: &Projection,
        marks: &mut Marks,
        scope: &mut Scope,
    ) {
        if is_pressed(ui, Key::Escape) && std::mem::take(&mut scope.view.tool) == Tool::Select {
            scope.view.selection = None;
        }
        if !toolbar::is_usable(scope.view.tool, scope.shown) {
            scope.view.tool = Tool::Select;
        }
        let tool = scope.view.tool;
        if matches!(tool, Tool::Route | Tool::Walk) {
            route_tool::paint_track(marks, projection, scope, Stroke::new(2.0, theme::ACCENT));
        }
        if tool != Tool::Route {
            self.route_tool = Default::default();
        } else if picture.clicked() {
            // A new waypoint moves the focus, and the ground should stay under the pointer.
            self.navigator.hold_still(scope.shown.frame.pose.focus);
        }
        match tool {
            Tool::Route => self.route_tool.picture_ui(ui, picture, projection, marks, scope),
            Tool::Body => self.body_tool.picture_ui(ui, picture, projection, marks, scope),
            Tool::Select | Tool::Walk if scope.shown.run.is_game() => {}
            Tool::Select | Tool::Walk => self.focus_ui(ui, projection, marks, scope),
        }
        if tool == Tool::Select {
            if self.navigator.mode != CameraMode::Game {
                self.handles.ui(ui, picture, &self.look.overlays, projection, marks, scope);
            }
            if let Some(pointer) = picture.interact_pointer_pos().filter(|_| picture.clicked()) {
                scope.view.selection = projection
                    .body(pointer)
                    .map(Selection::Body)
                    .or_else(|| projection.piece(pointer, scope.shown).map(Selection::Piece));
                scope.view.tab =
                    if scope.view.selection.is_some() { Tab::Inspect } else { scope.view.tab };
            }
        }
    }

    fn focus_ui(&mut self, ui: &Ui, projection: &Projection, marks: &mut Marks, scope: &mut Scope) {
        let focus = scope.shown.frame.pose.focus;
        let place = projection.project(focus).filter(|_| self.navigator.mode != CameraMode::Game);
        let grip = place
            .map(|place| grip_ui(ui, Rect::from_center_size(place, Vec2::splat(16.0)), "Focus"));
        let grip = grip.map(|grip| grip.on_hover_text("The player. Drag it, or walk it with WASD"));
        let pointer =
            grip.as_ref().filter(|grip| grip.dragged()).and_then(Response::interact_pointer_pos);
        let dragged_to =
            pointer.and_then(|pointer| projection.ground(pointer)).map(|ground| ground.xz());
        if dragged_to.is_some() {
            self.navigator.hold_still(focus);
        }
        let walker = self
            .walk
            .update(ui, projection, dragged_to, scope)
            .and_then(|at| projection.project_ground(at));
        if let Some(place) = walker {
            marks.painter.circle_stroke(place, 8.0, (1.5, Color32::WHITE));
        }
    }

    fn wipe_ui(&mut self, ui: &Ui, rect: Rect, marks: &mut Marks, model: &Model) {
        let x = egui::lerp(rect.x_range(), self.wipe);
        let grip = grip_ui(ui, Rect::from_x_y_ranges(x - 6.0..=x + 6.0, rect.y_range()), "Wipe")
            .on_hover_cursor(egui::CursorIcon::ResizeHorizontal);
        self.wipe = (self.wipe + grip.drag_delta().x / rect.width()).clamp(0.01, 0.99);
        marks.painter.vline(x, rect.y_range(), (2.0, Color32::WHITE));
        let y = rect.top() + (rect.height() * 0.2).max(64.0);
        marks.painter.rect(
            Rect::from_center_size(egui::pos2(x, y), vec2(8.0, 28.0)),
            4.0,
            Color32::WHITE,
            (1.0, Color32::BLACK),
            StrokeKind::Outside,
        );
        for (text, colour, side) in [
            (model.baseline_label.unwrap_or_default(), theme::BASELINE, -1.0),
            (model.current_label(), theme::ACCENT, 1.0),
        ] {
            marks.label(
                [egui::pos2(x + side * (marks.label_width(text) / 2.0 + 10.0), y)],
                text,
                colour,
            );
        }
    }

    /// The game's camera, since a wall is invisible from where levels of detail can be seen.
    fn inset_ui(&mut self, ui: &mut Ui, within: Rect, scope: &mut Scope) {
        let shown: Shown = scope.shown;
        let [width, height] = shown.frame.screen.viewport.map(|side| side as f32);
        let size = vec2(width, height)
            * (0.36 * within.width() / width)
                .min(0.38 * within.height() / height)
                .min(440.0 / width);
        if size.min_elem() < SMALLEST_PICTURE {
            return;
        }
        let rect = Align2::RIGHT_BOTTOM.align_size_within_rect(size.round(), within.shrink(MARGIN));
        let projection = Projection::new(shown.scene_frame().game_camera(), rect, shown);
        let occluders = self.look.has(OverlayKind::Occluders).then_some(OverlayKind::Occluders);
        let shot = Shot {
            shown,
            projection,
            view: self.look.view,
            overlays: occluders.as_slice(),
            selection: None,
            hovered: None,
            wants_stats: false,
        };
        // Whatever stops this picture stops the main one too, and is shown there.
        self.pictures.paint(ui, Screen::Inset, shot, rect);
        let mut marks = Marks::new(ui, rect, Vec::new());
        marks.label(
            [rect.left_top() + vec2(marks.label_width("Game camera") / 2.0 + 4.0, 13.0)],
            "Game camera",
            Color32::TRANSPARENT,
        );
        labels::paint_focus(&mut marks, &projection, shown);
        if occluders.is_some() {
            labels::paint_occluders(&mut marks, &projection, shown);
        }
        let edge = if shown.frame.occlusion.is_hidden() { theme::ERROR } else { theme::WELL };
        ui.painter().rect_stroke(rect, 2.0, (2.0, edge), StrokeKind::Outside);
        let inset = ui
            .interact(rect, ui.scope_id().with("inset"), Sense::CLICK)
            .on_hover_cursor(egui::CursorIcon::ZoomIn);
        if theme::named(inset, "Enlarge the game camera").clicked() {
            self.navigator.mode = CameraMode::Game;
        }
        if occluders.is_some() && scope.model.scene.body.is_empty() && !shown.run.is_game() {
            card_ui(ui, rect, Align2::CENTER_BOTTOM, "no bodies", |ui| {
                let button = ui.add(theme::primary_button("Add a wall to fade"));
                if button
                    .on_hover_text("This scene has no bodies. The Body tool places more")
                    .clicked()
                {
                    body_tool::BodyTool::block_the_view(scope);
                    scope.view.playing = false;
                }
            });
        }
        self.covered.push(rect);
    }

    fn cards_ui(&mut self, ui: &mut Ui, rect: Rect, scope: &mut Scope) {
        ui.set_opacity(if self.hides_buttons { 0.0 } else { 1.0 });
        let tools = card_ui(ui, rect, Align2::LEFT_TOP, "tools", |ui| toolbar::tools_ui(ui, scope));
        let below_tools = rect.with_min_y(tools.bottom() - MARGIN / 2.0);
        let room = if rect.width() > 520.0 { rect } else { below_tools };
        let cameras = card_ui(ui, room, Align2::RIGHT_TOP, "cameras", |ui| {
            self.look.cameras_ui(ui, &mut self.navigator, scope)
        });
        ui.set_opacity(1.0);
        let side = match scope.view.tool {
            Tool::Select => card_ui(ui, rect, Align2::LEFT_BOTTOM, "legend", |ui| {
                legend::legend_ui(
                    ui,
                    &mut self.look,
                    scope.shown,
                    scope.view.selection,
                    rect.size() * vec2(0.6, 0.4),
                )
            }),
            tool => card_ui(ui, below_tools, Align2::LEFT_TOP, "tool", |ui| {
                ui.set_width(TOOL_CARD_WIDTH);
                egui::Frame::new().inner_margin(4).show(ui, |ui| {
                    egui::ScrollArea::vertical()
                        .max_height(below_tools.height() - 4.0 * MARGIN)
                        .show(ui, |ui| match tool {
                            Tool::Route => self.route_tool.card_ui(ui, scope),
                            Tool::Body => self.body_tool.card_ui(ui, scope),
                            _ => self.walk.card_ui(ui),
                        })
                });
            }),
        };
        self.covered.extend([tools, cameras, side]);
    }
}
