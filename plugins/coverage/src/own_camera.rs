//! The window's camera as a source of poses: flying, walking, or riding along with another source.

use crate::{Body, Capture, CoverageCommand, LiveTap, Mapping, Tape, Wish, atlases::Atlases};
use bevy::prelude::*;
use mapscope_core::{CameraMode, CurrentMap, Jobs, Layers, Playback, Subsystem, Timeline, Viewpoint};
use mapscope_coverage::{Advice, EYE_HEIGHT, Pose};
use mapscope_viewer::{KeepAwake, Overlay, camera::KeysTaken, egui::Key};
use mapscope_world::{ViewAngles, wrapped};
use std::sync::Arc;

const JOB: &str = "Walking";
/// In ticks: a little longer than guidance waits for anyone.
const LINGERING: u32 = 24;

/// Present while the camera is a player's eye.
#[derive(Resource)]
pub struct Walking(pub Body);

/// The tape of a walk that has ended.
#[derive(Resource)]
struct LastWalk(Tape);

/// Of the present walk, or else the last one on this map.
pub(crate) fn tape(world: &World) -> Option<&Tape> {
    let present = world.get_resource::<Walking>().map(|walking| &walking.0.tape);
    let tape = present.or(world.get_resource::<LastWalk>().map(|last| &last.0));
    tape.filter(|tape| tape.seconds() > 0.0 && tape.log.map == world.resource::<CurrentMap>().name)
}

fn stop_walking(world: &mut World) {
    if let Some(Walking(body)) = world.remove_resource() {
        world.insert_resource(LastWalk(body.tape));
    }
}

/// Something other than the user moves the pose.
pub(crate) fn is_driven(world: &World) -> bool {
    world.resource::<Capture>().is_moving() || world.contains_resource::<LiveTap>()
}

/// The last pose that differed from the one before, and how often it has been recorded since.
pub(crate) struct Stand {
    generation: u64,
    pose: Pose,
    repeats: u32,
}

