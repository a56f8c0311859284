//! A smooth correction to the logarithm of depth, as a cubic B-spline over the picture.

use crate::equations::Equations;
use glam::{UVec2, Vec2, Vec3, Vec4};
use std::sync::LazyLock;

pub(crate) const TILES: UVec2 = UVec2::new(7, 4);
pub(crate) const TILE_COUNT: usize = (TILES.x * TILES.y) as usize;
const ACROSS: usize = TILES.x as usize + 3;
pub(crate) const KNOTS: usize = ACROSS * (TILES.y as usize + 3);

/// The inverse covariance of the knots: what a depth model's errors are expected to be like.
pub(crate) static STIFFNESS: LazyLock<[[f32; KNOTS]; KNOTS]> = LazyLock::new(|| {
    let place = |knot: usize| Vec2::new((knot % ACROSS) as f32, (knot / ACROSS) as f32);
    let covariance = |a: usize, b: usize| {
        let apart = place(a).distance_squared(place(b)) / 1.2_f32.powi(2);
        0.06_f32.powi(2) * (libm::expf(-apart / 2.0) + 0.01 * f32::from(a == b))
    };
    let matrix = std::array::from_fn(|a| std::array::from_fn(|b| covariance(a, b)));
    let factor = Equations::<KNOTS> { matrix, ..Equations::NONE }.factored().expect("a covariance is positive");
    std::array::from_fn(|knot| factor.solve(&std::array::from_fn(|other| f32::from(other == knot))))
});

/// How a place in the picture depends on the 16 knots around its tile.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stencil {
    pub tile: usize,
    /// Weights for the value and its first two derivatives.
    across: [Vec4; 3],
    down: [Vec4; 3],
}

impl Stencil {
    /// `place` runs from (0, 0) at the top left to (1, 1).
    pub fn at(place: Vec2) -> Self {
        let scaled = place * TILES.as_vec2();
        let tile = scaled.as_uvec2().min(TILES - 1);
        let spline = |t: f32, tiles: u32| {
            let s = 1.0 - t;
            let middle = |t: f32| (3.0 * t - 6.0) * t * t + 4.0;
            let rise = |t: f32| (3.0 * t - 4.0) * t;
            let values = Vec4::new(s * s * s, middle(t), middle(s), t * t * t) / 6.0;
            let bends = Vec4::new(s, 3.0 * t - 2.0, 3.0 * s - 2.0, t) * (tiles * tiles) as f32;
            [values, Vec4::new(-s * s, rise(t), -rise(s), t * t) / 2.0 * tiles as f32, bends]
        };
        let within = scaled - tile.as_vec2();
        let (across, down) = (spline(within.x, TILES.x), spline(within.y, TILES.y));
        Self { tile: (tile.y * TILES.x + tile.x) as usize, across, down }
    }

    pub fn middle_of(tile: usize) -> Self {
        Self::at((UVec2::new(tile as u32 % TILES.x, tile as u32 / TILES.x).as_vec2() + 0.5) / TILES.as_vec2())
    }

    pub fn knots(tile: usize) -> [usize; 16] {
        std::array::from_fn(|own| first_knot(tile) + own / 4 * ACROSS + own % 4)
    }

    /// How a weighted sum of the warp here, its slope and its bend changes with each knot.
    #[inline]
    pub fn rates(&self, value: f32, slope: Vec2, bend: Vec3, rates: &mut [f32]) {
        let [flat, sloped, bent] = self.across;
        let across = [flat * value + sloped * slope.x + bent * bend.x, flat * slope.y + sloped * bend.y, flat * bend.z];
        for (row, rates) in rates.chunks_exact_mut(4).enumerate() {
            (0..3).map(|order| across[order] * self.down[order][row]).sum::<Vec4>().write_to_slice(rates);
        }
    }
}

fn first_knot(tile: usize) -> usize {
    tile / TILES.x as usize * ACROSS + tile % TILES.x as usize
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Warp {
    pub knots: [f32; KNOTS],
    /// Added to nearness afterwards. Relative depth models leave it open, as they do the scale.
    pub offset: f32,
}

impl Warp {
    pub const NONE: Self = Self { knots: [0.0; KNOTS], offset: 0.0 };

    pub fn adjust(&mut self, steps: &[f32]) {
        self.knots.iter_mut().zip(steps).for_each(|(knot, step)| *knot = (*knot + step).clamp(-1.0, 1.0));
    }

    /// The correction, and its slope for a picture's width and height.
    #[inline]
    pub fn at(&self, stencil: &Stencil) -> (f32, Vec2) {
        let [level, sloped, _] = self.along(stencil);
        (level.dot(stencil.across[0]), Vec2::new(level.dot(stencil.across[1]), sloped.dot(stencil.across[0])))
    }

    /// Its second derivatives: across, mixed and down.
    #[inline]
    pub fn bend(&self, stencil: &Stencil) -> Vec3 {
        let [level, sloped, bent] = self.along(stencil);
        Vec3::new(level.dot(stencil.across[2]), sloped.dot(stencil.across[1]), bent.dot(stencil.across[0]))
    }

    #[inline]
    fn along(&self, stencil: &Stencil) -> [Vec4; 3] {
        let first = first_knot(stencil.tile);
        let rows = [0, 1, 2, 3].map(|row| Vec4::from_slice(&self.knots[first + row * ACROSS..]));
        stencil.down.map(|own| rows[0] * own.x + rows[1] * own.y + rows[2] * own.z + rows[3] * own.w)
    }
}
