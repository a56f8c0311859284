use crate::{
    Content, Edits, MapSource, NavOrigin, OpenOptions, Progress, Report, nav_marks::mark_nav, round_start::start_round,
    sandbox,
};
use glam::Vec3;
use mapscope_formats::nav::NavFile;
use mapscope_nav::{AreaId, AreaIndex, Flow, NavMesh, Teams, ends::Ends, generate};
use mapscope_world::{Aabb, Assets, Entity, EntityId, Level, Teleport, World};
use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::Arc,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MapKind {
    Demo,
    Sandbox,
    Opened,
}

/// What every source of a world becomes. Cloning is cheap.
#[derive(Debug, Clone)]
pub struct Map {
    pub name: String,
    pub kind: MapKind,
    pub world: Arc<World>,
    /// With blockers, attribute regions and edits applied. Empty only if no floor was found.
    pub nav: Arc<NavMesh>,
    pub ends: Arc<Ends>,
    pub flow: Arc<Flow>,
    pub content: Arc<Content>,
    pub report: Arc<Report>,
    pub source: MapSource,
    pub options: OpenOptions,
    /// The files on disk whose change makes this map out of date. A nav is among them before it exists.
    pub watched: BTreeSet<PathBuf>,
    pub edits: Edits,
    unedited: Arc<Unedited>,
}

#[derive(Debug)]
struct Unedited {
    nav: NavMesh,
    flow: Option<GivenFlow>,
    switched_at_start: BTreeSet<EntityId>,
}

#[derive(Debug)]
pub(crate) struct GivenFlow {
    pub by_id: BTreeMap<AreaId, f32>,
    pub max: f32,
}

pub(crate) struct Parts {
    pub name: String,
    pub kind: MapKind,
    pub level: Level,
    pub assets: Assets,
    pub entities: Vec<Entity>,
    pub nav: Option<NavFile>,
    pub flow: Option<GivenFlow>,
    pub content: Content,
    pub report: Report,
    pub source: MapSource,
    pub options: OpenOptions,
    pub watched: BTreeSet<PathBuf>,
}

impl Parts {
    pub fn of_level(name: &str, level: Level, nav: Option<NavFile>) -> Self {
        Self {
            name: name.into(),
            kind: MapKind::Opened,
            assets: Assets::load(&level, &level.entities, &mapscope_world::NoFiles, true),
            entities: level.entities.clone(),
            report: Report {
                nav: if nav.is_some() { NavOrigin::File(name.into()) } else { NavOrigin::Generated },
                ..Report::default()
            },
            level,
            nav,
            flow: None,
            content: Content::default(),
            source: MapSource::Files(Vec::new()),
            options: OpenOptions::default(),
            watched: BTreeSet::new(),
        }
    }
}

impl Map {
    pub fn demo() -> Self {
        MapSource::Demo.open(&OpenOptions::default(), &Progress::default()).expect("the demo map reads no files")
    }

    /// Nameless and empty: what is open while there are only poses to show.
    pub fn none() -> Self {
        Self::of_level("", Level::default(), Some(NavFile::default()))
    }

    pub fn sandbox() -> Self {
        Self::assemble(sandbox::parts(&Edits::default()), &Progress::default())
    }

    /// A map from data in memory. Without a nav, one is generated.
    pub fn of_level(name: &str, level: Level, nav: Option<NavFile>) -> Self {
        Self::assemble(Parts::of_level(name, level, nav), &Progress::default())
    }

    /// If it is cancelled, a generated nav is incomplete.
    pub(crate) fn assemble(parts: Parts, progress: &Progress) -> Self {
        let Parts { name, kind, level, assets, mut entities, nav, flow, content, mut report, source, options, watched } =
            parts;
        let switched_at_start = start_round(&mut entities, &mut report.warnings);
        let world = World::new(Arc::new(level), Arc::new(assets), entities.into(), switched_at_start.clone());
        let nav = nav.unwrap_or_else(|| {
            let generated = generate::generate_while(&world, &|| progress.is_wanted());
            if generated.nav.areas.is_empty() {
                report.warnings.push("there is no nav, and no floor was found to generate one from".into());
            } else if !generated.complete {
                report.warnings.push("the map is too large to generate a whole nav for; give it one".into());
            }
            generated.nav
        });
        let unedited = Arc::new(Unedited { nav: NavMesh::new(&nav), flow, switched_at_start });
        let edits = Edits::default();
        let (nav, ends, flow) = unedited.navigation(&world, &edits);
        let (world, content, report) = (Arc::new(world), Arc::new(content), Arc::new(report));
        Self { name, kind, world, nav, ends, flow, content, report, source, options, watched, edits, unedited }
    }

