//! A spec bound to a map, and how far it has been met.

use super::{CaptureSpec, SpecError, SpecRegion};
use crate::{CellId, Coverage, Keyframe, whole_percent};
use glam::Vec3;
use mapscope_world::Aabb;
use serde::Serialize;

/// A nav place takes in the cells up to this far beside and above its floors.
const PLACE_MARGIN: Vec3 = Vec3::new(32.0, 32.0, 128.0);

/// How far one region of a spec has come.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct RegionProgress {
    pub name: String,
    pub target_cells: usize,
    /// Those with the angles asked for.
    pub done_cells: usize,
    pub met: bool,
    #[serde(skip)]
    cells: Vec<CellId>,
}

/// A spec laid over a map.
#[derive(Debug, Clone)]
pub struct Brief {
    pub spec: CaptureSpec,
    pub regions: Vec<RegionProgress>,
    /// For each cell, the greatest weight of the unmet regions that it is in.
    weights: Vec<f32>,
}

impl Brief {
    pub(crate) fn new(spec: CaptureSpec, coverage: &Coverage) -> Result<Self, SpecError> {
        let (atlas, spec) = (&coverage.atlas, spec.checked()?);
        if spec.map.trim().to_lowercase().trim_end_matches(".bsp") != atlas.map.name.to_lowercase() {
            return Err(SpecError::OtherMap { wanted: spec.map, open: atlas.map.name.clone() });
        }
        let known = &atlas.map.nav.places;
        let mut places = spec.regions.iter().flat_map(|region| &region.places);
        if let Some(place) = places.find(|place| !known.iter().any(|own| own.eq_ignore_ascii_case(place))) {
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            return Err(SpecError::NoSuchPlace { place: place.clone(), known });
        }
        let brief = Self::bind(spec, coverage);
        let angles = brief.spec.min_angles;
        for region in &brief.regions {
            let attainable = region.cells.iter().filter(|&&id| atlas.target.angles(id) >= angles).count();
            let share = attainable as f64 / region.cells.len() as f64;
            if region.cells.is_empty() {
                return Err(SpecError::EmptyRegion(region.name.clone()));
            } else if share < brief.spec.min_ratio {
                return Err(SpecError::Unattainable {
                    region: region.name.clone(),
                    angles,
                    percent: whole_percent(share),
                });
            }
        }
        Ok(brief)
    }

    pub(crate) fn bind(spec: CaptureSpec, coverage: &Coverage) -> Self {
        let progress = |(number, region): (usize, &SpecRegion)| {
            let name = region.name.clone().unwrap_or_else(|| format!("region {}", number + 1));
            let cells = cells_of(region, coverage);
            RegionProgress { name, target_cells: cells.len(), done_cells: 0, met: false, cells }
        };
        let mut brief =
            Self { regions: spec.regions.iter().enumerate().map(progress).collect(), spec, weights: vec![] };
        brief.count(coverage);
        brief
    }

    pub(crate) fn note(&mut self, coverage: &Coverage, keyframe: &Keyframe) {
        let angles = self.spec.min_angles;
        if keyframe.sightings.iter().any(|own| own.angles_before < angles && own.seen.angles >= angles) {
            self.count(coverage);
        }
    }

    fn count(&mut self, coverage: &Coverage) {
        let mut newly_met = false;
        for region in &mut self.regions {
            region.done_cells =
                region.cells.iter().filter(|&&id| coverage.seen(id).angles >= self.spec.min_angles).count();
            let met = region.done_cells as f64 / region.cells.len() as f64 >= self.spec.min_ratio;
            newly_met |= std::mem::replace(&mut region.met, met) != met;
        }
        if newly_met || self.weights.is_empty() {
            self.weights = vec![0.0; coverage.atlas.surface.ids().len()];
            for (region, asked) in self.regions.iter().zip(&self.spec.regions).filter(|(region, _)| !region.met) {
                region
                    .cells
                    .iter()
                    .for_each(|id| self.weights[id.index()] = self.weights[id.index()].max(asked.weight));
            }
        }
    }

    #[inline]
    pub(crate) fn weight(&self, cell: CellId) -> f32 {
        self.weights[cell.index()]
    }

    pub fn is_met(&self) -> bool {
        self.regions.iter().all(|region| region.met)
    }
}

fn cells_of(region: &SpecRegion, coverage: &Coverage) -> Vec<CellId> {
    let (atlas, nav) = (&coverage.atlas, &coverage.atlas.map.nav);
    let is_named = |place: usize| {
        nav.places.get(place).is_some_and(|name| region.places.iter().any(|own| own.eq_ignore_ascii_case(name)))
    };
    let floors = nav.areas().filter(|(_, area)| area.place.is_some_and(is_named)).map(|(_, area)| area.bounds());
    let rooms = floors.map(|floor| Aabb::new(floor.min - PLACE_MARGIN.with_z(16.0), floor.max + PLACE_MARGIN));
    let mut cells = Vec::new();
    for bounds in rooms.chain(region.bounds.map(|own| Aabb::new(own.min, own.max))) {
        let near = atlas.surface.bricks.iter().filter(|brick| brick.bounds.touches(bounds)).flat_map(|own| own.cells());
        // The upper sides are open, so that boxes which touch share no cell.
        let inside = |point: Vec3| bounds.min.cmple(point).all() && point.cmplt(bounds.max).all();
        cells.extend(near.filter(|&id| atlas.target.contains(id) && inside(atlas.surface.sample(id).point)));
    }
    cells.sort_unstable();
    cells.dedup();
    cells
}
