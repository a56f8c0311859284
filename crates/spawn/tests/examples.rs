//! Worked examples of the rules, with L = 8 at level 4.

use glam::Vec3;
use mapscope_formats::nav::{Area, AreaId, Ladder, NavFile, SpawnAttributes};
use mapscope_map::{Edits, Map, Seed};
use mapscope_nav::{AreaIndex, Field, FieldSource};
use mapscope_spawn::{
    CandidateList, Class, Client, Director, Fate, Ground, Infected, Member, Purpose, Refusal, Round, Settings,
    Situation, Status, Survivor, Team, Tick,
    bands::Band,
    clock::Phase,
    score::{Sample, Score},
};
use mapscope_world::{Level, ViewAngles};
use std::sync::Arc;

fn settings() -> Settings {
    Settings { limit: 8, dynamic_level: 4, ..Settings::default() }
}

fn survivor(number: u8, position: [f32; 3]) -> Survivor {
    Survivor {
        client: Client(number),
        position: position.into(),
        view: ViewAngles::default(),
        status: Status::Alive,
        along: 0.0,
    }
}

#[track_caller]
fn assert_near(ours: &[f32], expected: &[f32]) {
    assert!(
        ours.len() == expected.len() && ours.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 0.01),
        "{ours:?} is not {expected:?}"
    );
}

#[test]
fn example_1_bands() {
    let outline = |class| {
        let bands: Vec<_> =
            Band::from(class, 0, &settings()).map(|band| (band.number, band.lo, band.hi, band.closed)).collect();
        (bands.len(), bands[0], bands[bands.len() - 1])
    };
    assert_eq!(outline(Class::Smoker), (8, (2, 500.0, 700.0, false), (9, 2400.0, 3000.0, true)));
    assert_eq!(outline(Class::Spitter), (9, (0, 300.0, 350.0, false), (8, 2000.0, 2300.0, true)));
    assert_eq!(outline(Class::Charger), (8, (0, 250.0, 350.0, false), (7, 1700.0, 2000.0, true)));
    let stages: Vec<_> =
        Band::from(Class::Hunter, 0, &Settings { team_field: false, ..settings() }).map(|band| band.hi).collect();
    assert_near(&stages, &[850.0, 1044.44, 1238.89, 1433.33, 1627.78, 1822.22, 2016.67, 2211.11, 2405.56, 2600.0]);
}

/// Areas 100 square around `centres`, with ids from 1 and no geometry. Flow runs from the first to area `goal`.
fn map_of(centres: &[[f32; 3]], links: &[(u32, u32)], goal: usize, change: impl FnOnce(&mut NavFile)) -> Map {
    let area = |(index, &centre): (u32, &[f32; 3])| Area {
        id: AreaId(index + 1),
        north_west: Vec3::from(centre) - Vec3::new(50.0, 50.0, 0.0),
        south_east: Vec3::from(centre) + Vec3::new(50.0, 50.0, 0.0),
        north_east_z: centre[2],
        south_west_z: centre[2],
        connections: links.iter().filter(|link| link.0 == index).map(|link| AreaId(link.1 + 1)).collect(),
        ..Area::default()
    };
    let mut nav = NavFile { areas: (0..).zip(centres).map(area).collect(), ..NavFile::default() };
    change(&mut nav);
    let edits = Edits { start: Some(centres[0].into()), goal: Some(centres[goal].into()), ..Edits::default() };
    Map::of_level("example", Level::default(), Some(nav)).with_edits(edits)
}

fn chain(length: u32) -> Vec<(u32, u32)> {
    (1..length).flat_map(|area| [(area - 1, area), (area, area - 1)]).collect()
}

