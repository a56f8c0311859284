//! The rings of path distance that a class searches, nearest first.

use crate::{Class, Settings};

pub const BAND_COUNT: usize = 10;
const EDGES: [f32; BAND_COUNT + 1] =
    [250.0, 350.0, 500.0, 700.0, 900.0, 1150.0, 1400.0, 1700.0, 2000.0, 2400.0, 3000.0];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Band {
    pub number: usize,
    pub lo: f32,
    pub hi: f32,
    /// `hi` is the class's ceiling, and so belongs to the band.
    pub closed: bool,
}

impl Band {
    /// `None` for a band that the class skips. In single-target mode the bands are stages that all start at its minimum.
    pub fn new(class: Class, number: usize, settings: &Settings) -> Option<Self> {
        let habits = class.habits();
        let ceiling = habits.max_distance.min(2.0 * settings.distance_max);
        let (lo, hi) = if settings.team_field {
            (EDGES[number].max(habits.min_distance), EDGES[number + 1].min(ceiling))
        } else {
            let reach = habits.first_max + (habits.max_distance - habits.first_max) * number as f32 / 9.0;
            (habits.min_distance, reach.min(ceiling))
        };
        (hi - lo > 0.01).then_some(Self { number, lo, hi, closed: hi >= ceiling })
    }

    /// The class's bands from number `first` on.
    pub fn from(class: Class, first: usize, settings: &Settings) -> impl Iterator<Item = Self> {
        (first..BAND_COUNT).filter_map(move |number| Self::new(class, number, settings))
    }

    pub fn contains(&self, distance: f32) -> bool {
        self.lo <= distance && (distance < self.hi || self.closed && distance == self.hi)
    }
}
