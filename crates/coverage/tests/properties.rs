//! The engine against plain, slow versions of its rules.

mod common;

use common::*;
use glam::{DVec3, Vec3};
use mapscope_coverage::{
    Atlas, CellId, DepthImage, Directions, Ground, Mode, Pose, Seen, Session, Settings, Tier,
    ledger::{Account, Day, Ledger, Totals},
};
use mapscope_world::ViewAngles;
use proptest::{prelude::*, test_runner::RngSeed};
use rand::RngExt;

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() }
}

/// A closed room with slanted sheets standing about in it.
fn cluttered() -> impl Strategy<Value = Vec<[Vec3; 3]>> {
    let point = || (40.0_f32..340.0, 40.0_f32..280.0, 2.0_f32..150.0).prop_map(Vec3::from);
    prop::collection::vec([point(), point(), point()], 1..8)
        .prop_map(|own| [mesh_box(384.0, 320.0, 160.0), own].concat())
}

fn poses() -> impl Strategy<Value = Vec<Pose>> {
    let view = ((10.0_f32..370.0, 10.0_f32..310.0, 20.0_f32..120.0), -80.0_f32..80.0, -180.0_f32..180.0);
    let pose = |(second, (eye, pitch, yaw))| Pose::new(f64::from(second), Vec3::from(eye), ViewAngles { pitch, yaw });
    prop::collection::vec(view, 1..8).prop_map(move |views| (0_u8..).zip(views).map(pose).collect())
}

fn crosses(from: Vec3, to: Vec3, triangle: &[Vec3; 3]) -> bool {
    let (from, to, [a, b, c]) = (from.as_dvec3(), to.as_dvec3(), triangle.map(|corner| corner.as_dvec3()));
    let volume = |p: DVec3, q: DVec3, r: DVec3, s: DVec3| (q - p).cross(r - p).dot(s - p);
    let turns = DVec3::new(volume(from, to, a, b), volume(from, to, b, c), volume(from, to, c, a));
    volume(a, b, c, from) * volume(a, b, c, to) < 0.0 && (turns.min_element() >= 0.0 || turns.max_element() <= 0.0)
}

fn sees(atlas: &Atlas, triangles: &[[Vec3; 3]], eye: Vec3, cell: CellId) -> bool {
    let sample = atlas.surface.sample(cell);
    (16.0..=2048.0).contains(&eye.distance(sample.point))
        && (eye - sample.point).angle_between(sample.normal).to_degrees() <= 85.0
        && !triangles.iter().any(|triangle| crosses(eye, sample.point, triangle))
}

fn pay(account: &mut Account, atlas: &Atlas, poses: &[Pose], tier: Tier, day: u32) -> u64 {
    let (mut session, before) = (Session::new(atlas.clone()), account.ledger.totals.points);
    let keyframes = poses.iter().filter_map(|&pose| session.observe(pose, None));
    keyframes.for_each(|keyframe| account.pay(&keyframe, atlas.settings, tier, Day(day)));
    account.ledger.totals.points - before
}

proptest! {
    #![proptest_config(config(12))]

    #[test]
    fn the_target_is_what_any_standpoint_sees(triangles in cluttered()) {
        let mut session = Session::new(atlas_of(&mesh_map(&triangles)));
        look(&mut session, [20.0, 20.0, 64.0], 0.0);
        let atlas = session.atlas().unwrap();
        let eyes = atlas.eyes();
        prop_assert!(atlas.target.cells() > 100);
        for cell in atlas.surface.ids() {
            let witnesses = eyes.iter().filter(|&&eye| sees(atlas, &triangles, eye, cell));
            let directions = witnesses.map(|&eye| Directions::towards(eye - atlas.surface.sample(cell).point));
            prop_assert_eq!(atlas.target.angles(cell), directions.fold(Seen::default(), Seen::after).angles);
        }
    }

    #[test]
    fn counts_and_frontiers_match_a_recount(triangles in cluttered(), poses in poses()) {
        let mut session = Session::new(atlas_of(&mesh_map(&triangles)));
        let mut shown = std::collections::HashMap::new();
        poses.iter().for_each(|&pose| shown.extend(session.observe(pose, None).unwrap().frontier_changes));
        let coverage = session.coverage().unwrap();
        let (atlas, surface) = (&coverage.atlas, &coverage.atlas.surface);
        let unseen: Vec<_> = surface.ids().filter(|&id| atlas.target.contains(id) && coverage.seen(id).count == 0).collect();
        for id in surface.ids() {
            let (cell, point) = (surface.cell(id), surface.sample(id).point);
            let shows = |pose: &&Pose| pose.frustum().contains(point - pose.eye) && sees(atlas, &triangles, pose.eye, id);
            prop_assert_eq!(usize::from(coverage.seen(id).count), poses.iter().filter(shows).count());
            let borders = |&other: &CellId| {
                (surface.cell(other).voxel.0 - cell.voxel.0).abs().max_element() <= 1
                    && surface.cell(other).facing != cell.facing.opposite()
                    && !triangles.iter().any(|own| crosses(point, surface.sample(other).point, own))
            };
            let is_frontier = coverage.seen(id).count > 0 && unseen.iter().any(borders);
            prop_assert_eq!(coverage.is_frontier(id), is_frontier);
            prop_assert_eq!(shown.get(&cell) == Some(&true), is_frontier);
        }
    }

    #[test]
    fn order_and_splitting_do_not_change_a_ledger(poses in poses(), split in 0_usize..8) {
        let atlas = atlas_of(&mesh_map(&mesh_box(384.0, 320.0, 160.0)));
        let ledger_of = |poses: &[Pose]| {
            let mut account = Account::default();
            pay(&mut account, &atlas, poses, Tier::Exact, 0);
            account.ledger
        };
        let (first, second) = poses.split_at(split.min(poses.len()));
        let mut merged = ledger_of(second);
        merged.merge(&ledger_of(first));
        prop_assert_eq!(merged, ledger_of(&poses));
    }
}

