//! Ledgers, metrics and the hand-off.

mod common;

use common::*;
use glam::{DQuat, DVec3};
use mapscope_capture::{
    Outputs, Profile, Recorder, Stream, Telemetry,
    handoff::{self, RecorderFiles},
};
use mapscope_coverage::{Atlas, Settings};
use opentelemetry_proto::tonic::{
    collector::metrics::v1::ExportMetricsServiceRequest,
    metrics::v1::{metric::Data, number_data_point::Value},
};
use prost::Message;
use std::{
    collections::BTreeMap,
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::Arc,
    time::Duration,
};

fn in_profile(folder: &Path) -> Outputs {
    Outputs { profile: Some(Profile(folder.into())), ..Outputs::default() }
}

fn saved_points(atlas: &Atlas, folder: &Path) -> u64 {
    record(atlas, in_profile(folder), &[]).account.ledger.totals.points
}

fn ledger_in(folder: &Path) -> PathBuf {
    let season = fs::read_dir(folder.join("ledgers")).unwrap().next().unwrap().unwrap().path();
    let files = fs::read_dir(season).unwrap().map(|entry| entry.unwrap().path());
    files.into_iter().find(|path| path.extension().is_some_and(|own| own == "ledger")).unwrap()
}

#[test]
fn restarting_and_replaying_earn_nothing() {
    let (atlas, folder) = (room(), tempfile::tempdir().unwrap());
    for expected in [63, 0] {
        let mut recorder = record(&atlas, in_profile(folder.path()), &tour());
        recorder.finish().unwrap();
        assert_eq!((recorder.account.earned().total(), recorder.account.season().total()), (expected, 63));
    }
    let other_map = atlas_of(&mapscope_map::Map::sandbox(), Settings::default());
    assert_eq!(record(&other_map, in_profile(folder.path()), &[]).account.season().total(), 63);
}

#[test]
fn copies_that_run_at_once_add_to_each_other() {
    let (atlas, folder) = (room(), tempfile::tempdir().unwrap());
    let copies: Vec<_> = tour().chunks(2).map(|own| record(&atlas, in_profile(folder.path()), own)).collect();
    std::thread::scope(|scope| copies.into_iter().for_each(|mut copy| _ = scope.spawn(move || copy.finish().unwrap())));
    assert_eq!(saved_points(&atlas, folder.path()), 636);
}

#[test]
fn killing_a_copy_while_it_saves_loses_nothing_saved() {
    const FOLDER: &str = "MAPSCOPE_TEST_SAVE_FOREVER";
    let atlas = room();
    if let Some(folder) = std::env::var_os(FOLDER) {
        // Each round brings a minute that the ledger lacks, so each rewrites the file.
        for round in 0..5000 {
            let eye = |step: u32| {
                [40.0 + (step % 2 * 90) as f32, 40.0 + round as f32 / 64.0, (std::process::id() % 64) as f32 + 9.0]
            };
            let pacing =
                (0..60).map(|step| mapscope_coverage::Pose::new(step.into(), eye(step).into(), Default::default()));
            let mut recorder = record(&atlas, in_profile(folder.as_ref()), &pacing.collect::<Vec<_>>());
            println!("saving");
            recorder.finish().unwrap();
        }
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    record(&atlas, in_profile(folder.path()), &tour()).finish().unwrap();
    let before = record(&atlas, in_profile(folder.path()), &[]).account.ledger.clone();
    for delay in 0..20 {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["killing_a_copy", "--nocapture"]).env(FOLDER, folder.path()).stdout(Stdio::piped());
        let mut copy = command.spawn().unwrap();
        let mut lines = BufReader::new(copy.stdout.take().unwrap()).lines();
        assert!(lines.by_ref().filter(|line| line.as_ref().unwrap().ends_with("saving")).nth(1).is_some());
        std::thread::sleep(Duration::from_micros(delay * 100));
        copy.kill().and(copy.wait()).unwrap();
        let after = record(&atlas, in_profile(folder.path()), &[]).account.ledger.clone();
        assert!(before.cells.iter().all(|(cell, &from)| after.cells[cell].with(from) == after.cells[cell]));
        assert!(!after.totals.minutes.is_empty());
    }
}

#[test]
fn a_damaged_or_newer_ledger_is_refused_and_left_alone() {
    let (atlas, folder) = (room(), tempfile::tempdir().unwrap());
    record(&atlas, in_profile(folder.path()), &tour()).finish().unwrap();
    let (path, whole) = (ledger_in(folder.path()), fs::read(ledger_in(folder.path())).unwrap());
    for (bytes, cause) in [(&whole[..whole.len() - 9], "damaged"), (b"{\"version\":2}\n", "newer")] {
        fs::write(&path, bytes).unwrap();
        let error = Recorder::new(atlas.clone().into(), Stream::default(), in_profile(folder.path())).unwrap_err();
        assert!(error.to_string().contains(cause) && fs::read(&path).unwrap() == bytes, "{error}");
    }
}

#[test]
fn a_cached_target_is_the_computed_one() {
    let (fresh, folder) = (room(), tempfile::tempdir().unwrap());
    for _ in 0..2 {
        let cached =
            Atlas::new(&fresh.map, fresh.settings, &Profile(folder.path().into()), &Default::default()).unwrap();
        assert_eq!(cached.target, fresh.target);
        assert_eq!(fs::read_dir(folder.path().join("cache")).unwrap().count(), 2);
    }
}

