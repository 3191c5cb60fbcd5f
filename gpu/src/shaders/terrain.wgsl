// Pieces, pulled from their slots.

// Colour by the instance's tint in place of the baked tile.
override TINTED = false;
override WIREFRAME = false;
override BUMP = true;
override GRAIN = false;
override BENT = false;
// Whether the terrain has an extent, past which it is greyed.
override BOUNDED = false;
// Tile meshes are cut away where chunks show. Other pieces do not pay for a discard.
override CUT = false;
override MULTISAMPLED = false;
// Ground that is not streamed is dimmed, and lies behind all that is.
override UNSTREAMED = false;

@group(0) @binding(2) var clamped: sampler;
@group(0) @binding(3) var repeating: sampler;
@group(0) @binding(4) var grain: texture_2d<f32>;
@group(1) @binding(1) var<storage> vertices: array<LsVertex>;
@group(1) @binding(3) var colors: texture_2d<f32>;
@group(1) @binding(4) var normals: texture_2d<f32>;
@group(1) @binding(5) var lit: texture_2d<f32>;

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
    // Across the piece; then haze, and how much sky the water reflects.
    @location(0) across_haze_sheen: vec4f,
    // Across the grain, and its strength.
    @location(1) grain: vec3f,
    @location(2) normal: vec3f,
    // `across_haze_sheen` and `normal` at one corner of the triangle.
    @location(3) @interpolate(flat) corner: vec4f,
    @location(4) @interpolate(flat) corner_normal: vec3f,
    @location(5) @interpolate(flat) tile_uv: vec4f,
    // The terrain's extent, across the piece.
    @location(6) @interpolate(flat) extent: vec4f,
    @location(7) @interpolate(flat) tint_and_cells: vec4f,
    // The depth that the colour tile's alpha spans.
    @location(8) @interpolate(flat) depth_span: f32,
    @location(9) @interpolate(flat) mask: u32,
    // Across the atlas.
    @location(10) uv: vec2f,
}

fn ground(piece: Piece, position: vec3f, normal: u32) -> Ground {
    let size = piece.corner_and_size.w;
    let point = piece.corner_and_size.xyz + position;
    let sides = vec2f(size, piece.depth);
    let nearness = inverseSqrt(dot(point, point));
    let grazing = 1.0 - abs(point.y) * nearness;
    let grain_strength = 0.4 * saturate(nearness * GRAIN_REACH_M * 0.3 - 0.3);
    let across_haze_sheen = vec4f(position.xz / sides, haze_at(point), 0.8 * grazing * grazing * grazing * grazing);
    return Ground(
        to_clip(select(point, bend(point), BENT)) * vec4f(1.0, 1.0, select(1.0, 1e-9, UNSTREAMED), 1.0),
        across_haze_sheen,
        vec3f((point.xz + globals.grain_origin) / GRAIN_PERIOD_M, grain_strength),
        unpack4x8snorm(normal).xyz,
        across_haze_sheen,
        unpack4x8snorm(normal).xyz,
        piece.tile_uv,
        (globals.extent - piece.corner_and_size.xzxz) / sides.xyxy,
        vec4f(piece.tint.rgb, f32(piece.first_resolution_mask.y - 1u)),
        ls_depth_span(size),
        piece.first_resolution_mask.z,
        piece.tile_uv.xy + across_haze_sheen.xy * piece.tile_uv.zw,
    );
}

