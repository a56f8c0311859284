//! Earlier pictures. Cells say where surfaces are; these also say where there are none.

use crate::{cells::PictureId, picture::Picture, warp::Warp};
use glam::{Mat3, UVec2, Vec2, Vec3};
use mapscope_coverage::DepthImage;
use std::sync::Arc;

const SIZE: UVec2 = UVec2::new(DepthImage::SIZE.x / 2, DepthImage::SIZE.y / 2);
/// Open air is only known to be empty this far, in units.
const RANGE: f32 = 1800.0;
/// The latest views are all kept, and earlier ones only if they are unlike the rest.
const RECENT: usize = 4;

#[derive(Debug)]
struct Image {
    spread: Vec2,
    /// One over the depth, and not a number where there is no reading.
    nearness: Vec<f32>,
    /// Some of its points, in the camera's axes.
    probes: Vec<Vec3>,
}

#[derive(Debug, Clone)]
pub(crate) struct View {
    pub id: PictureId,
    pub eye: Vec3,
    pub basis: Mat3,
    /// The picture's middle depth, in units.
    pub size: f32,
    image: Arc<Image>,
}

/// Counts of probes.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Agreement {
    pub agreeing: f32,
    /// In space that the other view sees through.
    pub conflicting: f32,
}

impl Agreement {
    pub fn is_plain_conflict(&self) -> bool {
        self.conflicting > 100.0 && self.conflict() > 0.22
    }

    /// A few probes prove little.
    pub fn conflict(&self) -> f32 {
        self.conflicting / (self.agreeing + self.conflicting + 40.0)
    }
}

impl View {
    pub fn new(id: PictureId, picture: &Picture, warp: &Warp, basis: Mat3) -> Self {
        let nearness = picture.depths_every(2, 1.0, warp).map(|own| if own > 0.0 { own.recip() } else { f32::NAN });
        let (nearness, spread): (Vec<_>, _) = (nearness.collect(), picture.spread);
        let pixels = (2..SIZE.y).step_by(4).flat_map(|y| (2..SIZE.x).step_by(4).map(move |x| UVec2::new(x, y)));
        let probe = |pixel: UVec2| {
            let side = (1.0 - DepthImage::place(pixel * 2 + 1) * 2.0) * spread;
            Some(Vec3::new(1.0, side.x, side.y) / nearness[(pixel.y * SIZE.x + pixel.x) as usize])
        };
        // Only outlines show a step along a wall, or across open ground.
        let at = |pixel: UVec2| nearness[(pixel.y * SIZE.x + pixel.x) as usize];
        let is_outline = |&pixel: &UVec2| {
            let sides = [UVec2::X, UVec2::Y].map(|step| at(pixel + step) + at(pixel - step));
            sides.iter().any(|&own| own < at(pixel) * 1.75)
        };
        let inner = (1..SIZE.y - 1).flat_map(|y| (1..SIZE.x - 1).map(move |x| UVec2::new(x, y)));
        let outlines: Vec<_> = inner.filter(is_outline).collect();
        let most = 100;
        let outlines = outlines.iter().copied().step_by(outlines.len().div_ceil(most.max(1)).max(1)).take(most);
        let probes = pixels.chain(outlines).filter_map(probe).filter(|own| own.is_finite()).collect();
        Self { id, eye: Vec3::ZERO, basis, size: 1.0, image: Arc::new(Image { spread, nearness, probes }) }
    }

    pub fn at(&self, eye: Vec3, scale: f32) -> Self {
        Self { eye, size: libm::expf(scale), ..self.clone() }
    }

    /// For each of another's probes that is in this picture: its depth, and the least and most nearness around it here.
    #[inline]
    fn project(&self, other: &Self, stride: usize, mut visit: impl FnMut(f32, f32, f32)) {
        let inverse = self.basis.transpose();
        let (turn, shift) = (inverse * other.basis * other.size, inverse * (other.eye - self.eye));
        let (half, limit) = (SIZE.as_vec2() / 2.0, (SIZE - 1).as_vec2());
        for point in other.image.probes.iter().step_by(stride).map(|&probe| turn * probe + shift) {
            let place = half - 0.75 - Vec2::new(point.y, point.z) / (self.image.spread * point.x) * half;
            if point.x > 8.0 && place.cmpge(Vec2::ZERO).all() && place.cmplt(limit).all() {
                let at = place.y as usize * SIZE.x as usize + place.x as usize;
                let around = [0, 1, SIZE.x as usize, SIZE.x as usize + 1].map(|step| self.image.nearness[at + step]);
                let around = glam::Vec4::from(around);
                if !around.is_nan() {
                    visit(point.x, around.min_element(), around.max_element());
                }
            }
        }
    }

