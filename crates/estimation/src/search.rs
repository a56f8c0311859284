//! A wide search for the eye and the scale of a picture whose view is known.

use crate::{
    align::{share, spread},
    cells::Known,
    equations::{Equations, trust},
    expected::Expected,
    footing::Footing,
    movement::bearing,
    picture::Placed,
    views::{Agreement, View},
};
use glam::Vec3;
use mapscope_coverage::Facing;

const PROBES_A_FACING: usize = 32;
/// So many probes on surfaces that face along an axis settle the eye along it.
const FIRM_HOLD: f32 = 4.0;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Found {
    pub eye: Vec3,
    pub scale: f32,
    pub cost: f32,
    pub agreement: Agreement,
}

/// A straightened picture at a scale of 1.
pub(crate) struct Search<'a> {
    pub view: &'a View,
    pub cells: Known<'a>,
    pub others: &'a [&'a View],
    pub expected: &'a Expected,
    /// Offsets and normals, from [`probes`].
    pub probes: &'a [(Vec3, Vec3)],
    /// With its patch's offset.
    pub footing: Option<(Footing, Vec3)>,
    /// If it is known already.
    pub scale: Option<f32>,
}

/// Some patches of each facing, so that a small wall has as much say as a large floor.
pub(crate) fn probes(placed: &[Placed]) -> Vec<(Vec3, Vec3)> {
    let mut facings: [Vec<_>; 6] = Default::default();
    placed.iter().for_each(|own| facings[Facing::of(own.normal()) as usize].push((own.offset, own.normal())));
    facings.iter().flat_map(|own| own.iter().copied().step_by(own.len().div_ceil(PROBES_A_FACING).max(1))).collect()
}

