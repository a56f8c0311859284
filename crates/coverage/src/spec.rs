//! Capture specs: which places someone wants mapped, and how well.

use crate::{CellId, Coverage, Keyframe, regions::Region, whole_percent};
use glam::Vec3;
use mapscope_formats::json::whole;
use mapscope_world::Aabb;
use serde::{Deserialize, Serialize};

const MOST_REGIONS: usize = 4096;
/// A nav place takes in the cells up to this far beside and above its floors.
const PLACE_MARGIN: Vec3 = Vec3::new(32.0, 32.0, 128.0);

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum SpecError {
    #[error("it is not a capture spec: {0}; compare it with the example in docs/coverage.md")]
    Malformed(String),
    #[error("it is a version {0} capture spec; open it with a newer Mapscope")]
    Newer(u32),
    #[error("a capture spec needs a map; open the one that it names")]
    NoMap,
    #[error("it is for {wanted}, and the open map is {open}; open that map, or change \"map\"")]
    OtherMap { wanted: String, open: String },
    #[error("the nav has no place called {place}; its places are: {known}")]
    NoSuchPlace { place: String, known: String },
    #[error("{0} holds nothing that can be seen from a walkable place; move or enlarge it")]
    EmptyRegion(String),
    #[error("only {percent}% of {region} can be seen from {angles} angles on foot; lower min_ratio or min_angles")]
    Unattainable { region: String, angles: u8, percent: u32 },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SpecKind {
    #[serde(alias = "Coverage", alias = "COVERAGE")]
    Coverage,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CaptureSpec {
    #[serde(deserialize_with = "whole")]
    pub version: u32,
    pub id: String,
    pub kind: SpecKind,
    pub map: String,
    pub regions: Vec<SpecRegion>,
    #[serde(deserialize_with = "whole")]
    pub min_angles: u8,
    pub min_ratio: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SpecRegion {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(default, rename = "box", skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Aabb>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub places: Vec<String>,
    #[serde(default = "unit_weight")]
    pub weight: f32,
}

fn unit_weight() -> f32 {
    1.0
}

impl CaptureSpec {
    pub const VERSION: u32 = 1;

    pub fn parse(text: &str) -> Result<Self, SpecError> {
        #[derive(Deserialize)]
        struct Versioned {
            #[serde(deserialize_with = "whole")]
            version: u32,
        }
        let malformed = |problem: &dyn ToString| SpecError::Malformed(problem.to_string());
        let Versioned { version } = serde_json::from_str(text).map_err(|error| malformed(&error))?;
        if version > Self::VERSION {
            return Err(SpecError::Newer(version));
        }
        serde_json::from_str::<Self>(text).map_err(|error| malformed(&error))?.checked()
    }

    fn checked(self) -> Result<Self, SpecError> {
        let spec = self;
        let rules = [
            ((1..=3).contains(&spec.min_angles), "min_angles must be 1, 2 or 3"),
            (spec.min_ratio > 0.0 && spec.min_ratio <= 1.0, "min_ratio must be above 0 and at most 1"),
            ((1..=MOST_REGIONS).contains(&spec.regions.len()), "it must have from 1 to 4096 regions"),
            (
                spec.regions.iter().all(|own| own.weight > 0.0 && own.weight <= 1e6),
                "a weight must be above 0 and at most 1000000",
            ),
            (
                spec.regions.iter().all(|own| own.bounds.is_some() == own.places.is_empty()),
                "a region has either a box or places",
            ),
        ];
        rules.iter().find(|(holds, _)| !holds).map_or(Ok(spec), |(_, rule)| Err(SpecError::Malformed((*rule).into())))
    }

    /// Asks for the regions that are not yet strong: first those that lack ground, then those that lack angles.
    pub fn of_gaps(map: &str, regions: &[Region]) -> Option<Self> {
        let ask = |min_angles, min_ratio, lacking: &dyn Fn(&Region) -> bool| {
            let gaps = regions.iter().filter(|region| region.is_large() && lacking(region)).take(MOST_REGIONS);
            let wanted =
                |gap: &Region| SpecRegion { name: None, bounds: Some(gap.bounds), places: vec![], weight: 1.0 };
            let regions: Vec<_> = gaps.map(wanted).collect();
            let (id, map, kind) = (format!("{map}-gaps"), map.into(), SpecKind::Coverage);
            (!regions.is_empty()).then_some(Self {
                version: Self::VERSION,
                id,
                kind,
                map,
                regions,
                min_angles,
                min_ratio,
            })
        };
        let (seen, three) = (Region::SEEN_RATIO, Region::THREE_ANGLE_RATIO);
        ask(1, seen, &|own| !own.has(own.seen_cells, seen)).or_else(|| {
            ask(3, three, &|own| {
                !own.has(own.three_angle_cells, three) && own.has(own.attainable_three_angle_cells, three)
            })
        })
    }
}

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
