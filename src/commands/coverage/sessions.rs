//! Feeds poses to a session, and opens another when the map changes.

use super::{Arguments, Results, report::Summary};
use crate::commands::{Rows, output::Text, with_progress};
use anyhow::{Result, anyhow, bail, ensure};
use mapscope_capture::{
    Event, Next, Outputs, Reading, Recorder, Stream, Tap, TapKind,
    handoff::{self, RecorderFiles},
};
use mapscope_coverage::{Atlas, Ground, NoCache, Settings, TargetCache, Walker, spec::CaptureSpec, whole_percent};
use mapscope_map::{Map, OpenError};
use std::time::{Duration, Instant};

const COLUMNS: [&str; 7] = ["x", "y", "z", "facing", "views", "angles", "map"];
const STATUS_EVERY: Duration = Duration::from_secs(5);

pub(super) struct Sessions<'a> {
    arguments: &'a Arguments,
    map: Map,
    settings: Settings,
    spec: Option<CaptureSpec>,
    atlas: Option<Atlas>,
    /// The recorder has these while there is one.
    outputs: Outputs,
    rows: Rows,
    stream: Stream,
    recorder: Option<Recorder>,
    /// Shares of three-angle cells, in percent, with how far the camera had gone when each was reached.
    milestones: Vec<(u32, f64)>,
    closed: Vec<Summary>,
}

impl<'a> Sessions<'a> {
    pub fn new(
        arguments: &'a Arguments,
        map: Map,
        settings: Settings,
        spec: Option<CaptureSpec>,
        outputs: Outputs,
    ) -> Result<Self> {
        let (rows, stream) =
            (Rows::create(arguments.results.csv.as_deref(), &COLUMNS)?, Stream::new("", TapKind::Walker));
        let (milestones, closed) = Default::default();
        Ok(Self {
            arguments,
            map,
            settings,
            spec,
            atlas: None,
            outputs,
            rows,
            stream,
            recorder: None,
            milestones,
            closed,
        })
    }

    fn has_own_map(&self) -> bool {
        !self.arguments.common.files.is_empty()
    }

    fn is_on_map(&self) -> bool {
        self.arguments.force || self.stream.may_be_on(&self.map.name)
    }

    fn atlas(&mut self) -> Result<Atlas> {
        let cache = self.outputs.profile.as_ref().map_or(&NoCache as &dyn TargetCache, |own| own);
        let atlas = match self.atlas.take() {
            Some(atlas) => atlas,
            None => with_progress(|progress| Atlas::new(&self.map, self.settings, cache, progress))?,
        };
        Ok(self.atlas.insert(atlas).clone())
    }

    /// Depth images with no map of the user's are a world of their own, not views of the demo map.
    fn open(&mut self, has_depth: bool) -> Result<&mut Recorder> {
        if let Some(recorder) = self.recorder.take() {
            return Ok(self.recorder.insert(recorder));
        }
        let on_map = self.is_on_map() && (self.has_own_map() || !has_depth);
        if !on_map && !has_depth {
            eprintln!("warning: the poses are from {:?}; open that map to get more than a trail", self.stream.map);
        }
        let ground = if on_map { self.atlas()?.into() } else { Ground::Unknown(self.settings) };
        let recorder =
            self.recorder.insert(Recorder::new(ground, self.stream.clone(), std::mem::take(&mut self.outputs))?);
        recorder.session.set_strategy(self.arguments.guidance.unwrap_or_default());
        // A live game may be on other maps before and after the one that the spec is for.
        if let Some(path) = self.arguments.spec.as_ref().filter(|_| on_map || self.arguments.gsi.is_none()) {
            recorder.session.set_spec(self.spec.clone()).map_err(|error| OpenError::new(path.display(), error))?;
        }
        Ok(recorder)
    }

    fn record(&mut self, reading: &Reading) -> Result<()> {
        let recorder = match &mut self.recorder {
            Some(recorder) => recorder,
            None => self.open(reading.depth.is_some() || self.stream.tap == TapKind::Estimate)?,
        };
        if recorder.record(reading).is_some() {
            let figures = recorder.session.figures();
            let reached = figures.three_angles().map_or(0, whole_percent);
            let next = (self.milestones.len() as u32 + 1) * 5;
            self.milestones.extend((next..=reached).step_by(5).map(|percent| (percent, figures.travelled.round())));
        }
        Ok(())
    }

