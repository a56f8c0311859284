//! Cameras and cells in other programs' formats: metres, in Source's axes.

use glam::{DMat3, DQuat, Vec3};
use mapscope_coverage::{Cell, METRES_PER_UNIT, Pose, Seen};
use std::collections::BTreeMap;

const WIDTH: f32 = 1920.0;
const HEIGHT: f32 = 1080.0;

/// A COLMAP text model with known poses and no points.
#[derive(Default)]
pub(super) struct Colmap {
    pub cameras: String,
    pub images: String,
    /// When each image is, for cutting it out of the video.
    pub times: String,
}

impl Colmap {
    pub fn of(keyframes: &[Pose]) -> Self {
        let (mut model, mut cameras) = (Self { times: "image,seconds\n".into(), ..Self::default() }, BTreeMap::new());
        for (number, pose) in (1..).zip(keyframes) {
            let next = cameras.len() + 1;
            let camera = *cameras.entry(pose.fov.to_bits()).or_insert_with(|| {
                let (x, y) = (WIDTH / 2.0, HEIGHT / 2.0);
                let focal = y / pose.frustum().spread.y;
                model.cameras += &format!("{next} PINHOLE {WIDTH} {HEIGHT} {focal} {focal} {x} {y}\n");
                next
            });
            // From the world to a camera whose x is right, y down and z forward.
            let basis = pose.view.basis().as_dmat3();
            let rotation = DMat3::from_cols(-basis.y_axis, -basis.z_axis, basis.x_axis).transpose();
            let rotation = DQuat::from_mat3(&rotation).normalize();
            let shift = -(rotation * (pose.eye * METRES_PER_UNIT).as_dvec3());
            let numbers = [rotation.w, rotation.x, rotation.y, rotation.z, shift.x, shift.y, shift.z];
            let (numbers, name) = (numbers.map(|own| format!("{own:.9}")).join(" "), format!("frame_{number:06}.png"));
            model.images += &format!("{number} {numbers} {camera} {name}\n\n");
            model.times += &format!("{name},{}\n", pose.seconds);
        }
        model
    }
}

pub(super) fn ply(cells: &[(Cell, Vec3, Seen)]) -> Vec<u8> {
    let floats = ["x", "y", "z", "nx", "ny", "nz"].map(|name| format!("property float {name}\n")).concat();
    let bytes = ["red", "green", "blue", "angles"].map(|name| format!("property uchar {name}\n")).concat();
    let count = cells.len();
    let mut file = format!(
        "ply\nformat binary_little_endian 1.0\nelement vertex {count}\n{floats}{bytes}property ushort views\nend_header\n"
    )
    .into_bytes();
    for (cell, sample, seen) in cells {
        let vectors = [*sample * METRES_PER_UNIT, cell.facing.normal().as_vec3()];
        file.extend(vectors.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes));
        file.extend([seen.angles * 80; 3].into_iter().chain([seen.angles]).chain(seen.count.to_le_bytes()));
    }
    file
}