fn with_telemetry(socket: &TcpListener) -> (Arc<Telemetry>, Recorder) {
    let telemetry = Arc::new(Telemetry::new(&format!("http://{}", socket.local_addr().unwrap())).unwrap());
    (telemetry.clone(), record(&room(), Outputs { telemetry: Some(telemetry), ..Outputs::default() }, &tour()))
}

#[test]
fn a_receiver_decodes_the_metrics() {
    let socket = TcpListener::bind("127.0.0.1:0").unwrap();
    let (telemetry, _recorder) = with_telemetry(&socket);
    let sender = std::thread::spawn(move || telemetry.finish());
    let mut stream = BufReader::new(socket.accept().unwrap().0);
    let head: Vec<_> = stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    assert_eq!(head[0], "POST /v1/metrics HTTP/1.1");
    let mut body =
        vec![0; head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap().parse().unwrap()];
    stream.read_exact(&mut body).unwrap();
    stream.get_mut().write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n").unwrap();
    sender.join().unwrap().unwrap();

    let mut found = BTreeMap::new();
    for metric in ExportMetricsServiceRequest::decode(&body[..])
        .unwrap()
        .resource_metrics
        .remove(0)
        .scope_metrics
        .remove(0)
        .metrics
    {
        let point = match metric.data.unwrap() {
            Data::Gauge(mut gauge) => gauge.data_points.remove(0),
            Data::Sum(mut sum) => sum.data_points.remove(0),
            Data::Histogram(histogram) => {
                found.insert(metric.name, histogram.data_points[0].count as f64);
                continue;
            }
            other => panic!("{other:?}"),
        };
        let mut keys: Vec<_> = point.attributes.iter().map(|own| &own.key[..]).collect();
        keys.sort_unstable();
        assert_eq!(keys, ["map", "mode", "tap", "tier"]);
        found.insert(
            metric.name,
            match point.value.unwrap() {
                Value::AsDouble(value) => value,
                Value::AsInt(value) => value as f64,
            },
        );
    }
    let expected = [
        ("ratio", 1.0),
        ("multi_angle.ratio", 66.0 / 256.0),
        ("frontier.closure", 1.0),
        ("cells.new", 256.0),
        ("keyframes", 16.0),
        ("keyframes.dropped", 0.0),
        ("active.duration", 4.0),
        ("keyframe.duration", 16.0),
    ];
    assert_eq!(found, expected.map(|(name, value)| (format!("coverage.{name}"), value)).into());
}

#[test]
fn keyframes_go_on_while_an_export_hangs() {
    let socket = TcpListener::bind("127.0.0.1:0").unwrap();
    let (telemetry, mut recorder) = with_telemetry(&socket);
    let sender = std::thread::spawn(move || telemetry.finish());
    let _never_answered = socket.accept().unwrap();
    assert_eq!(tour().into_iter().filter_map(|pose| recorder.record(&pose.into())).count(), 16);
    assert!(!sender.is_finished());
    assert!(sender.join().unwrap().unwrap_err().to_string().contains("collector"));
}

#[test]
fn a_hand_off_holds_cameras_that_see_its_cells() {
    let (atlas, folder) = (room(), tempfile::tempdir().unwrap());
    let (out, video) = (folder.path().join("out"), folder.path().join("video.mp4"));
    fs::write(&video, "abc").unwrap();
    let recording = RecorderFiles { video: Some(video), ..RecorderFiles::default() };
    let tilted = mapscope_coverage::Pose { view: mapscope_world::ViewAngles { pitch: 20.0, yaw: 130.0 }, ..tour()[0] };
    let recorder = record(&atlas, Outputs::default(), &[tilted]);
    assert_eq!(handoff::write(&out, &recorder, &recording).unwrap().folder, out);
    assert_eq!(handoff::write(&out, &recorder, &recording).unwrap().folder, out.join("session-2"));

    let text = |name: &str| fs::read_to_string(out.join(name)).unwrap();
    let manifest: serde_json::Value = serde_json::from_str(&text("manifest.json")).unwrap();
    assert!(manifest["recording"]["video"]["sha256"].as_str().unwrap().starts_with("ba7816bf"));
    assert_eq!((&manifest["version"], &manifest["reconstruct"]), (&1.into(), &false.into()));
    assert_eq!(poses(&read(&out.join("poses.jsonl")).unwrap()), [tilted]);
    assert!(mapscope_capture::read_spec(&out.join("gaps.json")).is_ok());

    assert_eq!(text("colmap/cameras.txt"), "1 PINHOLE 1920 1080 720 720 960 540\n");
    let image: Vec<f64> = text("colmap/images.txt").split(' ').filter_map(|word| word.parse().ok()).collect();
    let (rotation, shift) = (DQuat::from_xyzw(image[2], image[3], image[4], image[1]), DVec3::from_slice(&image[5..]));
    let ply = fs::read(out.join("cells.ply")).unwrap();
    let start = ply.windows(11).position(|own| own == b"end_header\n").unwrap() + 11;
    assert_eq!(ply[start..].len(), recorder.session.seen_cells().len() * 30);
    for vertex in ply[start..].chunks(30) {
        let point = DVec3::from_array([0, 1, 2].map(|axis| f32::from_le_bytes(vertex.as_chunks().0[axis]).into()));
        let local = rotation * point + shift;
        assert!(
            local.z > 0.0 && (local.x / local.z).abs() * 720.0 <= 960.0 && (local.y / local.z).abs() * 720.0 <= 540.0
        );
    }
    assert!((rotation * DVec3::NEG_Z).y > 0.9, "down in the world is down in the picture");
}
