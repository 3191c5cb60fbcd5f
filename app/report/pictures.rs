//! Pictures of a run's worst frames, and of the same moments in the baseline's run.

use glam::{DVec3, Vec3Swizzles};
use image::buffer::ConvertBuffer;
use image::codecs::jpeg::JpegEncoder;
use image::{RgbImage, RgbaImage};
use lodscope_core::Problem;
use lodscope_core::analysis::report::{FindingKind, Report};
use lodscope_core::preset::Preset;
use lodscope_core::recording::{Recording, Snapshot};
use lodscope_core::units::{amount, number};
use lodscope_gpu::legend::{self, Swatch};
use lodscope_gpu::{
    Annotations, Camera, Gpu, OverlayKind, Pen, Renderer, SceneFrame, Shading, Targets, Viewpoint,
    colors,
};

use super::request::Measured;
use crate::headless;

const MOST_MOMENTS: usize = 3;
const LONG_SIDE_PX: f64 = 720.0;
const JPEG_QUALITY: u8 = 82;

/// One frame that is worth a look.
pub struct Moment {
    pub title: String,
    /// As the player would see it, then from outside. Each has the run's picture, then the baseline's.
    pub views: [View; 2],
}

pub struct View {
    pub caption: &'static str,
    pub legend: Vec<Swatch>,
    pub pictures: Vec<Picture>,
}

pub struct Picture {
    pub size_px: [u32; 2],
    pub jpeg: Vec<u8>,
}

/// What a moment is about, which decides where the cameras stand and how the ground is coloured.
#[derive(Clone, Copy, PartialEq)]
enum Topic {
    Error,
    Streaming,
    Occlusion,
}

struct Sight {
    what: String,
    topic: Topic,
    frame: u32,
    place: DVec3,
}

