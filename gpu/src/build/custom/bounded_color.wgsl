fn surface_color(xz: vec2f, height: f32, normal: vec3f) -> vec3f {
    ls_renew_turns();
    let color = ls_own_color(xz, height, normal);
    return select(color, LS_SPENT_COLOR, ls_turns > LS_MOST_TURNS);
}
