//! The command line's contract, on the demo map.

mod support;

use serde_json::json;
use support::{json, point, refusal, rows, run};

#[test]
fn info_has_the_fixed_keys() {
    let info = json("info", &[]);
    assert_eq!(
        (&info["map"]["name"], &info["map"]["bsp_version"], &info["map"]["displacements"]),
        (&json!("mill_street"), &json!(null), &json!(1))
    );
    assert_eq!(
        (&info["nav"]["ladders"], &info["nav"]["generated"], &info["warnings"]),
        (&json!(1), &json!(true), &json!([]))
    );
}

#[test]
fn a_position_may_be_written_in_any_of_three_ways() {
    let areas = rows("nav --at -1000,0,0", &[]);
    assert_eq!(areas, rows("nav --at=-1000,0,0", &[]));
    assert_eq!(areas, rows("nav --at", &[&"setpos -1000.000000 0.000000 64.031250;setang 3.1 90.0 0.0"]));
    assert_eq!(areas.iter().filter(|row| row["distance"] == "0.0" && row["owner"] == "1").count(), 1);
    // Beyond the one-way drop there is no way back.
    assert!(
        areas
            .iter()
            .filter(|row| point(row, "").x > 700.0)
            .all(|row| row["distance"].is_empty() && !row["flow"].is_empty())
    );
    assert!(json("nav --start 1887,-800,0", &[])["max_flow"].as_f64() < json("nav", &[])["max_flow"].as_f64());
}

#[test]
fn spawn_plays_the_waves_asked_for_and_repeats_for_a_seed() {
    let words = "spawn --progress 30 --waves 3 --set l4d_infected_limit=8 --set inf_TeleportSi=0";
    let (summary, spawns) = (json(words, &[]), rows(words, &[]));
    assert_eq!((&summary["spawned"], &summary["by_fallback"], spawns.len()), (&json!(24), &json!(0), 24));
    assert!(summary["rejections"]["visibility"].as_u64() > Some(0));
    assert!(["1", "2", "3"].iter().all(|wave| spawns.iter().filter(|row| row["wave"] == *wave).count() == 8));
    assert_eq!(spawns, rows(words, &[&"--threads", &"1"]));
    assert_ne!(spawns, rows(words, &[&"--seed", &"2"]));
}

#[test]
fn a_sweep_is_the_same_on_one_thread_and_on_two() {
    let sweep = json("spawn --sweep --waves 2 --threads 1", &[]);
    assert_eq!((sweep["stops"].as_array().unwrap().len(), &sweep["spawned"]), (19, &json!(19 * 2 * 6)));
    assert_eq!(sweep, json("spawn --sweep --waves 2 --threads 2", &[]));
}

#[test]
fn cash_follows_one_given_launch() {
    let [pack] = &rows("cash --at -1100,-50,0 --velocity 150,0,200 --elasticity 0.25", &[])[..] else {
        panic!("one pack")
    };
    assert!(point(pack, "rest_").abs_diff_eq([-1100.0 + 101.1654, -50.0, 10.03125].into(), 0.01));
    assert_eq!(
        (point(pack, "start_").z, pack["value"].as_str(), pack["outcome"].as_str()),
        (41.0, "25", "collectable")
    );
    assert_eq!(json("cash --at -1100,-50,0 --kind tank --value 500", &[])["packs"], 28);
}

#[test]
fn a_hot_spots_replay_flags_repeat_its_verdict() {
    let analysis = json("cash --everywhere --drops 3000", &[]);
    assert_eq!(
        analysis["outcomes"].as_object().unwrap().values().map(|count| count.as_u64().unwrap()).sum::<u64>(),
        3000
    );
    for spot in &analysis["hot_spots"].as_array().unwrap()[..3] {
        assert_eq!(
            json(&format!("cash {}", spot["replay"].as_str().unwrap()), &[])["outcomes"]
                [spot["outcome"].as_str().unwrap()],
            1
        );
    }
    assert_eq!(json("cash --everywhere --drops 3000 --rules feb2025", &[])["outcomes"]["respawn_room"], 0);
}

