//! Opens the window, or says why it cannot be opened.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use eframe::egui;
use eframe::egui_wgpu::WgpuSetup;
use lodscope_core::route::RouteChoice;
use lodscope_core::{Problem, Problems};

use super::app::Editor;
use super::document::absolute;
use super::state::PresetSource;
use super::workspace::Workspace;
use super::{library, scene_files};
use crate::builtin::DEFAULT_PRESET;

const APP_ID: &str = "lodscope";

/// What an editor starts with.
pub struct Start {
    pub(super) workspace: Workspace,
    /// The files that the user named, for the list of recent ones.
    pub(super) named: Vec<PathBuf>,
    /// The failure of the GPU that closed the window, if one did.
    pub(super) fault: Arc<OnceLock<Problem>>,
    /// Where unsaved edits are kept against a crash. By default they are not.
    pub drafts_folder: Option<PathBuf>,
    /// Whether to open the system's file dialogs. By default paths are only typed.
    pub native_dialogs: bool,
}

impl Start {
    /// Reads the preset and scene, so that a mistake on the command line is answered there.
    pub fn open(
        preset_or_folder: Option<&Path>,
        scene: Option<&Path>,
        route: Option<&str>,
    ) -> Result<Self, Problems> {
        let is_scene = |path: &&Path| {
            scene.is_none()
                && (lodscope_core::heightmap::Heightmap::has_extension(path)
                    || library::is_scene(path))
        };
        let (preset_or_folder, scene) = match preset_or_folder.filter(is_scene) {
            Some(scene) => (None, Some(scene)),
            None => (preset_or_folder, scene),
        };
        let named = preset_or_folder.into_iter().chain(scene).map(PathBuf::from).collect();
        let preset = library::open(&match preset_or_folder {
            Some(folder) if folder.is_dir() => library::first_in(folder)?,
            Some(file) => PresetSource::File(file.to_owned()),
            None => PresetSource::BuiltIn(DEFAULT_PRESET.name),
        })?;
        let scene = scene_files::open(scene)?;
        let route = route.map(|route| match RouteChoice::parse(route, scene.value()) {
            RouteChoice::File(path) => absolute(&path).display().to_string(),
            _ => route.to_owned(),
        });
        let workspace = Workspace::new(preset, scene, route);
        Ok(Self {
            workspace,
            named,
            fault: Arc::default(),
            drafts_folder: None,
            native_dialogs: false,
        })
    }
}

/// How the window gets a device that can run the terrain's compute passes.
pub fn wgpu_setup() -> WgpuSetup {
    let mut setup = eframe::egui_wgpu::WgpuSetupCreateNew::without_display_handle();
    setup.device_descriptor = Arc::new(|adapter| wgpu::DeviceDescriptor {
        required_limits: adapter.limits(),
        ..Default::default()
    });
    setup.into()
}

/// Runs the editor until its window is closed.
pub fn run(
    preset_or_folder: Option<&Path>,
    scene: Option<&Path>,
    route: Option<&str>,
) -> Result<(), Problems> {
    let mut start = Start::open(preset_or_folder, scene, route)?;
    start.drafts_folder = eframe::storage_dir(APP_ID).map(|folder| folder.join("drafts"));
    start.native_dialogs = true;
    let fault = start.fault.clone();
    let mut options = eframe::NativeOptions::default();
    options.wgpu_options.wgpu_setup = wgpu_setup();
    options.viewport = egui::ViewportBuilder::default()
        .with_app_id(APP_ID)
        .with_inner_size([1500.0, 880.0])
        .with_min_inner_size([960.0, 540.0]);
    let create: eframe::AppCreator =
        Box::new(|creation| Ok(Box::new(Editor::new(creation, start)?)));
    // egui's own drawing panics on a device that is lost in the middle of a frame.
    let run = std::panic::AssertUnwindSafe(|| eframe::run_native(APP_ID, options, create));
    match (std::panic::catch_unwind(run), fault.get()) {
        (_, Some(fault)) => {
            let fix = "start lodscope again: it will offer any unsaved edits. If this recurs, update the graphics driver";
            Err(Problem::error(fault.message.clone(), fix).into())
        }
        (Ok(ended), None) => ended.map_err(|error| advice(&error).into()),
        (Err(bug), None) => std::panic::resume_unwind(bug),
    }
}

fn advice(error: &eframe::Error) -> Problem {
    match error {
        eframe::Error::Wgpu(cause) => Problem::error(
            format!("no usable GPU adapter: {cause}"),
            "install a Vulkan, Metal or DirectX 12 driver; on Debian or Ubuntu, \
             `apt-get install mesa-vulkan-drivers libvulkan1` gives a software one",
        ),
        _ => {
            // winit puts the path of its own source before the cause.
            let cause = error.to_string();
            let cause = cause
                .rsplit_once(".rs:")
                .and_then(|it| it.1.split_once(": "))
                .map_or(&*cause, |it| it.1);
            Problem::error(
                format!("cannot open a window: {}", cause.trim_end_matches('.')),
                "run this on a desktop; with no display, `lodscope simulate` and `lodscope render` still work",
            )
        }
    }
}
