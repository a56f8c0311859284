//! Poses for games that report no camera, and recordings to try that on.

use crate::{Capture, Keeping, Tape, atlases::Atlases, taps};
use bevy::prelude::*;
use mapscope_capture::estimate::{DepthUse, Estimation, Recording, write_recording};
use mapscope_core::{CurrentMap, Jobs, Notices};
use mapscope_estimation::{Truth, rehearsal::DepthCamera};
use mapscope_map::{MapKind, Progress};
use std::path::PathBuf;

pub(crate) const JOB: &str = "Estimating";

/// Works out a whole recording's poses in the background, and then plays them.
pub fn estimate(world: &mut World, recording: Recording) {
    let (map, capture) = (world.resource::<CurrentMap>().name.clone(), world.resource::<Capture>());
    let (force, rate, kind) = (capture.force, capture.settings.rate, world.resource::<CurrentMap>().kind);
    let folder = world.resource::<Keeping>().profile.as_ref().map_or_else(std::env::temp_dir, |own| own.0.clone());
    let work = move |progress: &Progress| {
        let mut estimation = Estimation::of(&recording)?;
        estimation.setup.rate = rate;
        // With no map the depth is the world, and a saved scenario names its images.
        if estimation.log.map.is_empty() && kind != MapKind::Opened {
            estimation.log.map = "an unnamed map".into();
        }
        let has_map = !map.is_empty() && (force || estimation.stream().may_be_on(&map));
        estimation
            .events(&if has_map { DepthUse::Dropped } else { DepthUse::Saved(folder.join("depth/estimate")) }, progress)
    };
    world.resource_mut::<Jobs>().start(JOB, work, taps::play);
}

/// Writes the walk's input log, its true poses and depth rendered from the map.
pub fn save_walk(world: &mut World, tape: Tape, folder: PathBuf) {
    let prepared =
        world.resource::<Atlases>().get(world.resource::<CurrentMap>(), world.resource::<Capture>().settings);
    let Some(Ok(atlas)) = prepared.cloned() else {
        return world.resource_mut::<Notices>().error("the map is not prepared yet; wait for that, and save again");
    };
    let work = move |progress: &Progress| {
        let camera = DepthCamera::new(&atlas);
        write_recording(&folder, &tape.log, &Truth::new(tape.poses), |pose| camera.depth(pose), progress)
            .map(|()| folder)
    };
    world.resource_mut::<Jobs>().start(JOB, work, |world, saved| match saved {
        Ok(folder) => world.resource_mut::<Notices>().say(format!("Saved the walk in {}", folder.display())),
        Err(error) => world.resource_mut::<Notices>().error(error),
    });
}
