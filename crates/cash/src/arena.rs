use crate::{End, HALF_SIZE, Launch, Pack, Rules, Verdict, Victim, pack::STOPS_CASH, reach};
use glam::{Vec2, Vec3};
use mapscope_formats::mdl::MdlHeader;
use mapscope_map::Map;
use mapscope_nav::PerArea;
use mapscope_world::{Aabb, Collision, Files, SurfaceId, collision::Nearby};
use std::f32::consts::FRAC_PI_4;

/// The height of the tank's hull where the game's model is not at hand.
const TANK_HEIGHT: f32 = 160.0;

/// A map and the rules that packs follow on it.
#[derive(Debug, Clone)]
pub struct Arena {
    pub map: Map,
    pub rules: Rules,
    /// The areas that defenders can walk to.
    pub defended: PerArea<bool>,
    pub tank_height: f32,
}

impl Arena {
    pub fn new(map: Map, rules: Rules) -> Self {
        let tank =
            map.content.read("models/bots/boss_bot/boss_tank.mdl").and_then(|bytes| MdlHeader::parse(&bytes).ok());
        let tank_height = tank.map_or(TANK_HEIGHT, |tank| tank.hull_min.z + tank.hull_max.z);
        Self { defended: reach::defended_areas(&map), map, rules, tank_height }
    }

    pub(crate) fn collision(&self) -> &Collision {
        &self.map.world.collision
    }

    pub fn elasticity(&self, surface: SurfaceId) -> f32 {
        self.rules.elasticity.unwrap_or_else(|| self.map.world.assets.surface(surface).elasticity).clamp(0.0, 0.9)
    }

    /// The nearest place to `feet` at which a victim's packs would not start inside anything.
    pub fn room_near(&self, feet: Vec3, victim: &Victim) -> Option<Vec3> {
        let lift = Vec3::Z * victim.start_height(self.tank_height);
        let is_free =
            |feet: &Vec3| self.collision().overlap(Aabb::centred(feet + lift, HALF_SIZE + 1.0), STOPS_CASH).is_none();
        let around = |ring: u8| {
            (0..8_u8).map(move |turn| Vec2::from_angle(f32::from(turn) * FRAC_PI_4) * f32::from(ring) * 12.0)
        };
        (0..=12).flat_map(around).map(|step| feet + step.extend(0.0)).find(is_free)
    }

    /// Steps a pack until it is judged or expires.
    pub fn settle(&self, launch: Launch, nearby: &mut Nearby) -> Verdict {
        let mut pack = Pack::new(launch, self, nearby);
        while pack.judgement.is_none() && pack.end != Some(End::Expired) {
            pack.step(self, nearby);
        }
        Verdict::of(&pack, self, nearby)
    }
}
