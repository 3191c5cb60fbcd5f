// The sky, drawn last on whatever the ground left bare. Below the horizon it is plain haze.

struct Sky {
    @builtin(position) clip: vec4f,
    @location(0) ray: vec3f,
}

@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> Sky {
    let screen = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    let axes = globals.screen_axes;
    return Sky(vec4f(screen, 0.0, 1.0), (axes[0] * screen.x + axes[1] * screen.y + axes[2]).xyz);
}

@fragment
fn sky_fragment(in: Sky) -> @location(0) vec4f {
    let ray = normalize(in.ray);
    let up = saturate(ray.y + globals.horizon_dip);
    let blue = mix(HAZE, vec3f(0.29, 0.50, 0.82), up / (up + 0.22));
    let sun = saturate(dot(ray, LS_SUN) * 5.0 - 4.0);
    return vec4f(blue + vec3f(0.5, 0.4, 0.2) * sun * sun * sun * sun, 1.0);
}
