//! The HUD alone, in a small window that stays on top.

use super::{HudState, state::Toast};
use crate::{Capture, LiveTap};
use bevy::{
    camera::{RenderTarget, visibility::RenderLayers},
    core_pipeline::tonemapping::Tonemapping,
    ecs::schedule::ScheduleLabel,
    prelude::*,
    window::{PrimaryWindow, WindowLevel, WindowRef, WindowResizeConstraints},
};
use bevy_egui::{EguiContext, EguiMultipassSchedule};
use mapscope_core::FrameSystems;
use mapscope_viewer::{KeepAwake, camera::SceneCamera, egui};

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
    app.add_systems(CompactPass, draw)
        .add_systems(Update, (keep_together, ration_frames).chain().after(FrameSystems::Draw));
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

/// All that the small window's picture follows from.
#[derive(PartialEq)]
struct Picture {
    state: HudState,
    revision: u64,
    toast: Option<usize>,
    /// The size and focus of the small window, which the system may have cleared with a change of either.
    window: (UVec2, bool),
}

/// The small window is drawn only when its picture changes. So is the main one, and without its 3D scene, while
/// someone plays with their hands off it: the graphics card is the game's then.
fn ration_frames(world: &mut World, mut last: Local<Option<Picture>>, mut frames_left: Local<u8>) {
    let mut windows = world.query::<(&Window, Has<Compact>)>();
    let mut find = |compact| windows.iter(world).find(|&(_, own)| own == compact).map(|(window, _)| window);
    let (small, main) = (find(true), find(false));
    let hands_off = main.is_some_and(|main| !main.focused && main.cursor_position().is_none());
    let rests = hands_off && small.is_some() && world.contains_resource::<LiveTap>();
    let picture = small.map(|small| Picture {
        state: HudState::of(world),
        revision: world.resource::<Capture>().revision,
        toast: world.resource::<Toast>().showing(),
        window: (small.physical_size(), small.focused),
    });
    let reshaped = picture.as_ref().map(|own| own.window) != last.as_ref().map(|own| own.window);
    let changed = std::mem::replace(&mut *last, picture) != *last;
    // A new or resized window takes a few frames to get its surface and fonts.
    *frames_left = if reshaped { 6 } else { frames_left.saturating_sub(1).max(changed.into()) };
    if *frames_left > 1 {
        world.resource_mut::<KeepAwake>().nudge();
    }

    let mut cameras =
        world.query_filtered::<(Entity, Has<SceneCamera>), Or<(With<SceneCamera>, With<CompactCamera>)>>();
    for (camera, is_main) in cameras.iter(world).collect::<Vec<_>>() {
        let mut camera = world.entity_mut(camera);
        if let Some(own) = camera.get_mut::<Camera>() {
            own.map_unchanged(|own| &mut own.is_active).set_if_neq(*frames_left > 0 || (is_main && !rests));
        }
        match (is_main, rests, camera.contains::<RenderLayers>()) {
            (true, true, false) => _ = camera.insert(RenderLayers::none()),
            (true, false, true) => _ = camera.remove::<RenderLayers>(),
            _ => {}
        }
    }
}
