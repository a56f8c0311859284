//! The plugins in an `App` without a window.

mod support;

use bevy::prelude::*;
use mapscope::app::{self, ALL, CASH, COVERAGE, SPAWN};
use mapscope_cash::{Outcome, Victim};
use mapscope_cash_plugin::{Cash, CashCommand, CashLedger, Flight, PackState, PackVerdict, Spread};
use mapscope_core::{
    CurrentMap, Jobs, KeptScenes, Layers, MapEditing, Notices, Overrides, Playback, SceneSeed, Subsystem, SubsystemApp,
    Timeline, ToolName, Tracks, keep_and_restart, open_map,
    scenario::{Scenario, open_scenario},
};
use mapscope_coverage_plugin::{Capture, CoverageCommand, Mapping};
use mapscope_map::{Edit, Map, MapSource, OpenOptions, Seed, sandbox::Cell};
use mapscope_nav_plugin::NavField;
use mapscope_spawn::{Client, Spawn, Status};
use mapscope_spawn_plugin::{
    Candidate, InfectedState, SpawnCommand, SpawnDirector, Spawns, SurvivorState, WaveRecord, infected, next_candidate,
    next_wave, survivors,
};
use std::time::Duration;

fn demo() -> App {
    app::windowless(Map::demo(), &ALL)
}

fn all<C: Component + Clone>(world: &mut World) -> Vec<C> {
    world.query::<&C>().iter(world).cloned().collect()
}

fn frame(app: &mut App, seconds: f32) {
    app.world_mut().resource_mut::<Time>().advance_by(Duration::from_secs_f32(seconds));
    app.update();
}

fn finish_jobs(app: &mut App) {
    while !app.world().resource::<Jobs>().is_idle() {
        frame(app, 0.0);
    }
}

fn kill_at(feet: [f32; 3]) -> CashCommand {
    CashCommand::Kill { victim: Victim::default(), spread: Spread::At(feet.into()), count: 1 }
}

#[test]
fn survivors_candidates_and_si_are_entities() {
    let mut app = demo();
    let world = app.world_mut();
    assert_eq!((all::<SurvivorState>(world).len(), all::<Candidate>(world).len()), (4, 0));
    next_candidate(world);
    let candidates = all::<Candidate>(world);
    assert!(candidates.len() > 1);
    assert_eq!(candidates.iter().filter(|own| own.inspection.is_some()).map(|own| own.index).collect::<Vec<_>>(), [0]);
    next_candidate(world);
    assert_eq!(all::<Candidate>(world).iter().filter(|own| own.inspection.is_some()).count(), 2);
    next_wave(world);
    assert_eq!((all::<InfectedState>(world).len(), world.resource::<SpawnDirector>().clock.wave), (6, 1));
}

#[test]
fn the_field_follows_the_survivors() {
    let mut app = demo();
    let owner_of_the_park = |app: &mut App| {
        frame(app, 0.0);
        let area = app.world().resource::<CurrentMap>().nav.area_at(Vec3::new(900.0, 500.0, 30.0)).unwrap();
        app.world().resource::<NavField>().field.as_ref().unwrap().get(area).map(|reach| reach.owner)
    };
    assert_eq!(owner_of_the_park(&mut app), None);
    app.world_mut().issue::<Spawns>(SpawnCommand::Move(Client(3), Vec3::new(1000.0, -800.0, 0.0)));
    assert_eq!(owner_of_the_park(&mut app), Some(3));
    app.world_mut().issue::<Spawns>(SpawnCommand::SetStatus(Client(3), Status::Pinned));
    assert_eq!(owner_of_the_park(&mut app), None);
}

