//! Finds a picture's pose, its scale and the warp of its depths, all at once.
//!
//! Three things hold them: surfaces are mostly level, upright or along the grid; they lie on the cells seen so far;
//! and the player is near where the inputs lead, with the eye at standing height.

use crate::{
    cells::Known,
    equations::{Equations, trust},
    expected::Expected,
    flatness::Flatness,
    footing::Footing,
    movement::bearing,
    picture::{Patch, Picture, Placed},
    warp::{KNOTS, Stencil, TILE_COUNT, Warp},
};
use glam::{Vec2, Vec3};
use mapscope_coverage::Facing;
use mapscope_world::ViewAngles;

/// The unknowns are the eye, the scale, yaw and pitch in radians, the offset, and then the knots.
const SCALE: usize = 3;
const YAW: usize = 4;
const PITCH: usize = 5;
const OFFSET: usize = 6;
const POSE: usize = 7;
const UNKNOWNS: usize = POSE + KNOTS;
/// Those that one tile depends on, padded to whole vectors.
const OF_TILE: usize = 24;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Fit {
    pub eye: Vec3,
    pub view: ViewAngles,
    /// The logarithm of the picture's middle depth.
    pub scale: f32,
    pub warp: Warp,
    /// For each [`Rule`], from 0 to 1: how far the picture is taken to obey it.
    pub faith: [f32; RULES],
}

const RULES: usize = 4;

/// Why a part of a normal should be zero. Hills and round rooms nearly obey these, and must not be forced to.
#[derive(Debug, Clone, Copy)]
enum Rule {
    FloorsAreLevel,
    CeilingsAreLevel,
    WallsAreUpright,
    WallsFollowTheGrid,
}

impl Rule {
    #[inline]
    fn of(axis: Vec3, inward: Vec3) -> Self {
        match (inward.z * inward.z > 0.5 * inward.length_squared(), axis.z != 0.0) {
            (true, _) if inward.z < 0.0 => Self::FloorsAreLevel,
            (true, _) => Self::CeilingsAreLevel,
            (false, true) => Self::WallsAreUpright,
            (false, false) => Self::WallsFollowTheGrid,
        }
    }
}

/// Variances.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Doubt {
    pub eye: Vec3,
    /// Yaw and pitch, in degrees.
    pub view: Vec2,
    /// Of the logarithm of depth.
    pub tiles: [f32; TILE_COUNT],
}

pub(crate) struct Alignment<'a> {
    pub picture: &'a Picture,
    pub flatness: &'a Flatness,
    pub view: ViewAngles,
    pub view_variance: Vec2,
    /// The yaw of the grid.
    pub grid: Option<f32>,
}

/// What holds the eye and the scale.
pub(crate) struct Anchors<'a> {
    pub cells: Known<'a>,
    pub expected: &'a Expected,
    pub footing: Option<Footing>,
}

impl Fit {
    pub fn placed(&self, picture: &Picture) -> Vec<Placed> {
        let (basis, size) = (self.view.basis(), libm::expf(self.scale));
        picture.patches.iter().map(|patch| picture.placed(patch, &basis, size, &self.warp)).collect()
    }
}