/// After its first failure it draws no more.
pub struct Photographer(Result<(&'static Gpu, Renderer), Problem>);

impl Photographer {
    pub fn new() -> Self {
        Self(headless::gpu().map(|gpu| (gpu, Renderer::new(gpu))))
    }

    pub fn into_failure(self) -> Option<Problem> {
        self.0.err()
    }

    pub fn worst_moments(
        &mut self,
        report: &Report,
        run: &Measured,
        baseline: Option<&Measured>,
    ) -> Vec<Moment> {
        let Ok((gpu, renderer)) = &mut self.0 else { return Vec::new() };
        let sides = Vec::from_iter(std::iter::once(run).chain(baseline).map(|it| &it.recording));
        let moments = sights(report, run).into_iter().map(|it| moment(gpu, renderer, &it, &sides));
        moments.collect::<Result<_, _>>().unwrap_or_else(|problem| {
            self.0 = Err(problem);
            Vec::new()
        })
    }
}

/// The worst frame of each of the worst kinds of fault, then that of the largest error.
fn sights(report: &Report, run: &Measured) -> Vec<Sight> {
    use FindingKind::{CameraInside, Flicker, Hidden, OccluderCount, Unreadable};
    let mut sights: Vec<Sight> = Vec::new();
    for finding in report.findings.iter().filter(|finding| !finding.kind.is_note()) {
        let topic = match finding.kind {
            Hidden | CameraInside | Flicker | Unreadable | OccluderCount => Topic::Occlusion,
            _ => Topic::Streaming,
        };
        let what = format!("The worst `{}`", finding.kind);
        if sights.iter().all(|sight| sight.what != what) {
            sights.push(Sight { what, topic, frame: finding.worst_frame, place: finding.place });
        }
    }
    if sights.iter().all(|sight| sight.topic != Topic::Error) {
        let error = |frame: &u32| run.quality.frames[*frame as usize].pixel_error;
        let frames = report.warmups.counted();
        let frame = frames.reduce(|a, b| if error(&b) > error(&a) { b } else { a }).unwrap_or(0);
        if error(&frame) > 0.0 {
            let what = format!("The largest pixel error, {}", amount(error(&frame), "px"));
            let place = run.quality.frames[frame as usize].worst_place;
            sights.push(Sight { what, topic: Topic::Error, frame, place });
        }
    }
    if sights.is_empty() {
        let frame = run.recording.frames() - 1;
        let (what, place) =
            ("The route's end".into(), run.recording.course.track.pose(frame).focus);
        sights.push(Sight { what, topic: Topic::Streaming, frame, place });
    }
    sights.truncate(MOST_MOMENTS);
    sights
}

fn moment(
    gpu: &Gpu,
    renderer: &mut Renderer,
    sight: &Sight,
    sides: &[&Recording],
) -> Result<Moment, Problem> {
    let own = sides[0];
    let time_s = f64::from(sight.frame) / own.course.track.fps;
    let focus = own.course.track.pose(sight.frame).focus;
    let is_turned = sight.topic != Topic::Occlusion && sight.place.xz().distance(focus.xz()) > 1.0;
    let shading = match sight.topic {
        Topic::Error => Shading::Error,
        Topic::Streaming => Shading::Lod,
        Topic::Occlusion => Shading::Shaded,
    };
    let mut views = [
        if is_turned {
            "From the game's camera, turned to the place"
        } else {
            "From the game's camera"
        },
        "From outside, with the player and the place marked",
    ]
    .map(|caption| View { caption, legend: Vec::new(), pictures: Vec::new() });
    views[1].legend = match sight.topic {
        Topic::Occlusion => legend::of_overlay(OverlayKind::Occluders, &own.preset),
        _ => legend::of_shading(shading, &own.preset, &own.history.profile),
    };
    let mut size_px = None;
    for side in sides {
        let snapshot = side.snapshot((time_s * side.course.track.fps).round() as u32);
        // Under one target, a colour means the same error on both sides.
        let mut preset: Preset = side.preset.clone();
        preset.targets = own.preset.targets;
        let frame = SceneFrame { preset: &preset, ..SceneFrame::of(side, &snapshot) };
        // Only `jitter`, or another play, has the baseline elsewhere at this time.
        let place = sight.place + snapshot.pose.focus - focus;
        let targets = Targets::new(gpu, *size_px.get_or_insert_with(|| size_of(&snapshot)), true)?;
        let mut player = frame.camera(Viewpoint::Game);
        if is_turned {
            player.target = frame.planet().bend(place);
        }
        renderer.render(&targets, frame, &player, Shading::Shaded, &Annotations::default())?;
        views[0].pictures.push(picture(&targets)?);
        let marks = marks(frame, sight.topic, place);
        renderer.render(&targets, frame, &outside(frame, sight.topic, place), shading, &marks)?;
        views[1].pictures.push(picture(&targets)?);
    }
    let title = format!("{}: frame {} ({} s)", sight.what, sight.frame, number(time_s));
    Ok(Moment { title, views })
}

/// The game's shape, unless that is too thin to look at.
fn size_of(snapshot: &Snapshot) -> [u32; 2] {
    let viewport = snapshot.screen.viewport.map(f64::from);
    let share = |side: f64| (side / viewport[0].max(viewport[1])).max(0.25);
    viewport.map(|side| (share(side) * LONG_SIDE_PX).round() as u32)
}

/// Sees both ends of what matters from the side: the eye and the focus, or the focus and the place.
fn outside(frame: SceneFrame<'_>, topic: Topic, place: DVec3) -> Camera {
    let pose = &frame.snapshot.pose;
    let (from, to, least_m) = match topic {
        Topic::Occlusion => (pose.eye, pose.focus, 30.0),
        _ => (pose.focus, place, 400.0),
    };
    let back = from - to;
    let yaw_degrees = back.x.atan2(back.z).to_degrees() + 55.0;
    let middle = frame.planet().bend(from.midpoint(to));
    let mut camera = Camera::orbit(middle, yaw_degrees, 42.0, (1.7 * back.length()).max(least_m));
    let ground = frame.world.terrain.height(camera.eye.xz());
    camera.eye.y = camera.eye.y.max(ground + 0.2 * camera.eye.distance(middle));
    camera.on(frame.planet())
}

fn marks(frame: SceneFrame<'_>, topic: Topic, place: DVec3) -> Annotations {
    let mut marks = Annotations::default();
    if topic == Topic::Occlusion {
        marks.add_overlay(frame, OverlayKind::Occluders);
    } else {
        marks.mark_holes(frame);
        marks.mark_cracks(frame);
        let radius = (0.06 * place.distance(frame.snapshot.pose.focus)).max(14.0);
        for pen in [Pen::new(colors::INK, 5.0), Pen::new(colors::SELECTED, 2.5)] {
            marks.circle(&frame.world.terrain, place.xz(), radius, pen.on_top());
        }
    }
    marks.mark_focus(frame.snapshot.pose.focus);
    marks
}

fn picture(targets: &Targets) -> Result<Picture, Problem> {
    let (size_px, mut jpeg) = (targets.size(), Vec::new());
    let read = RgbaImage::from_raw(size_px[0], size_px[1], targets.read()?.into_flattened());
    let opaque: RgbImage = read.expect("targets are read whole").convert();
    JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY)
        .encode_image(&opaque)
        .map_err(|error| Problem::error(format!("a picture cannot be encoded: {error}"), ""))?;
    Ok(Picture { size_px, jpeg })
}
