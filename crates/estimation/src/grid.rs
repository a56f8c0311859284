//! The direction along which most walls run. Maps are built on a grid, so it serves as a compass.

use crate::picture::Placed;

/// A wall within this many degrees of a direction votes for it.
const WIDTH: usize = 5;

#[derive(Debug, Clone)]
pub(crate) struct Grid {
    /// In degrees, from 0 to 90.
    pub yaw: f32,
    /// By degree, in whole pictures.
    votes: [f32; 90],
}

impl Grid {
    /// The world's own axes, until walls that fill this many pictures say otherwise.
    pub fn axial(pictures: f32) -> Self {
        Self { yaw: 0.0, votes: std::array::from_fn(|degree| pictures * f32::from(degree == 0)) }
    }

    pub fn vote(&mut self, patches: &[Placed]) {
        for normal in patches.iter().map(Placed::normal).filter(|normal| normal.z.abs() < 0.2) {
            let degree = libm::atan2f(normal.y, normal.x).to_degrees().round() as i32;
            self.votes[degree.rem_euclid(90) as usize] += 1e-3;
        }
        let support = |degree: usize| {
            let nearness = |step: usize| (WIDTH + 1 - step.abs_diff(WIDTH)) as f32;
            (0..=2 * WIDTH).map(|step| self.votes[(degree + 90 + step - WIDTH) % 90] * nearness(step)).sum::<f32>()
        };
        let best = (0..90).max_by(|&a, &b| support(a).total_cmp(&support(b))).unwrap_or(0);
        if support(best) > 3.0 * support(self.yaw as usize) {
            self.yaw = best as f32;
        }
    }
}