#[test]
fn bad_input_exits_with_2_and_says_what_to_do() {
    let cases = [
        ("info nowhere.bsp", "nowhere.bsp: there is no such file"),
        ("nav --at 1,2", "three numbers"),
        ("spawn --at 0,0,9000", "the nearest area is at"),
        ("spawn --set nonsense=1", "--list-cvars"),
        ("spawn --set l4d_infected_limit=-3", "a number from 0 to 64"),
        ("spawn --progress 140", "0 to 100"),
        ("cash --elasticity nan", "give a number"),
        ("cash --rules next", "true-shape"),
        ("cash --csv no/such/folder/out.csv", "cannot write"),
    ];
    for (words, advice) in cases {
        assert!(refusal(words, &[]).contains(advice), "{words}");
    }
    let map = tempfile::Builder::new().suffix(".bsp").tempfile().unwrap();
    std::fs::write(&map, "precious").unwrap();
    assert!(refusal("nav --csv", &[&map.path()]).contains("will not write over"));
    assert_eq!(std::fs::read(&map).unwrap(), b"precious");
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_display_it_says_so_in_one_line_and_prints_results() {
    let output = run("", &[]);
    assert!(output.status.success());
    assert_eq!(
        String::from_utf8_lossy(&output.stderr),
        "mapscope: there is no display, so here is the audit in place of the window\n"
    );
    assert!(String::from_utf8_lossy(&output.stdout).contains("mill_street"));
}

#[test]
fn an_audit_goes_on_past_a_bad_map_and_keeps_formulas_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let [mesh, broken, table] = ["=1+1.tri", "broken.bsp", "out.csv"].map(|name| folder.path().join(name));
    std::fs::write(&mesh, [0.0, 0.0, 0.0, 600.0, 0.0, 0.0, 0.0, 600.0, 0.0_f32].map(f32::to_le_bytes).concat())
        .unwrap();
    std::fs::write(&broken, "VBSP").unwrap();
    let output = run("audit --json --csv", &[&table, &broken, &mesh]);
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &report["maps"][0]["findings"][0]["kind"]), (Some(2), &json!("no_nav")));
    assert!(report["maps"][1]["error"].as_str().unwrap().contains("cut short"));
    assert_eq!(support::read_csv(&table)[0]["map"], "'=1+1");
}

#[test]
fn with_a_baseline_only_what_got_worse_fails() {
    let (baseline, starved) =
        (tempfile::NamedTempFile::new().unwrap(), "audit --quick --set inf_SpawnDistanceMin=5000");
    let exit_code = |words: &str| run(words, &[&"--baseline", &baseline.path()]).status.code();
    std::fs::write(&baseline, json("audit --quick", &[]).to_string()).unwrap();
    assert_eq!([exit_code("audit --quick"), exit_code(starved)], [Some(0), Some(1)]);
    std::fs::write(&baseline, json(starved, &[]).to_string()).unwrap();
    assert_eq!(exit_code(starved), Some(0));
}

#[test]
fn a_misspelt_cvar_and_a_mission_that_is_cut_short_are_pointed_out() {
    let files = [
        ("spawn --cfg", "a.cfg", "inf_SpawnDistanceMn 500\nsv_cheats 1", "did you mean inf_SpawnDistanceMin?"),
        (
            "cash --drops 50 --mission",
            "a.pop",
            "r { Wave { WaveSpawn { TotalCurrency 5 TotalCount 1 TFBot { }",
            "3 blocks open",
        ),
    ];
    for (command, name, text, expected) in files {
        let folder = mapscope_trials::Folder::with(&[(name, text.as_bytes())]);
        let output = support::run(command, &[&folder.path(name)]);
        let warnings = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.success() && warnings.contains(expected) && !warnings.contains("sv_cheats"),
            "{warnings}"
        );
    }
}
