//! Frames are drawn only while something moves.

use bevy::{
    prelude::*,
    winit::{UpdateMode, WinitSettings},
};
use mapscope_core::{Jobs, Playback};
use std::time::Duration;

/// Keeps frames coming. A change takes a few to get from the panels to the screen.
#[derive(Resource)]
pub struct KeepAwake {
    frames: u32,
}

impl KeepAwake {
    pub fn nudge(&mut self) {
        self.frames = self.frames.max(4);
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.insert_resource(KeepAwake { frames: 20 }).add_systems(Last, choose_pace);
}

fn choose_pace(world: &mut World) {
    let busy = !Playback::advancing(world).is_empty() || !world.resource::<Jobs>().is_idle();
    let mut awake = world.resource_mut::<KeepAwake>();
    if busy {
        awake.nudge();
    }
    awake.frames = awake.frames.saturating_sub(1);
    // A resting window still looks at its files now and then.
    let mode =
        if awake.frames > 0 { UpdateMode::Continuous } else { UpdateMode::reactive_low_power(Duration::from_secs(1)) };
    world.insert_resource(WinitSettings { focused_mode: mode, unfocused_mode: mode });
}
