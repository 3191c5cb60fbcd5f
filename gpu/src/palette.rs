//! Every colour that has a meaning, and the legends that explain them. Level colours are the
//! Okabe-Ito set, which stays distinct under the common kinds of colour blindness.

use glam::Vec4;
use lodscope_core::preset::{Preset, Scheme};
use lodscope_core::units;

use crate::{Overlay, View};

/// sRGB red, green and blue, and straight alpha.
pub type Color = [u8; 4];

const fn rgb(hex: u32) -> Color {
    (hex << 8 | 0xff).to_be_bytes()
}

/// Ground that needs nothing, or that a view says nothing about.
pub const SETTLED: Color = rgb(0x8a9099);
/// A piece built in this frame.
pub const BUILT: Color = rgb(0x2fbf8f);
/// A chunk that waits to be removed.
pub const REMOVE: Color = rgb(0x3b7fd0);
/// Missing ground.
pub const HOLE: Color = rgb(0xff2fa0);
/// A seam wider than the skirt.
pub const CRACK: Color = rgb(0xff4d1f);
/// A node that only hysteresis keeps split.
pub const HELD: Color = rgb(0xffffff);
/// What the user has selected.
pub const SELECTED: Color = rgb(0xffffff);
/// The neighbours of a selected node.
pub const NEIGHBOUR: Color = rgb(0x7ff0ff);
/// The distance within which a selected node splits.
pub const SPLIT: Color = rgb(0x2fbf8f);
/// The distance past which a selected node merges.
pub const MERGE: Color = rgb(0xff8a5c);
/// The player.
pub const FOCUS: Color = rgb(0xff5a3c);
/// The route.
pub const ROUTE: Color = rgb(0xfff4dc);
/// The line of sight while the focus can be seen.
pub const CLEAR: Color = rgb(0xffffff);
/// A body that fades.
pub const FADED: Color = rgb(0x56b4e9);
/// What hides the focus.
pub const BLOCKED: Color = rgb(0xff4d1f);
/// Samples that a heightmap lacks.
pub const VOID: Color = rgb(0xb04fd0);
/// Behind numbers and marks, to set them off from any ground.
pub const INK: Color = rgb(0x14171c);

const LEVELS: [Color; 7] = [
    rgb(0xf0e442),
    rgb(0xe69f00),
    rgb(0xcc79a7),
    rgb(0x56b4e9),
    rgb(0x009e73),
    rgb(0x0072b2),
    rgb(0xd55e00),
];
const RANKS: [Color; 3] = [rgb(0xfff27a), rgb(0xf08a24), rgb(0x8c3a8f)];
/// Each band's upper end, as a share of the limit.
const ERROR_BANDS: [(f64, Color); 5] = [
    (0.25, rgb(0x2f6fb8)),
    (0.5, rgb(0x6db8dd)),
    (0.75, rgb(0xe8ecc8)),
    (1.0, rgb(0xf5b04c)),
    (f64::INFINITY, rgb(0xd9381e)),
];

/// The same colour with another alpha.
pub const fn with_alpha([red, green, blue, _]: Color, alpha: u8) -> Color {
    [red, green, blue, alpha]
}

/// The colour of a level, counted from the finest as 0, in either scheme.
pub fn level(level: u32) -> Color {
    LEVELS[level as usize % LEVELS.len()]
}

/// The colour of a place in a queue of `length`, from 0.
pub fn rank(rank: usize, length: usize) -> Color {
    let along = (2.0 * rank as f32 / (length.max(2) - 1) as f32).min(2.0);
    let [first, middle, last] = RANKS.map(|color| Vec4::from(color.map(f32::from)));
    let mixed =
        if along < 1.0 { first.lerp(middle, along) } else { middle.lerp(last, along - 1.0) };
    mixed.to_array().map(|channel| channel.round() as u8)
}

/// The pixel error that counts as too much: the preset's target, else 16 px.
pub fn error_limit(preset: &Preset) -> f64 {
    preset.targets.max_pixel_error.unwrap_or(16.0)
}

/// The colour of a pixel error.
pub fn error(error_px: f64, preset: &Preset) -> Color {
    let band = ERROR_BANDS.iter().find(|(share, _)| error_px <= share * error_limit(preset));
    band.unwrap_or(&ERROR_BANDS[ERROR_BANDS.len() - 1]).1
}

/// One line of a legend.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Swatch {
    /// The colour.
    pub color: Color,
    /// What it means.
    pub label: String,
}

fn swatches<const N: usize>(entries: [(Color, &str); N]) -> Vec<Swatch> {
    entries.map(|(color, label)| Swatch { color, label: label.to_owned() }).into()
}

fn levels(scheme: Scheme, preset: &Preset) -> Vec<Swatch> {
    let (tree, rings) = (&preset.quadtree, &preset.rings);
    let labels: Vec<String> = match scheme {
        Scheme::Quadtree => (0..=tree.max_depth)
            .map(|level| {
                format!(
                    "Depth {}, {} m",
                    tree.max_depth - level,
                    units::number(tree.min_size * f64::from(1u32 << level))
                )
            })
            .collect(),
        Scheme::Rings => (rings.radii().iter().enumerate())
            .map(|(lod, radius)| {
                format!("LOD {lod}, to {} m", units::number(radius.abs() * rings.chunk_size))
            })
            .chain(["Tile mesh".to_owned()])
            .collect(),
    };
    (0..).zip(labels).map(|(index, label)| Swatch { color: level(index), label }).collect()
}

/// What the colours of a view mean.
pub fn view_legend(view: View, preset: &Preset) -> Vec<Swatch> {
    match view {
        View::Shaded => Vec::new(),
        View::Lod | View::Wireframe => levels(preset.scheme, preset),
        View::Queue => swatches([
            (RANKS[0], "Replaced next"),
            (RANKS[2], "Replaced last"),
            (REMOVE, "Waits to be removed"),
            (BUILT, "Built this frame"),
            (SETTLED, "Settled"),
        ]),
        View::Error => {
            let limit = error_limit(preset);
            let band = |(share, color): (f64, Color)| match share.is_finite() {
                true => {
                    Swatch { color, label: format!("Up to {} px", units::number(share * limit)) }
                }
                false => Swatch { color, label: format!("Over {} px", units::number(limit)) },
            };
            [ERROR_BANDS.map(band).into(), swatches([(SETTLED, "Not counted")])].concat()
        }
    }
}

/// What the colours of an overlay mean.
pub fn overlay_legend(overlay: Overlay, preset: &Preset) -> Vec<Swatch> {
    match overlay {
        Overlay::Splits => {
            [levels(Scheme::Quadtree, preset), swatches([(HELD, "Held by hysteresis")])].concat()
        }
        Overlay::Rings => levels(Scheme::Rings, preset),
        Overlay::Queue => swatches([
            (RANKS[0], "Built next"),
            (RANKS[2], "Built last"),
            (REMOVE, "Waits to be removed"),
            (HOLE, "Hole"),
        ]),
        Overlay::Occluders => {
            swatches([(CLEAR, "Line of sight"), (FADED, "Faded"), (BLOCKED, "Hides the focus")])
        }
    }
}
