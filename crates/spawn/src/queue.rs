//! Which class spawns next.

use crate::{Class, PerClass, Settings, Tick};
use mapscope_map::Rng;
use rand::RngExt;
use std::collections::VecDeque;

#[derive(Debug, Clone, Default)]
pub(crate) struct ClassQueue {
    pub entries: VecDeque<Class>,
    /// SI that this wave has yet to spawn.
    pub pending: usize,
    wave: WaveState,
    cooling_until: PerClass<Tick>,
    last_spawn: Tick,
}

#[derive(Debug, Clone, Default)]
struct WaveState {
    started: Tick,
    breach: bool,
    /// Support neither waits for control SI nor for its release.
    ungated: bool,
    spawned: PerClass<usize>,
    /// Breaks ties between classes, in turn.
    pointer: usize,
    next_fill: Tick,
    short_of_control_since: Option<Tick>,
    first_control_spawn: Option<Tick>,
    control_has_attacked: bool,
}

/// The moment at which the queue is consulted.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub now: Tick,
    pub live: PerClass<usize>,
    pub settings: &'a Settings,
}

impl ClassQueue {
    /// Leftovers of the last wave do not carry over.
    pub fn start_wave(&mut self, breach: bool, moment: Moment, rng: &mut Rng) {
        let ungated = rng.random::<f32>() < moment.settings.gate_waive_chance && !breach;
        self.wave =
            WaveState { started: moment.now, breach, ungated, pointer: rng.random_range(0..6), ..WaveState::default() };
        self.entries.clear();
        self.pending = moment.settings.limit;
        self.fill(moment, rng);
    }

    pub fn fill(&mut self, moment: Moment, rng: &mut Rng) {
        if moment.now < self.wave.next_fill || self.entries.len() >= self.pending {
            return;
        }
        self.wave.next_fill = moment.now.after(0.25);
        while self.entries.len() < self.pending {
            let pick = self
                .pick(moment, false, rng)
                .or_else(|| self.cooldown_is_waived(moment).then(|| self.pick(moment, true, rng))?);
            let Some(class) = pick else { break };
            self.entries.push_back(class);
            self.wave.pointer = (class as usize + 1) % 6;
        }
        if self.wave.breach {
            self.entries.make_contiguous().sort_by_key(|class| !class.is_control());
        }
    }

    /// The scarcest class that qualifies.
    fn pick(&mut self, moment: Moment, even_if_cooling: bool, rng: &mut Rng) -> Option<Class> {
        let Moment { now, live, settings } = moment;
        let (caps, queued, locked) =
            (settings.caps(), PerClass::count(self.entries.iter().copied()), self.support_is_locked(moment));
        let mut best: Option<(f32, Class)> = None;
        for class in (0..6).map(|step| Class::ALL[(self.wave.pointer + step) % 6]) {
            let has_room = live[class].max(self.wave.spawned[class]) + queued[class] < caps[class];
            if !has_room || (locked && !class.is_control()) || (now < self.cooling_until[class] && !even_if_cooling) {
                continue;
            }
            let opening = if class.is_control() && now.seconds_since(self.wave.started) < 1.0 { -0.05 } else { 0.0 };
            let breach = if class.is_control() { -0.4 } else { 0.4 } * f32::from(self.wave.breach);
            let jitter = (rng.random::<f32>() * 2.0 - 1.0) * settings.scarcity_jitter;
            let value = (live[class] + queued[class]) as f32 / caps[class] as f32 + jitter + opening + breach;
            if best.is_none_or(|(lowest, _)| value < lowest - 0.0001) {
                best = Some((value, class));
            }
        }
        best.map(|(_, class)| class)
    }

    /// The class to search for now, after moving aside those that must wait.
    pub fn head(&mut self, moment: Moment) -> Option<Class> {
        let caps = moment.settings.caps();
        for _ in 0..self.entries.len() {
            let class = *self.entries.front().filter(|_| self.pending > 0)?;
            let gated = !class.is_control() && (self.support_is_locked(moment) || !self.support_is_released(moment));
            if moment.live[class].max(self.wave.spawned[class]) >= caps[class] {
                self.entries.pop_front();
            } else if gated || (moment.now < self.cooling_until[class] && !self.cooldown_is_waived(moment)) {
                self.entries.rotate_left(1);
            } else {
                return Some(class);
            }
        }
        None
    }

    /// Whether the wave has anything left that its caps allow.
    pub fn has_work(&self, settings: &Settings) -> bool {
        let caps = settings.caps();
        self.pending > 0 && Class::ALL.into_iter().any(|class| self.wave.spawned[class] < caps[class])
    }

    pub fn note_spawn(&mut self, class: Class, now: Tick) {
        self.entries.pop_front();
        self.pending = self.pending.saturating_sub(1);
        self.wave.spawned[class] += 1;
        self.last_spawn = now;
        self.wave.first_control_spawn = self.wave.first_control_spawn.or(class.is_control().then_some(now));
    }

    pub fn note_attack(&mut self, class: Class) {
        self.wave.control_has_attacked |= class.is_control();
    }

    pub fn note_death(&mut self, class: Class, now: Tick, settings: &Settings) {
        if now >= self.cooling_until[class] {
            self.cooling_until[class] =
                now.after(if class.is_control() { settings.control_cooldown } else { settings.support_cooldown });
        }
    }

    fn cooldown_is_waived(&self, Moment { now, live, settings }: Moment) -> bool {
        let underfilled = (live.0.iter().sum::<usize>() as f32)
            < (settings.limit as f32 * settings.cooldown_underfill).ceil().max(1.0);
        underfilled || now.seconds_since(self.last_spawn) >= settings.cooldown_bypass
    }

    fn control_needed(settings: &Settings) -> usize {
        settings.unlock_count.try_into().unwrap_or((settings.unlock_ratio * settings.limit as f32) as usize)
    }

    fn support_is_locked(&mut self, Moment { now, live, settings }: Moment) -> bool {
        let control = live.control_total() + self.entries.iter().filter(|class| class.is_control()).count();
        let short = !self.wave.ungated && control < Self::control_needed(settings);
        self.wave.short_of_control_since = short.then(|| self.wave.short_of_control_since.unwrap_or(now));
        self.wave.short_of_control_since.is_some_and(|since| now.seconds_since(since) < settings.unlock_grace)
    }

    fn support_is_released(&self, Moment { now, settings, .. }: Moment) -> bool {
        let wave = &self.wave;
        let (latest, after_control) = if wave.breach { (1.5, 0.75) } else { (0.9, 0.55) };
        let engaged = wave.control_has_attacked
            || wave.first_control_spawn.is_some_and(|at| now.seconds_since(at) >= after_control);
        wave.ungated
            || now.seconds_since(wave.started) >= latest
            || (engaged && wave.spawned.control_total() >= Self::control_needed(settings))
    }
}

/// After a failed attempt, a class's leading entries go to the back, so that classes take turns.
pub(crate) fn rotate_past(entries: &mut VecDeque<Class>, class: Class) {
    entries.rotate_left(entries.iter().take_while(|&&own| own == class).count());
}