#[test]
fn example_2_field() {
    let mut centres: Vec<_> = (0..5).map(|area| [300.0 * area as f32, 0.0, 0.0]).collect();
    centres.extend([[300.0, 400.0, 300.0], [900.0, 400.0, 300.0], [600.0, -400.0, -300.0]]);
    let map = map_of(&centres, &[chain(5), vec![(5, 1), (2, 7)]].concat(), 4, |nav| {
        nav.ladders.push(Ladder {
            id: 1,
            top_areas: [AreaId(7), AreaId(0), AreaId(0)],
            bottom_area: AreaId(4),
            ..Ladder::default()
        });
        (nav.areas[3].ladders_up, nav.areas[6].ladders_down) = (vec![1], vec![1]);
    });
    let sources = [FieldSource { area: AreaIndex(0), owner: 1 }, FieldSource { area: AreaIndex(4), owner: 2 }];
    let reach = |field: &Field, area| field.get(AreaIndex(area)).map(|reach| (reach.distance, reach.owner));

    let field = Field::new(&map.nav, &sources, 4032.0);
    let expected = [(0.0, 1), (300.0, 1), (600.0, 1), (300.0, 2), (0.0, 2), (800.0, 1), (800.0, 2)].map(Some);
    assert_eq!((0..8).map(|area| reach(&field, area)).collect::<Vec<_>>(), [&expected[..], &[None]].concat());

    let mut by_x = map.clone();
    by_x.flow =
        Arc::new(mapscope_nav::Flow::given(&map.nav, map.nav.per_area(|area| Some(map.nav[area].centre.x)), 1200.0));
    let team = Team {
        members: vec![Member::new(survivor(1, centres[0])), Member::new(survivor(2, centres[4]))],
        ..Team::default()
    };
    let list = CandidateList::new(&Ground::new(by_x, &settings()), &field, &team, &settings());
    let band = list.band(Band::new(Class::Hunter, 3, &settings()).unwrap());
    assert_eq!(band.iter().map(|row| row.area.0).collect::<Vec<_>>(), [6, 5]);

    let with_load = |member: &Member, load| Member {
        area: map.nav.area_at(member.survivor.position),
        load,
        capacity: 1,
        ..*member
    };
    let one_full =
        Team { members: vec![with_load(&team.members[0], 1), with_load(&team.members[1], 0)], ..Team::default() };
    assert_eq!(reach(&Field::new(&map.nav, &one_full.sources().collect::<Vec<_>>(), 4032.0), 5), Some((1400.0, 2)));
    let all_full =
        Team { members: team.members.iter().map(|member| with_load(member, 1)).collect(), ..Team::default() };
    assert_eq!(all_full.sources().collect::<Vec<_>>(), sources);

    let blocked = map.with_edits(Edits { blocked: [AreaId(2)].into(), ..map.edits.clone() });
    let field = Field::new(&blocked.nav, &sources, 4032.0);
    assert_eq!([reach(&field, 2), reach(&field, 5)], [Some((600.0, 2)), None]);
}

/// A straight route of 20,000 units in areas 100 apart.
fn corridor(survivors: &[Survivor]) -> Director {
    let centres: Vec<_> = (0..=200).map(|area| [100.0 * area as f32, 0.0, 0.0]).collect();
    let ground = Ground::new(map_of(&centres, &chain(201), 200, |_| ()), &settings());
    let mut director = Director::new(Arc::new(ground), settings(), Seed(1));
    director.observe(survivors, &[]);
    director
}

fn refusal(director: &Director, class: Class, point: [f32; 3]) -> Option<Refusal> {
    let area = director.ground().map.nav.area_at(point.into()).unwrap();
    director.explain(area, point.into(), &[]).classes[class as usize].1.unwrap().1.verdict.err()
}

#[test]
fn example_3_buckets_and_flags() {
    assert_eq!([0.0, 5000.0, 17800.0].map(|flow| Ground::bucket_of(flow, 20000.0, 2200.0)), [11, 36, 100].map(Some));
    let director = corridor(&[survivor(1, [5000.0, 0.0, 0.0])]);
    let trails = |class, bucket: f32| {
        matches!(refusal(&director, class, [bucket * 200.0 - 2200.0, 0.0, 0.0]), Some(Refusal::Behind { .. }))
    };
    assert_eq!([trails(Class::Hunter, 32.0), trails(Class::Hunter, 31.0)], [false, true]);
    assert_eq!([trails(Class::Smoker, 28.0), trails(Class::Smoker, 27.0)], [false, true]);

    let allowed =
        |finale| [0, 0x40, 0x1000, 0x840].map(|word| Ground::allows(SpawnAttributes::from_bits_retain(word), finale));
    assert_eq!([allowed(false), allowed(true)], [[true, true, true, false], [true, true, false, false]]);
}