impl Search<'_> {
    /// Adds where the picture settles from each start, and leaves the best first. It adds none if nothing gives the
    /// picture a scale.
    pub fn run(&self, starts: &[Vec3], reach: f32, found: &mut Vec<Found>) {
        let by_floor = self.scale.or(self.by_floor());
        // The inputs may be right, or the player may not have moved at all.
        let exact = [self.expected.eye, self.expected.way[0]].map(|own| (own, self.expected.narrow));
        let exact = exact.into_iter().take(if found.is_empty() { 2 } else { 0 });
        for (eye, grip) in exact.chain(starts.iter().map(|&own| (own, self.expected.wide))) {
            let mut scales = Vec::from_iter(by_floor);
            for scale in
                self.scale.is_none().then(|| self.view.at(eye, 0.0).scales_from(self.others)).into_iter().flatten()
            {
                scales.extend(scales.iter().all(|own| (own - scale).abs() > 0.08).then_some(scale));
            }
            for scale in scales {
                let (eye, scale) = self.settle(eye, scale, reach, grip);
                if found.iter().all(|own| own.eye.distance(eye) > 1.0 || (own.scale - scale).abs() > 0.01) {
                    found.push(self.judged(eye, scale));
                }
            }
        }
        found.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    }

    /// The scale that puts the eye at standing height.
    pub fn by_floor(&self) -> Option<f32> {
        self.footing.map(|(footing, offset)| footing.scale(offset)).filter(|own| own.is_finite())
    }

    fn settle(&self, mut eye: Vec3, mut scale: f32, reach: f32, grip: Vec3) -> (Vec3, f32) {
        let expected = Expected { rest: eye, grip, ..*self.expected };
        for (slack, is_settled) in [(reach, false), (reach * 0.6, false), (12.0, false), (6.0, false), (4.0, true)] {
            let (size, mut equations) = (libm::expf(scale), Equations::<4>::NONE);
            for &(offset, normal) in self.probes {
                let offset = offset * size;
                if let Some((cell, height)) = self.cells.nearest(eye + offset, normal) {
                    let variance = cell.variance + spread(offset, normal) + (0.015 * offset.dot(normal)).powi(2);
                    let weight = trust(height, slack * slack + 4.0 * variance) / (variance + slack * slack * 0.05);
                    let rates = cell.normal.extend(cell.normal.dot(offset)).to_array();
                    equations.add(&rates, height, weight * share(PROBES_A_FACING as f32 / 2.0));
                }
            }
            expected.hold(&mut equations, eye, self.cells, is_settled);
            match self.scale {
                Some(known) => equations.hold(3, scale - known, 0.02_f32.powi(-2)),
                None => equations.hold(3, 0.0, 25.0),
            }
            if let Some((footing, offset)) = self.footing {
                let (error, weight) = footing.wish(offset * size);
                equations.add(&[0.0, 0.0, 0.0, offset.dot(footing.normal) * size], error, weight);
            }
            let Some(step) = equations.step() else { break };
            (eye, scale) = (eye + Vec3::from_slice(&step), scale + step[3].clamp(-0.3, 0.3));
        }
        (eye, scale)
    }

    /// Along each axis that no surface holds, moves to where outlines fit best. Returns how free it still is along each.
    pub fn polish(&self, found: &mut Found) -> Vec3 {
        let matches: Vec<_> = self.matches(found.eye, libm::expf(found.scale)).collect();
        Vec3::from(Vec3::AXES.map(|axis| {
            if hold(&matches, axis) > FIRM_HOLD {
                return f32::INFINITY;
            }
            for step in [64.0, 32.0, 16.0, 8.0].into_iter().flat_map(|own| [own, -own]) {
                let tried = self.judged(found.eye + axis * step, found.scale);
                *found = if tried.cost < found.cost { tried } else { *found };
            }
            let is_worse = |step: f32| {
                let moved = self.view.at(found.eye + axis * step, found.scale).agreement(self.others, 1);
                moved.conflicting > found.agreement.conflicting * 1.5 + 5.0
            };
            [16.0, 32.0, 64.0].into_iter().find(|&step| is_worse(step) && is_worse(-step)).unwrap_or(f32::INFINITY)
        }))
    }

    /// Each probe's normal, and how well it lies on a cell.
    fn matches(&self, eye: Vec3, size: f32) -> impl Iterator<Item = (Vec3, f32)> {
        self.probes
            .iter()
            .filter_map(move |&(offset, normal)| Some((normal, self.cells.under(eye, offset * size, normal)?.1)))
    }

    /// How many probes keep the picture from sliding the way that it slides most easily.
    pub fn least_hold(&self, found: &Found) -> f32 {
        least_hold(&self.matches(found.eye, libm::expf(found.scale)).collect::<Vec<_>>())
    }

    /// The same, if all of it lay on cells.
    pub fn richness(&self) -> f32 {
        least_hold(&self.probes.iter().map(|&(_, normal)| (normal, 1.0)).collect::<Vec<_>>())
    }

    fn judged(&self, eye: Vec3, scale: f32) -> Found {
        let (agreement, size) = (self.view.at(eye, scale).agreement(self.others, 1), libm::expf(scale));
        let mut facings = [0.0; 6];
        self.matches(eye, size).for_each(|(normal, fit)| facings[Facing::of(normal) as usize] += fit);
        let matched: f32 = facings.iter().map(|own| own / (own + 8.0)).sum();
        let standing = self.footing.map_or(0.0, |(own, offset)| own.fit(offset * size));
        let on_floor = self
            .cells
            .clearance(eye - Vec3::Z * self.expected.eye_height)
            .map_or(0.5, |(_, clearance)| trust(clearance, 100.0));
        // A picture shrunk to nothing conflicts with nothing, but a body keeps surfaces away from the eye.
        let cramped = self.probes.iter().filter(|own| own.0.length() * size < 14.0).count() as f32
            / self.probes.len().max(1) as f32;
        let sunk = self.footing.map_or(0.0, |(own, offset)| own.sinking(offset * size));
        // The weights turn each into something like a negative log-likelihood, and were fitted on rehearsals.
        let cost = 60.0 * cramped
            + 12.0 * sunk
            + self.expected.cost(eye)
            + 10.0 * libm::log1pf(agreement.conflict() / 0.03)
            + 20.0 * self.expected.strayed(eye) * trust(agreement.agreeing, 80.0 * 80.0)
            - 2.0 * libm::log1pf(agreement.agreeing / 100.0)
            - 4.0 * matched
            - 2.0 * (standing + on_floor);
        Found { eye, scale, cost, agreement }
    }
}

fn hold(normals: &[(Vec3, f32)], way: Vec3) -> f32 {
    normals.iter().map(|(normal, weight)| weight * normal.dot(way).powi(2)).sum()
}

fn least_hold(normals: &[(Vec3, f32)]) -> f32 {
    let ways = (0..12).map(|step| bearing(step as f32 * 15.0).extend(0.0));
    ways.chain([Vec3::Z]).map(|way| hold(normals, way)).fold(f32::INFINITY, f32::min)
}
