use mapscope_world::{Trigger, TriggerKind};
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{Error, IntoDeserializer},
};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rules {
    pub version: RuleVersion,
    /// One value for every surface, in place of each one's own.
    #[serde(deserialize_with = "bounded_if_any")]
    pub elasticity: Option<f32>,
    /// In units a second squared.
    #[serde(deserialize_with = "bounded")]
    pub gravity: f32,
    /// Ticks by which a pack's timers lag its flight. A shot runs on the shooter's clock, which can differ a little.
    #[serde(deserialize_with = "bounded")]
    pub timer_shift: i32,
}

/// A scenario may hold any number, and a pack's arithmetic cannot.
fn bounded<'de, D: Deserializer<'de>, T: Deserialize<'de> + Copy + Into<f64>>(source: D) -> Result<T, D::Error> {
    let number = T::deserialize(source)?;
    let is_usable = number.into().abs() <= 1e6;
    is_usable.then_some(number).ok_or_else(|| D::Error::custom(format!("{} is out of range", number.into())))
}

fn bounded_if_any<'de, D: Deserializer<'de>>(source: D) -> Result<Option<f32>, D::Error> {
    Option::<f32>::deserialize(source)?.map(|number| bounded(number.into_deserializer())).transpose()
}

impl Default for Rules {
    fn default() -> Self {
        Self { version: RuleVersion::default(), elasticity: None, gravity: 800.0, timer_shift: 0 }
    }
}

/// The game's trigger rules have changed over time. Versions are named after pull requests to the SDK.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum RuleVersion {
    February2025,
    Pr618,
    #[default]
    Pr1799,
    TrueShape,
}

impl RuleVersion {
    pub const ALL: [Self; 4] = [Self::February2025, Self::Pr618, Self::Pr1799, Self::TrueShape];

    /// Whether the game pays the packs that land in a trigger.
    pub fn pays_in(self, trigger: &Trigger) -> bool {
        match trigger.kind {
            TriggerKind::Hurt => trigger.enabled,
            TriggerKind::RespawnRoom => self != Self::February2025,
            TriggerKind::HurtGhost => false,
        }
    }

    pub fn name(self) -> &'static str {
        ["feb2025", "pr618", "pr1799", "true-shape"][self as usize]
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::February2025 => "February 2025: respawn rooms pay nothing; a pack in several boxes is paid for each",
            Self::Pr618 => "2025: respawn rooms pay too; a pack in several boxes is paid for each",
            Self::Pr1799 => "Current: respawn rooms pay, and a pack is paid once",
            Self::TrueShape => "Proposed: triggers count by their brushes, not by their box",
        }
    }
}

impl std::str::FromStr for RuleVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let plain = |text: &str| text.to_ascii_lowercase().replace(['-', '_', ' '], "");
        let named = |version: &Self| [plain(text), format!("pr{text}")].contains(&plain(version.name()));
        let default = ["current", "default"].contains(&plain(text).as_str()).then(Self::default);
        Self::ALL
            .into_iter()
            .find(named)
            .or(default)
            .ok_or_else(|| format!("pick one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}