@vertex
fn piece_vertex(@builtin(vertex_index) index: u32, piece: Piece) -> Ground {
    let vertex = vertices[piece.first_resolution_mask.x + index];
    var drawn = ground(piece, vertex.position, vertex.normal);
    // Every hem reaches a sliver of a pixel farther out and down, or rounding would leave pinholes
    // where meshes with no skirt meet.
    if index >= piece.first_resolution_mask.y * piece.first_resolution_mask.y {
        let across = drawn.corner.xy;
        let outward = step(vec2f(0.9999), across) - step(across, vec2f(0.0001));
        let sliver = 0.1 * drawn.clip.w / globals.pixels_per_radian;
        drawn.clip += globals.clip_from_eye * vec4f(vec3f(outward.x, -1.0, outward.y) * sliver, 0.0);
    }
    return drawn;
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

// A discard takes all of a pixel's samples, so it would open a gap wherever some lie beside the cut.
fn is_pixel_cut(mask: u32, across: vec2f) -> bool {
    if !MULTISAMPLED {
        return is_cut(mask, across);
    }
    let reach = 0.5 * fwidth(across);
    let flipped = vec2f(reach.x, -reach.y);
    return is_cut(mask, across) && is_cut(mask, across - reach) && is_cut(mask, across + reach)
        && is_cut(mask, across - flipped) && is_cut(mask, across + flipped);
}

@fragment
fn ground_fragment(in: Ground) -> @location(0) vec4f {
    var at = in.across_haze_sheen;
    var uv = in.uv;
    var normal = in.normal;
    var grain_strength = in.grain.z;
    // Multisampling shades a pixel at its centre, which can lie outside the triangle: in another
    // slot of the atlas or, beside a sliver, anywhere. Centroid sampling is wrong on lavapipe.
    if MULTISAMPLED {
        let is_astray = any(abs(at.xy - in.corner.xy) * in.tint_and_cells.w > vec2f(2.0));
        at = saturate(select(at, in.corner, is_astray));
        uv = in.tile_uv.xy + at.xy * in.tile_uv.zw;
        normal = select(normal, in.corner_normal, is_astray);
        grain_strength = select(grain_strength, 0.0, is_astray);
    }
    if BUMP && TINTED {
        normal = textureSampleLevel(normals, clamped, uv, 0.0).xyz * 2.0 - 1.0;
    }
    var color: vec3f;
    if WIREFRAME {
        let cell = in.across_haze_sheen.xy * in.tint_and_cells.w;
        let lines = on_line(vec3f(cell, cell.x - cell.y));
        color = mix(vec3f(0.11, 0.13, 0.16) * ls_light(normal), in.tint_and_cells.rgb, max(lines.x, max(lines.y, lines.z)));
    } else if TINTED {
        let border = on_line(vec3f(in.across_haze_sheen.xy, 0.5));
        color = in.tint_and_cells.rgb * (0.2 + 0.76 * ls_light(normal).g) * (1.0 - 0.45 * max(border.x, border.y));
    } else {
        var baked: vec4f;
        if BUMP {
            baked = textureSampleLevel(lit, clamped, uv, 0.0);
            color = baked.rgb * LS_BRIGHTEST;
        } else {
            baked = textureSampleLevel(colors, clamped, uv, 0.0);
            color = baked.rgb * ls_light(normal);
        }
        if GRAIN {
            let speck = textureSampleLevel(grain, repeating, in.grain.xy, 0.0).r;
            color *= 1.0 + (speck - 0.5) * grain_strength;
        }
        let depth = (baked.a - 0.5) * in.depth_span;
        let body = mix(vec3f(0.30, 0.58, 0.60), vec3f(0.11, 0.31, 0.46), saturate(depth * 0.2));
        let water = mix(body, vec3f(0.58, 0.72, 0.86), at.w);
        color = mix(color, water, saturate(depth * 2.5));
    }
    if BOUNDED && (any(at.xy < in.extent.xy) || any(at.xy > in.extent.zw)) {
        color = mix(color, vec3f(0.56, 0.62, 0.68), 0.6);
    }
    if UNSTREAMED {
        color = 0.42 * color + 0.28 * dot(color, vec3f(0.3, 0.6, 0.1)) + 0.03;
    }
    if CUT && is_pixel_cut(in.mask, in.across_haze_sheen.xy) {
        discard;
    }
    return vec4f(mix(color, HAZE, at.z), 1.0);
}
