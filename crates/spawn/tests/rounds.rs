//! Whole rounds on the demo map and the sandbox, checked by geometry of the test's own.

use glam::Vec3;
use mapscope_map::{GameFolder, Map, MapSource, OpenOptions, Progress, Seed};
use mapscope_nav::SpawnAttributes;
use mapscope_spawn::{
    Class, Counter, Cvar, Director, Ground, Pace, PerClass, Purpose, Refusal, Round, Settings, Situation, Spawn,
    Status, config::CfgReport, presets::Preset, sweep::SweepPlan,
};
use mapscope_world::{Contents, Plane};
use proptest::{prelude::*, test_runner::RngSeed};
use std::sync::{Arc, LazyLock};

static MAPS: LazyLock<[Map; 2]> = LazyLock::new(|| [Map::demo(), Map::sandbox()]);

fn round(map: &Map, settings: Settings, percent: f32, situation: Situation, seed: u64) -> Round {
    let ground = Arc::new(Ground::new(map.clone(), &settings));
    let team = ground.route.team(map, percent, situation);
    Round::new(Director::new(ground, settings, Seed(seed)), team)
}

fn first_wave(mut round: Round) -> Vec<Spawn> {
    let mut spawns = Vec::new();
    round.play(1, &Progress::default(), |_, spawn| spawns.extend(spawn)).unwrap();
    spawns
}

/// The planes of each world brush and solid door that has any of `contents`.
fn brushes(map: &Map, contents: Contents) -> Vec<Vec<Plane>> {
    let doors = map.world.brush_entities.iter().filter(|own| own.solid).map(|own| (own.model, own.placement));
    let models = [(0, mapscope_world::Placement::IDENTITY)].into_iter().chain(doors);
    let placed = models.flat_map(|(model, placement)| {
        map.world.level.models[model].brushes.iter().map(move |brush| (brush, placement))
    });
    let wanted = placed.filter(|(brush, _)| brush.contents.intersects(contents));
    wanted.map(|(brush, placement)| brush.sides.iter().map(|side| placement.plane(side.plane)).collect()).collect()
}

/// Whether a segment passes through, or within 0.1 units of, a brush or a triangle of the ground.
fn is_blocked(map: &Map, solids: &[Vec<Plane>], start: Vec3, end: Vec3) -> bool {
    let through = |planes: &Vec<Plane>| {
        let (mut from, mut to) = (0.0_f32, 1.0_f32);
        for [a, b] in planes.iter().map(|plane| [start, end].map(|own| plane.height_of(own) - 0.1)) {
            match (a > 0.0, b > 0.0) {
                (true, true) => return false,
                (true, false) => from = from.max(a / (a - b)),
                (false, true) => to = to.min(a / (a - b)),
                (false, false) => {}
            }
        }
        from <= to
    };
    let pierces = |[a, b, c]: [Vec3; 3]| {
        let [along, u, v] = (glam::Mat3::from_cols(start - end, b - a, c - a).inverse() * (start - a)).to_array();
        (0.0..=1.0).contains(&along) && u >= -1e-3 && v >= -1e-3 && u + v <= 1.001
    };
    solids.iter().any(through)
        || map.world.level.models[0]
            .faces
            .iter()
            .filter(|face| face.terrain.is_some())
            .any(|face| face.corners().any(pierces))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_si_is_placed_in_sight_stuck_too_near_or_in_a_refused_area(
        which in 0..2_usize,
        percent in 0.0_f32..100.0,
        preset in 0..Preset::ALL.len(),
        situation in prop::sample::select(vec![Situation::Together, Situation::OneRunningAhead, Situation::OneDown]),
        walking: bool,
        seed: u64,
    ) {
        let map = &MAPS[which];
        let (opaque, solid) = (brushes(map, Contents::SOLID), brushes(map, Contents::SOLID | Contents::WINDOW | Contents::PLAYER_CLIP));
        let mut round = round(map, Preset::ALL[preset].settings(), percent, situation, seed);
        round.director.walking = walking;
        let mut by_wave = std::collections::BTreeMap::<u32, Vec<Class>>::new();
        for _ in 0..30 * 128 {
            let team = round.survivors.clone();
            let Some(spawn) = round.tick() else { continue };
            let (point, teleported) = (spawn.point, spawn.mode.purpose == Purpose::Teleport);
            let least = if teleported { 416.0 } else { 266.0 };
            for survivor in &team {
                prop_assert!(survivor.eye().distance(point) >= least);
                let looks = !(teleported && survivor.status == Status::Incapacitated);
                for height in [62.0, 52.0, 32.0].into_iter().filter(|_| looks) {
                    prop_assert!(is_blocked(map, &opaque, survivor.eye(), point + Vec3::Z * height), "{spawn:?} is in sight");
                }
            }
            let (centre, half) = (point + Vec3::Z * 35.5, Vec3::new(16.0, 16.0, 35.5));
            let inside = |planes: &Vec<Plane>| planes.iter().all(|plane| plane.height_of(centre) < plane.normal.abs().dot(half));
            prop_assert!(!solid.iter().any(inside), "{spawn:?} is stuck");
            prop_assert!(!map.nav[spawn.area.unwrap()].spawn_attributes.contains(SpawnAttributes::CHECKPOINT));
            prop_assert!(!map.world.triggers.iter().any(|own| map.world.entity(own.entity).is("trigger_hurt") && own.bounds.contains(point)));
            prop_assert!(spawn.path_distance.is_none_or(|distance| distance >= spawn.class.habits().min_distance));
            prop_assert!(round.infected.len() <= round.director.settings().limit);
            by_wave.entry(spawn.wave).or_default().extend((!teleported).then_some(spawn.class));
        }
        prop_assert!(!by_wave.is_empty());
        let caps = round.director.settings().caps();
        for counts in by_wave.into_values().map(PerClass::count) {
            prop_assert!(Class::ALL.into_iter().all(|class| counts[class] <= caps[class]));
        }
    }

    #[test]
    fn going_row_by_row_changes_nothing(percent in 0.0_f32..100.0, preset in 0..Preset::ALL.len(), seed: u64) {
        let mut whole = round(&MAPS[0], Preset::ALL[preset].settings(), percent, Situation::Together, seed);
        let mut by_row = whole.clone();
        for _ in 0..200 {
            let Round { director, survivors, infected } = &mut by_row;
            let mut placed = None;
            for _ in 0..5 {
                director.observe(survivors, infected);
                director.run_clock(infected);
                let spawn = director.think(infected, Pace::OneRow);
                infected.extend(spawn.map(mapscope_spawn::Infected::new));
                placed = placed.or(spawn);
            }
            prop_assert_eq!(whole.tick(), by_row.tick().or(placed));
            prop_assert_eq!(whole.director.totals, by_row.director.totals);
        }
    }
}

