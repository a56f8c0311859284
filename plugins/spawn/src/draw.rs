//! Survivors, SI and the search in the scene.

use crate::{Candidate, InfectedState, SpawnDirector, Spawns, SurvivorState, WaveRecord};
use bevy::{platform::collections::HashMap, prelude::*};
use mapscope_core::{CurrentMap, FrameSystems, Layer, LayerId, Layers, Rgb, Subsystem, Swatch};
use mapscope_nav_plugin::{area_mesh, outline_area};
use mapscope_spawn::{Class, Counter, Ground, Inspection, Status};
use mapscope_viewer::{Batches, Look, MeshData, Overlay, SceneMaterial, ShownBy, ViewerApp, linear, theme};

const SURVIVORS: LayerId = LayerId("survivors");
const INFECTED: LayerId = LayerId("infected");
const RINGS: LayerId = LayerId("exclusion rings");
const BAND: LayerId = LayerId("band");
const REFUSED: LayerId = LayerId("refused");
const POINTS: LayerId = LayerId("spawn points");
const UNSPAWNABLE: LayerId = LayerId("unspawnable");
pub(crate) const HEAT: LayerId = LayerId("spawn heat");

/// Where a figure's badge floats.
pub(crate) const HEAD: Vec3 = Vec3::new(0.0, 0.0, 92.0);
const INFECTED_COLOUR: Rgb = [255, 92, 72];
const POOL_COLOUR: Rgb = [60, 255, 170];

const REASONS: [(Rgb, &str); 5] = [
    (theme::ORANGE, "seen"),
    (theme::PINK, "stuck"),
    (theme::BLUE, "too near"),
    ([120, 84, 56], "behind"),
    (theme::GREY, "other"),
];

pub(crate) fn reason_colour(counter: Counter) -> Rgb {
    REASONS[match counter {
        Counter::Visibility => 0,
        Counter::Stuck => 1,
        Counter::Distance | Counter::Separation => 2,
        Counter::BehindFlow | Counter::BehindBudget => 3,
        _ => 4,
    }]
    .0
}

pub(crate) fn initial(class: Class) -> &'static str {
    ["Sm", "B", "H", "Sp", "J", "C"][class as usize]
}

pub(crate) fn plugin(app: &mut App) {
    let layer = |id, label, swatch, help| Layer::of_tool(Spawns::NAME, id, label, swatch, help);
    let keys = |keys: &[(Rgb, &str)]| Swatch::Keys(keys.iter().map(|&(colour, name)| (colour, name.into())).collect());
    app.add_layers([
        layer(
            SURVIVORS,
            "Survivors",
            Swatch::Colour(theme::numbered(1)),
            "Drag one to move it, or with Shift the whole team",
        ),
        layer(INFECTED, "Special infected", Swatch::Colour(INFECTED_COLOUR), "Hollow while a wall hides it from you"),
        layer(
            POINTS,
            "Spawn points, to owner",
            Swatch::Colour(theme::TEXT),
            "Where this wave's SI were placed, with a line to the survivor each was judged against",
        ),
        layer(RINGS, "Exclusion rings", Swatch::Colour(theme::SKY), "Nothing spawns this near a survivor's eye"),
        layer(
            BAND,
            "Current band",
            keys(&[(theme::WHITE, "not yet read"), (POOL_COLOUR, "in the pool")]),
            "The areas in the ring of path distance being searched",
        ),
        layer(
            REFUSED,
            "Refused this wave",
            keys(&REASONS),
            "Areas that a filter turned down; click one for the reason",
        ),
        layer(
            UNSPAWNABLE,
            "Unspawnable areas",
            Swatch::Colour(theme::RED),
            "Safe rooms, rescue closets and the rescue vehicle",
        )
        .off(),
        layer(HEAT, "Spawns over the route", Swatch::Colour(theme::ORANGE), "Where the route sweep placed SI"),
    ])
    .add_overlay(paint)
    .add_systems(
        Update,
        (dress, follow, draw_search, draw_unspawnable.run_if(resource_changed::<CurrentMap>))
            .chain()
            .in_set(FrameSystems::Draw),
    );
}

type Figure = (Mesh3d, MeshMaterial3d<SceneMaterial>);

fn dress(
    survivors: Query<(Entity, &SurvivorState), Without<Mesh3d>>,
    infected: Query<Entity, (With<InfectedState>, Without<Mesh3d>)>,
    mut figures: Local<HashMap<Rgb, Figure>>,
    mut batches: Batches,
    mut commands: Commands,
) {
    const OUTLINE: [(f32, f32); 9] = [
        (0.0, 15.0),
        (6.0, 15.0),
        (10.0, 10.0),
        (42.0, 14.0),
        (52.0, 5.0),
        (57.0, 9.0),
        (64.0, 9.5),
        (70.0, 6.0),
        (72.0, 0.0),
    ];
    let survivors = survivors.iter().map(|(entity, own)| (entity, SURVIVORS, theme::numbered(own.client.0)));
    for (entity, layer, colour) in survivors.chain(infected.iter().map(|entity| (entity, INFECTED, INFECTED_COLOUR))) {
        let figure = figures.entry(colour).or_insert_with(|| {
            let mut mesh = MeshData::default();
            mesh.turned(Vec3::ZERO, &OUTLINE, linear(colour, 1.0));
            batches.parts(&Look::solid(), mesh)
        });
        commands.entity(entity).insert((figure.clone(), ShownBy(layer)));
    }
}

