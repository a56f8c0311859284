//! Answers "why not here?" without disturbing the round.

use crate::{
    Class, Client, Director, Infected, Inspection, Purpose, Row,
    bands::Band,
    filters::{Judge, POINT_HEIGHT, Tally},
    sight::{CLEAR_ENOUGH, rays},
};
use glam::Vec3;
use mapscope_nav::{AreaIndex, Field, Teams, waypoints};
use mapscope_world::{Filter, Sweep, World, collision::ObstacleId};

/// What the search would make of a point if it came to it now.
#[derive(Debug, Clone, PartialEq)]
pub struct Explanation {
    /// Lifted off the floor, as the engine's points are.
    pub point: Vec3,
    /// Why the area is in no class's list, if so.
    pub unlisted: Option<Unlisted>,
    pub row: Option<Row>,
    /// For each class, the band that holds the area and the verdict there; `None` if it is outside the class's range.
    pub classes: Vec<(Class, Option<(Band, Inspection)>)>,
    pub sight_lines: Vec<SightLine>,
    /// To the owner.
    pub path: Vec<Vec3>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unlisted {
    Blocked,
    NoRoute,
    /// Its route is this long, which is beyond the cut-off.
    TooFar(f32),
    /// Its centre is this near an eye.
    Excluded(f32),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SightLine {
    pub client: Client,
    pub ray: Sweep,
    /// Where it is stopped, and by what.
    pub blocked: Option<(Vec3, ObstacleId)>,
}

impl Explanation {
    /// One sentence on whether anything can spawn here.
    pub fn summary(&self, world: &World) -> String {
        let verdicts = || self.classes.iter().filter_map(|(_, own)| Some(own.as_ref()?.1.verdict));
        match (self.unlisted, verdicts().filter(Result::is_ok).count(), verdicts().find_map(Result::err)) {
            (Some(Unlisted::Blocked), ..) => "Never searched: the area is blocked for the infected.".into(),
            (Some(Unlisted::NoRoute), ..) => "Never searched: no path leads from here to a survivor.".into(),
            (Some(Unlisted::TooFar(distance)), ..) => {
                format!("Never searched: the path to the team is {distance:.0} units, beyond the cut-off.")
            }
            (Some(Unlisted::Excluded(distance)), ..) => {
                format!(
                    "Never searched: its centre is {distance:.0} units from a survivor's eye, inside the exclusion ring."
                )
            }
            (None, 0, Some(refusal)) => format!("Refused: {}.", refusal.describe(world)),
            (None, 0, None) => "Never searched: its path distance is outside every class's range.".into(),
            (None, count, _) => format!("{count} of 6 classes could spawn here, if no nearer band has a place first."),
        }
    }

    /// The cvars that bear on why it is refused or never searched.
    pub fn cvars(&self) -> Vec<&'static str> {
        let refusals = self.classes.iter().filter_map(|(_, own)| own.as_ref()?.1.verdict.err());
        let mut names: Vec<_> = match self.unlisted {
            Some(Unlisted::TooFar(_)) => vec!["inf_SpawnDistanceMax"],
            Some(Unlisted::Excluded(_)) => vec!["inf_SpawnDistanceMin"],
            _ => refusals.flat_map(|refusal| refusal.cvars()).copied().collect(),
        };
        names.sort_unstable();
        names.dedup();
        names
    }
}

impl Director {
    /// Judges the point of `area` that is nearest to `near`.
    pub fn explain(&self, area: AreaIndex, near: Vec3, infected: &[Infected]) -> Explanation {
        let (ground, settings, team, nav) = (&*self.ground, &self.settings, &self.team, &self.ground.map.nav);
        let point = nav[area].surface_point(near.truncate()) + Vec3::Z * POINT_HEIGHT;
        let target =
            self.target.and_then(|client| team.get(client)).or(team.eligible().next()).and_then(|own| own.source());
        let sources: Vec<_> = if settings.team_field { team.sources().collect() } else { Vec::from_iter(target) };
        let field = Field::new(nav, &sources, f32::INFINITY);
        let row = field.get(area).map(|reach| Row {
            area,
            distance: reach.distance,
            owner: Client(reach.owner),
            third: None,
        });
        let eye_distance = team.eye_distance(nav[area].centre);
        let unlisted = match row {
            None if nav[area].blocked.contains(Teams::INFECTED) => Some(Unlisted::Blocked),
            None => Some(Unlisted::NoRoute),
            Some(row) if row.distance > settings.field_cutoff() => Some(Unlisted::TooFar(row.distance)),
            Some(_) => (eye_distance < settings.exclusion()).then_some(Unlisted::Excluded(eye_distance)),
        };

        let (mut memory, mut caches) = (self.memory.clone(), self.caches.clone());
        memory.refresh(self.now, infected, team);
        let mut judge = Judge {
            ground,
            settings,
            team,
            infected,
            memory: &memory,
            caches: &mut caches,
            purpose: Purpose::Wave,
            breach: self.breach,
        };
        let mut verdict = |class| {
            let row = row.filter(|_| unlisted.is_none())?;
            let band = Band::from(class, 0, settings).find(|band| band.contains(row.distance))?;
            Some((band, judge.inspect(class, band, row, &mut Tally::default(), |_| point)))
        };
        let classes = Class::ALL.map(|class| (class, verdict(class))).to_vec();

        let line = |client, ray: Sweep| {
            let trace = ground.map.world.collision.trace(&ray, Filter::SIGHT);
            let blocked =
                trace.hit.filter(|_| trace.fraction < CLEAR_ENOUGH).map(|hit| (ray.at(trace.fraction), hit.obstacle));
            SightLine { client, ray, blocked }
        };
        let viewers = judge.viewers().filter(|_| ground.map.world.level.has_geometry());
        let sight_lines = viewers
            .flat_map(|own| rays(own, point, judge.uses_three_rays()).map(|ray| line(own.client(), ray)))
            .collect();
        let path = waypoints(nav, &field.path(area).collect::<Vec<_>>());
        Explanation { point, unlisted, row, classes, sight_lines, path }
    }
}
