//! Where special infected (SI) spawn under the AnneHappy plugin, `infected_control`. These are not the rules of the
//! game's own Director.
//!
//! A [`Director`] offers the rules as small steps. [`Round`] runs them in order over plain lists; the window runs the
//! same steps over entities. "Stand-in" marks what replaces engine behaviour that is not public.

pub mod antibait;
pub mod bands;
mod candidates;
mod class;
pub mod clock;
pub mod config;
mod director;
mod explain;
mod fallback;
mod fields;
pub mod filters;
mod ground;
mod infected;
mod log;
pub mod presets;
mod queue;
mod round;
mod route;
pub mod score;
mod search;
mod settings;
pub mod sight;
pub mod sweep;
mod team;
mod tick;
mod verdict;

pub use candidates::{CandidateList, Row};
pub use class::{Class, PerClass};
pub use director::{Director, Event, Pace, Spawn, SpawnMode, Totals};
pub use explain::{Explanation, SightLine, Unlisted};
pub use ground::Ground;
pub use infected::{Fate, Infected, UnseenClock};
pub use round::{Round, WaveSummary};
pub use route::{Route, Situation};
pub use search::{Purpose, SearchState};
pub use settings::{Cvar, Settings};
pub use team::{Client, EYE_HEIGHT, MAX_SURVIVORS, Member, Status, Survivor, Team};
pub use tick::Tick;
pub use verdict::{Counter, Inspection, Refusal, Rejections};
