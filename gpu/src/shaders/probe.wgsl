// Bends points exactly as the draws do, for `verify`. Each is an offset from the focus and a radius.
@group(0) @binding(0) var<storage, read_write> points: array<vec4f>;

@compute @workgroup_size(64)
fn probe(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&points) {
        points[id.x] = vec4f(bend_onto(points[id.x].xyz, vec3f(0.0), points[id.x].w), 0.0);
    }
}
