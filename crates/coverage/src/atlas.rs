//! All that follows from a map alone: its cells, where one can stand, and what can be seen from there.

use crate::{
    CellId, Digest, Frustum, Mode, Settings, Surface, Target,
    geometry::Geometry,
    sight::{Shadows, Sight, in_range},
    standpoints::{StandpointId, Standpoints, eye_above},
    surface::piece_estimate,
};
use glam::Vec3;
use mapscope_map::{Cancelled, Map, NavOrigin, Progress};
use mapscope_world::Aabb;
use std::sync::Arc;

const MAX_PIECES: f64 = 40e6;
const MAX_STANDPOINTS: f64 = 1e6;
/// Part of every cache key. Raise it with any change to what a target is.
const TARGET_VERSION: f32 = 1.0;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum AtlasError {
    #[error("{0} is too large to map; use a larger voxel, or check that it is in Source units")]
    TooLarge(String),
    #[error("{0} has no surfaces to map; open its .bsp, a mesh or a nav")]
    Empty(String),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// Somewhere to keep targets between runs.
pub trait TargetCache {
    fn load(&self, key: Digest) -> Option<Vec<u8>>;
    fn store(&self, key: Digest, bytes: &[u8]);
}

pub struct NoCache;

impl TargetCache for NoCache {
    fn load(&self, _: Digest) -> Option<Vec<u8>> {
        None
    }

    fn store(&self, _: Digest, _: &[u8]) {}
}

/// Cloning is cheap.
#[derive(Debug, Clone)]
pub struct Atlas {
    pub map: Map,
    pub digest: Digest,
    pub settings: Settings,
    pub surface: Arc<Surface>,
    pub standpoints: Arc<Standpoints>,
    pub target: Arc<Target>,
    pub(crate) sight: Arc<Sight>,
    /// For each standpoint, whether the target counts it.
    reached: Arc<[bool]>,
    /// With neither nav nor spawn, only the trail can tell where one may stand.
    grows: bool,
}

impl Atlas {
    pub fn new(
        map: &Map,
        settings: Settings,
        cache: &dyn TargetCache,
        progress: &Progress,
    ) -> Result<Self, AtlasError> {
        progress.begin("Cutting the map into cells", 0)?;
        let Geometry { fronts, blockers } = Geometry::of(map);
        if piece_estimate(&fronts, settings.voxel) > MAX_PIECES || Standpoints::estimate(&map.nav) > MAX_STANDPOINTS {
            return Err(AtlasError::TooLarge(map.name.clone()));
        }
        let surface = Surface::new(&fronts, settings.voxel);
        if surface.bricks.is_empty() {
            return Err(AtlasError::Empty(map.name.clone()));
        }
        let shape = Digest::of_points(fronts.iter().chain(&blockers).flatten().copied());
        progress.begin("Finding where one can stand", 0)?;
        let sight =
            if map.world.level.has_geometry() { Sight::traced(blockers) } else { Sight::Floors(map.nav.clone()) };
        let standpoints = Standpoints::new(map, &sight);
        let grows = standpoints.spawns.is_empty() && matches!(map.report.nav, NavOrigin::Generated);
        // A nav file without spawns was still made by walking from them.
        let sources = if standpoints.spawns.is_empty() && !grows {
            standpoints.ids().collect()
        } else {
            standpoints.spawns.clone()
        };
        let blank = Self {
            map: map.clone(),
            digest: Digest::of_map(map),
            settings,
            surface: Arc::new(surface),
            reached: vec![false; standpoints.ids().len()].into(),
            standpoints: Arc::new(standpoints),
            target: Arc::default(),
            sight: Arc::new(sight),
            grows,
        };

        let (reached, eyes) = blank.reach(sources);
        let facts = Vec3::new(TARGET_VERSION, settings.voxel, map.nav.link_count() as f32);
        let key = Digest::of_bytes([shape.0, Digest::of_points(eyes.iter().copied().chain([facts])).0].as_flattened());
        let target = match cache.load(key).filter(|bytes| bytes.len() == blank.surface.ids().len().div_ceil(4)) {
            Some(bytes) => Target::from_bytes(bytes),
            None => {
                let target = blank.target.widened(&blank.surface, &blank.sight, [&[], &eyes], progress)?;
                cache.store(key, target.bytes());
                target
            }
        };
        Ok(Self { reached, target: Arc::new(target), ..blank })
    }

    /// What is reached once `sources` are too, and the eyes that this adds.
    fn reach(&self, sources: Vec<StandpointId>) -> (Arc<[bool]>, Vec<Vec3>) {
        let routes = self.standpoints.routes(sources);
        let fresh = self.standpoints.ids().filter(|&id| routes.distance(id).is_some() && !self.reached[id.index()]);
        let reached = self.standpoints.ids().map(|id| self.reached[id.index()] || routes.distance(id).is_some());
        (reached.collect(), fresh.filter_map(|id| self.standpoints[id].eye).collect())
    }

    /// Whether an eye is over a part of the map that the target has yet to take in.
    pub fn is_outgrown_by(&self, eye: Vec3) -> bool {
        self.grows && self.standpoints.under(eye).is_some_and(|id| !self.reached[id.index()])
    }

    pub fn grown_to(&self, eye: Vec3, progress: &Progress) -> Result<Self, Cancelled> {
        let (reached, fresh) = self.reach(Vec::from_iter(self.standpoints.under(eye)));
        let target = self.target.widened(&self.surface, &self.sight, [&self.eyes(), &fresh], progress)?;
        Ok(Self { reached, target: Arc::new(target), ..self.clone() })
    }

    /// The eyes from which the target is seen.
    pub fn eyes(&self) -> Vec<Vec3> {
        let reached = self.standpoints.ids().filter(|id| self.reached[id.index()]);
        reached.filter_map(|id| self.standpoints[id].eye).collect()
    }

    pub fn mode(&self) -> Mode {
        match *self.sight {
            Sight::Traced { .. } => Mode::Full,
            Sight::Floors(_) => Mode::FloorOnly,
        }
    }

    /// The spawn, or without one the standpoint, from which most of the map can be walked to.
    pub fn start(&self) -> Option<StandpointId> {
        let points = &self.standpoints;
        let choices = if points.spawns.is_empty() { points.ids().collect() } else { points.spawns.clone() };
        choices.into_iter().rev().max_by_key(|&id| points.prospects_from(id))
    }

    pub fn eye_above(&self, feet: Vec3) -> Vec3 {
        eye_above(&self.sight, feet)
    }

    /// Calls `visit` for each `wanted` cell that an eye sees, in the order of their ids. With no frustum it looks all
    /// round.
    pub fn look(
        &self,
        eye: Vec3,
        frustum: Option<&Frustum>,
        wanted: impl Fn(CellId) -> bool,
        mut visit: impl FnMut(CellId),
    ) {
        let (viewer, mut shadows) = (self.sight.eye(eye), Shadows::new(eye));
        for brick in self.surface.bricks.iter().filter(|brick| in_range(brick.bounds, Aabb { min: eye, max: eye })) {
            if frustum.is_some_and(|own| !own.may_touch(brick.bounds.moved(-eye))) || shadows.hide_box(brick.bounds) {
                continue;
            }
            for id in brick.cells().filter(|&id| wanted(id)) {
                let sample = self.surface.sample(id);
                if sample.faces(eye)
                    && frustum.is_none_or(|frustum| frustum.contains(sample.point - eye))
                    && !shadows.hide(sample.point)
                    && self.sight.is_clear(&viewer, sample.point, &mut shadows)
                {
                    visit(id);
                }
            }
        }
    }

    /// Whether there is a clear line between two touching cells. It is the same both ways.
    pub(crate) fn joins(&self, a: CellId, b: CellId) -> bool {
        self.sight.joins(self.surface.sample(a.min(b)).point, self.surface.sample(a.max(b)).point)
    }
}
