#![allow(dead_code, reason = "each test file uses its own part")]

use mapscope_capture::{Event, FileOptions, Next, Outputs, Recorder, Result, Stream, Tap, TapKind};
use mapscope_coverage::{Atlas, NoCache, Pose, Settings};
use mapscope_map::{Map, MapSource};
use mapscope_world::{ViewAngles, blockout::Blockout};
use std::{
    io::{Read, Write},
    net::TcpStream,
    path::{Path, PathBuf},
    time::Duration,
};

pub fn real(file: &str) -> PathBuf {
    let folder = std::env::var_os("MAPSCOPE_TEST_DATA").expect("MAPSCOPE_TEST_DATA names the folder of real files");
    Path::new(&folder).join("poses").join(file)
}

pub fn real_map(file: &str) -> Map {
    MapSource::Files(vec![real(file)]).open(&Default::default(), &Default::default()).unwrap()
}

pub fn atlas_of(map: &Map, settings: Settings) -> Atlas {
    Atlas::new(map, settings, &NoCache, &Default::default()).unwrap()
}

pub fn room() -> Atlas {
    let text = r#"(shapes: [Carved("wall", (-16, -16, -16), (272, 272, 144), [((0, 0, 0), (256, 256, 128))])],
                   entities: [(class: "info_player_start", at: (64, 64, 8))])"#;
    atlas_of(&Map::of_level("room", Blockout::parse(text).unwrap().build(), None), Settings::default())
}

/// Sixteen views of [`room`] that are worth 636 points.
pub fn tour() -> Vec<Pose> {
    let eyes = [[99.0, 119.0, 64.0], [45.0, 50.0, 64.0], [210.0, 45.0, 64.0], [205.0, 215.0, 64.0]];
    let view = |step: u8| ViewAngles { pitch: 0.0, yaw: f32::from(step % 4) * 90.0 };
    (0..16).map(|step| Pose::new(f64::from(step), eyes[usize::from(step / 4)].into(), view(step))).collect()
}

pub fn record(atlas: &Atlas, outputs: Outputs, poses: &[Pose]) -> Recorder {
    let mut recorder = Recorder::new(atlas.clone().into(), Stream::new("", TapKind::Camera), outputs).unwrap();
    poses.iter().for_each(|&pose| _ = recorder.record(&pose.into()));
    recorder
}

pub fn next(tap: &mut Tap) -> Result<Option<Event>> {
    match tap.next(Duration::from_secs(30))? {
        Next::Event(event) => Ok(Some(event)),
        Next::Ended => Ok(None),
        Next::Nothing => panic!("the tap is stuck"),
    }
}

pub fn drain(tap: &mut Tap) -> Result<Vec<Event>> {
    std::iter::from_fn(|| next(tap).transpose()).collect()
}

pub fn read(path: &Path) -> Result<Vec<Event>> {
    drain(&mut Tap::file(path, FileOptions::default())?)
}

pub fn poses(events: &[Event]) -> Vec<Pose> {
    events.iter().filter_map(Event::pose).collect()
}

pub fn notices(events: &[Event]) -> String {
    events.iter().filter_map(|event| if let Event::Notice(text) = event { Some(&text[..]) } else { None }).collect()
}

pub fn connect(port: u16) -> TcpStream {
    let stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    stream
}

pub fn status(stream: &mut TcpStream) -> u16 {
    let mut start = [0; 12];
    stream.read_exact(&mut start).unwrap();
    std::str::from_utf8(&start[9..]).unwrap().parse().unwrap()
}

pub fn request(port: u16, method: &str, body: &[u8]) -> u16 {
    let mut stream = connect(port);
    let head = format!("{method} / HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n", body.len());
    stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
    status(&mut stream)
}
