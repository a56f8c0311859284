use std::sync::{
    Mutex,
    atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
};

/// Shared between a long job and whoever watches it.
#[derive(Debug, Default)]
pub struct Progress {
    stage: Mutex<&'static str>,
    done: AtomicU64,
    total: AtomicU64,
    cancelled: AtomicBool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

impl Progress {
    /// Begins a stage of `total` items; 0 if that is not known.
    pub fn begin(&self, stage: &'static str, total: usize) -> Result<(), Cancelled> {
        *self.stage.lock().expect("nothing panics while holding it") = stage;
        self.done.store(0, Relaxed);
        self.total.store(total as u64, Relaxed);
        self.advance(0)
    }

    pub fn advance(&self, items: usize) -> Result<(), Cancelled> {
        self.done.fetch_add(items as u64, Relaxed);
        if self.is_wanted() { Ok(()) } else { Err(Cancelled) }
    }

    /// False once it is cancelled.
    pub fn is_wanted(&self) -> bool {
        !self.cancelled.load(Relaxed)
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn stage(&self) -> &'static str {
        *self.stage.lock().expect("nothing panics while holding it")
    }

    /// From 0 to 1, if the stage has a known length.
    pub fn share(&self) -> Option<f32> {
        let total = self.total.load(Relaxed);
        (total > 0).then(|| (self.done.load(Relaxed) as f32 / total as f32).min(1.0))
    }
}
