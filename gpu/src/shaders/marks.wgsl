// Lines of constant width on screen, and translucent fills.

// Draped marks follow the true ground, which coarse meshes miss. Drawing them this much nearer
// keeps them on top without moving them on screen.
const NEARER = 0.965;
const NEAR_M = 0.11;

fn biased(point: vec3f) -> vec4f {
    return to_clip(bend(point) * NEARER);
}

struct Stroke {
    @builtin(position) clip: vec4f,
    // Pixels along and across the line, from its start.
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat) length_and_radius: vec2f,
    @location(2) @interpolate(flat) color: vec4f,
}

@vertex
fn line_vertex(
    @builtin(vertex_index) index: u32,
    @location(0) start: vec3f,
    @location(1) end: vec3f,
    @location(2) nudges: vec4f,
    @location(3) width: f32,
    @location(4) is_on_top: u32,
    @location(5) color: vec4f,
) -> Stroke {
    var a = biased(start);
    var b = biased(end);
    if max(a.w, b.w) < NEAR_M {
        return Stroke(vec4f(0.0, 0.0, -1.0, 1.0), vec2f(0.0), vec2f(0.0), color);
    }
    if a.w < NEAR_M {
        a = mix(a, b, (NEAR_M - a.w) / (b.w - a.w));
    } else if b.w < NEAR_M {
        b = mix(b, a, (NEAR_M - b.w) / (a.w - b.w));
    }
    let half_size = 0.5 * globals.size_px;
    let a_px = a.xy / a.w * half_size + nudges.xy * globals.pixels_per_point;
    let b_px = b.xy / b.w * half_size + nudges.zw * globals.pixels_per_point;
    let span = distance(a_px, b_px);
    let along = select(vec2f(1.0, 0.0), (b_px - a_px) / span, span > 1e-3);
    let radius = 0.5 * width * globals.pixels_per_point;
    let is_end = index >= 2u;
    let margin = vec2f(select(-1.0, 1.0, is_end), f32(index & 1u) * 2.0 - 1.0) * (radius + 0.5);
    let pixel = select(a_px, b_px, is_end) + along * margin.x + vec2f(-along.y, along.x) * margin.y;
    let depth = select(select(a.z / a.w, b.z / b.w, is_end), 1.0, is_on_top != 0u);
    let offset = margin + vec2f(select(0.0, span, is_end), 0.0);
    return Stroke(vec4f(pixel / half_size, depth, 1.0), offset, vec2f(span, radius), color);
}

@fragment
fn line_fragment(in: Stroke) -> @location(0) vec4f {
    let nearest = vec2f(clamp(in.offset.x, 0.0, in.length_and_radius.x), 0.0);
    let cover = saturate(in.length_and_radius.y + 0.5 - distance(in.offset, nearest));
    return vec4f(in.color.rgb, in.color.a * cover);
}

struct Fill {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
}

@vertex
fn fill_vertex(@location(0) point: vec3f, @location(1) color: vec4f) -> Fill {
    // Fills are coarser than lines, and lie under everything but the ground, so they can come nearer.
    let bent = bend(point);
    return Fill(to_clip(bent * clamp(1.0 - 8.0 / length(bent), 0.5, NEARER)), color);
}

@fragment
fn fill_fragment(in: Fill) -> @location(0) vec4f {
    return in.color;
}
