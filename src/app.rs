//! The list of plugins.

use bevy::prelude::*;
use mapscope_core::CorePlugin;
use mapscope_map::Map;

/// A part of the application that it also runs without.
#[derive(Clone, Copy)]
pub struct Part {
    pub simulation: fn(&mut App),
    pub drawing: fn(&mut App),
}

pub const SPAWN: Part = Part { simulation: mapscope_spawn_plugin::simulation, drawing: mapscope_spawn_plugin::drawing };
pub const CASH: Part = Part { simulation: mapscope_cash_plugin::simulation, drawing: mapscope_cash_plugin::drawing };
pub const COVERAGE: Part =
    Part { simulation: mapscope_coverage_plugin::simulation, drawing: mapscope_coverage_plugin::drawing };
pub const AUDIT: Part = Part { simulation: mapscope_audit_plugin::simulation, drawing: mapscope_audit_plugin::drawing };
pub const ALL: [Part; 4] = [SPAWN, CASH, COVERAGE, AUDIT];

pub fn add_simulation(app: &mut App, map: Map, parts: &[Part]) {
    app.add_plugins((CorePlugin(map), mapscope_nav_plugin::simulation));
    parts.iter().for_each(|part| (part.simulation)(app));
}

pub fn add_drawing(app: &mut App, parts: &[Part]) {
    app.add_plugins((mapscope_viewer::plugin, mapscope_map_plugin::drawing, mapscope_nav_plugin::drawing));
    parts.iter().for_each(|part| (part.drawing)(app));
}

/// The scene without a window. Its clocks move only when they are stepped, or given time by hand.
pub fn windowless(map: Map, parts: &[Part]) -> App {
    let mut app = App::new();
    app.add_plugins(TaskPoolPlugin::default()).init_resource::<Time>();
    add_simulation(&mut app, map, parts);
    app
}
