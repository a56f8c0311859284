use glam::{Mat3, Vec2, Vec3};
use mapscope_world::{Aabb, ViewAngles};

pub const EYE_HEIGHT: f32 = 64.0;

/// Where poses come from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Tier {
    /// Reported by the game.
    #[default]
    Exact = 0,
    Estimated = 1,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pose {
    /// On the source's own clock.
    pub seconds: f64,
    pub eye: Vec3,
    pub view: ViewAngles,
    /// As games state it: in degrees, across a 4:3 picture.
    pub fov: f32,
    /// The camera did not travel here from the pose before.
    pub cut: bool,
    /// It builds coverage and pays no EXP.
    pub preview: bool,
}

impl Pose {
    pub const FOV: f32 = 90.0;

    pub fn new(seconds: f64, eye: Vec3, view: ViewAngles) -> Self {
        Self { seconds, eye, view, fov: Self::FOV, cut: false, preview: false }
    }

    pub fn is_usable(&self) -> bool {
        let finite = self.seconds.is_finite() && self.view.pitch.is_finite() && self.view.yaw.is_finite();
        finite && mapscope_formats::is_sane(self.eye) && (1.0..=170.0).contains(&self.fov)
    }

    /// Within 2 units and 1 degree.
    pub fn is_much_like(&self, other: &Self) -> bool {
        const COS_ONE_DEGREE: f32 = 0.999_847_6;
        self.eye.distance(other.eye) <= 2.0 && self.view.forward().dot(other.view.forward()) >= COS_ONE_DEGREE
    }

    pub fn frustum(&self) -> Frustum {
        Frustum::new(self.view, self.fov)
    }
}

/// What a 16:9 picture shows, relative to the eye.
#[derive(Debug, Clone, Copy)]
pub struct Frustum {
    /// From world axes to forward, left and up.
    to_view: Mat3,
    /// The tangents of half the width and half the height.
    pub spread: Vec2,
}

impl Frustum {
    pub const ASPECT: f32 = 16.0 / 9.0;

    pub fn new(view: ViewAngles, fov: f32) -> Self {
        let vertical = (libm::tan(f64::from(fov).to_radians() / 2.0) * 0.75) as f32;
        Self { to_view: view.basis().transpose(), spread: Vec2::new(vertical * Self::ASPECT, vertical) }
    }

    #[inline]
    pub fn contains(&self, offset: Vec3) -> bool {
        let local = self.to_view * offset;
        local.y.abs() <= local.x * self.spread.x && local.z.abs() <= local.x * self.spread.y
    }

    /// False only if none of the box is in the picture.
    pub(crate) fn may_touch(&self, offsets: Aabb) -> bool {
        let (centre, half) = (self.to_view * offsets.centre(), self.to_view.abs() * (offsets.size() * 0.5 + 1.0));
        let depth = centre.x + half.x;
        centre.y.abs() - half.y <= depth * self.spread.x && centre.z.abs() - half.z <= depth * self.spread.y
    }

    /// The offset one unit ahead at a place in the picture, which runs from (0, 0) at the top left to (1, 1).
    pub fn ray(&self, place: Vec2) -> Vec3 {
        let side = (1.0 - place * 2.0) * self.spread;
        self.to_view.transpose() * Vec3::new(1.0, side.x, side.y)
    }
}
