use crate::{Aabb, Plane, convex::box_planes};
use glam::{Vec2, Vec3};
use serde::Deserialize;

/// A direction on the map, with north as +y.
#[derive(Debug, Clone, Copy, Deserialize)]
pub enum Compass {
    East,
    North,
    West,
    South,
}

impl Compass {
    fn vector(self) -> Vec3 {
        [Vec3::X, Vec3::Y, Vec3::NEG_X, Vec3::NEG_Y][self as usize]
    }
}

/// Each begins with its material and two opposite corners.
#[derive(Debug, Clone, Deserialize)]
pub enum Shape {
    Box(String, Vec3, Vec3),
    /// A box with other boxes taken out of it: a room with its doors and windows.
    Carved(String, Vec3, Vec3, Vec<(Vec3, Vec3)>),
    /// A wedge that rises towards a direction.
    Ramp(String, Vec3, Vec3, Compass),
    /// Steps that rise towards a direction.
    Stairs(String, Vec3, Vec3, Compass),
    /// An eight-sided column whose top is this share of its base: 1 is a drum and 0 a spire.
    Column(String, Vec3, Vec3, f32),
    /// A displacement through these heights, in rows from south to north. The corners' own heights are not used.
    Ground(String, Vec3, Vec3, Vec<Vec<f32>>),
    /// This many copies of the shapes, each moved on by an offset.
    Row(u32, Vec3, Vec<Shape>),
    /// A copy of the shapes at each offset.
    At(Vec<Vec3>, Vec<Shape>),
}

pub(super) enum Part<'a> {
    Solid { planes: Vec<Plane>, material: &'a str },
    Ground { rows: Vec<Vec<Vec3>>, material: &'a str },
}

impl Shape {
    pub fn cuboid(material: &str, a: impl Into<Vec3>, b: impl Into<Vec3>) -> Self {
        Self::Box(material.into(), a.into(), b.into())
    }

    pub(super) fn parts(&self) -> Vec<Part<'_>> {
        let solid = |planes, material| Part::Solid { planes, material };
        let cuboids =
            |boxes: Vec<Aabb>, material| boxes.into_iter().map(move |own| solid(box_planes(own).to_vec(), material));
        match self {
            Self::Box(material, a, b) => cuboids(vec![Aabb::new(*a, *b)], material).collect(),
            Self::Carved(material, a, b, holes) => {
                let carve = |boxes: Vec<Aabb>, &(a, b): &(Vec3, Vec3)| {
                    boxes.into_iter().flat_map(|own| subtract(own, Aabb::new(a, b))).collect()
                };
                cuboids(holes.iter().fold(vec![Aabb::new(*a, *b)], carve), material).collect()
            }
            Self::Ramp(material, a, b, towards) => vec![solid(ramp(Aabb::new(*a, *b), towards.vector()), material)],
            Self::Stairs(material, a, b, towards) => {
                cuboids(stairs(Aabb::new(*a, *b), towards.vector()), material).collect()
            }
            Self::Column(material, a, b, taper) => vec![solid(column(Aabb::new(*a, *b), *taper), material)],
            Self::Ground(material, a, b, heights) => {
                vec![Part::Ground { rows: ground(Aabb::new(*a, *b), heights), material }]
            }
            Self::Row(count, step, shapes) => copies((0..*count).map(|copy| *step * copy as f32), shapes),
            Self::At(offsets, shapes) => copies(offsets.iter().copied(), shapes),
        }
    }
}

fn copies(offsets: impl Iterator<Item = Vec3>, shapes: &[Shape]) -> Vec<Part<'_>> {
    let moved = |offset: Vec3| {
        shapes.iter().flat_map(Shape::parts).map(move |mut part| {
            match &mut part {
                Part::Solid { planes, .. } => {
                    planes.iter_mut().for_each(|plane| plane.distance += plane.normal.dot(offset))
                }
                Part::Ground { rows, .. } => rows.iter_mut().flatten().for_each(|point| *point += offset),
            }
            part
        })
    };
    offsets.flat_map(moved).collect()
}

/// What is left of `solid` around `hole`, as boxes that do not overlap.
fn subtract(mut solid: Aabb, hole: Aabb) -> Vec<Aabb> {
    if solid.intersection(hole).size().min_element() <= 0.0 {
        return vec![solid];
    }
    let mut pieces = Vec::new();
    for axis in [2, 1, 0] {
        if hole.min[axis] > solid.min[axis] {
            let mut below = solid;
            (below.max[axis], solid.min[axis]) = (hole.min[axis], hole.min[axis]);
            pieces.push(below);
        }
        if hole.max[axis] < solid.max[axis] {
            let mut above = solid;
            (above.min[axis], solid.max[axis]) = (hole.max[axis], hole.max[axis]);
            pieces.push(above);
        }
    }
    pieces
}

fn ramp(bounds: Aabb, towards: Vec3) -> Vec<Plane> {
    let size = bounds.size();
    let normal = (Vec3::Z * size.dot(towards.abs()) - towards * size.z).normalize();
    let sides = box_planes(bounds).into_iter().filter(|plane| plane.normal != Vec3::Z && plane.normal != -towards);
    sides.chain([Plane::through(bounds.centre(), normal)]).collect()
}

fn stairs(bounds: Aabb, towards: Vec3) -> Vec<Aabb> {
    const RISE: f32 = 12.5;
    let count = (bounds.size().z / RISE).ceil().max(1.0);
    let tread = towards * bounds.size() / count;
    let first = bounds.intersection(bounds.moved(-tread * (count - 1.0)));
    let step = |index: f32| {
        let own = first.moved(tread * index);
        Aabb { min: own.min, max: own.max.with_z(bounds.min.z + bounds.size().z * (index + 1.0) / count) }
    };
    (0..count as u32).map(|index| step(index as f32)).collect()
}

fn column(bounds: Aabb, taper: f32) -> Vec<Plane> {
    let (base, size) = (bounds.centre().with_z(bounds.min.z), bounds.size());
    let radius = size.x.min(size.y) / 2.0;
    let side = |eighth: u8| {
        let out = crate::ViewAngles { pitch: 0.0, yaw: f32::from(eighth) * 45.0 }.forward();
        Plane::through(base + out * radius, (out * size.z + Vec3::Z * radius * (1.0 - taper)).normalize())
    };
    (0..8).map(side).chain(box_planes(bounds).into_iter().skip(4)).collect()
}

/// A fine grid eased through a coarse one.
fn ground(bounds: Aabb, heights: &[Vec<f32>]) -> Vec<Vec<Vec3>> {
    const SPACING: f32 = 25.0;
    let cells = (bounds.size().truncate() / SPACING).ceil().max(Vec2::ONE);
    let coarse = Vec2::new(heights.first().map_or(1, Vec::len) as f32, heights.len() as f32) - 1.0;
    let height = |at: Vec2| heights.get(at.y as usize).and_then(|row| row.get(at.x as usize)).copied().unwrap_or(0.0);
    let point = |share: Vec2| {
        let at = share * coarse;
        let (low, ease) = (at.floor(), at.fract().map(|t| t * t * (3.0 - 2.0 * t)));
        let row = |start: Vec2| height(start) + (height(start + Vec2::X) - height(start)) * ease.x;
        (bounds.min.truncate() + share * bounds.size().truncate())
            .extend(row(low) + (row(low + Vec2::Y) - row(low)) * ease.y)
    };
    let row = |y: u32| (0..=cells.x as u32).map(|x| point(Vec2::new(x as f32, y as f32) / cells)).collect();
    (0..=cells.y as u32).map(row).collect()
}