    fn judge(&self, other: &Self, stride: usize, sum: &mut Agreement) {
        let shrink = self.size.recip();
        self.project(other, stride, |depth, least, most| {
            let nearness = depth.recip();
            let tolerance = nearness * (0.04 + 8.0 * nearness);
            let ahead = (nearness - (most * shrink).max(RANGE.recip())).max(0.0) / tolerance;
            if nearness > least * shrink - 2.0 * tolerance && depth < RANGE {
                // Near the eye, a small error in the pose moves outlines far.
                let say = depth * depth / (depth * depth + 32.0_f32.powi(2));
                let conflict = ahead * ahead / (1.0 + ahead * ahead);
                (sum.agreeing, sum.conflicting) =
                    (sum.agreeing + (1.0 - conflict) * say, sum.conflicting + conflict * say);
            }
        });
    }

    /// Takes every `stride`th probe.
    pub fn agreement(&self, others: &[&Self], stride: usize) -> Agreement {
        let mut sum = Agreement::default();
        for other in others {
            self.judge(other, stride, &mut sum);
            other.judge(self, stride, &mut sum);
        }
        sum
    }

    /// The scales at which much of what other views saw lies on this picture's surfaces: the smallest, since the rest
    /// may be hidden behind those, and the likeliest.
    pub fn scales_from(&self, others: &[&Self]) -> Vec<f32> {
        let mut sizes = Vec::new();
        for other in others {
            self.project(other, 2, |depth, least, most| sizes.extend((least > 0.8 * most).then_some(depth * most)));
        }
        sizes.sort_by(f32::total_cmp);
        let alike = |first: usize| sizes[first..].partition_point(|&own| own < sizes[first] * 1.12);
        let likeliest = (0..sizes.len()).max_by_key(|&first| alike(first)).filter(|&first| alike(first) >= 4);
        let smallest = (0..likeliest.unwrap_or(0)).find(|&first| alike(first) >= 4);
        likeliest.into_iter().chain(smallest).map(|first| libm::logf(sizes[first + alike(first) / 2])).collect()
    }

    /// How unlike two pictures are, from 0 to 1, if both were taken from the other's eye.
    pub fn unlikeness(&self, other: &Self) -> f32 {
        let (mut count, mut sum) = (8.0, 4.0);
        Self { eye: other.eye, ..self.clone() }.project(other, 3, |depth, _, most| {
            let ratio = depth * most / self.size;
            (count, sum) = (count + 1.0, sum + ((ratio - 1.0).abs() / (ratio + 1.0) * 4.0).min(1.0));
        });
        sum / count
    }

    fn distance(&self, other: &Self) -> f32 {
        self.eye.distance(other.eye) + 250.0 * self.basis.x_axis.distance(other.basis.x_axis)
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Views(pub Vec<View>);

impl Views {
    pub fn add(&mut self, view: View) {
        self.0.push(view);
        if let Some(oldest) = self.0.len().checked_sub(RECENT + 1)
            && self.0[..oldest].iter().any(|other| other.distance(&self.0[oldest]) < 96.0)
        {
            self.0.remove(oldest);
        }
    }

    /// The first few that show much of what this one does.
    pub fn earliest_like(&self, view: &View) -> Vec<&View> {
        let overlaps = |own: &&View| {
            let Agreement { agreeing, conflicting } = view.agreement(&[own], 3);
            agreeing + conflicting > 30.0
        };
        self.0.iter().filter(|own| own.distance(view) < 600.0).take(24).filter(overlaps).take(3).collect()
    }

    /// The latest, and those from the most similar poses.
    pub fn near(&self, view: &View, latest: usize, last: PictureId) -> Vec<&View> {
        let known = &self.0[..self.0.partition_point(|own| own.id <= last)];
        let (earlier, latest) = known.split_at(known.len().saturating_sub(latest));
        let mut near: Vec<_> =
            earlier.iter().map(|own| (own.distance(view), own)).filter(|own| own.0 < 900.0).collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        near.into_iter().take(4).map(|own| own.1).chain(latest).collect()
    }
}
