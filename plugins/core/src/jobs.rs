//! Long work, off the main thread, with progress and cancel.

use bevy::prelude::*;
use mapscope_map::Progress;
use std::{sync::Arc, thread::JoinHandle};

type Finish = Box<dyn FnOnce(&mut World) + Send>;

struct Job {
    name: &'static str,
    progress: Arc<Progress>,
    thread: JoinHandle<Finish>,
}

#[derive(Resource, Default)]
pub struct Jobs(Vec<Job>);

impl Jobs {
    /// Runs `work`, then gives its result to `finish` on the main thread. A job of the same name is cancelled.
    pub fn start<T: Send + 'static>(
        &mut self,
        name: &'static str,
        work: impl FnOnce(&Progress) -> T + Send + 'static,
        finish: impl FnOnce(&mut World, T) + Send + 'static,
    ) {
        self.cancel(name);
        let progress = Arc::new(Progress::default());
        let shared = progress.clone();
        let thread = std::thread::spawn(move || {
            let result = work(&shared);
            Box::new(move |world: &mut World| finish(world, result)) as Finish
        });
        self.0.push(Job { name, progress, thread });
    }

    /// The job's `finish` will not run.
    pub fn cancel(&mut self, name: &str) {
        self.0.extract_if(.., |job| job.name == name).for_each(|job| job.progress.cancel());
    }

    pub fn running(&self) -> impl Iterator<Item = (&'static str, &Progress)> {
        self.0.iter().map(|job| (job.name, &*job.progress))
    }

    pub fn progress_of(&self, name: &str) -> Option<&Progress> {
        self.running().find(|&(own, _)| own == name).map(|(_, progress)| progress)
    }

    pub fn is_idle(&self) -> bool {
        self.0.is_empty()
    }
}

pub(crate) fn finish(world: &mut World) {
    while let Some(done) = world.resource::<Jobs>().0.iter().position(|job| job.thread.is_finished()) {
        let job = world.resource_mut::<Jobs>().0.remove(done);
        match job.thread.join() {
            Ok(finish) => finish(world),
            Err(_) => {
                world.resource_mut::<crate::Notices>().error(format!("{} stopped on a bug; please report it", job.name))
            }
        }
    }
}