proptest! {
    #![proptest_config(config(2000))]

    #[test]
    fn angles_are_the_largest_set_with_no_neighbours(mask in 0_u32..1 << 18, thinning in 0_u32..1 << 18) {
        let bits: Vec<_> = (0..18).filter(|bit| (mask & thinning & thinning >> 3) >> bit & 1 != 0).collect();
        let apart = |a: u32, b: u32| a != b && (a >= 16 || b >= 16 || ![1, 15].contains(&a.abs_diff(b)));
        let pairs = || bits.iter().flat_map(|&a| bits.iter().map(move |&b| (a, b))).filter(|&(a, b)| apart(a, b));
        let three = pairs().any(|(a, b)| bits.iter().any(|&c| apart(a, c) && apart(b, c)));
        let expected = if three { 3 } else { 1 + u8::from(pairs().next().is_some()) };
        prop_assert_eq!(Directions(bits.iter().map(|bit| 1 << bit).sum()).angles(), expected);
    }
}

#[test]
fn standing_still_and_jittering_earn_no_cell_exp() {
    let (atlas, mut account) = (atlas_of(&one_room()), Account::default());
    let at = |step: u32, shake: f32| {
        let wobble = shake * (step as f32 * 2.4).sin();
        level_pose(f64::from(step) / 60.0, [99.0 + wobble, 119.0 - wobble, 64.0], wobble * 0.9)
    };
    assert_eq!(pay(&mut account, &atlas, &[at(0, 0.0)], Tier::Exact, 0), 80);
    for shake in [0.0, 1.0] {
        assert_eq!(
            pay(&mut account, &atlas, &Vec::from_iter((0..9000).map(|step| at(step, shake))), Tier::Exact, 0),
            0
        );
    }
    assert_eq!(account.earned().recording, 0);
    // Shaking hard enough to make keyframes can bring the rim of the picture in, once. It adds no second angle.
    let shaken: Vec<_> = (0..9000).map(|step| at(step, 4.0)).collect();
    assert!(pay(&mut account, &atlas, &shaken, Tier::Exact, 0) < 20);
    assert!(account.ledger.cells.values().all(|from| from.angles() == 1));
    assert_eq!(pay(&mut account, &atlas, &shaken, Tier::Exact, 0), 0);
}

#[test]
fn previews_and_other_settings_pay_nothing() {
    let (map, mut account) = (one_room(), Account::default());
    let previews: Vec<_> = tour().into_iter().map(|pose| Pose { preview: true, ..pose }).collect();
    assert_eq!(pay(&mut account, &atlas_of(&map), &previews, Tier::Exact, 0), 0);
    let fine = Settings { voxel: 16.0, ..Settings::default() };
    let fine = Atlas::new(&map, fine, &mapscope_coverage::NoCache, &Default::default()).unwrap();
    assert_eq!((fine.target.cells(), pay(&mut account, &fine, &tour(), Tier::Exact, 0)), (1024, 0));
}

#[test]
fn recorded_minutes_pay_up_to_thirty_a_day_and_never_twice() {
    let (atlas, mut account) = (atlas_of(&one_room()), Account::default());
    let pacing = |minutes: u32, y: f32| -> Vec<_> {
        let pose =
            |step| level_pose(step as f64, [40.0 + (step % 2) as f32 * 90.0, y + step as f32 / 100.0, 64.0], 0.0);
        (0..minutes * 60).map(pose).collect()
    };
    for (minutes, y, day, expected) in [(35, 40.0, 1, 30), (35, 40.0, 2, 30), (2, 90.0, 2, 32)] {
        pay(&mut account, &atlas, &pacing(minutes, y), Tier::Exact, day);
        assert_eq!(account.earned().recording, expected);
    }
}

#[test]
fn estimated_poses_pay_up_to_a_daily_limit() {
    let atlas = atlas_of(&one_room());
    let elsewhere = Totals { estimated_points: [(Day(1), 1900)].into(), ..Totals::default() };
    let mut account = Account::new(Ledger::default(), elsewhere);
    assert_eq!(pay(&mut account, &atlas, &tour(), Tier::Estimated, 1), 100);
    assert_eq!(pay(&mut account, &atlas, &tour(), Tier::Estimated, 2), 536);
}

