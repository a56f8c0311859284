//! `mapscope rehearse`, `calibrate` and `coverage --estimate`, as users run them.

mod support;

use serde_json::Value;
use std::{fs, path::Path};
use support::{json, refusal};
use tempfile::TempDir;

fn rehearsed() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    json("rehearse --seconds 15 --out", &[&folder.path()]);
    folder
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn lines(path: &Path) -> Vec<Value> {
    fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_rehearsal_calibrates_and_its_estimate_replays_from_a_log() {
    let folder = rehearsed();
    let fitted = json("calibrate --sensitivity 5", &[&folder.path()]);
    assert!((number(&fitted["calibration"]["sensitivity"]) - 2.0).abs() < 0.02, "{fitted}");
    assert!(number(&fitted["all"]["error_95"]) < 32.0, "{fitted}");

    let log = folder.path().join("estimate.jsonl");
    let estimated = json("coverage --estimate", &[&folder.path().join("inputs.csv"), &"--log", &log]);
    assert!(estimated["mode"] == "depth" && number(&estimated["seen_cells"]) > 500.0, "{estimated}");
    let (written, bound) = (lines(&log), number(&fitted["calibration"]["errors"][0]["bound"]));
    assert_eq!((&written[0]["tier"], number(&written[1]["confidence"])), (&1.into(), 1.0 - bound / 128.0));
    let replayed = json("coverage --poses", &[&log]);
    ["poses", "seen_cells", "frontier_cells", "exp"].iter().for_each(|key| assert_eq!(replayed[key], estimated[key]));
}

#[test]
fn pictures_go_through_the_model() {
    let folder = rehearsed();
    let from_depth = json("calibrate --out", &[&folder.path().join("first.json"), &folder.path()]);
    fs::create_dir(folder.path().join("frames")).unwrap();
    for entry in folder.path().join("depth").read_dir().unwrap().map(Result::unwrap) {
        let depth = image::open(entry.path()).unwrap().into_luma16();
        // The tiny model reads depth from red and green.
        let colour = |x, y| image::Rgb([(depth[(x, y)][0] >> 8) as u8, depth[(x, y)][0] as u8, 0]);
        image::RgbImage::from_fn(160, 90, colour).save(folder.path().join("frames").join(entry.file_name())).unwrap();
    }
    fs::remove_dir_all(folder.path().join("depth")).unwrap();
    assert!(refusal("calibrate", &[&folder.path()]).contains("give a depth model"));
    fs::write(folder.path().join("tiny.onnx"), mapscope_samples::depth_model(Some([90, 160]))).unwrap();
    let from_pictures = json("calibrate --model-output depth", &[&folder.path()]);
    assert_eq!(from_pictures["pictures"], from_depth["pictures"]);
    assert!(
        number(&from_pictures["all"]["error_95"]) < 64.0 && number(&from_pictures["fixes"]) > 20.0,
        "{from_pictures}"
    );
}

#[test]
fn nothing_is_recorded_at_zero_confidence() {
    let folder = tempfile::tempdir().unwrap();
    let [inputs, log] = ["inputs.csv", "log.jsonl"].map(|name| folder.path().join(name));
    fs::write(&inputs, "t,dx,dy,keys\n0,0,0,w\n60,0,0,\n").unwrap();
    let report = json("coverage --estimate", &[&inputs, &"--log", &log]);
    assert!(number(&report["poses"]) < 8.0 && report["confidence"] == 0.0, "{report}");
    assert!(lines(&log)[1..].iter().all(|line| number(&line["confidence"]) > 0.0));
}

#[test]
fn bad_usage_is_refused_and_replaces_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let [inputs, other, mesh] = ["inputs.csv", "other.txt", "room.tri"].map(|name| folder.path().join(name));
    fs::write(&inputs, "t,dx,dy,keys\n0,0,0,w\n9,0,0,\n").unwrap();
    fs::write(&other, "setpos 0 0 64;setang 0 0 0").unwrap();
    fs::write(&mesh, mapscope_samples::floats(&[0., 0., 0., 99., 0., 0., 0., 99., 0.])).unwrap();
    let cases = [
        (refusal("coverage --estimate", &[&other]), "header"),
        (refusal("coverage --estimate", &[&inputs, &mesh]), "--from"),
        (refusal("coverage --fov 0 --estimate", &[&inputs]), "--fov"),
        (refusal("coverage --explore --fov 90", &[]), "--fov"),
        (refusal("coverage --estimate", &[&inputs, &"--frames", &other]), "give a depth model"),
        (refusal("coverage --estimate", &[&inputs, &"--frames", &other, &"--model", &other]), "no depth model"),
        (refusal("coverage --estimate", &[&inputs, &"--calibration", &other]), "no calibration"),
        (refusal("calibrate", &[&inputs]), "poses.jsonl"),
        (refusal("calibrate", &[&inputs, &"--poses", &other]), "one clock"),
        (refusal("calibrate", &[&inputs, &"--out", &other]), "will not write over"),
        (refusal("rehearse --seconds 1 --out", &[&folder.path()]), "already"),
    ];
    cases.iter().for_each(|(message, cause)| assert!(message.contains(cause), "{cause}: {message}"));
    assert!(fs::read_to_string(&other).unwrap().starts_with("setpos"));
}
