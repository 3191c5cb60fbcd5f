// Bends flat ground onto a sphere whose top touches `focus`. Mirrors planet.rs.
fn bend_onto(point: vec3f, focus: vec3f, radius: f32) -> vec3f {
    if radius <= 0.0 {
        return point;
    }
    let offset = point - focus;
    let along = max(length(offset.xz), 1e-6);
    let a = 0.5 * min(along / radius, 3.14159265);
    // Series, because the built-in sine may be off by 1/2048: kilometres, on a planet.
    let q = a * a;
    let half_sin = a * (1.0 - q / 6.0 * (1.0 - q / 20.0 * (1.0 - q / 42.0 * (1.0 - q / 72.0 * (1.0 - q / 110.0)))));
    let half_cos = 1.0 - q / 2.0 * (1.0 - q / 12.0 * (1.0 - q / 30.0 * (1.0 - q / 56.0 * (1.0 - q / 90.0 * (1.0 - q / 132.0)))));
    let reach = 2.0 * (radius + offset.y) * half_sin;
    let across = offset.xz * (reach * half_cos / along);
    return focus + vec3f(across.x, offset.y - reach * half_sin, across.y);
}
