//! The steps from a scene and a preset to a report, each redone only when its inputs change.

use std::sync::Arc;

use lodscope_core::analysis::measure::Quality;
use lodscope_core::analysis::report::Report;
use lodscope_core::base::{Progress, Stopped};
use lodscope_core::files::Stamp;
use lodscope_core::preset::Preset;
use lodscope_core::recording::{Course, Recording};
use lodscope_core::route::{RouteChoice, StockRoute};
use lodscope_core::scene::SceneFile;
use lodscope_core::world::{Loader, World};
use lodscope_core::{Problem, Problems};

use crate::editor::state::Run;
use crate::headless;

/// A scene, and the versions of the files that it and the chosen route name.
pub struct Source {
    pub file: SceneFile,
    pub stamps: Vec<Stamp>,
}

/// What the editor wants to see.
#[derive(Clone)]
pub struct Job {
    pub source: Arc<Source>,
    pub route: RouteChoice,
    pub preset: Arc<Preset>,
    pub baseline: Option<Arc<Preset>>,
}

impl PartialEq for Job {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source)
            && (&self.route, &self.preset, &self.baseline)
                == (&other.route, &other.preset, &other.baseline)
    }
}

/// The last good runs, and why they are not newer.
#[derive(Clone, Default)]
pub struct Results {
    /// The edited preset's, then the baseline's.
    runs: [Option<(Run, Step)>; 2],
    pub problems: Vec<Problem>,
}

/// What a run needs next, in order of urgency.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Measure,
    Cure,
    Done,
}

/// One step of one run.
pub struct Stage(Run, Step);

impl Results {
    pub fn current(&self) -> Option<&Run> {
        self.runs[0].as_ref().map(|(run, _)| run)
    }

    pub fn baseline(&self) -> Option<&Run> {
        self.runs[1].as_ref().map(|(run, _)| run)
    }

    pub fn next_stage(&self) -> Option<Stage> {
        let (run, step) = self.runs.iter().flatten().min_by_key(|(_, step)| step)?;
        (*step != Step::Done).then(|| Stage(run.clone(), *step))
    }

    /// A result for a run that was replaced meanwhile is dropped.
    pub fn finish(&mut self, stage: &Stage, outcome: Result<Run, Stopped>) {
        for (place, entry) in self.runs.iter_mut().enumerate() {
            let Some((run, step)) = entry else { continue };
            match &outcome {
                _ if !Arc::ptr_eq(&run.recording, &stage.0.recording) => {}
                Ok(further) => {
                    // Nobody applies a cure to the baseline.
                    let needs_cures = stage.1 == Step::Measure && place == 0;
                    *step = if needs_cures { Step::Cure } else { Step::Done };
                    *run = further.clone();
                }
                Err(Stopped::Refused(problem)) => {
                    *step = Step::Done;
                    self.problems.push(problem.clone());
                }
                Err(Stopped::Cancelled) => {}
            }
        }
    }
}

impl Stage {
    pub fn run(&self, progress: &Progress) -> Result<Run, Stopped> {
        let mut run = self.0.clone();
        if let Some(report) = &mut run.report {
            Arc::make_mut(report).add_cures(&run.recording, progress)?;
        } else {
            let quality = Quality::of(&run.recording, progress)?;
            run.report = Some(Arc::new(Report::of(&run.recording, &quality)));
            run.quality = Some(Arc::new(quality));
        }
        Ok(run)
    }
}

/// What a course was made from. Only the jitter route depends on the preset.
type CourseKey = (RouteChoice, Option<Arc<Preset>>);

#[derive(Default)]
pub struct Pipeline {
    loader: Loader,
    /// The last attempt, so that a file that is broken is not read again for each edit.
    tried: Option<(Arc<Source>, CourseKey)>,
    problems: Vec<Problem>,
    /// The last one that could be made.
    course: Option<Arc<Course>>,
}

impl Pipeline {
    /// A scene that cannot be loaded is a problem in the results, beside a run in the last good one.
    pub fn replay(
        &mut self,
        job: &Job,
        old: Results,
        progress: &Progress,
    ) -> Result<Results, Stopped> {
        self.lay_course(job, progress)?;
        let mut results = Results { runs: Default::default(), problems: self.problems.clone() };
        let Some(course) = &self.course else { return Ok(results) };
        let presets = [Some(&job.preset), job.baseline.as_ref()];
        for ((entry, preset), old) in results.runs.iter_mut().zip(presets).zip(old.runs) {
            let Some(preset) = preset else { continue };
            let is_same = |run: &Run| run.preset == *preset && Arc::ptr_eq(&run.course, course);
            *entry = match old {
                Some(old) if is_same(&old.0) => Some(old),
                _ => {
                    let recording = Recording::simulate(preset, course.clone(), progress)?;
                    Some((Run::new(recording), Step::Measure))
                }
            };
        }
        Ok(results)
    }

    fn lay_course(&mut self, job: &Job, progress: &Progress) -> Result<(), Stopped> {
        let is_jitter = job.route == RouteChoice::Named(StockRoute::Jitter.to_string());
        let key = (job.route.clone(), is_jitter.then(|| job.preset.clone()));
        let tried = self.tried.take().filter(|(source, _)| Arc::ptr_eq(source, &job.source));
        if tried.as_ref().is_none_or(|(_, tried)| *tried != key) {
            let is_loaded = tried.is_some() && self.problems.is_empty();
            let loaded = self.course.as_ref().filter(|_| is_loaded).map(|it| it.world.clone());
            self.problems.clear();
            if let Some(world) = loaded.or_else(|| self.load(&job.source.file, progress)) {
                match job.route.track(&world, &job.preset) {
                    Ok(track) => self.course = Some(Arc::new(Course::new(world, track, progress)?)),
                    Err(problems) => self.problems.extend(problems.0),
                }
            }
        }
        self.tried = Some((job.source.clone(), key));
        Ok(())
    }

    fn load(&mut self, file: &SceneFile, progress: &Progress) -> Option<Arc<World>> {
        progress.begin("Loading the scene", 1);
        let loaded = headless::load(&mut self.loader, file, progress);
        let loaded = loaded.or_else(|Problems(problems)| {
            self.problems = problems;
            // With no good state to keep, a broken shader falls back to the built-in landscape.
            let mut plain = file.clone();
            plain.scene.surface.shader.take().filter(|_| self.course.is_none()).ok_or(())?;
            self.loader.load_without_gpu(&plain).map_err(drop)
        });
        loaded.ok().map(Arc::new)
    }
}
