//! Coverage in an `App` without a window.

use bevy::prelude::*;
use mapscope::app::{self, COVERAGE};
use mapscope_capture::{Event, Stream, TapKind, estimate::Recording};
use mapscope_core::{Jobs, Layers, Playback, Subsystem, Timeline, Viewpoint, scenario::Scenario};
use mapscope_coverage::{Atlas, Facing, Figures, Mode, NoCache, Pose, Session, Settings, Walker};
use mapscope_coverage_plugin::{
    Angles, Body, Capture, CoverageCommand, Frontier, HudState, Mapping, RecorderState, SeenVoxel, Views, Wish,
    estimate, listen, save_walk,
};
use mapscope_map::{Map, MapSource};
use mapscope_world::{Aabb, Filter, Level, ViewAngles, blockout::Blockout};
use std::{
    io::{Read, Write},
    net::TcpStream,
    time::{Duration, Instant},
};

fn blockout(name: &str, shapes: &str) -> Map {
    let text = format!(r#"(shapes: [{shapes}], entities: [(class: "info_player_start", at: (64, 64, 8))])"#);
    Map::of_level(name, Blockout::parse(&text).unwrap().build(), None)
}

fn room() -> Map {
    blockout("room", r#"Carved("wall", (-16, -16, -16), (272, 272, 144), [((0, 0, 0), (256, 256, 128))])"#)
}

fn scene(map: Map) -> App {
    let mut app = app::windowless(map, &[COVERAGE]);
    app.world_mut().resource_mut::<Layers>().tool = Mapping::NAME;
    settle(&mut app);
    app
}

fn update_until(app: &mut App, is_done: impl Fn(&World) -> bool) {
    let began = Instant::now();
    app.update();
    while !is_done(app.world()) {
        assert!(began.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(2));
        app.update();
    }
}

fn settle(app: &mut App) {
    update_until(app, |world| world.resource::<Jobs>().is_idle() && !world.resource::<Capture>().is_behind());
}

fn seek(app: &mut App, tick: u64) {
    app.world().track::<Mapping>().seek(app.world_mut(), tick);
    settle(app);
}

fn figures(app: &App) -> Figures {
    HudState::of(app.world()).figures
}

/// From the entities alone: seen cells, those with three angles, and frontier cells.
fn count(app: &mut App) -> [usize; 3] {
    let world = app.world_mut();
    let mut voxels = world.query_filtered::<(&Angles, &Frontier), With<SeenVoxel>>();
    let sides: Vec<_> =
        voxels.iter(world).flat_map(|(angles, frontier)| angles.0.into_iter().zip(frontier.0)).collect();
    let tests: [fn(&&(u8, bool)) -> bool; 3] = [|side| side.0 > 0, |side| side.0 == 3, |side| side.1];
    tests.map(|test| sides.iter().filter(test).count())
}

#[test]
fn flying_turns_what_is_in_sight_into_entities() {
    let mut app = scene(room());
    assert_eq!(HudState::of(app.world()).recorder, RecorderState::Waiting);
    for (tick, yaw) in (1..).zip([0.0, 90.0, 180.0, 270.0]) {
        app.world_mut()
            .resource_mut::<Viewpoint>()
            .stand_at(Vec3::new(99.0, 119.0, 64.0), ViewAngles { pitch: 0.0, yaw });
        app.update();
        if tick == 1 {
            assert_eq!(count(&mut app), [80, 0, 24]);
        }
        seek(&mut app, tick);
    }
    assert_eq!(count(&mut app), [196, 0, 94]);
    let hud = HudState::of(app.world());
    assert_eq!(
        (hud.recorder, hud.mode, hud.preview, hud.exp.total()),
        (RecorderState::Live, Some(Mode::Full), true, 0)
    );
    assert!(hud.figures.keyframes == 4 && hud.chip.0.starts_with("Unmapped ground"), "{hud:?}");

    let world = app.world_mut();
    let mut voxels = world.query::<(&SeenVoxel, &Views)>();
    let (_, views) = voxels.iter(world).find(|(own, _)| own.voxel.0 == IVec3::new(7, 3, 2)).unwrap();
    let far_wall = views.0[Facing::West as usize];
    assert_eq!((far_wall.count, far_wall.angles, far_wall.directions.0), (1, 1, 1 << 8));

    seek(&mut app, 0);
    assert_eq!(count(&mut app), [80, 0, 24]);
}

#[test]
fn the_window_s_walker_is_the_command_s_and_a_scenario_replays_it() {
    let mut alone = Session::new(Atlas::new(&Map::demo(), Settings::default(), &NoCache, &default()).unwrap());
    let mut walker = Walker::new(alone.atlas().unwrap()).unwrap();
    for _ in 0..300 {
        walker.step(&mut alone).into_iter().for_each(|pose| _ = alone.observe(pose, None));
    }
    let expected = alone.figures();

    let mut app = scene(Map::demo());
    app.world_mut().issue::<Mapping>(CoverageCommand::Explore);
    [7, 150, 149, 300].into_iter().for_each(|tick| seek(&mut app, tick));
    assert_eq!(figures(&app), expected);
    let cells = [expected.seen_cells + expected.extra_cells, expected.frontier_cells];
    assert_eq!([count(&mut app)[0], count(&mut app)[2]], cells);

    // Here every tick has passed before the map is prepared.
    let mut reopened = app::windowless(Map::demo(), &[COVERAGE]);
    Scenario::capture(app.world()).restore(reopened.world_mut(), Map::demo()).unwrap();
    settle(&mut reopened);
    assert_eq!((figures(&reopened), count(&mut reopened)), (expected, count(&mut app)));
}

#[test]
fn a_recording_plays_a_keyframe_each_tick_on_a_mesh_with_no_spawn() {
    let floor = [[0.0, 0.0], [512.0, 0.0], [512.0, 512.0], [0.0, 512.0]].map(|[x, y]| Vec3::new(x, y, y / 64.0));
    let map = Map::of_level(
        "mesh",
        Level::from_triangles(&[[floor[0], floor[1], floor[2]], [floor[0], floor[2], floor[3]]]),
        None,
    );
    let pose =
        |step: u8| Pose::new(f64::from(step) / 8.0, Vec3::new(40.0 + f32::from(step) * 9.0, 250.0, 64.0), default());
    let readings = (0..16).map(|step| Event::Reading(pose(step).into()));
    let mut app = scene(map.clone());
    let events = [Event::Begin(Stream::new("MESH", TapKind::Demo))].into_iter().chain(readings).collect();
    app.world_mut().issue::<Mapping>(CoverageCommand::Play(events));
    seek(&mut app, 3);
    assert_eq!((figures(&app).poses, figures(&app).keyframes, figures(&app).target_cells), (6, 3, Some(256)));
    assert!(HudState::of(app.world()).exp.total() > 0);

    let mut reopened = app::windowless(map.clone(), &[COVERAGE]);
    Scenario::capture(app.world()).restore(reopened.world_mut(), map).unwrap();
    seek(&mut reopened, 20);
    assert!(figures(&reopened).poses == 16 && !reopened.world().resource::<Capture>().is_moving());
}

fn post(app: &mut App, port: u16, mut body: serde_json::Value) {
    body["auth"] = serde_json::json!({"token": "secret"});
    let (mut stream, body) = (TcpStream::connect(("127.0.0.1", port)).unwrap(), body.to_string());
    write!(stream, "POST / HTTP/1.1\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.1 200"), "{answer}");
    settle(app);
}

#[test]
fn posts_drive_the_hud_unless_it_is_paused() {
    let mut app = scene(room());
    let port = listen(app.world_mut(), 0, "secret".parse().unwrap()).unwrap();
    let at = |map| {
        let player = serde_json::json!({"steamid": "1", "position": "99, 119, 0", "forward": "1, 0, 0"});
        serde_json::json!({"provider": {"steamid": "1"}, "map": {"name": map}, "player": player})
    };
    app.world_mut().resource_mut::<Playback>().playing = false;
    post(&mut app, port, at("room"));
    assert_eq!((HudState::of(app.world()).recorder, count(&mut app)[0]), (RecorderState::Paused, 0));
    app.world_mut().resource_mut::<Playback>().playing = true;
    post(&mut app, port, at("room"));
    let hud = HudState::of(app.world());
    assert_eq!((hud.recorder, hud.exp.total(), hud.preview, count(&mut app)[0]), (RecorderState::Live, 8, false, 80));
    post(&mut app, port, at("elsewhere"));
    assert_eq!((HudState::of(app.world()).mode, count(&mut app)[0]), (Some(Mode::Trail), 0));
}

fn real(file: &str) -> std::path::PathBuf {
    let folder = std::env::var_os("MAPSCOPE_TEST_DATA").expect("MAPSCOPE_TEST_DATA names the folder of real files");
    std::path::Path::new(&folder).join(file)
}

#[test]
#[ignore = "needs MAPSCOPE_TEST_DATA"]
fn real_posts_drive_the_hud() {
    let map = MapSource::Files(vec![real("maps/csgo/nav/de_dust2.nav")]).open(&default(), &default()).unwrap();
    let mut app = scene(map);
    let port = listen(app.world_mut(), 0, "secret".parse().unwrap()).unwrap();
    for line in std::fs::read_to_string(real("poses/gsi/cs2_playing.jsonl")).unwrap().lines() {
        let record: serde_json::Value = serde_json::from_str(line).unwrap();
        post(&mut app, port, serde_json::from_str(record["body"].as_str().unwrap()).unwrap());
    }
    let hud = HudState::of(app.world());
    assert_eq!((hud.recorder, &hud.chip.0[..]), (RecorderState::Waiting, "Connected, with no position"));
    assert_eq!(app.world().resource::<Capture>().notice(), Some(mapscope_capture::gsi::NO_POSITION));

    post(
        &mut app,
        port,
        serde_json::from_slice(&std::fs::read(real("poses/gsi/csgo_observer_3dp.json")).unwrap()).unwrap(),
    );
    let hud = HudState::of(app.world());
    assert_eq!(
        (hud.recorder, hud.mode, hud.preview, hud.exp.total()),
        (RecorderState::Live, Some(Mode::FloorOnly), true, 0)
    );
    assert_eq!(hud.figures.keyframes, 1);
    assert_ne!(app.world().resource::<Capture>().notice(), Some(mapscope_capture::gsi::NO_POSITION));
    update_until(&mut app, |world| HudState::of(world).chip.0.starts_with("Unmapped ground"));
}

fn walk(body: &mut Body, yaw: f32, seconds: f32, wish: Wish) -> Vec3 {
    body.advance(Wish { heading: Vec2::X, view: ViewAngles { pitch: 0.0, yaw }, ..wish }, seconds);
    body.feet()
}

#[test]
fn a_body_climbs_stairs_jumps_onto_ledges_and_stops_at_walls() {
    let map = blockout(
        "yard",
        r#"Carved("wall", (-16, -16, -16), (2016, 528, 400), [((0, 0, 0), (2000, 512, 384))]),
           Stairs("step", (600, 0, 0), (800, 512, 96), East), Box("deck", (800, 0, 0), (1200, 512, 96)),
           Box("ledge", (1000, 0, 96), (1200, 512, 150)), Box("beam", (1500, 0, 50), (1600, 512, 384))"#,
    );
    let mut body = Body::new(&map, Vec3::new(64.0, 256.0, 0.0));
    let near = |found: Vec3, x: f32, z: f32| assert!(found.abs_diff_eq(Vec3::new(x, 256.0, z), 1.5), "{found}");
    let start = walk(&mut body, 0.0, 0.3, default());
    near(walk(&mut body, 0.0, 1.2, default()), start.x + 300.0, 0.0);
    assert!((body.eye().z - 64.0).abs() < 1.0);
    near(walk(&mut body, 0.0, 4.0, default()), 984.0, 96.0);
    walk(&mut body, 0.0, 0.1, Wish { jump: true, ..default() });
    assert!((walk(&mut body, 0.0, 0.7, default()).z - 150.0).abs() < 1.0);
    near(walk(&mut body, 0.0, 4.0, default()), 1484.0, 0.0);
    walk(&mut body, 0.0, 1.0, Wish { crouch: true, ..default() });
    near(walk(&mut body, 0.0, 4.0, default()), 1984.0, 0.0);
}

#[test]
fn a_body_swims_out_of_a_deep_pool() {
    let map = blockout(
        "baths",
        r#"Carved("wall", (-16, -16, -216), (1016, 528, 400), [((0, 0, 0), (1000, 512, 384)), ((0, 0, -200), (400, 512, 0))]),
           Box("water", (0, 0, -200), (400, 512, -16))"#,
    );
    let mut body = Body::new(&map, Vec3::new(64.0, 256.0, -200.0));
    assert!(walk(&mut body, 0.0, 3.0, default()).abs_diff_eq(Vec3::new(384.0, 256.0, -200.0), 1.5));
    walk(&mut body, 0.0, 2.5, Wish { jump: true, ..default() });
    let feet = walk(&mut body, 0.0, 1.0, default());
    assert!(feet.x > 500.0 && feet.z.abs() < 1.0, "{feet}");
}

#[test]
fn a_wandering_body_climbs_the_ladder_and_never_sinks_into_the_map() {
    let map = Map::demo();
    let ladder = &map.nav.ladders[0];
    let area = |id| &map.nav[map.nav.index_of(id).unwrap()];
    let [foot, head] = [ladder.bottom_area, ladder.top_areas[0]].map(|id| area(id).surface_point(ladder.bottom.xy()));
    let towards = ViewAngles::towards((head - foot).with_z(0.0)).yaw;

    let mut body = Body::new(&map, foot.move_towards(area(ladder.bottom_area).middle(), 8.0));
    assert!((0..60).any(|_| walk(&mut body, towards, 0.1, default()).distance(head) < 24.0), "{}", body.feet());

    let mut travelled = 0.0;
    for step in 0..1500_u16 {
        let (before, yaw) = (body.feet(), f32::from(step / 25) * 137.5);
        let feet = walk(&mut body, yaw, 0.09, Wish { jump: step % 40 == 39, ..default() });
        let core = Aabb::new(feet + Vec3::new(-12.0, -12.0, 10.0), feet + Vec3::new(12.0, 12.0, 30.0));
        assert!(map.world.collision.overlap(core, Filter::WALKER).is_none() && feet.z > -160.0, "{before} to {feet}");
        travelled += feet.distance(before);
    }
    assert!(travelled > 15_000.0, "{travelled}");
}

#[test]
fn a_walk_is_taped_and_its_estimate_follows_it() {
    let mut app = scene(Map::demo());
    let mut body = Body::new(app.world().resource::<mapscope_core::CurrentMap>(), Vec3::new(-1000.0, -200.0, 0.0));
    (0..600_u16).for_each(|step| _ = walk(&mut body, f32::from(step) * 1.37, 0.02, default()));
    let (truth, folder) = (mapscope_estimation::Truth::new(body.tape.poses.clone()), tempfile::tempdir().unwrap());
    save_walk(app.world_mut(), body.tape, folder.path().into());
    settle(&mut app);

    estimate(app.world_mut(), Recording { inputs: folder.path().into(), ..default() }.completed());
    settle(&mut app);
    seek(&mut app, 60);
    let (hud, poses) = (HudState::of(app.world()), app.world().resource::<Capture>().session().unwrap().poses());
    assert!(hud.confidence > Some(0.0) && hud.mode == Some(Mode::Full) && poses.len() > 40, "{hud:?}");
    let misses: Vec<_> = poses.iter().map(|pose| truth.at(pose.seconds).unwrap().eye.distance(pose.eye)).collect();
    assert!(misses.iter().all(|&miss| miss < 64.0), "{misses:?}");
}
