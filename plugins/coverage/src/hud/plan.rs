//! The storey around the player, from above, as far as it has been seen. It is rebuilt only after a keyframe.

use super::palette;
use crate::{Angles, Capture, Frontier, SeenVoxel};
use bevy::{platform::collections::HashMap, prelude::*};
use mapscope_coverage::{EYE_HEIGHT, Facing};

/// How far from the player anything is kept, in units.
pub(super) const REACH: f32 = 2600.0;
/// Floors further below the feet than this are another storey, and are drawn dimmer.
pub(super) const STOREY: f32 = 112.0;
/// Anything lower is stepped over, and so is no wall.
const KERB: f32 = 14.0;

pub(super) struct Tile {
    pub centre: Vec2,
    /// In sRGB, at its corners anticlockwise from the south-west, and then in its middle.
    pub colours: [Vec3; 5],
}

#[derive(Resource, Default)]
pub(super) struct Plan {
    revision: u64,
    pub voxel: f32,
    pub tiles: Vec<Tile>,
    /// The ends of a stretch of wall, and its angles.
    pub walls: Vec<([Vec2; 2], u8)>,
    pub frontier: Vec<Vec2>,
}

struct Floor {
    height: f32,
    angles: u8,
    is_frontier: bool,
}

pub(super) fn update(capture: Res<Capture>, voxels: Query<(&SeenVoxel, &Angles, &Frontier)>, mut plan: ResMut<Plan>) {
    if plan.revision == capture.revision {
        return;
    }
    *plan = Plan { revision: capture.revision, voxel: capture.settings.voxel, ..default() };
    let Some(eye) = capture.last_pose().map(|pose| pose.eye) else { return };
    let (size, feet) = (plan.voxel, eye.z - EYE_HEIGHT);
    let mut floors = HashMap::<IVec2, Floor>::new();
    let mut walls = HashMap::<(IVec2, usize), ([Vec2; 2], u8)>::new();
    for (own, angles, frontier) in
        voxels.iter().filter(|own| (own.0.voxel.centre(size) - eye).xy().abs().max_element() < REACH)
    {
        let (column, up) = (own.voxel.0.xy(), Facing::Up as usize);
        let height = own.samples[up].point.z;
        if angles.0[up] > 0 && height < eye.z && floors.get(&column).is_none_or(|floor| floor.height < height) {
            floors.insert(column, Floor { height, angles: angles.0[up], is_frontier: frontier.0[up] });
        }
        for side in (0..4)
            .filter(|&side| angles.0[side] > 0 && (feet + KERB..eye.z + 24.0).contains(&own.samples[side].point.z))
        {
            let (middle, along) = (own.samples[side].point.xy(), own.samples[side].normal.xy().perp());
            // As far as the wall can run within its voxel, so that no line reaches into the unseen.
            let room = (size / 2.0 - (middle - own.voxel.centre(size).xy()).abs()) / along.abs().max(Vec2::splat(1e-3));
            let half = along * room[along.abs().max_position()];
            let wall = walls.entry((column, side)).or_insert(([middle - half, middle + half], 0));
            wall.1 = wall.1.max(angles.0[side]);
        }
    }

    let rgb = |colour: [u8; 3]| Vec3::from(colour.map(f32::from));
    let shade = |floor: &Floor| {
        let depth = ((feet - floor.height) / STOREY).clamp(0.0, 1.5);
        rgb(palette::GROUND[usize::from(floor.angles) - 1]).lerp(rgb(palette::FOG), depth * 0.4)
    };
    for (&column, floor) in &floors {
        let (own, centre) = (shade(floor), (column.as_vec2() + 0.5) * size);
        // Ground fades into the fog at a frontier, runs up to a wall, and has a crisp edge at a ledge.
        let beside = |step: IVec2| match floors.get(&(column + step)) {
            Some(other) if (other.height - floor.height).abs() < 24.0 => shade(other),
            None if floor.is_frontier => rgb(palette::FOG),
            _ => own,
        };
        let corner =
            |x, y| (own + beside(IVec2::new(x, 0)) + beside(IVec2::new(0, y)) + beside(IVec2::new(x, y))) / 4.0;
        let corners = [corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1)];
        let middle = own.midpoint(corners.iter().sum::<Vec3>() / 4.0);
        plan.tiles.push(Tile { centre, colours: [corners[0], corners[1], corners[2], corners[3], middle] });
        // Beside an upper floor's frontier may lie a lower one that has been seen.
        let ends = |step| floors.get(&(column + step)).is_none_or(|other| floor.height - other.height > STOREY / 2.0);
        let is_edge = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].into_iter().any(ends);
        plan.frontier.extend((floor.is_frontier && is_edge && feet - floor.height < STOREY).then_some(centre));
    }
    plan.walls = walls.into_values().collect();
    plan.walls.sort_by_key(|&(_, angles)| angles);
}
