//! Checks a map for the faults that would otherwise be found by playing it, and writes a report to pass on.

pub mod baseline;
mod checks;
mod finding;
mod page;
mod picture;

pub use finding::{Finding, Kind, Scene, Severity};
pub use page::{Chapter, html};

use glam::Vec3;
use mapscope_cash::analysis::Analysis;
use mapscope_formats::nav::Dialect;
use mapscope_map::{Cancelled, Map, MapKind, Progress, Seed, game::Game};
use mapscope_spawn::{Settings, sweep::RouteSweep};
use std::collections::BTreeSet;

/// Which rules a map is played by.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Scope {
    pub game: Option<Game>,
    pub spawns: bool,
    pub cash: bool,
}

impl Scope {
    pub fn of(map: &Map) -> Self {
        let by_nav = match map.nav.dialect {
            Dialect::Left4Dead => Some(Game::Left4Dead2),
            Dialect::TeamFortress => Some(Game::TeamFortress2),
            Dialect::CounterStrike | Dialect::Plain => None,
        };
        let game = Game::of_entities(&map.world.entities).or(by_nav);
        let is_mvm = map.world.entities.iter().any(|entity| entity.is("tf_logic_mann_vs_machine"));
        Self {
            game: game.filter(|_| map.kind == MapKind::Opened),
            spawns: game == Some(Game::Left4Dead2) || map.kind == MapKind::Sandbox,
            cash: (is_mvm || map.kind == MapKind::Demo) && map.world.level.has_geometry(),
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct AuditPlan {
    pub seed: Seed,
    pub settings: Settings,
    /// Leaves out the coverage check, which is the slowest.
    pub quick: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Audit {
    pub scope: Scope,
    /// The worst first.
    pub findings: Vec<Finding>,
    /// What could not be checked, and why.
    pub skipped: Vec<String>,
    /// The faults that were looked for. Only these can count as fixed.
    pub checked: BTreeSet<Kind>,
    /// Where solid models stand whose shape is not known.
    pub unknown_models: Vec<Vec3>,
    /// Whether floor that has no nav was looked at.
    pub checked_bare_floor: bool,
    pub sweep: Option<RouteSweep>,
    pub cash: Option<Analysis>,
    /// The share of what can be seen that can never be seen from three angles.
    pub few_angles: Option<f32>,
}

impl AuditPlan {
    pub fn run(&self, map: &Map, progress: &Progress) -> Result<Audit, Cancelled> {
        let mut audit =
            Audit { scope: Scope::of(map), unknown_models: checks::unknown_models(map), ..Audit::default() };
        progress.begin("Checking the nav", 0)?;
        checks::nav::check(map, &mut audit);
        if audit.scope.spawns {
            checks::spawns::check(map, self, &mut audit, progress)?;
        }
        if audit.scope.cash {
            checks::cash::check(map, self.seed, &mut audit, progress)?;
        }
        if !self.quick && map.world.level.has_geometry() {
            checks::coverage::check(map, &mut audit, progress)?;
        }
        audit.findings.sort_by(|a, b| (b.severity, a.kind).cmp(&(a.severity, b.kind)).then(b.size.total_cmp(&a.size)));
        Ok(audit)
    }
}

impl Audit {
    /// Whether this audit would have reported an earlier one's finding, if it were still there.
    fn could_find(&self, finding: &Finding) -> bool {
        let is_near = |reach: f32| {
            finding
                .position
                .is_some_and(|at| self.unknown_models.iter().any(|model| (*model - at).abs().max_element() <= reach))
        };
        let is_blind = match finding.kind {
            Kind::CashLost | Kind::CashPaid => is_near(checks::cash::MODEL_REACH),
            Kind::AreaInAir => is_near(checks::fit::MODEL_REACH),
            Kind::SafeSpot => finding.areas.is_empty() && !self.checked_bare_floor,
            _ => false,
        };
        self.checked.contains(&finding.kind) && !is_blind
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    /// Such as "1 error, 0 warnings, 3 notes".
    pub fn summary(&self) -> String {
        let phrase = |severity: Severity| match self.count(severity) {
            1 => format!("1 {}", severity.noun()),
            count => format!("{count} {}s", severity.noun()),
        };
        [Severity::Error, Severity::Warning, Severity::Info].map(phrase).join(", ")
    }
}
