//! The Tune tab: searches for the cheapest preset that meets the targets, and measures headroom.

use std::collections::BTreeSet;
use std::sync::Arc;

use eframe::egui::{Button, Checkbox, Grid, RichText, ScrollArea, Ui};
use lodscope_core::analysis::report::Comparison;
use lodscope_core::analysis::tune::{Candidate, Freedom, Headroom, Options, Tuning};
use lodscope_core::base::{Progress, Stopped};
use lodscope_core::preset::{Preset, Scheme};
use lodscope_core::recording::Course;
use lodscope_core::route::RouteChoice;
use lodscope_core::world::World;
use lodscope_core::{Document, schemes, units};

use super::job::{Job, failure_ui};
use super::note_ui;
use super::trade_off::{place_of, trade_off_ui};
use crate::editor::state::{Action, Model, Run};
use crate::editor::widgets::memo::Same;
use crate::editor::widgets::theme;

const FREEDOMS: [(Freedom, &str); 6] = [
    (Freedom::Budget, "Operations and tile builds a frame"),
    (Freedom::Slots, "The size of the pool"),
    (Freedom::Spacing, "The finest spacing, through the mesh resolutions"),
    (Freedom::Workers, "More workers, if the targets need them"),
    (Freedom::LookAhead, "A longer look-ahead, if the targets need it"),
    (Freedom::Cache, "A larger cache, if the targets need it"),
];

/// Why freeing something would change nothing under a preset.
fn obstacle_to(freedom: Freedom, preset: &Preset) -> Option<&'static str> {
    match freedom {
        Freedom::Workers if preset.build.workers == 0 => Some("The preset has no workers"),
        Freedom::LookAhead if !schemes::is_used("queue.look_ahead_seconds", preset) => {
            Some("The preset's split rule does not look ahead")
        }
        _ => None,
    }
}

#[derive(Default)]
pub struct TuneTab {
    options: Options,
    all_routes: bool,
    tuning: Job<Tuned>,
    headroom: Job<(Preset, Same<Course>, Headroom)>,
    /// The edited preset's place in the plot, which a preview must not move.
    current: Option<[f64; 2]>,
}

struct Tuned {
    scheme: Scheme,
    world: Same<World>,
    route: String,
    /// The dotted paths of the settings that the search changed.
    moved: BTreeSet<String>,
    tuning: Tuning,
}

impl Tuned {
    fn new(tuning: Tuning, start: Preset, course: &Arc<Course>) -> Self {
        let tried = tuning.candidates.iter().chain([&tuning.best]);
        let moved = tried
            .flat_map(|candidate| Comparison::changed_settings(&start, &candidate.preset))
            .map(|row| row.label)
            .collect();
        Self {
            scheme: start.scheme,
            world: Same::of(&course.world),
            route: course.track.name.clone(),
            moved,
            tuning,
        }
    }

    /// `preset` with a candidate's values for what the tuner moved, so that other edits are kept.
    fn applied(&self, candidate: &Preset, preset: &Preset) -> Preset {
        self.moved.iter().fold(preset.clone(), |preset, path| {
            preset.with(path, candidate.get(path)).unwrap_or(preset)
        })
    }
}

impl TuneTab {
    pub fn ui(&mut self, ui: &mut Ui, model: &Model, run: &Run, actions: &mut Vec<Action>) {
        if run.is_game() {
            ui.weak("A capture cannot be run again with other settings. Fit a preset to it, and tune that.");
            return;
        }
        if let Some(report) = run.report.as_ref().filter(|_| *run.preset == *model.preset) {
            self.current = Some(place_of(&report.summary));
        }
        ScrollArea::vertical().id_salt("tune").auto_shrink(false).show(ui, |ui| {
            self.start_ui(ui, model, run);
            if let Some(tuned) = self.tuning.ui(ui) {
                result_ui(ui, tuned, self.current, model, run, actions);
            }
            ui.separator();
            self.headroom_ui(ui, model.preset, run);
        });
    }

    fn start_ui(&mut self, ui: &mut Ui, model: &Model, run: &Run) {
        if matches!(self.tuning, Job::Idle) {
            ui.weak("Finds the radii or split threshold with the fewest triangles that meet the preset's targets.");
        }
        ui.add_enabled_ui(!self.tuning.is_running(), |ui| {
            ui.weak("Also move");
            Grid::new("freedoms").show(ui, |ui| {
                for (place, (freedom, meaning)) in (1..).zip(FREEDOMS) {
                    let obstacle = obstacle_to(freedom, model.preset);
                    let mut is_free = self.options.free.contains(&freedom) && obstacle.is_none();
                    ui.add_enabled(obstacle.is_none(), Checkbox::new(&mut is_free, freedom.word()))
                        .on_hover_text(meaning)
                        .on_disabled_hover_text(obstacle.unwrap_or(meaning));
                    self.options.free.retain(|other| *other != freedom);
                    self.options.free.extend(is_free.then_some(freedom));
                    if place % 3 == 0 {
                        ui.end_row();
                    }
                }
            });
            ui.horizontal(|ui| {
                let has_several = model.scene.route.len() > 1;
                if ui.add(theme::primary_button("Start tuning")).clicked() {
                    let (start, course, options) =
                        (model.preset.clone(), run.course.clone(), self.options.clone());
                    let all_routes = self.all_routes && has_several;
                    self.tuning = Job::start(move |progress| {
                        let courses = if all_routes {
                            every_course(&course, &start, progress)?
                        } else {
                            vec![course.clone()]
                        };
                        Ok(Tuned::new(
                            Tuning::run(&start, &courses, &options, progress)?,
                            start,
                            &course,
                        ))
                    });
                }
                if has_several {
                    ui.checkbox(
                        &mut self.all_routes,
                        format!("on all {} routes", model.scene.route.len()),
                    );
                }
            });
        });
    }

