//! Picks a view: the nearest that shows what lies past a frontier, or the best for the walk it takes.

use super::{
    ARRIVED, Effort, Need, Strategy,
    prospects::{Interest, Prospect, Prospects, Unfinished, VIEWS},
    score, takes_over,
};
use crate::{
    CellId, Coverage, Pose,
    sight::in_range,
    spec::Brief,
    standpoints::{Routes, StandpointId},
};
use mapscope_world::Aabb;
use rustc_hash::{FxHashMap, FxHashSet};
use std::{cell::LazyCell, cmp::Reverse};

const MOST_CANDIDATES: usize = 64;
/// This many of the candidates are simply the nearest. The rest are spread more thinly the further they are.
const CLOSE_CANDIDATES: usize = 16;
const LARGE_CLUSTER: usize = 4;
/// New cells in one view that make it worth a person's while. Stopping for a poster's edge is not.
const WORTHWHILE: f32 = 128.0;
/// In units: this much further than the nearest such view, a better one is still taken.
const A_FEW_STEPS: f32 = 384.0;
/// How many standpoints are tried for such a view, once a lesser one has been found.
const MOST_TRIED: usize = 1000;
/// Turning on the spot takes no walk and loses no other view, so it wins over places that offer up to this much more.
const TURNING_BONUS: f32 = 3.5;

#[derive(Debug)]
pub(super) struct Choice {
    pub standpoint: StandpointId,
    /// An index into [`VIEWS`].
    pub view: usize,
    pub distance: f32,
    pub need: Need,
    interest: Interest,
    promised: Vec<Prospect>,
    gain: f32,
    first_gain: f32,
}

#[inline]
fn gain_of(coverage: &Coverage, brief: Option<&Brief>, prospect: &Prospect) -> f32 {
    coverage.seen(prospect.cell).gain(prospect.from) as f32 * brief.map_or(1.0, |brief| brief.weight(prospect.cell))
}

impl Choice {
    /// Takes off what has been seen meanwhile. `None` once it is spent.
    pub fn refresh(&mut self, coverage: &Coverage, brief: Option<&Brief>) -> Option<()> {
        self.promised.retain(|prospect| self.interest.holds(coverage, brief, prospect));
        self.gain = self.promised.iter().map(|prospect| gain_of(coverage, brief, prospect)).sum();
        let unseen = self.promised.iter().filter(|prospect| coverage.seen(prospect.cell).angles == 0).count();
        self.need = if unseen * 2 >= self.promised.len() { Need::NewGround } else { Need::AnotherAngle };
        (!self.promised.is_empty()).then_some(())
    }

    /// Most of what it promised has been seen on the way.
    pub fn has_dwindled(&self) -> bool {
        self.gain < self.first_gain * 0.3
    }

    /// By straight line.
    pub fn is_at_hand(&self, coverage: &Coverage, pose: &Pose) -> bool {
        coverage.atlas.standpoints[self.standpoint].eye.is_some_and(|eye| eye.distance(pose.eye) <= ARRIVED)
    }

    /// And with no wall between.
    pub fn is_reached(&self, coverage: &Coverage, pose: &Pose) -> bool {
        self.is_at_hand(coverage, pose) && self.distance < 2.0 * ARRIVED
    }

    pub fn cells(&self) -> impl Iterator<Item = CellId> {
        self.promised.iter().map(|prospect| prospect.cell)
    }

    pub fn beats(&self, current: &Self, is_for_person: bool) -> bool {
        match (self.interest, current.interest) {
            (Interest::Unseen, Interest::Unseen) if !is_for_person => self.distance < current.distance * 0.8,
            (own, other) if own == other => {
                takes_over(score(self.gain, self.distance), score(current.gain, current.distance))
            }
            (interest, _) => interest == Interest::Unseen,
        }
    }
}