    /// The same map with these edits in place of its present ones.
    pub fn with_edits(&self, edits: Edits) -> Self {
        let mut map = self.clone();
        if self.kind == MapKind::Sandbox && edits.flipped_cells != self.edits.flipped_cells {
            map = Self::assemble(sandbox::parts(&edits), &Progress::default());
        } else if edits.switched != self.edits.switched {
            let World { level, assets, entities, .. } = &*self.world;
            let switched = &edits.switched ^ &self.unedited.switched_at_start;
            map.world = Arc::new(World::new(level.clone(), assets.clone(), entities.clone(), switched));
        }
        (map.nav, map.ends, map.flow) = map.unedited.navigation(&map.world, &edits);
        Self { edits, ..map }
    }

    /// Where each `trigger_teleport` takes players from and to. The nav has no links for them.
    pub fn teleports(&self) -> Vec<(AreaIndex, AreaIndex)> {
        let ends = |Teleport { bounds, exit, .. }| {
            let floor = self.nav.column(exit).filter(|&(_, z)| z <= exit.z + 32.0);
            let to = floor.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(area, _)| area).or(self.nav.area_at(exit))?;
            let from = self.nav.touching(bounds.grown_by(Vec3::new(24.0, 24.0, 82.0)));
            Some(from.into_iter().map(move |from| (from, to)))
        };
        self.world.teleports().filter_map(ends).flatten().collect()
    }

    /// Passes a point that is on the nav, and for any other says where the nav is.
    pub fn check_on_nav(&self, name: &str, point: Vec3) -> Result<Vec3, String> {
        self.nav.area_at(point).map(|_| point).ok_or_else(|| {
            let written = |point: Vec3| format!("{},{},{}", point.x, point.y, point.z);
            let nearest = self.nav.nearest(point, f32::MAX).map(|area| self.nav[area].middle().round());
            let advice = nearest.map_or("it has no nav, so open one with it".into(), |own| {
                format!("the nearest area is at {}", written(own))
            });
            format!("{name} {} is not within 120 units of {}'s nav; {advice}", written(point), self.name)
        })
    }

    /// The playable part: where the nav is, or else whatever is there.
    pub fn playable_bounds(&self) -> Aabb {
        let world = self.world.level.models.first().map(|model| model.bounds).unwrap_or_default();
        let entities = || Aabb::around(self.world.entities.iter().filter_map(|entity| entity.vector("origin")));
        let found = [self.nav.bounds, world]
            .into_iter()
            .chain(std::iter::once_with(entities))
            .find(|bounds| !bounds.is_empty());
        found.unwrap_or(Aabb::centred(Vec3::ZERO, Vec3::splat(512.0)))
    }
}

impl Unedited {
    fn navigation(&self, world: &World, edits: &Edits) -> (Arc<NavMesh>, Arc<Ends>, Arc<Flow>) {
        let mut nav = self.nav.clone();
        mark_nav(world, &mut nav);
        edits.blocked.iter().filter_map(|&id| self.nav.index_of(id)).for_each(|area| nav.block(area, Teams::all()));
        let [start, goal] = [edits.start, edits.goal].map(|point| nav.area_at(point?));
        let ends = Ends::find(&nav, world, start, goal);
        let flow = match &self.flow {
            Some(given) if start.is_none() && goal.is_none() => {
                Flow::given(&nav, nav.per_area(|area| given.by_id.get(&nav[area].id).copied()), given.max)
            }
            _ => Flow::compute(&nav, &ends),
        };
        (Arc::new(nav), Arc::new(ends), Arc::new(flow))
    }
}
