//! Holds the hierarchy against a plain loop over every obstacle, and against parry.

use glam::Vec3;
use mapscope_world::{
    Aabb, Body, Collision, Contents, Filter, Placement, Plane, SurfaceId, Sweep,
    collision::{CollisionBuilder, ConvexSide, EPSILON, FAN_RAYS, Matter, Nearby, Suspects, Traits},
    convex,
};
use parry3d::{
    math::Pose,
    query::{Ray, ShapeCastOptions, cast_shapes, intersection_test},
    shape::{Cuboid, SharedShape},
};
use proptest::{prelude::*, test_runner::RngSeed};

#[derive(Debug, Clone)]
enum Thing {
    Turned { half: Vec3, placement: Placement },
    Triangle([Vec3; 3]),
}

fn point(reach: f32) -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(-reach..reach).prop_map(Vec3::from)
}

fn things() -> impl Strategy<Value = Vec<(Thing, Contents)>> {
    let angles = prop_oneof![Just(Vec3::ZERO), point(180.0)];
    let turned = (point(90.0), point(500.0), angles).prop_map(|(size, origin, angles)| Thing::Turned {
        half: size.abs() + 4.0,
        placement: Placement::new(origin, angles),
    });
    let triangle = (point(500.0), point(150.0), point(150.0)).prop_map(|(a, b, c)| Thing::Triangle([a, a + b, a + c]));
    let contents =
        prop::sample::select(vec![Contents::SOLID, Contents::SOLID, Contents::WINDOW, Contents::PLAYER_CLIP]);
    prop::collection::vec((prop_oneof![turned, triangle], contents), 0..120)
}

fn sweeps() -> impl Strategy<Value = Vec<Sweep>> {
    let half = prop_oneof![Just(Vec3::ZERO), point(30.0).prop_map(|own| own.abs() + 1.0)];
    // Some run along an axis, where a slab test divides by zero.
    let flatten =
        prop::sample::select(vec![Vec3::ONE, Vec3::ONE, Vec3::Z, Vec3::new(1.0, 1.0, 0.0), Vec3::splat(0.02)]);
    let sweep = (point(550.0), point(700.0), flatten, half).prop_map(|(start, by, flatten, half)| Sweep {
        start,
        end: start + by * flatten,
        half,
    });
    prop::collection::vec(sweep, 60)
}

fn builder(things: &[(Thing, Contents)]) -> CollisionBuilder {
    let mut builder = CollisionBuilder::default();
    for (index, (thing, contents)) in (0..).zip(things) {
        let matter = Matter { body: Body::Brush(index), contents: *contents, traits: Traits::TWO_SIDED };
        match thing {
            Thing::Turned { half, placement } => {
                let side =
                    |plane| ConvexSide { plane: placement.plane(plane), surface: SurfaceId(index), bevel: false };
                builder.unbevelled(&convex::box_planes(Aabb::centred(Vec3::ZERO, *half)).map(side), matter);
            }
            Thing::Triangle(corners) => builder.triangle(*corners, SurfaceId(index), matter),
        }
    }
    builder
}

fn parry_shape(thing: &Thing) -> (Pose, SharedShape) {
    match *thing {
        Thing::Turned { half, placement } => (
            Pose::from_parts(placement.origin, glam::Quat::from_mat3(&placement.rotation)),
            SharedShape::cuboid(half.x, half.y, half.z),
        ),
        Thing::Triangle([a, b, c]) => (Pose::IDENTITY, SharedShape::triangle(a, b, c)),
    }
}

/// Where parry says that a box, grown by `margin`, first touches anything.
fn parry_fraction(things: &[(Thing, Contents)], sweep: &Sweep, margin: f32) -> f32 {
    let (mover, velocity) = (Cuboid::new((sweep.half + margin).max(Vec3::splat(1e-3))), sweep.end - sweep.start);
    let touch = |(thing, _): &(Thing, Contents)| {
        let (pose, shape) = parry_shape(thing);
        if sweep.half + margin == Vec3::ZERO {
            return shape.cast_ray(&pose, &Ray::new(sweep.start, velocity), 1.0, true);
        }
        let options = ShapeCastOptions::with_max_time_of_impact(1.0);
        cast_shapes(&Pose::from_translation(sweep.start), velocity, &mover, &pose, Vec3::ZERO, &*shape, options)
            .unwrap()
            .map(|hit| hit.time_of_impact)
    };
    things.iter().filter_map(touch).fold(1.0, f32::min)
}

