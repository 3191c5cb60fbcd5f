// Joins a user's surface to the passes. These three names are the user's to read.
var<private> water_height: f32;
var<private> height_scale: f32;
var<private> params: array<f32, 16>;

// Like a heightmap's, the surface's edge continues past the ground that is measured.
fn ls_enter_surface(job: u32, local: vec2f, scale: f32) -> vec2f {
    water_height = ls_knobs.water_height;
    height_scale = scale;
    let p = ls_knobs.params;
    params = array(
        p[0].x, p[0].y, p[0].z, p[0].w, p[1].x, p[1].y, p[1].z, p[1].w,
        p[2].x, p[2].y, p[2].z, p[2].w, p[3].x, p[3].y, p[3].z, p[3].w,
    );
    return clamp(ls_jobs[job].origin + local, ls_knobs.extent.xy, ls_knobs.extent.zw);
}

// The scale is applied here, once, whether or not the surface multiplies by it too.
fn ls_surface_height(job: u32, local: vec2f) -> f32 {
    return surface_height(ls_enter_surface(job, local, 1.0)) * ls_knobs.height_scale;
}
