//! The preset, scene and route that commands share.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use lodscope_core::preset::Preset;
use lodscope_core::replay::{Course, Progress};
use lodscope_core::route::{Axes, LengthUnit, LogOptions, RouteChoice, TimeUnit};
use lodscope_core::scene::SceneFile;
use lodscope_core::world::{Loader, World};
use lodscope_core::{Document, Problem, Problems};

use super::{output, progress};
use crate::builtin::DEMO_SCENE;
use crate::{headless, save};

/// `--scene`, `--route`, and how a route's log is read.
#[derive(clap::Args)]
pub struct Place {
    /// A scene file or a bare heightmap [default: the demo scene]
    #[arg(long)]
    scene: Option<PathBuf>,
    /// A route's name, a CSV file, or a built-in route: across, sprint, teleport, jitter
    /// [default: the scene's first route, else across]
    #[arg(long)]
    route: Option<String>,
    #[command(flatten)]
    log: LogFlags,
}

/// Each outranks the key of the same name in a scene's route.
#[derive(clap::Args)]
struct LogFlags {
    /// Where fields are, by name or number (x=PosX,z=3,y=none), or what each column holds (time,_,x,z)
    #[arg(long, value_name = "LIST", value_delimiter = ',', allow_hyphen_values = true)]
    columns: Vec<String>,
    /// The game's axes [default: y-up]
    #[arg(long, value_parser = one_of::<Axes>(Axes::WORDS))]
    axes: Option<Axes>,
    /// The unit of positions [default: the header's, else that of the axes]
    #[arg(long, value_name = "UNIT", value_parser = one_of::<LengthUnit>(LengthUnit::WORDS))]
    units: Option<LengthUnit>,
    /// The unit of times [default: the header's, else s]
    #[arg(long, value_name = "UNIT", value_parser = one_of::<TimeUnit>(TimeUnit::WORDS))]
    time_unit: Option<TimeUnit>,
}

impl LogFlags {
    fn options(&self) -> LogOptions {
        let mut options = LogOptions::default();
        (options.columns, options.axes) = (self.columns.clone(), self.axes);
        (options.units, options.time_unit) = (self.units, self.time_unit);
        options
    }
}

/// Parses one of some words, and lists them in the help.
pub fn one_of<T>(words: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = String> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words).try_map(|word| word.parse::<T>())
}

impl Place {
    /// Loads the scene and picks the chosen route, or each of the scene's. Refuses an `output` that
    /// is one of their files.
    pub fn open(&self, all_routes: bool, output: Option<&Path>) -> Result<Routes, Problems> {
        let world = progress::shown(|progress| world(self.scene.as_deref(), progress))?;
        let choices = match &self.route {
            Some(route) => vec![RouteChoice::parse(route, world.scene())],
            None if all_routes => RouteChoice::all(world.scene()),
            None => vec![RouteChoice::First],
        };
        let recording =
            if let [RouteChoice::File(path)] = &choices[..] { Some(path) } else { None };
        for input in self.scene.iter().chain(recording).chain(&world.files) {
            output.map_or(Ok(()), |output| save::refuse_to_replace_input(input, output))?;
        }
        let log = self.log.options();
        if log != LogOptions::default() && !choices.iter().any(|it| it.is_log(world.scene())) {
            let message = "`--columns`, `--axes`, `--units` and `--time-unit` are for a CSV route, and none is chosen";
            return Err(
                Problem::error(message, "give one with `--route`, or leave them out").into()
            );
        }
        Ok(Routes { world, choices, log })
    }

    /// The course of the chosen route.
    pub fn course(&self, preset: &Preset, output: Option<&Path>) -> Result<Arc<Course>, Problems> {
        let routes = self.open(false, output)?;
        routes.course(&routes.choices[0], preset)
    }
}

/// A world, and at least one route through it.
pub struct Routes {
    world: Arc<World>,
    choices: Vec<RouteChoice>,
    log: LogOptions,
}

impl Routes {
    /// Lays each course only when it is asked for, since they can be large.
    pub fn courses(&self, preset: &Preset) -> impl Iterator<Item = Result<Arc<Course>, Problems>> {
        self.choices.iter().map(move |choice| self.course(choice, preset))
    }

    fn course(&self, choice: &RouteChoice, preset: &Preset) -> Result<Arc<Course>, Problems> {
        let laid = choice.lay(&self.world, preset, &self.log)?;
        output::problems(&laid.warnings);
        let track = laid.value;
        Ok(Arc::new(progress::shown(|progress| Course::new(self.world.clone(), track, progress))?))
    }
}

/// Reads a preset and shows its warnings.
pub fn preset(file: &Path) -> Result<Preset, Problems> {
    let read = Preset::load(file)?;
    output::problems(&read.warnings);
    Ok(read.value)
}

/// Loads a scene, or the demo, and shows its warnings.
pub fn world(scene: Option<&Path>, progress: &Progress) -> Result<Arc<World>, Problems> {
    progress.begin("Reading the scene", 0);
    let file = match scene {
        Some(path) => SceneFile::open(path)?,
        None => SceneFile::parse(DEMO_SCENE.text, Path::new(DEMO_SCENE.name))?,
    };
    let world = headless::load(&mut Loader::default(), &file, progress)?;
    output::problems(&world.notes);
    Ok(Arc::new(world))
}
