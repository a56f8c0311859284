//! Two made-up places of 80 by 80 metres, and a walk round them.

use glam::{Vec2, Vec3};
use mapscope_coverage::{METRES_PER_UNIT, Pose};
use mapscope_map::Map;
use mapscope_world::{
    Level, ViewAngles,
    blockout::{Blockout, BlockoutEntity, Shape},
};

pub const VOXEL: f32 = 0.5 / METRES_PER_UNIT;
/// As games state it, for 90° across a 16:9 picture.
const FOV: f32 = 73.74;

fn metres(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3::new(x, y, z) / METRES_PER_UNIT
}

/// Everything is off the voxel grid, as in a real map.
const SHIFT: Vec3 = Vec3::new(3.0, 5.0, 7.0);

fn enclosed(name: &str, height: f32, mut shapes: Vec<Shape>) -> Map {
    let inside = (Vec3::ZERO, metres(80.0, 80.0, height));
    shapes.push(Shape::Carved("wall".into(), inside.0 - 16.0, inside.1 + 16.0, vec![inside]));
    let at = Some(metres(15.0, 15.0, 0.2) + SHIFT);
    let entities = vec![BlockoutEntity { class: "info_player_start".into(), at, ..BlockoutEntity::default() }];
    let level: Level =
        Blockout { shapes: vec![Shape::At(vec![SHIFT], shapes)], entities, ..Blockout::default() }.build();
    Map::of_level(name, level, None)
}

pub fn rooms() -> Map {
    let mut walls = Vec::new();
    for (across, along) in (1..8_u8).flat_map(|across| (0..8_u8).map(move |along| (across, along))) {
        let (across, along) = (f32::from(across) * 10.0, f32::from(along) * 10.0);
        for (from, to) in [(along, along + 4.0), (along + 6.0, along + 10.0)] {
            walls.push(Shape::cuboid("wall", metres(across - 0.1, from, 0.0), metres(across + 0.1, to, 4.0)));
            walls.push(Shape::cuboid("wall", metres(from, across - 0.1, 0.0), metres(to, across + 0.1, 4.0)));
        }
    }
    enclosed("Rooms of 10 m, 4 m high, with doorways of 2 m", 4.0, walls)
}

pub fn hall() -> Map {
    let pillar = Shape::cuboid("wall", metres(9.5, 9.5, 0.0), metres(10.5, 10.5, 12.0));
    let row = Shape::Row(7, metres(10.0, 0.0, 0.0), vec![pillar]);
    enclosed(
        "A hall 12 m high, with a pillar of 1 m every 10 m",
        12.0,
        vec![Shape::Row(7, metres(0.0, 10.0, 0.0), vec![row])],
    )
}

/// 100 keyframes, 2 m apart round a square of 50 m, with the yaw swinging 40° either way.
pub fn walk() -> Vec<Pose> {
    let corners = [(15.0, 15.0), (65.0, 15.0), (65.0, 65.0), (15.0, 65.0)].map(Vec2::from);
    let pose = |step: u8| {
        let side = usize::from(step / 25);
        let at = corners[side].lerp(corners[(side + 1) % 4], f32::from(step % 25) / 25.0);
        let yaw = 90.0 * side as f32 + 40.0 * (f32::from(step) * 0.5).sin();
        let pose = Pose::new(step.into(), metres(at.x, at.y, 1.6) + SHIFT, ViewAngles { pitch: 0.0, yaw });
        Pose { fov: FOV, ..pose }
    };
    (0..100).map(pose).collect()
}