pub(super) struct Planner<'a> {
    pub coverage: &'a Coverage,
    pub brief: Option<&'a Brief>,
    pub routes: &'a Routes,
    pub shelved: &'a FxHashSet<StandpointId>,
    pub prospects: &'a mut Prospects,
    pub effort: Effort,
    /// A person wants large gaps first, even past a one-way step. The walker has time, and cannot start again.
    pub is_for_person: bool,
}

impl Planner<'_> {
    /// Each part of the map is finished before a one-way step leaves it, and dead ends come last.
    pub fn choose(mut self, strategy: Strategy) -> Result<Option<Choice>, Unfinished> {
        let points = &self.coverage.atlas.standpoints;
        let mut order: Vec<_> = self.routes.order.iter().copied().filter(|id| !self.shelved.contains(id)).collect();
        order.sort_by_key(|&id| (Reverse(points.prospects_from(id)), points[id].part));
        let parts = || order.chunk_by(|&a, &b| points[a].part == points[b].part);
        if self.is_for_person
            && strategy == Strategy::Nearest
            && let Some(choice) = self.nearest_for_person(parts())?
        {
            self.prospects.make_room();
            return Ok(Some(choice));
        }
        loop {
            for part in parts() {
                let nearest = if strategy == Strategy::Nearest { self.nearest(part)? } else { None };
                if let Some(choice) = nearest.map_or_else(|| self.next_best_view(part), |choice| Ok(Some(choice)))? {
                    self.prospects.make_room();
                    return Ok(Some(choice));
                }
            }
            if !self.prospects.forget_stale(self.coverage) {
                return Ok(None);
            }
        }
    }

    fn nearest(&mut self, standpoints: &[StandpointId]) -> Result<Option<Choice>, Unfinished> {
        let coverage = self.coverage;
        let (mut clusters, mut small) = (FxHashMap::default(), None);
        for id in near_the_frontier(coverage, standpoints) {
            let list = self.prospects.at(coverage, None, (Interest::Unseen, id), &mut self.effort)?;
            for &Prospect { cell, views, .. } in list {
                let cluster = *clusters.entry(cell).or_insert_with(|| cluster_beside(coverage, cell));
                if cluster >= LARGE_CLUSTER {
                    return self.choice_at(id, Interest::Unseen, views);
                } else if cluster > 0 {
                    small.get_or_insert((id, views));
                }
            }
        }
        small.map_or(Ok(None), |(id, views)| self.choice_at(id, Interest::Unseen, views))
    }

    /// The best of the nearest worthwhile views in the first part that has any, or else the most new cells for the walk.
    fn nearest_for_person<'a>(
        &mut self,
        parts: impl Iterator<Item = &'a [StandpointId]>,
    ) -> Result<Option<Choice>, Unfinished> {
        let (coverage, mut lesser) = (self.coverage, None);
        for part in parts {
            let (mut best, mut reach) = (None, f32::INFINITY);
            for (tried, id) in near_the_frontier(coverage, part).enumerate() {
                let distance = self.routes.distance(id).unwrap_or(0.0);
                if distance > reach || (tried > MOST_TRIED && best.is_some()) {
                    break;
                }
                let list = self.prospects.at(coverage, None, (Interest::Unseen, id), &mut self.effort)?;
                let Some((_, gain)) = best_view(coverage, None, list, u32::MAX) else { continue };
                let own = (gain >= WORTHWHILE, score(gain, distance));
                reach = if own.0 { reach.min(distance + A_FEW_STEPS) } else { reach };
                best = best.filter(|&(_, best)| best >= own).or(Some((id, own)));
            }
            if let Some((id, (true, _))) = best {
                return self.choice_at(id, Interest::Unseen, u32::MAX);
            }
            lesser = lesser.or(best);
        }
        lesser.map_or(Ok(None), |(id, _)| self.choice_at(id, Interest::Unseen, u32::MAX))
    }

    fn next_best_view(&mut self, standpoints: &[StandpointId]) -> Result<Option<Choice>, Unfinished> {
        let (mut best, mut candidates): (Option<(StandpointId, f32)>, _) = (None, 0);
        for &id in standpoints {
            let distance = self.routes.distance(id).unwrap_or(0.0);
            let rank = [512.0, 1536.0].iter().filter(|&&limit| distance > limit).count() as u8 + 1;
            if candidates == MOST_CANDIDATES {
                break;
            } else if candidates >= CLOSE_CANDIDATES && self.coverage.atlas.standpoints[id].rank < rank {
                continue;
            }
            let list = self.prospects.at(self.coverage, self.brief, (Interest::AnyGain, id), &mut self.effort)?;
            if let Some((_, gain)) = best_view(self.coverage, self.brief, list, u32::MAX) {
                candidates += 1;
                let own = score(gain, distance) * if distance == 0.0 { TURNING_BONUS } else { 1.0 };
                best = best.filter(|&(_, best)| best >= own).or(Some((id, own)));
            }
        }
        best.map_or(Ok(None), |(id, _)| self.choice_at(id, Interest::AnyGain, u32::MAX))
    }

    fn choice_at(&mut self, id: StandpointId, interest: Interest, views: u32) -> Result<Option<Choice>, Unfinished> {
        let (coverage, brief) = (self.coverage, self.brief);
        let list = self.prospects.at(coverage, brief, (interest, id), &mut self.effort)?;
        let Some((view, gain)) = best_view(coverage, brief, list, views) else { return Ok(None) };
        let promised = list.iter().copied().filter(|prospect| prospect.views >> view & 1 != 0).collect();
        let distance = self.routes.distance(id).unwrap_or(0.0);
        let mut choice = Choice {
            standpoint: id,
            view,
            distance,
            need: Need::NewGround,
            interest,
            promised,
            gain,
            first_gain: gain,
        };
        Ok(choice.refresh(coverage, brief).map(|()| choice))
    }
}