fn config() -> ProptestConfig {
    ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_hierarchy_finds_what_trying_every_obstacle_finds(things in things(), sweeps in sweeps()) {
        let (whole, baseline) = (builder(&things).build(), builder(&things).build_baseline());
        let singles: Vec<Collision> = things.chunks(1).map(|one| builder(one).build()).collect();
        let mut nearby = Nearby::default();
        for (sweep, filter) in sweeps.iter().flat_map(|sweep| [Filter::SIGHT, Filter::INFECTED_SOLID].map(|filter| (sweep, filter))) {
            let trace = whole.trace(sweep, filter);
            let each: Vec<_> = singles.iter().map(|one| one.trace(sweep, filter)).collect();
            let first = each.iter().min_by(|a, b| a.fraction.total_cmp(&b.fraction));
            prop_assert_eq!(trace.fraction, first.map_or(1.0, |own| own.fraction));
            prop_assert_eq!(trace.hit.map(|hit| hit.normal), first.and_then(|own| own.hit).map(|hit| hit.normal));
            prop_assert_eq!(trace.start_solid, each.iter().any(|own| own.start_solid));
            prop_assert_eq!(trace, baseline.trace(sweep, filter));

            nearby.gather(&whole, sweep.bounds().grown(20.0), sweep.start.z - 8.0, Filter::INFECTED_SOLID.contents);
            prop_assert_eq!(trace, nearby.trace(&whole, sweep, filter));
            prop_assert_eq!(whole.blocker(sweep, 0.99, filter).is_some(), trace.fraction < 0.99);
        }
    }

    #[test]
    fn a_fan_has_the_first_clear_ray_that_single_rays_find(things in things(), sweeps in sweeps(), count in 1..=FAN_RAYS) {
        let (collision, mut suspects) = (builder(&things).build(), Suspects::default());
        for (sweep, spread) in sweeps.iter().flat_map(|sweep| [0.02, 1.0, 8.0].map(|spread| (sweep, spread))) {
            let aside = |number: usize| Vec3::new((number % 4) as f32, (number / 4) as f32, (number % 3) as f32) * spread;
            let rays: Vec<_> = (0..count).map(|number| Sweep::ray(sweep.start + aside(number), sweep.end - aside(number))).collect();
            let alone = rays.iter().position(|ray| collision.trace(ray, Filter::SIGHT).fraction >= 0.99);
            prop_assert_eq!(collision.first_clear(count, |number| rays[number], 0.99, Filter::SIGHT, &mut suspects), alone);
        }
    }

    /// Our stop lies between parry's for a slightly larger and a slightly smaller mover.
    #[test]
    fn rays_and_sweeps_agree_with_parry(things in things(), sweeps in sweeps()) {
        let collision = builder(&things).build();
        for sweep in &sweeps {
            let touches_at = |place: Vec3, margin: f32| {
                let mover = Cuboid::new((sweep.half + margin).max(Vec3::splat(1e-3)));
                let start = Pose::from_translation(place);
                things.iter().map(|(thing, _)| parry_shape(thing)).any(|(pose, shape)| intersection_test(&start, &mover, &pose, &*shape).unwrap())
            };
            let touches = |margin: f32| touches_at(sweep.start, margin);
            if sweep.half != Vec3::ZERO && touches(-0.1) == touches(0.1) {
                prop_assert_eq!(collision.overlap(Aabb::centred(sweep.start, sweep.half), Filter::EVERYTHING).is_some(), touches(0.0));
            }
            if !touches(0.3) {
                let (ours, slack) = (collision.trace(sweep, Filter::EVERYTHING).fraction, 0.05 / sweep.start.distance(sweep.end));
                let shrink = if sweep.half == Vec3::ZERO { 0.0 } else { -0.25 };
                let (early, late) = (parry_fraction(&things, sweep, 0.25), parry_fraction(&things, sweep, shrink));
                prop_assert!(ours <= late + slack, "{ours} is past {late} for {sweep:?}");
                // Parry's cast can miss with a box that holds one it hits with, so its overlap test is a second witness.
                let has_cause = early - slack <= ours || touches_at(sweep.start.lerp(sweep.end, ours), 0.25);
                prop_assert!(has_cause, "{ours} is short of {early} for {sweep:?}");
            }
        }
    }

    /// The engine's rule for one brush, written out side by side with no vectors.
    #[test]
    fn a_brush_clips_by_the_engines_rule(size in point(200.0), angles in point(180.0), sweeps in sweeps()) {
        let placement = Placement::new(Vec3::ZERO, angles);
        let side = |plane| ConvexSide { plane: placement.plane(plane), surface: SurfaceId(0), bevel: false };
        let faces = convex::box_planes(Aabb::centred(Vec3::ZERO, size.abs() + 100.0)).map(side);
        let sides = ConvexSide::bevelled(&faces, &convex::polygons(&faces.map(|own| own.plane)));
        let mut builder = CollisionBuilder::default();
        builder.convex(&sides, Matter { body: Body::Brush(0), contents: Contents::SOLID, traits: Traits::empty() });
        let collision = builder.build();
        for sweep in &sweeps {
            let used = sides.iter().filter(|side| !side.bevel || sweep.half != Vec3::ZERO).map(|side| side.plane);
            let reach = |plane: Plane| plane.distance + plane.normal.abs().dot(sweep.half);
            let heights: Vec<_> = used.map(|plane| [sweep.start, sweep.end].map(|end| plane.normal.dot(end) - reach(plane))).collect();
            let entry = heights.iter().filter(|[s, _]| *s > 0.0).map(|[s, t]| (s - EPSILON) / (s - t)).reduce(f32::max);
            let exit = heights.iter().filter(|[_, t]| *t > 0.0).map(|[s, t]| (s + EPSILON) / (s - t)).reduce(f32::min);
            let expected = match (entry, exit) {
                _ if heights.iter().any(|[s, t]| *s > 0.0 && *t > 0.0) => 1.0,
                (None, None) => 0.0,
                (Some(entry), exit) if entry < exit.unwrap_or(1.0) => entry.max(0.0),
                _ => 1.0,
            };
            prop_assert_eq!(collision.trace(sweep, Filter::SOLID).fraction, expected);
        }
    }
}

