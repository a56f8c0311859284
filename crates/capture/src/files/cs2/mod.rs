//! CS2 demos, through `source2-demo`.

mod claims;
mod frames;

use super::Player;
use crate::{Event, Stream, TapKind, tap::Feed};
use frames::{Ending, Frames};
use glam::Vec3;
use mapscope_coverage::{EYE_HEIGHT, Pose};
use mapscope_world::ViewAngles;
use source2_demo::{
    prelude::*,
    proto::{CDemoFileHeader, CSvcMsgServerInfo, SvcMessages},
};
use std::{cell::Cell, collections::BTreeMap, io::Read, panic, rc::Rc, sync::Once};

const TICKS_PER_SECOND: f64 = 64.0;
const PAWN: &str = "CCSPlayerPawn";
const UNREADABLE: &str = "the CS2 demo reader cannot decode it, which is known to happen with Deathmatch demos and after \
                          game updates; record in another game mode, or try a newer Mapscope";

thread_local! {
    static CONTAINED: Cell<bool> = const { Cell::new(false) };
}

/// The library panics on some valid demos. That becomes `None`, with nothing printed.
fn contain<T>(run: impl FnOnce() -> T) -> Option<T> {
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |report| {
            if !CONTAINED.get() {
                usual(report);
            }
        }));
    });
    CONTAINED.set(true);
    let result = panic::catch_unwind(panic::AssertUnwindSafe(run));
    CONTAINED.set(false);
    result.ok()
}

/// True if it reached the stop frame.
pub(super) fn read(bytes: impl Read, player: Player, feed: &Feed) -> Result<bool, String> {
    let ending = Rc::new(Cell::new(Ending::NotYet));
    let watched = contain(|| {
        let mut parser = Parser::from_reader(Frames::new(bytes, ending.clone())).ok()?;
        let watcher = parser.add_observer(Watcher::new(player, feed.clone()));
        parser.run_to_end().ok().map(|()| watcher)
    });
    let watcher = watched.flatten().ok_or(UNREADABLE)?;
    let watcher = watcher.borrow();
    let numbers = watcher.pawns.keys().map(u32::to_string).collect::<Vec<_>>().join(", ");
    let finished = ending.get() == Ending::StopFrame;
    match player {
        _ if ending.get() == Ending::Damaged => return Err("it is damaged; download or record it again".into()),
        _ if watcher.last_tick.is_none() => return Err("it ends before play begins; record it again".into()),
        Player::Recorder if watcher.own_slot.is_none() && finished && watcher.pawns.len() > 1 => {
            let shown = watcher.camera.unwrap_or_default();
            feed.send(Event::Notice(format!(
                "This demo has players {numbers}. Player {shown} was shown; mapscope coverage --player picks another."
            )));
        }
        Player::Recorder => {}
        // Showing other players during a match would be a cheat.
        _ if !finished => return Err("it is unfinished, so it shows only its own camera; leave out the player".into()),
        Player::Pawn(number) if !watcher.pawns.contains_key(&number) => {
            return Err(format!("it has no player {number}; pick one of {numbers}, or all"));
        }
        _ => watcher.pawns.values().flat_map(|track| &track.kept).for_each(|&pose| {
            feed.count_message(true);
            feed.send(Event::Reading(pose.into()));
        }),
    }
    Ok(finished)
}

#[derive(Default)]
struct Track {
    /// The tick of its last pose.
    alive_at: Option<u32>,
    /// Its poses, if they are to be given once the demo has ended.
    kept: Vec<Pose>,
}

struct Watcher {
    player: Player,
    feed: Feed,
    /// The recorder's player slot. SourceTV has none.
    own_slot: Option<usize>,
    camera: Option<u32>,
    last_tick: Option<u32>,
    pawns: BTreeMap<u32, Track>,
}

impl Watcher {
    fn new(player: Player, feed: Feed) -> Self {
        Self { player, feed, own_slot: None, camera: None, last_tick: None, pawns: BTreeMap::new() }
    }

    fn own_pawn(&self, context: &Context) -> Option<u32> {
        let controller = context.entities().get_by_index(self.own_slot? + 1).ok()?;
        Some(context.entities().get_by_handle(integer(controller, "m_hPlayerPawn")? as usize).ok()?.index())
    }
}

