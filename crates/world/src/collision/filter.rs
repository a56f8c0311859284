use super::Sweep;
use crate::Contents;

bitflags::bitflags! {
    /// What decides, besides its contents, whether an obstacle takes part in a trace.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub struct Traits: u16 {
        const NO_HULL = 1;
        const NO_RAY = 1 << 1;
        const TWO_SIDED = 1 << 2;
        /// An entity that is not a brush model.
        const MODEL_ENTITY = 1 << 3;
        const PASSES_SURVIVORS = 1 << 4;
        const PASSES_INFECTED = 1 << 5;
        /// Opens for a player who walks up to it.
        const DOOR = 1 << 6;
        const SKY = 1 << 7;
        /// An unseen box that a server or script has put up. The nav is built without it.
        const BLOCKER = 1 << 8;
    }
}

/// Which obstacles a trace meets: those that share a bit with `contents` and have none of `skip`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Filter {
    pub contents: Contents,
    pub skip: Traits,
}

impl Filter {
    pub const EVERYTHING: Self = Self::mask(u32::MAX);
    /// The engine's solid mask: solid, window, grate, moveable and monster.
    pub const SOLID: Self = Self::mask(0x200_400B);
    /// The solid mask with player clips, as a special infected meets it.
    pub const INFECTED_SOLID: Self = Self::mask(0x201_400B).skipping(Traits::PASSES_INFECTED);
    /// The same for a player, who opens doors on the way.
    pub const WALKER: Self = Self::mask(0x201_400B).skipping(Traits::PASSES_SURVIVORS.union(Traits::DOOR));
    /// Solid and moveable: glass, grates and clips do not block sight.
    pub const SIGHT: Self = Self::mask(0x4001);
    pub const OPAQUE: Self = Self::mask(0x4081);

    pub const fn mask(contents: u32) -> Self {
        Self { contents: Contents::from_bits_retain(contents), skip: Traits::empty() }
    }

    pub const fn skipping(self, traits: Traits) -> Self {
        Self { contents: self.contents, skip: self.skip.union(traits) }
    }

    #[inline(always)]
    pub(super) fn skips(self, traits: Traits, sweep: &Sweep) -> bool {
        traits.intersects(self.skip | if sweep.is_ray() { Traits::NO_RAY } else { Traits::NO_HULL })
    }
}
