//! Scenarios as people save and edit them.

use mapscope::app::{self, ALL};
use mapscope_core::{CurrentMap, scenario::Scenario};
use mapscope_map::{Map, MapSource, Rng};
use mapscope_trials::{
    Folder,
    mutation::{damaged, extremes},
};
use mapscope_world::blockout::Blockout;
use rand::SeedableRng;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Each kind of command that holds a number. Its last tick is a name, since hours of game time are legal and slow.
const EVERYTHING: &str = r#"(version: 1, map: Demo, seed: 3, tool: "Cash",
    view: Some((mode: Orbit, focus: (0, 0, 0), distance: 900, angles: (pitch: 50, yaw: 76), cutaway: Some(130))),
    tracks: {
    "Map": (tick: 0, commands: [(0, Switch(1)), (0, ToggleBlocked(2)), (0, Start(Some((50, 50, 0)))),
        (0, Goal(Some((200, 200, 0)))), (0, Paint(cell: (4, 2), wall: true))]),
    "Spawns": (tick: LAST, commands: [(0, Settings([("l4d_infected_limit", "8")])),
        (0, Team([(client: 1, position: (60, 60, 0), view: (pitch: 0, yaw: 0), status: Alive, along: 10)])),
        (0, Walk(true)), (0, Request(Hunter)), (1, Move(1, (70, 60, 0))), (1, Turn(1, 90)), (2, InspectOne)]),
    "Cash": (tick: LAST, commands: [(0, Rules((version: Pr1799, elasticity: Some(0.5), gravity: 800, timer_shift: 1))),
        (0, Defender(Some((class: Scout, feet: (9, 9, 0))))),
        (0, Kill(victim: (scale: Some(1.5), value: Some(25)), spread: At((99, 99, 0)), count: 1)),
        (0, Kill(victim: (kind: Tank, tank_height: Some(160)), spread: Everywhere, count: 1)),
        (0, Launch((start: (99, 99, 11), velocity: (9, 0, -200), value: 25, red: false)))]),
    "Coverage": (tick: LAST, commands: [(0, Settings((voxel: 64, rate: 4))),
        (0, Look(eye: (99, 99, 64), view: (pitch: 5, yaw: 9), walking: true)),
        (1, Play([Reading((t: 1, eye: (50, 50, 64), pitch: 0, yaw: 0, fov: Some(90), confidence: Some(1)))]))]),
})"#;

fn room() -> Map {
    let text = r#"(shapes: [Carved("wall", (-16, -16, -16), (272, 272, 144), [((0, 0, 0), (256, 256, 128))])],
        entities: [(class: "info_player_start", at: (64, 64, 8))])"#;
    Map::of_level("room", Blockout::parse(text).unwrap().build(), None)
}

fn read(text: impl AsRef<[u8]>) -> Result<Scenario, String> {
    let text = String::from_utf8_lossy(text.as_ref()).replace("LAST", "6");
    Scenario::read(&Folder::with(&[("a.ron", text.as_bytes())]).path("a.ron")).map_err(|error| error.to_string())
}

#[test]
fn a_damaged_scenario_plays_or_changes_nothing() {
    let (room, open) = (room(), Map::of_level("open", Default::default(), Some(Default::default())));
    let play = |text: &[u8]| {
        let scenario = read(text)?;
        let mut app = app::windowless(open.clone(), &ALL);
        let restored = scenario.restore(app.world_mut(), room.clone());
        app.update();
        assert_eq!(app.world().resource::<CurrentMap>().name == "open", restored.is_err());
        restored
    };
    assert_eq!(play(EVERYTHING.as_bytes()), Ok(()));
    for (sound, unusable) in [("Some(0.5)", "Some(NaN)"), ("800", "inf")] {
        assert!(play(EVERYTHING.replace(sound, unusable).as_bytes()).unwrap_err().contains("is out of range"));
    }
    let seeded = (0..200).map(|seed| damaged(EVERYTHING.as_bytes(), &mut Rng::seed_from_u64(seed)));
    let changed_line = |text: Vec<u8>| {
        let text = String::from_utf8_lossy(&text);
        text.lines().filter(|line| !EVERYTHING.contains(line)).collect::<String>()
    };
    let panics = |text: &Vec<u8>| catch_unwind(AssertUnwindSafe(|| play(text))).is_err();
    let faults: Vec<_> = extremes(EVERYTHING.as_bytes()).chain(seeded).filter(panics).map(changed_line).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn line_ends_and_a_byte_order_mark_make_no_difference() {
    for line_end in ["\n", "\r\n", "\r"] {
        let text = "\u{feff}// A note\n(version: 1, // another\nseed: 7)\n".replace('\n', line_end);
        assert_eq!(read(text).unwrap().seed.0, 7);
    }
    assert!(read(" \r\n").unwrap_err().contains("it is empty"));
}

#[test]
fn a_path_from_windows_is_found_or_explained() {
    let text = br#"(version: 1, map: Files(["Maps\\A.bsp", "D:\\far\\b.nav"]))"#;
    let folder = Folder::with(&[("a.ron", text), ("maps/a.bsp", b"map"), ("b.nav", b"nav")]);
    let MapSource::Files(paths) = Scenario::read(&folder.path("a.ron")).unwrap().map else { panic!("it names files") };
    assert_eq!(paths.iter().map(|path| std::fs::read(path).unwrap()).collect::<Vec<_>>(), [b"map", b"nav"]);
    assert!(read(r#"(version: 1, map: Files(["C:\maps\a.bsp"]))"#).unwrap_err().contains("write /"));
}
