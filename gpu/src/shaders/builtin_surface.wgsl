// The procedural surface. Heightmaps use its colours and supply their own heights.

fn ls_surface_height(job: u32, local: vec2f) -> f32 {
    return ls_knobs.lowest + (ls_knobs.highest - ls_knobs.lowest) * ls_procedural(ls_point(job, local), ls_knobs.key);
}

fn ls_surface_color(job: u32, local: vec2f, height: f32, normal: vec3f) -> vec3f {
    return ls_landscape(job, local, height, normal);
}
