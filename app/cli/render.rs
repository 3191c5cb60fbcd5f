//! `lodscope render`

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use image::ImageEncoder;
use lodscope_core::preset::Scheme;
use lodscope_core::replay::Replay;
use lodscope_core::{Problem, Problems, limits, units};
use lodscope_gpu::{Gpu, Overlay, Renderer, Sketch, Subject, Targets, View, Viewpoint};

use super::inputs::{self, Place};
use super::{Failure, Outcome, output, progress};
use crate::{headless, save};

const NO_OVERLAY: &str = "none";
/// Larger pictures are sharp enough without multisampling, which takes four times the memory.
const MOST_MULTISAMPLED_PIXELS: u32 = 3840 * 2160;

/// Draw one frame of a route to a PNG, with no window
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lodscope render lod/balanced.toml -o demo.png
  lodscope render lod/balanced.toml --scene alps.png --view error --camera top -o error.png
  lodscope render lod/balanced.toml --frame 240 --camera game --overlay occluders -o wall.png")]
pub struct Args {
    /// The preset to run
    preset: PathBuf,
    #[command(flatten)]
    place: Place,
    /// The frame to draw, from 0 [default: the last]
    #[arg(long, value_name = "N")]
    frame: Option<u32>,
    /// How the ground is coloured
    #[arg(long, default_value = "shaded")]
    #[arg(value_parser = PossibleValuesParser::new(View::WORDS).try_map(|word| word.parse::<View>()))]
    view: View,
    /// Where the picture is taken from
    #[arg(long, default_value = "overview")]
    #[arg(value_parser = PossibleValuesParser::new(Viewpoint::WORDS).try_map(|word| word.parse::<Viewpoint>()))]
    camera: Viewpoint,
    /// What is marked on the ground [default: the scheme's own, the queue and occluders]
    #[arg(long, value_name = "OVERLAYS", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new([Overlay::WORDS, &[NO_OVERLAY]].concat()))]
    overlay: Vec<String>,
    /// Width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    size: [u32; 2],
    /// The PNG to write
    #[arg(short, long, value_name = "PNG")]
    output: PathBuf,
}

fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| {
        Some([width.trim().parse().ok()?, height.trim().parse().ok()?])
    });
    sides.ok_or("write a width and height, such as 1920x1080")
}

pub fn run(args: Args) -> Outcome {
    let [width, height] = args.size;
    if !args.size.iter().all(|side| (1..=limits::PICTURE_SIDE).contains(side)) {
        let message = format!(
            "`--size {width}x{height}` is outside the limit of 1 to {} pixels a side",
            units::count(limits::PICTURE_SIDE)
        );
        return Err(Problem::error(message, "choose a size within it").into());
    }
    let preset = inputs::preset(&args.preset)?;
    save::refuse_to_replace_input(&args.preset, &args.output)?;
    let course = args.place.course(&preset, Some(&args.output))?;
    let last = course.track.frames() - 1;
    if let Some(frame) = args.frame.filter(|&frame| frame > last) {
        return Err(Failure::from(Problem::error(
            format!("the route has no frame {frame}"),
            format!("choose from 0 to {last}"),
        )));
    }
    let gpu = headless::gpu()?;
    let replay = progress::shown(|progress| Replay::run(&preset, course, progress))
        .map_err(Problems::from)?;
    let frame = replay.frame(args.frame.unwrap_or(last));
    let subject = Subject::of(&replay, &frame);

    let mut targets = Targets::new(gpu, args.size, width * height <= MOST_MULTISAMPLED_PIXELS)?;
    targets.pixels_per_point = (height as f32 / 900.0).max(1.0);
    let pixels = draw(gpu, &targets, subject, &args)?;
    let mut png = Vec::new();
    let encoder = image::codecs::png::PngEncoder::new(&mut png);
    (encoder.write_image(pixels.as_flattened(), width, height, image::ExtendedColorType::Rgba8))
        .map_err(|error| {
            Problem::error(format!("cannot encode the picture: {error}"), "choose a smaller size")
        })?;
    save::write_atomic(&args.output, png)?;
    output::say(format_args!("Drew frame {} to {}", frame.index, args.output.display()));
    Ok(())
}

fn draw(
    gpu: &Gpu,
    targets: &Targets,
    subject: Subject<'_>,
    args: &Args,
) -> Result<Vec<[u8; 4]>, Problem> {
    let own = if subject.preset.scheme == Scheme::Rings { Overlay::Rings } else { Overlay::Splits };
    let mut overlays: Vec<Overlay> =
        args.overlay.iter().filter_map(|word| word.parse().ok()).collect();
    if args.overlay.is_empty() {
        overlays = vec![own, Overlay::Queue, Overlay::Occluders];
    }
    let mut sketch = Sketch::default();
    overlays.iter().for_each(|&overlay| sketch.overlay(subject, overlay));
    if !overlays.is_empty() {
        sketch.cracks(subject);
        if args.camera != Viewpoint::Game {
            sketch.focus(subject);
        }
    }
    sketch
        .labels()
        .iter()
        .for_each(|label| output::say(format_args!("The focus is hidden by {}", label.text)));
    let mut renderer = Renderer::new(gpu);
    renderer.draw(targets, subject, &subject.camera(args.camera), args.view, &sketch)?;
    output::problems(&subject.world.file.locate(renderer.stats()?.notes));
    targets.read()
}
