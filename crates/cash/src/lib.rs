//! How Mann vs. Machine currency packs bounce, vanish and are collected, after the Source SDK 2013.
//!
//! A [`Kill`] makes [`Pack`]s, [`Pack::step`] is one game tick, and an [`Arena`] judges where they end up. The window
//! steps packs as entities; [`analysis`] runs the same step over millions.

pub mod analysis;
mod arena;
mod defender;
mod judgement;
mod kill;
mod ledger;
pub mod mission;
mod outcome;
mod pack;
mod reach;
mod rules;
pub mod sites;

pub use arena::Arena;
pub use defender::{Defender, DefenderClass, EYE_HEIGHT};
pub use judgement::{Judgement, NavMiss};
pub use kill::{Kill, Launch, Victim, VictimKind, tank_pack_values};
pub use ledger::Ledger;
pub use outcome::{Outcome, Support, Verdict};
pub use pack::{End, HALF_SIZE, Impact, LIFE_TICKS, Pack, STOPS_CASH, TICK_SECONDS};
pub use rules::{RuleVersion, Rules};
