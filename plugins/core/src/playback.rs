use crate::{Layers, Track, Tracks};
use bevy::{platform::time::Instant, prelude::*};
use std::{collections::BTreeMap, time::Duration};

/// The most that simulating may take of a frame. Past it the scene slows down; it never skips a tick.
const FRAME_BUDGET: Duration = Duration::from_millis(24);

/// The one control over every subsystem's clock.
#[derive(Resource, Debug, Clone)]
pub struct Playback {
    pub playing: bool,
    /// Game seconds in one real second.
    pub speed: f32,
    /// Game time that is due but less than a step, by track.
    owed: BTreeMap<&'static str, Duration>,
}

impl Default for Playback {
    fn default() -> Self {
        Self { playing: true, speed: 1.0, owed: BTreeMap::new() }
    }
}

impl Playback {
    /// The tracks that time is passing for: those of the tools on show.
    pub fn advancing(world: &World) -> Vec<&'static dyn Track> {
        let (playing, layers) = (world.resource::<Self>().playing, world.resource::<Layers>());
        Tracks::all(world)
            .into_iter()
            .filter(|track| playing && layers.shows_tool(track.name()) && track.is_running(world))
            .collect()
    }
}

pub(crate) fn play(world: &mut World) {
    // The first frame after a rest reports the whole rest as its length.
    let frame = world.resource::<Time>().delta().min(Duration::from_millis(100));
    let began = Instant::now();
    for track in Playback::advancing(world) {
        let playback = world.resource::<Playback>();
        let mut owed = playback.owed.get(track.name()).copied().unwrap_or_default() + frame.mul_f32(playback.speed);
        while owed >= track.step_length() && track.is_running(world) && began.elapsed() < FRAME_BUDGET {
            track.step(world);
            owed -= track.step_length();
        }
        world.resource_mut::<Playback>().owed.insert(track.name(), owed.min(track.step_length()));
    }
}
