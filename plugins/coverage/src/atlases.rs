//! Works out what can be seen of the open map, in the background and only once it is wanted.

use crate::{Capture, Keeping, Mapping};
use bevy::prelude::*;
use mapscope_core::{CurrentMap, Jobs, Layers, Subsystem};
use mapscope_coverage::{Atlas, AtlasError, NoCache, Settings, TargetCache};
use mapscope_map::{Map, Progress};
use std::sync::Arc;

pub(crate) const JOB: &str = "Preparing coverage";

#[derive(Resource, Default)]
pub(crate) struct Atlases {
    /// What was last asked for, and the answer once there is one.
    asked: Option<(Map, Settings)>,
    answer: Option<Result<Atlas, AtlasError>>,
    /// A session's atlas and the eye that it has yet to take in.
    outgrown: Option<(Atlas, Vec3)>,
    grown: Option<(Vec3, Atlas)>,
    working: bool,
}

impl Atlases {
    fn is_for(&self, map: &Map, settings: Settings) -> bool {
        let same = |old: &Map| Arc::ptr_eq(&old.world, &map.world) && Arc::ptr_eq(&old.nav, &map.nav);
        self.asked.as_ref().is_some_and(|(old, old_settings)| same(old) && *old_settings == settings)
    }

    pub fn get(&self, map: &Map, settings: Settings) -> Option<&Result<Atlas, AtlasError>> {
        self.answer.as_ref().filter(|_| self.is_for(map, settings))
    }

    /// `None` until the background work is done.
    pub fn grown(&mut self, atlas: &Atlas, eye: Vec3) -> Option<Atlas> {
        let fits = |(to, grown): &(Vec3, Atlas)| *to == eye && Arc::ptr_eq(&grown.surface, &atlas.surface);
        let grown = self.grown.take().filter(fits);
        self.outgrown = (grown.is_none() && !self.working).then(|| (atlas.clone(), eye));
        grown.map(|(_, atlas)| atlas)
    }

    pub fn is_busy(&self) -> bool {
        self.working
    }

    pub fn try_again(&mut self) {
        self.asked = None;
    }
}

pub(crate) fn prepare(
    map: Res<CurrentMap>,
    layers: Res<Layers>,
    capture: Res<Capture>,
    keeping: Res<Keeping>,
    mut atlases: ResMut<Atlases>,
    mut jobs: ResMut<Jobs>,
) {
    let settings = capture.settings;
    if atlases.working && jobs.progress_of(JOB).is_none() {
        (atlases.working, atlases.answer) = (false, Some(Err(mapscope_map::Cancelled.into())));
    }
    if !atlases.is_for(&map, settings) && (layers.shows_tool(Mapping::NAME) || capture.is_behind()) {
        *atlases = Atlases { asked: Some((map.0.clone(), settings)), working: true, ..default() };
        let (map, profile) = (map.0.clone(), keeping.profile.clone());
        let work = move |progress: &Progress| {
            Atlas::new(&map, settings, profile.as_ref().map_or(&NoCache as &dyn TargetCache, |own| own), progress)
        };
        jobs.start(JOB, work, |world, answer| {
            let mut atlases = world.resource_mut::<Atlases>();
            (atlases.working, atlases.answer) = (false, Some(answer));
        });
    } else if let Some((atlas, eye)) = atlases.outgrown.take() {
        atlases.working = true;
        jobs.start(
            JOB,
            move |progress| atlas.grown_to(eye, progress),
            move |world, grown| {
                let mut atlases = world.resource_mut::<Atlases>();
                (atlases.working, atlases.grown) = (false, grown.ok().map(|atlas| (eye, atlas)));
            },
        );
    }
}
