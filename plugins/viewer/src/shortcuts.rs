//! The one list of actions, from which the menus, the buttons, the keys and the help all come.

use crate::{
    Selection, camera,
    egui::{self, Key, KeyboardShortcut, Modifiers, Ui},
    files,
};
use bevy::prelude::*;
use mapscope_core::{CameraMode, CurrentMap, Layers, MapEditing, Playback, Subsystem, Track, Tracks, Viewpoint};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Action {
    Open,
    SaveScenario,
    Undo,
    Redo,
    PlayPause,
    Step,
    StepBack,
    Reset,
    FrameMap,
    Camera(CameraMode),
    LowerCutaway,
    RaiseCutaway,
    Deselect,
}

/// The subsystem that the play controls act on.
pub(crate) fn open_track(world: &World) -> Option<&'static dyn Track> {
    Tracks::named(world, world.resource::<Layers>().tool).filter(|track| track.name() != MapEditing::NAME)
}

/// The heights over which a cutaway is of use.
pub(crate) fn cutaway_range(world: &World) -> std::ops::RangeInclusive<f32> {
    let bounds = world.resource::<CurrentMap>().playable_bounds();
    bounds.min.z + 16.0..=bounds.max.z + 400.0
}

impl Action {
    pub const ALL: [Self; 15] = [
        Self::Open,
        Self::SaveScenario,
        Self::Undo,
        Self::Redo,
        Self::PlayPause,
        Self::Step,
        Self::StepBack,
        Self::Reset,
        Self::FrameMap,
        Self::Camera(CameraMode::Orbit),
        Self::Camera(CameraMode::Fly),
        Self::Camera(CameraMode::TopDown),
        Self::LowerCutaway,
        Self::RaiseCutaway,
        Self::Deselect,
    ];

    pub fn describe(self) -> (&'static str, KeyboardShortcut) {
        let (plain, command) = (Modifiers::NONE, Modifiers::COMMAND);
        let (label, modifiers, key) = match self {
            Self::Open => ("Open…", command, Key::O),
            Self::SaveScenario => ("Save scenario…", command, Key::S),
            Self::Redo => ("Redo", command, Key::Y),
            Self::Undo => ("Undo", command, Key::Z),
            Self::PlayPause => ("Play or pause", plain, Key::P),
            Self::Step => ("Step one tick", plain, Key::Period),
            Self::StepBack => ("Step back one tick", plain, Key::Comma),
            Self::Reset => ("Reset to tick 0", plain, Key::R),
            Self::FrameMap => ("Frame the map", plain, Key::F),
            Self::Camera(CameraMode::Orbit) => ("Orbit", plain, Key::O),
            Self::Camera(CameraMode::Fly) => ("Fly", plain, Key::G),
            Self::Camera(CameraMode::TopDown) => ("Top-down", plain, Key::T),
            Self::LowerCutaway => ("Lower the cutaway", plain, Key::PageDown),
            Self::RaiseCutaway => ("Raise the cutaway", plain, Key::PageUp),
            Self::Deselect => ("Clear the selection", plain, Key::Escape),
        };
        (label, KeyboardShortcut::new(modifiers, key))
    }

    fn is_possible(self, world: &World) -> bool {
        match self {
            Self::Undo => Tracks::to_undo(world).is_some(),
            Self::Redo => Tracks::to_redo(world).is_some(),
            Self::PlayPause | Self::Reset => open_track(world).is_some(),
            Self::Step => open_track(world).is_some_and(|track| track.is_running(world)),
            Self::StepBack => open_track(world).is_some_and(|track| track.tick(world) > 0),
            _ => true,
        }
    }

    pub fn run(self, world: &mut World) {
        let track = open_track(world);
        match self {
            Self::Open => files::ask_to_open(world),
            Self::SaveScenario => files::ask_to_save(world),
            Self::Undo => Tracks::to_undo(world).into_iter().for_each(|track| track.undo(world)),
            Self::Redo => Tracks::to_redo(world).into_iter().for_each(|track| track.redo(world)),
            Self::PlayPause => world.resource_mut::<Playback>().playing ^= true,
            Self::Step | Self::StepBack => {
                world.resource_mut::<Playback>().playing = false;
                let by = if self == Self::Step { 1 } else { -1 };
                track.into_iter().for_each(|track| track.seek(world, track.tick(world).saturating_add_signed(by)));
            }
            Self::Reset => track.into_iter().for_each(|track| mapscope_core::keep_and_restart(world, track)),
            Self::FrameMap => camera::frame_map(world),
            Self::Camera(mode) => camera::set_mode(&mut world.resource_mut(), mode),
            Self::LowerCutaway | Self::RaiseCutaway => {
                let (range, by) = (cutaway_range(world), if self == Self::LowerCutaway { -64.0 } else { 64.0 });
                let cutaway = &mut world.resource_mut::<Viewpoint>().into_inner().cutaway;
                *cutaway = Some((cutaway.unwrap_or(*range.end()) + by).max(*range.start()))
                    .filter(|height| height < range.end());
            }
            Self::Deselect => world.insert_resource(Selection::default()),
        }
    }

    /// A button with `text` on it, and the action's name and key as its tooltip.
    pub fn button(self, ui: &mut Ui, world: &mut World, text: &str, selected: bool) {
        let (label, keys) = self.describe();
        let button = ui.add_enabled(
            self.is_possible(world),
            egui::Button::new(text).selected(selected).min_size(egui::vec2(30.0, 0.0)),
        );
        if button.on_hover_text(format!("{label} ({})", ui.ctx().format_shortcut(&keys))).clicked() {
            self.run(world);
        }
    }

    pub fn menu_item(self, ui: &mut Ui, world: &mut World) {
        let (label, keys) = self.describe();
        if ui
            .add_enabled(
                self.is_possible(world),
                egui::Button::new(label).shortcut_text(ui.ctx().format_shortcut(&keys)),
            )
            .clicked()
        {
            self.run(world);
        }
    }

    pub fn run_pressed(context: &egui::Context, world: &mut World) {
        // R lies beside the walking keys, and players press it out of habit.
        let is_walking = world.contains_resource::<camera::KeysTaken>();
        for action in Self::ALL.into_iter().filter(|&action| !(is_walking && action == Self::Reset)) {
            let presses = context.input_mut(|input| {
                input.count_and_consume_key(action.describe().1.modifiers, action.describe().1.logical_key)
            });
            (0..presses).for_each(|_| _ = action.is_possible(world).then(|| action.run(world)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_actions_share_a_shortcut() {
        let keys: std::collections::HashSet<_> = Action::ALL.map(|action| action.describe().1).into();
        assert_eq!(keys.len(), Action::ALL.len());
    }
}
