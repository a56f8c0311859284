use crate::{Route, Settings};
use glam::Vec3;
use mapscope_map::Map;
use mapscope_nav::{AreaIndex, PerArea, SpawnAttributes};

/// A map, with what the search works out about it only once.
#[derive(Debug)]
pub struct Ground {
    pub map: Map,
    pub route: Route,
    /// Each area's own or borrowed flow.
    pub flow: PerArea<Option<f32>>,
    pub buckets: PerArea<Option<i32>>,
    /// All areas and their centres by descending flow, those without any last. An area that has the same flow as the
    /// one before it is marked.
    pub(crate) by_flow: Vec<(AreaIndex, Vec3, bool)>,
    basis: (f32, f32),
}

impl Ground {
    pub const NEVER_SPAWNS: SpawnAttributes =
        SpawnAttributes::CHECKPOINT.union(SpawnAttributes::RESCUE_CLOSET).union(SpawnAttributes::RESCUE_VEHICLE);

    pub fn new(map: Map, settings: &Settings) -> Self {
        let basis @ (radius, buffer) = Self::basis_of(settings);
        let flow = map.flow.borrowed(&map.nav, radius);
        let buckets = map.nav.per_area(|area| Self::bucket_of(flow[area]?, map.flow.max, buffer));
        let mut by_flow: Vec<_> = map.nav.indices().collect();
        by_flow.sort_by(|&a, &b| flow[b].unwrap_or(-1.0).total_cmp(&flow[a].unwrap_or(-1.0)));
        let runs = by_flow.chunk_by(|&a, &b| flow[a] == flow[b]).flat_map(|run| run.iter().enumerate());
        let by_flow = runs.map(|(place, &area)| (area, map.nav[area].centre, place > 0)).collect();
        Self { route: Route::of(&map), map, flow, buckets, by_flow, basis }
    }

    fn basis_of(settings: &Settings) -> (f32, f32) {
        let radius = if settings.borrow_radius > 0.0 { settings.borrow_radius } else { f32::INFINITY };
        (if settings.borrow_flow { radius } else { -1.0 }, settings.boss_buffer)
    }

    pub(crate) fn suits(&self, settings: &Settings) -> bool {
        self.basis == Self::basis_of(settings)
    }

    /// Progress in whole per cent.
    pub fn bucket_of(flow: f32, max_flow: f32, buffer: f32) -> Option<i32> {
        (max_flow > 0.0).then(|| (100.0 * (flow + buffer).min(max_flow) / max_flow).round() as i32)
    }

    /// The flag rule.
    pub fn allows(attributes: SpawnAttributes, finale: bool) -> bool {
        let suits_finale = attributes.is_empty() || attributes.contains(SpawnAttributes::FINALE);
        !attributes.intersects(Self::NEVER_SPAWNS) && (suits_finale || !finale)
    }
}
