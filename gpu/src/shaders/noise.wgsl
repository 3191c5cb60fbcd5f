// The procedural terrain. Mirrors core's terrain/procedural.rs, and `verify` holds them together.

const LS_WAVELENGTH = 2400.0;

fn ls_hash(cell: vec2i, seed: u32) -> u32 {
    var bits = (u32(cell.x) * 0x9e3779b1u) ^ (u32(cell.y) * 0x85ebca77u) ^ seed;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    return bits ^ (bits >> 13u);
}

fn ls_corner(cell: vec2i, offset: vec2f, seed: u32) -> f32 {
    let bits = ls_hash(cell, seed);
    return dot(vec2f(f32(bits & 0xffffu), f32(bits >> 16u)) / 32768.0 - 1.0, offset);
}

// A point as a lattice cell and a fraction of it, which keeps its precision far from the origin.
struct LsPoint {
    cell: vec2i,
    fraction: vec2f,
}

fn ls_carry(cell: vec2i, fraction: vec2f) -> LsPoint {
    let whole = floor(fraction);
    return LsPoint(cell + vec2i(whole), fraction - whole);
}

// The same point on the next octave's lattice: turned, and finer by the square root of 5.
fn ls_finer(p: LsPoint) -> LsPoint {
    let cell = vec2i(2 * p.cell.x + p.cell.y, 2 * p.cell.y - p.cell.x);
    return ls_carry(cell, vec2f(2.0 * p.fraction.x + p.fraction.y + 0.375, 2.0 * p.fraction.y - p.fraction.x + 0.625));
}

// Gradient noise, about -1 to 1.
fn ls_noise(p: LsPoint, seed: u32) -> f32 {
    let f = p.fraction;
    let ease = f * f * (3.0 - 2.0 * f);
    let north = mix(ls_corner(p.cell, f, seed), ls_corner(p.cell + vec2i(1, 0), f - vec2f(1.0, 0.0), seed), ease.x);
    let south = mix(ls_corner(p.cell + vec2i(0, 1), f - vec2f(0.0, 1.0), seed), ls_corner(p.cell + 1, f - 1.0, seed), ease.x);
    return 2.0 * mix(north, south, ease.y);
}

// Height from 0 to 1.
fn ls_procedural(start: LsPoint, seed: u32) -> f32 {
    var point = start;
    let continent = ls_noise(point, seed);
    var hills = 0.0;
    var ridges = 0.0;
    var amplitude = 1.0;
    var crest = 1.0;
    for (var octave = 1u; octave < 8u; octave++) {
        point = ls_finer(point);
        let noise = ls_noise(point, seed + octave * 0x632be5abu);
        let ridge = max(1.0 - sqrt(noise * noise + 0.004), 0.0);
        hills += noise * amplitude;
        ridges += ridge * ridge * crest * amplitude;
        crest *= 0.35 + 0.75 * ridge;
        amplitude *= 0.43;
    }
    let land = continent + 0.25 * hills;
    let upland = smoothstep(-0.05, 0.9, land);
    let height = 0.125 + 0.11 * land + 0.045 * hills + 0.5 * upland * ridges;
    // Lake beds level out, and peaks approach 1 without reaching it.
    let low = min(height - 0.078, 0.0);
    let high = max(height - 0.8, 0.0);
    return clamp(height, 0.078, 0.8) + low / (1.0 - 60.0 * low) + high / (1.0 + 5.0 * high);
}