    fn headroom_ui(&mut self, ui: &mut Ui, preset: &Preset, run: &Run) {
        let button = ui.add_enabled(!self.headroom.is_running(), Button::new("Measure headroom"));
        if button
            .on_hover_text(
                "The highest speed, and the least of each resource, at which the targets hold",
            )
            .clicked()
        {
            let (preset, course) = (preset.clone(), run.course.clone());
            self.headroom = Job::start(move |progress| {
                Headroom::find(&preset, &course, progress)
                    .map(|headroom| (preset, Same::of(&course), headroom))
            });
        }
        let Some((measured, course, headroom)) = self.headroom.ui(ui) else { return };
        if measured != preset || *course != Same::of(&run.course) {
            note_ui(
                ui,
                theme::WARNING,
                "The preset, scene or route has changed since this was measured.",
            );
        }
        for (label, text) in headroom.all_lines(measured) {
            theme::section_ui(ui, label);
            ui.label(text);
        }
    }
}

fn every_course(
    course: &Course,
    preset: &Preset,
    progress: &Progress,
) -> Result<Vec<Arc<Course>>, Stopped> {
    let lay = |route: &RouteChoice| {
        let track =
            route.track(&course.world, preset).map_err(|mut problems| problems.0.swap_remove(0))?;
        Ok(Arc::new(Course::new(course.world.clone(), track, progress)?))
    };
    RouteChoice::all(course.world.scene()).iter().map(lay).collect()
}

fn result_ui(
    ui: &mut Ui,
    tuned: &Tuned,
    current: Option<[f64; 2]>,
    model: &Model,
    run: &Run,
    actions: &mut Vec<Action>,
) {
    let tuning = &tuned.tuning;
    if tuned.scheme != model.preset.scheme {
        return note_ui(
            ui,
            theme::WARNING,
            &format!("The last tuning was for the {} scheme. Tune again.", tuned.scheme),
        );
    }
    if tuned.world != Same::of(&run.world) || tuned.route != run.course.track.name {
        note_ui(ui, theme::WARNING, "The scene or route has changed since this tuning.");
    }
    theme::section_ui(ui, "PIXEL ERROR AGAINST PEAK TRIANGLES");
    let hovered = trade_off_ui(ui, tuning, &model.preset.targets, current);
    let candidate = hovered.map_or(&tuning.best, |(candidate, _)| candidate);
    let applied = tuned.applied(&candidate.preset, model.preset);
    ui.horizontal(|ui| {
        let can_apply = hovered.is_some() || applied != *model.preset;
        let text = if tuning.best.meets_targets() { "Apply answer" } else { "Apply nearest" };
        let is_clicked = ui
            .add_enabled(can_apply, theme::primary_button(text))
            .on_disabled_hover_text("The preset already has these values")
            .clicked();
        match hovered {
            Some((_, false)) => actions.push(Action::Preview(Box::new(applied.clone()))),
            _ if is_clicked || hovered.is_some() => {
                actions.push(Action::SetPreset(Box::new(applied.clone()), None))
            }
            _ => {}
        }
        let tiers = tuning.tiers();
        let save = ui.add_enabled(tiers.is_some(), Button::new("Save three tiers…"));
        let save = save
            .on_hover_text("Performance, Balanced and High, from this frontier")
            .on_disabled_hover_text("The frontier has fewer than three points");
        if save.clicked() {
            let files = tiers
                .into_iter()
                .flatten()
                .map(|tier| (format!("{}.toml", tier.name.to_lowercase()), tier));
            actions.push(Action::SavePresets(files.collect()));
        }
    });
    candidate_ui(ui, candidate, &applied, hovered.is_some(), model.preset);
    if let Some(conflict) = tuning.conflict() {
        failure_ui(ui, &conflict);
    }
}

fn candidate_ui(
    ui: &mut Ui,
    candidate: &Candidate,
    applied: &Preset,
    is_preview: bool,
    preset: &Preset,
) {
    theme::tinted_card(if candidate.meets_targets() { theme::GOOD } else { theme::WARNING }).show(
        ui,
        |ui| {
            ui.set_width(ui.available_width());
            ui.strong(format!(
                "{} triangles, {} px",
                units::count(candidate.peak_triangles),
                units::number(candidate.max_pixel_error)
            ));
            let missed: Vec<&str> = candidate.missed.iter().map(|target| target.key).collect();
            ui.label(if missed.is_empty() {
                "Meets every target".to_owned()
            } else {
                format!("Misses {}", missed.join(", "))
            });
            for row in Comparison::changed_settings(preset, applied) {
                ui.label(RichText::new(format!("{}: {} to {}", row.label, row.a, row.b)).small());
            }
            let hint = if is_preview {
                "Previewing. Click to apply"
            } else {
                "Hover over a point to preview it, and click to apply it"
            };
            ui.label(RichText::new(hint).small().weak());
        },
    );
}
