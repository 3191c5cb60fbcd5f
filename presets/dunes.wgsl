// A custom surface: dunes around an oasis. Save this file and the editor recompiles it.
//
// A surface defines `surface_height`, and may define `surface_color`. Both can read:
//   params[0] to params[15]   the scene's `surface.params`; those not set are 0
//   water_height              the scene's `surface.water_height`
// Moving their sliders refills the resident pieces with no recompile. Heights are multiplied by
// `surface.height_scale` for you.

// Smooth noise from 0 to 1. Helpers can have any name that does not start with `ls_`.
fn hash(cell: vec2f) -> f32 {
    let whole = vec2u(vec2i(cell));
    let bits = (whole.x * 374761393u + whole.y * 668265263u);
    return f32(((bits ^ (bits >> 13u)) * 1274126177u) >> 8u) / 16777216.0;
}

fn noise(at: vec2f) -> f32 {
    let cell = floor(at);
    let t = smoothstep(vec2f(0.0), vec2f(1.0), at - cell);
    let north = mix(hash(cell), hash(cell + vec2f(1.0, 0.0)), t.x);
    let south = mix(hash(cell + vec2f(0.0, 1.0)), hash(cell + 1.0), t.x);
    return mix(north, south, t.y);
}

// Metres above zero at a world X and Z.
fn surface_height(xz: vec2f) -> f32 {
    let tallness = params[0];
    let spacing = 110.0 * max(params[1], 0.1);
    // Crests run across the wind and wander. Each rises slowly and falls fast.
    let downwind = dot(xz, vec2f(0.8, 0.6)) / spacing + 2.2 * noise(xz / 420.0) + 0.5 * noise(xz / 130.0);
    let phase = fract(downwind);
    let profile = min(phase / 0.7, (1.0 - phase) / 0.3);
    let dunes = 42.0 * tallness * profile * profile * (2.0 - profile) * (0.3 + noise(xz / 300.0 + 9.0));
    let desert = 46.0 + 40.0 * noise(xz / 900.0) + dunes;
    let from_oasis = length(xz) + 110.0 * noise(xz / 140.0);
    return mix(35.0, desert, smoothstep(130.0, 620.0, from_oasis));
}

// An sRGB colour from 0 to 1. Without this function the built-in colours are used.
fn surface_color(xz: vec2f, height: f32, normal: vec3f) -> vec3f {
    let sand = mix(vec3f(0.85, 0.68, 0.44), vec3f(0.74, 0.50, 0.30), saturate(3.0 * (1.0 - normal.y)));
    let above_water = height - water_height + 3.0 * noise(xz / 25.0);
    return mix(vec3f(0.33, 0.47, 0.22), sand, smoothstep(4.0, 9.0, above_water));
}
