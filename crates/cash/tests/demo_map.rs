//! Verdicts, reach, pickups and analyses on the demo map.

use glam::Vec3;
use mapscope_cash::{
    Arena, Defender, DefenderClass, End, Kill, Launch, Ledger, Outcome, Pack, RuleVersion, Rules, Support, Victim,
    VictimKind, analysis::Plan, mission::Mission, sites::Sites,
};
use mapscope_map::{Edits, Map, Progress, Seed};
use mapscope_world::{
    NoFiles,
    blockout::{Blockout, BlockoutEntity, Shape},
    collision::Nearby,
};
use proptest::{prelude::*, test_runner::RngSeed};
use std::sync::LazyLock;

static ARENA: LazyLock<Arena> = LazyLock::new(|| Arena::new(Map::demo(), Rules::default()));

fn let_go(start: [f32; 3]) -> Launch {
    Launch { start: start.into(), velocity: Vec3::NEG_Z, value: 25, red: false }
}

#[test]
fn each_trap_of_the_demo_map_gives_its_verdict_and_names_its_cause() {
    let cases = [
        ([-1000.0, 0.0, 41.0], Outcome::Collectable, Support::Brush, "any defender"),
        ([1200.0, -200.0, 141.0], Outcome::Collectable, Support::Displacement, "displacement"),
        ([0.0, 260.0, 341.0], Outcome::NoNav, Support::Brush, "stranded 308 units above area"),
        ([-1450.0, 500.0, 441.0], Outcome::NoNav, Support::Brush, "off the mesh"),
        ([-100.0, -600.0, -50.0], Outcome::TriggerHurt, Support::Brush, "trigger_hurt \"pit\""),
        ([-675.0, -525.0, 41.0], Outcome::RespawnRoom, Support::Brush, "func_respawnroom \"garage\""),
        ([0.0, 0.0, -4000.0], Outcome::Expired, Support::Nothing, "never came to rest"),
    ];
    for (start, outcome, support, words) in cases {
        let verdict = ARENA.settle(let_go(start), &mut Nearby::default());
        assert_eq!((verdict.outcome, verdict.support), (outcome, support), "{start:?}");
        assert!(verdict.explain(&ARENA.map).contains(words), "{}", verdict.explain(&ARENA.map));
    }
}

#[test]
fn switching_a_trigger_off_changes_the_verdict() {
    let (pit, _) = ARENA.map.world.numbered_entities().find(|(_, entity)| entity.name() == Some("pit")).unwrap();
    let arena =
        Arena::new(ARENA.map.with_edits(Edits { switched: [pit].into(), ..Edits::default() }), Rules::default());
    assert_eq!(arena.settle(let_go([-100.0, -600.0, -50.0]), &mut Nearby::default()).outcome, Outcome::Collectable);
}

/// Two yards with a wall of `material` between them, the defenders in the west one, and a shelf 110 high.
fn yards(material: &str) -> Arena {
    let spawn = |x: f32, team: u8| BlockoutEntity {
        class: "info_player_teamspawn".into(),
        at: Some(Vec3::new(x, 12.0, 0.0)),
        keys: [("TeamNum".into(), team.to_string())].into(),
        ..BlockoutEntity::default()
    };
    let shapes = vec![
        Shape::cuboid("metal", [-600.0, -200.0, -50.0], [600.0, 200.0, 0.0]),
        Shape::cuboid(material, [0.0, -200.0, 0.0], [25.0, 200.0, 500.0]),
        Shape::cuboid("metal", [-325.0, -25.0, 100.0], [-300.0, 0.0, 105.0]),
    ];
    let level = Blockout { shapes, entities: vec![spawn(-500.0, 2), spawn(500.0, 3)], ..Blockout::default() }.build();
    Arena::new(Map::of_level("yards", level, None), Rules::default())
}

#[test]
fn reach_follows_the_radii_and_sight_from_the_defenders_nav() {
    let outcome = |arena: &Arena, start| arena.settle(let_go(start), &mut Nearby::default()).outcome;
    let clipped = yards("tools/clip");
    let expected = [Outcome::Collectable, Outcome::ScoutOnly, Outcome::Unreachable];
    assert_eq!([60.0, 270.0, 300.0].map(|x| outcome(&clipped, [x, 0.0, 41.0])), expected);
    assert_eq!(outcome(&clipped, [-312.0, -12.0, 130.0]), Outcome::ScoutOnly);
    assert_eq!(["metal", "glass/pane"].map(|wall| outcome(&yards(wall), [60.0, 0.0, 41.0])), [Outcome::Unreachable; 2]);
}

