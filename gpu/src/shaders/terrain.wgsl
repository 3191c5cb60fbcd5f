// Pieces, pulled from their slots.

// Colour by the instance's tint in place of the baked tile.
override TINTED = false;
override WIREFRAME = false;
override BUMP = true;
override GRAIN = false;
override BENT = false;
// Whether the terrain has an extent, past which it is dimmed.
override BOUNDED = false;
// Tile meshes are cut away where chunks show. Other pieces do not pay for a discard.
override CUT = false;

@group(0) @binding(2) var clamped: sampler;
@group(0) @binding(3) var repeating: sampler;
@group(0) @binding(4) var grain: texture_2d<f32>;
@group(1) @binding(1) var<storage> vertices: array<LsVertex>;
@group(1) @binding(3) var colors: texture_2d<f32>;
@group(1) @binding(4) var normals: texture_2d<f32>;

const GRAIN_PERIOD_M = 16.0;
const GRAIN_REACH_M = 110.0;

struct Piece {
    @location(0) corner_and_size: vec4f,
    // Its first vertex in the page, its vertices a side, and where its cut mask starts.
    @location(1) first_resolution_mask: vec3u,
    @location(2) tint: vec4f,
    // For a cut's skirt, its two ends across the tile.
    @location(3) edge: vec4f,
    // The first texel centre of its tiles, and the way to the last.
    @location(4) tile_uv: vec4f,
    // Its size along Z.
    @location(5) depth: f32,
}

struct Ground {
    @builtin(position) clip: vec4f,
    // Across the atlas; then haze, and how much sky the water reflects.
    @location(0) uv_haze_sheen: vec4f,
    // Across the grain, and its strength; then the depth that the colour tile's alpha spans.
    @location(1) grain_and_span: vec4f,
    // Across the piece, then X and Z from the eye.
    @location(2) place: vec4f,
    @location(3) normal: vec3f,
    @location(4) @interpolate(flat) tint_and_cells: vec4f,
    @location(5) @interpolate(flat) mask: u32,
}

fn ground(piece: Piece, position: vec3f, normal: u32) -> Ground {
    let size = piece.corner_and_size.w;
    let point = piece.corner_and_size.xyz + position;
    let uv = position.xz / vec2f(size, piece.depth);
    let nearness = inverseSqrt(dot(point, point));
    let grazing = 1.0 - abs(point.y) * nearness;
    let grain_strength = 0.4 * saturate(nearness * GRAIN_REACH_M * 0.3 - 0.3);
    return Ground(
        to_clip(select(point, bend(point), BENT)),
        vec4f(piece.tile_uv.xy + uv * piece.tile_uv.zw, haze_at(point), 0.8 * grazing * grazing * grazing * grazing),
        vec4f((point.xz + globals.grain_origin) / GRAIN_PERIOD_M, grain_strength, ls_depth_span(size)),
        vec4f(uv, point.xz),
        unpack4x8snorm(normal).xyz,
        vec4f(piece.tint.rgb, f32(piece.first_resolution_mask.y - 1u)),
        piece.first_resolution_mask.z,
    );
}

@vertex
fn piece_vertex(@builtin(vertex_index) index: u32, piece: Piece) -> Ground {
    let vertex = vertices[piece.first_resolution_mask.x + index];
    return ground(piece, vertex.position, vertex.normal);
}

// A skirt along an edge where a tile mesh is cut away. Its top follows the tile's triangles.
@vertex
fn cut_vertex(@builtin(vertex_index) index: u32, piece: Piece) -> Ground {
    var corners = array(vec2u(0u, 0u), vec2u(1u, 0u), vec2u(0u, 1u), vec2u(1u, 0u), vec2u(1u, 1u), vec2u(0u, 1u));
    let corner = corners[index % 6u];
    let uv = mix(piece.edge.xy, piece.edge.zw, f32(index / 6u + corner.x) / f32(globals.cut_segments));
    let side = piece.first_resolution_mask.y;
    let cell = min(vec2u(uv * f32(side - 1u)), vec2u(side - 2u));
    let f = uv * f32(side - 1u) - vec2f(cell);
    let first = piece.first_resolution_mask.x + cell.y * side + cell.x;
    let between = vertices[first + select(side, 1u, f.x > f.y)].position.y;
    let height = vertices[first].position.y * (1.0 - max(f.x, f.y)) + between * abs(f.x - f.y)
        + vertices[first + side + 1u].position.y * min(f.x, f.y);
    let local = uv * vec2f(piece.corner_and_size.w, piece.depth);
    return ground(piece, vec3f(local.x, height - f32(corner.y) * globals.cut_drop, local.y), vertices[first].normal);
}

// How much of a pixel lies on a whole value of `coordinate`.
fn on_line(coordinate: vec3f) -> vec3f {
    let per_pixel = max(fwidth(coordinate), vec3f(1e-6));
    let pixels = abs(fract(coordinate + 0.5) - 0.5) / per_pixel;
    return saturate(0.5 + 0.5 * globals.pixels_per_point - pixels) * saturate(0.2 / per_pixel + 0.1);
}

@fragment
fn ground_fragment(in: Ground) -> @location(0) vec4f {
    var normal = in.normal;
    if BUMP && !WIREFRAME {
        normal = textureSampleLevel(normals, clamped, in.uv_haze_sheen.xy, 0.0).xyz * 2.0 - 1.0;
    }
    var color: vec3f;
    if WIREFRAME {
        let cell = in.place.xy * in.tint_and_cells.w;
        let lines = on_line(vec3f(cell, cell.x - cell.y));
        color = mix(vec3f(0.11, 0.13, 0.16) * light(normal), in.tint_and_cells.rgb, max(lines.x, max(lines.y, lines.z)));
    } else if TINTED {
        let border = on_line(vec3f(in.place.xy, 0.5));
        color = in.tint_and_cells.rgb * (0.2 + 0.76 * light(normal).g) * (1.0 - 0.45 * max(border.x, border.y));
    } else {
        let baked = textureSampleLevel(colors, clamped, in.uv_haze_sheen.xy, 0.0);
        color = baked.rgb * light(normal);
        if GRAIN {
            let speck = textureSampleLevel(grain, repeating, in.grain_and_span.xy, 0.0).r;
            color *= 1.0 + (speck - 0.5) * in.grain_and_span.z;
        }
        let depth = (baked.a - 0.5) * in.grain_and_span.w;
        let body = mix(vec3f(0.30, 0.58, 0.60), vec3f(0.11, 0.31, 0.46), saturate(depth * 0.2));
        let water = mix(body, vec3f(0.58, 0.72, 0.86), in.uv_haze_sheen.w);
        color = mix(color, water, saturate(depth * 2.5));
    }
    if BOUNDED && (any(in.place.zw < globals.extent.xy) || any(in.place.zw > globals.extent.zw)) {
        color = color * 0.4 + 0.1;
    }
    if CUT && is_cut(in.mask, in.place.xy) {
        discard;
    }
    return vec4f(mix(color, HAZE, in.uv_haze_sheen.z), 1.0);
}
