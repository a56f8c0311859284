//! The one shortest-path search behind fields, flow and reachability.

use crate::{AreaIndex, Link, NavMesh, PerArea};

/// Routes within this of each other are equally long.
const TIE: f32 = 0.01;
const LADDER_BIT: u32 = 1 << 31;
const NONE: u32 = u32::MAX;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Label {
    pub distance: f32,
    /// The source's tag, under a bit for ladders, so that the lower rank wins a tie.
    rank: u32,
    /// The neighbour one step nearer the source; the area itself at a source.
    pub via: AreaIndex,
}

impl Label {
    const UNREACHED: Self = Self { distance: f32::INFINITY, rank: NONE, via: AreaIndex(NONE) };

    pub fn tag(&self) -> u32 {
        self.rank & !LADDER_BIT
    }

    pub fn uses_ladder(&self) -> bool {
        self.rank & LADDER_BIT != 0
    }

    #[inline(always)]
    fn beats(&self, other: &Self) -> bool {
        self.distance <= other.distance + TIE && (self.distance < other.distance - TIE || self.rank < other.rank)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Tree(PerArea<Label>);

impl Tree {
    #[inline]
    pub fn get(&self, area: AreaIndex) -> Option<&Label> {
        self.0.get(area.0 as usize).filter(|label| label.rank != NONE)
    }

    pub fn reached(&self) -> PerArea<bool> {
        PerArea(self.0.iter().map(|label| label.rank != NONE).collect())
    }

    pub fn distance(&self, area: AreaIndex) -> Option<f32> {
        self.get(area).map(|label| label.distance)
    }

    /// From `area` to its source, both included; empty if it was not reached.
    pub fn path(&self, area: AreaIndex) -> impl Iterator<Item = AreaIndex> {
        let step = |&own: &AreaIndex| Some(self.0[own].via).filter(|&via| via != own);
        std::iter::successors(self.get(area).map(|_| area), step).take(self.0.len())
    }
}

/// Spreads from `sources` along the links that `links` gives for each area, no further than `cutoff`.
///
/// Ties go to a route without a ladder, then to the source with the lower tag.
pub fn spread<I: Iterator<Item = Link>>(
    mesh: &NavMesh,
    sources: impl IntoIterator<Item = (AreaIndex, u32)>,
    cutoff: f32,
    links: impl Fn(AreaIndex) -> I,
) -> Tree {
    let mut labels = PerArea(vec![Label::UNREACHED; mesh.len()]);
    let mut queue = Buckets::new(mesh);
    for (area, tag) in sources {
        let label = Label { distance: 0.0, rank: tag, via: area };
        if label.beats(&labels[area]) {
            labels[area] = label;
            queue.push(area, 0.0);
        }
    }
    // Areas in one bucket are taken in any order, and one that then improves is simply queued again.
    while let Some((area, queued_at)) = queue.pop() {
        let own = labels[area];
        if own.distance != queued_at {
            continue;
        }
        for link in links(area) {
            let ladder = if link.ladder { LADDER_BIT } else { 0 };
            let label = Label { distance: own.distance + link.cost, rank: own.rank | ladder, via: area };
            if label.beats(&labels[link.area]) && label.distance <= cutoff && labels[link.area].via != link.area {
                labels[link.area] = label;
                queue.push(link.area, label.distance);
            }
        }
    }
    Tree(labels)
}

/// The same with no cutoff, for sources that need not be told apart.
pub fn spread_fully<I: Iterator<Item = Link>>(
    mesh: &NavMesh,
    sources: impl IntoIterator<Item = AreaIndex>,
    links: impl Fn(AreaIndex) -> I,
) -> Tree {
    spread(mesh, sources.into_iter().map(|area| (area, 0)), f32::INFINITY, links)
}

/// Every area that can be walked to from `sources`, with its distance.
pub fn forward(mesh: &NavMesh, sources: impl IntoIterator<Item = AreaIndex>) -> Tree {
    spread_fully(mesh, sources, |area| mesh.links_from(area).iter().copied())
}

/// Every area from which one of `targets` can be walked to.
pub fn backward(mesh: &NavMesh, targets: impl IntoIterator<Item = AreaIndex>) -> Tree {
    spread_fully(mesh, targets, |area| mesh.links_into(area).iter().copied())
}

/// An area's links, whichever way they run.
pub fn both_ways(mesh: &NavMesh, area: AreaIndex) -> impl Iterator<Item = Link> {
    mesh.links_from(area).iter().chain(mesh.links_into(area)).copied()
}

/// Splits the areas that pass `member` into groups joined by links, in order of their first area.
pub fn clusters(mesh: &NavMesh, member: impl Fn(AreaIndex) -> bool) -> Vec<Vec<AreaIndex>> {
    let mut free = mesh.per_area(member);
    let mut clusters = Vec::new();
    for seed in mesh.indices() {
        let mut cluster = Vec::from_iter(std::mem::take(&mut free[seed]).then_some(seed));
        let mut visited = 0;
        while let Some(&area) = cluster.get(visited) {
            cluster
                .extend(both_ways(mesh, area).map(|link| link.area).filter(|&other| std::mem::take(&mut free[other])));
            visited += 1;
        }
        clusters.extend((visited > 0).then_some(cluster));
    }
    clusters
}

/// A queue of areas by rough distance: linked lists in one arena, a list for each stretch.
struct Buckets {
    per_unit: f32,
    heads: Vec<u32>,
    entries: Vec<(AreaIndex, f32, u32)>,
    current: usize,
    /// The list being served. What joins its bucket meanwhile waits for the next round.
    serving: u32,
}

impl Buckets {
    fn new(mesh: &NavMesh) -> Self {
        let per_unit = 3.0 / mesh.typical_cost.max(1.0);
        Self {
            per_unit,
            heads: vec![NONE; 512],
            entries: Vec::with_capacity(mesh.len() * 2),
            current: 0,
            serving: NONE,
        }
    }

    #[inline(always)]
    fn push(&mut self, area: AreaIndex, distance: f32) {
        const MAX_BUCKETS: u32 = 1 << 22;
        let bucket = (((distance * self.per_unit) as u32).min(MAX_BUCKETS) as usize).max(self.current);
        if bucket >= self.heads.len() {
            self.heads.resize(bucket + 256, NONE);
        }
        let next = std::mem::replace(&mut self.heads[bucket], self.entries.len() as u32);
        self.entries.push((area, distance, next));
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<(AreaIndex, f32)> {
        while self.serving == NONE {
            self.serving = std::mem::replace(self.heads.get_mut(self.current)?, NONE);
            self.current += usize::from(self.serving == NONE);
        }
        let (area, distance, next) = self.entries[self.serving as usize];
        self.serving = next;
        Some((area, distance))
    }
}
