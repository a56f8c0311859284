//! An entity for each voxel that has been seen. Their arrays are by [`Facing`](mapscope_coverage::Facing).

use crate::Capture;
use bevy::{platform::collections::HashMap, prelude::*};
use mapscope_core::despawn_all;
use mapscope_coverage::{Sample, Seen, Voxel};

#[derive(Component, Debug, Clone, Copy)]
#[require(Views, Angles, Frontier)]
pub struct SeenVoxel {
    pub voxel: Voxel,
    pub samples: [Sample; 6],
}

/// Changes with every keyframe that sees the voxel.
#[derive(Component, Debug, Clone, Copy, Default)]
pub struct Views(pub [Seen; 6]);

/// Changes only when a side gains an angle.
#[derive(Component, Debug, Clone, Copy, Default)]
pub struct Angles(pub [u8; 6]);

#[derive(Component, Debug, Clone, Copy, Default)]
pub struct Frontier(pub [bool; 6]);

#[derive(Resource, Default)]
pub(crate) struct VoxelIndex {
    pub entities: HashMap<Voxel, Entity>,
    /// The session that they are of.
    pub generation: u64,
}

pub(crate) fn mark(world: &mut World, voxels: &mut QueryState<(&mut SeenVoxel, &mut Views, &mut Angles)>) {
    let mut capture = world.resource_mut::<Capture>();
    let (keyframes, generation) = (std::mem::take(&mut capture.unmarked), capture.generation);
    if keyframes.is_empty() && world.resource::<VoxelIndex>().generation == generation {
        return;
    }
    world.resource_scope(|world, mut index: Mut<VoxelIndex>| {
        if index.generation != generation {
            despawn_all::<SeenVoxel>(world);
            *index = VoxelIndex { generation, ..default() };
        }
        index.set_changed();
        for keyframe in keyframes {
            for sighting in keyframe.sightings {
                let (voxel, side) = (sighting.cell.voxel, sighting.cell.facing as usize);
                let spawn = || world.spawn(SeenVoxel { voxel, samples: default() }).id();
                let entity = *index.entities.entry(voxel).or_insert_with(spawn);
                let Ok((mut own, mut views, mut angles)) = voxels.get_mut(world, entity) else { continue };
                views.0[side] = sighting.seen;
                if angles.0[side] != sighting.seen.angles {
                    (own.samples[side], angles.0[side]) = (sighting.sample, sighting.seen.angles);
                }
            }
            for (cell, is_frontier) in keyframe.frontier_changes {
                if let Some(mut frontier) =
                    index.entities.get(&cell.voxel).and_then(|&own| world.get_mut::<Frontier>(own))
                {
                    frontier.0[cell.facing as usize] = is_frontier;
                }
            }
        }
    });
}
