use crate::{Area, AreaIndex};
use glam::{IVec2, Vec2};
use mapscope_world::Aabb;

/// Finds the areas near a point, seen from above.
#[derive(Debug, Clone)]
pub(crate) struct Grid {
    origin: Vec2,
    cell_size: f32,
    size: IVec2,
    cells: Vec<Vec<AreaIndex>>,
}

impl Grid {
    pub fn new(areas: &[Area], bounds: Aabb) -> Self {
        let bounds = if bounds.is_empty() { Aabb::new([0.0; 3], [0.0; 3]) } else { bounds };
        // Cells grow until memory is in proportion to the areas, however large or scattered those are.
        let cells_for = |extent: Vec2, cell_size: f32| (extent / cell_size + 1.0).element_product();
        let load = |cell_size| {
            areas.iter().map(|area| cells_for(area.size(), cell_size)).sum::<f32>()
                + cells_for(bounds.size().truncate(), cell_size)
        };
        let mut cell_size = 96.0;
        while load(cell_size) > areas.len() as f32 * 16.0 + 4096.0 {
            cell_size *= 1.5;
        }
        let size = (bounds.size().truncate() / cell_size).as_ivec2() + 1;
        let mut grid = Self { origin: bounds.min.truncate(), cell_size, size, cells: Vec::new() };
        let mut cells = vec![Vec::new(); size.element_product() as usize];
        for (index, area) in (0..).map(AreaIndex).zip(areas) {
            grid.cells_in(area.min, area.max).for_each(|cell| cells[cell].push(index));
        }
        grid.cells = cells;
        grid
    }

    /// Every area that touches the rectangle, among others, and some more than once.
    pub fn near(&self, min: Vec2, max: Vec2) -> impl Iterator<Item = AreaIndex> {
        self.cells_in(min, max).flat_map(|cell| &self.cells[cell]).copied()
    }

    fn cells_in(&self, min: Vec2, max: Vec2) -> impl Iterator<Item = usize> + use<> {
        let cell = |point: Vec2| ((point - self.origin) / self.cell_size).as_ivec2().clamp(IVec2::ZERO, self.size - 1);
        let (first, last, width) = (cell(min), cell(max), self.size.x);
        (first.y..last.y + 1).flat_map(move |y| (first.x..last.x + 1).map(move |x| (y * width + x) as usize))
    }
}
