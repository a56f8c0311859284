/// A moment on a 128-tick server, from the start of the round.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Tick(pub u32);

impl Tick {
    pub const PER_SECOND: u32 = 128;
    pub const SECONDS: f32 = 1.0 / Self::PER_SECOND as f32;

    /// The first tick at least `seconds` later.
    pub fn after(self, seconds: f32) -> Self {
        Self(self.0.saturating_add((seconds * Self::PER_SECOND as f32).ceil() as u32))
    }

    pub fn seconds_since(self, earlier: Self) -> f32 {
        self.0.saturating_sub(earlier.0) as f32 * Self::SECONDS
    }
}
