use crate::{NavField, inspect};
use bevy::prelude::*;
use mapscope_core::{CurrentMap, FrameSystems, Layer, LayerId, Layers, MapEditing, Subsystem, Swatch};
use mapscope_nav::{Area, AreaIndex, NavMesh, Teams, waypoints};
use mapscope_viewer::{Batches, Look, MeshData, Overlay, ViewerApp, linear, theme};

pub(crate) const AREAS: LayerId = LayerId("nav areas");
pub const FLOW: LayerId = LayerId("nav flow");
pub const DISTANCE: LayerId = LayerId("nav distance");
pub const OWNER: LayerId = LayerId("nav owner");
const LINKS: LayerId = LayerId("nav links");
const LADDERS: LayerId = LayerId("nav ladders");
const ROUTE: LayerId = LayerId("route");
const CUT_OFF: LayerId = LayerId("cut off");
const BLOCKED: LayerId = LayerId("blocked");

/// The end of the distance scale, which is as far as any class spawns.
const FAR: f32 = 3000.0;

pub fn drawing(app: &mut App) {
    let layer = |id, label, swatch, help| Layer::new(id, label, "Nav", swatch, help).off();
    let ramp = |stops, low: &str, high: &str| Swatch::Ramp(stops, [low.into(), high.into()]);
    let two_ways = Swatch::Keys(vec![(theme::TEXT, "both ways".into()), (theme::ORANGE, "one way".into())]);
    app.add_layers([
        layer(AREAS, "Nav areas", Swatch::Colour(theme::SKY), "Where the game knows that one can walk").one_of("nav"),
        layer(FLOW, "Areas by flow", ramp(theme::VIRIDIS, "start", "goal"), "How far along the route each area lies")
            .one_of("nav"),
        layer(
            DISTANCE,
            "Areas by distance",
            ramp(theme::NEAR_TO_FAR, "0", "3000 units of path"),
            "The way to the nearest survivor",
        )
        .one_of("nav")
        .on_only_in(&["Spawns"]),
        layer(OWNER, "Areas by owner", Swatch::Keys(Vec::new()), "Which survivor is nearest along the nav")
            .one_of("nav"),
        layer(LINKS, "Links", two_ways, "Connections between areas"),
        layer(LADDERS, "Ladders", Swatch::Colour(theme::YELLOW), "The nav's ladders"),
        layer(ROUTE, "Route", Swatch::Colour(theme::TEXT), "The survivors' way from the start to the goal")
            .on_only_in(&["Spawns"]),
        layer(
            CUT_OFF,
            "Cut off from the start",
            Swatch::Colour(theme::PINK),
            "Areas that no link leads to from the start; they have no flow",
        ),
        layer(BLOCKED, "Blocked", Swatch::Colour(theme::RED), "By a nav blocker, or by you")
            .on_only_in(&["Map", "Spawns"]),
    ])
    .add_overlay(paint_route)
    .add_picker(10, inspect::pick)
    .add_section(MapEditing::NAME, inspect::route_section)
    .add_systems(Update, (draw_mesh.run_if(resource_changed::<CurrentMap>), draw_field).in_set(FrameSystems::Draw));
}

/// The areas that `colour` gives a colour, `lift` units off the floor, with a gap between neighbours.
pub fn area_mesh(nav: &NavMesh, lift: f32, colour: impl Fn(AreaIndex, &Area) -> Option<Vec4>) -> [(Look, MeshData); 1] {
    let mut mesh = MeshData::default();
    for (area, colour) in nav.areas().filter_map(|(index, area)| Some((area, colour(index, area)?))) {
        let inset = |corner: Vec3| corner + ((area.centre - corner).truncate().signum() * 1.5).extend(lift);
        mesh.polygon(&area.corners().map(inset), colour);
    }
    [(Look { rank: lift, ..Look::overlay() }, mesh)]
}

pub fn outline_area(overlay: &Overlay, area: &Area, colour: mapscope_core::Rgb) {
    overlay.outline(&area.corners().map(|corner| corner + Vec3::Z * 4.0), 2.0, colour);
}

/// The route as a line.
#[derive(Resource)]
struct RouteLine(Vec<Vec3>);

