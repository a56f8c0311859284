//! Games are made of flat faces, so the warp that makes most patches flat takes out most of a depth model's error.

use crate::{
    equations::{Equations, trust},
    picture::{Patch, Picture, median},
    warp::{KNOTS, STIFFNESS, Stencil, TILE_COUNT, Warp},
};
use glam::{Vec2, Vec3};

pub(crate) struct Flatness {
    pub warp: Warp,
    /// The usual error in a patch's bend that no warp takes out.
    grain: f32,
    /// Their matrix says how firmly each change to that warp is ruled out.
    pub equations: Box<Equations<KNOTS>>,
}

impl Flatness {
    pub fn of(picture: &Picture) -> Self {
        let mut own = Self { warp: Warp::NONE, grain: 0.0, equations: Box::new(Equations::NONE) };
        // How bent a patch may still be, and be taken for flat.
        for slack in [2.5, 0.8, 0.35] {
            own.improve(picture, slack);
        }
        own
    }

    /// The error that this leaves in a patch's slope.
    pub fn slope_noise(&self) -> f32 {
        (self.grain - 0.15).max(0.0) * 0.05
    }

    fn improve(&mut self, picture: &Picture, slack: f32) {
        let per_side = (2.0 * picture.spread).recip();
        let products = |slope: Vec2| Vec3::new(slope.x * slope.x, slope.x * slope.y, slope.y * slope.y);
        let (per_area, mut tiles) = (products(per_side), vec![Equations::<16>::NONE; TILE_COUNT]);
        let misfit = |patch: &Patch| {
            let slope = patch.slope + self.warp.at(patch.stencil).1 * per_side;
            let errors =
                patch.bend + products(slope) - products(patch.slope) - self.warp.bend(patch.stencil) * per_area;
            (slope, errors)
        };
        let misfits: Vec<_> = picture.patches.iter().map(misfit).collect();
        let mut sizes: Vec<_> = misfits.iter().map(|own| own.1.length()).filter(|own| own.is_finite()).collect();
        self.grain = median(&mut sizes).unwrap_or(0.0);
        let slack = slack.max(1.5 * self.grain);
        let variance = 0.15_f32.powi(2) + self.grain.powi(2);
        for (patch, (slope, errors)) in picture.patches.iter().zip(misfits) {
            let trust = trust(errors.length(), slack * slack);
            let by_slope = [Vec2::X * 2.0 * slope.x, Vec2::new(slope.y, slope.x), Vec2::Y * 2.0 * slope.y];
            for (part, by_slope) in by_slope.into_iter().enumerate().filter(|_| trust > 0.02) {
                let mut rates = [0.0; 16];
                patch.stencil.rates(0.0, by_slope * per_side, -Vec3::AXES[part] * per_area, &mut rates);
                tiles[patch.stencil.tile].add(&rates, errors[part], trust / variance);
            }
        }
        self.equations.matrix = *STIFFNESS;
        self.equations.gradient =
            STIFFNESS.each_ref().map(|row| row.iter().zip(self.warp.knots).map(|(a, b)| a * b).sum());
        tiles.iter().enumerate().for_each(|(tile, own)| self.equations.absorb(own, &Stencil::knots(tile)));
        self.equations.step().into_iter().for_each(|step| self.warp.adjust(&step));
    }
}
