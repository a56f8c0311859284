//! A source of poses on a thread of its own, and how well it is doing.

use crate::{CaptureError, Event, Reading, Result, TapKind};
use mapscope_coverage::Pose;
use serde::Serialize;
use std::{
    sync::{
        Arc, Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{Receiver, RecvTimeoutError, SyncSender, TrySendError, sync_channel},
    },
    time::{Duration, Instant},
};

const QUEUE: usize = 1024;
/// Two of the game's heartbeats.
const SILENCE: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TapState {
    #[default]
    Waiting,
    ConnectedWithoutPosition,
    Live,
    Silent,
    Ended,
}

impl std::fmt::Display for TapState {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Waiting => "waiting",
            Self::ConnectedWithoutPosition => "connected without position",
            Self::Live => "live",
            Self::Silent => "silent",
            Self::Ended => "ended",
        })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct TapReport {
    pub state: TapState,
    /// Accepted posts, a demo's packets or ticks, or a log's poses.
    pub messages: u64,
    pub poses: u64,
    pub share_with_pose: Option<f64>,
    /// On the source's clock.
    pub poses_per_second: Option<f64>,
    /// In seconds: how much later than at its quickest a live source's last pose was taken.
    pub lag: Option<f64>,
    pub worst_lag: Option<f64>,
    pub refused: u64,
    /// Poses that came while the queue was full.
    pub dropped: u64,
}

#[derive(Default)]
struct Shared {
    stop: AtomicBool,
    report: Mutex<(TapReport, Option<Instant>)>,
    wake: OnceLock<Box<dyn Fn() + Send + Sync>>,
    woke_for: Mutex<Option<Pose>>,
}

impl Shared {
    fn report(&self) -> MutexGuard<'_, (TapReport, Option<Instant>)> {
        self.report.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wake(&self) {
        self.wake.get().inspect(|wake| wake());
    }
}

/// The tap's end of the queue.
#[derive(Clone)]
pub(crate) struct Feed {
    sender: SyncSender<Result<Event>>,
    shared: Arc<Shared>,
}

impl Feed {
    pub fn is_stopped(&self) -> bool {
        self.shared.stop.load(Relaxed)
    }

    /// Waits for room.
    pub fn send(&self, event: Event) {
        if let Err(TrySendError::Full(event)) = self.try_send(event) {
            _ = self.sender.send(event);
        }
    }

    /// A reader is woken for what can change the picture: four moves a second at most, and anything that is no pose.
    fn try_send(&self, event: Event) -> std::result::Result<(), TrySendError<Result<Event>>> {
        let is_news = match &event {
            Event::Reading(Reading { pose, .. }) => {
                let mut last = self.shared.woke_for.lock().unwrap_or_else(PoisonError::into_inner);
                let slot = |pose: &Pose| (pose.seconds * 4.0).floor();
                last.take_if(|last| slot(last) != slot(pose) && !last.is_much_like(pose));
                *last.get_or_insert(*pose) == *pose
            }
            _ => true,
        };
        let sent = self.sender.try_send(Ok(event));
        if is_news || sent.is_err() {
            self.shared.wake();
        }
        sent
    }

    /// For a source that cannot be kept waiting. False if there was no room.
    pub fn offer(&self, event: Event) -> bool {
        let is_pose = matches!(event, Event::Reading(_));
        let taken = self.try_send(event).is_ok();
        self.shared.report().0.dropped += u64::from(is_pose && !taken);
        taken
    }

    pub fn count_message(&self, has_pose: bool) {
        let (report, heard_at) = &mut *self.shared.report();
        (report.messages, report.poses) = (report.messages + 1, report.poses + u64::from(has_pose));
        report.state = if has_pose { TapState::Live } else { TapState::ConnectedWithoutPosition };
        *heard_at = Some(Instant::now());
    }

    pub fn count_refusal(&self) {
        self.shared.report().0.refused += 1;
    }
}

#[derive(Debug)]
pub enum Next {
    Event(Event),
    Nothing,
    Ended,
}

