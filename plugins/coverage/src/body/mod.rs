//! A player's box, moved by avian at Source's size and speed.

mod solids;
mod tape;

pub use tape::Tape;

use avian3d::prelude::*;
use bevy::{
    prelude::*,
    time::{TimePlugin, TimeUpdateStrategy},
};
use mapscope_coverage::{EYE_HEIGHT, METRES_PER_UNIT};
use mapscope_estimation::{Controls, Keys};
use mapscope_map::Map;
use mapscope_world::{Aabb, Contents, Filter, STEP_HEIGHT, ViewAngles};
use std::time::Duration;

const TICK: Duration = Duration::from_millis(15);
const WIDTH: f32 = 32.0;
const STANDING: f32 = 72.0;
const CROUCHING: f32 = 36.0;
const GRAVITY: f32 = 800.0;
/// Enough to land on a ledge 57 units up.
const JUMP_SPEED: f32 = 308.0;
const CLIMBING_SPEED: f32 = 200.0;
const SWIMMING_SPEED: f32 = 160.0;
/// Water above this is swum in.
const WAIST: f32 = 36.0;
/// The gap kept around the box.
const SKIN: f32 = 0.25;

#[derive(Debug, Clone, Copy, Default)]
pub struct Wish {
    /// Forward and left, each from -1 to 1.
    pub heading: Vec2,
    pub view: ViewAngles,
    pub jump: bool,
    pub crouch: bool,
}

impl Wish {
    fn keys(&self, is_crouching: bool) -> Keys {
        let held = [(self.jump, Keys::JUMP), (is_crouching, Keys::DUCK)].into_iter().filter(|own| own.0);
        held.map(|own| own.1).chain([Keys::of_heading(self.heading)]).collect()
    }
}

#[derive(Debug, Clone, Copy)]
struct Motion {
    feet: Vec3,
    velocity: Vec3,
    height: f32,
    grounded: bool,
}

impl Motion {
    fn eye_height(&self) -> f32 {
        self.height - (STANDING - EYE_HEIGHT)
    }
}

pub struct Body {
    pub(crate) map: Map,
    /// Avian's world holds only the map's solids. It is apart from the scene's, which has no use for physics.
    physics: World,
    start: Motion,
    motion: Motion,
    before: Vec3,
    /// Seconds that are less than a tick.
    owed: f32,
    pub tape: Tape,
}

