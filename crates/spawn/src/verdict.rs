//! What became of a row, and why.

use crate::{Client, Row, score::Score};
use glam::Vec3;
use mapscope_world::{EntityId, World, collision::ObstacleId};
use std::ops::{AddAssign, Index, IndexMut};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Inspection {
    pub row: Row,
    /// The last point drawn, if the row got that far.
    pub point: Option<Vec3>,
    pub verdict: Result<Score, Refusal>,
}

/// The hard filters, in the order that they apply.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Refusal {
    OwnerInvalid,
    BehindBudget,
    Flags,
    Behind { buckets: i32, allowed: i32 },
    Cooldown,
    BucketFull,
    Separation,
    TooNear { distance: f32, least: f32 },
    OutsideBand,
    Stuck(ObstacleId),
    Visible(Client),
    Hurt(EntityId),
    Path,
    Score(Score),
}

/// The plugin's counters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Counter {
    Cooldown,
    Flags,
    Flow,
    BehindFlow,
    Distance,
    Separation,
    Stuck,
    Visibility,
    Path,
    Position,
    Score,
    Bucket,
    OwnerInvalid,
    OwnerCapacity,
    BehindBudget,
}

impl Counter {
    /// In the log's order, each with its name in `[FIND FAIL]` and in `[SpawnPerf]` lines.
    pub const ALL: [(Self, &str, &str); 15] = [
        (Self::Cooldown, "cd", "cooldown"),
        (Self::Flags, "flag", "flags"),
        (Self::Flow, "flow", "flow"),
        (Self::BehindFlow, "behindFlow", "behindFlow"),
        (Self::Distance, "dist", "distance"),
        (Self::Separation, "sep", "separation"),
        (Self::Stuck, "stuck", "stuck"),
        (Self::Visibility, "vis", "visibility"),
        (Self::Path, "path", "path"),
        (Self::Position, "pos", "position"),
        (Self::Score, "score", "score"),
        (Self::Bucket, "bkt", "bucket"),
        (Self::OwnerInvalid, "ownerInvalid", "ownerInvalid"),
        (Self::OwnerCapacity, "ownerCapacity", "ownerCapacity"),
        (Self::BehindBudget, "behindBudget", "behindBudget"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].2
    }
}

impl Refusal {
    pub fn counter(self) -> Counter {
        match self {
            Self::OwnerInvalid => Counter::OwnerInvalid,
            Self::BehindBudget => Counter::BehindBudget,
            Self::Flags => Counter::Flags,
            Self::Behind { .. } => Counter::BehindFlow,
            Self::Cooldown => Counter::Cooldown,
            Self::BucketFull => Counter::Bucket,
            Self::Separation => Counter::Separation,
            Self::TooNear { .. } | Self::OutsideBand => Counter::Distance,
            Self::Stuck(_) => Counter::Stuck,
            Self::Visible(_) => Counter::Visibility,
            Self::Hurt(_) => Counter::Position,
            Self::Path => Counter::Path,
            Self::Score(_) => Counter::Score,
        }
    }

    pub fn describe(self, world: &World) -> String {
        match self {
            Self::OwnerInvalid => "its owner is no longer standing free".into(),
            Self::BehindBudget => "the band's share of rows far behind the team is used up".into(),
            Self::Flags => "its spawn attributes forbid it: safe room, rescue spot, or outside a running finale".into(),
            Self::Behind { buckets, allowed } => {
                format!("{buckets} % of the route behind its owner, where {allowed} % is allowed")
            }
            Self::Cooldown => "an SI spawned in it less than a second ago".into(),
            Self::BucketFull => "its bucket, one per cent of the route, already holds as many SI as allowed".into(),
            Self::Separation => "too near a recent spawn".into(),
            Self::TooNear { distance, least } => {
                format!("{distance:.0} units from a survivor's eye, where {least:.0} are needed")
            }
            Self::OutsideBand => "its path distance is outside the stage".into(),
            Self::Stuck(obstacle) => format!("an SI would be stuck in {}", world.describe_obstacle(obstacle)),
            Self::Visible(client) if world.level.has_geometry() => format!("survivor {client} can see it"),
            Self::Visible(client) => format!("survivor {client} can probably see it (estimated)"),
            Self::Hurt(entity) => format!("it touches the box of {}", world.describe_entity(entity)),
            Self::Path => "the point itself has no short enough path to its owner".into(),
            Self::Score(score) => format!("it scores only {:.0}", score.total),
        }
    }

    /// In a word or two.
    pub fn label(self) -> &'static str {
        match self {
            Self::OwnerInvalid => "no owner",
            Self::BehindBudget | Self::Behind { .. } => "too far behind",
            Self::Flags => "forbidden area",
            Self::Cooldown => "just used",
            Self::BucketFull => "bucket full",
            Self::Separation => "near a spawn",
            Self::TooNear { .. } => "too near",
            Self::OutsideBand => "outside the band",
            Self::Stuck(_) => "stuck",
            Self::Visible(_) => "seen",
            Self::Hurt(_) => "would be hurt",
            Self::Path => "path too long",
            Self::Score(_) => "score too low",
        }
    }

    /// The cvars that move this filter's limit.
    pub fn cvars(self) -> &'static [&'static str] {
        match self {
            Self::BehindBudget => &["inf_spawn_behind_eval_budget"],
            Self::Behind { .. } => &["inf_score_behind_reject_gap", "inf_score_behind_reject_gap_hjc"],
            Self::BucketFull => &["inf_spawn_bucket_ratio"],
            Self::Separation => &["inf_spawn_sep_radius", "inf_spawn_sep_ttl"],
            Self::TooNear { .. } => &["inf_SpawnDistanceMin"],
            Self::Visible(_) => &["inf_VisEyeRayMode"],
            Self::Score(score) if score.total > 0.0 => &["inf_spawn_score_floor"],
            Self::Score(_) => &["inf_score_behind_per_flow", "inf_score_low_height_per_100"],
            Self::OwnerInvalid
            | Self::Flags
            | Self::Cooldown
            | Self::OutsideBand
            | Self::Stuck(_)
            | Self::Hurt(_)
            | Self::Path => &[],
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Rejections([u64; Counter::ALL.len()]);

impl Rejections {
    pub fn iter(&self) -> impl Iterator<Item = (Counter, u64)> {
        Counter::ALL.into_iter().map(|(counter, ..)| (counter, self[counter]))
    }

    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }
}

impl Index<Counter> for Rejections {
    type Output = u64;

    fn index(&self, counter: Counter) -> &u64 {
        &self.0[counter as usize]
    }
}

impl IndexMut<Counter> for Rejections {
    fn index_mut(&mut self, counter: Counter) -> &mut u64 {
        &mut self.0[counter as usize]
    }
}

impl AddAssign for Rejections {
    fn add_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(own, more)| *own += more);
    }
}

impl serde::Serialize for Rejections {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter().map(|(counter, count)| (counter.name(), count)))
    }
}