fn one_triangle(traits: Traits) -> Collision {
    let mut builder = CollisionBuilder::default();
    let corners = [Vec3::ZERO, Vec3::Y * 128.0, Vec3::X * 128.0];
    builder.triangle(corners, SurfaceId(0), Matter { body: Body::Terrain(0), contents: Contents::SOLID, traits });
    builder.build()
}

#[test]
fn a_displacement_stops_a_box_from_the_front_only() {
    let fall = |collision: &Collision, from: f32, by: f32| {
        let start = Vec3::new(32.0, 32.0, from);
        collision.trace(&Sweep { start, end: start + Vec3::Z * by, half: Vec3::splat(10.0) }, Filter::SOLID)
    };
    let plain = one_triangle(Traits::empty());
    let landing = fall(&plain, 20.0, -20.0);
    assert_eq!((landing.fraction, landing.hit.unwrap().normal), (0.4984375, Vec3::Z));
    assert_eq!(fall(&plain, -20.0, 20.0).hit, None);
    assert_eq!(fall(&plain, 5.0, -20.0).hit, None);
    assert_eq!(fall(&one_triangle(Traits::NO_HULL), 20.0, -20.0).hit, None);
    assert!(fall(&one_triangle(Traits::NO_RAY), 20.0, -20.0).hit.is_some());
}

#[test]
fn a_heap_of_identical_obstacles_does_not_overflow_the_stack() {
    let thing = (Thing::Turned { half: Vec3::splat(8.0), placement: Placement::IDENTITY }, Contents::SOLID);
    let collision = builder(&vec![thing; 5000]).build();
    let trace = collision.ray(Vec3::Z * 100.0, Vec3::ZERO, Filter::SOLID);
    assert_eq!(trace.hit.unwrap().surface, SurfaceId(0));
}
