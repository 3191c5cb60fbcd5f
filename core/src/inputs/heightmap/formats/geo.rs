//! Map units as metres.

/// On a sphere of the Earth's mean radius, which is within 0.6% of the ellipsoid.
const METRES_PER_DEGREE: f64 = 6_371_008.8 * std::f64::consts::PI / 180.0;

/// The size in metres of a cell that is given in degrees of longitude and latitude.
pub(super) fn degrees_to_metres([east, north]: [f64; 2], latitude: f64) -> [f64; 2] {
    [east * METRES_PER_DEGREE * latitude.to_radians().cos(), north * METRES_PER_DEGREE]
}

/// Whether a map with no stated units has a cell size and a middle that only degrees explain.
pub(super) fn looks_like_degrees(cell: [f64; 2], [longitude, latitude]: [f64; 2]) -> bool {
    cell[1] < 0.05 && longitude.abs() <= 360.0 && latitude.abs() <= 90.0
}

/// The note that goes with [`degrees_to_metres`].
pub(super) fn degrees_note(latitude: f64) -> crate::Problem {
    let message = format!(
        "the cell size is taken as degrees, and converted to metres at latitude {latitude:.2}"
    );
    crate::Problem::note(message, "set `cell_size` to use another")
}
