//! Suggestions, capture specs, and the walker that follows them.

mod common;

use common::*;
use glam::Vec3;
use mapscope_coverage::{
    Advice, Atlas, Effort, Idle, Mode, Need, Pose, Session, Strategy, Suggestion, Turn, Walker,
    spec::{CaptureSpec, SpecError},
};
use mapscope_map::{Map, MapSource, Seed};
use mapscope_world::{Filter, ViewAngles, wrapped};
use rand::RngExt;

/// The finished session, and how far the walker had gone when a quarter of the cells had three angles.
fn explore(mut session: Session, strategy: Strategy) -> (Session, f64) {
    session.set_strategy(strategy);
    let (mut walker, mut quarter) = (Walker::new(session.atlas().unwrap()).unwrap(), f64::INFINITY);
    while let poses @ [_, ..] = &walker.step(&mut session)[..] {
        poses.iter().for_each(|&pose| _ = session.observe(pose, None));
        let figures = session.figures();
        assert!(figures.poses < 200_000, "it does not end");
        quarter = if figures.three_angles() >= Some(0.25) { quarter.min(figures.travelled) } else { quarter };
    }
    (session, quarter)
}

fn assert_walks_well(atlas: &Atlas, least: f64) -> [Session; 2] {
    let runs = [Strategy::Nearest, Strategy::NextBestView].map(|own| explore(Session::new(atlas.clone()), own));
    assert!(runs[1].1 < runs[0].1, "next best view took {} and nearest {}", runs[1].1, runs[0].1);
    runs.map(|(session, _)| {
        assert!(session.figures().mapped() >= Some(least), "{:?}", session.figures());
        assert!(
            session
                .poses()
                .windows(2)
                .all(|pair| pair[1].cut || (pair[0].eye - pair[1].eye).truncate().length() < 66.0)
        );
        session
    })
}

fn open(file: &str) -> Map {
    let folder = std::env::var_os("MAPSCOPE_TEST_DATA").expect("MAPSCOPE_TEST_DATA names the folder of real files");
    let source = MapSource::Files(vec![std::path::Path::new(&folder).join(file)]);
    source.open(&Default::default(), &Default::default()).unwrap()
}

fn suggestion(session: &mut Session) -> Suggestion {
    assert!(session.steer(Effort::UNLIMITED));
    let Advice::Go(suggestion) = session.advice() else { panic!("{:?}", session.advice()) };
    suggestion.clone()
}

fn spec(regions: &str, min_angles: u8, min_ratio: f64) -> Result<CaptureSpec, SpecError> {
    CaptureSpec::parse(&format!(
        r#"{{"version":1,"id":"a","kind":"coverage","map":"ROOM","regions":[{regions}],
            "min_angles":{min_angles},"min_ratio":{min_ratio}}}"#
    ))
}

#[test]
fn the_walker_maps_the_demo_map_on_foot() {
    let map = Map::demo();
    for session in assert_walks_well(&atlas_of(&map), 0.98) {
        assert_eq!(session.figures().cuts, 0);
        for pose in session.poses() {
            let over_floor = map.nav.column(pose.eye).any(|(_, height)| height < pose.eye.z);
            assert!(over_floor || map.nav.nearest(pose.eye - Vec3::Z * 64.0, 200.0).is_some(), "{pose:?}");
        }
        for pair in session.poses().windows(2) {
            assert!(map.world.collision.is_clear(pair[0].eye, pair[1].eye, Filter::WALKER), "{pair:?}");
        }
    }
}

#[test]
#[ignore = "needs MAPSCOPE_TEST_DATA"]
fn the_walker_maps_real_maps() {
    for file in ["maps/tf2/pairs/mvm_kelly_rc1b.bsp", "maps/css/pairs/de_rats_kitchen.bsp"] {
        assert_walks_well(&atlas_of(&open(file)), 0.95);
    }
}

#[test]
#[ignore = "needs MAPSCOPE_TEST_DATA"]
fn a_nav_alone_gives_floors_to_map() {
    for (file, least) in [("poses/nav/lobby_mapveto.nav", 0.5), ("maps/csgo/nav/de_dust2.nav", 0.95)] {
        let (session, _) = explore(Session::new(atlas_of(&open(file))), Strategy::Nearest);
        assert_eq!(session.figures().mode, Mode::FloorOnly);
        assert!(session.figures().mapped() >= Some(least), "{file}: {:?}", session.figures());
    }
}

