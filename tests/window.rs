//! The real window. These need a display and a graphics adapter: `xvfb-run` and Mesa's software one will do.

mod driver;
mod support;

use bevy::prelude::*;
use bevy_egui::egui;
use driver::Driver;
use mapscope::{
    app::{CASH, COVERAGE, SPAWN},
    window::{self, Surface},
};
use mapscope_cash::Outcome;
use mapscope_cash_plugin::PackVerdict;
use mapscope_core::{CameraMode, CurrentMap, Layers, Notices, Playback, Viewpoint, scenario::Scenario};
use mapscope_coverage_plugin::SeenVoxel;
use mapscope_map::{Map, sandbox::Cell};
use mapscope_map_plugin::layers::TERRAIN;
use mapscope_nav_plugin::NavField;
use mapscope_spawn_plugin::{Candidate, infected, survivors};
use mapscope_viewer::ShownBy;
use std::path::Path;

#[test]
#[ignore = "needs a display"]
fn a_user_works_the_window_with_mouse_and_keys() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_path_buf();
    // One process can open only one event loop, so this is one test.
    driver::drive(path.clone(), move |user| {
        opens_maps(user, &path);
        toggles_a_layer(user);
        moves_the_camera(user);
        drags_a_survivor_and_steps_a_wave(user);
        works_top_down(user);
        drops_a_pack(user);
        saves_and_reopens(user, &path);
        lifts_the_fog(user);
    });
    assert!(
        Scenario::read(&folder.path().join("kept/mill_street.ron")).unwrap().has_track("Spawns"),
        "closing keeps the scene"
    );
}

fn map_name(user: &Driver) -> String {
    user.get::<CurrentMap>().name.clone()
}

fn opens_maps(user: &Driver, folder: &Path) {
    let (mesh, floor) = (folder.join("yard.tri"), |size: f32| {
        [0.0, 0.0, 0.0, size, 0.0, 0.0, 0.0, size, 0.0].map(f32::to_le_bytes).concat()
    });
    std::fs::write(&mesh, floor(600.0)).unwrap();
    user.drop_file(mesh.clone());
    let view = user.get::<Viewpoint>();
    assert_eq!(map_name(user), "yard");
    std::fs::write(&mesh, floor(900.0)).unwrap();
    user.until("the changed file to reload", |world| {
        world.resource::<CurrentMap>().world.level.models[0].bounds.max.x == 900.0
    });
    assert_eq!(user.get::<Viewpoint>(), view);

    user.drop_file(folder.join("gone.bsp"));
    user.find("Cannot open");
    user.press("Close");
    assert!(map_name(user) == "yard" && user.ask(|world| world.resource::<Notices>().error.is_none()));

    user.press("File");
    user.press("Sandbox");
    assert_eq!(map_name(user), "sandbox");
    let (from, to) = (user.on_screen([1525.0, 1075.0, 0.0]), user.on_screen([2025.0, 1075.0, 0.0]));
    user.drag(from, to, || ());
    assert!((31..40).all(|x| user.get::<CurrentMap>().edits.is_wall(Cell(x, 21))), "a drag paints walls");
    ["keydown ctrl", "key z", "keyup ctrl"].into_iter().for_each(|words| user.xdotool(words));
    assert!(user.get::<CurrentMap>().edits.flipped_cells.is_empty(), "one undo takes the whole stroke");

    user.press("File");
    user.press("Demo map");
    assert_eq!(map_name(user), "mill_street");
}

fn toggles_a_layer(user: &Driver) {
    let terrain_is_drawn = || {
        user.ask(|world| {
            world
                .query::<(&ShownBy, &InheritedVisibility)>()
                .iter(world)
                .any(|(by, visible)| by.0 == TERRAIN && visible.get())
        })
    };
    assert!(terrain_is_drawn());
    for expected in [false, true] {
        user.press("Displacements");
        assert_eq!(terrain_is_drawn(), expected);
    }
}

fn moves_the_camera(user: &Driver) {
    let (before, middle) = (user.get::<Viewpoint>(), egui::pos2(640.0, 560.0));
    user.drag(middle, middle + egui::vec2(80.0, 0.0), || ());
    let turned = user.get::<Viewpoint>();
    assert!(turned.focus == before.focus && (turned.angles.yaw - (before.angles.yaw - 20.0)).abs() < 1.0, "{turned:?}");
    user.xdotool("key Next");
    assert!(user.get::<Viewpoint>().cutaway.is_some());
    user.xdotool("key Prior");

    user.press("Fly");
    user.xdotool("keydown w");
    user.until("W to fly forwards", move |world| {
        (world.resource::<Viewpoint>().eye() - turned.eye()).dot(turned.angles.forward()) > 50.0
    });
    user.xdotool("keyup w");
    user.xdotool("key f");
    assert_eq!(user.get::<Viewpoint>().mode, CameraMode::Orbit);
}

fn drag_first_survivor(user: &Driver, to: Vec3) {
    let (feet, sources) =
        user.ask(|world| (survivors(world)[0].position, world.resource::<NavField>().sources.clone()));
    user.drag(user.on_screen(feet), user.on_screen(to), || {
        user.until("the field to follow the drag", move |world| world.resource::<NavField>().sources != sources);
    });
    let moved = user.ask(survivors)[0].position;
    assert!(moved.distance(to) < 30.0, "{moved} is not near {to}");
}