/// Dropping it stops it.
pub struct Tap {
    pub kind: TapKind,
    /// It gives poses as they happen.
    pub is_live: bool,
    receiver: Mutex<Receiver<Result<Event>>>,
    shared: Arc<Shared>,
    pace: Pace,
    ended: bool,
}

impl Tap {
    pub(crate) fn spawn(kind: TapKind, is_live: bool, run: impl FnOnce(&Feed) -> Result<()> + Send + 'static) -> Self {
        let (sender, receiver) = sync_channel(QUEUE);
        let feed = Feed { sender, shared: Arc::default() };
        let shared = feed.shared.clone();
        std::thread::spawn(move || {
            if let Err(error) = run(&feed) {
                _ = feed.sender.send(Err(error));
            }
            let Feed { sender, shared } = feed;
            drop(sender);
            shared.wake();
        });
        Self { kind, is_live, receiver: Mutex::new(receiver), shared, pace: Pace::default(), ended: false }
    }

    /// `wake` is called from the tap's thread whenever there is something new, so that a window can sleep till then.
    pub fn on_event(&self, wake: impl Fn() + Send + Sync + 'static) {
        _ = self.shared.wake.set(Box::new(wake));
    }

    pub fn next(&mut self, patience: Duration) -> Result<Next> {
        match self.receiver.get_mut().unwrap_or_else(PoisonError::into_inner).recv_timeout(patience) {
            Ok(event) => {
                let event = event?;
                if let Event::Reading(reading) = &event {
                    self.pace.note(reading.pose.seconds);
                }
                Ok(Next::Event(event))
            }
            Err(RecvTimeoutError::Timeout) => Ok(Next::Nothing),
            Err(RecvTimeoutError::Disconnected) => {
                self.ended = true;
                Ok(Next::Ended)
            }
        }
    }

    /// Everything up to its end.
    pub fn read_to_end(&mut self) -> Result<Vec<Event>> {
        self.receiver.get_mut().unwrap_or_else(PoisonError::into_inner).iter().collect()
    }

    /// What has come already can still be taken.
    pub fn stop(&self) {
        self.shared.stop.store(true, Relaxed);
    }

    pub fn report(&self) -> TapReport {
        let (report, heard_at) = self.shared.report().clone();
        let state = match report.state {
            _ if self.ended && !self.shared.stop.load(Relaxed) => TapState::Ended,
            _ if self.is_live && heard_at.is_some_and(|at| at.elapsed() > SILENCE) => TapState::Silent,
            state => state,
        };
        let Pace { steps, seconds, lag, worst_lag, .. } = self.pace;
        let timed = self.is_live && steps > 0;
        TapReport {
            state,
            share_with_pose: (report.messages > 0).then(|| report.poses as f64 / report.messages as f64),
            poses_per_second: (seconds > 0.0).then(|| steps as f64 / seconds),
            lag: timed.then_some(lag),
            worst_lag: timed.then_some(worst_lag),
            ..report
        }
    }
}

impl Drop for Tap {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Makes Ctrl+C end a live tap, so that the run can still save and report.
pub fn stop_on_interrupt(tap: &Tap) -> Result<()> {
    let shared = tap.shared.clone();
    let stop = move || {
        if shared.stop.swap(true, Relaxed) {
            std::process::exit(130);
        }
    };
    ctrlc::set_handler(stop).map_err(|error| CaptureError::Other(format!("cannot watch for Ctrl+C: {error}")))
}

/// The source's clock against ours.
#[derive(Default)]
struct Pace {
    last: Option<(f64, Instant)>,
    steps: u64,
    seconds: f64,
    lag: f64,
    worst_lag: f64,
}

impl Pace {
    fn note(&mut self, seconds: f64) {
        let now = Instant::now();
        match self.last.replace((seconds, now)) {
            Some((before, taken_at)) if seconds >= before => {
                (self.steps, self.seconds) = (self.steps + 1, self.seconds + seconds - before);
                self.lag = (self.lag + (now - taken_at).as_secs_f64() - (seconds - before)).max(0.0);
                self.worst_lag = self.worst_lag.max(self.lag);
            }
            _ => self.lag = 0.0,
        }
    }
}
