//! Capture specs: which places someone wants mapped, and how well.

mod brief;

pub use brief::{Brief, RegionProgress};

use crate::regions::Region;
use mapscope_formats::json::whole;
use mapscope_world::Aabb;
use serde::{Deserialize, Serialize};

const MOST_REGIONS: usize = 4096;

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
        let malformed = |problem: &dyn ToString| SpecError::Malformed(problem.to_string());
        let version = mapscope_formats::json::version(text).map_err(|error| malformed(&error))?;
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
