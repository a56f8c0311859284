use crate::{Aabb, Entity, Plane};
use glam::{Mat3, Vec3};

/// Where a model stands: world = origin + rotation · local · scale.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Placement {
    pub origin: Vec3,
    pub rotation: Mat3,
    pub scale: f32,
}

impl Placement {
    pub const IDENTITY: Self = Self { origin: Vec3::ZERO, rotation: Mat3::IDENTITY, scale: 1.0 };

    /// `angles` is pitch, yaw and roll in degrees.
    pub fn new(origin: Vec3, angles: Vec3) -> Self {
        let [(sp, cp), (sy, cy), (sr, cr)] = angles.to_array().map(sin_cos_degrees);
        let yaw = Mat3::from_cols_array(&[cy, sy, 0.0, -sy, cy, 0.0, 0.0, 0.0, 1.0]);
        let pitch = Mat3::from_cols_array(&[cp, 0.0, -sp, 0.0, 1.0, 0.0, sp, 0.0, cp]);
        let roll = Mat3::from_cols_array(&[1.0, 0.0, 0.0, 0.0, cr, sr, 0.0, -sr, cr]);
        Self { origin, rotation: yaw * pitch * roll, scale: 1.0 }
    }

    pub fn of(entity: &Entity) -> Self {
        Self::new(entity.origin(), entity.angles())
    }

    pub fn is_rotated(&self) -> bool {
        self.rotation != Mat3::IDENTITY
    }

    pub fn point(&self, local: Vec3) -> Vec3 {
        self.origin + self.rotation * (local * self.scale)
    }

    pub fn plane(&self, local: Plane) -> Plane {
        let normal = self.rotation * local.normal;
        Plane { normal, distance: local.distance * self.scale + normal.dot(self.origin) }
    }

    /// The world-aligned box around a placed box.
    pub fn bounds(&self, local: Aabb) -> Aabb {
        Aabb::around(local.corners().map(|corner| self.point(corner)))
    }
}

/// A view direction in degrees. Yaw turns from +x to +y, and positive pitch looks down.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct ViewAngles {
    pub pitch: f32,
    pub yaw: f32,
}

impl ViewAngles {
    pub fn towards(direction: Vec3) -> Self {
        Self {
            pitch: libm::atan2f(-direction.z, direction.truncate().length()).to_degrees(),
            yaw: libm::atan2f(direction.y, direction.x).to_degrees(),
        }
    }

    /// The columns are forward, left and up.
    pub fn basis(self) -> Mat3 {
        Placement::new(Vec3::ZERO, Vec3::new(self.pitch, self.yaw, 0.0)).rotation
    }

    pub fn forward(self) -> Vec3 {
        self.basis().x_axis
    }

    pub fn right(self) -> Vec3 {
        -self.basis().y_axis
    }
}

/// The same angle, from -180 up to 180 degrees.
pub fn wrapped(degrees: f32) -> f32 {
    degrees - ((degrees + 180.0) / 360.0).floor() * 360.0
}

/// The same on every platform, and exact at right angles so that turned boxes stay axial.
fn sin_cos_degrees(degrees: f32) -> (f32, f32) {
    let (sin, cos) = libm::sincos(f64::from(degrees).to_radians());
    let snap = |value: f64| if value.abs() < 1e-12 { 0.0 } else { value as f32 };
    (snap(sin), snap(cos))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positive_pitch_looks_down_and_yaw_turns_left() {
        assert_eq!(ViewAngles { pitch: 90.0, yaw: 0.0 }.forward(), Vec3::NEG_Z);
        assert_eq!(ViewAngles { pitch: 0.0, yaw: 90.0 }.forward(), Vec3::Y);
        assert_eq!(ViewAngles::default().right(), Vec3::NEG_Y);
        assert_eq!(Placement::new(Vec3::X, Vec3::new(0.0, 0.0, 90.0)).point(Vec3::Y), Vec3::new(1.0, 0.0, 1.0));
    }
}
