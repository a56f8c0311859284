//! A clicked cell, and why it stands as it does.

use crate::{Capture, Mapping};
use bevy::prelude::*;
use mapscope_core::{Layers, Subsystem};
use mapscope_coverage::{Cell, CellId, Coverage, Facing, Voxel};
use mapscope_viewer::{Inspect, Overlay, Pointer, Selection, egui::Ui, theme, widgets};
use mapscope_world::Aabb;

struct CellInspector(Cell);

pub(crate) fn pick(world: &mut World, pointer: &Pointer) -> Option<Selection> {
    let on_floor = || pointer.floor.map(|(_, point)| (point, Vec3::Z));
    let (point, normal) = pointer.surface.map(|(point, hit)| (point, hit.normal)).or_else(on_floor)?;
    let voxel = Voxel::at(point + normal, world.resource::<Capture>().settings.voxel);
    let clicked = CellInspector(Cell { voxel, facing: Facing::of(normal) });
    (world.resource::<Layers>().tool == Mapping::NAME && clicked.find(world).is_some()).then(|| Selection::of(clicked))
}

impl CellInspector {
    fn find<'a>(&self, world: &'a World) -> Option<(&'a Coverage, CellId)> {
        let coverage = world.resource::<Capture>().session()?.coverage()?;
        let surface = &coverage.atlas.surface;
        Some((coverage, surface.in_voxel(self.0.voxel).find(|&id| surface.cell(id) == self.0)?))
    }
}

impl Inspect for CellInspector {
    fn panel(&self, ui: &mut Ui, world: &mut World) {
        let Some((coverage, id)) = self.find(world) else {
            widgets::hint(ui, "This session has no such cell.");
            return;
        };
        let (seen, attainable) = (coverage.seen(id), coverage.atlas.target.angles(id));
        ui.strong(format!("A cell that faces {}", format!("{:?}", self.0.facing).to_lowercase()));
        widgets::fact(ui, "Voxel", self.0.voxel.0);
        widgets::fact(ui, "Views", seen.count);
        widgets::fact(ui, "Angles", seen.angles);
        widgets::fact(ui, "Angles possible on foot", attainable);
        widgets::hint(
            ui,
            match (attainable, seen.angles) {
                (0, _) => "No walkable place can see it, so it does not count towards the bars.",
                (_, 0) => "It has not been seen yet.",
                _ if coverage.is_frontier(id) => {
                    "It is on the frontier: the cells marked beside it have not been seen yet."
                }
                (possible, angles) if angles < possible => "A view from another side would add an angle.",
                _ => "It has all the angles that it can get.",
            },
        );
    }

    fn overlay(&self, overlay: &Overlay, world: &mut World) {
        let size = world.resource::<Capture>().settings.voxel;
        overlay.wire_box(Aabb::centred(self.0.voxel.centre(size), Vec3::splat(size / 2.0)), 1.5, theme::WHITE);
        let Some((coverage, id)) = self.find(world).filter(|(coverage, id)| coverage.is_frontier(*id)) else { return };
        for unseen in coverage.unseen_beside(id).map(|other| coverage.atlas.surface.sample(other)) {
            overlay.path(&[unseen.point, unseen.point + unseen.normal * size / 2.0], 2.0, theme::YELLOW);
            overlay.dot(unseen.point, 4.0, theme::YELLOW);
        }
    }
}
