//! The orbit, fly and top-down cameras, which are three ways of moving one [`Viewpoint`].

use crate::{
    KeepAwake,
    egui::{self, Key, Pos2},
    theme,
};
use bevy::{camera::ScalingMode, core_pipeline::tonemapping::Tonemapping, light::cluster::ClusterConfig, prelude::*};
use bevy_egui::PrimaryEguiContext;
use mapscope_core::{CameraMode, CurrentMap, FrameSystems, MapOpened, Viewpoint};
use mapscope_world::Aabb;

const NEAR: f32 = 2.0;
/// How far in front of and behind its focus the top-down camera sees.
const DEPTH: f32 = 65_536.0;
const DEGREES_A_POINT: f32 = 0.25;

#[derive(Component)]
pub struct SceneCamera;

/// Present until the map has been framed, which needs the size of the scene's part of the window.
#[derive(Resource)]
pub(crate) struct WantsFraming;

/// Turns points in the map into points on the screen, and back.
#[derive(Resource, Debug, Clone, Copy)]
pub struct Lens {
    pub viewpoint: Viewpoint,
    /// The whole window.
    pub screen: egui::Rect,
    /// The part of it that panels leave free.
    pub scene: egui::Rect,
    eye: Vec3,
    basis: Mat3,
}

/// The tangent of half the vertical field of view. Flying has the game's, which is 90° across at 4:3.
fn half_height(mode: CameraMode) -> f32 {
    if mode == CameraMode::Fly { 0.75 } else { 0.4 }
}

impl Lens {
    pub fn new(viewpoint: Viewpoint, screen: egui::Rect, scene: egui::Rect) -> Self {
        Self { viewpoint, screen, scene, eye: viewpoint.eye(), basis: viewpoint.view_angles().basis() }
    }

    fn is_flat(&self) -> bool {
        self.viewpoint.mode == CameraMode::TopDown
    }

    /// How far in front of the near plane a point is.
    pub(crate) fn depth(&self, point: Vec3) -> f32 {
        if self.is_flat() { self.viewpoint.distance } else { (point - self.eye).dot(self.basis.x_axis) - NEAR }
    }

    /// The size on the screen of one unit at `point`.
    pub fn scale_at(&self, point: Vec3) -> f32 {
        let depth = if self.is_flat() { self.viewpoint.distance } else { self.depth(point) + NEAR };
        self.screen.height() / (2.0 * half_height(self.viewpoint.mode) * depth)
    }

    /// `None` behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let local = self.basis.transpose() * (point - self.eye);
        (self.depth(point) >= 0.0).then(|| self.screen.center() - egui::vec2(local.y, local.z) * self.scale_at(point))
    }

    /// The segment through a point on the screen, from where the cutaway lets it begin.
    pub fn ray(&self, at: Pos2) -> [Vec3; 2] {
        let offset = (self.screen.center() - at) / self.scale_at(self.viewpoint.focus);
        let aim = self.viewpoint.focus + self.basis * Vec3::new(0.0, offset.x, offset.y);
        let start = if self.is_flat() { aim + Vec3::Z * DEPTH / 2.0 } else { self.eye };
        self.below_cutaway(start, start + (aim - start).normalize() * (DEPTH + self.viewpoint.distance))
    }

    /// The segment along which `point` is seen.
    pub(crate) fn sight_line(&self, point: Vec3) -> [Vec3; 2] {
        self.below_cutaway(if self.is_flat() { point + Vec3::Z * DEPTH / 2.0 } else { self.eye }, point)
    }

    fn below_cutaway(&self, start: Vec3, end: Vec3) -> [Vec3; 2] {
        match self.viewpoint.cutaway.filter(|&cut| start.z > cut) {
            Some(cut) if end.z < cut => [start.lerp(end, (start.z - cut) / (start.z - end.z)), end],
            Some(_) => [end, end],
            None => [start, end],
        }
    }

    /// The viewpoint from which `points` fill the scene.
    pub fn framing(&self, points: &[Vec3]) -> Viewpoint {
        let mode = if self.is_flat() { CameraMode::TopDown } else { CameraMode::Orbit };
        let bounds = Aabb::around(points.iter().copied());
        let distance = bounds.size().length().max(256.0) * 2.0;
        let mut view =
            Viewpoint { mode, focus: bounds.centre(), distance, angles: Viewpoint::OVERVIEW, ..self.viewpoint };
        // Perspective makes the fit depend on the distance, so it is found in a few rounds.
        for _ in 0..8 {
            let lens = Self::new(view, self.screen, self.scene);
            let seen =
                egui::Rect::from_points(&points.iter().filter_map(|&point| lens.project(point)).collect::<Vec<_>>());
            let shift = (self.scene.center() - seen.center()) / lens.scale_at(view.focus);
            view.focus += lens.basis * Vec3::new(0.0, shift.x, shift.y);
            view.distance =
                (view.distance * ((seen.size() / self.scene.size()).max_elem() / 0.92).powf(0.7)).max(500.0);
        }
        if view.eye().is_finite() { view } else { self.viewpoint }
    }
}

