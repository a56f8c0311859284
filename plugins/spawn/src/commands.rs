//! What the user can do to a round.

use crate::{Candidate, InfectedState, SearchLog, SpawnDirector, SurvivorState, WaveRecord, infected, step, survivors};
use bevy::prelude::*;
use mapscope_core::{CurrentMap, SceneSeed, Subsystem, ToolName, despawn_all};
use mapscope_formats::is_sane;
use mapscope_spawn::{
    Class, Client, Cvar, Director, Ground, MAX_SURVIVORS, Settings, Situation, Status, Survivor, Tick,
};
use serde::{Deserialize, Serialize};
use std::{sync::Arc, time::Duration};

/// Where on the route the team stands until it is moved, in per cent of the flow.
pub const DEFAULT_PROGRESS: f32 = 25.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum SpawnCommand {
    Team(Vec<Survivor>),
    Move(Client, Vec3),
    /// To a yaw, in degrees.
    Turn(Client, f32),
    SetStatus(Client, Status),
    Walk(bool),
    RunWaves(bool),
    Request(Class),
    /// Every cvar that is not at its default.
    Settings(Vec<(String, String)>),
    /// Takes the search on by one row, within the present tick.
    InspectOne,
}

pub struct Spawns;

impl Subsystem for Spawns {
    const NAME: ToolName = "Spawns";
    const STEP: Duration = Duration::from_nanos(1_000_000_000 / Tick::PER_SECOND as u64);
    type Command = SpawnCommand;

    fn reset(world: &mut World) {
        let (map, settings) = (world.resource::<CurrentMap>(), Settings::default());
        let kept = world.get_resource::<SpawnDirector>().map(|director| director.ground().clone());
        let ground = kept.filter(|ground| Arc::ptr_eq(&ground.map.flow, &map.flow));
        let ground = ground.unwrap_or_else(|| Arc::new(Ground::new(map.0.clone(), &settings)));
        let team = ground.route.team(map, DEFAULT_PROGRESS, Situation::Together);
        let mut director = Director::new(ground, settings, world.resource::<SceneSeed>().0);
        director.recording = true;
        world.insert_resource(SpawnDirector(director));
        world.insert_resource(SearchLog::default());
        world.insert_resource(WaveRecord::default());
        despawn_all::<InfectedState>(world);
        despawn_all::<Candidate>(world);
        Self::apply(world, &SpawnCommand::Team(team));
    }

    fn apply(world: &mut World, command: &SpawnCommand) {
        match *command {
            SpawnCommand::InspectOne => return step::inspect_one(world),
            SpawnCommand::Team(ref team) => {
                despawn_all::<SurvivorState>(world);
                let usable =
                    team.iter().filter(|own| is_sane(own.position) && own.along.is_finite()).take(MAX_SURVIVORS);
                world.spawn_batch(
                    (1..).zip(usable).map(|(number, own)| SurvivorState(Survivor { client: Client(number), ..*own })),
                );
            }
            SpawnCommand::Move(client, position) if is_sane(position) => {
                let along = world.resource::<SpawnDirector>().ground().route.nearest(position);
                edit(world, client, |survivor| (survivor.position, survivor.along) = (position, along));
            }
            SpawnCommand::Turn(client, yaw) if yaw.is_finite() => {
                edit(world, client, |survivor| survivor.view.yaw = yaw)
            }
            SpawnCommand::Move(..) | SpawnCommand::Turn(..) => {}
            SpawnCommand::SetStatus(client, status) => edit(world, client, |survivor| survivor.status = status),
            SpawnCommand::Walk(walking) => world.resource_mut::<SpawnDirector>().walking = walking,
            SpawnCommand::RunWaves(run) => world.resource_mut::<SpawnDirector>().waves_run = run,
            SpawnCommand::Request(class) => world.resource_mut::<SpawnDirector>().request(class),
            SpawnCommand::Settings(ref changed) => {
                let mut settings = Settings::default();
                let results =
                    changed.iter().filter_map(|(name, value)| Some(Cvar::find(name)?.set(&mut settings, value)));
                results
                    .filter_map(Result::err)
                    .for_each(|problem| world.resource_mut::<mapscope_core::Notices>().error(problem));
                world.resource_mut::<SpawnDirector>().set_settings(settings);
            }
        }
        let (survivors, infected) = (survivors(world), infected(world));
        let mut director = world.resource_mut::<SpawnDirector>();
        director.notice_change();
        director.observe(&survivors, &infected);
    }

    fn is_busy(world: &World) -> bool {
        let director = world.resource::<SpawnDirector>();
        !director.team.members.is_empty()
    }

    fn arrangement(world: &mut World) -> Vec<SpawnCommand> {
        let team = SpawnCommand::Team(survivors(world));
        let director = world.resource::<SpawnDirector>();
        vec![
            team,
            SpawnCommand::Settings(director.settings().changed()),
            SpawnCommand::Walk(director.walking),
            SpawnCommand::RunWaves(director.waves_run),
        ]
    }

    fn supersedes(new: &SpawnCommand, old: &SpawnCommand) -> bool {
        use SpawnCommand::*;
        matches!((new, old), (Team(_), Team(_)) | (Move(..), Move(..)) | (Turn(..), Turn(..)))
    }
}

fn edit(world: &mut World, client: Client, change: impl FnOnce(&mut Survivor)) {
    if let Some(mut state) = world.query::<&mut SurvivorState>().iter_mut(world).find(|state| state.client == client) {
        change(&mut state);
    }
}
