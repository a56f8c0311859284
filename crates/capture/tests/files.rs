//! Pose logs and demos, whole and followed.

mod common;

use common::*;
use glam::Vec3;
use mapscope_capture::{Event, FileOptions, Outputs, Player, PoseLog, Recorder, Stream, Tap, TapKind};
use mapscope_coverage::{DepthImage, Ground, METRES_PER_UNIT, Mode, Pose, Session, Settings, is_cut};
use mapscope_samples::demo;
use std::{collections::HashSet, fs, io::Write, path::Path, time::Duration};

const FOLLOW: FileOptions = FileOptions { follow: true, player: Player::Recorder };

fn read_bytes(bytes: impl AsRef<[u8]>) -> mapscope_capture::Result<Vec<Event>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    read(file.path())
}

/// Follows a file while it is written in odd-sized pieces.
fn follow(bytes: &[u8]) -> Vec<Event> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("growing.dem");
    let mut tap = Tap::file(&path, FOLLOW).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut file = fs::File::create(&path).unwrap();
            let (start, rest) = bytes.split_at(5);
            for piece in std::iter::once(start).chain(rest.chunks((bytes.len() / 23) | 1)) {
                file.write_all(piece).unwrap();
                std::thread::sleep(Duration::from_millis(if piece == start { 120 } else { 30 }));
            }
        });
        drain(&mut tap).unwrap()
    })
}

