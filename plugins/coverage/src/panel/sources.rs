//! The buttons that say who moves the camera.

use crate::{
    Capture, CoverageCommand, Mapping, Walking,
    atlases::Atlases,
    own_camera::{self, Outing},
    play_file,
};
use bevy::prelude::*;
use mapscope_core::{CameraMode, CurrentMap, Playback, Timeline, Viewpoint};
use mapscope_viewer::{
    egui::{Button, Ui},
    widgets::{self, ask_for},
};

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    let (driven, capture) = (own_camera::is_driven(world), world.resource::<Capture>());
    let (exploring, playing) = (capture.is_exploring(), capture.is_moving() && !capture.is_exploring());
    let walking = world.contains_resource::<Walking>();
    let first_person = world.resource::<Viewpoint>().mode == CameraMode::Fly;
    let (flying, left) = (first_person && !walking && !driven, capture.seconds_left());
    let has_earned = capture.recorder.as_ref().is_some_and(|own| own.account.season().total() > 0);
    let is_returning = has_earned && capture.last_pose().is_none();
    let map = world.resource::<CurrentMap>();
    let (has_floor, has_map, ready) =
        (!map.nav.is_empty(), !map.name.is_empty(), !world.resource::<Atlases>().is_busy());
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        let mut button = |text, is_possible: bool, selected, help| {
            ui.add_enabled(ready && is_possible, Button::new(text).selected(selected)).on_hover_text(help).clicked()
        };
        if button("Walk", has_floor, walking, "Explore on foot, which earns EXP") {
            own_camera::take_over(world, Outing::Walk);
        }
        if button("Fly", true, flying, "Explore freely, as a preview that earns no EXP") {
            own_camera::take_over(world, Outing::Fly);
        }
        if button("Auto-walk", has_floor, exploring, "Watch a walker follow the suggestions until nothing is left") {
            world.remove_resource::<crate::LiveTap>();
            world.resource_mut::<Playback>().playing = true;
            world.issue::<Mapping>(if exploring { CoverageCommand::Stop } else { CoverageCommand::Explore });
        }
        if button("Replay…", true, playing, "Play a demo or a pose log") {
            let ask = |dialog: widgets::FileDialog| {
                dialog.add_filter("Demos and pose logs", &["dem", "jsonl", "txt"]).pick_files()
            };
            ask_for(world, ask, |world, paths| play_file(world, &paths[0]));
        }
    });
    widgets::hint(
        ui,
        match () {
            () if walking => "W, A, S, D to walk, drag to look, Space to jump or swim, C to crouch.",
            () if flying => "W, A, S, D to fly, drag to look. What you see lifts the fog.",
            () if driven => "Walk or Fly stops this, and hands you the camera.",
            () if is_returning => {
                "Walk or fly to lift the fog. Ground pays once a season; to carry on an earlier walk, see File > Scenes left unsaved."
            }
            () => "Walk or fly to lift the fog, or watch it being done.",
        },
    );
    if driven {
        ui.horizontal(|ui| {
            if ui
                .add_enabled(has_map, Button::new("Ride along").selected(first_person))
                .on_hover_text("See what that camera sees")
                .clicked()
            {
                if first_person { look_from_above(world) } else { ride_along(world) }
            }
            left.into_iter().for_each(|seconds| _ = ui.weak(format!("{seconds:.0} s left to play")));
        });
    }
    if walking
        && ui
            .button("Back to the start")
            .on_hover_text("Out of a pit, or back up a one-way drop. What is mapped stays")
            .clicked()
    {
        own_camera::take_over(world, Outing::WalkFromTheStart);
    }
}

fn ride_along(world: &mut World) {
    let pose = world.resource::<Capture>().last_pose();
    let mut view = world.resource_mut::<Viewpoint>();
    (view.mode, view.cutaway) = (CameraMode::Fly, None);
    pose.into_iter().for_each(|pose| view.stand_at(pose.eye, pose.view));
}

fn look_from_above(world: &mut World) {
    let eye = world.resource::<Viewpoint>().eye();
    mapscope_viewer::camera::look_at(world, eye - Vec3::Z * mapscope_coverage::EYE_HEIGHT);
}
