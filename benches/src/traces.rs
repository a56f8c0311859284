//! Rays and box sweeps. The peers get the same brushes and displacements as triangles.

use crate::{
    peers::{Embree, triangles},
    table::Table,
};
use glam::Vec3;
use mapscope_cash::sites::Sites;
use mapscope_map::{Map, Seed};
use mapscope_world::{Aabb, Filter, Sweep};
use obvhs::{BvhBuildParams, cwbvh::builder::build_cwbvh_from_tris, ray::RayHit, triangle::Triangle};
use parry3d::{
    math::Pose,
    query::{Ray, RayCast, ShapeCastOptions, cast_shapes},
    shape::{Cuboid, TriMesh},
};
use rand::RngExt;

const FILTER: Filter = Filter::SIGHT;

pub fn run(map: &Map, table: &mut Table) {
    let (collision, mut rng) = (&map.world.collision, Seed(1).rng());
    let Some(sites) = Sites::everywhere(map) else { return };
    // A start inside a solid means nothing to a triangle mesh.
    let mut clear_point = |height: f32| loop {
        let point = sites.draw(map, &mut rng).0 + Vec3::Z * height;
        if collision.overlap(Aabb::centred(point, Vec3::splat(11.0)), FILTER).is_none() {
            break point;
        }
    };
    let rays: Vec<_> = (0..200_000).map(|_| Sweep::ray(clear_point(62.0), clear_point(62.0))).collect();
    let starts: Vec<_> = (0..50_000).map(|_| clear_point(16.0)).collect();
    let mut hop = || Vec3::new(rng.random_range(-6.0..6.0), rng.random_range(-6.0..6.0), rng.random_range(-10.0..2.0));
    let sweeps: Vec<_> =
        starts.into_iter().map(|start| Sweep { start, end: start + hop(), half: Vec3::splat(10.0) }).collect();

    let soup = triangles(map, FILTER);
    let embree = Embree::new(&soup);
    let indices = (0..soup.len() as u32).map(|triangle| [0, 1, 2].map(|corner| 3 * triangle + corner)).collect();
    let mesh = TriMesh::new(soup.concat(), indices).expect("a map has triangles");
    let listed: Vec<_> =
        soup.iter().map(|[a, b, c]| Triangle { v0: (*a).into(), v1: (*b).into(), v2: (*c).into() }).collect();
    let tree = build_cwbvh_from_tris(&listed, BvhBuildParams::medium_build(), &mut Default::default());
    let ordered: Vec<_> = tree.primitive_indices.iter().map(|&own| listed[own as usize]).collect();

    let parry_ray = |ray: &Sweep| Ray::new(ray.start, ray.end - ray.start);
    let obvhs_ray = |ray: &Sweep| obvhs::ray::Ray::new(ray.start.into(), (ray.end - ray.start).into(), 0.0, 1.0);
    let parry_hit = |ray: &Sweep| mesh.cast_local_ray(&parry_ray(ray), 1.0, true).unwrap_or(1.0);
    let obvhs_hit = |ray: &Sweep| {
        let mut hit = RayHit::none();
        tree.ray_traverse(obvhs_ray(ray), &mut hit, |ray, id| ordered[id].intersect(ray));
        hit.t.min(1.0)
    };
    let parry_sweep = |sweep: &Sweep| {
        let (start, options) = (Pose::from_translation(sweep.start), ShapeCastOptions::with_max_time_of_impact(1.0));
        let hit = cast_shapes(
            &Pose::IDENTITY,
            Vec3::ZERO,
            &mesh,
            &start,
            sweep.end - sweep.start,
            &Cuboid::new(sweep.half),
            options,
        );
        hit.expect("parry casts boxes at meshes").map_or(1.0, |hit| hit.time_of_impact)
    };
    let (is_clear, fraction) = (
        |ray: &Sweep| collision.is_clear(ray.start, ray.end, FILTER),
        |sweep: &Sweep| collision.trace(sweep, FILTER).fraction,
    );
    let close = |within: f32| move |sweep: &Sweep, a: &f32, b: &f32| sweep.at(*a).distance(sweep.at(*b)) <= within;
    let same = |_: &Sweep, a: &bool, b: &bool| a == b;

    let obvhs_clear = |ray: &Sweep| tree.ray_traverse_miss(obvhs_ray(ray), |ray, id| ordered[id].intersect(ray));
    let parry_clear = |ray: &Sweep| !mesh.intersects_local_ray(&parry_ray(ray), 1.0);
    table.compare(("Sight ray", "Embree"), &rays, is_clear, |ray| embree.is_clear(ray, 1.0), same);
    table.compare(("Sight ray", "obvhs"), &rays, is_clear, obvhs_clear, same);
    table.compare(("Sight ray", "parry"), &rays, is_clear, parry_clear, same);
    table.compare(("Nearest hit of a ray", "Embree"), &rays, fraction, |ray| embree.first_hit(ray), close(4.0));
    table.compare(("Nearest hit of a ray", "obvhs"), &rays, fraction, obvhs_hit, close(4.0));
    table.compare(("Nearest hit of a ray", "parry"), &rays, fraction, parry_hit, close(4.0));
    table.compare(("Short box sweep", "parry"), &sweeps, fraction, parry_sweep, close(0.5));
}
