//! The tap for games that report no camera: poses estimated from an input log and pictures.

mod calibrate;
mod folder;
mod footage;
mod model;
mod recording;
mod resample;
mod video;

use crate::{CaptureError, Event, Reading, Result, Stream, Tap, TapKind, depth_png::DepthPng};
use footage::Frames;
use mapscope_coverage::Tier;
use mapscope_estimation::{Calibration, Estimate, Estimator, InputLog, Setup, Tally};
use mapscope_formats::text;
use mapscope_map::{Progress, read_file};
use std::{
    ops::ControlFlow,
    path::{Path, PathBuf},
    sync::Arc,
};

pub use calibrate::{Calibrated, read_truth};
pub use footage::Footage;
pub use model::ModelOutput;
pub use recording::{Recording, write_recording};

const UNPLACED: &str = "an unplaced recording";

/// What becomes of the depth that comes with estimates. It is what builds the world where there is no map.
#[derive(Debug, Clone, PartialEq)]
pub enum DepthUse {
    Dropped,
    /// For a run whose poses will not be written anywhere.
    InMemory,
    /// In this folder, so that a pose log can name the images.
    Saved(PathBuf),
}

impl DepthUse {
    /// An earlier log may name the images in a folder, so one that exists is passed over for a numbered one.
    fn in_a_new_folder(&self) -> Result<Self> {
        let Self::Saved(wanted) = self else { return Ok(self.clone()) };
        let numbered = (2_u32..).map(|number| wanted.with_added_extension(number.to_string()));
        let folder = std::iter::once(wanted.clone()).chain(numbered).find(|own| !own.exists()).unwrap_or_default();
        std::fs::create_dir_all(&folder).map_err(CaptureError::writing(&folder)).map(|()| Self::Saved(folder))
    }
}

#[derive(Debug, Clone)]
pub struct Estimation {
    pub log: InputLog,
    /// With none, poses come from the inputs alone, and soon cannot be trusted.
    pub footage: Option<Footage>,
    pub setup: Setup,
}

impl Estimation {
    /// With the usual rates and field of view. The pictures are not opened yet.
    pub fn of(recording: &Recording) -> Result<Self> {
        let log = InputLog::parse(&text(&read_file(&recording.inputs)?));
        let log = log.map_err(|error| CaptureError::reading(&recording.inputs, error))?;
        let read = |path: &Path| {
            Calibration::parse(&text(&read_file(path)?)).map_err(|error| CaptureError::reading(path, error))
        };
        let calibration = recording.calibration.as_deref().map(read).transpose()?.unwrap_or_default();
        let footage =
            recording.frames.clone().map(|own| Footage { model: recording.model.clone(), ..Footage::new(own) });
        Ok(Self { log, footage, setup: Setup { calibration, ..Setup::default() } })
    }

    /// Poses that start from nowhere in particular are in a world of their own, which no map is taken for.
    pub fn stream(&self) -> Stream {
        let map = if self.has_start() { &self.log.map } else { UNPLACED };
        Stream { tier: Tier::Estimated, ..Stream::new(map, TapKind::Estimate) }
    }
    /// Whether the poses will be in a map's own axes.
    pub fn has_start(&self) -> bool {
        self.setup.start.or(self.log.start).is_some()
    }

    fn frames(&self) -> Result<Frames> {
        self.footage.as_ref().map_or(Ok(Box::new(std::iter::empty())), |footage| footage.open(&self.log))
    }

    /// After each picture, `take` gets the share that is done and any new estimates. It can end the run early.
    fn run_on(
        &self,
        frames: Frames,
        maps_by_depth: bool,
        mut take: impl FnMut(f32, Vec<Estimate>) -> Result<ControlFlow<()>>,
    ) -> Result<Tally> {
        let is_relative = |footage: &Footage| footage.model.is_some() && footage.model_output == ModelOutput::Nearness;
        let setup = Setup {
            has_offset: self.footage.as_ref().is_some_and(is_relative),
            has_parts: maps_by_depth,
            gives_depth: maps_by_depth,
            ..self.setup.clone()
        };
        let (mut estimator, (first, last), mut failure) = (Estimator::new(&self.log, setup), self.log.span(), Ok(()));
        for frame in frames {
            // What was worked out before a damaged picture is still given.
            let Ok((seconds, image)) = frame.map_err(|error| failure = Err(error)) else { break };
            if take(((seconds - first) / (last - first).max(1e-3)) as f32, estimator.see(seconds, &image))?.is_break() {
                break;
            }
        }
        let (rest, tally) = estimator.finish();
        _ = take(1.0, rest)?;
        failure.map(|()| tally)
    }