#[test]
fn a_scout_claims_from_afar_and_saves_a_pack_from_its_judgement() {
    let (arena, mut nearby) = (&*ARENA, Nearby::default());
    let mut fate = |class| {
        let (defender, mut pack) = (
            Defender { class, feet: Vec3::new(-675.0, -250.0, 2.0) },
            Pack::new(let_go([-675.0, -450.0, 41.0]), arena, &mut Nearby::default()),
        );
        for tick in 1..=2000 {
            if pack.end.is_none() {
                pack.step(arena, &mut nearby);
                defender.act(&mut pack, tick, arena);
            }
        }
        (pack.claimed, pack.end)
    };
    assert_eq!(fate(DefenderClass::Scout), (Some(10), Some(End::Collected)));
    assert_eq!(fate(DefenderClass::Other), (None, Some(End::Paid)));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn money_paid_collected_and_lost_adds_up_to_money_dropped(
        kills in prop::collection::vec((0..3_usize, 0..700_u32, any::<bool>()), 1..6),
        version in 0..4_usize,
        scout: bool,
        seed: u64,
    ) {
        let arena = Arena { rules: Rules { version: RuleVersion::ALL[version], ..Rules::default() }, ..ARENA.clone() };
        let (sites, mut rng) = (Sites::everywhere(&arena.map).unwrap(), Seed(seed).rng());
        let (mut ledger, mut nearby, mut defender) = (Ledger::default(), Nearby::default(), None);
        for &(kind, value, red) in &kills {
            let victim = Victim { value: Some(value), red, ..Victim::of([VictimKind::Robot, VictimKind::Giant, VictimKind::Tank][kind]) };
            let kill = Kill { victim, feet: sites.draw(&arena.map, &mut rng).0, velocity: None };
            let defender = *defender.get_or_insert(Defender { class: if scout { DefenderClass::Scout } else { DefenderClass::Other }, feet: kill.feet });
            for launch in kill.launches(arena.tank_height, &mut rng) {
                let mut pack = Pack::new(launch, &arena, &mut Nearby::default());
                ledger.note_drop(&launch);
                while pack.end.is_none() {
                    pack.step(&arena, &mut nearby);
                    let tick = pack.age.into();
                    defender.act(&mut pack, tick, &arena);
                }
                ledger.note_end(&pack);
            }
        }
        prop_assert_eq!(ledger.dropped, kills.iter().map(|kill| u64::from(kill.1)).sum::<u64>());
        prop_assert_eq!(ledger.paid + ledger.collected + ledger.lost, ledger.dropped);
    }
}

#[test]
fn an_analysis_is_the_same_on_any_number_of_threads_and_its_hot_spots_replay() {
    let plan = Plan {
        sites: Sites::everywhere(&ARENA.map).unwrap(),
        victim: Victim::default(),
        velocity: None,
        kills: 4000,
        seed: Seed(2),
    };
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| plan.run(&ARENA, &Progress::default(), |_| ()).unwrap())
    };
    let analysis = on(1);
    assert_eq!(analysis, on(3));
    let spots = analysis.hot_spots();
    assert_eq!(spots.iter().map(|spot| spot.packs).sum::<u64>(), 4000 - analysis.packs.of(Outcome::Collectable));
    assert_eq!(spots[0].example.outcome, Outcome::RespawnRoom);
    assert!(spots.iter().all(|spot| ARENA.settle(spot.example.launch, &mut Nearby::default()) == spot.example));
    let [low, high] = analysis.interval(0.1);
    assert!((low - 0.0911).abs() < 1e-4 && (high - 0.1097).abs() < 1e-4);
}

#[test]
fn a_mission_follows_bases_templates_and_groups() {
    let folder = tempfile::tempdir().unwrap();
    let base = "S { Templates { Big { Template Huge Scale 2 } Huge { Attributes MiniBoss } Red { CharacterAttributes { \"force distribute currency on death\" 1 } } } }";
    let text = "#base BASE.pop\n#base gone.pop\nS {
        Wave { WaveSpawn { TotalCurrency 400 Squad { TFBot { Template big } RandomChoice { TFBot { Template Red } TFBot { Template Lost } } } } }
        Wave { WaveSpawn { TotalCurrency 500 Tank { StartingPathTrackNode tank_start } } WaveSpawn { TotalCurrency -1 TFBot { } } } }";
    std::fs::write(folder.path().join("base.pop"), base).unwrap();
    std::fs::write(folder.path().join("mission.pop"), text).unwrap();
    let mission = Mission::open(&folder.path().join("mission.pop"), &NoFiles).unwrap();
    let purses: Vec<_> =
        mission.waves[0].iter().map(|own| (own.victim.kind, own.victim.scale, own.victim.red, own.credits)).collect();
    assert_eq!(
        purses,
        [
            (VictimKind::Giant, Some(2.0), false, 200.0),
            (VictimKind::Robot, None, true, 100.0),
            (VictimKind::Robot, None, false, 100.0)
        ]
    );
    assert!(mission.warnings[0].contains("gone.pop") && mission.warnings[1].contains("Lost"));

    let waves =
        mission.forecast(&ARENA, &Sites::walked(&ARENA.map).unwrap(), 400, Seed(1), &Progress::default()).unwrap();
    assert_eq!(waves.iter().map(|wave| wave.dropped).collect::<Vec<_>>(), [400.0, 500.0]);
    assert!(waves[0].paid_by_rule >= 100.0);
    assert!(
        waves.iter().all(|wave| (wave.collectable + wave.scout_only + wave.paid_by_rule + wave.lost - wave.dropped)
            .abs()
            < 1e-6)
    );
}

#[test]
fn a_kill_in_a_wall_is_moved_to_where_its_pack_can_fall() {
    let level = Blockout::parse(
        r#"(shapes: [Box("wall", (0, -500, 0), (32, 500, 200)), Box("rock", (500, 0, 0), (900, 400, 200))])"#,
    );
    let arena = Arena::new(Map::of_level("wall", level.unwrap().build(), None), Rules::default());
    let moved = |x: f32| arena.room_near(Vec3::new(x, 200.0, 0.0), &Victim::default()).map(|feet| feet.x.round());
    assert_eq!([-100.0, -2.0, 30.0, 700.0].map(moved), [Some(-100.0), Some(-14.0), Some(54.0), None]);
}
