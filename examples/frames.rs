//! Times the window's own work, drawing aside: the frames that follow each thing a user does.
//!
//! `cargo run --release --example frames -- [MAP FILE]...`. It needs a graphics adapter, of any kind, but no display.

use bevy::{prelude::*, time::TimeUpdateStrategy};
use mapscope::window::{self, Surface};
use mapscope_capture::{Event, Stream, TapKind};
use mapscope_cash::Victim;
use mapscope_cash_plugin::{Cash, CashCommand, Spread};
use mapscope_core::{CurrentMap, Jobs, Layers, Subsystem, Timeline, ToolName, open_map, scenario::Scenario, set_map};
use mapscope_coverage::Pose;
use mapscope_coverage_plugin::{Capture, CoverageCommand, Mapping, SeenVoxel};
use mapscope_map::{Map, MapSource};
use mapscope_spawn::Client;
use mapscope_spawn_plugin::{SpawnCommand, Spawns};

use mapscope_world::{ViewAngles, blockout::Blockout};
use std::{
    error::Error,
    time::{Duration, Instant},
};

const FRAME: Duration = Duration::from_nanos(16_666_667);

struct Stopwatch(App);

impl Stopwatch {
    /// Does `each` before every frame until it returns false.
    fn frames(&mut self, name: &str, mut each: impl FnMut(&mut World, usize) -> bool) {
        let (mut times, first) = (Vec::new(), Instant::now());
        loop {
            let began = Instant::now();
            let goes_on = each(self.0.world_mut(), times.len());
            self.0.main_mut().update();
            times.push(began.elapsed());
            if !goes_on {
                break;
            } else if !self.0.world().resource::<Jobs>().is_idle() {
                // As a display would, this leaves the cores to the job.
                std::thread::sleep(FRAME.saturating_sub(began.elapsed()));
            }
        }
        let (mean, worst) = (times.iter().sum::<Duration>() / times.len() as u32, times.iter().max());
        println!("| {name} | {mean:.1?} | {:.1?} | {:.2?} |", worst.unwrap_or(&mean), first.elapsed());
    }

    /// Does something once, and waits for the jobs that it starts.
    fn action(&mut self, name: &str, action: impl FnOnce(&mut World)) {
        let mut action = Some(action);
        self.frames(name, |world, frame| {
            action.take().into_iter().for_each(|action| action(world));
            frame < 2 || !world.resource::<Jobs>().is_idle() || world.resource::<Capture>().is_behind()
        });
    }

    fn show(&mut self, tool: ToolName) {
        self.action(&format!("Open the {tool} tab"), |world| world.resource_mut::<Layers>().tool = tool);
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut app = window::build(Map::demo(), &mapscope::app::ALL, Surface::Offscreen { size: UVec2::new(1920, 1080) })?;
    app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
    app.finish();
    app.cleanup();
    (0..3).for_each(|_| app.update());

    let mut watch = Stopwatch(app);
    println!("| Action | Mean frame | Worst frame | Until done |\n|---|---|---|---|");
    let files: Vec<_> = std::env::args_os().skip(1).map(Into::into).collect();
    let source = if files.is_empty() { MapSource::Demo } else { MapSource::Files(files) };
    watch.action("Open the map", |world| open_map(world, source, default()));
    watch.frames("Look at it", |_, frame| frame < 60);
    on_the_map(&mut watch);
    in_a_hall(&mut watch)
}

fn on_the_map(watch: &mut Stopwatch) {
    watch.show(Spawns::NAME);
    watch.frames("Play spawns", |_, frame| frame < 300);
    watch.frames("Drag a survivor", |world, frame| {
        let map = world.resource::<CurrentMap>();
        let Some(&area) = map.flow.route.get(frame) else { return false };
        let to = map.nav[area].middle();
        world.issue_more::<Spawns>(SpawnCommand::Move(Client(1), to));
        frame < 100
    });
    watch.show(Cash::NAME);
    let kill = CashCommand::Kill { victim: Victim::default(), spread: Spread::Walked, count: 10_000 };
    watch.action("Drop 10,000 packs", |world| world.issue::<Cash>(kill));
    watch.frames("10,000 packs in flight", |_, frame| frame < 50);
    watch.action("Step back", |world| world.track::<Cash>().seek(world, 40));
    watch.action("Capture a scenario", |world| _ = Scenario::capture(world));
    watch.show(Mapping::NAME);
    watch.frames("Walk the route, with guidance", |world, frame| {
        let map = world.resource::<CurrentMap>();
        let Some(&area) = map.flow.route.get(frame / 15) else { return false };
        let (eye, view) = (map.nav[area].middle() + Vec3::Z * 64.0, ViewAngles { pitch: 0.0, yaw: frame as f32 });
        if frame % 15 == 0 {
            world.issue::<Mapping>(CoverageCommand::Look { eye, view, walking: true });
        }
        frame < 900
    });
    let world = watch.0.world_mut();
    world.track::<Mapping>().clear(world);
    watch.action("Start the walker", |world| world.issue::<Mapping>(CoverageCommand::Explore));
    watch.frames("Follow it, with guidance", |_, frame| frame < 900);
    watch.action("Audit", mapscope_audit_plugin::start);
}

/// No real map at hand has so many voxels.
fn in_a_hall(watch: &mut Stopwatch) -> Result<(), Box<dyn Error>> {
    let hall = r#"(shapes: [Carved("wall", (-16, -16, -16), (10256, 10256, 272), [((0, 0, 0), (10240, 10240, 256))])],
        entities: [(class: "info_player_start", at: (64, 64, 8))])"#;
    let hall = Map::of_level("hall", Blockout::parse(hall)?.build(), None);
    watch.action("Open a hall of 260 m", |world| set_map(world, hall));
    let pose = |step: u16| {
        let place = Vec2::new((step / 4 % 12).into(), (step / 48 % 12).into()) * 880.0 + 280.0;
        let view = ViewAngles { pitch: 0.0, yaw: 90.0 * f32::from(step) + f32::from(step / 576) * 45.0 };
        Event::Reading(Pose::new(step.into(), place.extend(128.0), view).into())
    };
    let tour = std::iter::once(Event::Begin(Stream::new("", TapKind::Camera))).chain((0..576).map(pose));
    watch.action("Take in 576 keyframes", |world| world.issue::<Mapping>(CoverageCommand::Hear(tour.collect())));
    let world = watch.0.world_mut();
    let voxels = world.query::<&SeenVoxel>().iter(world).len();
    watch.frames(&format!("Go on mapping, with {voxels} voxels"), |world, frame| {
        if frame % 15 == 0 {
            world.issue::<Mapping>(CoverageCommand::Hear(vec![pose(576 + frame as u16 / 15)]));
        }
        frame < 300
    });
    Ok(())
}
