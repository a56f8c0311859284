//! One run of poses through one map.

use crate::{
    Advice, Atlas, Cell, Coverage, DepthImage, Effort, Figures, Idle, Keyframe, Pose, Seen, Settings, Strategy,
    Suggestion,
    carving::Carving,
    guide::Guide,
    keyframes::Keyframer,
    regions::{Region, Visits},
    spec::{Brief, CaptureSpec, SpecError},
    standpoints::StandpointId,
};
use glam::Vec3;
use mapscope_map::Progress;

/// What poses are looked through at.
#[derive(Debug, Clone)]
pub enum Ground {
    Map(Box<Atlas>),
    /// Nothing but the poses, and any depth images that come with them.
    Unknown(Settings),
}

impl From<Atlas> for Ground {
    fn from(atlas: Atlas) -> Self {
        Self::Map(Box::new(atlas))
    }
}

#[derive(Debug)]
enum Knowledge {
    Map(Box<Coverage>),
    Depth(Box<Carving>),
    Trail,
}

#[derive(Debug)]
pub struct Session {
    pub settings: Settings,
    knowledge: Knowledge,
    keyframer: Keyframer,
    poses: Vec<Pose>,
    keyframes: Vec<Pose>,
    cuts: usize,
    travelled: f64,
    visits: Visits,
    /// What widening the target did to the frontier, to go out with the next keyframe.
    frontier_changes: Vec<(Cell, bool)>,
    brief: Option<Brief>,
    guide: Guide,
    advice: Advice,
}

impl Session {
    pub fn new(ground: impl Into<Ground>) -> Self {
        let (settings, knowledge) = match ground.into() {
            Ground::Map(atlas) => (atlas.settings, Knowledge::Map(Box::new(Coverage::new(*atlas)))),
            Ground::Unknown(settings) => (settings, Knowledge::Trail),
        };
        Self {
            settings,
            knowledge,
            keyframer: Keyframer::default(),
            poses: Vec::new(),
            keyframes: Vec::new(),
            cuts: 0,
            travelled: 0.0,
            visits: Visits::default(),
            frontier_changes: Vec::new(),
            brief: None,
            guide: Guide::default(),
            advice: Advice::Idle(Idle::NoPose),
        }
    }

    /// Takes the next pose. Returns what it changed, if it was a keyframe.
    pub fn observe(&mut self, pose: Pose, depth: Option<&DepthImage>) -> Option<Keyframe> {
        if !pose.is_usable() {
            return None;
        }
        match self.poses.last() {
            Some(last) if crate::is_cut(last, &pose) => self.cuts += 1,
            last => self.travelled += last.map_or(0.0, |last| f64::from(last.eye.distance(pose.eye))),
        }
        self.poses.push(pose);
        self.grow_to(pose.eye);
        let pose = self.keyframer.admit(pose, self.settings.rate)?;
        if depth.is_some() && matches!(self.knowledge, Knowledge::Trail) {
            self.knowledge = Knowledge::Depth(Box::new(Carving::new(self.settings.voxel)));
        }
        let mut keyframe = match (&mut self.knowledge, depth) {
            (Knowledge::Map(coverage), _) => coverage.look(pose),
            (Knowledge::Depth(carving), Some(depth)) => carving.look(pose, depth),
            _ => Keyframe::blank(pose),
        };
        keyframe.frontier_changes.splice(..0, self.frontier_changes.drain(..));
        self.keyframes.push(pose);
        self.visits.note(&keyframe);
        if let Some((brief, Knowledge::Map(coverage))) = self.brief.as_mut().map(|brief| (brief, &self.knowledge)) {
            brief.note(coverage, &keyframe);
        }
        Some(keyframe)
    }

    fn grow_to(&mut self, eye: Vec3) {
        if let Some(atlas) = self.atlas().filter(|atlas| atlas.is_outgrown_by(eye)) {
            self.adopt(atlas.grown_to(eye, &Progress::default()).expect("nobody can cancel it"));
        }
    }

    /// Takes the result of [`Atlas::grown_to`], for callers who would rather not wait for it in [`Self::observe`].
    pub fn adopt(&mut self, atlas: Atlas) {
        if let Knowledge::Map(coverage) = &mut self.knowledge {
            self.frontier_changes.extend(coverage.adopt(atlas));
            self.brief = self.brief.take().map(|brief| Brief::bind(brief.spec, coverage));
            self.guide.start_over();
        }
    }

