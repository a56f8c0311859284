//! The orbit, fly and top-down cameras, which are three ways of moving one [`Viewpoint`].

mod framing;
mod lens;

pub(crate) use framing::playable_points;
pub use framing::{frame_map, frame_part, look_at};
pub use lens::Lens;

use crate::{
    KeepAwake,
    egui::{self, Key, Pos2},
    theme,
};
use bevy::{camera::ScalingMode, core_pipeline::tonemapping::Tonemapping, light::cluster::ClusterConfig, prelude::*};
use bevy_egui::PrimaryEguiContext;
use framing::opening_cutaway;
use lens::half_height;
use mapscope_core::{CameraMode, CurrentMap, FrameSystems, MapOpened, Viewpoint};
use mapscope_world::wrapped;

const NEAR: f32 = 2.0;
/// How far in front of and behind its focus the top-down camera sees.
const DEPTH: f32 = 65_536.0;
const DEGREES_A_POINT: f32 = 0.25;

#[derive(Component)]
pub struct SceneCamera;

/// Present until the map has been framed, which needs the size of the scene's part of the window.
#[derive(Resource)]
pub(crate) struct WantsFraming;

/// Changes mode without moving the eye, except that looking down from a flight shows the place around it.
pub fn set_mode(view: &mut Viewpoint, mode: CameraMode) {
    if view.mode == CameraMode::TopDown && mode == CameraMode::Fly {
        view.distance /= 2.0;
    } else if view.mode == CameraMode::Fly && mode == CameraMode::TopDown {
        (view.focus, view.distance) = (view.eye(), view.distance.max(2400.0));
    }
    view.mode = mode;
}

pub(crate) fn drag(view: &mut Viewpoint, lens: &Lens, delta: egui::Vec2, pans: bool) {
    if pans || view.mode == CameraMode::TopDown {
        view.focus += lens.basis * Vec3::new(0.0, delta.x, delta.y) / lens.scale_at(view.focus);
        return;
    }
    let eye = view.eye();
    view.angles.yaw = wrapped(view.angles.yaw - delta.x * DEGREES_A_POINT);
    view.angles.pitch = (view.angles.pitch + delta.y * DEGREES_A_POINT).clamp(-89.0, 89.0);
    if view.mode == CameraMode::Fly {
        view.focus += eye - view.eye();
    }
}

/// Moves towards what is under the pointer, which therefore stays under it.
pub(crate) fn zoom(view: &mut Viewpoint, lens: &Lens, at: Pos2, under_pointer: Option<Vec3>, wheel: f32) {
    let [near, far] = lens.ray(at);
    if view.mode == CameraMode::Fly {
        return view.focus += (far - near).normalize_or_zero() * wheel * 1.5;
    }
    if let Some(point) = under_pointer.filter(|_| view.mode == CameraMode::Orbit) {
        // Orbiting at that depth from now on keeps the zoom from stalling short of a surface.
        view.distance = lens.depth(point).max(16.0);
        view.focus = lens.eye + lens.basis.x_axis * view.distance;
    }
    let lens = Lens::new(*view, lens.screen, lens.scene);
    let offset = (lens.screen.center() - at) / lens.scale_at(view.focus);
    let distance = (view.distance * (-wheel * 0.004).exp()).clamp(48.0, 200_000.0);
    view.focus += lens.basis * Vec3::new(0.0, offset.x, offset.y) * (1.0 - distance / view.distance);
    view.distance = distance;
}

/// While present, something else moves the camera with these keys, such as a walking body.
#[derive(Resource)]
pub struct KeysTaken;

pub(crate) fn steer(world: &mut World, input: &egui::InputState) {
    let axis = |plus, minus| f32::from(input.key_down(plus)) - f32::from(input.key_down(minus));
    let wish = Vec3::new(axis(Key::W, Key::S), axis(Key::A, Key::D), axis(Key::E, Key::Q));
    if wish == Vec3::ZERO || input.modifiers.command || world.contains_resource::<KeysTaken>() {
        return;
    }
    world.resource_mut::<KeepAwake>().nudge();
    let mut view = world.resource_mut::<Viewpoint>();
    let flying = view.mode == CameraMode::Fly;
    let heading =
        mapscope_world::ViewAngles { pitch: if flying { view.angles.pitch } else { 0.0 }, ..view.view_angles() };
    let speed = if flying { 420.0 } else { view.distance * 0.6 } * if input.modifiers.shift { 4.0 } else { 1.0 };
    view.focus += (heading.basis() * wish.with_z(0.0) + Vec3::Z * wish.z) * speed * input.unstable_dt.min(0.1);
}

pub(crate) fn plugin(app: &mut App) {
    let [red, green, blue] = theme::BACKDROP;
    let frame_new_map =
        |opened: Res<MapOpened>, map: Res<CurrentMap>, mut view: ResMut<Viewpoint>, mut commands: Commands| {
            if opened.keeps_view {
                commands.remove_resource::<WantsFraming>();
            } else {
                view.cutaway = opening_cutaway(&map);
                commands.insert_resource(WantsFraming);
            }
        };
    app.insert_resource(ClearColor(Color::srgb_u8(red, green, blue)))
        .add_systems(Update, frame_new_map.run_if(resource_changed::<MapOpened>).in_set(FrameSystems::Derive))
        .world_mut()
        .spawn((SceneCamera, Camera3d::default(), Tonemapping::None, ClusterConfig::Single, PrimaryEguiContext));
}

pub(crate) fn place(view: Res<Viewpoint>, camera: Single<(&mut Transform, &mut Projection), With<SceneCamera>>) {
    if !view.is_changed() {
        return;
    }
    let (mut transform, mut projection) = camera.into_inner();
    let basis = view.view_angles().basis();
    *transform = Transform::from_translation(view.eye()).looking_to(basis.x_axis, basis.z_axis);
    let half = half_height(view.mode);
    *projection = if view.mode == CameraMode::TopDown {
        let scaling_mode = ScalingMode::FixedVertical { viewport_height: 2.0 * half * view.distance };
        let (near, far) = (view.distance - DEPTH / 2.0, view.distance + DEPTH / 2.0);
        Projection::Orthographic(OrthographicProjection {
            scaling_mode,
            near,
            far,
            ..OrthographicProjection::default_3d()
        })
    } else {
        Projection::Perspective(PerspectiveProjection { fov: 2.0 * half.atan(), near: NEAR, far: 1e6, ..default() })
    };
}