fn drags_a_survivor_and_steps_a_wave(user: &Driver) {
    user.xdotool("key 2");
    user.press("⏸");
    user.press("⟲");
    assert!(!user.get::<Playback>().playing && user.ask(infected).is_empty());
    drag_first_survivor(user, Vec3::new(0.0, 50.0, 0.0));

    user.press("Next candidate");
    assert_eq!(
        user.ask(|world| world.query::<&Candidate>().iter(world).filter(|own| own.inspection.is_some()).count()),
        1
    );
    user.press("Whole wave");
    assert_eq!(user.ask(infected).len(), 6);
    user.xdotool("key comma");
    assert_eq!(user.ask(infected).len(), 5, "a step back takes the last SI away");
    user.xdotool("key period");

    user.click(user.on_screen([1000.0, -800.0, 0.0]));
    user.find("Never searched: no path");
}

fn works_top_down(user: &Driver) {
    user.press("Top-down");
    let (place, empty) = (Vec3::new(1200.0, -200.0, 0.0), egui::pos2(500.0, 620.0));
    let before = user.on_screen(place);
    user.drag(empty, empty + egui::vec2(-40.0, -30.0), || ());
    assert!(user.on_screen(place).distance(before + egui::vec2(-40.0, -30.0)) < 2.0, "dragging empty space pans");
    drag_first_survivor(user, Vec3::new(-1100.0, -50.0, 0.0));

    let (at, distance) = (user.on_screen(place), user.get::<Viewpoint>().distance);
    user.move_to(at);
    user.xdotool("click --repeat 3 4");
    user.until("the wheel to zoom", move |world| world.resource::<Viewpoint>().distance < distance * 0.8);
    user.settle();
    assert!(user.on_screen(place).distance(at) < 3.0, "the wheel zooms about the pointer");

    user.move_to(empty);
    user.xdotool("click --repeat 2 --delay 10 1");
    user.settle();
    let reset = user.get::<Viewpoint>();
    user.xdotool("key f");
    assert_eq!(user.get::<Viewpoint>(), reset, "a double click frames the map");
}

fn drops_a_pack(user: &Driver) {
    user.xdotool("key 3");
    user.xdotool("key p");
    user.click(user.on_screen([-1887.0, 840.0, 0.0]));
    let verdict = user.wait_for("a verdict", |world| world.query::<&PackVerdict>().iter(world).next().copied());
    assert!(
        verdict.outcome == Outcome::Collectable
            && verdict.launch.start.distance(Vec3::new(-1887.0, 840.0, 41.0)) < 20.0,
        "{verdict:?}"
    );
    user.find("It stays, and any defender");
    user.xdotool("key p");
}

fn saves_and_reopens(user: &Driver, folder: &Path) {
    let state = |world: &mut World| {
        let verdicts: Vec<_> = world.query::<&PackVerdict>().iter(world).map(|own| own.0).collect();
        (survivors(world), infected(world), verdicts, *world.resource::<Viewpoint>(), world.resource::<Layers>().tool)
    };
    let (path, saved) = (folder.join("saved.ron"), user.ask(state));
    user.ask(|world| Scenario::capture(world)).write(&path).unwrap();
    user.press("File");
    user.press("Sandbox");
    user.drop_file(path);
    assert_eq!(user.ask(state), saved);
}

fn lifts_the_fog(user: &Driver) {
    let seen = |world: &mut World| world.query::<&SeenVoxel>().iter(world).count();
    user.xdotool("key 4");
    user.ask(|world| world.resource_mut::<Viewpoint>().stand_at(Vec3::new(-1600.0, 0.0, 64.0), default()));
    user.xdotool("key p");
    let first = user.wait_for("voxels to be seen", move |world| Some(seen(world)).filter(|&count| count > 0));
    user.xdotool("keydown w");
    user.until("flying to show more", move |world| seen(world) > first + 100);
    user.xdotool("keyup w");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn it_draws_with_any_one_subsystem_left_out() {
    for parts in [[CASH, COVERAGE], [SPAWN, COVERAGE], [SPAWN, CASH]] {
        let mut app = window::build(Map::demo(), &parts, Surface::Offscreen { size: UVec2::new(640, 360) }).unwrap();
        app.finish();
        app.cleanup();
        app.update();
        while !app.world().resource::<mapscope_core::Jobs>().is_idle() {
            app.update();
        }
        let world = app.world_mut();
        assert!(world.query::<&ShownBy>().iter(world).any(|by| by.0 == TERRAIN));
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn shot_draws_a_scenario_without_a_display() {
    let file = tempfile::NamedTempFile::new().unwrap();
    support::json(
        "shot --size 480x270 --out",
        &[&file.path(), &concat!(env!("CARGO_MANIFEST_DIR"), "/assets/scenarios/ambush.ron")],
    );
    let format = bevy::image::ImageType::Format(ImageFormat::Png);
    let image =
        Image::from_buffer(&std::fs::read(&file).unwrap(), format, default(), true, default(), default()).unwrap();
    assert_eq!(image.size(), UVec2::new(480, 270));
    let pixels = image.data.unwrap();
    let infected_red = pixels.chunks(4).filter(|pixel| pixel[..3] == [255, 92, 72]).count();
    assert!(infected_red > 50 && pixels.chunks(4).collect::<std::collections::HashSet<_>>().len() > 2000);
}
