//! Straight distance, path distance and line of sight between two clicks.

use bevy::prelude::*;
use mapscope_core::{CurrentMap, Layers, MapEditing, Subsystem};
use mapscope_map::Map;
use mapscope_nav::{Field, FieldSource, waypoints};
use mapscope_viewer::{
    Gesture, Overlay, Pointer,
    egui::{Button, Ui},
    theme,
    widgets::{self, fact},
};
use mapscope_world::Filter;

const EYE: Vec3 = Vec3::new(0.0, 0.0, 64.0);

#[derive(Resource, Default)]
pub(crate) struct Ruler {
    active: bool,
    ends: Vec<Vec3>,
    /// The game's distance from the first end to the second, and the way there.
    path: Option<(f32, Vec<Vec3>)>,
}

pub(crate) fn click(world: &mut World, pointer: &Pointer) -> bool {
    let map = world.resource::<CurrentMap>().0.clone();
    let mut ruler = world.resource_mut::<Ruler>();
    let Some(point) = pointer.point().filter(|_| ruler.active && pointer.gesture == Gesture::Click) else {
        return false;
    };
    if ruler.ends.len() == 2 {
        ruler.ends.clear();
    }
    ruler.ends.push(point);
    ruler.path = path(&map, ruler.ends[0], point).filter(|_| ruler.ends.len() == 2);
    true
}

fn path(map: &Map, from: Vec3, to: Vec3) -> Option<(f32, Vec<Vec3>)> {
    let (start, area) = (map.nav.area_at(from)?, map.nav.area_at(to)?);
    let field = Field::new(&map.nav, &[FieldSource { area, owner: 0 }], f32::INFINITY);
    let (distance, mut way) = (field.get(start)?.distance, waypoints(&map.nav, &field.path(start).collect::<Vec<_>>()));
    way.pop();
    way.splice(..way.len().min(1), [from]);
    way.push(to);
    Some((distance, way))
}

pub(crate) fn panel(ui: &mut Ui, world: &mut World) {
    let map = world.resource::<CurrentMap>().0.clone();
    let mut ruler = world.resource_mut::<Ruler>();
    if ui.add(Button::new("Measure").selected(ruler.active)).clicked() {
        *ruler = Ruler { active: !ruler.active, ..default() };
    }
    if let [from, to] = ruler.ends[..] {
        fact(ui, "Straight", format!("{:.0} units", from.distance(to)));
        let walked = |way: &[Vec3]| way.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f32>();
        let units = |length: Option<f32>| length.map_or("no path".into(), |length| format!("{length:.0} units"));
        fact(ui, "Along the nav", units(ruler.path.as_ref().map(|(_, way)| walked(way))))
            .on_hover_text("The line that is drawn. The nav runs through doors, open or closed");
        fact(ui, "As the game counts", units(ruler.path.as_ref().map(|&(distance, _)| distance)))
            .on_hover_text("From the centre of one area to that of the next");
        let blocker = map.world.collision.ray(from + EYE, to + EYE, Filter::SIGHT).hit;
        let clear = if map.world.level.has_geometry() { "clear" } else { "unknown without the map" };
        let blocked = blocker.map(|hit| format!("blocked by {}", map.world.describe_obstacle(hit.obstacle)));
        fact(ui, "Sight at eye height", blocked.unwrap_or(clear.into()));
    } else if ruler.active {
        widgets::hint(ui, "Click two points in the scene.");
    }
}

pub(crate) fn paint(overlay: &Overlay, world: &mut World) {
    if world.resource_ref::<mapscope_core::MapOpened>().is_changed() {
        world.insert_resource(Ruler::default());
    } else if let [from, to] = world.resource::<Ruler>().ends[..]
        && world.resource_ref::<CurrentMap>().is_changed()
    {
        world.resource_mut::<Ruler>().path = path(world.resource::<CurrentMap>(), from, to);
    }
    let ruler = world.resource::<Ruler>();
    if world.resource::<Layers>().tool == MapEditing::NAME {
        ruler.path.iter().for_each(|(_, points)| overlay.path(points, 2.0, theme::SKY));
        overlay.path(&ruler.ends, 2.0, theme::YELLOW);
        ruler.ends.iter().for_each(|&end| overlay.dot(end, 4.0, theme::YELLOW));
        if let [from, to] = ruler.ends[..] {
            overlay.label(from.midpoint(to), 6.0, format!("{:.0}", from.distance(to)), theme::YELLOW);
        }
    }
}
