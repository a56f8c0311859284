//! The HUD alone, in a small window that stays on top.

use crate::LiveTap;
use bevy::{
    camera::{RenderTarget, visibility::RenderLayers},
    core_pipeline::tonemapping::Tonemapping,
    ecs::schedule::ScheduleLabel,
    prelude::*,
    window::{PrimaryWindow, WindowLevel, WindowRef, WindowResizeConstraints},
};
use bevy_egui::{EguiContext, EguiMultipassSchedule};
use mapscope_core::FrameSystems;
use mapscope_viewer::{camera::SceneCamera, egui};

/// The small window.
#[derive(Component)]
pub struct Compact;

#[derive(Component)]
struct CompactCamera;

#[derive(ScheduleLabel, Debug, Clone, PartialEq, Eq, Hash)]
struct CompactPass;

impl Compact {
    pub fn find(world: &mut World) -> Option<Entity> {
        world.query_filtered::<Entity, With<Self>>().iter(world).next()
    }

    pub fn open(world: &mut World) {
        let window = Window {
            title: "Coverage – Mapscope".into(),
            resolution: (340, 460).into(),
            resize_constraints: WindowResizeConstraints { min_width: 280.0, min_height: 300.0, ..default() },
            window_level: WindowLevel::AlwaysOnTop,
            ..default()
        };
        world.spawn((Self, window));
    }
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(CompactPass, draw).add_systems(Update, (keep_together, rest_scene).in_set(FrameSystems::Draw));
}

fn draw(world: &mut World) {
    let Ok(mut context) = world.query_filtered::<&mut EguiContext, With<CompactCamera>>().single_mut(world) else {
        return;
    };
    let context = context.get_mut().clone();
    super::paint(&context.layer_painter(egui::LayerId::background()), context.viewport_rect(), world);
}

/// Gives the small window a camera, which must not be done while panels are drawn, and closes both with the main one.
fn keep_together(
    main: Query<(), With<PrimaryWindow>>,
    windows: Query<Entity, With<Compact>>,
    cameras: Query<Entity, With<CompactCamera>>,
    mut commands: Commands,
) {
    if main.is_empty() || windows.is_empty() {
        windows.iter().chain(&cameras).for_each(|entity| commands.entity(entity).despawn());
    } else if let (Ok(window), true) = (windows.single(), cameras.is_empty()) {
        let target = RenderTarget::Window(WindowRef::Entity(window));
        let camera = (Camera2d, Msaa::Off, Tonemapping::None, RenderLayers::none(), target);
        commands.spawn((CompactCamera, camera, EguiMultipassSchedule::new(CompactPass)));
    }
}

/// While someone plays with only the small window in view, the graphics card is the game's.
fn rest_scene(
    live: Option<Res<LiveTap>>,
    compact: Query<(), With<Compact>>,
    main: Single<&Window, With<PrimaryWindow>>,
    camera: Single<(Entity, Has<RenderLayers>), With<SceneCamera>>,
    mut commands: Commands,
) {
    match (live.is_some() && !compact.is_empty() && !main.focused, *camera) {
        (true, (camera, false)) => _ = commands.entity(camera).insert(RenderLayers::none()),
        (false, (camera, true)) => _ = commands.entity(camera).remove::<RenderLayers>(),
        _ => {}
    }
}