    /// All that a tap would give, or as much as there is when it is cancelled.
    pub fn events(&self, depth: &DepthUse, progress: &Progress) -> Result<Vec<Event>> {
        let (mut all, mut tell) = (Vec::new(), reporting_to(progress));
        let outcome = self.events_of(self.frames()?, depth, |done, events| {
            all.extend(events);
            tell(done)
        });
        match outcome {
            Err(error) if all.len() < 2 => return Err(error),
            Err(error) => all.push(Event::Notice(format!("The estimate ends early: {error}"))),
            Ok(()) => {}
        }
        Ok(all)
    }

    fn events_of(
        &self,
        frames: Frames,
        depth: &DepthUse,
        mut send: impl FnMut(f32, Vec<Event>) -> ControlFlow<()>,
    ) -> Result<()> {
        let depth = &depth.in_a_new_folder()?;
        let (mut unsure, mut has_missed, mut part) = (0, false, 0);
        _ = send(0.0, vec![Event::Begin(self.stream())]);
        let tally = self.run_on(frames, *depth != DepthUse::Dropped, |done, estimates| {
            let mut events = Vec::new();
            for mut estimate in estimates {
                if std::mem::replace(&mut part, estimate.part) != part {
                    let map = format!("{UNPLACED}, part {}", part + 1);
                    events.push(Event::Begin(Stream { map, ..self.stream() }));
                }
                let is_unsure = estimate.confidence() <= 0.0;
                estimate.pose.cut |= std::mem::replace(&mut has_missed, is_unsure);
                unsure += u32::from(is_unsure);
                events.push(Event::Reading(reading(estimate, if is_unsure { &DepthUse::Dropped } else { depth })?));
            }
            Ok(send(done, events))
        })?;
        _ = send(1.0, notice(tally, unsure).map(Event::Notice).into_iter().collect());
        Ok(())
    }
}

fn reporting_to(progress: &Progress) -> impl FnMut(f32) -> ControlFlow<()> {
    const STEPS: usize = 1000;
    let (_, mut told) = (progress.begin("Estimating poses", STEPS), 0);
    move |done| {
        let now = told.max((done * STEPS as f32) as usize);
        let step = now - std::mem::replace(&mut told, now);
        progress.advance(step).map_or(ControlFlow::Break(()), ControlFlow::Continue)
    }
}

fn reading(estimate: Estimate, depth: &DepthUse) -> Result<Reading> {
    let (pose, confidence) = (estimate.pose, Some(estimate.confidence()));
    let png = estimate.depth.filter(|_| *depth != DepthUse::Dropped).map(|image| DepthPng::in_millimetres(&image));
    let path = match (depth, &png) {
        (DepthUse::Saved(folder), Some(png)) => {
            png.write_into(&std::path::absolute(folder).unwrap_or_default(), pose.seconds)?
        }
        _ => PathBuf::new(),
    };
    // The image is as the file has it, so that a replay gives the same result.
    Ok(Reading { pose, confidence, depth: png.and_then(|png| png.in_units()).map(|image| Arc::new((path, image))) })
}

fn notice(tally: Tally, unsure: u32) -> Option<String> {
    let Tally { cuts, joins, withheld, .. } = tally;
    let parts = [
        (cuts > 0).then(|| {
            format!(
                "The camera was lost {} and found again {}; {withheld} poses were left out.",
                times(cuts),
                times(joins)
            )
        }),
        (unsure > 0).then(|| match tally.pictures {
            0 => format!("With no pictures to correct them, {unsure} poses were too unsure to record."),
            _ => format!("{unsure} poses were too unsure to record."),
        }),
    ];
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
}

fn times(count: u32) -> String {
    if count == 1 { "once".into() } else { format!("{count} times") }
}

impl Tap {
    /// The model runs, and poses are worked out, on the tap's thread.
    pub fn estimate(estimation: Estimation, depth: DepthUse) -> Result<Self> {
        let frames = estimation.frames()?;
        Ok(Self::spawn(TapKind::Estimate, false, move |feed| {
            estimation.events_of(frames, &depth, |_, events| {
                for event in events {
                    if let Event::Reading(reading) = &event {
                        feed.count_message(reading.confidence > Some(0.0));
                    }
                    feed.send(event);
                }
                if feed.is_stopped() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })
        }))
    }
}