    pub fn explore(&mut self) -> Result<()> {
        let name = self.map.name.clone();
        let walker = self.open(false)?.session.atlas().and_then(Walker::new);
        let mut walker = walker.ok_or_else(|| anyhow!("{name} has no floor to walk on; open its .nav with it"))?;
        with_progress(|progress| {
            progress.begin("Exploring", 0)?;
            while let Some(poses) =
                self.recorder.as_mut().map(|own| walker.step(&mut own.session)).filter(|own| !own.is_empty())
            {
                poses.into_iter().try_for_each(|pose| self.record(&pose.into()))?;
            }
            Ok(())
        })
    }

    pub fn follow(&mut self, tap: &mut Tap) -> Result<()> {
        self.stream.tap = tap.kind;
        if tap.is_live && self.has_own_map() {
            self.atlas()?;
        }
        let (mut told_at, mut told, mut dropped, mut has_begun) = (Instant::now(), String::new(), 0, false);
        loop {
            match tap.next(Duration::from_millis(500))? {
                Next::Event(Event::Begin(stream)) => self.begin(stream, !std::mem::replace(&mut has_begun, true))?,
                Next::Event(Event::Reading(reading)) => self.record(&reading)?,
                Next::Event(Event::Notice(notice)) => eprintln!("warning: {notice}"),
                Next::Nothing => {}
                Next::Ended => return Ok(()),
            }
            if !tap.is_live && tap.kind != TapKind::Estimate {
                continue;
            }
            let report = tap.report();
            if let Some(recorder) = &mut self.recorder {
                recorder.tend()?;
                if report.dropped > dropped {
                    recorder.note_dropped(report.dropped - std::mem::replace(&mut dropped, report.dropped));
                }
            }
            if told_at.elapsed() >= STATUS_EVERY {
                told_at = Instant::now();
                let status = super::report::status(&report, self.recorder.as_ref());
                if std::mem::replace(&mut told, status) != told {
                    eprintln!("{told}");
                }
            }
        }
    }

    fn begin(&mut self, stream: Stream, is_first: bool) -> Result<()> {
        if !stream.carries_on(&self.stream, |own| self.arguments.force || own.may_be_on(&self.map.name)) {
            self.close()?;
        }
        self.stream = stream;
        let source = self.arguments.poses.as_ref().or(self.arguments.estimate.as_ref());
        if let Some(path) = source.filter(|_| is_first && self.has_own_map() && !self.is_on_map()) {
            let (path, named, open) = (path.display(), &self.stream.map, &self.map.name);
            bail!("{path} is from {named:?}, not from {open}; open that map, or add --force if it is the same one");
        }
        Ok(())
    }

    fn close(&mut self) -> Result<()> {
        let Some(mut recorder) = self.recorder.take() else { return Ok(()) };
        let saved = recorder.finish();
        let Results { handoff: folder, video, inputs, metadata, .. } = &*self.arguments.results;
        let recording = RecorderFiles { video: video.clone(), inputs: inputs.clone(), metadata: metadata.clone() };
        let handed = folder.as_ref().map(|folder| handoff::write(folder, &recorder, &recording)).transpose()?;
        let map = &Text(&recorder.stream.map);
        for (cell, point, seen) in self.arguments.results.csv.iter().flat_map(|_| recorder.session.seen_cells()) {
            let facing = format!("{:?}", cell.facing).to_lowercase();
            self.rows.write((point.x, point.y, point.z, facing, seen.count, seen.angles, map));
        }
        self.closed.push(Summary::of(&mut recorder, std::mem::take(&mut self.milestones), handed));
        self.outputs = saved?;
        Ok(())
    }

    pub fn finish(mut self, went_well: bool) -> Result<Vec<Summary>> {
        if went_well && self.closed.is_empty() {
            self.open(false)?;
        }
        // A refusal before the first pose leaves no hand-off behind.
        self.recorder.take_if(|recorder| !went_well && recorder.session.poses().is_empty());
        self.close()?;
        self.rows.finish()?;
        ensure!(went_well, "the run was cut short");
        for (program, handed) in
            self.closed.iter().filter_map(|own| self.arguments.results.then.as_ref().zip(own.handoff.as_ref()))
        {
            handed.run(program, &self.arguments.results.then_arg)?;
        }
        Ok(self.closed)
    }
}