#[test]
fn the_fallback_places_si_when_no_band_has_a_place() {
    let spawns = first_wave(round(
        &MAPS[0],
        Settings { score_floor: 101.0, ..Settings::default() },
        25.0,
        Situation::Together,
        1,
    ));
    assert_eq!(spawns.len(), 6);
    assert!(spawns.iter().all(|spawn| spawn.mode.name() == "normal_director_range" && spawn.score.is_none()));
}

#[test]
fn a_requested_class_comes_alone_while_waves_are_off() {
    let mut round = round(&MAPS[0], Settings::default(), 25.0, Situation::Together, 1);
    round.director.waves_run = false;
    round.director.request(Class::Boomer);
    assert_eq!((0..512).filter_map(|_| round.tick()).map(|spawn| spawn.class).collect::<Vec<_>>(), [Class::Boomer]);
}

#[test]
fn a_blocker_added_by_a_stripper_file_moves_the_spawns() {
    let before = first_wave(round(&MAPS[0], Settings::default(), 25.0, Situation::Together, 1));
    let Vec3 { x, y, z } = before[0].point;
    let with = |text: String| {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("maps")).unwrap();
        // The file of a prefix of the map's name applies too.
        std::fs::write(folder.path().join("maps/Mill.cfg"), text).unwrap();
        let options =
            OpenOptions { stripper: Some(folder.path().into()), game: GameFolder::None, ..OpenOptions::default() };
        let spawns = first_wave(round(
            &MapSource::Demo.open(&options, &Progress::default()).unwrap(),
            Settings::default(),
            25.0,
            Situation::Together,
            1,
        ));
        spawns.iter().any(|spawn| (spawn.point - before[0].point).abs().max_element() < 140.0)
    };
    let place = format!(r#""origin" "{x} {y} {z}" "mins" "-150 -150 -150" "maxs" "150 150 150""#);
    let physics = |kind: u8| {
        format!(
            "add:\n{{ \"classname\" \"env_physics_blocker\" {place} \"initialstate\" \"1\" \"BlockType\" \"{kind}\" }}"
        )
    };
    let nav = |input: &str| {
        let trigger = format!(r#"{{ "classname" "logic_auto" "OnMapSpawn" "gate,{input},,1,-1" }}"#);
        format!(
            "add:\n{{ \"classname\" \"script_nav_blocker\" {place} \"targetname\" \"gate\" \"teamToBlock\" \"-1\" }}\n{trigger}"
        )
    };
    let region = format!("add:\n{{ \"classname\" \"point_nav_attribute_region\" {place} \"spawnflags\" \"2048\" }}");
    assert_eq!(
        [physics(0), physics(1), nav("BlockNav"), nav("UnblockNav"), region].map(with),
        [false, true, false, true, false]
    );
}

#[test]
fn a_sweep_has_nineteen_stops_and_adds_up() {
    let settings = Settings::default();
    let plan = SweepPlan {
        ground: &Arc::new(Ground::new(MAPS[0].clone(), &settings)),
        settings: &settings,
        waves_per_stop: 3,
        seed: Seed(1),
    };
    let (mut listed, progress) = (0, Progress::default());
    let (parallel, serial) =
        (plan.run(&progress, None).unwrap(), plan.run(&progress, Some(&mut |_, _| listed += 1)).unwrap());
    assert_eq!((parallel.stops.len(), parallel.heat.iter().sum::<u32>(), listed), (19, 19 * 3 * 6, 19 * 3 * 6));
    assert_eq!(parallel.heat, serial.heat);
    assert!(parallel.stops.iter().all(|stop| stop.stalled_waves == 0 && stop.rejections[Counter::Visibility] > 0));
}

#[test]
fn configs_run_in_order_and_name_what_is_wrong() {
    let folder = tempfile::tempdir().unwrap();
    let run = |name: &str, text: &str| {
        let path = folder.path().join("cfg").join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, text).unwrap();
        let (mut settings, mut report) = (Settings::default(), CfgReport::default());
        report.run_file(&path, &mut settings).map(|()| (settings, report)).map_err(|error| error.to_string())
    };
    run("Vote/Eight.cfg", "sm_cvar L4D_infected_limit \"8.0\"").unwrap();
    let (settings, report) = run(
        "mode/main.cfg",
        "\u{feff}l4d_infected_limit 4\r\nsv_cheats 0\r\nexec vote\\eight\r\nexec gone\r\ninf_score_w_dist \"2 0\"",
    )
    .unwrap();
    assert_eq!((settings.limit, settings.distance_weights.0), (8, [2.0, 1.0, 1.0, 1.0, 1.0, 1.0]));
    assert_eq!((report.applied, report.ignored.len(), report.warnings.len()), (3, 1, 1));
    assert!(
        run("bad.cfg", "\nl4d_infected_limit many")
            .unwrap_err()
            .contains("bad.cfg: line 2: l4d_infected_limit cannot be \"many\"")
    );
    assert!(run("loop.cfg", "exec loop").unwrap_err().contains("circle"));
}

