//! The audit's JSON, and what has changed since an earlier one.

use crate::{Audit, Finding, Kind, Severity};
use mapscope_formats::text;
use mapscope_map::{OpenError, Seed, read_file};
use serde::{Deserialize, Serialize};
use std::path::Path;

pub const VERSION: u32 = 1;
/// Findings of one kind this near each other, in units, are the same finding.
const SAME_PLACE: f32 = 600.0;

/// The part of a report that a later audit is compared with.
#[derive(Debug, Clone, Deserialize)]
pub struct Baseline {
    pub seed: Seed,
    pub maps: Vec<MapBaseline>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct MapBaseline {
    pub name: String,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Changes {
    /// Warnings and errors of the baseline that are gone or clearly smaller.
    pub fixed: Vec<Finding>,
    /// Warnings and errors that are new or clearly larger.
    pub broken: Vec<Finding>,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self, OpenError> {
        let unreadable = |error: serde_json::Error| {
            OpenError::new(path.display(), format!("it is not an audit's report ({error}); make one with audit --json"))
        };
        let report: serde_json::Value = serde_json::from_str(&text(&read_file(path)?)).map_err(unreadable)?;
        match report["version"].as_u64() {
            Some(version) if version != u64::from(VERSION) => Err(OpenError::new(
                path.display(),
                format!("it is a version {version} report and this Mapscope reads version {VERSION}; update Mapscope"),
            )),
            _ => {
                let baseline: Self = serde_json::from_value(report).map_err(unreadable)?;
                // One endless finding would excuse every later one of its kind.
                let mut sizes =
                    baseline.maps.iter().flat_map(|map| &map.findings).flat_map(|own| [own.size, own.noise]);
                match sizes.find(|size| !(0.0..=f32::MAX).contains(size)) {
                    Some(size) => Err(unreadable(serde::de::Error::custom(format!("a finding has the size {size}")))),
                    None => Ok(baseline),
                }
            }
        }
    }

    /// The findings for a map. A lone map is matched whatever its name, since each version of a map gets a new one.
    pub fn findings_for(&self, name: &str, is_alone: bool) -> &[Finding] {
        let named = self.maps.iter().find(|map| map.name.eq_ignore_ascii_case(name));
        named.or(self.maps.first().filter(|_| is_alone && self.maps.len() == 1)).map_or(&[], |map| &map.findings)
    }
}

impl Changes {
    pub fn between(before: &[Finding], after: &Audit) -> Self {
        let mut fixed = grown(&after.findings, before);
        fixed.retain(|finding| after.could_find(finding));
        Self { fixed, broken: grown(before, &after.findings) }
    }
}

/// The warnings and errors in `to` that `from` lacks, or has clearly less of.
fn grown(from: &[Finding], to: &[Finding]) -> Vec<Finding> {
    let is_new = |finding: &&Finding| {
        let same = |other: &&Finding| {
            let near = finding.position.zip(other.position).is_none_or(|(a, b)| a.distance(b) <= SAME_PLACE);
            // A share and a count cannot be compared.
            other.kind == finding.kind
                && (finding.kind != Kind::TriggerBox || (other.noise > 0.0) == (finding.noise > 0.0))
                && (near || other.areas.iter().any(|area| finding.areas.binary_search(area).is_ok()))
        };
        let covers = |other: &Finding| {
            // A count has no noise, but editing a nav splits and merges areas.
            let slack = if finding.noise > 0.0 { 3.0 * finding.noise.hypot(other.noise) } else { 0.25 * other.size };
            finding.size <= other.size + slack && (finding.noise > 0.0 || other.severity >= finding.severity)
        };
        // The whole kind must have spread too, because one stop more can join two stretches.
        let of_kind = |all: &[Finding]| stops_of(all.iter().filter(|own| own.kind == finding.kind));
        let has_spread = of_kind(from) > 0
            && finding.stops > stops_of(from.iter().filter(same))
            && of_kind(to) > (of_kind(from) / 2).saturating_add(of_kind(from)).saturating_add(2);
        finding.severity >= Severity::Warning && (has_spread || !from.iter().filter(same).any(covers))
    };
    to.iter().filter(is_new).cloned().collect()
}

fn stops_of<'a>(findings: impl Iterator<Item = &'a Finding>) -> usize {
    findings.map(|finding| finding.stops).fold(0, usize::saturating_add)
}
