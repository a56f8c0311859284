//! What became of a pack, and why.

use crate::{Arena, HALF_SIZE, Judgement, Launch, NavMiss, Pack, pack::STOPS_CASH};
use glam::Vec3;
use mapscope_map::Map;
use mapscope_world::{
    Body, Contents, Sweep, TriggerKind,
    collision::{Nearby, ObstacleId},
};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Collectable,
    ScoutOnly,
    Unreachable,
    NoNav,
    TriggerHurt,
    RespawnRoom,
    /// It never landed.
    Expired,
}

impl Outcome {
    pub const ALL: [Self; 7] = [
        Self::Collectable,
        Self::ScoutOnly,
        Self::Unreachable,
        Self::NoNav,
        Self::TriggerHurt,
        Self::RespawnRoom,
        Self::Expired,
    ];

    pub fn name(self) -> &'static str {
        ["collectable", "scout_only", "unreachable", "no_nav", "trigger_hurt", "respawn_room", "expired"][self as usize]
    }

    pub fn label(self) -> &'static str {
        [
            "Collectable",
            "Scout only",
            "Out of reach",
            "Paid: no nav",
            "Paid: trigger_hurt",
            "Paid: respawn room",
            "Never lands",
        ][self as usize]
    }

    /// The game pays it by itself.
    pub fn is_paid(self) -> bool {
        matches!(self, Self::NoNav | Self::TriggerHurt | Self::RespawnRoom)
    }

    /// Nobody gets it.
    pub fn is_lost(self) -> bool {
        matches!(self, Self::Unreachable | Self::Expired)
    }
}

/// What a pack rests on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Support {
    Brush,
    Displacement,
    Prop,
    Clip,
    Nothing,
}

impl Support {
    pub const ALL: [Self; 5] = [Self::Brush, Self::Displacement, Self::Prop, Self::Clip, Self::Nothing];

    pub fn name(self) -> &'static str {
        ["brush", "displacement", "prop", "clip", "nothing"][self as usize]
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Verdict {
    pub launch: Launch,
    pub rest: Vec3,
    /// The age at which it was judged, or expired.
    pub age: u32,
    pub outcome: Outcome,
    pub judgement: Option<Judgement>,
    pub support: Support,
    pub resting_on: Option<ObstacleId>,
    /// Somewhere to stand to collect it.
    pub collect_from: Option<Vec3>,
}

impl Verdict {
    /// For a pack that has just been judged, or has expired unjudged.
    pub fn of(pack: &Pack, arena: &Arena, nearby: &Nearby) -> Self {
        let rest = pack.position;
        let (outcome, collect_from) = match pack.judgement {
            Some(Judgement::Stays) => arena.reach(rest),
            Some(Judgement::NoNav(_)) => (Outcome::NoNav, None),
            Some(Judgement::InTrigger { kind: TriggerKind::RespawnRoom, .. }) => (Outcome::RespawnRoom, None),
            Some(Judgement::InTrigger { .. }) => (Outcome::TriggerHurt, None),
            None => (Outcome::Expired, None),
        };
        let probe = Sweep { start: rest, end: rest - Vec3::Z, half: HALF_SIZE };
        let resting_on = nearby.trace(arena.collision(), &probe, STOPS_CASH).hit.map(|hit| hit.obstacle);
        let support = resting_on.map(|obstacle| arena.collision().matter(obstacle)).map_or(
            Support::Nothing,
            |matter| match matter.body {
                Body::Terrain(_) => Support::Displacement,
                Body::Prop(_) => Support::Prop,
                _ if matter.contents.contains(Contents::PLAYER_CLIP) => Support::Clip,
                Body::Brush(_) | Body::Entity(_) => Support::Brush,
            },
        );
        Self {
            launch: pack.launch,
            rest,
            age: pack.age,
            outcome,
            judgement: pack.judgement,
            support,
            resting_on,
            collect_from,
        }
    }

    /// A sentence or two that name the cause.
    pub fn explain(&self, map: &Map) -> String {
        /// Nav that is further overhead than this belongs to another floor.
        const A_STOREY: f32 = 82.0;
        let cause = match (self.judgement, self.outcome) {
            (None, _) => {
                return "It never came to rest, so it was never judged, and its money is lost after 30 s.".into();
            }
            (Some(Judgement::NoNav(NavMiss::OffMesh)), _) => {
                "The game pays it, because it is off the mesh: no nav area lies over or under it.".into()
            }
            (Some(Judgement::NoNav(NavMiss::Sunk(area, depth))), _) if depth > A_STOREY => format!(
                "The game pays it, because its floor has no nav here: area {} is {depth:.0} units overhead.",
                map.nav[area].id
            ),
            (Some(Judgement::NoNav(NavMiss::Sunk(area, depth))), _) => {
                format!(
                    "The game pays it, because it is sunk {depth:.0} units beneath area {}; 5 are allowed.",
                    map.nav[area].id
                )
            }
            (Some(Judgement::NoNav(NavMiss::Stranded(area, height))), _) => {
                format!(
                    "The game pays it, because it is stranded {height:.0} units above area {}; 120 are allowed.",
                    map.nav[area].id
                )
            }
            (Some(Judgement::InTrigger { entity, payments, outside_shape, .. }), _) => {
                let times = if payments > 1 { format!(" {payments} times") } else { String::new() };
                let shape = if outside_shape { ", though outside its brushes" } else { "" };
                format!(
                    "The game pays it{times}, because it is in the box of {}{shape}.",
                    map.world.describe_entity(entity)
                )
            }
            (_, Outcome::Collectable) => "It stays, and any defender can walk up and collect it.".into(),
            (_, Outcome::ScoutOnly) => {
                "It stays, and only a Scout's 288-unit pull gets it from the nav that defenders reach.".into()
            }
            _ => "It stays, but no nav that defenders reach is within 288 units and in sight of it.".into(),
        };
        match self.resting_on {
            Some(obstacle) => format!("{cause} It rests on {}.", map.world.describe_obstacle(obstacle)),
            None => format!(
                "{cause} It rests on nothing: a wall stopped it just before a landing check, which froze it there."
            ),
        }
    }
}
