//! The one check that decides whether the game pays a landed pack by itself.

use crate::{Arena, Pack, RuleVersion};
use glam::Vec3;
use mapscope_nav::{AreaIndex, NavMesh};
use mapscope_world::{EntityId, Trigger, TriggerKind};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Judgement {
    Stays,
    NoNav(NavMiss),
    InTrigger {
        entity: EntityId,
        kind: TriggerKind,
        /// Older versions pay once for each box that the pack is in.
        payments: u32,
        /// In the box, but in none of the entity's brushes.
        outside_shape: bool,
    },
}

/// How a pack came to have no nav area beneath it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum NavMiss {
    OffMesh,
    /// This far below an area.
    Sunk(AreaIndex, f32),
    /// This far above one.
    Stranded(AreaIndex, f32),
}

impl Judgement {
    pub fn of(pack: &Pack, arena: &Arena) -> Self {
        if pack.launch.red || pack.claimed.is_some() { Self::Stays } else { Self::at(pack.position, arena) }
    }

    /// For an ordinary pack whose centre is at `point`.
    pub fn at(point: Vec3, arena: &Arena) -> Self {
        let (map, version) = (&arena.map, arena.rules.version);
        if map.nav.area_beneath(point).is_none() {
            return Self::NoNav(NavMiss::at(point, &map.nav));
        }
        let pays = |trigger: &&Trigger| {
            version.pays_in(trigger)
                && trigger.bounds.contains(point)
                && (version != RuleVersion::TrueShape || trigger.shape_contains(point))
        };
        let paying = || map.world.triggers.iter().filter(pays);
        paying().min_by_key(|trigger| trigger.kind != TriggerKind::Hurt).map_or(Self::Stays, |first| Self::InTrigger {
            entity: first.entity,
            kind: first.kind,
            payments: if matches!(version, RuleVersion::February2025 | RuleVersion::Pr618) {
                paying().count() as u32
            } else {
                1
            },
            outside_shape: !first.shape_contains(point),
        })
    }

    /// How many times the pack's value is paid out.
    pub fn payments(self) -> u32 {
        match self {
            Self::Stays => 0,
            Self::NoNav(_) => 1,
            Self::InTrigger { payments, .. } => payments,
        }
    }
}

impl NavMiss {
    fn at(point: Vec3, nav: &NavMesh) -> Self {
        let beyond_reach = |z: f32| (z - point.z - 5.0).max(point.z - NavMesh::REACH - z);
        match nav.column(point).min_by(|a, b| beyond_reach(a.1).total_cmp(&beyond_reach(b.1))) {
            Some((area, z)) if z > point.z => Self::Sunk(area, z - point.z),
            Some((area, z)) => Self::Stranded(area, point.z - z),
            None => Self::OffMesh,
        }
    }

    pub const NAMES: [&str; 3] = ["off_mesh", "sunk", "stranded"];

    /// Its place in [`Self::NAMES`].
    pub fn index(self) -> usize {
        match self {
            Self::OffMesh => 0,
            Self::Sunk(..) => 1,
            Self::Stranded(..) => 2,
        }
    }
}
