//! Sorts entities into layers.

use mapscope_core::{Layer, LayerId, Rgb, Swatch};
use mapscope_viewer::theme;
use mapscope_world::{Entity, solidity};

const DOORS_AND_MOVERS: LayerId = LayerId("Doors, lifts, movers");

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Category {
    Trigger,
    RespawnRoom,
    Blocker,
    Door,
    Mover,
    Solid,
    PlayerSpawn,
    AlarmCar,
    Button,
    Finale,
    PourTarget,
    MountedGun,
    Gun,
    Medical,
    Throwable,
    Upgrade,
    OtherItem,
}

impl Category {
    pub const ALL: [Self; 17] = {
        use Category::*;
        [
            Trigger,
            RespawnRoom,
            Blocker,
            Door,
            Mover,
            Solid,
            PlayerSpawn,
            AlarmCar,
            Button,
            Finale,
            PourTarget,
            MountedGun,
            Gun,
            Medical,
            Throwable,
            Upgrade,
            OtherItem,
        ]
    };

    /// `None` for logic, lights and the like, which have nothing to show.
    pub fn of(entity: &Entity) -> Option<Self> {
        let class = entity.class().to_ascii_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| class.contains(word));
        let is_item = ["weapon_", "item_", "upgrade_"].iter().any(|start| class.starts_with(start));
        Some(match () {
            _ if class == "func_respawnroom" => Self::RespawnRoom,
            _ if class == "trigger_finale" => Self::Finale,
            _ if has(&["trigger_", "changelevel", "func_capturezone"]) => Self::Trigger,
            _ if has(&["_blocker", "func_playerinfected_clip"]) => Self::Blocker,
            _ if solidity::is_door(entity) => Self::Door,
            _ if has(&["_door", "elevator", "movelinear", "train", "func_rotating", "func_plat"])
                && has(&["func_", "prop_"]) =>
            {
                Self::Mover
            }
            _ if has(&["prop_car_alarm"]) => Self::AlarmCar,
            _ if has(&["func_button", "func_rot_button"]) => Self::Button,
            _ if has(&["point_prop_use_target"]) => Self::PourTarget,
            _ if has(&["prop_minigun", "mounted_machine_gun"]) => Self::MountedGun,
            _ if solidity::is_player_spawn(entity) => Self::PlayerSpawn,
            _ if has(&["first_aid", "pain_pills", "adrenaline", "defibrillator", "health"])
                && (is_item || has(&["cabinet"])) =>
            {
                Self::Medical
            }
            _ if is_item
                && has(&["molotov", "pipe_bomb", "vomitjar", "grenade", "flashbang"])
                && !has(&["launcher"]) =>
            {
                Self::Throwable
            }
            _ if is_item && has(&["upgrade"]) => Self::Upgrade,
            _ if is_item
                && has(&["gascan", "propane", "oxygen", "firework", "gnome", "cola", "item_spawn", "scavenge"]) =>
            {
                Self::OtherItem
            }
            _ if is_item && has(&["weapon_", "ammo"]) => Self::Gun,
            _ if is_item => Self::OtherItem,
            _ if entity.brush_model().is_some()
                || has(&["prop_dynamic", "prop_physics", "breakable", "func_brush"]) =>
            {
                Self::Solid
            }
            _ => return None,
        })
    }

    /// The label, colour and icon. Those without an icon are drawn by their shape alone.
    fn facts(self) -> (&'static str, Rgb, Option<char>) {
        match self {
            Self::Trigger => ("Triggers", theme::ORANGE, None),
            Self::RespawnRoom => ("Respawn rooms", theme::BLUE, None),
            Self::Blocker => ("Blocker entities", theme::RED, None),
            Self::Door => ("Doors", [196, 150, 110], None),
            Self::Mover => ("Lifts and movers", [196, 150, 110], None),
            Self::Solid => ("Other solid entities", theme::GREY, None),
            Self::PlayerSpawn => ("Player spawns", theme::TEXT, Some('👤')),
            Self::AlarmCar => ("Alarm cars", theme::RED, Some('🚗')),
            Self::Button => ("Buttons", theme::YELLOW, Some('🔘')),
            Self::Finale => ("Finale triggers", theme::PINK, Some('🏁')),
            Self::PourTarget => ("Pour targets", theme::ORANGE, Some('⛽')),
            Self::MountedGun => ("Mounted guns", theme::SKY, Some('🎯')),
            Self::Gun => ("Guns and ammo", theme::SKY, Some('🔫')),
            Self::Medical => ("Medical items", theme::GREEN, Some('💊')),
            Self::Throwable => ("Throwables", theme::ORANGE, Some('💣')),
            Self::Upgrade => ("Upgrade packs", theme::YELLOW, Some('⭐')),
            Self::OtherItem => ("Other items", theme::PINK, Some('📦')),
        }
    }

    /// Scenarios store it, so a label that is reworded must name its old words in [`Layer::split_from`].
    pub fn id(self) -> LayerId {
        LayerId(self.facts().0)
    }

    pub fn colour(self) -> Rgb {
        self.facts().1
    }

    pub fn icon(self) -> Option<char> {
        self.facts().2
    }

    /// The game never draws these.
    pub fn is_volume(self) -> bool {
        matches!(self, Self::Trigger | Self::RespawnRoom | Self::Blocker)
    }

    pub fn layer(self) -> Layer {
        let (label, colour, icon) = self.facts();
        let group = if self as usize >= Self::Gun as usize { "Items" } else { "Entities" };
        let swatch = icon.map_or(Swatch::Colour(colour), |icon| Swatch::Icon(icon, colour));
        let layer = Layer::new(self.id(), label, group, swatch, "Click one in the scene for its keys and outputs");
        match self {
            Self::Solid => layer,
            Self::Mover => layer.split_from(DOORS_AND_MOVERS),
            // Coverage looks and walks through doors, so there one would only be a patch of fog that never lifts.
            Self::Door => layer.split_from(DOORS_AND_MOVERS).on_only_in(&["Map", "Spawns", "Cash", "Audit"]),
            Self::Trigger | Self::RespawnRoom | Self::Blocker | Self::PlayerSpawn => layer.off(),
            _ => layer.on_only_in(&["Map"]),
        }
    }
}
