//! Poses from outside the window.

use crate::{Capture, CoverageCommand, Mapping};
use bevy::prelude::*;
use mapscope_capture::{Event, FileOptions, Next, Stream, Tap, gsi::Token, is_unfinished_demo};
use mapscope_core::{CameraMode, Jobs, Layers, Notices, Playback, Subsystem, Timeline, Viewpoint};
use mapscope_world::Aabb;
use std::{path::Path, time::Duration};

/// The most events taken in one frame, and no more are taken while those wait.
const BATCH: usize = 1024;

/// Present while the game, or a file that it is writing, is being listened to.
#[derive(Resource)]
pub struct LiveTap {
    pub tap: Tap,
    /// What it is, in words.
    pub label: String,
    stream: Option<Stream>,
    dropped: u64,
    /// Poses went by while recording was paused.
    has_missed: bool,
}

fn show_tool(world: &mut World) {
    world.resource_mut::<Layers>().tool = Mapping::NAME;
    world.resource_mut::<Playback>().playing = true;
}

/// Reads a whole demo or pose log in the background, and then plays it.
pub fn play_file(world: &mut World, path: &Path) {
    let path = path.to_owned();
    let work = move |progress: &mapscope_map::Progress| {
        _ = progress.begin("Reading the recording", 0);
        Tap::file(&path, FileOptions::default())?.read_to_end()
    };
    world.resource_mut::<Jobs>().start("Reading poses", work, play);
}

pub(crate) fn play(world: &mut World, events: mapscope_capture::Result<Vec<Event>>) {
    match events {
        Ok(events) => {
            world.remove_resource::<LiveTap>();
            show_tool(world);
            frame_trail(world, &events);
            world.issue::<Mapping>(CoverageCommand::Play(events));
        }
        Err(error) => world.resource_mut::<Notices>().error(error),
    }
}

/// Under the fog, a short trail would be a speck in a black view.
fn frame_trail(world: &mut World, events: &[Event]) {
    let poses = events.iter().filter_map(Event::pose);
    let trail = Aabb::around(poses.filter(|pose| pose.is_usable()).map(|pose| pose.eye));
    if world.resource::<Viewpoint>().mode != CameraMode::Fly && !trail.is_empty() {
        mapscope_viewer::camera::frame_part(world, trail);
    }
}

/// A demo that the game is still writing is followed, and any other is played.
pub(crate) fn open_demo(world: &mut World, path: &Path) {
    if is_unfinished_demo(path) { follow_file(world, path) } else { play_file(world, path) }
}

pub fn follow_file(world: &mut World, path: &Path) {
    match Tap::file(path, FileOptions { follow: true, ..default() }) {
        Ok(tap) => attach(world, tap, format!("Following {}", path.file_name().unwrap_or_default().display())),
        Err(error) => world.resource_mut::<Notices>().error(error),
    }
}

/// Returns the port, if it could be had.
pub fn listen(world: &mut World, port: u16, token: Token) -> Option<u16> {
    let (tap, port) = Tap::gsi(port, token).map_err(|error| world.resource_mut::<Notices>().error(error)).ok()?;
    attach(world, tap, format!("Listening on port {port}"));
    Some(port)
}

fn attach(world: &mut World, tap: Tap, label: String) {
    tap.on_event(mapscope_viewer::alarm(world));
    if world.resource::<Capture>().is_moving() {
        world.issue::<Mapping>(CoverageCommand::Stop);
    }
    world.insert_resource(LiveTap { tap, label, stream: None, dropped: 0, has_missed: false });
    show_tool(world);
}

pub(crate) fn poll(world: &mut World) {
    if world.resource::<Capture>().is_behind() {
        return;
    }
    let Some(mut live) = world.remove_resource::<LiveTap>() else { return };
    // The panel shows how long the source has been silent.
    world.get_resource_mut::<mapscope_viewer::KeepAwake>().into_iter().for_each(|mut awake| awake.tick());
    let (capture, paused) = (world.resource::<Capture>(), !world.resource::<Playback>().playing);
    // A reset, or opening another map, has made the session forget where the poses are from.
    let mut events = Vec::from_iter(live.stream.clone().filter(|own| *own != capture.stream).map(Event::Begin));
    let mut outcome = Ok(true);
    while events.len() < BATCH && outcome == Ok(true) {
        match live.tap.next(Duration::ZERO) {
            Ok(Next::Event(Event::Reading(_))) if paused => live.has_missed = true,
            Ok(Next::Event(mut event)) => {
                match &mut event {
                    Event::Begin(stream) => live.stream = Some(stream.clone()),
                    Event::Reading(reading) => reading.pose.cut |= std::mem::take(&mut live.has_missed),
                    Event::Notice(_) => {}
                }
                events.push(event);
            }
            Ok(Next::Nothing) => break,
            ended => outcome = ended.map(|_| false),
        }
    }
    let dropped = live.tap.report().dropped;
    if let Some(recorder) = capture.recorder.as_ref().filter(|_| dropped > live.dropped) {
        recorder.note_dropped(dropped - std::mem::replace(&mut live.dropped, dropped));
    }
    if !events.is_empty() {
        world.issue::<Mapping>(CoverageCommand::Hear(events));
    }
    match outcome {
        Ok(true) => world.insert_resource(live),
        Ok(false) => world.resource_mut::<Notices>().say("The recording has ended"),
        Err(error) => world.resource_mut::<Notices>().error(error),
    }
}