/// A search that goes far would otherwise look round from every standpoint of the map.
fn near_the_frontier(coverage: &Coverage, standpoints: &[StandpointId]) -> impl Iterator<Item = StandpointId> {
    let frontier = LazyCell::new(|| coverage.around_frontier());
    let may_see_it = move |&(tried, id): &(usize, StandpointId)| {
        let eye = coverage.atlas.standpoints[id].eye.map(|eye| Aabb { min: eye, max: eye });
        tried <= MOST_CANDIDATES || eye.is_some_and(|eye| frontier.iter().any(|&own| in_range(own, eye)))
    };
    standpoints.iter().copied().enumerate().filter(may_see_it).map(|(_, id)| id)
}

/// Which of the `allowed` views gains most, and how much.
fn best_view(coverage: &Coverage, brief: Option<&Brief>, list: &[Prospect], allowed: u32) -> Option<(usize, f32)> {
    let mut gains = [0.0; VIEWS.len()];
    for prospect in list {
        let (gain, mut views) = (gain_of(coverage, brief, prospect), prospect.views & allowed);
        while views != 0 {
            gains[views.trailing_zeros() as usize] += gain;
            views &= views - 1;
        }
    }
    gains.into_iter().enumerate().rev().filter(|&(_, gain)| gain > 0.0).max_by(|a, b| a.1.total_cmp(&b.1))
}

/// The size of the largest cluster of frontier cells beside an unseen one, counted no further than matters.
fn cluster_beside(coverage: &Coverage, unseen: CellId) -> usize {
    let atlas = &coverage.atlas;
    let frontier_around = |cell| atlas.surface.touching(cell).filter(|&other| coverage.is_frontier(other));
    let mut largest = 0;
    for seed in frontier_around(unseen).filter(|&seed| atlas.joins(seed, unseen)) {
        let (mut cluster, mut visited) = (vec![seed], 0);
        while let Some(&cell) = cluster.get(visited).filter(|_| cluster.len() < LARGE_CLUSTER) {
            let fresh: Vec<_> = frontier_around(cell).filter(|other| !cluster.contains(other)).collect();
            cluster.extend(fresh);
            visited += 1;
        }
        largest = largest.max(cluster.len());
        if largest >= LARGE_CLUSTER {
            break;
        }
    }
    largest
}
