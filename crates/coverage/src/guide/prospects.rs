//! What each standpoint still has to offer. Cells only ever gain angles, so a list is made once and then pruned.

use super::Effort;
use crate::{CellId, Coverage, Directions, Frustum, Pose, spec::Brief, standpoints::StandpointId};
use mapscope_world::ViewAngles;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::LazyLock;

/// 24 MB. Past this the lists are forgotten, to be made again as they are needed.
const MOST_KEPT: usize = 2_000_000;

/// The views tried at each standpoint, level ones first so that they win ties.
pub(super) const VIEWS: [ViewAngles; 24] = {
    let mut views = [ViewAngles { pitch: 0.0, yaw: 0.0 }; 24];
    let mut index = 0;
    while index < views.len() {
        views[index] = ViewAngles { pitch: [0.0, 60.0, -60.0][index / 8], yaw: (index % 8) as f32 * 45.0 };
        index += 1;
    }
    views
};

static FRUSTA: LazyLock<[Frustum; 24]> = LazyLock::new(|| VIEWS.map(|view| Frustum::new(view, Pose::FOV)));

#[derive(Debug, Clone, Copy)]
pub(super) struct Prospect {
    pub cell: CellId,
    pub from: Directions,
    /// A bit for each of [`VIEWS`] that shows it.
    pub views: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Interest {
    Unseen,
    AnyGain,
}

impl Interest {
    #[inline]
    fn wants(self, coverage: &Coverage, brief: Option<&Brief>, cell: CellId) -> bool {
        let enough = if self == Self::Unseen { 1 } else { brief.map_or(3, |brief| brief.spec.min_angles) };
        coverage.seen(cell).angles < coverage.atlas.target.angles(cell).min(enough)
            && brief.is_none_or(|brief| brief.weight(cell) > 0.0)
    }

    #[inline]
    pub fn holds(self, coverage: &Coverage, brief: Option<&Brief>, prospect: &Prospect) -> bool {
        self.wants(coverage, brief, prospect.cell) && coverage.seen(prospect.cell).gain(prospect.from) > 0
    }
}

/// The effort ran out.
#[derive(Debug)]
pub(super) struct Unfinished;

#[derive(Debug, Default)]
pub(super) struct Prospects {
    lists: FxHashMap<(Interest, StandpointId), Vec<Prospect>>,
    kept: usize,
    /// The session's points when the oldest list was made.
    made_at: Option<u64>,
    /// Cells that someone was sent to see and did not. They wait until nothing else is left.
    pub passed_over: FxHashSet<CellId>,
}

impl Prospects {
    /// Only between searches, so that one that is spread over frames always ends.
    pub fn make_room(&mut self) {
        if self.kept > MOST_KEPT {
            self.lists.retain(|_, list| list.len() < 64);
            self.kept = self.lists.values().map(Vec::len).sum();
        }
    }

    /// A direction that adds no angle is pruned, though it may add one after others. True if any may have been.
    pub fn forget_stale(&mut self, coverage: &Coverage) -> bool {
        let stale = self.made_at.is_some_and(|points| points != coverage.points()) || !self.passed_over.is_empty();
        if stale {
            *self = Self::default();
        }
        stale
    }

    pub fn at(
        &mut self,
        coverage: &Coverage,
        brief: Option<&Brief>,
        key @ (interest, standpoint): (Interest, StandpointId),
        effort: &mut Effort,
    ) -> Result<&[Prospect], Unfinished> {
        let list = match self.lists.entry(key) {
            std::collections::hash_map::Entry::Occupied(list) => list.into_mut(),
            std::collections::hash_map::Entry::Vacant(place) => {
                effort.0 = effort.0.checked_sub(1).ok_or(Unfinished)?;
                self.made_at.get_or_insert(coverage.points());
                let list = survey(coverage, brief, interest, standpoint);
                self.kept += list.len();
                place.insert(list)
            }
        };
        self.kept -= list.len();
        list.retain(|prospect| interest.holds(coverage, brief, prospect) && !self.passed_over.contains(&prospect.cell));
        list.shrink_to(list.len() * 2);
        self.kept += list.len();
        Ok(list)
    }
}

fn survey(coverage: &Coverage, brief: Option<&Brief>, interest: Interest, standpoint: StandpointId) -> Vec<Prospect> {
    let (atlas, frusta, mut list) = (&coverage.atlas, &*FRUSTA, Vec::new());
    let Some(eye) = atlas.standpoints[standpoint].eye else { return list };
    let add = |cell| {
        let offset = atlas.surface.sample(cell).point - eye;
        let from = Directions::towards(-offset);
        if coverage.seen(cell).gain(from) > 0 {
            let views = frusta.iter().rfold(0, |views, frustum| views << 1 | u32::from(frustum.contains(offset)));
            list.push(Prospect { cell, from, views });
        }
    };
    atlas.look(eye, None, |cell| interest.wants(coverage, brief, cell), add);
    list
}
