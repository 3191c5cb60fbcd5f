//! Heights from pixels that have red, green and blue.

use crate::Problem;
use crate::inputs::heightmap::Encoding;

/// The metres that `encoding` gives a pixel. Without one, a grey pixel's level.
pub(super) fn height(
    [red, green, blue]: [f32; 3],
    encoding: Option<Encoding>,
) -> Result<f32, Problem> {
    let packed = 65_536.0 * f64::from(red) + 256.0 * f64::from(green) + f64::from(blue);
    let terrain_rgb = (packed - 100_000.0) / 10.0;
    let terrarium = packed / 256.0 - 32_768.0;
    match encoding {
        Some(Encoding::TerrainRgb) => Ok(terrain_rgb as f32),
        Some(Encoding::Terrarium) => Ok(terrarium as f32),
        None if red == green && green == blue => Ok(red),
        None => {
            let hint = match (EARTH_M.contains(&terrain_rgb), EARTH_M.contains(&terrarium)) {
                (true, _) => "; it looks like terrain-rgb",
                (_, true) => "; it looks like terrarium",
                _ => "",
            };
            Err(Problem::error(
                format!(
                    "the picture is in colour, and no `encoding` says how its colours hold heights{hint}"
                ),
                "set `encoding` to \"terrain-rgb\" (Mapbox's Terrain-RGB) or \"terrarium\" (Terrarium), or export a 16-bit grey picture",
            ))
        }
    }
}

/// From the deepest trench to the highest peak.
const EARTH_M: std::ops::RangeInclusive<f64> = -11_000.0..=9_000.0;

/// A warning if most decoded heights are not found on Earth.
pub(super) fn wrong_encoding(samples: &[f32], encoding: Encoding) -> Option<Problem> {
    let strange = samples
        .iter()
        .filter(|&&sample| sample.is_finite() && !EARTH_M.contains(&f64::from(sample)));
    let other =
        if encoding == Encoding::Terrarium { Encoding::TerrainRgb } else { Encoding::Terrarium };
    (strange.count() > samples.len() / 2).then(|| {
        let message = format!("as {encoding}, most heights are outside -11,000 to 9,000 m, so the encoding looks wrong");
        Problem::warning(message, format!("try `encoding = \"{other}\"`"))
    })
}
