//! Clicks and drags in the scene.

use crate::inspect::{PlaceInspector, SpawnInspector};
use crate::{SpawnCommand, SpawnDirector, Spawns, WaveRecord, draw::HEAD, infected, survivors};
use bevy::prelude::*;
use mapscope_core::{CurrentMap, MapEditing, Timeline};
use mapscope_map::{Edit, MapKind};
use mapscope_spawn::{Client, Survivor};
use mapscope_viewer::{Gesture, Pointer, Selection};

/// The survivor being dragged, and where the pointer holds them relative to their feet.
#[derive(Resource)]
struct Held {
    client: Client,
    grip: mapscope_viewer::egui::Vec2,
}

pub(crate) fn pointer(world: &mut World, pointer: &Pointer) -> bool {
    let team = survivors(world);
    match pointer.gesture {
        Gesture::DragStart => {
            let handles = team.iter().flat_map(|own| [0.0, 0.4, 1.0].map(|height| (own, own.position + HEAD * height)));
            world.remove_resource::<Held>();
            let Some(survivor) = pointer.nearest(handles, 14.0) else {
                let paints = pointer.modifiers.command && world.resource::<CurrentMap>().kind == MapKind::Sandbox;
                return paints && {
                    stay_put(world, team);
                    mapscope_map_plugin::paint_walls(world, pointer)
                };
            };
            let grip = pointer.lens.project(survivor.position).map(|feet| feet - pointer.at).unwrap_or_default();
            world.insert_resource(Held { client: survivor.client, grip });
            world.issue::<Spawns>(SpawnCommand::Move(survivor.client, survivor.position));
        }
        Gesture::Drag => {
            let Some(&Held { client, grip }) = world.get_resource() else {
                return mapscope_map_plugin::paint_walls(world, pointer);
            };
            let (Some((_, to)), Some(held)) =
                (pointer.shifted(world, grip).floor, team.iter().find(|own| own.client == client))
            else {
                return true;
            };
            let ground = world.resource::<SpawnDirector>().ground().clone();
            let carried = |own: &Survivor| {
                let wanted = own.position + to - held.position;
                let position = ground
                    .map
                    .nav
                    .area_at(wanted + Vec3::Z * 18.0)
                    .map_or(to, |area| ground.map.nav[area].surface_point(wanted.truncate()));
                Survivor { position, along: ground.route.nearest(position), ..*own }
            };
            let whole_team = || SpawnCommand::Team(team.iter().map(carried).collect());
            world.issue_more::<Spawns>(if pointer.modifiers.shift {
                whole_team()
            } else {
                SpawnCommand::Move(client, to)
            });
        }
        Gesture::Click => {
            let live = infected(world);
            let points = world.resource::<WaveRecord>().spawns.iter().map(|spawn| (*spawn, spawn.point));
            if let Some(spawn) =
                pointer.nearest(live.iter().map(|own| (own.spawn, own.position + HEAD)).chain(points), 11.0)
            {
                world.insert_resource(Selection::of(SpawnInspector(spawn)));
            } else if let Some((area, point)) = pointer.floor {
                if pointer.modifiers.command {
                    stay_put(world, team);
                    world.issue::<MapEditing>(Edit::ToggleBlocked(world.resource::<CurrentMap>().nav[area].id));
                }
                world.insert_resource(Selection::of(PlaceInspector { area, point }));
            } else {
                return false;
            }
        }
    }
    true
}

/// A team that nobody has placed stands on the route, and would move with it when the map is edited.
fn stay_put(world: &mut World, team: Vec<Survivor>) {
    if !world.track::<Spawns>().has_commands(world) {
        world.issue::<Spawns>(SpawnCommand::Team(team));
    }
}