#[test]
fn the_scene_and_the_batch_command_give_the_same_spawns_at_any_speed() {
    let batch = support::rows("spawn --waves 2 --seed 7 --walk", &[]);
    let batch: Vec<_> = batch
        .iter()
        .map(|row| (row["tick"].parse::<u32>().unwrap(), row["class"].clone(), support::point(row, "")))
        .collect();
    for (speed, seconds, rows_first) in [(1.0, 0.05, 0), (32.0, 0.021, 0), (8.0, 0.016, 150)] {
        let mut app = app::windowless(Map::demo(), &[SPAWN]);
        let world = app.world_mut();
        world.set_seed(Seed(7));
        world.issue::<Spawns>(SpawnCommand::Walk(true));
        (0..rows_first).for_each(|_| next_candidate(world));
        world.resource_mut::<Layers>().tool = Spawns::NAME;
        let mut playback = world.resource_mut::<Playback>();
        (playback.playing, playback.speed) = (true, speed);
        let mut spawns = std::collections::BTreeMap::<u32, Spawn>::new();
        while spawns.len() < batch.len() {
            spawns.extend(app.world().resource::<WaveRecord>().spawns.iter().map(|spawn| (spawn.number, *spawn)));
            frame(&mut app, seconds);
        }
        let played: Vec<_> =
            spawns.values().take(batch.len()).map(|own| (own.tick.0, own.class.name().to_owned(), own.point)).collect();
        assert_eq!(played, batch, "at {speed}×");
    }
}

#[test]
fn a_pack_is_an_entity_that_flies_in_real_time_to_the_batch_commands_verdict() {
    let mut app = demo();
    app.world_mut().resource_mut::<Layers>().tool = Cash::NAME;
    app.world_mut().issue::<Cash>(kill_at([-675.0, -525.0, 0.0]));
    (0..3).for_each(|_| frame(&mut app, 0.051));
    assert_eq!((all::<PackState>(app.world_mut())[0].age, all::<Flight>(app.world_mut())[0].trail.len()), (10, 3));
    (0..40).for_each(|_| frame(&mut app, 0.05));
    let (verdict, batch) = (all::<PackVerdict>(app.world_mut())[0], support::rows("cash --at -675,-525,0", &[]));
    assert_eq!((verdict.outcome, verdict.rest), (Outcome::RespawnRoom, support::point(&batch[0], "rest_")));
    assert_eq!(app.world().resource::<CashLedger>().money.paid, 25);
    assert!(Playback::advancing(app.world()).is_empty(), "with nothing in flight the clock rests");
}

#[test]
fn stepping_back_undo_and_redo_all_replay() {
    let mut app = demo();
    let world = app.world_mut();
    let track = world.track::<Spawns>();
    track.seek(world, 300);
    let (untouched, earlier) = (survivors(world), infected(world));
    world.issue::<Spawns>(SpawnCommand::Move(Client(1), Vec3::new(-1500.0, 0.0, 0.0)));
    world.issue_more::<Spawns>(SpawnCommand::Move(Client(1), Vec3::new(-1400.0, 0.0, 0.0)));
    track.seek(world, 500);
    let later = infected(world);
    track.seek(world, 300);
    assert_eq!(infected(world), earlier);
    track.seek(world, 500);
    assert_eq!(infected(world), later);

    Tracks::to_undo(world).unwrap().undo(world);
    assert!(survivors(world) == untouched && infected(world) != later && Tracks::to_undo(world).is_none());
    Tracks::to_redo(world).unwrap().redo(world);
    assert_eq!(infected(world), later);
    track.restart(world);
    assert_eq!((track.tick(world), infected(world).len(), survivors(world)[0].position.x), (0, 0, -1400.0));
}

#[test]
fn an_edit_of_the_map_replays_the_cash_on_it() {
    let mut app = demo();
    let world = app.world_mut();
    world.issue::<Cash>(kill_at([-90.0, -625.0, -98.0]));
    world.track::<Cash>().seek(world, 200);
    assert_eq!(all::<PackVerdict>(world)[0].outcome, Outcome::TriggerHurt);
    let (pit, _) = world
        .resource::<CurrentMap>()
        .world
        .numbered_entities()
        .find(|(_, entity)| entity.name() == Some("pit"))
        .unwrap();
    world.issue::<MapEditing>(Edit::Switch(pit));
    assert_eq!(all::<PackVerdict>(world)[0].outcome, Outcome::Collectable);
}

