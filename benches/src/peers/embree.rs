use glam::Vec3;
use mapscope_world::Sweep;
use std::ffi::c_void;

unsafe extern "C" {
    fn embree_new(corners: *const [Vec3; 3], triangles: usize) -> *mut c_void;
    fn embree_is_clear(scene: *mut c_void, start: &Vec3, along: &Vec3, limit: f32) -> bool;
    fn embree_first_hit(scene: *mut c_void, start: &Vec3, along: &Vec3) -> f32;
    fn rtcReleaseScene(scene: *mut c_void);
}

/// A scene, which lives as long as this does. That is all that makes the calls safe.
pub struct Embree(*mut c_void);

impl Embree {
    pub fn new(triangles: &[[Vec3; 3]]) -> Self {
        Self(unsafe { embree_new(triangles.as_ptr(), triangles.len()) })
    }

    pub fn is_clear(&self, ray: &Sweep, limit: f32) -> bool {
        unsafe { embree_is_clear(self.0, &ray.start, &(ray.end - ray.start), limit) }
    }

    /// The share of the way; 1 if nothing is hit.
    pub fn first_hit(&self, ray: &Sweep) -> f32 {
        unsafe { embree_first_hit(self.0, &ray.start, &(ray.end - ray.start)) }
    }
}

impl Drop for Embree {
    fn drop(&mut self) {
        unsafe { rtcReleaseScene(self.0) }
    }
}
