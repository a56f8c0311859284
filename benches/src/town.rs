//! A made-up map of any size: a grid of streets between buildings.

use glam::{IVec2, Vec3};
use mapscope_formats::nav::{Area, AreaId, Dialect, NavFile};

/// The side of a nav area, in units.
const STEP: f32 = 50.0;
/// In areas: a block with its streets, and the street alone.
const BLOCK: i32 = 9;
const STREET: i32 = 3;
const HEIGHT: f32 = 250.0;

/// Each block has 45 areas and 810 triangles.
pub struct Town {
    pub blocks_a_side: i32,
}

impl Town {
    fn side(&self) -> i32 {
        self.blocks_a_side * BLOCK
    }

    fn point(&self, place: IVec2) -> Vec3 {
        ((place - self.side() / 2).as_vec2() * STEP).extend(0.0)
    }

    pub fn nav(&self) -> NavFile {
        let side = self.side();
        let is_street = |place: &IVec2| {
            place.min_element() >= 0 && place.max_element() < side && (place % BLOCK).min_element() < STREET
        };
        let id = |place: IVec2| AreaId((place.y * side + place.x + 1) as u32);
        let area = |place: IVec2| {
            let beside = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| place + step);
            Area {
                id: id(place),
                north_west: self.point(place),
                south_east: self.point(place + 1),
                connections: beside.into_iter().filter(is_street).map(id).collect(),
                ..Area::default()
            }
        };
        NavFile {
            areas: grid(side).filter(is_street).map(area).collect(),
            dialect: Dialect::Left4Dead,
            ..NavFile::default()
        }
    }

    pub fn triangles(&self) -> Vec<[Vec3; 3]> {
        let mut triangles = Vec::new();
        let mut sheet = |corner: Vec3, along: Vec3, across: Vec3| {
            let at = |step: IVec2| corner + (along * step.x as f32 + across * step.y as f32) / BLOCK as f32;
            for step in grid(BLOCK) {
                let [a, b, c, d] = [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y].map(|more| at(step + more));
                triangles.extend([[a, c, b], [a, d, c]]);
            }
        };
        let (pitch, width) = (BLOCK as f32 * STEP, (BLOCK - STREET) as f32 * STEP);
        for block in grid(self.blocks_a_side) {
            sheet(self.point(block * BLOCK), Vec3::X * pitch, Vec3::Y * pitch);
            let mut corner = self.point(block * BLOCK + STREET);
            for along in [Vec3::X, Vec3::Y, Vec3::NEG_X, Vec3::NEG_Y] {
                sheet(corner, along * width, Vec3::Z * HEIGHT);
                corner += along * width;
            }
        }
        triangles
    }
}

fn grid(side: i32) -> impl Iterator<Item = IVec2> {
    (0..side).flat_map(move |y| (0..side).map(move |x| IVec2::new(x, y)))
}