#[test]
fn a_scenario_reopens_to_the_same_scene_and_serves_the_batch_commands() {
    let (folder, mut app) = (tempfile::tempdir().unwrap(), app::windowless(Map::sandbox(), &ALL));
    let (path, world) = (folder.path().join("scene.ron"), app.world_mut());
    world.set_seed(Seed(5));
    world.issue::<MapEditing>(Edit::Paint { cell: Cell(30, 20), wall: true });
    world.issue::<Spawns>(SpawnCommand::Move(Client(2), Vec3::new(1225.0, 625.0, 0.0)));
    world.issue::<Spawns>(SpawnCommand::Settings(vec![("l4d_infected_limit".into(), "8".into())]));
    world.issue::<Cash>(kill_at([500.0, 500.0, 0.0]));
    world.track::<Cash>().seek(world, 30);
    next_wave(world);
    Scenario::capture(world).write(&path).unwrap();

    let (scenario, mut other) = (Scenario::read(&path).unwrap(), demo());
    scenario.restore(other.world_mut(), scenario.map.open(&scenario.options, &default()).unwrap()).unwrap();
    let state = |world: &mut World| {
        (world.resource::<CurrentMap>().edits.clone(), survivors(world), infected(world), all::<PackState>(world)[0].0)
    };
    assert_eq!(state(other.world_mut()), state(world));
    let points: Vec<_> = world.resource::<WaveRecord>().spawns.iter().map(|spawn| spawn.point).collect();
    assert_eq!(support::rows("spawn", &[&path]).iter().map(|row| support::point(row, "")).collect::<Vec<_>>(), points);
    assert_eq!(support::json("info", &[&path])["nav"]["areas"], Map::sandbox().nav.len() - 1);

    std::fs::write(&path, "(version: 2)").unwrap();
    assert!(support::refusal("info", &[&path]).contains("version 2 scenario"));
}

