//! Packs from drop to verdict, and the same launches as rigid bodies, each for as many ticks.
//!
//! A rigid body bounces by other rules, so the two can only be compared until they first touch something.

use crate::{
    peers::triangles,
    table::{Table, race, share, timed},
};
use bevy::{prelude::*, time::TimePlugin};
use bevy_rapier3d::prelude::*;
use mapscope_cash::{
    Arena, HALF_SIZE, Launch, Pack, Rules, STOPS_CASH, TICK_SECONDS, Victim, analysis::Plan, sites::Sites,
};
use mapscope_map::{Map, Seed};
use mapscope_world::collision::Nearby;
use std::time::Duration;

const PACKS: u64 = 2000;
const UNITS_A_METRE: f32 = 40.0;

struct Flight {
    launch: Launch,
    ticks: u32,
    /// The age and the place, a few ticks before the first impact.
    last_free: (u32, Vec3),
}

impl Flight {
    fn new(launch: Launch, arena: &Arena) -> Self {
        let mut nearby = Nearby::default();
        let mut pack = Pack::new(launch, arena, &mut nearby);
        let ticks = arena.settle(launch, &mut nearby).age;
        let mut path = vec![launch.start];
        while pack.age < ticks && pack.step(arena, &mut nearby).is_none() && !pack.wet && pack.velocity != Vec3::ZERO {
            path.push(pack.position);
        }
        let age = path.len().saturating_sub(3);
        Self { launch, ticks, last_free: (age as u32, path[age]) }
    }
}

/// The time of the ticks alone, and where each body was at its flight's last free tick.
fn as_bodies(flights: &[Flight], ground: &Collider, gravity: f32) -> (Duration, Vec<Vec3>) {
    let mut app = App::new();
    app.insert_resource(TimestepMode::Fixed { dt: TICK_SECONDS, substeps: 1 });
    let physics = RapierPhysicsPlugin::<NoUserData>::default().with_length_unit(UNITS_A_METRE);
    app.add_plugins((TransformPlugin, TimePlugin, physics));
    app.world_mut().spawn((Transform::IDENTITY, ground.clone(), CollisionGroups::new(Group::GROUP_1, Group::ALL)));
    app.finish();
    app.update();
    let world = app.world_mut();
    world.query::<&mut RapierConfiguration>().single_mut(world).expect("there is one").gravity = Vec3::NEG_Z * gravity;
    let body = |flight: &Flight| {
        let shape = Collider::cuboid(HALF_SIZE.x, HALF_SIZE.y, HALF_SIZE.z);
        // Packs neither turn nor meet one another.
        let manners = (LockedAxes::ROTATION_LOCKED, CollisionGroups::new(Group::GROUP_2, Group::GROUP_1));
        let motion = (Transform::from_translation(flight.launch.start), Velocity::linear(flight.launch.velocity));
        world.spawn((RigidBody::Dynamic, shape, manners, motion, Restitution::coefficient(0.25))).id()
    };
    let bodies: Vec<_> = flights.iter().map(body).collect();
    let (mut spent, mut places) = (Duration::ZERO, Vec::from_iter(flights.iter().map(|own| own.launch.start)));
    for tick in 1..=flights.iter().map(|own| own.ticks).max().unwrap_or(0) {
        spent += timed(|| app.update()).0;
        for ((flight, &body), place) in flights.iter().zip(&bodies).zip(&mut places) {
            if flight.last_free.0 == tick {
                *place = app.world().get::<Transform>(body).expect("it is still in flight").translation;
            }
            if flight.ticks == tick {
                app.world_mut().despawn(body);
            }
        }
    }
    (spent, places)
}

pub fn run(map: &Map, table: &mut Table) {
    let Some(sites) = Sites::walked(map) else { return };
    let arena = Arena::new(map.clone(), Rules::default());
    let plan = Plan { sites, victim: Victim::default(), velocity: None, kills: PACKS, seed: Seed(1) };
    let mut flights = Vec::new();
    (0..PACKS).for_each(|kill| plan.kill(kill, &arena, |launch, _| flights.push(Flight::new(launch, &arena))));
    // One pack that falls for ever would have the engine idle through 2000 ticks.
    flights.retain(|flight| flight.ticks < 400);

    let corners = triangles(map, STOPS_CASH).concat();
    let indices = (0..corners.len() as u32 / 3).map(|first| [0, 1, 2].map(|corner| 3 * first + corner)).collect();
    let ground = Collider::trimesh(corners, indices).expect("a map has triangles");
    let mut nearby = Nearby::default();
    let (times, _, places) = race(
        || timed(|| flights.iter().map(|own| arena.settle(own.launch, &mut nearby).age).sum::<u32>()),
        || as_bodies(&flights, &ground, arena.rules.gravity),
    );
    let together = flights.iter().zip(places).map(|(flight, place)| flight.last_free.1.distance(place) <= 4.0);
    table.row(("A pack, drop to verdict", "bevy_rapier3d"), times, flights.len(), share(together));
}