#[test]
fn every_cvar_reads_back_what_it_writes() {
    let mut settings = Settings::default();
    Cvar::ALL.iter().for_each(|cvar| cvar.set(&mut settings, &cvar.get(&Settings::default())).unwrap());
    assert_eq!(settings, Settings::default());
    let caps = [4, 6, 8, 12].map(|limit| Settings { limit, ..Settings::default() }.caps().0);
    assert_eq!(caps, [[1; 6], [1, 1, 2, 1, 2, 1], [2, 1, 2, 1, 2, 2], [3, 1, 3, 1, 3, 3]]);
    assert_eq!(Preset::find("simple").unwrap().settings().pool_size(), 12);
}

#[test]
fn the_cvars_that_explanations_name_exist() {
    let rare = [Refusal::BehindBudget, Refusal::BucketFull, Refusal::Separation];
    let mut names: std::collections::BTreeSet<_> = rare.into_iter().flat_map(Refusal::cvars).copied().collect();
    for (percent, score_floor) in [(10.0, 60.0), (50.0, 0.0)] {
        let mut round =
            round(&MAPS[0], Settings { score_floor, ..Settings::default() }, percent, Situation::Together, 1);
        round.play(1, &Progress::default(), |_, _| ()).unwrap();
        let explained =
            MAPS[0].nav.areas().step_by(3).map(|(index, area)| round.director.explain(index, area.centre, &[]));
        names.extend(explained.flat_map(|own| own.cvars()));
    }
    assert!(names.len() == 12 && names.iter().all(|name| Cvar::find(name).is_some()), "{names:?}");
}
