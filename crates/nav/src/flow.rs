//! Flow: how far along the survivors' route each area lies.

use crate::{
    AreaIndex, Link, NavMesh, PerArea,
    ends::{EndBasis, Ends},
    search::{Tree, both_ways, spread},
    walking::survivor_routes,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FlowBasis {
    /// Read from a server's export, or fixed by the map.
    Given,
    Computed {
        start: EndBasis,
        goal: EndBasis,
    },
}

impl std::fmt::Display for FlowBasis {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Given => write!(formatter, "as given with the nav"),
            Self::Computed { start, goal } => write!(formatter, "computed, from {start} to {goal}"),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Flow {
    pub basis: FlowBasis,
    /// The flow at the goal.
    pub max: f32,
    /// Each area's own flow; `None` where it is cut off from the start. Above `max` it is not valid.
    pub raw: PerArea<Option<f32>>,
    /// From the start to the goal.
    pub route: Vec<AreaIndex>,
}

impl Flow {
    pub fn compute(mesh: &NavMesh, ends: &Ends) -> Self {
        let tree = survivor_routes(mesh, ends.start.map(|(area, _)| area));
        let raw = true_lengths(mesh, &tree);
        let (goal, goal_basis) = ends.choose_goal(&tree, &raw);
        let mut route: Vec<_> = goal.into_iter().flat_map(|goal| tree.path(goal)).collect();
        route.reverse();
        Self {
            basis: FlowBasis::Computed {
                start: ends.start.map_or(EndBasis::Guess, |(_, basis)| basis),
                goal: goal_basis,
            },
            max: goal.and_then(|goal| raw[goal]).unwrap_or(0.0),
            raw,
            route,
        }
    }

    pub fn given(mesh: &NavMesh, raw: PerArea<Option<f32>>, max: f32) -> Self {
        let with_flow = || mesh.indices().filter_map(|area| Some((raw[area]?, area)));
        let by_flow = |a: &(f32, AreaIndex), b: &(f32, AreaIndex)| a.0.total_cmp(&b.0);
        // Of several equally far back or ahead, the middle one keeps the route off the walls.
        let middle_of = |end: Option<(f32, AreaIndex)>| {
            let equal: Vec<_> = with_flow().filter(|own| Some(own.0) == end.map(|end| end.0)).collect();
            equal.get(equal.len() / 2).map(|&(_, area)| area)
        };
        let (start, goal) = (middle_of(with_flow().min_by(by_flow)), middle_of(with_flow().max_by(by_flow)));
        let tree = survivor_routes(mesh, start);
        let furthest =
            || with_flow().filter(|&(_, area)| tree.get(area).is_some()).max_by(by_flow).map(|(_, area)| area);
        let goal = goal.filter(|&goal| tree.get(goal).is_some()).or_else(furthest);
        let mut route: Vec<_> = goal.into_iter().flat_map(|goal| tree.path(goal)).collect();
        route.reverse();
        Self { basis: FlowBasis::Given, max, raw, route }
    }

    /// An area's own flow, if it lies between 0 and `max`.
    pub fn valid(&self, area: AreaIndex) -> Option<f32> {
        self.raw[area].filter(|&flow| flow <= self.max)
    }

    pub fn percent(&self, flow: f32) -> f32 {
        if self.max > 0.0 { 100.0 * flow / self.max } else { 0.0 }
    }

    /// Each area's valid flow, or else that of the closest area that has one, up to `radius` away over any links.
    pub fn borrowed(&self, mesh: &NavMesh, radius: f32) -> PerArea<Option<f32>> {
        let lenders = mesh.indices().filter(|&area| self.valid(area).is_some()).map(|area| (area, area.0));
        let tree =
            spread(mesh, lenders, radius, |area| both_ways(mesh, area).map(|link| Link { ladder: false, ..link }));
        mesh.per_area(|area| self.valid(AreaIndex(tree.get(area)?.tag())))
    }

    /// The areas that survivors cannot get to from the start.
    pub fn cut_off(&self, mesh: &NavMesh) -> impl Iterator<Item = AreaIndex> {
        mesh.indices().filter(|&area| self.raw[area].is_none())
    }

    /// The place on the route whose flow is nearest to a share of `max`.
    pub fn route_index_at(&self, percent: f32) -> Option<usize> {
        let miss =
            |&index: &usize| (self.raw[self.route[index]].unwrap_or(f32::MAX) - self.max * percent / 100.0).abs();
        (0..self.route.len()).min_by(|a, b| miss(a).total_cmp(&miss(b)))
    }
}

/// The length of each route in `tree`, without the prices that chose it.
fn true_lengths(mesh: &NavMesh, tree: &Tree) -> PerArea<Option<f32>> {
    let mut lengths = mesh.per_area(|_| None);
    for area in mesh.indices() {
        let unmeasured: Vec<_> = tree.path(area).take_while(|&own| lengths[own].is_none()).collect();
        for &own in unmeasured.iter().rev() {
            let via = tree.get(own).map_or(own, |label| label.via);
            lengths[own] = Some(lengths[via].unwrap_or(0.0) + mesh[via].centre.distance(mesh[own].centre));
        }
    }
    lengths
}
