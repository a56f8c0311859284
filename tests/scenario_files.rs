//! Scenarios as people save and edit them.

mod scenario_trial;

use mapscope_core::scenario::Scenario;
use mapscope_map::{MapSource, Rng};
use mapscope_trials::{
    Folder,
    mutation::{damaged, extremes},
};
use rand::SeedableRng;
use scenario_trial::{EVERYTHING, play, read};
use std::panic::{AssertUnwindSafe, catch_unwind};

#[test]
fn a_damaged_scenario_plays_or_changes_nothing() {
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
    let absent = read(r#"(version: 1, map: Files(["gone.bsp"]))"#).unwrap().source(Vec::new());
    assert!(absent.unwrap_err().contains("gone.bsp; put that file beside it"));
}
