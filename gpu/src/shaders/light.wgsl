// The light on everything, whether it is baked into a tile or worked out in a draw.

const LS_SUN = vec3f(-0.72, 0.52, 0.46);
// A lit tile holds its colour over this, which no light exceeds.
const LS_BRIGHTEST = 1.25;

// Warm sun and cool sky.
fn ls_light(normal: vec3f) -> vec3f {
    let sun = saturate(dot(normal, LS_SUN));
    return vec3f(0.40, 0.46, 0.58) * (0.82 + 0.18 * normal.y) + vec3f(0.82, 0.72, 0.52) * sun * (1.6 - 0.6 * sun);
}
