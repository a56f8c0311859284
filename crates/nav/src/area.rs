use crate::{AreaId, Attributes, SpawnAttributes};
use glam::{Vec2, Vec3};
use mapscope_world::Aabb;

bitflags::bitflags! {
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub struct Teams: u8 {
        const SURVIVORS = 1;
        const INFECTED = 2;
    }
}

/// A rectangle of floor, with a height at each corner.
#[derive(Debug, Clone)]
pub struct Area {
    pub id: AreaId,
    pub attributes: Attributes,
    pub spawn_attributes: SpawnAttributes,
    pub blocked: Teams,
    /// An index into [`crate::NavMesh::places`].
    pub place: Option<usize>,
    pub centre: Vec3,
    pub min: Vec2,
    pub max: Vec2,
    /// At (min, min), (max, min), (min, max) and (max, max).
    heights: [f32; 4],
}

impl Area {
    pub(crate) fn new(source: &mapscope_formats::nav::Area) -> Self {
        let (north_west, south_east) = (source.north_west, source.south_east);
        Self {
            id: source.id,
            attributes: source.attributes,
            spawn_attributes: source.spawn_attributes,
            blocked: Teams::empty(),
            place: source.place,
            centre: (north_west + south_east) / 2.0,
            min: north_west.min(south_east).truncate(),
            max: north_west.max(south_east).truncate(),
            heights: [north_west.z, source.north_east_z, source.south_west_z, south_east.z],
        }
    }

    pub fn size(&self) -> Vec2 {
        self.max - self.min
    }

    pub fn covers(&self, point: Vec2) -> bool {
        (self.min.cmple(point) & point.cmple(self.max)).all()
    }

    /// The point of the surface over or under `point`, or on the nearest edge.
    pub fn surface_point(&self, point: Vec2) -> Vec3 {
        let point = point.clamp(self.min, self.max);
        let [north_west, north_east, south_west, south_east] = self.heights;
        if self.size().min_element() == 0.0 {
            return point.extend(north_east);
        }
        let share = (point - self.min) / self.size();
        let north = north_west + share.x * (north_east - north_west);
        let south = south_west + share.x * (south_east - south_west);
        point.extend(north + share.y * (south - north))
    }

    /// The middle of the surface, which on a warped area is not quite [`Self::centre`].
    pub fn middle(&self) -> Vec3 {
        self.surface_point(self.centre.truncate())
    }

    /// Anticlockwise from above.
    pub fn corners(&self) -> [Vec3; 4] {
        let (min, max, z) = (self.min, self.max, self.heights);
        [min.extend(z[0]), Vec3::new(max.x, min.y, z[1]), max.extend(z[3]), Vec3::new(min.x, max.y, z[2])]
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.corners())
    }

    /// Where one leaves this area for `next`, and where one arrives.
    pub fn crossing(&self, next: &Area) -> (Vec3, Vec3) {
        let between = (self.min.max(next.min) + self.max.min(next.max)) / 2.0;
        (self.surface_point(between), next.surface_point(between))
    }
}