pub(crate) fn record(world: &mut World, mut last: Local<Option<Stand>>) {
    let (view, capture) = (world.resource::<Viewpoint>(), world.resource::<Capture>());
    let shown = world.resource::<Layers>().shows_tool(Mapping::NAME) && world.resource::<Playback>().playing;
    let pose = Pose::new(0.0, view.eye(), view.angles);
    if is_driven(world) {
        // Where riding along leaves the camera is no view of the user's.
        *last = Some(Stand { generation: capture.generation, pose, repeats: u32::MAX });
    }
    let stand = last.as_ref().filter(|own| own.generation == capture.generation && own.pose.is_much_like(&pose));
    // Guidance moves on by the poses' clock, which therefore runs for a while after the user has stopped.
    let is_guided = capture.session().is_some_and(|session| matches!(session.advice(), Advice::Go(_)));
    let is_still = stand.is_some_and(|own| own.repeats >= LINGERING || !is_guided);
    // After a step back, commands lie ahead that a new one would wipe out.
    let is_replay = !Mapping::is_busy(world) && world.track::<Mapping>().is_running(world);
    let body = world.get_resource::<Walking>().map(|walking| walking.0.eye());
    // A view that is about to be the body's would pass for flying, and earn nothing.
    let is_settling =
        body.is_some_and(|eye| eye.distance(pose.eye) >= 1.0) || world.resource::<Jobs>().progress_of(JOB).is_some();
    if shown && view.mode == CameraMode::Fly && !capture.has_looked && !is_still && !is_replay && !is_settling {
        let (first, repeats) = stand.map_or((pose, 0), |own| (own.pose, own.repeats + 1));
        world.issue::<Mapping>(CoverageCommand::Look { eye: pose.eye, view: pose.view, walking: body.is_some() });
        *last = Some(Stand { generation: world.resource::<Capture>().generation, pose: first, repeats });
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outing {
    Fly,
    Walk,
    WalkFromTheStart,
}

/// Where the user last looked from if that is on a floor, or else the map's start.
fn starting_place(world: &World, outing: Outing) -> Option<(Vec3, ViewAngles)> {
    let (capture, view) = (world.resource::<Capture>(), world.resource::<Viewpoint>());
    let atlas = world.resource::<Atlases>().get(world.resource::<CurrentMap>(), capture.settings)?.as_ref().ok()?;
    let points = &atlas.standpoints;
    let flown_to = (view.mode == CameraMode::Fly).then(|| Pose::new(0.0, view.eye(), view.angles));
    let here = flown_to.or(capture.last_pose()).and_then(|pose| Some((points.under(pose.eye)?, pose.view)));
    let (id, view) = here.filter(|_| outing != Outing::WalkFromTheStart).or_else(|| {
        let start = atlas.start()?;
        Some((start, ViewAngles::towards((atlas.map.nav.bounds.centre() - points[start].feet).with_z(0.0))))
    })?;
    Some((points[id].feet, view))
}

pub(crate) fn take_over(world: &mut World, outing: Outing) {
    let on_foot = outing != Outing::Fly;
    world.remove_resource::<LiveTap>();
    stop_walking(world);
    if world.resource::<Capture>().is_moving() {
        world.issue::<Mapping>(CoverageCommand::Stop);
    }
    world.resource_mut::<Playback>().playing = true;
    let Some((feet, angles)) = starting_place(world, outing) else {
        return world.resource_mut::<Viewpoint>().mode = CameraMode::Fly;
    };
    let mut view = world.resource_mut::<Viewpoint>();
    view.cutaway = None;
    if on_foot || view.mode != CameraMode::Fly {
        view.stand_at(feet + Vec3::Z * EYE_HEIGHT, angles);
    }
    if on_foot {
        let map = world.resource::<CurrentMap>().0.clone();
        let work = move |progress: &mapscope_map::Progress| {
            _ = progress.begin("Getting ready to walk", 0);
            Body::new(&map, feet)
        };
        world.resource_mut::<Jobs>().start(JOB, work, |world, body| world.insert_resource(Walking(body)));
    }
}

/// Moves the camera with the walking body, or after another source's pose.
pub(crate) fn steer(overlay: &Overlay, world: &mut World) {
    let (context, mut view) = (overlay.painter.ctx(), *world.resource::<Viewpoint>());
    let seconds = context.input(|input| input.unstable_dt).min(0.1);
    let in_first_person = view.mode == CameraMode::Fly && world.resource::<Layers>().shows_tool(Mapping::NAME);
    let (driven, map) = (is_driven(world), world.resource::<CurrentMap>().world.clone());
    let keeps_walking = |walking: &Walking| in_first_person && !driven && Arc::ptr_eq(&walking.0.map.world, &map);
    let (before, angles) = (view, view.angles);

    if !world.get_resource().is_some_and(keeps_walking) {
        stop_walking(world);
    }
    if let Some(mut walking) = world.get_resource_mut::<Walking>() {
        let typing = context.text_edit_focused();
        let down = |key| !typing && context.input(|input| input.key_down(key) && !input.modifiers.command);
        let axis = |plus, minus| f32::from(down(plus)) - f32::from(down(minus));
        let (heading, crouch) = (Vec2::new(axis(Key::W, Key::S), axis(Key::A, Key::D)), down(Key::C));
        walking.0.advance(Wish { heading, view: angles, jump: down(Key::Space), crouch }, seconds);
        view.stand_at(walking.0.eye(), angles);
    } else if let Some(pose) = world.resource::<Capture>().last_pose().filter(|_| in_first_person && driven) {
        let share = if pose.cut { 1.0 } else { 1.0 - (-seconds * 6.0 * world.resource::<Playback>().speed).exp() };
        let turn = wrapped(pose.view.yaw - angles.yaw);
        let eased = ViewAngles { pitch: angles.pitch.lerp(pose.view.pitch, share), yaw: angles.yaw + turn * share };
        view.stand_at(view.eye().lerp(pose.eye, share), eased);
    }

    if world.contains_resource::<Walking>() {
        world.insert_resource(KeysTaken);
    } else {
        world.remove_resource::<KeysTaken>();
    }
    if view.focus.distance(before.focus) > 0.05 {
        world.insert_resource(view);
        world.resource_mut::<KeepAwake>().nudge();
    }
}
