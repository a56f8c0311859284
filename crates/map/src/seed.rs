use rand::SeedableRng;

/// The same numbers on every platform and in every release.
pub type Rng = rand_pcg::Pcg64Mcg;

/// Decides every random draw of a scene.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(transparent)]
pub struct Seed(pub u64);

impl Default for Seed {
    fn default() -> Self {
        Self(1)
    }
}

impl Seed {
    pub fn rng(self) -> Rng {
        Rng::seed_from_u64(self.0)
    }

    /// A seed of its own for each item of a job, so that the order in which threads take them does not matter.
    pub fn for_item(self, item: u64) -> Self {
        Self(rand::Rng::next_u64(&mut self.rng()).wrapping_add(item))
    }
}