impl Body {
    pub fn new(map: &Map, feet: Vec3) -> Self {
        let mut app = App::new();
        let physics = PhysicsPlugins::default().with_length_unit(METRES_PER_UNIT.recip());
        app.add_plugins((TaskPoolPlugin::default(), TimePlugin, TransformPlugin, physics));
        app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1)).finish();
        app.world_mut().spawn_batch(solids::colliders(map).into_iter().map(|own| (RigidBody::Static, own)));
        // Colliders enter avian's trees during its first steps.
        (0..3).for_each(|_| app.update());
        let start = Motion { feet: feet + Vec3::Z * 2.0, velocity: Vec3::ZERO, height: CROUCHING, grounded: false };
        let physics = std::mem::take(app.world_mut());
        Self { map: map.clone(), physics, start, motion: start, before: start.feet, owed: 0.0, tape: Tape::new(map) }
    }

    pub fn feet(&self) -> Vec3 {
        self.before.lerp(self.motion.feet, self.owed / TICK.as_secs_f32())
    }

    pub fn eye(&self) -> Vec3 {
        self.feet() + Vec3::Z * self.motion.eye_height()
    }

    pub fn advance(&mut self, wish: Wish, seconds: f32) {
        self.owed += seconds;
        while self.owed >= TICK.as_secs_f32() {
            self.owed -= TICK.as_secs_f32();
            self.before = self.motion.feet;
            let keys = self.steer(wish);
            self.tape.note(self.motion.feet + Vec3::Z * self.motion.eye_height(), wish.view, keys);
            self.motion =
                self.physics.run_system_cached_with(slide, self.motion).expect("avian has made its resources");
            if self.motion.feet.z < self.map.playable_bounds().min.z - 2048.0 {
                (self.motion, self.before) = (self.start, self.start.feet);
            }
        }
    }

    /// Returns the keys that a player would hold to do the same.
    fn steer(&mut self, wish: Wish) -> Keys {
        let Motion { feet, velocity, height, grounded } = &mut self.motion;
        let head = Aabb::new(*feet + Vec3::new(-15.0, -15.0, CROUCHING), *feet + Vec3::new(15.0, 15.0, STANDING));
        let has_room = *height == STANDING || self.map.world.collision.overlap(head, Filter::WALKER).is_none();
        *height = if wish.crouch || !has_room { CROUCHING } else { STANDING };
        let keys = wish.keys(*height == CROUCHING);
        let on_ladder = self.map.nav.ladders.iter().any(|ladder| {
            Aabb::new(ladder.bottom - Vec3::Z * 24.0, ladder.top + Vec3::Z * 4.0)
                .grown_by(Vec3::new(30.0, 30.0, 0.0))
                .contains(*feet)
        });
        let is_wet = |up: f32| {
            let water = Filter::mask((Contents::WATER | Contents::SLIME).bits());
            self.map.world.collision.overlap(Aabb::centred(*feet + Vec3::Z * up, Vec3::ONE), water).is_some()
        };
        let swims = is_wet(WAIST);
        let rise = match (on_ladder && !wish.jump, *grounded) {
            // Holding jump at the surface is enough to get onto the bank.
            _ if swims && wish.jump => {
                if is_wet(*height) {
                    SWIMMING_SPEED
                } else {
                    JUMP_SPEED * 1.2
                }
            }
            (false, _) if swims => (wish.view.forward().z * wish.heading.x - 0.25) * SWIMMING_SPEED,
            (true, _) => wish.heading.x * CLIMBING_SPEED * if wish.view.pitch > 30.0 { -1.0 } else { 1.0 },
            (false, true) => f32::from(wish.jump) * JUMP_SPEED,
            (false, false) => velocity.z - GRAVITY * TICK.as_secs_f32(),
        };
        *velocity = Controls::default().pushed(velocity.xy(), keys, wish.view.yaw, TICK.as_secs_f32()).extend(rise);
        keys
    }
}

fn slide(In(motion): In<Motion>, mover: MoveAndSlide) -> Motion {
    let (shape, lift) = (Collider::cuboid(WIDTH, WIDTH, motion.height), Vec3::Z * motion.height / 2.0);
    let (config, filter) = (MoveAndSlideConfig { skin_width: SKIN * METRES_PER_UNIT, ..default() }, default());
    let go = |from| {
        let accept = |_: MoveAndSlideHitData| MoveAndSlideHitResponse::Accept;
        mover.move_and_slide(&shape, from, Quat::IDENTITY, motion.velocity, TICK, &config, &filter, accept)
    };
    let cast = |from, height: f32| mover.cast_move(&shape, from, Quat::IDENTITY, Vec3::Z * height, SKIN, &filter);
    let land = |from: Vec3, depth: f32| {
        cast(from, -depth).filter(|hit| hit.normal1.z >= 0.7).map(|hit| from - Vec3::Z * hit.distance)
    };

    let start = motion.feet + lift;
    let mut moved = go(start);
    let keeps_to_ground = motion.grounded && motion.velocity.z <= 0.0;
    let mut landed =
        land(moved.position, if keeps_to_ground { STEP_HEIGHT } else { 1.0 }).filter(|_| motion.velocity.z <= 0.0);
    if keeps_to_ground {
        // Stairs: the same move from a step higher wins if it gets further.
        let rise = cast(start, STEP_HEIGHT).map_or(STEP_HEIGHT, |hit| hit.distance);
        let progress = |end: Vec3| (end - start).truncate().length();
        let raised = go(start + Vec3::Z * rise);
        if let Some(end) =
            land(raised.position, rise + 1.0).filter(|&end| progress(end) > progress(moved.position) + 0.05)
        {
            (landed, moved) = (Some(end), raised);
        }
    }
    let velocity = moved.projected_velocity.with_z(moved.projected_velocity.z.min(motion.velocity.z.max(0.0)));
    Motion { feet: landed.unwrap_or(moved.position) - lift, velocity, grounded: landed.is_some(), ..motion }
}