#[test]
fn example_4_exclusion_and_capacity() {
    let director = corridor(&[survivor(1, [0.0; 3])]);
    let Some(Refusal::TooNear { distance, least }) = refusal(&director, Class::Jockey, [257.0, 0.0, 10.0]) else {
        panic!("too near")
    };
    assert_near(&[distance, least], &[262.21, 266.0]);
    // The next filter that it meets is sight.
    assert_eq!(refusal(&director, Class::Jockey, [261.0, 0.0, 10.0]), Some(Refusal::Visible(Client(1))));

    for (limit, mobile, expected) in [(8, 4, vec![3, 3, 3, 6]), (12, 4, vec![3, 3, 3, 6]), (8, 2, vec![5, 10])] {
        let mut director = corridor(&[]);
        director.set_settings(Settings {
            limit,
            smoker_cap: 2,
            hunter_cap: 2,
            jockey_cap: 2,
            charger_cap: 2,
            ..settings()
        });
        director.observe(
            &(1..=mobile).map(|number| survivor(number, [100.0 * f32::from(number), 0.0, 0.0])).collect::<Vec<_>>(),
            &[],
        );
        assert_eq!(director.team.members.iter().map(|member| member.capacity).collect::<Vec<_>>(), expected);
    }
}

/// Every column of the table, from d_eff to the total.
fn score(
    class: Class,
    point: [f32; 3],
    band: usize,
    distance: f32,
    ahead: i32,
    change: impl FnOnce(&mut Sample),
) -> Vec<f32> {
    let team = Team {
        members: vec![Member::new(survivor(1, [0.0; 3])), Member::new(survivor(2, [-200.0, 0.0, 0.0]))],
        ..Team::default()
    };
    let mut sample = Sample {
        class,
        band: Band::new(class, band, &settings()).unwrap(),
        point: point.into(),
        path_distance: distance,
        buckets_ahead: ahead,
        flow_is_valid: true,
        drop_quality: 0.0,
        crowd: &[],
        owner: &team.members[0],
        team: &team,
        breach: false,
    };
    change(&mut sample);
    let own = Score::of(&sample, &settings());
    [
        &[own.effective_distance, own.sweet_spot, own.sweet_width][..],
        &[own.distance, own.height, own.flow, own.dispersion, own.quality],
        &[own.bearing.rear, own.bearing.flank, own.bearing.edge, own.tactical],
        &[own.high_bonus, own.trail_penalty, own.low_penalty, own.total],
    ]
    .concat()
}

#[test]
#[rustfmt::skip]
fn examples_5_to_8_scores() {
    const CROWD: &[(Vec3, f32)] = &[(Vec3::new(0.0, 400.0, -120.0), 1.0), (Vec3::new(-600.0, 400.0, -120.0), 0.5)];
    assert_near(
        &score(Class::Charger, [300.0, 300.0, 10.0], 2, 560.0, 2, |_| ()),
        &[560.0, 560.0, 48.0, 100.0, 95.38, 100.0, 100.0, 99.37, 8.25, 16.51, 85.36, 29.25, 0.0, 0.0, 0.0, 92.36],
    );
    assert_near(
        &score(Class::Hunter, [300.0, 300.0, 262.0], 2, 690.0, 3, |sample| sample.drop_quality = 0.2),
        &[533.6, 596.0, 52.0, 48.68, 70.38, 100.0, 100.0, 79.47, 8.25, 16.51, 85.36, 43.63, 3.6, 0.0, 0.0, 79.48],
    );
    assert_near(
        &score(Class::Boomer, [-300.0, 400.0, -120.0], 2, 650.0, -3, |sample| sample.crowd = CROWD),
        &[650.0, 550.0, 44.0, 7.56, 55.75, 60.38, 81.46, 57.83, 64.81, 45.36, 20.0, 69.17, 0.0, 6.0, 20.0, 32.97],
    );
    assert_near(
        &score(Class::Jockey, [-500.0, 300.0, -160.0], 3, 880.0, -4, |sample| sample.flow_is_valid = false),
        &[880.0, 756.0, 44.0, 1.89, 77.07, 0.0, 100.0, 29.93, 86.48, 16.51, 7.13, 12.29, 0.0, 20.0, 30.0, 0.0],
    );
}