#[test]
fn seasons_are_quarters_of_the_year() {
    let days = [0, 19_813, 19_814, 20_818, 20_819];
    assert_eq!(days.map(|day| Day(day).season()), ["1970-Q1", "2024-Q1", "2024-Q2", "2026-Q4", "2027-Q1"]);
}

#[test]
fn keyframes_come_each_quarter_second_and_carry_cuts() {
    let mut session = Session::new(Ground::Unknown(Settings::default()));
    let steps = [(0.0, 0.0), (0.1, 20.0), (0.26, 40.0), (0.5, 41.0), (0.6, 900.0), (0.75, 910.0), (3.0, 930.0)];
    steps.into_iter().for_each(|(seconds, x)| _ = session.observe(level_pose(seconds, [x, 0.0, 0.0], 0.0), None));
    assert!(session.observe(level_pose(4.0, [f32::NAN, 0.0, 0.0], 0.0), None).is_none());
    let keyframes: Vec<_> = session.keyframes().iter().map(|pose| (pose.seconds, pose.cut)).collect();
    assert_eq!(keyframes, [(0.0, false), (0.26, false), (0.75, true), (3.0, true)]);
    let figures = session.figures();
    assert_eq!((figures.mode, figures.poses, figures.cuts, figures.travelled), (Mode::Trail, 7, 2, 51.0));
}

#[test]
fn any_depth_image_keeps_the_frontier_that_its_keyframes_announce() {
    let mut rng = mapscope_map::Seed(3).rng();
    let odd = [0.0, -1.0, f32::NAN, f32::INFINITY, 1e-30, 1e30];
    let (atlas, mut session) = (atlas_of(&split_room()), Session::new(Ground::Unknown(Settings::default())));
    let mut shown = std::collections::HashSet::new();
    for step in 0..40_u8 {
        let eye = Vec3::new(rng.random_range(20.0..490.0), rng.random_range(20.0..230.0), 64.0);
        let view = ViewAngles { pitch: rng.random_range(-60.0..60.0), yaw: rng.random_range(0.0..360.0) };
        let pose = Pose::new(step.into(), eye, view);
        let mut depths = DepthImage::rendered(&atlas, &pose).depths().to_vec();
        (0..step % 4).for_each(|_| depths[rng.random_range(0..14_400)] = odd[rng.random_range(0..odd.len())]);
        // The same picture at another size.
        let (size, depths) = match step % 2 {
            0 => (DepthImage::SIZE, depths),
            _ => (
                DepthImage::SIZE / 2,
                depths.chunks(320).flat_map(|rows| rows[..160].iter().step_by(2)).copied().collect(),
            ),
        };
        let keyframe = session.observe(pose, DepthImage::new(size, depths).as_ref()).unwrap();
        for (cell, is_frontier) in keyframe.frontier_changes {
            _ = if is_frontier { shown.insert(cell) } else { shown.remove(&cell) };
        }
        // A floor cell stands for the two voxels over it.
        let figures = session.figures();
        assert!((shown.len()..=2 * shown.len()).contains(&figures.frontier_cells), "{} {figures:?}", shown.len());
        assert!((figures.frontier_cells..=4 * figures.frontier_cells).contains(&figures.open_faces.unwrap()));
    }
    assert!(session.figures().ever_frontier_cells > 20);
}

#[test]
fn depth_images_find_the_same_room_and_close_its_openings() {
    let atlas = atlas_of(&split_room());
    let mut session = Session::new(Ground::Unknown(Settings::default()));
    let mut show = |eye: [f32; 3], pitch: f32, yaw: f32| {
        let pose = Pose::new(session.poses().len() as f64, eye.into(), ViewAngles { pitch, yaw });
        session.observe(pose, Some(&DepthImage::rendered(&atlas, &pose)));
        session.steer(mapscope_coverage::Effort::UNLIMITED);
        (session.figures(), matches!(session.advice(), mapscope_coverage::Advice::Go(_)))
    };
    let (first, has_suggestion) = show([99.0, 119.0, 64.0], 0.0, 0.0);
    assert!(first.mode == Mode::Depth && first.open_faces > Some(0) && first.mapped() < Some(0.9) && has_suggestion);
    let views = [128.0, 384.0].into_iter().flat_map(|x| (0..24_u8).map(move |view| (x, view)));
    let turn = |(x, view)| show([x, 125.0, 64.0], f32::from(view / 8) * 55.0 - 55.0, f32::from(view % 8) * 45.0);
    let (last, has_suggestion) = views.map(turn).fold((first, true), |_, next| next);
    assert_eq!((last.seen_cells, last.open_faces, last.mapped(), has_suggestion), (500, Some(0), Some(1.0), false));
    let is_real =
        |cell: mapscope_coverage::Cell| atlas.surface.in_voxel(cell.voxel).any(|id| atlas.surface.cell(id) == cell);
    assert!(session.seen_cells().into_iter().all(|(cell, ..)| is_real(cell)));
}
