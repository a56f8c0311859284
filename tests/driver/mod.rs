//! Works the real window with real mouse and key events, and looks into its world to see what they did.

use bevy::prelude::*;
use bevy_egui::{EguiFullOutput, EguiPostUpdateSet, egui};
use mapscope::window::{self, Surface};
use mapscope_core::Jobs;
use mapscope_map::Map;
use mapscope_viewer::{KeepAwake, camera::Lens};
use std::{
    path::PathBuf,
    process::Command,
    sync::{Mutex, mpsc},
    time::{Duration, Instant},
};

/// Only a hang takes this long, even with a software renderer on a busy machine.
const PATIENCE: Duration = Duration::from_secs(120);

type Question = Box<dyn FnOnce(&mut World) + Send>;

/// Each piece of text on the screen, and its middle.
#[derive(Resource, Default)]
struct Texts(Vec<(String, egui::Pos2)>);

pub struct Driver(mpsc::Sender<Question>);

/// Opens the window on the demo map and runs `script` beside it. The window closes when the script ends.
pub fn drive(user_folder: PathBuf, script: impl FnOnce(&Driver) + Send + 'static) {
    let surface = Surface::Window { size: UVec2::new(1280, 720), user_folder: Some(user_folder) };
    let mut app = window::build(Map::demo(), &mapscope::app::ALL, surface).expect("run this under xvfb-run");
    let (sender, questions) = mpsc::channel::<Question>();
    let questions = Mutex::new(questions);
    let answer = move |world: &mut World| {
        world.resource_mut::<KeepAwake>().nudge();
        match questions.lock().unwrap().try_recv() {
            Ok(question) => question(world),
            Err(mpsc::TryRecvError::Disconnected) => _ = world.write_message(AppExit::Success),
            Err(mpsc::TryRecvError::Empty) => {}
        }
    };
    app.init_resource::<Texts>()
        .add_systems(First, answer)
        .add_systems(PostUpdate, note_texts.after(EguiPostUpdateSet::EndPass).before(EguiPostUpdateSet::ProcessOutput));
    let script = std::thread::spawn(move || {
        let driver = Driver(sender);
        driver.settle();
        driver.xdotool("search --sync --name Mapscope windowfocus");
        script(&driver);
    });
    app.run();
    script.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
}

fn note_texts(outputs: Query<&EguiFullOutput>, mut texts: ResMut<Texts>) {
    fn collect(shape: &egui::Shape, clip: egui::Rect, texts: &mut Texts) {
        match shape {
            egui::Shape::Vec(shapes) => shapes.iter().for_each(|shape| collect(shape, clip, texts)),
            egui::Shape::Text(text) if clip.contains(text.visual_bounding_rect().center()) => {
                texts.0.push((text.galley.text().into(), text.visual_bounding_rect().center()));
            }
            _ => {}
        }
    }
    texts.0.clear();
    let shapes = outputs.iter().flat_map(|output| &output.0).flat_map(|output| &output.shapes);
    shapes.for_each(|clipped| collect(&clipped.shape, clipped.clip_rect, &mut texts));
}

impl Driver {
    /// Takes one frame.
    pub fn ask<T: Send + 'static>(&self, question: impl FnOnce(&mut World) -> T + Send + 'static) -> T {
        let (sender, answer) = mpsc::channel();
        self.0.send(Box::new(move |world| _ = sender.send(question(world)))).expect("the window has closed");
        answer.recv_timeout(PATIENCE).expect("the window has stopped")
    }

    pub fn get<R: Resource + Clone>(&self) -> R {
        self.ask(|world| world.resource::<R>().clone())
    }

    #[track_caller]
    pub fn wait_for<T: Send + 'static>(
        &self,
        what: &str,
        find: impl Fn(&mut World) -> Option<T> + Clone + Send + 'static,
    ) -> T {
        let began = Instant::now();
        loop {
            if let Some(found) = self.ask(find.clone()) {
                return found;
            }
            assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        }
    }

    #[track_caller]
    pub fn until(&self, what: &str, holds: impl Fn(&mut World) -> bool + Clone + Send + 'static) {
        self.wait_for(what, move |world| holds(world).then_some(()));
    }

    /// Lets events arrive, and loading and drawing finish.
    pub fn settle(&self) {
        (0..3).for_each(|_| self.until("the window to settle", |world| world.resource::<Jobs>().is_idle()));
    }

    pub fn xdotool(&self, words: &str) {
        assert!(
            Command::new("xdotool").args(words.split(' ')).status().expect("install xdotool").success(),
            "xdotool {words}"
        );
        (0..2).for_each(|_| self.ask(|_| ()));
    }

    pub fn move_to(&self, at: egui::Pos2) {
        self.xdotool(&format!("mousemove {} {}", at.x.round(), at.y.round()));
    }

    pub fn click(&self, at: egui::Pos2) {
        self.move_to(at);
        self.xdotool("click 1");
        self.settle();
    }

    /// Where a text that starts so is on the screen; of several, the one drawn last.
    #[track_caller]
    pub fn find(&self, start: &'static str) -> egui::Pos2 {
        self.wait_for(start, move |world| {
            let texts = &world.resource::<Texts>().0;
            let exact = texts.iter().rfind(|(text, _)| text == start);
            exact.or_else(|| texts.iter().rfind(|(text, _)| text.starts_with(start))).map(|&(_, at)| at)
        })
    }

    #[track_caller]
    pub fn press(&self, text: &'static str) {
        self.click(self.find(text));
    }

    /// Drags with the left button, calling `meanwhile` before letting go.
    pub fn drag(&self, from: egui::Pos2, to: egui::Pos2, meanwhile: impl FnOnce()) {
        self.move_to(from);
        self.xdotool("mousedown 1");
        [0.5, 1.0].into_iter().for_each(|share| self.move_to(from.lerp(to, share)));
        meanwhile();
        self.xdotool("mouseup 1");
        self.settle();
    }

    pub fn on_screen(&self, point: impl Into<Vec3>) -> egui::Pos2 {
        self.get::<Lens>().project(point.into()).unwrap()
    }

    /// X has no tool that drags a file onto a window, so this sends the event that winit would.
    pub fn drop_file(&self, path_buf: PathBuf) {
        self.ask(|world| world.write_message(FileDragAndDrop::DroppedFile { window: Entity::PLACEHOLDER, path_buf }));
        self.settle();
    }
}