#[test]
fn a_version_1_scenario_still_opens() {
    let mut app = demo();
    let scenario =
        Scenario::read(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/scenarios/ambush.ron").as_ref()).unwrap();
    scenario.restore(app.world_mut(), Map::demo()).unwrap();
    assert_eq!(
        (app.world().resource::<Layers>().tool, app.world().resource::<SpawnDirector>().settings().limit),
        (Spawns::NAME, 8)
    );
    assert!(!infected(app.world_mut()).is_empty());
}

#[test]
fn a_failed_load_leaves_the_scene_and_a_good_one_keeps_a_copy_of_it() {
    let (folder, mut app) = (tempfile::tempdir().unwrap(), demo());
    app.insert_resource(KeptScenes(folder.path().into())).world_mut().issue::<Cash>(kill_at([0.0; 3]));
    open_map(app.world_mut(), MapSource::Files(vec!["gone.bsp".into()]), default());
    finish_jobs(&mut app);
    assert!(app.world().resource::<Notices>().error.as_ref().unwrap().contains("gone.bsp"));
    assert_eq!(all::<PackState>(app.world_mut()).len(), 1);

    open_map(app.world_mut(), MapSource::Sandbox, default());
    finish_jobs(&mut app);
    assert_eq!(all::<PackState>(app.world_mut()).len(), 0);
    assert!(Scenario::read(&folder.path().join("mill_street.ron")).unwrap().has_track(Cash::NAME));
}

#[test]
fn a_reset_keeps_a_copy_of_what_it_wipes_out() {
    let (folder, mut app) = (tempfile::tempdir().unwrap(), demo());
    let world = app.insert_resource(KeptScenes(folder.path().into())).world_mut();
    let track = world.track::<Cash>();
    world.issue::<Cash>(kill_at([0.0; 3]));
    track.seek(world, 20);
    let pack = all::<PackState>(world)[0].0;
    keep_and_restart(world, track);
    assert_eq!((track.tick(world), all::<PackState>(world).len()), (0, 0));
    Scenario::read(&folder.path().join("mill_street.ron")).unwrap().restore(world, Map::demo()).unwrap();
    assert_eq!((track.tick(world), all::<PackState>(world)[0].0), (20, pack));
}

#[test]
fn a_scene_with_no_map_is_kept_and_opens_again() {
    let (folder, mut app) = (tempfile::tempdir().unwrap(), app::windowless(Map::none(), &ALL));
    let world = app.insert_resource(KeptScenes(folder.path().into())).world_mut();
    world.issue::<Mapping>(CoverageCommand::Look { eye: Vec3::ONE, view: default(), walking: false });
    mapscope_core::set_map(world, Map::demo());
    let nameless = folder.path().join(".ron");
    std::fs::rename(folder.path().join("no map.ron"), &nameless).unwrap();
    assert!(mapscope_core::scenario::is_scenario(&nameless));
    open_scenario(world, &nameless, vec![]);
    for _ in 0..3 {
        finish_jobs(&mut app);
        frame(&mut app, 0.0);
    }
    assert_eq!(app.world().resource::<Capture>().last_pose().map(|pose| pose.eye), Some(Vec3::ONE));
    assert_eq!(app.world().resource::<CurrentMap>().name, "");
}

#[test]
fn a_clock_stops_after_six_hours_and_its_scene_still_opens() {
    struct Hourly;
    impl Subsystem for Hourly {
        const NAME: ToolName = "Hourly";
        const STEP: Duration = Duration::from_hours(1);
        type Command = ();
        fn reset(_: &mut World) {}
        fn apply(_: &mut World, (): &()) {}
        fn is_busy(_: &World) -> bool {
            true
        }
    }
    let mut app = app::windowless(Map::sandbox(), &[]);
    let world = app.add_subsystem::<Hourly>().world_mut();
    let track = world.track::<Hourly>();
    let runs_at = |world: &mut World, tick| (track.seek(world, tick), track.is_running(world)).1;
    assert_eq!([5, 6, 7].map(|tick| runs_at(world, tick)), [true, false, false]);
    Scenario::capture(world).restore(world, Map::sandbox()).unwrap();
    assert_eq!(track.tick(world), 6);
}

#[test]
fn the_command_line_counts_for_more_than_a_scenario_once() {
    let mut app = demo();
    let (options, start) = (OpenOptions { no_props: true, ..default() }, Some(Vec3::new(1000.0, -800.0, 0.0)));
    let open = |app: &mut App| {
        open_scenario(
            app.world_mut(),
            concat!(env!("CARGO_MANIFEST_DIR"), "/assets/scenarios/payday.ron").as_ref(),
            vec![],
        );
        finish_jobs(app);
        let (map, seed) = (app.world().resource::<CurrentMap>(), app.world().resource::<SceneSeed>());
        (map.options.no_props, map.edits.start, seed.0 == Seed(77))
    };
    app.insert_resource(Overrides { options, seed: Some(Seed(77)), start, goal: None });
    assert_eq!([open(&mut app), open(&mut app)], [(true, start, true), (false, None, false)]);

    app.insert_resource(Overrides { seed: Some(Seed(77)), ..default() });
    open_scenario(app.world_mut(), "gone.ron".as_ref(), vec![]);
    assert_eq!(open(&mut app), (false, None, false));

    app.insert_resource(Overrides { goal: Some(Vec3::splat(9000.0)), ..default() });
    open(&mut app);
    assert!(app.world().resource::<Notices>().error.as_ref().unwrap().starts_with("--goal 9000,9000,9000 is not"));
}

#[test]
fn the_app_runs_with_any_one_subsystem_left_out() {
    for (parts, names) in [
        ([CASH, COVERAGE], ["Cash", "Coverage"]),
        ([SPAWN, COVERAGE], ["Spawns", "Coverage"]),
        ([SPAWN, CASH], ["Spawns", "Cash"]),
    ] {
        let mut app = app::windowless(Map::demo(), &parts);
        app.world_mut().resource_mut::<Layers>().all_tools = true;
        (0..5).for_each(|_| frame(&mut app, 0.05));
        let tracks = Tracks::all(app.world());
        assert_eq!(tracks[1..].iter().map(|track| track.name()).collect::<Vec<_>>(), names);
        tracks[1..].iter().for_each(|track| track.step(app.world_mut()));
        assert_eq!(infected(app.world_mut()).is_empty(), names[0] != "Spawns");
    }
}