fn draw_mesh(map: Res<CurrentMap>, mut layers: ResMut<Layers>, mut batches: Batches, mut commands: Commands) {
    let (nav, flow) = (&map.nav, &map.flow);
    batches.set(AREAS, area_mesh(nav, 3.0, |_, _| Some(linear(theme::SKY, 0.4))));
    let by_flow = |own: f32| linear(theme::sample(theme::VIRIDIS, flow.percent(own) / 100.0), 0.8);
    batches.set(FLOW, area_mesh(nav, 3.0, |area, _| Some(flow.raw[area].map_or(linear(theme::GREY, 0.3), by_flow))));
    batches.set(CUT_OFF, area_mesh(nav, 4.0, |area, _| flow.raw[area].is_none().then(|| linear(theme::PINK, 0.8))));
    let blocked = |area: &Area| {
        (!area.blocked.is_empty()).then(|| if area.blocked.contains(Teams::INFECTED) { 0.85 } else { 0.4 })
    };
    batches.set(BLOCKED, area_mesh(nav, 4.0, |_, area| Some(linear(theme::RED, blocked(area)?))));

    let (mut links, mut ladders, lift) = (MeshData::default(), MeshData::default(), Vec3::Z * 6.0);
    for (from, link) in nav.indices().flat_map(|from| nav.links_from(from).iter().map(move |link| (from, link))) {
        let colour = if nav.is_linked(link.area, from) { linear(theme::TEXT, 0.3) } else { linear(theme::ORANGE, 1.0) };
        links.line(nav[from].middle() + lift, nav[link.area].middle() + lift, colour);
    }
    for ladder in &nav.ladders {
        let bounds = mapscope_world::Aabb::new(ladder.bottom, ladder.top).grown(6.0);
        ladders.cuboid(bounds, &mapscope_world::Placement::IDENTITY, linear(theme::YELLOW, 1.0));
    }
    batches.set(LINKS, [(Look::overlay(), links)]);
    batches.set(LADDERS, [(Look::solid(), ladders)]);
    commands.insert_resource(RouteLine(waypoints(nav, &flow.route).into_iter().map(|point| point + lift).collect()));

    let blocked = nav.areas().filter(|(_, area)| !area.blocked.is_empty()).count();
    for (id, count) in [
        (AREAS, nav.len()),
        (LINKS, nav.link_count()),
        (LADDERS, nav.ladders.len()),
        (CUT_OFF, flow.cut_off(nav).count()),
        (BLOCKED, blocked),
    ] {
        Layers::set_count(&mut layers, id, count);
    }
    Layers::set_swatch(
        &mut layers,
        FLOW,
        Swatch::Ramp(theme::VIRIDIS, ["start".into(), format!("goal, {:.0} units", flow.max)]),
    );
}

fn draw_field(map: Res<CurrentMap>, field: Res<NavField>, mut layers: ResMut<Layers>, mut batches: Batches) {
    if !field.is_changed() && !layers.is_changed() {
        return;
    }
    let reach = |area| field.field.as_ref()?.get(area);
    let reached = map.nav.indices().filter_map(reach).count();
    [DISTANCE, OWNER].into_iter().for_each(|id| Layers::set_count(&mut layers, id, reached));
    let keys = field.sources.iter().map(|source| (theme::numbered(source.owner), source.owner.to_string()));
    Layers::set_swatch(&mut layers, OWNER, Swatch::Keys(keys.collect()));
    // Only the one on show is built, since this runs all through a drag.
    if layers.is_shown(DISTANCE) {
        let colour = |distance: f32| linear(theme::sample(theme::NEAR_TO_FAR, distance / FAR), 0.5);
        batches.set(DISTANCE, area_mesh(&map.nav, 3.0, |area, _| Some(colour(reach(area)?.distance))));
    } else if layers.is_shown(OWNER) {
        batches.set(OWNER, area_mesh(&map.nav, 3.0, |area, _| Some(linear(theme::numbered(reach(area)?.owner), 0.55))));
    }
}

fn paint_route(overlay: &Overlay, world: &mut World) {
    let Some(RouteLine(points)) = world.get_resource().filter(|_| world.resource::<Layers>().is_shown(ROUTE)) else {
        return;
    };
    for pair in points.windows(2) {
        let hidden = overlay.is_cut_away(pair[0]) || overlay.is_hidden(pair[0].midpoint(pair[1]) + Vec3::Z * 8.0);
        overlay.line(pair[0], pair[1], 1.5, theme::paint(theme::TEXT).gamma_multiply(if hidden { 0.25 } else { 0.8 }));
    }
    for (point, name) in [(points.first(), "Start"), (points.last(), "Goal")] {
        point.into_iter().for_each(|&point| overlay.label(point, 4.0, name, theme::TEXT));
    }
}
