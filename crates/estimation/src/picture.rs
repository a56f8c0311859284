//! A depth image, as small flat patches.

use crate::warp::{Stencil, Warp};
use glam::{Mat3, UVec2, Vec2, Vec3};
use mapscope_coverage::{DepthImage, Frustum};
use mapscope_world::ViewAngles;
use std::sync::LazyLock;

const SIZE: UVec2 = DepthImage::SIZE;

/// What an offset leaves of less than this share of a nearness is open air.
const LEAST_NEARNESS: f32 = 0.1;

const SMOOTHINGS: usize = 6;

static STENCILS: LazyLock<Vec<Stencil>> = LazyLock::new(|| DepthImage::places().map(Stencil::at).collect());

fn index(pixel: UVec2) -> usize {
    (pixel.y * SIZE.x + pixel.x) as usize
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Patch {
    pub stencil: &'static Stencil,
    /// Left and up, one unit ahead.
    pub side: Vec2,
    depth: f32,
    /// Of the logarithm of nearness, along `side`.
    pub slope: Vec2,
    /// The second derivatives of nearness, over nearness: across, mixed and down. On a plane they are zero.
    pub bend: Vec3,
}

/// A patch in the world's axes, from the eye.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Placed {
    pub offset: Vec3,
    /// It points into the surface, and is the longer the more aslant that is seen.
    pub inward: Vec3,
    /// How the logarithm of its depth changes with the warp here, and with the warp's offset.
    pub by_warp: f32,
    pub by_offset: f32,
}

impl Placed {
    pub fn normal(&self) -> Vec3 {
        -self.inward.normalize()
    }
}

#[derive(Debug)]
pub(crate) struct Picture {
    /// The middle one is 1, whatever the image's units were.
    depths: Vec<f32>,
    pub spread: Vec2,
    pub has_offset: bool,
    roughness: f32,
    /// For aligning.
    pub patches: Vec<Patch>,
}

impl Picture {
    pub fn new(image: &DepthImage, fov: f32, has_offset: bool) -> Self {
        let mut depths: Vec<_> = DepthImage::places().map(|place| image.at(place).1).collect();
        let mut read: Vec<_> = depths.iter().copied().step_by(7).filter(|own| own.is_normal() && *own > 0.0).collect();
        let middle = median(&mut read).unwrap_or(1.0);
        depths.iter_mut().for_each(|own| *own = if *own > 0.0 { *own / middle } else { 0.0 });
        let mut roughness = roughness_of(&depths);
        for _ in 0..SMOOTHINGS {
            if roughness > 0.0005 {
                depths = smoothed(&smoothed(&depths, 1, roughness), SIZE.x as usize, roughness);
                roughness = roughness_of(&depths);
            }
        }
        let mut picture = Self {
            depths,
            roughness,
            has_offset,
            spread: Frustum::new(ViewAngles::default(), fov).spread,
            patches: Vec::new(),
        };
        picture.patches = picture.patches_every(4).collect();
        picture
    }

    pub fn patches_every(&self, stride: u32) -> impl Iterator<Item = Patch> {
        DepthImage::pixels(stride).filter_map(|pixel| self.patch(pixel))
    }

    /// There is none at a crease or a silhouette.
    pub fn patch(&self, pixel: UVec2) -> Option<Patch> {
        if pixel.min_element() == 0 || (pixel + 1).cmpge(SIZE).any() {
            return None;
        }
        let (at, depth) = (index(pixel), self.depths[index(pixel)]);
        // On a plane, nearness is linear across the picture.
        let slope = |stride: usize| {
            let (before, after) = (depth / self.depths[at - stride], depth / self.depths[at + stride]);
            let (rise, bend) = ((before - after) / 2.0, before + after - 2.0);
            (bend.abs() < 0.004 + 4.0 * self.roughness + 0.1 * rise.abs() && rise.abs() < 0.3).then_some(rise)
        };
        let slope = Vec2::new(slope(1)?, slope(SIZE.x as usize)?) * SIZE.as_vec2() / (2.0 * self.spread);
        let reach = 2.min(pixel.min_element()).min((SIZE - 1 - pixel).min_element()) as isize;
        let near = |x: isize, y: isize| depth / self.depths[at.wrapping_add_signed((y * SIZE.x as isize + x) * reach)];
        let mixed = (near(1, 1) + near(-1, -1) - near(1, -1) - near(-1, 1)) / 4.0;
        let step = 2.0 * self.spread.x / SIZE.x as f32 * reach as f32;
        let bend = Vec3::new(near(1, 0) + near(-1, 0) - 2.0, mixed, near(0, 1) + near(0, -1) - 2.0) / (step * step);
        // A blurred silhouette looks flat from close up.
        if bend.x.abs().max(bend.z.abs()) * step * step > 0.05 {
            return None;
        }
        Some(Patch {
            stencil: &STENCILS[at],
            side: (1.0 - DepthImage::place(pixel) * 2.0) * self.spread,
            depth,
            slope,
            bend,
        })
    }

    /// `size` is the middle depth in units.
    #[inline]
    pub fn placed(&self, patch: &Patch, basis: &Mat3, size: f32, warp: &Warp) -> Placed {
        let (lift, tilt) = warp.at(patch.stencil);
        let depth = patch.depth * libm::expf(lift);
        let shrink = (1.0 + warp.offset * depth).max(LEAST_NEARNESS).recip();
        let slope = (patch.slope + tilt / (2.0 * self.spread)) * shrink;
        let ray = Vec3::new(1.0, patch.side.x, patch.side.y);
        Placed {
            offset: *basis * ray * (depth * shrink * size),
            inward: *basis * Vec3::new(1.0 - slope.dot(patch.side), slope.x, slope.y),
            by_warp: shrink,
            by_offset: -depth * shrink,
        }
    }

    pub fn depths_every(&self, stride: u32, size: f32, warp: &Warp) -> impl Iterator<Item = f32> {
        let lifted =
            DepthImage::pixels(stride).map(index).map(move |at| self.depths[at] * libm::expf(warp.at(&STENCILS[at]).0));
        lifted.map(move |depth| match 1.0 + warp.offset * depth {
            rest if rest > LEAST_NEARNESS && depth.is_finite() => depth / rest * size,
            _ => f32::INFINITY,
        })
    }
}

/// How far the nearness of a pixel usually is from that of its neighbours' middle, as a share of it.
fn roughness_of(depths: &[f32]) -> f32 {
    let bends = depths.windows(3).step_by(11).map(|own| (own[1] / own[0] + own[1] / own[2] - 2.0).abs());
    median(&mut bends.filter(|own| own.is_finite()).collect::<Vec<_>>()).unwrap_or(0.0)
}

/// Along rows or columns. Planes and edges stay as they are.
fn smoothed(depths: &[f32], stride: usize, roughness: f32) -> Vec<f32> {
    let smooth = |(at, &depth): (usize, &f32)| {
        let is_inside = stride > 1 || (1..SIZE.x as usize - 1).contains(&(at % SIZE.x as usize));
        let (before, after) = depths.get(at.checked_sub(stride)?).zip(depths.get(at + stride)).filter(|_| is_inside)?;
        let bend = depth / before + depth / after - 2.0;
        (bend.abs() < 0.01 + 6.0 * roughness).then(|| depth / (1.0 + bend / 3.0))
    };
    depths.iter().enumerate().map(|own| smooth(own).unwrap_or(*own.1)).collect()
}

pub(crate) fn median(values: &mut [f32]) -> Option<f32> {
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(values.len() / 2, f32::total_cmp).1)
}
