//! A player who picks packs up.

use crate::{Arena, End, HALF_SIZE, Pack};
use glam::Vec3;
use mapscope_world::{Aabb, Filter};
use serde::{Deserialize, Serialize};

/// Classes' eyes are 65 to 75 units up.
pub const EYE_HEIGHT: f32 = 68.0;
/// One second.
const PULL_TICKS: u32 = 67;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum DefenderClass {
    Scout,
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Defender {
    pub class: DefenderClass,
    pub feet: Vec3,
}

impl DefenderClass {
    /// From the feet, in units.
    pub fn radius(self) -> f32 {
        if self == Self::Scout { 288.0 } else { 72.0 }
    }

    /// Ticks between looks at that radius: 0.15 s and 0.25 s.
    fn period(self) -> u64 {
        if self == Self::Scout { 10 } else { 17 }
    }
}

impl Defender {
    /// One tick's dealings with one pack. `tick` is the world's clock.
    pub fn act(&self, pack: &mut Pack, tick: u64, arena: &Arena) {
        if pack.end.is_some() {
            return;
        }
        let mut attempts_pickup = self.touches(pack.position);
        if tick.is_multiple_of(self.class.period()) {
            let noticed = pack.claimed.is_none() && self.notices(pack.position, arena);
            if self.class == DefenderClass::Other {
                attempts_pickup |= noticed;
            } else if let Some(claimed) = pack.claimed.or(noticed.then_some(pack.age)) {
                pack.claimed = Some(claimed);
                if pack.age - claimed >= PULL_TICKS {
                    attempts_pickup = true;
                } else if !pack.frozen {
                    pack.grounded = false;
                    pack.velocity += (self.feet - pack.position).truncate().normalize_or_zero().extend(0.25) * 550.0;
                }
            }
        }
        if attempts_pickup && self.has_line(pack.position, Filter::SOLID, arena) {
            pack.end = Some(End::Collected);
        }
    }

    /// Whether standing here gets a pack that lies at `point`.
    pub fn can_collect(&self, point: Vec3, arena: &Arena) -> bool {
        (self.touches(point) || self.notices(point, arena)) && self.has_line(point, Filter::SOLID, arena)
    }

    fn touches(&self, point: Vec3) -> bool {
        Aabb::new([-24.0, -24.0, 0.0], [24.0, 24.0, 82.0]).moved(self.feet).touches(Aabb::centred(point, HALF_SIZE))
    }

    fn notices(&self, point: Vec3, arena: &Arena) -> bool {
        self.feet.distance_squared(point) <= self.class.radius().powi(2) && self.has_line(point, Filter::OPAQUE, arena)
    }

    fn has_line(&self, point: Vec3, filter: Filter, arena: &Arena) -> bool {
        arena.collision().is_clear(self.feet + Vec3::Z * EYE_HEIGHT, point, filter)
    }
}
