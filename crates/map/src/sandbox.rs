//! A flat grid to paint walls on, which shows how path distance differs from a straight line.

use crate::{
    Edits, MapKind, MapSource, NavOrigin,
    map::{GivenFlow, Parts},
};
use glam::{IVec2, Vec3};
use mapscope_formats::nav::{Area, AreaId, NavFile};
use mapscope_world::blockout::{Blockout, Shape};

pub const CELL_SIZE: f32 = 50.0;
/// Long enough that the 2200 units added to flow leave most of the progress buckets in use.
const SIZE: IVec2 = IVec2::new(112, 44);
const WALL_HEIGHT: f32 = 125.0;

/// Column and row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Cell(pub i32, pub i32);

impl Cell {
    pub fn at(point: Vec3) -> Option<Self> {
        let cell = (point.truncate() / CELL_SIZE).floor().as_ivec2();
        Some(Self(cell.x, cell.y)).filter(|cell| cell.is_inside())
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..SIZE.y).flat_map(|y| (0..SIZE.x).map(move |x| Self(x, y)))
    }

    /// A few walls to begin with, since nothing can spawn unseen on an open floor.
    pub fn starts_as_wall(self) -> bool {
        let (x, y) = (self.0 % 28, self.1);
        (x == 20 && (5..19).contains(&y))
            || (x == 6 && self.0 > 28 && (25..39).contains(&y))
            || (y == 29 && (13..25).contains(&x))
            || (y == 14 && (8..20).contains(&x))
    }

    fn is_inside(self) -> bool {
        (0..SIZE.x).contains(&self.0) && (0..SIZE.y).contains(&self.1)
    }

    fn id(self) -> AreaId {
        AreaId((self.1 * SIZE.x + self.0 + 1) as u32)
    }

    fn corner(self) -> Vec3 {
        Vec3::new(self.0 as f32, self.1 as f32, 0.0) * CELL_SIZE
    }
}

pub(crate) fn parts(edits: &Edits) -> Parts {
    let open = |cell: Cell| cell.is_inside() && !edits.is_wall(cell);
    let area = |cell @ Cell(x, y): Cell| {
        let around = (-1..=1).flat_map(|dy| (-1..=1).map(move |dx| Cell(x + dx, y + dy)));
        // A diagonal step may not cut a wall's corner.
        let joined =
            around.filter(|&next| next != cell && open(next) && open(Cell(next.0, y)) && open(Cell(x, next.1)));
        let (north_west, south_east) = (cell.corner(), Cell(x + 1, y + 1).corner());
        Area { id: cell.id(), north_west, south_east, connections: joined.map(Cell::id).collect(), ..Area::default() }
    };
    let nav = NavFile { areas: Cell::all().filter(|&cell| open(cell)).map(area).collect(), ..NavFile::default() };
    let by_id = Cell::all().map(|cell| (cell.id(), cell.corner().x)).collect();

    let run_starts = Cell::all().filter(|&Cell(x, y)| !open(Cell(x, y)) && (x == 0 || open(Cell(x - 1, y))));
    let walls = run_starts.map(|start @ Cell(x, y)| {
        let end = (x..SIZE.x).find(|&x| open(Cell(x, y))).unwrap_or(SIZE.x);
        Shape::cuboid("brick/wall", start.corner(), Cell(end, y + 1).corner().with_z(WALL_HEIGHT))
    });
    let floor = Shape::cuboid("concrete/floor", Vec3::Z * -25.0, Cell(SIZE.x, SIZE.y).corner());
    let materials = [("brick/wall".into(), [205, 200, 190]), ("concrete/floor".into(), [70, 74, 82])].into();
    let level =
        Blockout { materials, shapes: [floor].into_iter().chain(walls).collect(), ..Blockout::default() }.build();

    let mut parts = Parts::of_level("sandbox", level, Some(nav));
    parts.report.nav = NavOrigin::Grid;
    let flow = Some(GivenFlow { by_id, max: Cell(SIZE.x - 1, 0).corner().x });
    Parts { kind: MapKind::Sandbox, source: MapSource::Sandbox, flow, ..parts }
}
