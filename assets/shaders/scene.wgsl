// Everything in the scene: the map with its lightmaps, and the overlays on it. World space is Source's, with z up.

#import bevy_pbr::forward_io::VertexOutput

struct Look {
    cutaway: f32,
    // 0 for overlays. The map's own surfaces get the veil: 1 if plain, which adds a grid, and 2 if textured.
    is_map: f32,
    // How much a surface without a lightmap is shaded by its normal.
    shading: f32,
    // Texels with less alpha than this are holes.
    alpha_cutoff: f32,
}

struct Veil {
    first_brick: vec3<i32>,
    // 0 while there is no veil.
    voxel_size: f32,
    bricks: vec3<i32>,
    unused: u32,
    // For each brick the word at which its voxels start, or 0; then the voxels, two to a word.
    words: array<u32>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> look: Look;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var lightmap: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(2) var lightmap_sampler: sampler;
@group(#{MATERIAL_BIND_GROUP}) @binding(3) var picture: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(4) var picture_sampler: sampler;
@group(#{MATERIAL_BIND_GROUP}) @binding(5) var<storage, read> veil: Veil;

const LIGHTMAP_RANGE: f32 = 3.0;
const FOG: vec3<f32> = vec3(0.0065, 0.0065, 0.006);

fn facing_of(normal: vec3<f32>) -> u32 {
    let size = abs(normal);
    let axis = select(select(0u, 1u, size.y >= size.x), 2u, size.z >= max(size.x, size.y));
    return axis * 2u + u32(normal[axis] < 0.0);
}

// From 0, veiled, to 3, clear.
fn veil_level(point: vec3<f32>, facing: u32) -> u32 {
    let voxel = vec3<i32>(floor(point / veil.voxel_size));
    let brick = (voxel >> vec3(3u)) - veil.first_brick;
    if any(brick < vec3(0)) || any(brick >= veil.bricks) {
        return 0u;
    }
    let start = veil.words[brick.x + veil.bricks.x * (brick.y + veil.bricks.y * brick.z)];
    let local = vec3<u32>(voxel & vec3(7));
    let index = local.x + 8u * local.y + 64u * local.z;
    let level = (veil.words[start + index / 2u] >> ((index % 2u) * 16u + facing * 2u)) & 3u;
    return select(level, 0u, start == 0u);
}

// 1 on the lines of a world grid, fading out where they would crowd.
fn grid_line(point: vec3<f32>, footprint: vec3<f32>, axis: u32, spacing: f32) -> f32 {
    let distance = abs(fract(point / spacing + 0.5) - 0.5) * spacing;
    var lines = (1.0 - smoothstep(vec3(0.0), vec3(1.2), distance / footprint)) * (1.0 - smoothstep(vec3(0.04), vec3(0.2), footprint / spacing));
    lines[axis] = 0.0;
    return max(lines.x, max(lines.y, lines.z));
}

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
    let point = in.world_position.xyz;
    let footprint = max(fwidth(point), vec3(1e-4));
    let colour = in.color * textureSample(picture, picture_sampler, in.uv);
    if point.z > look.cutaway || colour.a < look.alpha_cutoff {
        discard;
    }
    let normal = normalize(in.world_normal);
    let shade = 0.58 + 0.42 * dot(normal, vec3(-0.32, -0.5, 0.8));
    var light = vec3(mix(1.0, shade, look.shading));
    if in.uv_b.x >= 0.0 {
        // A little of the shade keeps unlit corners readable.
        light = textureSampleLevel(lightmap, lightmap_sampler, in.uv_b, 0.0).rgb * LIGHTMAP_RANGE * mix(1.0, shade, 0.25) + 0.13 * shade;
    }
    var rgb = colour.rgb * light;
    if look.is_map > 0.0 {
        // Bright light rolls off instead of clipping.
        rgb /= pow(1.0 + pow(max(rgb.r, max(rgb.g, rgb.b)), 2.0) * 1.3, 0.5);
        let facing = facing_of(normal);
        if veil.voxel_size > 0.0 {
            let level = veil_level(point + normal, facing);
            let grey = dot(rgb, vec3(0.2126, 0.7152, 0.0722));
            let lifted = mix(vec3(grey), rgb, 0.25 + 0.25 * f32(level)) * (0.1 + 0.3 * f32(level)) + 0.012 * f32(level);
            rgb = select(lifted * (1.0 - 0.25 * grid_line(point, footprint, facing / 2u, veil.voxel_size)), FOG + 0.012 * shade * shade + 0.02 * grey, level == 0u);
        } else if look.is_map < 1.5 {
            rgb *= 1.0 - 0.13 * grid_line(point + 0.5, footprint, facing / 2u, 64.0);
        }
    }
    // Glass and water are never mapped, and must not pass for fog.
    let is_faint = look.is_map > 0.0 && veil.voxel_size > 0.0 && colour.a < 1.0;
    return vec4(rgb, select(colour.a, colour.a * 0.55, is_faint));
}