/// Frames the playable part of the map.
pub fn frame_map(world: &mut World) {
    world.insert_resource(WantsFraming);
}

/// Looks at a point from nearby, cutting away whatever hides it.
pub fn look_at(world: &mut World, point: Vec3) {
    let map = world.resource::<CurrentMap>().0.clone();
    let mut view = world.resource_mut::<Viewpoint>();
    view.mode = if view.mode == CameraMode::Fly { CameraMode::Orbit } else { view.mode };
    (view.focus, view.distance, view.angles.pitch) = (point, 1300.0, 58.0);
    let is_hidden = !map.world.collision.is_clear(view.eye(), point + Vec3::Z * 24.0, drawn());
    let roof = roof_over(&map, point).or(is_hidden.then_some(f32::MAX));
    view.cutaway = roof.map(|roof| (roof - 8.0).clamp(point.z + 40.0, point.z + 110.0));
}

fn drawn() -> mapscope_world::Filter {
    mapscope_world::Filter::SIGHT.skipping(mapscope_world::collision::Traits::SKY)
}

fn roof_over(map: &mapscope_map::Map, point: Vec3) -> Option<f32> {
    let [low, high] = [24.0, 1500.0].map(|height| point + Vec3::Z * height);
    let height_hit = |from: Vec3, to: Vec3| {
        let trace = map.world.collision.ray(from, to, drawn());
        trace.hit.map(|_| from.lerp(to, trace.fraction).z)
    };
    // A roof of displacements stops a ray only from above.
    height_hit(low, high).or_else(|| height_hit(high, low))
}

/// A height that lays an indoor map open. `None` if enough is under the sky, or if no one height shows most of it.
fn opening_cutaway(map: &mapscope_map::Map) -> Option<f32> {
    let floors = map.nav.areas().step_by(map.nav.len() / 300 + 1).map(|(_, area)| area.centre);
    let rooms: Vec<_> = floors.map(|floor| floor.z..roof_over(map, floor).unwrap_or(f32::INFINITY)).collect();
    let share_shown = |cut: f32| rooms.iter().filter(|room| room.contains(&cut)).count() * 100 / rooms.len().max(1);
    let best = rooms.iter().map(|room| room.start + 110.0).max_by_key(|&cut| share_shown(cut))?;
    (share_shown(f32::MAX) < 25 && share_shown(best) > 70).then_some(best)
}

/// Changes mode without moving the eye.
pub fn set_mode(view: &mut Viewpoint, mode: CameraMode) {
    if view.mode == CameraMode::TopDown && mode == CameraMode::Fly {
        view.distance /= 2.0;
    }
    view.mode = mode;
}

pub(crate) fn drag(view: &mut Viewpoint, lens: &Lens, delta: egui::Vec2, pans: bool) {
    if pans || view.mode == CameraMode::TopDown {
        view.focus += lens.basis * Vec3::new(0.0, delta.x, delta.y) / lens.scale_at(view.focus);
        return;
    }
    let eye = view.eye();
    view.angles.yaw = (view.angles.yaw - delta.x * DEGREES_A_POINT + 180.0).rem_euclid(360.0) - 180.0;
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

/// Points that outline the playable part. A few stray areas far from the rest are left out.
pub(crate) fn playable_points(map: &mapscope_map::Map) -> Vec<Vec3> {
    let on_route = map.flow.raw.iter().flatten().count() * 2 > map.nav.len();
    let areas = map.nav.areas().filter(|&(index, _)| !on_route || map.flow.raw[index].is_some());
    let points: Vec<_> =
        areas.flat_map(|(_, area)| area.corners()).flat_map(|corner| [corner, corner + Vec3::Z * 100.0]).collect();
    if points.is_empty() { map.playable_bounds().corners().to_vec() } else { points }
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
