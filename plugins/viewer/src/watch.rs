//! Reloads a map whose files change on disk. A thread does the looking, so that the window can rest meanwhile.

use crate::alarm;
use bevy::prelude::*;
use mapscope_core::{CurrentMap, FrameSystems, reload_map};
use std::{
    collections::BTreeSet,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, SystemTime},
};

const PAUSE: Duration = Duration::from_millis(900);

/// The thread ends when this is dropped.
#[derive(Default)]
struct Watch {
    files: BTreeSet<PathBuf>,
    changed: Arc<AtomicBool>,
}

impl Watch {
    /// A change counts once the files have stood still again, since a compiler writes its output in several goes.
    fn start(files: BTreeSet<PathBuf>, wake: impl Fn() + Send + 'static) -> Self {
        let watch = Self { files: files.clone(), changed: default() };
        let (changed, mut loaded) = (Arc::downgrade(&watch.changed), times(&files));
        let mut seen = loaded.clone();
        std::thread::spawn(move || {
            while let Some(changed) = changed.upgrade() {
                let before = std::mem::replace(&mut seen, times(&files));
                // A file that is gone is about to be written again, as a rule.
                let is_newer = before.iter().zip(&loaded).any(|(now, then)| now.is_some() && now != then);
                if before == seen && is_newer {
                    loaded = before;
                    changed.store(true, Ordering::Relaxed);
                    wake();
                }
                std::thread::sleep(PAUSE);
            }
        });
        watch
    }
}

fn times(files: &BTreeSet<PathBuf>) -> Vec<Option<SystemTime>> {
    files.iter().map(|path| path.metadata().and_then(|own| own.modified()).ok()).collect()
}

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Update, follow.in_set(FrameSystems::Receive));
}

fn follow(world: &mut World, mut watch: Local<Watch>) {
    let map = world.resource::<CurrentMap>();
    if watch.files != map.watched {
        *watch = Watch::start(map.watched.clone(), alarm(world));
    } else if watch.changed.swap(false, Ordering::Relaxed) {
        let (source, options) = (map.source.clone(), map.options.clone());
        reload_map(world, source, options);
    }
}
