//! The audit's findings as a list. Clicking one flies there and sets up the scene that shows it.

mod panel;
mod show;

use bevy::prelude::*;
use mapscope_audit::{Audit, AuditPlan, Finding, Severity};
use mapscope_core::{CurrentMap, FrameSystems, Jobs, Layers, MapOpened, Rgb, SceneSeed, ToolName};
use mapscope_spawn_plugin::SpawnDirector;
use mapscope_viewer::{Gesture, Overlay, Pointer, Tool, ViewerApp, theme};
use std::sync::Arc;

pub const NAME: ToolName = "Audit";

/// The last audit of the open map.
#[derive(Resource, Clone, Deref)]
pub struct Findings(pub Arc<Audit>);

pub fn simulation(app: &mut App) {
    let forget = |mut jobs: ResMut<Jobs>, mut commands: Commands| {
        jobs.cancel(NAME);
        commands.remove_resource::<Findings>();
    };
    app.add_systems(Update, forget.run_if(resource_changed::<MapOpened>).in_set(FrameSystems::Derive));
}

pub fn drawing(app: &mut App) {
    app.add_tool(Tool { name: NAME, panel: panel::show, pointer }).add_overlay(paint);
}

/// Audits the map as it is now, with its edits and the Spawns tab's settings.
pub fn start(world: &mut World) {
    let settings =
        world.get_resource::<SpawnDirector>().map(|director| director.settings().clone()).unwrap_or_default();
    let (plan, map) = (
        AuditPlan { seed: world.resource::<SceneSeed>().0, settings, quick: false },
        world.resource::<CurrentMap>().0.clone(),
    );
    let finish = |world: &mut World, audit: Result<Audit, _>| {
        audit.into_iter().for_each(|audit| world.insert_resource(Findings(Arc::new(audit))))
    };
    world.resource_mut::<Jobs>().start(NAME, move |progress| plan.run(&map, progress), finish);
}

fn colour_of(severity: Severity) -> Rgb {
    [theme::SKY, theme::YELLOW, theme::RED][severity as usize]
}

fn placed(audit: &Audit) -> impl DoubleEndedIterator<Item = (usize, &Finding, Vec3)> {
    audit.findings.iter().enumerate().filter_map(|(index, finding)| Some((index + 1, finding, finding.position?)))
}

fn paint(overlay: &Overlay, world: &mut World) {
    if let Some(audit) = world.get_resource::<Findings>().filter(|_| world.resource::<Layers>().tool == NAME) {
        placed(audit).rev().for_each(|(number, finding, point)| {
            overlay.badge(point + Vec3::Z * 16.0, number, 10.0, colour_of(finding.severity))
        });
    }
}

fn pointer(world: &mut World, pointer: &Pointer) -> bool {
    let Some(audit) = world.get_resource::<Findings>().cloned().filter(|_| pointer.gesture == Gesture::Click) else {
        return false;
    };
    let pins = placed(&audit).map(|(_, finding, point)| (finding, point + Vec3::Z * 16.0));
    pointer.nearest(pins, 12.0).map(|finding| show::finding(world, finding)).is_some()
}
