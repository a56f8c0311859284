//! Small rooms to look at.
#![allow(dead_code, reason = "each test file uses its own part")]

use glam::Vec3;
use mapscope_coverage::{Atlas, Keyframe, NoCache, Pose, Session, Settings};
use mapscope_map::{Map, Progress};
use mapscope_world::{Level, ViewAngles, blockout::Blockout};

pub fn atlas_of(map: &Map) -> Atlas {
    Atlas::new(map, Settings::default(), &NoCache, &Progress::default()).unwrap()
}

/// A rectangle between two opposite corners that agree on one axis.
pub fn sheet(min: [f32; 3], max: [f32; 3]) -> [[Vec3; 3]; 2] {
    let (min, max) = (Vec3::from(min), Vec3::from(max));
    let axis = (0..3).find(|&axis| min[axis] != max[axis]).unwrap();
    let along = Vec3::AXES[axis] * (max - min);
    [[min, min + along, max], [min, max, max - along]]
}

pub fn mesh_box(x: f32, y: f32, z: f32) -> Vec<[Vec3; 3]> {
    let low = [[0.0, y, z], [x, 0.0, z], [x, y, 0.0]].map(|corner| sheet([0.0; 3], corner));
    let high = [[x, 0.0, 0.0], [0.0, y, 0.0], [0.0, 0.0, z]].map(|corner| sheet(corner, [x, y, z]));
    [low, high].concat().concat()
}

pub fn mesh_map(triangles: &[[Vec3; 3]]) -> Map {
    Map::of_level("room", Level::from_triangles(triangles), None)
}

/// Two rooms with a doorway between them.
pub fn split_room() -> Map {
    let wall = [
        sheet([256.0, 0.0, 0.0], [256.0, 96.0, 128.0]),
        sheet([256.0, 160.0, 0.0], [256.0, 256.0, 128.0]),
        sheet([256.0, 96.0, 96.0], [256.0, 160.0, 128.0]),
    ];
    mesh_map(&[mesh_box(512.0, 256.0, 128.0), wall.concat()].concat())
}

/// Brushes, with a spawn at (64, 64, 8).
pub fn brush_map(shapes: &str) -> Map {
    let text = format!(r#"(shapes: [{shapes}], entities: [(class: "info_player_start", at: (64, 64, 8))])"#);
    Map::of_level("room", Blockout::parse(&text).unwrap().build(), None)
}

pub fn one_room() -> Map {
    brush_map(r#"Carved("wall", (-16, -16, -16), (272, 272, 144), [((0, 0, 0), (256, 256, 128))])"#)
}

pub fn level_pose(seconds: f64, eye: [f32; 3], yaw: f32) -> Pose {
    Pose::new(seconds, eye.into(), ViewAngles { pitch: 0.0, yaw })
}

/// A second after the last pose.
pub fn look(session: &mut Session, eye: [f32; 3], yaw: f32) -> Keyframe {
    session.observe(level_pose(session.poses().len() as f64, eye, yaw), None).unwrap()
}

/// The sixteen views of the worked example.
pub fn tour() -> Vec<Pose> {
    let eyes = [[99.0, 119.0, 64.0], [45.0, 50.0, 64.0], [210.0, 45.0, 64.0], [205.0, 215.0, 64.0]];
    (0..16_u8).map(|step| level_pose(step.into(), eyes[usize::from(step / 4)], f32::from(step % 4) * 90.0)).collect()
}
