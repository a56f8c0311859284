use std::ops::{Index, IndexMut};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub enum Class {
    Smoker,
    Boomer,
    Hunter,
    Spitter,
    Jockey,
    Charger,
}

/// Six values, in the order of [`Class::ALL`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct PerClass<T>(pub [T; 6]);

impl<T> Index<Class> for PerClass<T> {
    type Output = T;

    fn index(&self, class: Class) -> &T {
        &self.0[class as usize]
    }
}

impl<T> IndexMut<Class> for PerClass<T> {
    fn index_mut(&mut self, class: Class) -> &mut T {
        &mut self.0[class as usize]
    }
}

impl PerClass<usize> {
    pub fn count(classes: impl IntoIterator<Item = Class>) -> Self {
        let mut counts = Self::default();
        classes.into_iter().for_each(|class| counts[class] += 1);
        counts
    }

    pub fn control_total(&self) -> usize {
        Class::ALL.into_iter().filter(|class| class.is_control()).map(|class| self[class]).sum()
    }
}

/// The numbers of a class that no cvar sets. Distances are along the path, in units.
#[derive(Debug, Clone, Copy)]
pub struct Habits {
    pub min_distance: f32,
    /// The end of the first stage, in single-target mode.
    pub first_max: f32,
    pub max_distance: f32,
    /// Where in a band the best distance lies, and how wide it is, as shares of the band.
    pub sweet_share: f32,
    pub width_share: f32,
    /// In buckets ahead of the owner: worst behind, best, and far ahead.
    pub flow_anchors: [f32; 3],
    pub high_ground: Option<HighGround>,
}

#[derive(Debug, Clone, Copy)]
pub struct HighGround {
    /// Path distance forgiven for each unit of height, up to `ceiling`.
    pub rate: f32,
    pub ceiling: f32,
    /// The share of the height bonus that does not depend on the drop.
    pub sure_bonus: f32,
}

impl Class {
    pub const ALL: [Self; 6] = [Self::Smoker, Self::Boomer, Self::Hunter, Self::Spitter, Self::Jockey, Self::Charger];

    pub fn name(self) -> &'static str {
        ["smoker", "boomer", "hunter", "spitter", "jockey", "charger"][self as usize]
    }

    /// Pins a survivor. The others are support.
    pub fn is_control(self) -> bool {
        !matches!(self, Self::Boomer | Self::Spitter)
    }

    /// Has to close in to attack, and so is held to tighter limits behind the team.
    pub fn is_melee(self) -> bool {
        matches!(self, Self::Hunter | Self::Jockey | Self::Charger)
    }

    pub fn habits(self) -> Habits {
        let high = |rate, ceiling, sure_bonus| Some(HighGround { rate, ceiling, sure_bonus });
        let (distances, [sweet_share, width_share], flow_anchors, high_ground) = match self {
            Self::Smoker => ([500.0, 1200.0, 3000.0], [0.60, 0.30], [-12.0, 4.0, 20.0], high(1.5, 1000.0, 0.5)),
            Self::Boomer => ([250.0, 550.0, 2300.0], [0.25, 0.22], [-8.0, 1.0, 14.0], None),
            Self::Hunter => ([350.0, 850.0, 2600.0], [0.48, 0.26], [-4.0, 3.0, 18.0], high(1.15, 450.0, 0.25)),
            Self::Spitter => ([300.0, 800.0, 2300.0], [0.40, 0.25], [-12.0, 4.0, 20.0], None),
            Self::Jockey => ([250.0, 550.0, 2000.0], [0.28, 0.22], [-3.0, 2.0, 16.0], None),
            Self::Charger => ([250.0, 600.0, 2000.0], [0.30, 0.24], [-3.0, 2.0, 16.0], None),
        };
        let [min_distance, first_max, max_distance] = distances;
        Habits { min_distance, first_max, max_distance, sweet_share, width_share, flow_anchors, high_ground }
    }
}

impl std::fmt::Display for Class {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        std::fmt::Debug::fmt(self, formatter)
    }
}
