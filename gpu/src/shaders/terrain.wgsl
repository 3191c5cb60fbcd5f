// Pieces, pulled from their slots.

// Colour by the instance's tint in place of the baked tile.
override TINTED = false;
override WIREFRAME = false;
override BUMP = true;
// Tile meshes are cut away where chunks show. Other pieces do not pay for a discard.
override CUT = false;

@group(0) @binding(2) var repeating: sampler;
@group(0) @binding(3) var grain: texture_2d<f32>;
@group(1) @binding(1) var<storage> vertices: array<LsVertex>;
@group(1) @binding(3) var colors: texture_2d<f32>;
@group(1) @binding(4) var normals: texture_2d<f32>;

const GRAIN_PERIOD_M = 16.0;
const GRAIN_REACH_M = 110.0;

struct Piece {
    @location(0) corner_and_size: vec4f,
    @location(1) slot_resolution_mask: vec3u,
    @location(2) tint: vec4f,
    // For a cut's skirt, its two ends across the tile.
    @location(3) edge: vec4f,
}

struct Ground {
    @builtin(position) clip: vec4f,
    @location(0) point_and_haze: vec4f,
    // Across the atlas, then across the piece.
    @location(1) uv: vec4f,
    @location(2) normal: vec3f,
    @location(3) @interpolate(flat) tint: vec3f,
    @location(4) @interpolate(flat) depth_span_and_cells: vec2f,
    @location(5) @interpolate(flat) mask: u32,
}

fn ground(piece: Piece, position: vec3f, normal: u32) -> Ground {
    let size = piece.corner_and_size.w;
    let point = piece.corner_and_size.xyz + position;
    let uv = position.xz / size;
    let texel = vec2f(ls_tile_corner(piece.slot_resolution_mask.x)) + 0.5 + uv * f32(ls_page.texels - 1u);
    return Ground(
        to_clip(bend(point)),
        vec4f(point, haze_at(point)),
        vec4f(texel / vec2f(ls_page.atlas_size), uv),
        unpack4x8snorm(normal).xyz,
        piece.tint.rgb,
        vec2f(ls_depth_span(size), f32(piece.slot_resolution_mask.y - 1u)),
        piece.slot_resolution_mask.z,
    );
}

@vertex
fn piece_vertex(@builtin(vertex_index) index: u32, piece: Piece) -> Ground {
    let vertex = vertices[piece.slot_resolution_mask.x * ls_page.slot_vertices + index];
    return ground(piece, vertex.position, vertex.normal);
}

// A skirt along an edge where a tile mesh is cut away. Its top follows the tile's triangles.
@vertex
fn cut_vertex(@builtin(vertex_index) index: u32, piece: Piece) -> Ground {
    var corners = array(vec2u(0u, 0u), vec2u(1u, 0u), vec2u(0u, 1u), vec2u(1u, 0u), vec2u(1u, 1u), vec2u(0u, 1u));
    let corner = corners[index % 6u];
    let uv = mix(piece.edge.xy, piece.edge.zw, f32(index / 6u + corner.x) / f32(globals.cut_segments));
    let side = piece.slot_resolution_mask.y;
    let cell = min(vec2u(uv * f32(side - 1u)), vec2u(side - 2u));
    let f = uv * f32(side - 1u) - vec2f(cell);
    let first = piece.slot_resolution_mask.x * ls_page.slot_vertices + cell.y * side + cell.x;
    let between = vertices[first + select(side, 1u, f.x > f.y)].position.y;
    let height = vertices[first].position.y * (1.0 - max(f.x, f.y)) + between * abs(f.x - f.y)
        + vertices[first + side + 1u].position.y * min(f.x, f.y);
    let local = uv * piece.corner_and_size.w;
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
    let point = in.point_and_haze.xyz;
    var normal = in.normal;
    if BUMP && !WIREFRAME {
        normal = textureSampleLevel(normals, repeating, in.uv.xy, 0.0).xyz * 2.0 - 1.0;
    }
    var color: vec3f;
    if WIREFRAME {
        let cell = in.uv.zw * in.depth_span_and_cells.y;
        let lines = on_line(vec3f(cell, cell.x - cell.y));
        color = mix(vec3f(0.11, 0.13, 0.16) * light(normal), in.tint, max(lines.x, max(lines.y, lines.z)));
    } else if TINTED {
        let border = on_line(vec3f(in.uv.zw, 0.5));
        color = in.tint * (0.2 + 0.76 * light(normal).g) * (1.0 - 0.45 * max(border.x, border.y));
    } else {
        let baked = textureSampleLevel(colors, repeating, in.uv.xy, 0.0);
        let inverse_distance = inverseSqrt(dot(point, point));
        color = baked.rgb * light(normal);
        if BUMP && inverse_distance > 1.0 / GRAIN_REACH_M {
            let speck = textureSampleLevel(grain, repeating, (point.xz + globals.grain_origin) / GRAIN_PERIOD_M, 0.0).r;
            color *= 1.0 + (speck - 0.5) * 0.4 * min(inverse_distance * GRAIN_REACH_M * 0.3 - 0.3, 1.0);
        }
        let depth = (baked.a - 0.5) * in.depth_span_and_cells.x;
        let grazing = 1.0 - abs(point.y) * inverse_distance;
        let body = mix(vec3f(0.30, 0.58, 0.60), vec3f(0.11, 0.31, 0.46), saturate(depth * 0.2));
        let water = mix(body, vec3f(0.58, 0.72, 0.86), 0.8 * grazing * grazing * grazing * grazing);
        color = mix(color, water, saturate(depth * 2.5));
    }
    if any(point.xz < globals.extent.xy) || any(point.xz > globals.extent.zw) {
        color = color * 0.4 + 0.1;
    }
    if CUT && is_cut(in.mask, in.uv.zw) {
        discard;
    }
    return vec4f(mix(color, HAZE, in.point_and_haze.w), 1.0);
}