impl Observer for Watcher {
    fn interests(&self) -> Interests {
        Interests::DEMO_MESSAGE | Interests::SVC_MESSAGE | Interests::TICK_END | Interests::ENTITY_STATE
    }

    fn on_demo_command(&mut self, _: &Context, kind: EDemoCommands, bytes: &[u8]) -> ObserverResult {
        if kind == EDemoCommands::DemFileHeader {
            self.feed.send(Event::Begin(Stream::new(CDemoFileHeader::decode(bytes)?.map_name(), TapKind::Demo)));
        }
        Ok(())
    }

    fn on_svc_message(&mut self, _: &Context, kind: SvcMessages, bytes: &[u8]) -> ObserverResult {
        if kind == SvcMessages::SvcServerInfo {
            let info = CSvcMsgServerInfo::decode(bytes)?;
            self.own_slot = (!info.is_hltv()).then(|| usize::try_from(info.player_slot()).unwrap_or(usize::MAX - 1));
        }
        Ok(())
    }

    fn on_tick_end(&mut self, context: &Context) -> ObserverResult {
        let tick = context.tick();
        if tick == u32::MAX || self.last_tick == Some(tick) {
            return Ok(());
        }
        let (tick_before, own, mut shown) = (self.last_tick.replace(tick), self.own_pawn(context), None);
        for pawn in context.entities().iter().filter(|entity| entity.class().name() == PAWN) {
            let (number, pose) = (pawn.index(), pose_of(pawn, tick));
            let track = self.pawns.entry(number).or_default();
            let Some(pose) = pose else { continue };
            let respawned = track.alive_at.replace(tick) != tick_before || tick_before.is_none();
            let pose = Pose { cut: respawned, preview: own != Some(number), ..pose };
            let camera = if self.own_slot.is_some() { own } else { Some(*self.camera.get_or_insert(number)) };
            match self.player {
                Player::Recorder if camera == Some(number) => shown = Some(pose),
                Player::Pawn(wanted) if wanted == number => track.kept.push(pose),
                Player::All => track.kept.push(pose),
                _ => {}
            }
        }
        if self.player == Player::Recorder {
            self.feed.count_message(shown.is_some());
            shown.into_iter().for_each(|pose| self.feed.send(Event::Reading(pose.into())));
        }
        Ok(())
    }
}

fn integer(entity: &Entity, name: &str) -> Option<u64> {
    Some(match *entity.get_property(name).ok()? {
        FieldValue::Unsigned8(value) => value.into(),
        FieldValue::Unsigned16(value) => value.into(),
        FieldValue::Unsigned32(value) => value.into(),
        FieldValue::Unsigned64(value) => value,
        _ => return None,
    })
}

/// `None` for the dead.
fn pose_of(pawn: &Entity, tick: u32) -> Option<Pose> {
    let float = |name: &str| match pawn.get_property(name) {
        Ok(&FieldValue::Float(value)) => Some(value),
        _ => None,
    };
    let axis = |cell: &str, offset: &str| Some(integer(pawn, cell)? as f32 * 512.0 - 16384.0 + float(offset)?);
    integer(pawn, "m_lifeState").filter(|&state| state == 0)?;
    let eye = Vec3::new(
        axis("CBodyComponent.m_cellX", "CBodyComponent.m_vecX")?,
        axis("CBodyComponent.m_cellY", "CBodyComponent.m_vecY")?,
        axis("CBodyComponent.m_cellZ", "CBodyComponent.m_vecZ")?
            + float("m_vecViewOffset.m_vecZ").unwrap_or(EYE_HEIGHT),
    );
    let &FieldValue::Vector3D(angles) = pawn.get_property("m_angEyeAngles").ok()? else { return None };
    // The library gives angles 180° too high, except for the exact zero of one that was not sent.
    let [pitch, yaw, _] = angles.map(|angle| if angle == 0.0 { 0.0 } else { angle.rem_euclid(360.0) - 180.0 });
    Some(Pose::new(f64::from(tick) / TICKS_PER_SECOND, eye, ViewAngles { pitch, yaw }))
}
