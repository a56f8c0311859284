//! Starting the renderer, with or without a window.

use crate::app::{self, Part};
use bevy::{
    camera::RenderTarget,
    ecs::schedule::SingleThreadedExecutor,
    log::{Level, LogPlugin},
    prelude::*,
    render::{RenderPlugin, pipelined_rendering::PipelinedRenderingPlugin, render_resource::TextureFormat},
    window::{ExitCondition, WindowResizeConstraints},
    winit::WinitPlugin,
};
use mapscope_map::Map;
use mapscope_viewer::{UserFolder, camera::SceneCamera};
use std::path::PathBuf;

/// Why nothing can be drawn here.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Undrawable {
    #[error("there is no display")]
    NoDisplay,
    #[error("there is no graphics adapter")]
    NoAdapter,
}

pub enum Surface {
    Window {
        size: UVec2,
        /// Where recent files and scenes are kept.
        user_folder: Option<PathBuf>,
    },
    /// The camera draws into the [`Canvas`].
    Offscreen { size: UVec2 },
}

#[derive(Resource, Clone)]
pub struct Canvas(pub Handle<Image>);

/// Where each platform keeps an application's data, unless `MAPSCOPE_HOME` says otherwise.
pub fn user_folder() -> Option<PathBuf> {
    std::env::var_os("MAPSCOPE_HOME").map(PathBuf::from).or_else(|| Some(dirs::data_dir()?.join("mapscope")))
}

fn has_adapter() -> bool {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    bevy::tasks::block_on(instance.request_adapter(&default())).is_ok()
}

/// The whole application, showing `map`.
pub fn build(map: Map, parts: &[Part], surface: Surface) -> Result<App, Undrawable> {
    let window = match surface {
        Surface::Window { size, .. } => Some(Window {
            title: "Mapscope".into(),
            resolution: size.into(),
            resize_constraints: WindowResizeConstraints { min_width: 1024.0, min_height: 600.0, ..default() },
            ..default()
        }),
        Surface::Offscreen { .. } => None,
    };
    let uses_x11 = cfg!(all(unix, not(target_os = "macos")));
    if window.is_some() && uses_x11 && std::env::var_os("DISPLAY").is_none_or(|name| name.is_empty()) {
        return Err(Undrawable::NoDisplay);
    } else if !has_adapter() {
        return Err(Undrawable::NoAdapter);
    }

    let mut app = App::new();
    let exit_condition = if window.is_some() { ExitCondition::OnPrimaryClosed } else { ExitCondition::DontExit };
    let plugins = DefaultPlugins
        .set(LogPlugin { level: Level::ERROR, ..default() })
        .set(WindowPlugin { primary_window: window, exit_condition, ..default() })
        .set(WinitPlugin { run_on_any_thread: true })
        // A window that rests between frames must have its shaders and its last change in the frame that it draws.
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<PipelinedRenderingPlugin>();
    match &surface {
        Surface::Offscreen { .. } => _ = app.add_plugins(plugins.disable::<WinitPlugin>()),
        Surface::Window { user_folder, .. } => {
            without_panicking(|| _ = app.add_plugins(plugins)).ok_or(Undrawable::NoDisplay)?;
            user_folder.iter().cloned().for_each(|folder| _ = app.insert_resource(UserFolder(folder)));
        }
    }
    app::add_simulation(&mut app, map, parts);
    app::add_drawing(&mut app, parts);
    if let Surface::Offscreen { size } = surface {
        draw_to_canvas(app.world_mut(), size);
    }
    app.sub_apps_mut().iter_mut().for_each(|own| run_systems_in_turn(own.world_mut()));
    Ok(app)
}

fn draw_to_canvas(world: &mut World, size: UVec2) {
    let image = Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None);
    let canvas = world.resource_mut::<Assets<Image>>().add(image);
    let camera = world.query_filtered::<Entity, With<SceneCamera>>().single(world).expect("the viewer spawns it");
    world.entity_mut(camera).insert(RenderTarget::from(canvas.clone()));
    world.insert_resource(Canvas(canvas));
}

/// Nearly all systems take microseconds, so handing them to other threads costs more than it saves.
fn run_systems_in_turn(world: &mut World) {
    for (_, schedule) in world.resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
}

/// Bevy panics when the display that is named cannot be reached, and has no way to ask first.
fn without_panicking(work: impl FnOnce()) -> Option<()> {
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| ()));
    let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
    std::panic::set_hook(hook);
    result.ok()
}
