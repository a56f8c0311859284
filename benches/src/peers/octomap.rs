use glam::Vec3;
use std::ffi::c_void;

unsafe extern "C" {
    fn octomap_new(voxel: f64) -> *mut c_void;
    fn octomap_free(tree: *mut c_void);
    fn octomap_insert(tree: *mut c_void, eye: &Vec3, ends: *const Vec3, count: usize, range: f64);
    fn octomap_knows(tree: *mut c_void, point: &Vec3) -> bool;
}

/// A tree, which lives as long as this does. That is all that makes the calls safe.
pub struct OctoMap(*mut c_void);

impl OctoMap {
    pub fn new(voxel: f32) -> Self {
        Self(unsafe { octomap_new(voxel.into()) })
    }

    /// An end beyond `range` marks only free space.
    pub fn insert(&mut self, eye: Vec3, ends: &[Vec3], range: f32) {
        unsafe { octomap_insert(self.0, &eye, ends.as_ptr(), ends.len(), range.into()) }
    }

    /// Whether a ray has crossed or ended in the voxel at a point.
    pub fn knows(&self, point: Vec3) -> bool {
        unsafe { octomap_knows(self.0, &point) }
    }
}

impl Drop for OctoMap {
    fn drop(&mut self) {
        unsafe { octomap_free(self.0) }
    }
}
