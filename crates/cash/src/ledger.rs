use crate::{End, Judgement, Launch, Pack};

/// Where the money has gone, in credits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Ledger {
    pub dropped: u64,
    /// By the game itself: red cash, and packs that the judgement removes.
    pub paid: u64,
    pub collected: u64,
    pub lost: u64,
    /// What older rules pay on top, for a pack that is in several boxes.
    pub paid_again: u64,
}

impl Ledger {
    pub fn note_drop(&mut self, launch: &Launch) {
        self.dropped += u64::from(launch.value);
        self.paid += u64::from(launch.value) * u64::from(launch.red);
    }

    /// Call once, when the pack has left the world.
    pub fn note_end(&mut self, pack: &Pack) {
        let value = if pack.launch.red { 0 } else { u64::from(pack.launch.value) };
        match pack.end {
            Some(End::Paid) => {
                self.paid += value;
                self.paid_again += value * u64::from(pack.judgement.map_or(1, Judgement::payments) - 1);
            }
            Some(End::Collected) => self.collected += value,
            Some(End::Expired) => self.lost += value,
            None => {}
        }
    }

    pub fn in_play(&self) -> u64 {
        self.dropped - self.paid - self.collected - self.lost
    }
}