#[test]
fn a_log_replays_exactly_and_is_never_overwritten() {
    let (atlas, folder) = (room(), tempfile::tempdir().unwrap());
    let path = folder.path().join("poses.jsonl");
    let odd = |pose: Pose| Pose {
        eye: pose.eye * 1.0123,
        fov: 73.3,
        cut: pose.seconds == 3.0,
        preview: pose.seconds > 9.0,
        ..pose
    };
    let given: Vec<_> = tour().into_iter().map(odd).collect();
    record(&atlas, Outputs { log: Some(PoseLog::create(&path).unwrap()), ..Outputs::default() }, &given)
        .finish()
        .unwrap();
    let events = read(&path).unwrap();
    assert_eq!((&events[0], poses(&events)), (&Event::Begin(Stream::new("room", TapKind::Log)), given));
    assert!(PoseLog::create(&path).unwrap_err().to_string().contains("already"));
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    let clean = "{\"version\":1,\"map\":\"room\"}\n{\"t\":0,\"eye\":[1,2,3],\"pitch\":4,\"yaw\":5}\nsetpos 6 7 8;setang 9 10 0\n";
    let expected = read_bytes(clean).unwrap();
    assert_eq!(
        poses(&expected).iter().map(|pose| (pose.seconds, pose.eye.x, pose.view.yaw)).collect::<Vec<_>>(),
        [(0.0, 1.0, 5.0), (1.0, 6.0, 10.0)]
    );
    let untidy = format!("\u{feff}{}", clean.replace('\n', " \r\n\r\n").replace("setpos", "] SETPOS"));
    assert_eq!(read_bytes(untidy.trim_end()).unwrap(), expected);
    assert_eq!(read_bytes(untidy.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap(), expected);
    let typed =
        format!("// A walk\n# by hand\n{}", clean.replace(":1,", ":1.0,").replace("setpos", "] getpos\nsetpos"));
    assert_eq!(read_bytes(typed.replace('\n', "\r")).unwrap(), expected);
    let torn = read_bytes(format!("{clean}{{\"t\":2,\"eye\":[1")).unwrap();
    assert!(poses(&torn).len() == 2 && notices(&torn).contains("Line 4"));
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    let cases: [(&[u8], _); 8] = [
        (b"{\"version\":\"1\"}\n", "a header is written"),
        (b"", "empty"),
        (b"{\"version\":2}\n", "version 2"),
        (b"\n{\"t\":0,\"eye\":[1,2,3],\"pitch\":4}\n", "line 2: missing field `yaw`"),
        (b"setpos 1 2 3\n", "getpos"),
        (b"VBSP....", "no poses"),
        (b"HL2DEMO\0\x03", "cut short"),
        (b"PBDEMS2\0\0\0\0\0\0\0\0\0\x07\x01\x03abc", "CS2 demo reader"),
    ];
    for (bytes, cause) in cases {
        let error = read_bytes(bytes).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(read(Path::new("absent.dem")).unwrap_err().to_string().contains("absent.dem"));
}

#[test]
fn depth_images_beside_a_log_are_carved() {
    let (atlas, folder) = (room(), tempfile::tempdir().unwrap());
    let image = DepthImage::rendered(&atlas, &tour()[0]);
    let millimetres =
        image.depths().iter().flat_map(|depth| ((depth * METRES_PER_UNIT * 1000.0).round() as u16).to_be_bytes());
    let mut png = png::Encoder::new(fs::File::create(folder.path().join("0.png")).unwrap(), 160, 90);
    png.set_depth(png::BitDepth::Sixteen);
    png.write_header().unwrap().write_image_data(&millimetres.collect::<Vec<_>>()).unwrap();
    fs::write(folder.path().join("log"), r#"{"t":0,"eye":[99,119,64],"pitch":0,"yaw":0,"depth":"0.png"}"#).unwrap();
    let Event::Reading(reading) = &read(&folder.path().join("log")).unwrap()[1] else { panic!() };
    let mut recorder =
        Recorder::new(Ground::Unknown(Settings::default()), Stream::default(), Outputs::default()).unwrap();
    let keyframe = recorder.record(reading).unwrap();
    assert_eq!(recorder.session.figures().mode, Mode::Depth);
    assert_eq!(keyframe.sightings.iter().filter(|own| own.cell.facing == mapscope_coverage::Facing::West).count(), 32);
}

#[test]
fn a_followed_demo_gives_what_the_whole_one_does() {
    let bytes = demo(100.0, 200);
    let whole = read_bytes(&bytes).unwrap();
    assert_eq!((poses(&whole).len(), poses(&whole)[100].eye), (200, Vec3::new(120.0, 100.0, 68.0)));
    assert_eq!(follow(&bytes), whole);
    let cut_short = read_bytes(&bytes[..bytes.len() - 50]).unwrap();
    assert!(poses(&cut_short).len() == 199 && notices(&cut_short).contains("breaks off"));
}

#[test]
fn a_followed_file_that_is_replaced_starts_over() {
    for ticks in [5, 50] {
        let (file, first) = (tempfile::NamedTempFile::new().unwrap(), demo(100.0, 10));
        fs::write(&file, &first[..first.len() - 1]).unwrap();
        assert!(mapscope_capture::is_unfinished_demo(file.path()));
        let mut tap = Tap::file(file.path(), FOLLOW).unwrap();
        (0..11).for_each(|_| assert!(next(&mut tap).unwrap().is_some()));
        fs::write(&file, demo(50.0, ticks)).unwrap();
        let again = poses(&drain(&mut tap).unwrap());
        assert!(again.len() == ticks as usize && again.iter().all(|pose| pose.eye.y == 50.0));
    }
}

#[test]
#[ignore = "needs MAPSCOPE_TEST_DATA"]
fn real_source_1_demos_give_their_figures() {
    // Packets, poses, and the first eye, pitch and yaw.
    let demos = [
        ("l4d2_c5m4_quarter", 2756, 2756, [-3068.0, 4927.0, 130.031, 9.918, -73.368]),
        ("l4d2_c6m1_riverbank", 1080, 718, [936.0, 3760.0, 156.03, 0.0, 101.497]),
        ("portal2_sp_a2_laser_relays", 597, 597, [1556.0, -707.375, 0.0, 0.0, 180.0]),
        ("portal_testchmb_a_05", 1559, 1558, [1009.906, -53.438, 82.531, 1.281, -175.99]),
        ("tf2_cp_gullywash", 111, 111, [-3431.0, 421.25, 366.0, 0.0, 0.0]),
        ("tf2_jump_lotus", 229, 229, [5740.5, -2488.0, -1403.875, -1.314, -179.928]),
    ];
    let all = demos.map(|(name, packets, count, first)| {
        let mut tap = Tap::file(&real(&format!("source1/{name}.dem")), FileOptions::default()).unwrap();
        let events = drain(&mut tap).unwrap();
        let poses = poses(&events);
        assert_eq!((tap.report().messages, poses.len(), notices(&events)), (packets, count, String::new()), "{name}");
        let found = [poses[0].eye.x, poses[0].eye.y, poses[0].eye.z, poses[0].view.pitch, poses[0].view.yaw];
        assert!(found.iter().zip(first).all(|(found, first)| (found - first).abs() < 0.006), "{name}: {found:?}");
        poses
    });
    let steps = |demo: usize, test: &dyn Fn(&Pose, &Pose) -> bool| {
        all[demo].windows(2).filter(|pair| test(&pair[0], &pair[1])).count()
    };
    let by_distance = |from: &Pose, to: &Pose| is_cut(from, &Pose { cut: false, ..*to });
    assert_eq!([0, 2, 3, 5].map(|demo| steps(demo, &by_distance)), [0, 1, 2, 0]);
    assert_eq!(all[3].iter().filter(|pose| pose.cut).count(), 2);
    assert_eq!(steps(4, &|from, to| from.seconds == to.seconds), 11);
    assert_eq!(steps(5, &|from, to| from.eye.distance(to.eye) > 128.0), 12);
    assert_eq!(all[0].iter().map(|pose| (pose.seconds * 4.0) as i64).collect::<HashSet<_>>().len(), 368);
    assert_eq!(all[0].windows(2).map(|pair| pair[0].eye.distance(pair[1].eye)).sum::<f32>().round(), 12_675.0);
    let nav = real_map("nav/c5m4_quarter.nav").nav;
    assert_eq!((nav.len(), all[0].iter().filter(|pose| nav.column(pose.eye).next().is_some()).count()), (3292, 2522));

    let mut tap = Tap::file(&real("source1/portal_sourcetv.dem"), FileOptions::default()).unwrap();
    assert!(notices(&drain(&mut tap).unwrap()).contains("SourceTV"));
    assert_eq!((tap.report().messages, tap.report().poses), (904, 0));
}

#[test]
#[ignore = "needs MAPSCOPE_TEST_DATA"]
fn real_cs2_demos_give_their_figures_or_a_clear_error() {
    let of = |name: &str, player| {
        drain(&mut Tap::file(&real(&format!("cs2/{name}.dem")), FileOptions { follow: false, player })?)
    };
    let demos = [
        ("de_dust2_14160", 156, 304, Vec3::new(-980.0, -754.0, 183.29), -147.5),
        ("de_nuke_14065", 185, 417, Vec3::new(-1874.0, -1076.0, -352.129), -24.0),
    ];
    for (name, ticks, pawn, eye, yaw) in demos {
        let events = of(name, Player::Pawn(pawn)).unwrap();
        assert!(matches!(&events[0], Event::Begin(stream) if name.starts_with(&stream.map) && stream.map.len() > 3));
        let own = poses(&events);
        let first = own.iter().find(|pose| pose.seconds == 1.0 / 64.0).unwrap();
        assert!(
            first.eye.abs_diff_eq(eye, 0.01) && (first.view.yaw - yaw).abs() < 0.01 && first.view.pitch.abs() < 0.01,
            "{first:?}"
        );
        assert_eq!((own.len(), poses(&of(name, Player::All).unwrap()).len()), (ticks, ticks * 10));
        assert!(own.iter().all(|pose| pose.preview));
    }
    assert!(of("de_dust2_14160", Player::Pawn(1)).unwrap_err().to_string().contains("304"));
    assert!(of("de_train_14150_deathmatch", Player::Recorder).unwrap_err().to_string().contains("Deathmatch"));
}

#[test]
#[ignore = "needs MAPSCOPE_TEST_DATA"]
fn real_demos_are_the_same_followed_as_whole() {
    for name in ["source1/l4d2_c5m4_quarter.dem", "source1/tf2_jump_lotus.dem", "cs2/de_nuke_14065.dem"] {
        // Until it is finished, a demo has no length or footer in its header.
        assert!(!mapscope_capture::is_unfinished_demo(&real(name)));
        let mut bytes = fs::read(real(name)).unwrap();
        bytes[if name.starts_with("cs2") { 8..16 } else { 1056..1068 }].fill(0);
        assert_eq!(follow(&bytes), read(&real(name)).unwrap(), "{name}");
    }
}

#[test]
#[ignore = "needs MAPSCOPE_TEST_DATA"]
fn keyframes_see_nearly_all_that_every_tick_does() {
    let (map, poses) =
        (real_map("nav/c5m4_quarter.nav"), poses(&read(&real("source1/l4d2_c5m4_quarter.dem")).unwrap()));
    let [keyframed, every_tick] = [4.0, f64::INFINITY].map(|rate| {
        let mut session = Session::new(atlas_of(&map, Settings { rate, ..Settings::default() }));
        poses.iter().for_each(|&pose| _ = session.observe(pose, None));
        println!("{:?}", session.figures());
        session.figures()
    });
    assert!(keyframed.seen_cells > 1000 && keyframed.seen_cells * 100 >= every_tick.seen_cells * 90);
}
