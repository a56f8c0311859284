//! The seen voxels as a cloud of tiles, a mesh for each block of them.

use super::{BY_ANGLES, BY_COUNT, FRONTIER};
use crate::{Angles, Capture, Frontier, SeenVoxel, Views, hud::palette, state::VoxelIndex};
use bevy::{
    camera::visibility::NoFrustumCulling,
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use mapscope_core::{Layers, Rgb};
use mapscope_coverage::{Mode, Sample};
use mapscope_viewer::{Batches, Look, MeshData, SceneMaterial, linear, theme};

pub(super) const ANGLE_COLOURS: [Rgb; 3] = [[74, 120, 214], [196, 116, 196], [255, 186, 120]];
pub(super) const COUNT_COLOURS: &[Rgb] = &ANGLE_COLOURS;
pub(super) const MOST_VIEWS: u16 = 64;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Style {
    generation: u64,
    by_angles: bool,
    by_count: bool,
    frontier: bool,
}

#[derive(Default)]
pub(super) struct Cloud {
    style: Style,
    /// Each block's voxels, and the entity that draws them.
    blocks: HashMap<IVec3, (Vec<Entity>, Option<Entity>)>,
    material: Option<MeshMaterial3d<SceneMaterial>>,
}

fn block_of(own: &SeenVoxel) -> IVec3 {
    own.voxel.0 >> 4
}

pub(super) fn rebuild(
    layers: Res<Layers>,
    capture: Res<Capture>,
    index: Res<VoxelIndex>,
    voxels: Query<(&SeenVoxel, &Views, &Frontier)>,
    added: Query<(Entity, &SeenVoxel), Added<SeenVoxel>>,
    reshaped: Query<&SeenVoxel, Or<(Changed<Angles>, Changed<Frontier>)>>,
    recounted: Query<&SeenVoxel, Changed<Views>>,
    mut batches: Batches,
    mut commands: Commands,
    mut cloud: Local<Cloud>,
) {
    let [by_angles, by_count, frontier] = [BY_ANGLES, BY_COUNT, FRONTIER].map(|layer| layers.is_shown(layer));
    let style = Style { generation: index.generation, by_angles, by_count, frontier };
    let Cloud { style: before, blocks, material } = &mut *cloud;
    if before.generation != style.generation {
        blocks.drain().filter_map(|(_, (_, drawn))| drawn).for_each(|drawn| commands.entity(drawn).despawn());
    }
    added.iter().for_each(|(entity, own)| blocks.entry(block_of(own)).or_default().0.push(entity));
    let mut stale: HashSet<_> =
        reshaped.iter().chain(recounted.iter().take_while(|_| by_count)).map(block_of).collect();
    if std::mem::replace(before, style) != style {
        stale.extend(blocks.keys());
    }

    // With no walls and floors to lie on, the tiles have to be those.
    let has_surfaces = capture.session().and_then(|own| own.atlas()).is_some_and(|atlas| atlas.mode() == Mode::Full);
    let half = capture.settings.voxel * if has_surfaces { 0.09 } else { 0.42 };
    for key in stale {
        let Some((members, drawn)) = blocks.get_mut(&key) else { continue };
        let mut data = MeshData::default();
        for (own, views, borders) in voxels.iter_many(members.iter()) {
            for side in (0..6).filter(|&side| views.0[side].angles > 0) {
                let seen = views.0[side];
                let colour = match by_count {
                    true => theme::sample(COUNT_COLOURS, f32::from(seen.count).log(MOST_VIEWS.into())),
                    false => ANGLE_COLOURS[usize::from(seen.angles) - 1],
                };
                if frontier && borders.0[side] {
                    tile(
                        &mut data,
                        own.samples[side],
                        Vec2::X * half.max(capture.settings.voxel * 0.16),
                        palette::GREEN,
                    );
                } else if by_angles || by_count {
                    tile(&mut data, own.samples[side], Vec2::splat(half), colour);
                }
            }
        }
        drawn.take().into_iter().for_each(|old| commands.entity(old).despawn());
        if !data.is_empty() {
            let (mesh, fresh) = batches.parts(&Look::default(), data);
            *drawn = Some(commands.spawn((mesh, NoFrustumCulling, material.get_or_insert(fresh).clone())).id());
        }
    }
}

/// A square that lies on the surface and has a corner at `corner` from its middle.
fn tile(data: &mut MeshData, sample: Sample, corner: Vec2, colour: Rgb) {
    let across = Vec3::Z.cross(sample.normal).try_normalize().unwrap_or(Vec3::X);
    let up = sample.normal.cross(across);
    let corners = [corner, corner.perp(), -corner, -corner.perp()];
    data.polygon(&corners.map(|own| sample.point + across * own.x + up * own.y), linear(colour, 1.0));
}