impl Alignment<'_> {
    /// Finds the view and the warp from the picture alone.
    pub fn straighten(&self) -> Fit {
        let solved = |faith| {
            let mut fit = Fit { eye: Vec3::ZERO, view: self.view, scale: 0.0, warp: self.flatness.warp, faith };
            let first = 0.08 + 2.0 * self.view_variance.max_element().sqrt().to_radians();
            let wider = [0.5, 0.35, 0.22].into_iter().filter(|_| self.picture.has_offset);
            for slack in wider.chain([first, first * 0.5, 0.035]) {
                self.improve(&mut fit, slack, None);
            }
            fit
        };
        let hopeful = solved([1.0; RULES]);
        let crisp = self.crispness(&hopeful);
        let mut faith = crisp.map(|own| f32::from(own > 0.5));
        faith[Rule::WallsFollowTheGrid as usize] *= f32::from(!self.is_turned_too_far(&hopeful));
        if faith == hopeful.faith { hopeful } else { solved(faith) }
    }

    /// Further than lost mouse counts can explain.
    pub fn is_turned_too_far(&self, fit: &Fit) -> bool {
        (fit.view.yaw - self.view.yaw).powi(2) > self.view_variance.x * 9.0 + 2.0
    }

    /// For each rule, the share of the patches that come near obeying it which do so exactly.
    fn crispness(&self, fit: &Fit) -> [f32; RULES] {
        let (mut near, mut exact, axes) = ([1.0; RULES], [1.0; RULES], self.axes());
        for Placed { inward, .. } in fit.placed(self.picture) {
            for axis in axes.clone() {
                let (rule, error) = (Rule::of(axis, inward) as usize, axis.dot(inward).abs());
                near[rule] += f32::from(error < 0.2 * inward.length());
                exact[rule] += f32::from(error < 0.012 + self.flatness.slope_noise() * 1.5);
            }
        }
        std::array::from_fn(|rule| exact[rule] / near[rule])
    }

    pub fn refine(&self, fit: &mut Fit, anchors: &Anchors) -> Option<Doubt> {
        self.improve(fit, 0.04, Some((anchors, 8.0)));
        self.improve(fit, 0.02, Some((anchors, 4.0)));
        let factor = self.improve(fit, 0.02, Some((anchors, 2.0))).factored()?;
        let of_tile = |tile| {
            let (mut rates, mut weights) = ([0.0; 16], [0.0; UNKNOWNS]);
            Stencil::middle_of(tile).rates(1.0, Vec2::ZERO, Vec3::ZERO, &mut rates);
            Stencil::knots(tile).into_iter().zip(rates).for_each(|(knot, rate)| weights[POSE + knot] = rate);
            weights[SCALE] = 1.0;
            factor.variance(&weights)
        };
        Some(Doubt {
            eye: Vec3::from([0, 1, 2].map(|axis| factor.variance_of(axis))),
            view: Vec2::from([YAW, PITCH].map(|angle| factor.variance_of(angle).to_degrees().to_degrees())),
            tiles: std::array::from_fn(of_tile),
        })
    }

    /// How many of the patches' normals are square to an axis.
    pub fn squareness(&self, fit: &Fit) -> f32 {
        let square = |own: &Placed| self.axes().map(|axis| trust(axis.dot(own.normal()), 0.001)).sum::<f32>();
        fit.placed(self.picture).iter().map(square).sum()
    }

    fn axes(&self) -> impl Iterator<Item = Vec3> + Clone {
        let level = self.grid.map(bearing).map(|along| [along.extend(0.0), along.perp().extend(0.0)]);
        level.into_iter().flatten().chain([Vec3::Z])
    }

    /// One step of Gauss and Newton's method. The slacks are how far off a slope, and a distance, may still be.
    fn improve(&self, fit: &mut Fit, slack: f32, anchors: Option<(&Anchors, f32)>) -> Equations<UNKNOWNS> {
        let (placed, mut tiles) = (fit.placed(self.picture), vec![Equations::<OF_TILE>::NONE; TILE_COUNT]);
        self.square_up(fit, &placed, slack, &mut tiles);
        let mut all = Equations::<UNKNOWNS>::NONE;
        match anchors {
            Some((anchors, slack)) => {
                self.lay_on_cells(fit, &placed, anchors, slack, &mut tiles);
                anchors.expected.hold(&mut all, fit.eye, anchors.cells, true);
                all.hold(SCALE, 0.0, 1.0);
            }
            None => (0..=SCALE).for_each(|unknown| all.hold(unknown, 0.0, 1.0)),
        }
        for (tile, equations) in tiles.iter().enumerate() {
            let knots = Stencil::knots(tile).map(|knot| POSE + knot);
            all.absorb(equations, &(0..POSE).chain(knots).collect::<Vec<_>>());
        }
        let weights = self.view_variance.recip() * 1_f32.to_degrees().powi(2);
        all.hold(YAW, (fit.view.yaw - self.view.yaw).to_radians(), weights.x);
        all.hold(PITCH, (fit.view.pitch - self.view.pitch).to_radians(), weights.y);
        all.hold(OFFSET, fit.warp.offset, if self.picture.has_offset { 0.2_f32.powi(-2) } else { 1e12 });
        let moved: [f32; KNOTS] = std::array::from_fn(|knot| fit.warp.knots[knot] - self.flatness.warp.knots[knot]);
        for (knot, row) in self.flatness.equations.matrix.iter().enumerate() {
            all.gradient[POSE + knot] += row.iter().zip(moved).map(|(a, b)| a * b).sum::<f32>();
            all.matrix[POSE + knot][POSE..].iter_mut().zip(row).for_each(|(entry, stiffness)| *entry += stiffness);
        }
        if let Some(step) = all.step() {
            fit.eye += Vec3::from_slice(&step);
            fit.scale += step[SCALE].clamp(-0.3, 0.3);
            fit.warp.offset += step[OFFSET].clamp(-0.2, 0.2) * f32::from(self.picture.has_offset);
            fit.view.yaw += step[YAW].to_degrees();
            fit.view.pitch += step[PITCH].to_degrees();
            fit.warp.adjust(&step[POSE..]);
        }
        all
    }

    /// Each part of a normal that is nearly zero is wished to be zero.
    fn square_up(&self, fit: &Fit, placed: &[Placed], slack: f32, tiles: &mut [Equations<OF_TILE>]) {
        let (basis, axes, noise) = (fit.view.basis(), self.axes(), self.flatness.slope_noise());
        let slack = slack + 2.0 * noise;
        for (patch, &Placed { inward, by_warp, by_offset, .. }) in self.picture.patches.iter().zip(placed) {
            let squared = inward.length_squared();
            for axis in axes.clone() {
                let error = axis.dot(inward);
                let trust = trust(error, slack * slack * (1.0 + 0.1 * squared));
                let trust = trust * fit.faith[Rule::of(axis, inward) as usize];
                if trust > 0.02 && error * error < 0.25 * squared {
                    let (local, mut rates) = (basis.transpose() * axis, [0.0; OF_TILE]);
                    let slope = (Vec2::new(local.y, local.z) - patch.side * local.x) / (2.0 * self.picture.spread);
                    patch.stencil.rates(0.0, slope * by_warp, Vec3::ZERO, &mut rates[POSE..POSE + 16]);
                    rates[OFFSET] = (error - local.x) * by_offset;
                    (rates[YAW], rates[PITCH]) =
                        (axis.dot(Vec3::Z.cross(inward)), axis.dot(basis.y_axis.cross(inward)));
                    let variance = (0.03 + 2.0 * noise).powi(2) + 0.03_f32.powi(2) * squared;
                    tiles[patch.stencil.tile].add(&rates, error, trust / variance);
                }
            }
        }
    }

    fn lay_on_cells(
        &self,
        fit: &Fit,
        placed: &[Placed],
        anchors: &Anchors,
        slack: f32,
        tiles: &mut [Equations<OF_TILE>],
    ) {
        let left = fit.view.basis().y_axis;
        let rates = |patch: &Patch, &Placed { offset, by_warp, by_offset, .. }: &Placed, normal: Vec3| {
            let mut rates = [0.0; OF_TILE];
            (rates[SCALE], rates[OFFSET]) = (normal.dot(offset), normal.dot(offset) * by_offset);
            (rates[YAW], rates[PITCH]) = (normal.dot(Vec3::Z.cross(offset)), normal.dot(left.cross(offset)));
            patch.stencil.rates(normal.dot(offset) * by_warp, Vec2::ZERO, Vec3::ZERO, &mut rates[POSE..POSE + 16]);
            rates
        };
        let (mut matches, mut counts) = (Vec::new(), [0.0; 6]);
        for (patch, own) in self.picture.patches.iter().zip(placed) {
            if let Some((cell, height)) = anchors.cells.nearest(fit.eye + own.offset, own.normal()) {
                let variance = cell.variance + spread(own.offset, cell.normal);
                let trust = trust(height, slack * slack + 4.0 * variance);
                counts[Facing::of(cell.normal) as usize] += trust;
                matches.push((patch, own, cell.normal, height, trust / variance));
            }
        }
        for (patch, own, normal, height, weight) in matches {
            let mut rates = rates(patch, own, normal);
            normal.write_to_slice(&mut rates);
            tiles[patch.stencil.tile].add(&rates, height, weight * share(counts[Facing::of(normal) as usize]));
        }
        if let Some(footing) = anchors.footing {
            let (patch, own) = (&self.picture.patches[footing.patch], &placed[footing.patch]);
            let (error, weight) = footing.wish(own.offset);
            tiles[patch.stencil.tile].add(&rates(patch, own, footing.normal), error, weight);
        }
    }
}

/// The variance that a point has along a normal, even in a picture that is well aligned.
#[inline]
pub(crate) fn spread(offset: Vec3, normal: Vec3) -> f32 {
    1.0 + (0.005 * offset.dot(normal)).powi(2) + 0.003_f32.powi(2) * offset.length_squared()
}

/// Points on surfaces that face one way err together, so many say little more than a few.
pub(crate) fn share(count: f32) -> f32 {
    1.0 / (1.0 + count / 6.0)
}
