use crate::{End, Launch, Pack, Rules, Verdict, reach};
use mapscope_formats::mdl::MdlHeader;
use mapscope_map::Map;
use mapscope_nav::PerArea;
use mapscope_world::{Collision, Files, SurfaceId, collision::Nearby};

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

    /// Steps a pack until it is judged or expires.
    pub fn settle(&self, launch: Launch, nearby: &mut Nearby) -> Verdict {
        let mut pack = Pack::new(launch, self, nearby);
        while pack.judgement.is_none() && pack.end != Some(End::Expired) {
            pack.step(self, nearby);
        }
        Verdict::of(&pack, self, nearby)
    }
}
