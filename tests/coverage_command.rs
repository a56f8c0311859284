//! `mapscope coverage`, as users run it.

use serde_json::{Value, json};
use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    path::Path,
    process::{Command, Output, Stdio},
};
use tempfile::TempDir;

/// A closed room as `room.tri`, and sixteen views of it as `tour.txt`.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let corner = |bits: usize| {
        [256.0_f32, 256.0, 128.0].into_iter().enumerate().map(move |(axis, size)| size * (bits >> axis & 1) as f32)
    };
    let sides = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let corners = sides.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).flat_map(corner);
    fs::write(folder.path().join("room.tri"), corners.flat_map(f32::to_le_bytes).collect::<Vec<_>>()).unwrap();
    let views = |eye| [0, 90, 180, 270].map(|yaw| format!("setpos {eye} 64;setang 0 {yaw} 0\r\n")).concat();
    fs::write(folder.path().join("tour.txt"), ["99 119", "45 50", "210 45", "205 215"].map(views).concat()).unwrap();
    folder
}

fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mapscope"));
    command.current_dir(folder).env("MAPSCOPE_HOME", folder.join("home")).arg("coverage").args(arguments.split(' '));
    command.env_remove("OTEL_EXPORTER_OTLP_ENDPOINT").env_remove("OTEL_EXPORTER_OTLP_METRICS_ENDPOINT");
    command
}

fn parsed(output: Output) -> Value {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn run(folder: &TempDir, arguments: &str) -> Value {
    parsed(command(folder.path(), arguments).arg("--json").output().unwrap())
}

fn refusal(folder: &TempDir, arguments: &str) -> String {
    let output = command(folder.path(), arguments).output().unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{arguments}");
    String::from_utf8(output.stderr).unwrap()
}

fn figures(report: &Value) -> Value {
    let keys = ["poses", "keyframes", "target_cells", "seen_cells", "three_angle_cells", "frontier_cells", "exp"];
    keys.map(|key| report[key].clone()).into_iter().collect()
}

#[test]
fn a_tour_pays_once_and_its_log_and_hand_off_replay() {
    let folder = folder();
    let first = run(&folder, "room.tri --poses tour.txt --profile me --log log.jsonl --handoff out --csv cells.csv");
    assert_eq!(figures(&first), json!([16, 16, 256, 256, 66, 0, 63]));
    assert_eq!(fs::read_to_string(folder.path().join("cells.csv")).unwrap().lines().count(), 257);
    assert_eq!(figures(&run(&folder, "out/poses.jsonl room.tri")), figures(&first));
    let again = run(&folder, "room.tri --poses log.jsonl --profile me");
    assert_eq!((&again["exp"], &again["season_exp"]), (&json!(0), &json!(63)));
    assert!(!folder.path().join("home").exists());
}

#[test]
fn poses_from_another_map_give_a_trail_or_are_refused_unless_forced() {
    let folder = folder();
    let log = "{\"version\":1,\"map\":\"other\"}\n{\"t\":0,\"eye\":[99,119,64],\"pitch\":0,\"yaw\":0}\n";
    fs::write(folder.path().join("other.jsonl"), log).unwrap();
    assert_eq!(figures(&run(&folder, "--poses other.jsonl")), json!([1, 1, null, 0, 0, 0, 0]));
    assert!(refusal(&folder, "room.tri --poses other.jsonl --log new.jsonl").contains("--force"));
    assert_eq!(
        figures(&run(&folder, "room.tri --poses other.jsonl --log new.jsonl --force")),
        json!([1, 1, 256, 80, 0, 24, 8])
    );
}

#[test]
fn the_walker_stops_at_a_met_spec_and_its_log_replays() {
    let folder = folder();
    let floor = json!({"box": {"min": [0, 0, 0], "max": [256, 256, 8]}});
    let spec = json!({"version": 1, "id": "floor", "kind": "coverage", "map": "room", "regions": [floor], "min_angles": 2, "min_ratio": 0.9});
    fs::write(folder.path().join("spec.json"), format!("\u{feff}{spec}")).unwrap();
    let (whole, part) =
        (run(&folder, "room.tri --explore --log walk.jsonl"), run(&folder, "room.tri --explore --spec spec.json"));
    assert_eq!((&whole["seen_cells"], &whole["exp"], &part["spec"]["met"]), (&json!(256), &json!(0), &json!(true)));
    assert!(part["keyframes"].as_u64() < whole["keyframes"].as_u64());
    assert_eq!(figures(&run(&folder, "room.tri --poses walk.jsonl --threads 1")), figures(&whole));
}

#[test]
fn bad_usage_is_refused_with_the_cause() {
    let folder = folder();
    let cases = [
        ("room.tri", "--explore"),
        ("--poses absent.dem", "absent.dem"),
        ("--poses room.tri", "line 1"),
        ("--explore --voxel 5", "16 to 64"),
        ("--explore --spec tour.txt", "tour.txt"),
        ("--explore --log tour.txt", "already"),
        ("--explore --otlp localhost", "http://"),
        ("--explore --handoff tour.txt", "cannot make the folder"),
        ("--poses tour.txt --follow --player all", "own camera"),
        ("room.tri --explore --handoff out --video absent.mp4", "absent.mp4"),
        ("room.tri --explore --handoff out --then ./absent-program", "the hand-off is in out"),
    ];
    for (arguments, cause) in cases {
        let message = refusal(&folder, arguments);
        assert!(message.contains(cause), "{arguments}: {message}");
    }
}

#[test]
#[cfg(unix)]
fn a_listener_takes_the_token_of_its_settings_file_and_reports_when_interrupted() {
    let folder = folder();
    let written = run(&folder, "--gsi 1234 --write-cfg .");
    let cfg = fs::read_to_string(folder.path().join(written["cfg"].as_str().unwrap())).unwrap();
    let token = cfg.split('"').skip_while(|&word| word != "token").nth(2).unwrap();

    let mut child = command(folder.path(), "room.tri --gsi 0 --json")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut said = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let address =
        said.find_map(|line| Some(line.strip_prefix("Listening on ")?.split_once(';')?.0.to_owned())).unwrap();
    for map in ["other", "room"] {
        let player = json!({"steamid": "1", "position": "99, 119, 0", "forward": "1, 0, 0"});
        let body =
            json!({"auth": {"token": token}, "provider": {"steamid": "1"}, "map": {"name": map}, "player": player})
                .to_string();
        let mut stream = std::net::TcpStream::connect(&address).unwrap();
        write!(stream, "POST / HTTP/1.1\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        stream.read_exact(&mut [0; 12]).unwrap();
    }
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    let report = parsed(child.wait_with_output().unwrap());
    assert_eq!(figures(&report), json!([1, 1, 256, 80, 0, 24, 8]));
    assert_eq!(
        (&report["earlier_sessions"][0]["mode"], &report["tap"]["share_with_pose"]),
        (&json!("trail"), &json!(1.0))
    );
    assert!(!report.to_string().contains(token) && said.all(|line| !line.contains(token)));
}