    pub fn coverage(&self) -> Option<&Coverage> {
        match &self.knowledge {
            Knowledge::Map(coverage) => Some(coverage),
            _ => None,
        }
    }

    pub fn atlas(&self) -> Option<&Atlas> {
        self.coverage().map(|coverage| &coverage.atlas)
    }

    pub fn poses(&self) -> &[Pose] {
        &self.poses
    }

    pub fn keyframes(&self) -> &[Pose] {
        &self.keyframes
    }

    pub fn figures(&self) -> Figures {
        let figures = match &self.knowledge {
            Knowledge::Map(coverage) => coverage.figures(),
            Knowledge::Depth(carving) => carving.figures(),
            Knowledge::Trail => Figures::default(),
        };
        let (poses, keyframes) = (self.poses.len(), self.keyframes.len());
        Figures { poses, keyframes, cuts: self.cuts, travelled: self.travelled, ..figures }
    }

    /// Every seen cell with its sample, in [`Cell::order`].
    pub fn seen_cells(&self) -> Vec<(Cell, Vec3, Seen)> {
        match &self.knowledge {
            Knowledge::Map(coverage) => {
                let surface = &coverage.atlas.surface;
                let seen = surface.ids().filter(|&id| coverage.seen(id).angles > 0);
                seen.map(|id| (surface.cell(id), surface.sample(id).point, coverage.seen(id))).collect()
            }
            Knowledge::Depth(carving) => {
                let mut cells: Vec<_> = carving.cells.iter().map(|(&cell, &(at, seen))| (cell, at, seen)).collect();
                cells.sort_unstable_by_key(|own| own.0.order());
                cells
            }
            Knowledge::Trail => Vec::new(),
        }
    }

    pub fn regions(&self) -> Vec<Region> {
        self.coverage().map(|coverage| self.visits.regions(coverage)).unwrap_or_default()
    }

    pub fn brief(&self) -> Option<&Brief> {
        self.brief.as_ref()
    }

    /// From now on guidance serves this spec, or none.
    pub fn set_spec(&mut self, spec: Option<CaptureSpec>) -> Result<(), SpecError> {
        // A spec cannot wait for a trail to show where one may stand, so the largest part of the map is taken.
        let unvisited = self.atlas().filter(|atlas| spec.is_some() && atlas.target.cells() == 0);
        if let Some(eye) = unvisited.and_then(|atlas| Some(atlas.eye_above(atlas.standpoints[atlas.start()?].feet))) {
            self.grow_to(eye);
        }
        self.brief = spec.map(|spec| Brief::new(spec, self.coverage().ok_or(SpecError::NoMap)?)).transpose()?;
        self.guide.start_over();
        Ok(())
    }

    pub fn set_strategy(&mut self, strategy: Strategy) {
        if std::mem::replace(&mut self.guide.strategy, strategy) != strategy {
            self.guide.start_over();
        }
    }

    pub(crate) fn restart_guidance(&mut self) {
        self.guide.start_over();
    }

    /// As [`Self::steer`] last left it.
    pub fn advice(&self) -> &Advice {
        &self.advice
    }

    /// Brings the advice up to date with the last pose. False if that takes more effort: call it again.
    pub fn steer(&mut self, effort: Effort) -> bool {
        let from = self.atlas().zip(self.poses.last()).and_then(|(atlas, pose)| atlas.standpoints.locate(pose.eye));
        self.steer_from(from, true, effort)
    }

    pub(crate) fn steer_from(&mut self, from: Option<StandpointId>, is_for_person: bool, effort: Effort) -> bool {
        self.guide.is_for_person = is_for_person;
        let Some(pose) = self.poses.last() else { return true };
        let finished;
        (self.advice, finished) = match (&self.knowledge, from) {
            _ if self.brief.as_ref().is_some_and(Brief::is_met) => (Advice::Idle(Idle::SpecMet), true),
            (Knowledge::Map(coverage), Some(from)) => {
                self.guide.advise(coverage, self.brief.as_ref(), pose, from, effort)
            }
            (Knowledge::Map(_), None) => (Advice::Idle(Idle::NoFloor), true),
            (Knowledge::Depth(carving), _) => {
                let suggestion = carving.way_to_frontier(pose.eye).map(|way| Advice::Go(Suggestion::along(&way)));
                (suggestion.unwrap_or(Advice::Idle(Idle::NoOpening)), true)
            }
            (Knowledge::Trail, _) => (Advice::Idle(Idle::NoMap), true),
        };
        finished
    }
}
