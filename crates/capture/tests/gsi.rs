//! The listener, over a real socket.

mod common;

use common::*;
use glam::{IVec3, Vec3};
use mapscope_capture::{
    Event, Profile, Stream, Tap, TapKind, TapState,
    gsi::{Post, write_cfg},
};
use mapscope_coverage::Voxel;
use serde_json::{Value, json};
use std::io::{Read, Write};

const TOKEN: &str = "PLACEHOLDER-TOKEN";

fn listen() -> (Tap, u16) {
    Tap::gsi(0, TOKEN.parse().unwrap()).unwrap()
}

fn post(port: u16, body: &Value) -> u16 {
    request(port, "POST", body.to_string().as_bytes())
}

fn watching(map: &str, id: &str, health: u32) -> Value {
    json!({
        "auth": {"token": TOKEN}, "provider": {"steamid": "me"}, "map": {"name": map}, "previously": {"player": true},
        "player": {"steamid": id, "state": {"health": health}, "position": "1.5, -2, 3", "forward": "0, 2, 0"},
    })
}

fn events(tap: &mut Tap) -> Vec<Event> {
    tap.stop();
    drain(tap).unwrap()
}

#[test]
fn deaths_and_other_players_cut_the_trail_and_a_new_map_begins_a_stream() {
    let (mut tap, port) = listen();
    assert_eq!(tap.report().state, TapState::Waiting);
    let posts = [
        ("a/one", "me", 9),
        ("one", "me", 9),
        ("one", "me", 0),
        ("one", "me", 9),
        ("one", "you", 9),
        ("two", "you", 9),
    ];
    posts.into_iter().for_each(|(map, id, health)| assert_eq!(post(port, &watching(map, id, health)), 200));
    assert_eq!((tap.report().state, tap.report().share_with_pose), (TapState::Live, Some(5.0 / 6.0)));
    let events = events(&mut tap);
    assert_eq!(
        [&events[0], &events[5]],
        ["one", "two"].map(|map| Event::Begin(Stream::new(map, TapKind::Gsi))).each_ref()
    );
    let flags: Vec<_> = poses(&events).iter().map(|pose| (pose.cut, pose.preview)).collect();
    assert_eq!(flags, [(true, false), (false, false), (true, false), (true, true), (true, true)]);
    assert_eq!((poses(&events)[0].eye, poses(&events)[0].view.yaw), (Vec3::new(1.5, -2.0, 67.0), 90.0));
}

#[test]
fn bad_clients_are_refused_while_good_posts_are_served() {
    let (mut tap, port) = listen();
    let good = || assert_eq!(post(port, &watching("one", "me", 9)), 200);
    let crowd: Vec<_> = (0..100).map(|_| connect(port)).collect();
    let (mut silent, mut stalled, mut boastful) = (connect(port), connect(port), connect(port));
    stalled.write_all(b"POST / HTTP/1.1\r\nContent-Length: 50\r\n\r\n{").unwrap();
    boastful.write_all(b"POST / HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n").unwrap();
    let refused: [(_, &[u8], _); 6] = [
        ("POST", br#"{"auth":{"token":"wrong"}}"#, 401),
        ("POST", b"{}", 401),
        ("POST", b"{nonsense", 400),
        ("POST", &[b'['; 100_000], 400),
        ("GET", b"", 405),
        ("POST", &vec![b' '; (1 << 20) + 1], 413),
    ];
    for (method, body, expected) in refused {
        assert_eq!(request(port, method, body), expected);
        good();
    }
    assert_eq!([status(&mut boastful), status(&mut stalled)], [413, 408]);
    assert!(silent.read_to_end(&mut Vec::new()).is_ok(), "a silent client is hung up on");
    good();
    drop(crowd);
    assert_eq!((tap.report().messages, tap.report().refused, poses(&events(&mut tap)).len()), (7, 8, 7));
}

#[test]
fn a_port_in_use_is_a_clear_error() {
    let (_tap, port) = listen();
    assert!(Tap::gsi(port, TOKEN.parse().unwrap()).err().unwrap().to_string().contains(&format!("port {port}")));
}

#[test]
fn the_settings_file_holds_the_profile_s_lasting_token() {
    let folder = tempfile::tempdir().unwrap();
    let profile = Profile(folder.path().join("profile"));
    std::fs::create_dir_all(folder.path().join("game/csgo/cfg")).unwrap();
    let path = write_cfg(folder.path(), 1234, &profile.token().unwrap()).unwrap();
    assert!(path.ends_with("game/csgo/cfg/gamestate_integration_mapscope.cfg"));
    let text = std::fs::read_to_string(path).unwrap();
    let token = text.split('"').skip_while(|&word| word != "token").nth(2).unwrap();
    assert!(text.starts_with('"') && text.contains("http://127.0.0.1:1234/") && token.len() == 64);
    assert_eq!(token.parse(), Ok(profile.token().unwrap()));
}

#[test]
#[ignore = "needs MAPSCOPE_TEST_DATA"]
fn real_posts_from_a_player_have_no_position() {
    let (mut tap, port) = listen();
    let mut in_play = 0;
    for line in std::fs::read_to_string(real("gsi/cs2_playing.jsonl")).unwrap().lines() {
        let body = serde_json::from_str::<Value>(line).unwrap()["body"].as_str().unwrap().to_owned();
        let is_typing = serde_json::from_str::<Value>(&body).unwrap()["player"]["activity"] == "textinput";
        in_play += usize::from(Post::parse(body.as_bytes()).unwrap().in_play && !is_typing);
        assert_eq!(request(port, "POST", body.as_bytes()), 200);
    }
    let report = tap.report();
    assert_eq!(
        (report.messages, report.poses, report.state, in_play),
        (174, 0, TapState::ConnectedWithoutPosition, 128)
    );
    assert_eq!(request(port, "POST", &std::fs::read(real("gsi/cs2_playing_one.json")).unwrap()), 200);
    assert_eq!(notices(&events(&mut tap)), mapscope_capture::gsi::NO_POSITION);
}

#[test]
#[ignore = "needs MAPSCOPE_TEST_DATA"]
fn real_posts_from_an_observer_give_previews() {
    let (mut tap, port) = listen();
    for name in ["2dp", "3dp"] {
        let mut body: Value =
            serde_json::from_slice(&std::fs::read(real(&format!("gsi/csgo_observer_{name}.json"))).unwrap()).unwrap();
        body["auth"] = json!({"token": TOKEN});
        assert_eq!(post(port, &body), 200);
    }
    let events = events(&mut tap);
    assert_eq!(events[0], Event::Begin(Stream::new("de_mirage", TapKind::Gsi)));
    let [first, second] = poses(&events)[..] else { panic!("{events:?}") };
    assert!(first.eye.abs_diff_eq(Vec3::new(-243.02, -2167.67, -107.24), 0.001) && first.preview);
    assert_eq!([first.view.yaw, first.view.pitch].map(|angle| (angle * 100.0).round()), [11_554.0, 172.0]);
    assert_eq!(Voxel::at(first.eye, 32.0), Voxel(IVec3::new(-8, -68, -4)));
    assert!(second.eye.abs_diff_eq(Vec3::new(1321.1, 2562.9, 141.4), 0.001));
}