#[test]
fn the_way_to_the_next_room_leads_through_the_doorway() {
    let mut session = Session::new(atlas_of(&split_room()));
    session.set_spec(None).unwrap();
    look(&mut session, [32.0, 32.0, 64.0], 180.0);
    session.set_spec(Some(spec(r#"{"box":{"min":[257,0,0],"max":[290,64,128]}}"#, 1, 1.0).unwrap())).unwrap();
    let found = suggestion(&mut session);
    assert_eq!(found.need, Need::NewGround);
    assert!(found.goal().x > 256.0 && found.length() > 256.0);
    for pair in found.way.windows(2).filter(|pair| (pair[0].feet.x < 256.0) != (pair[1].feet.x < 256.0)) {
        let at_wall = pair[0].feet.lerp(pair[1].feet, (256.0 - pair[0].feet.x) / (pair[1].feet.x - pair[0].feet.x));
        assert!((96.0..160.0).contains(&at_wall.y), "{at_wall}");
    }
}

#[test]
fn a_search_spread_over_frames_gives_the_same_suggestion() {
    let [mut whole, mut spread] = [(); 2].map(|()| Session::new(atlas_of(&split_room())));
    for session in [&mut whole, &mut spread] {
        session.set_strategy(Strategy::NextBestView);
        look(session, [99.0, 119.0, 64.0], 0.0);
    }
    let frames = (1..).find(|_| spread.steer(Effort(2))).unwrap();
    assert!(frames > 4);
    assert_eq!(spread.advice(), &Advice::Go(suggestion(&mut whole)));
}

#[test]
fn a_place_visited_without_gain_is_shelved() {
    let mut session = Session::new(atlas_of(&one_room()));
    look(&mut session, [96.0, 96.0, 64.0], 0.0);
    let goal = |session: &mut Session| suggestion(session).goal();
    let (first, away) = (goal(&mut session), suggestion(&mut session).view.yaw + 180.0);
    for second in 1..=7 {
        assert_eq!(goal(&mut session) == first, second <= 6, "after {second} s");
        session.observe(level_pose(second.into(), (first + Vec3::Z * 64.0).into(), away), None);
    }
}

/// Seconds until 90 % for someone who does what the chip says at a player's pace, but never quite exactly.
fn follow_the_chip(atlas: &Atlas) -> f64 {
    let (mut session, mut rng) = (Session::new(atlas.clone()), Seed(1).rng());
    let (mut feet, mut view) = (atlas.standpoints[atlas.start().unwrap()].feet, ViewAngles::default());
    let (mut followed, mut legs, mut miss) = (None, Vec::new(), 0.0);
    let has_mapped_most = |&keyframe: &u32| {
        session.observe(Pose::new(f64::from(keyframe) / 4.0, atlas.eye_above(feet), view), None);
        let next = suggestion(&mut session);
        let goal = Some((next.goal(), next.view));
        if std::mem::replace(&mut followed, goal) != goal {
            (legs, miss) = (next.way[1..].iter().rev().map(|own| own.feet).collect(), rng.random_range(-15.0..15.0));
        }
        let aim = if next.has_arrived { next.view } else { next.heading() };
        let turn = wrapped(aim.yaw + miss - view.yaw);
        view.yaw += turn.clamp(-35.0, 35.0);
        view.pitch += (aim.pitch + miss - view.pitch).clamp(-35.0, 35.0);
        let mut stride = if next.has_arrived || turn.abs() > 60.0 { 0.0 } else { 62.0 };
        while let Some(&leg) = legs.last().filter(|_| stride > 0.0) {
            (feet, stride) = (feet.move_towards(leg, stride), stride - feet.distance(leg));
            legs.pop_if(|_| stride >= 0.0);
        }
        session.figures().mapped() >= Some(0.9)
    };
    f64::from((0..4000).find(has_mapped_most).expect("it got stuck")) / 4.0
}

#[test]
fn a_person_who_follows_the_chip_maps_most_of_the_demo_map_in_minutes() {
    let seconds = follow_the_chip(&atlas_of(&Map::demo()));
    println!("{seconds} s");
    assert!(seconds < 240.0);
}

#[test]
#[ignore = "needs MAPSCOPE_TEST_DATA"]
fn a_person_who_follows_the_chip_maps_most_of_real_maps_in_minutes() {
    for file in ["tf2/pairs/mvm_kelly_rc1b.bsp", "css/pairs/de_rats_kitchen.bsp", "css/pairs/cs_crackhouse.bsp.bz2"] {
        let seconds = follow_the_chip(&atlas_of(&open(&format!("maps/{file}"))));
        println!("{file}: {seconds} s");
        assert!(seconds < 360.0);
    }
}

#[test]
fn a_person_who_was_guided_first_leaves_the_walker_its_own_route() {
    let routes = [false, true].map(|was_guided| {
        let mut session = Session::new(atlas_of(&split_room()));
        look(&mut session, [99.0, 119.0, 64.0], 0.0);
        for second in 1..20 {
            session.observe(level_pose(second.into(), [99.0, 119.0, 64.0], 0.0), None);
            _ = was_guided.then(|| suggestion(&mut session));
        }
        explore(session, Strategy::Nearest).0.poses().to_vec()
    });
    assert!(routes[0].len() > 100 && routes[0] == routes[1]);
}

#[test]
fn turns_are_told_one_at_a_time() {
    let from = ViewAngles { pitch: 50.0, yaw: 170.0 };
    let turns = [(0.0, 0.0), (0.0, -150.0), (0.0, 90.0), (0.0, -175.0), (80.0, 160.0), (60.0, 180.0)]
        .map(|(pitch, yaw)| Turn::between(from, ViewAngles { pitch, yaw }));
    assert_eq!(turns, [Some(Turn::Round), Some(Turn::Left), Some(Turn::Right), Some(Turn::Up), Some(Turn::Down), None]);
}

#[test]
fn a_spec_ends_the_walk_once_it_is_met() {
    let mut session = Session::new(atlas_of(&split_room()));
    look(&mut session, [32.0, 32.0, 64.0], 180.0);
    session
        .set_spec(Some(spec(r#"{"name":"far","box":{"min":[400,0,0],"max":[512,256,8]},"weight":2}"#, 2, 0.9).unwrap()))
        .unwrap();
    assert!(!session.brief().unwrap().is_met());
    let (session, _) = explore(session, Strategy::Nearest);
    let region = &session.brief().unwrap().regions[0];
    assert_eq!((session.advice(), region.target_cells), (&Advice::Idle(Idle::SpecMet), 32));
    assert!(region.done_cells >= 29 && session.figures().three_angles() < Some(0.5));
}

#[test]
fn specs_that_cannot_be_met_are_refused() {
    let mut session = Session::new(atlas_of(&brush_map(
        r#"Carved("wall", (-16, -16, -16), (272, 112, 144), [((0, 32, 0), (256, 96, 128))])"#,
    )));
    let mut refusal = |regions, angles, ratio| session.set_spec(Some(spec(regions, angles, ratio)?));
    let everything = r#"{"box":{"min":[0,0,0],"max":[256,256,128]}}"#;
    assert!(matches!(refusal(everything, 3, 1.0), Err(SpecError::Unattainable { angles: 3, .. })));
    assert!(matches!(refusal(r#"{"box":{"min":[900,0,0],"max":[999,9,9]}}"#, 1, 0.5), Err(SpecError::EmptyRegion(_))));
    assert!(matches!(refusal(r#"{"places":["Attic"]}"#, 1, 0.5), Err(SpecError::NoSuchPlace { .. })));
    for (regions, angles, ratio) in [(everything, 4, 0.5), (everything, 1, 80.0), ("", 1, 0.5), ("{}", 1, 0.5)] {
        assert!(matches!(refusal(regions, angles, ratio), Err(SpecError::Malformed(_))));
    }
    assert_eq!(CaptureSpec::parse(r#"{"version":2}"#), Err(SpecError::Newer(2)));
}

#[test]
fn gaps_become_a_spec_that_makes_regions_strong() {
    let mut session = Session::new(atlas_of(&one_room()));
    look(&mut session, [99.0, 119.0, 64.0], 0.0);
    for min_angles in [1, 3] {
        let gaps = CaptureSpec::of_gaps("room", &session.regions()).unwrap();
        assert_eq!((gaps.min_angles, session.regions()[0].is_strong()), (min_angles, false));
        session.set_spec(Some(gaps)).unwrap();
        session = explore(session, Strategy::Nearest).0;
    }
    assert!(session.regions()[0].is_strong() && !session.regions()[0].time_ranges.is_empty());
    assert_eq!(CaptureSpec::of_gaps("room", &session.regions()), None);
}