/// A round on the demo map in which SI neither move nor die by themselves.
fn still_round(percent: f32, change: impl FnOnce(&mut Settings)) -> Round {
    let mut settings =
        Settings { infected_speed: 0.0, lifetime: 0.0, teleport: false, antibait_enabled: false, ..settings() };
    change(&mut settings);
    let ground = Arc::new(Ground::new(Map::demo(), &settings));
    let team = ground.route.team(&ground.map, percent, Situation::Together);
    Round::new(Director::new(ground, settings, Seed(1)), team)
}

#[test]
fn example_9_waves() {
    for (kills, countdown, next_wave) in [(6, 5, 21), (0, 8, 24)] {
        let (mut round, mut counted_from) = (still_round(25.0, |_| ()), None);
        while round.director.clock.wave < 2 {
            if round.director.now == Tick(0).after(4.5) {
                assert_eq!(round.infected.len(), 8);
                round.infected.drain(..kills);
            }
            let now = round.director.now;
            round.tick();
            counted_from =
                counted_from.or(matches!(round.director.clock.phase, Phase::Countdown { .. }).then_some(now));
        }
        assert_eq!(
            (counted_from, round.director.clock.wave_started),
            (Some(Tick(countdown * 128)), Tick(next_wave * 128))
        );
    }
}

#[test]
fn a_team_that_waits_has_its_wave_held_and_then_gets_a_breach() {
    let mut round = still_round(25.0, |settings| (settings.antibait_enabled, settings.hold_limit) = (true, 0.0));
    (0..60 * 128).for_each(|_| _ = round.tick());
    assert_eq!(
        (round.director.clock.wave, round.director.clock.phase),
        (1, Phase::Held { since: Tick(24 * 128), release: None })
    );
    round.survivors[0].status = Status::Pinned;
    (0..=2 * 128).for_each(|_| _ = round.tick());
    assert_eq!((round.director.clock.wave, round.director.breach), (2, true));
}

#[test]
fn example_10_teleport() {
    let template = std::iter::from_fn({
        let mut round = still_round(25.0, |_| ());
        move || Some(round.tick())
    })
    .flatten()
    .next()
    .unwrap();
    for (runner, removed_at) in [(false, 8), (true, 5)] {
        let front = if runner { 16_000.0 } else { 10_100.0 };
        let team =
            [survivor(1, [front, 0.0, 0.0]), survivor(2, [10_000.0, 0.0, 0.0]), survivor(3, [10_000.0, 0.0, 0.0])];
        let mut director = corridor(&team);
        let born = mapscope_spawn::Spawn {
            tick: Tick(0).after(0.3),
            class: Class::Hunter,
            landing: Vec3::ZERO,
            area: Some(AreaIndex(0)),
            ..template
        };
        let mut infected = Infected::new(born);
        loop {
            director.observe(&team, &[]);
            director.run_clock(&[]);
            if director.supervise(&mut infected) == Fate::Teleports {
                break;
            }
            assert!(director.now > Tick(3 * 128) || infected.unseen.seconds == 0.0);
            assert!(director.now < Tick(20 * 128), "never removed");
            director.end_tick();
        }
        assert_eq!((director.now, director.queued().next()), (Tick(removed_at * 128), Some(Class::Hunter)));
        assert_eq!(Settings { teleport_distance: 600.0, ..settings() }.point_exclusion(Purpose::Teleport), 616.0);
    }
}
