//! Frames are drawn only while something moves.

use bevy::{
    prelude::*,
    winit::{EventLoopProxyWrapper, UpdateMode, WinitSettings, WinitUserEvent},
};
use mapscope_core::{Jobs, Playback};
use std::time::Duration;

/// Keeps frames coming. A change takes a few to get from the panels to the screen.
#[derive(Resource)]
pub struct KeepAwake {
    frames: u32,
    ticking: bool,
}

impl KeepAwake {
    pub fn nudge(&mut self) {
        self.frames = self.frames.max(4);
    }

    /// Asks for another frame within a second, for what shows the time passing.
    pub fn tick(&mut self) {
        self.ticking = true;
    }
}

/// Something that any thread can call to have a resting window draw a frame.
pub fn alarm(world: &World) -> impl Fn() + Send + Sync + use<> {
    let proxy = world.get_resource::<EventLoopProxyWrapper>().map(|wrapper| (**wrapper).clone());
    move || proxy.iter().for_each(|proxy| _ = proxy.send_event(WinitUserEvent::WakeUp))
}

pub(crate) fn plugin(app: &mut App) {
    app.insert_resource(KeepAwake { frames: 20, ticking: false }).add_systems(Last, choose_pace);
}

fn choose_pace(world: &mut World) {
    let busy = !Playback::advancing(world).is_empty() || !world.resource::<Jobs>().is_idle();
    let mut awake = world.resource_mut::<KeepAwake>();
    if busy {
        awake.nudge();
    }
    awake.frames = awake.frames.saturating_sub(1);
    let rest = if std::mem::take(&mut awake.ticking) { Duration::from_secs(1) } else { Duration::from_hours(24) };
    let mode = if awake.frames > 0 { UpdateMode::Continuous } else { UpdateMode::reactive_low_power(rest) };
    world.insert_resource(WinitSettings { focused_mode: mode, unfocused_mode: mode });
}
