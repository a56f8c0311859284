use crate::sandbox::Cell;
use glam::Vec3;
use mapscope_nav::AreaId;
use mapscope_world::EntityId;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// What the user has changed about a map.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Edits {
    /// Doors, brushes, triggers and blockers put in their other state.
    pub switched: BTreeSet<EntityId>,
    /// Blocked for every team.
    pub blocked: BTreeSet<AreaId>,
    pub start: Option<Vec3>,
    pub goal: Option<Vec3>,
    /// Sandbox cells changed from wall to floor or back.
    pub flipped_cells: BTreeSet<Cell>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Edit {
    Switch(EntityId),
    ToggleBlocked(AreaId),
    Start(Option<Vec3>),
    Goal(Option<Vec3>),
    Paint { cell: Cell, wall: bool },
    ClearWalls,
}

impl Edits {
    pub fn apply(&mut self, edit: &Edit) {
        fn set<T: Ord>(items: &mut BTreeSet<T>, item: T, present: impl FnOnce(bool) -> bool) {
            if present(items.remove(&item)) {
                items.insert(item);
            }
        }
        match *edit {
            Edit::Switch(entity) => set(&mut self.switched, entity, |was| !was),
            Edit::ToggleBlocked(area) => set(&mut self.blocked, area, |was| !was),
            Edit::Start(point) => self.start = point,
            Edit::Goal(point) => self.goal = point,
            Edit::Paint { cell, wall } => set(&mut self.flipped_cells, cell, |_| wall != cell.starts_as_wall()),
            Edit::ClearWalls => self.flipped_cells = Cell::all().filter(|cell| cell.starts_as_wall()).collect(),
        }
    }

    pub fn is_wall(&self, cell: Cell) -> bool {
        cell.starts_as_wall() != self.flipped_cells.contains(&cell)
    }
}
