//! Small cases worked out by hand.

mod common;

use common::*;
use glam::Vec3;
use mapscope_coverage::{
    Directions, Facing, Figures, Session, Settings, Tier,
    ledger::{Account, Day},
    score, takes_over, whole_percent,
};

#[test]
fn neighbouring_directions_count_once() {
    let mask = |azimuths: &[f32], rise: f32| {
        let towards = |azimuth: &f32| Vec3::new(azimuth.to_radians().cos(), azimuth.to_radians().sin(), rise);
        let mask = azimuths.iter().map(towards).map(Directions::towards).fold(Directions(0), Directions::with);
        (mask.0, mask.angles())
    };
    assert_eq!(mask(&[11.0, 11.5, 11.0, 11.5], 0.0), (0x3, 1));
    assert_eq!(mask(&[0.0, 22.5, 45.0], 0.0), (0x7, 2));
    assert_eq!(mask(&[0.0, 180.0, 337.5], 0.0), (0x8101, 2));
    assert_eq!(mask(&[0.0, 45.0, 90.0], 0.0), (0x15, 3));
    assert_eq!(mask(&[0.0, 90.0, 180.0, 270.0], 70_f32.to_radians().tan()), (0x10000, 1));
    assert_eq!(mask(&[0.0], 50_f32.to_radians().tan()), (0, 1));
}

#[test]
fn one_view_of_a_room_sees_its_far_end() {
    let mesh = mesh_map(&mesh_box(256.0, 256.0, 128.0));
    assert_eq!(atlas_of(&mesh).surface.ids().len(), 512);
    for map in [one_room(), mesh] {
        let mut session = Session::new(atlas_of(&map));
        let keyframe = look(&mut session, [99.0, 119.0, 64.0], 0.0);
        let facing = |facing| keyframe.sightings.iter().filter(|own| own.cell.facing == facing).count();
        assert_eq!(Facing::ALL.map(facing), [0, 32, 8, 8, 16, 16]);
        let figures = session.figures();
        assert_eq!((figures.target_cells, figures.seen_cells, figures.frontier_cells), (Some(256), 80, 24));
        assert_eq!(figures.mapped().map(whole_percent), Some(31));
    }
}

#[test]
fn a_tour_of_a_room_maps_it_and_pays_once() {
    let atlas = atlas_of(&one_room());
    let run = |account: &mut Account| -> Vec<(Figures, u64)> {
        let mut session = Session::new(atlas.clone());
        let step = |pose| {
            account.pay(&session.observe(pose, None).unwrap(), Settings::default(), Tier::Exact, Day(0));
            (session.figures(), account.earned().total())
        };
        tour().into_iter().map(step).collect()
    };
    let mut account = Account::default();
    let steps = run(&mut account);
    assert_eq!(steps[0].1, 8);
    let (turned, exp) = steps[3];
    assert_eq!((turned.seen_cells, turned.points, turned.frontier_cells, exp), (196, 196, 94, 19));
    assert_eq!((turned.ever_frontier_cells, turned.closure()), (100, Some(0.06)));
    assert_eq!((steps[7].0.seen_cells, steps[7].0.points), (232, 270));
    assert_eq!((steps[11].0.seen_cells, steps[11].0.points, steps[11].0.frontier_cells), (256, 438, 0));
    let (end, exp) = steps[15];
    assert_eq!((end.two_angle_cells, end.three_angle_cells, end.points, exp), (182, 66, 636, 63));
    assert_eq!([end.mapped(), end.three_angles()].map(|share| share.map(whole_percent)), [Some(100), Some(25)]);

    let mut reopened = Account::new(account.ledger, Default::default());
    assert_eq!(run(&mut reopened)[15].1, 0);
    assert_eq!(reopened.season().total(), 63);
}

#[test]
fn a_doorway_shows_part_of_the_next_room_and_the_far_corner_is_the_best_view() {
    let mut session = Session::new(atlas_of(&split_room()));
    let keyframe = look(&mut session, [99.0, 119.0, 64.0], 0.0);
    assert_eq!((session.figures().target_cells, session.figures().seen_cells), (Some(500), 137));
    assert_eq!(keyframe.sightings.iter().filter(|own| own.sample.point.x > 256.0).count(), 63);

    let candidates =
        [([99.0, 119.0, 64.0], 180.0, 0.0), ([300.0, 125.0, 64.0], 0.0, 201.0), ([469.0, 124.0, 64.0], 180.0, 370.0)];
    let judged = candidates.map(|(eye, yaw, path)| {
        let gain = session.coverage().unwrap().gain(&level_pose(0.0, eye, yaw));
        (gain, (score(gain as f32, path) * 100.0).round() / 100.0)
    });
    assert_eq!(judged, [(32, 32.0), (76, 63.53), (171, 125.61)]);
    assert!(!takes_over(157.01, score(171.0, 370.0)) && takes_over(157.03, score(171.0, 370.0)));
    assert_eq!(look(&mut session, [469.0, 124.0, 64.0], 180.0).new_cells(), 156);
}

#[test]
fn with_no_map_the_share_is_of_what_has_been_found() {
    let found = |seen_cells, open| Figures { seen_cells, open_faces: Some(open), ..Figures::default() }.mapped();
    assert_eq!([found(600, 200), found(700, 700), Figures::default().mapped()], [Some(0.75), Some(0.5), None]);
}