fn follow(mut figures: Query<(&mut Transform, AnyOf<(&SurvivorState, &InfectedState)>)>) {
    for (mut transform, (survivor, infected)) in &mut figures {
        let lying = survivor.is_some_and(|own| !own.status.is_mobile());
        let position = survivor.map(|own| own.position).or(infected.map(|own| own.position)).unwrap_or_default();
        transform.set_if_neq(Transform::from_translation(position).with_rotation(Quat::from_rotation_y(if lying {
            1.45
        } else {
            0.0
        })));
    }
}

fn draw_search(map: Res<CurrentMap>, record: Res<WaveRecord>, candidates: Query<Ref<Candidate>>, mut batches: Batches) {
    if !record.is_changed() && !candidates.iter().any(|own| own.is_changed()) {
        return;
    }
    let mut band = map.nav.per_area(|_| None);
    for candidate in &candidates {
        band[candidate.row.area] = match candidate.inspection.map(|own| own.verdict) {
            None => Some(linear(theme::WHITE, 0.7)),
            Some(verdict) => verdict.ok().map(|_| linear(POOL_COLOUR, 0.9)),
        };
    }
    let refusal = |area| record.inspected.get(&area)?.verdict.err().filter(|_| band[area].is_none());
    batches
        .set(REFUSED, area_mesh(&map.nav, 4.0, |area, _| Some(linear(reason_colour(refusal(area)?.counter()), 0.85))));
    batches.set(BAND, area_mesh(&map.nav, 4.5, |area, _| band[area]));
}

fn draw_unspawnable(map: Res<CurrentMap>, mut layers: ResMut<Layers>, mut batches: Batches) {
    let never = |area: &mapscope_nav::Area| area.spawn_attributes.intersects(Ground::NEVER_SPAWNS);
    Layers::set_count(&mut layers, UNSPAWNABLE, map.nav.areas().filter(|(_, area)| never(area)).count());
    batches.set(UNSPAWNABLE, area_mesh(&map.nav, 5.0, |_, area| never(area).then(|| linear(theme::RED, 0.75))));
}

fn paint(overlay: &Overlay, world: &mut World) {
    let (survivors, infected) = (crate::survivors(world), crate::infected(world));
    let (layers, director, record) =
        (world.resource::<Layers>(), world.resource::<SpawnDirector>(), world.resource::<WaveRecord>());
    let map = &director.ground().map;
    let badge_size = |point| (overlay.lens.scale_at(point) * 30.0).clamp(6.5, 10.0);
    for survivor in survivors.iter().filter(|own| own.status.is_living() && layers.is_shown(RINGS)) {
        let colour = theme::paint(theme::numbered(survivor.client.0)).gamma_multiply(0.75);
        overlay.ring(survivor.position + Vec3::Z * 4.0, director.settings().exclusion(), 1.2, colour);
    }
    for spawn in record.spawns.iter().filter(|_| layers.is_shown(POINTS)) {
        let (colour, newest) = (theme::numbered(spawn.owner.0), Some(spawn) == record.spawns.last());
        if let Some(owner) = survivors.iter().find(|own| own.client == spawn.owner) {
            overlay.path(&[spawn.point, owner.position + Vec3::Z * 36.0], if newest { 2.0 } else { 1.0 }, colour);
        }
        overlay.dot(spawn.point, 4.0, colour);
    }
    if let Some((search, latest)) =
        director.search_state().zip(record.latest).filter(|(search, _)| search.in_progress && layers.is_shown(BAND))
    {
        let Inspection { row, point, verdict } = latest;
        let point = point.unwrap_or(map.nav[row.area].middle());
        search.best.into_iter().for_each(|(best, score)| {
            overlay.label(best, -22.0, format!("best so far: {:.0}", score.total), POOL_COLOUR)
        });
        outline_area(overlay, &map.nav[row.area], theme::YELLOW);
        overlay.dot(point, 4.0, theme::YELLOW);
        let text =
            verdict.map_or_else(|refusal| refusal.describe(&map.world), |score| format!("scores {:.0}", score.total));
        overlay.label(point, 14.0, format!("{}? {text}", search.class), theme::YELLOW);
    }
    for own in infected.iter().filter(|_| layers.is_shown(INFECTED)) {
        overlay.badge(own.position + HEAD, initial(own.class()), badge_size(own.position) + 1.0, INFECTED_COLOUR);
    }
    for survivor in survivors.iter().filter(|_| layers.is_shown(SURVIVORS)) {
        let colour = if survivor.status == Status::Alive { theme::numbered(survivor.client.0) } else { theme::GREY };
        overlay.path(&[survivor.eye(), survivor.eye() + survivor.view.forward() * 56.0], 2.0, colour);
        overlay.badge(survivor.position + HEAD, survivor.client, badge_size(survivor.position), colour);
    }
}
