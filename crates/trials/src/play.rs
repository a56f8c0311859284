//! A little of each simulation, on whatever map was read.

use glam::Vec3;
use mapscope_cash::{Arena, Rules, Victim, VictimKind, analysis::Plan, sites::Sites};
use mapscope_coverage::{Atlas, NoCache, Pose, Session};
use mapscope_formats::nav::NavFile;
use mapscope_map::{GameFolder, Map, MapSource, OpenError, OpenOptions, Progress, Seed};
use mapscope_spawn::{Director, Ground, Round, Settings, Situation};
use mapscope_world::{Level, ViewAngles, blockout::Blockout, lighting::LightAtlas};
use std::{
    path::PathBuf,
    sync::{Arc, LazyLock},
};

/// Two rooms and a door, small enough to play on thousands of times.
pub(crate) static ROOMS: LazyLock<Map> = LazyLock::new(|| {
    let text = r#"(shapes: [Carved("wall", (-16, -16, -16), (816, 272, 144),
            [((0, 0, 0), (256, 256, 128)), ((256, 0, 0), (288, 64, 128)), ((288, 0, 0), (800, 256, 128))])],
        entities: [(class: "info_player_start", at: (64, 192, 8))])"#;
    Map::of_level("room", Blockout::parse(text).unwrap().build(), None)
});

pub(crate) static ATLAS: LazyLock<Atlas> =
    LazyLock::new(|| Atlas::new(&ROOMS, Default::default(), &NoCache, &Progress::default()).unwrap());

pub(crate) fn open(paths: Vec<PathBuf>, options: OpenOptions) -> Result<Map, OpenError> {
    MapSource::Files(paths).open(&OpenOptions { game: GameFolder::None, ..options }, &Progress::default())
}

/// A huge floor is legal and takes seconds to generate a nav for, so it is given one.
pub(crate) fn level(level: Level) {
    let is_small = level.models.iter().all(|model| model.bounds.size().max_element() < 300.0);
    let generates = is_small && level.models.iter().all(|model| model.brushes.is_empty());
    let nav = (!generates).then(|| NavFile::parse(&mapscope_samples::nav(16, 14, 3)).unwrap());
    map(&Map::of_level("a", level, nav));
}

pub(crate) fn map(map: &Map) {
    _ = (map.caveats(), map.teleports(), map.playable_bounds(), LightAtlas::build(&map.world));
    spawns(map, Settings::default());
    let arena = Arena::new(map.clone(), Rules::default());
    for (sites, kind) in [(Sites::walked(map), VictimKind::Robot), (Sites::tank_track(map, None), VictimKind::Giant)] {
        let plan = sites.map(|sites| Plan { sites, victim: Victim::of(kind), velocity: None, kills: 2, seed: Seed(1) });
        plan.into_iter().for_each(|plan| _ = plan.run(&arena, &Progress::default(), |_| ()));
    }
    let mut corners = map.world.drawn_faces().flat_map(|(face, _)| &face.vertices).map(|vertex| vertex.position);
    let is_near = |point: Vec3| point.abs().max_element() < 300.0;
    if map.world.level.models.len() == 1 && corners.all(is_near) && map.playable_bounds().size().length() < 300.0 {
        let atlas = Atlas::new(map, Default::default(), &NoCache, &Progress::default());
        let pose = Pose::new(0.0, Vec3::new(20.0, 20.0, 64.0), ViewAngles { pitch: 30.0, yaw: 45.0 });
        atlas.into_iter().for_each(|atlas| _ = Session::new(atlas).observe(pose, None));
    }
}

pub(crate) fn spawns(map: &Map, settings: Settings) {
    let ground = Arc::new(Ground::new(map.clone(), &settings));
    let team = ground.route.team(map, 10.0, Situation::Together);
    let mut round = Round::new(Director::new(ground, settings, Seed(1)), team);
    round.director.walking = true;
    (0..200).for_each(|_| _ = round.tick());
}
