//! Keyframes on known geometry, and depth carving, beside ray casting into an occupancy tree.

use crate::{
    peers::{Embree, OctoMap},
    scenes,
    table::{Table, race, share, timed},
};
use glam::Vec3;
use mapscope_coverage::{
    Atlas, DepthImage, FURTHEST, Geometry, Ground, NoCache, Pose, Session, Settings, Strategy, Walker,
};
use mapscope_map::{Map, Progress};
use mapscope_world::Sweep;

fn atlas_of(map: &Map, settings: Settings) -> Atlas {
    Atlas::new(map, settings, &NoCache, &Progress::default()).expect("the map has surfaces")
}

pub fn in_scene(map: &Map, table: &mut Table) {
    compare(&atlas_of(map, Settings { voxel: scenes::VOXEL, ..Settings::default() }), &scenes::walk(), table);
}

/// Every fifth of the walker's first 500 keyframes.
pub fn on_map(map: &Map, table: &mut Table) {
    let atlas = atlas_of(map, Settings::default());
    let (mut session, Some(mut walker)) = (Session::new(atlas.clone()), Walker::new(&atlas)) else { return };
    session.set_strategy(Strategy::Nearest);
    while session.keyframes().len() < 500 {
        let poses = walker.step(&mut session);
        if poses.is_empty() {
            break;
        }
        poses.into_iter().for_each(|pose| _ = session.observe(pose, None));
    }
    compare(&atlas, &Vec::from_iter(session.keyframes().iter().copied().take(500).step_by(5)), table);
}

/// Where the 160 by 90 rays of a view end. One that meets nothing ends beyond the range.
fn cast(embree: &Embree, pose: &Pose) -> Vec<Vec3> {
    let frustum = pose.frustum();
    let end = |place| {
        let ray = Sweep::ray(pose.eye, pose.eye + frustum.ray(place) * (FURTHEST + 64.0));
        ray.at(embree.first_hit(&ray))
    };
    DepthImage::places().map(end).collect()
}

fn compare(atlas: &Atlas, poses: &[Pose], table: &mut Table) {
    let (embree, voxel) = (Embree::new(&Geometry::of(&atlas.map).blockers), atlas.settings.voxel);
    let insert = |ends: &dyn Fn(usize) -> Vec<Vec3>| {
        let mut tree = OctoMap::new(voxel);
        let (spent, ()) =
            timed(|| (0..poses.len()).for_each(|view| tree.insert(poses[view].eye, &ends(view), FURTHEST)));
        (spent, tree)
    };
    let observe = |ground: Ground, images: &[DepthImage]| {
        let mut session = Session::new(ground);
        let mut view = |view: usize| _ = std::hint::black_box(session.observe(poses[view], images.get(view)));
        (timed(|| (0..poses.len()).for_each(&mut view)).0, session)
    };
    // The tree keeps no facings, so the two are compared on whether it has reached each cell that we have seen.
    let agreement = |session: &Session, tree: &OctoMap| {
        let reached = |point: Vec3| {
            (0..8).any(|corner| {
                tree.knows(mapscope_world::Aabb::centred(point, Vec3::splat(voxel / 2.0)).corners()[corner])
            })
        };
        share(session.seen_cells().iter().map(|&(_, point, _)| reached(point)))
    };

    let (times, session, tree) =
        race(|| observe(atlas.clone().into(), &[]), || insert(&|view| cast(&embree, &poses[view])));
    table.row(("Coverage keyframe", "Embree and OctoMap"), times, poses.len(), agreement(&session, &tree));

    let images: Vec<_> = poses.iter().map(|pose| DepthImage::rendered(atlas, pose)).collect();
    let clouds: Vec<_> = poses.iter().map(|pose| cast(&embree, pose)).collect();
    let (times, session, tree) =
        race(|| observe(Ground::Unknown(atlas.settings), &images), || insert(&|view| clouds[view].clone()));
    table.row(("Depth carving", "OctoMap"), times, poses.len(), agreement(&session, &tree));
}
