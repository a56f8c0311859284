//! Settings under their real cvar names, and the values derived from them.

mod table;
mod value;

pub use table::Settings;

use crate::{Class, PerClass, Purpose};

pub struct Cvar {
    pub name: &'static str,
    pub group: &'static str,
    pub help: &'static str,
    pub is_switch: bool,
    read: fn(&mut Settings, &str) -> Result<(), String>,
    write: fn(&Settings) -> String,
}

impl Cvar {
    pub const ALL: &[Self] = table::CVARS;

    /// Names compare without case, as in the game.
    pub fn find(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|cvar| cvar.name.eq_ignore_ascii_case(name.trim()))
    }

    pub fn set(&self, settings: &mut Settings, value: &str) -> Result<(), String> {
        (self.read)(settings, value)
            .map_err(|expected| format!("{} cannot be {value:?}; give it {expected}", self.name))
    }

    pub fn get(&self, settings: &Settings) -> String {
        (self.write)(settings)
    }
}

impl Settings {
    /// Each cvar that is not at its default, with its value.
    pub fn changed(&self) -> Vec<(String, String)> {
        let default = Self::default();
        let values = Cvar::ALL.iter().map(|cvar| (cvar, cvar.get(self)));
        values
            .filter(|(cvar, value)| *value != cvar.get(&default))
            .map(|(cvar, value)| (cvar.name.into(), value))
            .collect()
    }

    /// The entry for the difficulty level in force.
    pub fn at_level(&self, values: [f32; 6]) -> f32 {
        values[if self.dynamic_level > 0 { self.dynamic_level } else { self.fallback_level } - 1]
    }

    pub fn pool_size(&self) -> usize {
        (self.pool_budget + self.at_level(self.pool_bonus) as i32).clamp(1, 12) as usize
    }

    pub fn kill_window(&self) -> f32 {
        self.at_level(self.kill_windows).min(self.respawn_interval)
    }

    /// No candidate's centre is nearer than this to a living survivor's eye.
    pub fn exclusion(&self) -> f32 {
        self.distance_min.max(250.0)
    }

    pub fn teleport_exclusion(&self) -> f32 {
        if self.teleport_distance == 400.0 { self.teleport_distance_min } else { self.teleport_distance }
    }

    /// No point is nearer than this to a living survivor's eye.
    pub fn point_exclusion(&self, purpose: Purpose) -> f32 {
        self.exclusion().max(if purpose == Purpose::Teleport { self.teleport_exclusion() } else { 0.0 }) + 16.0
    }

    /// Routes longer than this are cut off.
    pub fn field_cutoff(&self) -> f32 {
        2.0 * self.distance_max + 1032.0
    }

    /// How many buckets an area may trail its owner.
    pub fn trailing_gap(&self, class: Class) -> Option<i32> {
        let own = Some(self.behind_gap_melee).filter(|&gap| class.is_melee() && gap >= 0);
        Some(own.unwrap_or(self.behind_gap)).filter(|&gap| gap >= 0)
    }

    /// The most SI of each class; 0 for one that is switched off.
    pub fn caps(&self) -> PerClass<usize> {
        let only =
            [(self.all_chargers, Class::Charger), (self.all_hunters, Class::Hunter)].into_iter().find(|mode| mode.0);
        let set = PerClass([
            [self.smoker_override, self.smoker_cap],
            [self.boomer_override, self.boomer_cap],
            [self.hunter_override, self.hunter_cap],
            [self.spitter_override, self.spitter_cap],
            [self.jockey_override, self.jockey_cap],
            [self.charger_override, self.charger_cap],
        ]);
        let control = self.limit.saturating_sub(2).div_ceil(4);
        let preset = PerClass(if (5..=6).contains(&self.limit) {
            [1, 1, 2, 1, 2, 1]
        } else {
            [control, 1, control, 1, control, control]
        });
        PerClass(Class::ALL.map(|class| match only {
            Some((_, only)) => self.limit * usize::from(class == only),
            None if self.enabled_classes >> class as usize & 1 == 0 => 0,
            None => set[class].into_iter().find_map(|cap| cap.try_into().ok()).unwrap_or(preset[class].max(1)),
        }))
    }

    /// How many SI a wave can have, given the class caps.
    pub fn wave_size(&self) -> usize {
        self.limit.min(self.caps().0.iter().sum())
    }
}
