use glam::Vec3;
use mapscope_cash::Launch;
use mapscope_formats::setpos::setpos;
use mapscope_map::Map;
use mapscope_nav::{AreaId, AreaIndex};
use mapscope_world::EntityId;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// Worth knowing, and often meant.
    Info,
    /// Players will notice.
    Warning,
    /// The map does not work.
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        ["info", "warning", "error"][self as usize]
    }

    /// What one such finding is called.
    pub fn noun(self) -> &'static str {
        if self == Self::Info { "note" } else { self.name() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    NoNav,
    NavMismatch,
    NoStart,
    NoGoal,
    FlowBreak,
    OneWayTrap,
    Island,
    AreaInSolid,
    AreaInAir,
    WaveStall,
    FallbackSpawns,
    SpawnsBehind,
    SpawnPocket,
    SafeSpot,
    CashLost,
    CashPaid,
    TriggerBox,
    FewAngles,
}

impl Kind {
    /// As in the JSON.
    pub fn name(self) -> String {
        serde_json::to_value(self).ok().and_then(|name| name.as_str().map(String::from)).unwrap_or_default()
    }

    /// What usually fixes it.
    pub fn fix(self) -> &'static str {
        match self {
            Self::NoNav => "Run nav_generate in the game, and ship the .nav with the map.",
            Self::NavMismatch => {
                "If the geometry has changed since, generate the nav again or edit the changed parts and run nav_analyze."
            }
            Self::NoStart => {
                "Mark the starting areas PLAYER_START or CHECKPOINT, and put the survivors' spawn on them."
            }
            Self::NoGoal => {
                "Mark the last safe room CHECKPOINT under an info_changelevel, or the finale's areas FINALE and RESCUE_VEHICLE."
            }
            Self::FlowBreak => "Join the two sides with nav_connect or nav_splice, or add the missing ladder.",
            Self::OneWayTrap => "Add a way out and connect it, or cover the place with a trigger_hurt or a clip.",
            Self::Island => "Connect these areas to the rest, or delete them.",
            Self::AreaInSolid => "Delete these areas, or raise them onto the floor.",
            Self::AreaInAir => "Delete these areas, or lower them with nav_corner_place_on_ground.",
            Self::WaveStall | Self::FallbackSpawns => {
                "Add cover within about 1500 units of path, with nav behind it that leads to the route."
            }
            Self::SpawnsBehind => "Add hidden, connected nav beside and ahead of this stretch.",
            Self::SpawnPocket => {
                "Add a drop or a ladder from here towards the route, or mark the areas EMPTY and NO_MOBS."
            }
            Self::SafeSpot => "Give the place nav that the infected can get to, or clip it off.",
            Self::CashLost => {
                "Clip the place off so that packs bounce back, or remove the nav under it so that the game pays them."
            }
            Self::CashPaid => "Extend the nav over this floor, or clip it off if it is not meant to be played on.",
            Self::TriggerBox => "Split the entity so that each part's brushes fill its box.",
            Self::FewAngles => "Widen narrow recesses, or leave them out of a capture spec.",
        }
    }
}

/// What shows a finding in the window, besides going there.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Scene {
    #[default]
    Place,
    Entity(EntityId),
    /// A team at this per cent of the route.
    Team(f32),
    Drop(Launch),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: Kind,
    pub severity: Severity,
    pub message: String,
    /// `None` for what concerns the whole map.
    pub position: Option<Vec3>,
    pub setpos: Option<String>,
    pub areas: Vec<AreaId>,
    pub entities: Vec<String>,
    pub fix: String,
    /// How much of it there is, in a unit that its kind decides. Baselines are compared by this.
    pub size: f32,
    /// The standard error of `size`, where that comes from random draws.
    pub noise: f32,
    /// How many of the route sweep's stops it spans. 0 for other findings, and where a baseline does not say.
    #[serde(default)]
    pub stops: usize,
    #[serde(skip)]
    pub scene: Scene,
}

impl Finding {
    pub(crate) fn new(kind: Kind, severity: Severity, message: impl ToString) -> Self {
        let (message, fix) = (message.to_string(), kind.fix().into());
        Self {
            kind,
            severity,
            message,
            fix,
            position: None,
            setpos: None,
            areas: vec![],
            entities: vec![],
            size: 1.0,
            noise: 0.0,
            stops: 0,
            scene: Scene::Place,
        }
    }

    pub(crate) fn at(self, position: Vec3) -> Self {
        Self { position: Some(position), setpos: Some(setpos(position)), ..self }
    }

    /// Placed at the most central of them, and sized by their number.
    pub(crate) fn in_areas(self, map: &Map, areas: &[AreaIndex]) -> Self {
        let middle = areas.iter().map(|&area| map.nav[area].centre).sum::<Vec3>() / areas.len() as f32;
        let central = areas
            .iter()
            .map(|&area| map.nav[area].middle())
            .min_by(|a, b| a.distance(middle).total_cmp(&b.distance(middle)));
        let mut ids: Vec<_> = areas.iter().map(|&area| map.nav[area].id).collect();
        ids.sort_unstable();
        Self { areas: ids, size: areas.len() as f32, ..central.into_iter().fold(self, Self::at) }
    }

    /// Sized by a share that was measured in `trials` independent draws.
    pub(crate) fn with_share(self, share: f32, trials: f32) -> Self {
        Self { size: share, noise: (share * (1.0 - share) / trials).sqrt().max(1.0 / trials), ..self }
    }

    /// The entities, and the first few areas.
    pub fn cause(&self) -> String {
        const NAMED: usize = 6;
        let ids: Vec<_> = self.areas.iter().take(NAMED).map(ToString::to_string).collect();
        let more =
            if self.areas.len() > NAMED { format!(" and {} more", self.areas.len() - NAMED) } else { String::new() };
        let areas = (!ids.is_empty())
            .then(|| format!("{} {}{more}", if ids.len() == 1 { "area" } else { "areas" }, ids.join(", ")));
        self.entities.iter().cloned().chain(areas).collect::<Vec<_>>().join("; ")
    }
}
