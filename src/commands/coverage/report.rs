//! What the command prints.

use super::Arguments;
use crate::commands::{Report, Table};
use mapscope_capture::{Recorder, TapReport, handoff::HandOff};
use mapscope_coverage::{Advice, Effort, Figures, METRES_PER_UNIT, Mode, percent_text, spec::RegionProgress};
use mapscope_formats::setpos::SetPos;
use serde::Serialize;
use serde_json::json;
use std::collections::BTreeMap;

/// One finished session.
#[derive(Serialize)]
pub(super) struct Summary {
    map: String,
    #[serde(flatten)]
    figures: Figures,
    mapped_ratio: Option<f64>,
    three_angle_ratio: Option<f64>,
    attainable_three_angle_ratio: Option<f64>,
    closure: Option<f64>,
    /// Earned in this session.
    exp: u64,
    season_exp: u64,
    level: u64,
    preview: bool,
    /// Of the last pose, if poses are estimated.
    confidence: Option<f32>,
    strong_regions: usize,
    travelled_to_three_angle_percent: BTreeMap<u32, f64>,
    guidance: String,
    spec: Option<SpecSummary>,
    pub handoff: Option<HandOff>,
}

#[derive(Serialize)]
struct SpecSummary {
    id: String,
    met: bool,
    regions: Vec<RegionProgress>,
}

impl Summary {
    pub fn of(recorder: &mut Recorder, milestones: Vec<(u32, f64)>, handoff: Option<HandOff>) -> Self {
        recorder.session.steer(Effort::UNLIMITED);
        let Recorder { session, account, stream, confidence, .. } = &*recorder;
        let figures = session.figures();
        let guidance = match session.advice() {
            Advice::Idle(reason) => reason.to_string(),
            Advice::Go(go) => {
                let angles = Some([go.view.pitch, go.view.yaw, 0.0].into());
                let place = SetPos { position: go.goal(), angles };
                format!("{}, {:.0} m away: {place}", go.need, go.length() * METRES_PER_UNIT)
            }
        };
        let spec = session.brief().map(|own| SpecSummary {
            id: own.spec.id.clone(),
            met: own.is_met(),
            regions: own.regions.clone(),
        });
        Self {
            map: stream.map.clone(),
            figures,
            mapped_ratio: figures.mapped(),
            three_angle_ratio: figures.three_angles(),
            attainable_three_angle_ratio: figures.attainable_three_angles(),
            closure: figures.closure(),
            exp: account.earned().total(),
            season_exp: account.season().total(),
            level: account.season().level(),
            preview: session.keyframes().iter().any(|pose| pose.preview) || !session.settings.pays(),
            confidence: *confidence,
            strong_regions: session.regions().iter().filter(|region| region.is_strong()).count(),
            travelled_to_three_angle_percent: milestones.into_iter().collect(),
            guidance,
            spec,
            handoff,
        }
    }

    fn add_to(&self, table: &mut Table, is_kept: bool) {
        let figures = &self.figures;
        let metres = figures.travelled * f64::from(METRES_PER_UNIT);
        table.fact("Map", format!("{} ({})", if self.map.is_empty() { "unnamed" } else { &self.map }, figures.mode));
        table.fact(
            "Poses",
            format!(
                "{}, with {} keyframes and {} cuts, over {metres:.0} m",
                figures.poses, figures.keyframes, figures.cuts
            ),
        );
        if let Some(confidence) = self.confidence {
            table.fact("Estimated", format!("{} confidence at the end", percent_text(f64::from(confidence))));
        }
        if figures.mode != Mode::Trail {
            let whole =
                figures.target_cells.map_or("cells, of what you've found".into(), |cells| format!("of {cells} cells"));
            let possible = self.attainable_three_angle_ratio.map(|own| format!("; {} is possible", percent_text(own)));
            table.fact("Mapped", format!("{}, {} {whole}", percent_text(self.mapped_ratio), figures.seen_cells));
            let three = format!("{}, {} cells", percent_text(self.three_angle_ratio), figures.three_angle_cells);
            table.fact("3+ angles", three + &possible.unwrap_or_default());
            table.fact("Frontier", format!("{} cells, {} closed", figures.frontier_cells, percent_text(self.closure)));
            table.fact("Next", &self.guidance);
        }
        let kept = match (self.preview, is_kept) {
            (true, _) => "a preview earns none".into(),
            (false, true) => format!("{} this season, level {}", self.season_exp, self.level),
            (false, false) => "not kept; add --profile DIR".into(),
        };
        table.fact("EXP", format!("{} ({kept})", self.exp));
        if let Some(spec) = &self.spec {
            table.fact("Spec", format!("{} is {}", spec.id, if spec.met { "met" } else { "not met" }));
            for region in spec.regions.iter().filter(|region| !region.met).take(10) {
                table.fact("", format!("{}: {} of {} cells", region.name, region.done_cells, region.target_cells));
            }
        }
        if let Some(handoff) = &self.handoff {
            table.fact(
                "Hand-off",
                format!("{}, with {} strong regions", handoff.folder.display(), handoff.strong_regions),
            );
        }
    }
}

fn describe(tap: &TapReport) -> String {
    let parts = [
        Some(format!("{}: {} of {} with a pose", tap.state, tap.poses, tap.messages)),
        tap.poses_per_second.map(|rate| format!("{rate:.1} a second")),
        tap.lag.zip(tap.worst_lag).map(|(lag, worst)| format!("lag {lag:.2} s (worst {worst:.2} s)")),
        (tap.refused > 0).then(|| format!("{} refused", tap.refused)),
        (tap.dropped > 0).then(|| format!("{} dropped", tap.dropped)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// One line on how a live run is going.
pub(super) fn status(tap: &TapReport, recorder: Option<&Recorder>) -> String {
    let mapped = recorder.and_then(|recorder| recorder.session.figures().mapped());
    describe(tap) + &mapped.map(|own| format!("; {} mapped", percent_text(own))).unwrap_or_default()
}

pub(super) fn of(arguments: &Arguments, last: &Summary, earlier: &[Summary], tap: Option<TapReport>) -> Report {
    let mut table = Table::default();
    for summary in earlier.iter().chain([last]) {
        summary.add_to(&mut table, arguments.results.profile.is_some());
    }
    tap.iter().for_each(|tap| table.fact("Tap", describe(tap)));
    let mut json = json!(last);
    (json["tap"], json["earlier_sessions"]) = (json!(tap), json!(earlier));
    arguments.common.report(json, table)
}
