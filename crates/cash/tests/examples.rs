//! Worked examples of the rules, computed in 32-bit floats. The triangle example is with the collision tests.

use glam::Vec3;
use mapscope_cash::{
    Arena, End, Judgement, Launch, Ledger, NavMiss, Pack, RuleVersion, Rules, Victim, VictimKind, tank_pack_values,
};
use mapscope_formats::nav::{Area, AreaId, NavFile};
use mapscope_map::{Edits, Map};
use mapscope_world::{
    Level, Plane, TriggerKind,
    blockout::{Blockout, BlockoutEntity, Shape},
    collision::Nearby,
};

const FAR: f32 = 9000.0;
const STANDARD: ([f32; 3], [f32; 3]) = ([0.0, 0.0, 41.0], [150.0, 0.0, 200.0]);

fn area(north_west: [f32; 3], south_east: [f32; 3], north_east_z: f32, south_west_z: f32) -> NavFile {
    let (north_west, south_east) = (north_west.into(), south_east.into());
    NavFile {
        areas: vec![Area { id: AreaId(1), north_west, south_east, north_east_z, south_west_z, ..Area::default() }],
        ..NavFile::default()
    }
}

fn arena_of(level: Level, rules: Rules) -> Arena {
    Arena::new(
        Map::of_level("example", level, Some(area([-2000.0, -2000.0, 0.0], [2000.0, 2000.0, 0.0], 0.0, 0.0))),
        rules,
    )
}

/// Metal bounces by 0.25, dirt by 0.01 and `metal_bouncy` by 1000.
fn arena(shapes: Vec<Shape>) -> Arena {
    arena_of(Blockout { shapes, ..Blockout::default() }.build(), Rules::default())
}

fn floor(material: &str, z: f32) -> Shape {
    Shape::cuboid(material, [-FAR, -FAR, z - 100.0], [FAR, FAR, z])
}

fn wall(material: &str, x: f32, y: f32) -> Shape {
    Shape::cuboid(material, [x, y, -100.0], [FAR, FAR, FAR])
}

fn slope(degrees: f32) -> Arena {
    let mut level =
        Blockout { shapes: vec![Shape::cuboid("metal", [-FAR; 3], [FAR; 3])], ..Blockout::default() }.build();
    let (sides, (sin, cos)) = (&mut level.models[0].brushes[0].sides, f64::from(degrees).to_radians().sin_cos());
    sides.push(mapscope_formats::bsp::Side {
        plane: Plane { normal: Vec3::new(sin as f32, 0.0, cos as f32), distance: 0.0 },
        ..sides[0]
    });
    arena_of(level, Rules::default())
}

/// The state at the end of each tick, from the drop at tick 0, and the fraction of that tick's impact.
struct Flight(Vec<(Pack, Option<f32>)>);

impl Flight {
    fn new(arena: &Arena, (start, velocity): ([f32; 3], [f32; 3])) -> Self {
        let mut pack = Pack::new(
            Launch { start: start.into(), velocity: velocity.into(), value: 25, red: false },
            arena,
            &mut Nearby::default(),
        );
        let (mut ticks, mut nearby) = (vec![(pack, None)], Nearby::default());
        while pack.end.is_none() {
            let impact = pack.step(arena, &mut nearby);
            ticks.push((pack, impact.map(|own| own.fraction)));
        }
        Self(ticks)
    }

    #[track_caller]
    fn at(&self, tick: usize, position: [f32; 3], velocity: [f32; 3]) -> &Self {
        let pack = self.0[tick].0;
        assert!(
            pack.position.abs_diff_eq(position.into(), 0.001) && pack.velocity.abs_diff_eq(velocity.into(), 0.001),
            "{pack:?}"
        );
        self
    }

    #[track_caller]
    fn hits(&self, tick: usize, fraction: f32) -> &Self {
        assert!((self.0[tick].1.unwrap() - fraction).abs() <= 0.0001, "{:?}", self.0[tick]);
        self
    }

    fn first(&self, test: impl Fn(&Pack) -> bool) -> Option<usize> {
        self.0.iter().position(|(pack, _)| test(pack))
    }

    #[track_caller]
    fn lands(&self, tick: usize, position: [f32; 3], judged: usize) {
        self.at(tick, position, [0.0; 3]);
        assert_eq!((self.first(|pack| pack.grounded), self.first(|pack| pack.frozen)), (Some(tick), None));
        assert_eq!(self.first(|pack| pack.judgement.is_some()), Some(judged));
    }

    #[track_caller]
    fn freezes(&self, tick: usize, judged: usize) {
        assert_eq!([self.first(|pack| pack.frozen), self.first(|pack| pack.grounded)], [Some(tick); 2]);
        assert_eq!(self.first(|pack| pack.judgement.is_some()), Some(judged));
    }
}

#[test]
fn example_1_flat_floor() {
    Flight::new(&arena(vec![floor("metal", 0.0)]), STANDARD)
        .at(1, [2.25, 0.0, 43.91], [150.0, 0.0, 188.0])
        .at(10, [22.5, 0.0, 62.0], [150.0, 0.0, 80.0])
        .hits(42, 0.59927)
        .at(42, [93.8238, 0.0, 10.4881], [37.5, 0.0, 76.0])
        .hits(56, 0.05181)
        .lands(56, [101.1654, 0.0, 10.03125], 70);
    assert!(Launch::robot_velocity(0.75, 0.0).abs_diff_eq(STANDARD.1.into(), 0.001));
}

#[test]
fn example_2_elasticity() {
    Flight::new(&arena(vec![floor("dirt", 0.0)]), STANDARD).lands(42, [93.5984, 0.0, 10.03125], 56);
    let bouncy = Flight::new(&arena(vec![floor("metal_bouncy", 0.0)]), STANDARD);
    bouncy.at(42, [94.4098, 0.0, 11.6758], [135.0, 0.0, 273.6]);
    assert_eq!(
        (bouncy.first(|pack| pack.grounded), bouncy.first(|pack| pack.end == Some(End::Expired))),
        (None, Some(2000))
    );
}

#[test]
fn example_3_wall() {
    Flight::new(&arena(vec![floor("metal", 0.0), wall("metal", 50.0, -FAR)]), STANDARD)
        .hits(18, 0.76389)
        .at(18, [39.96875, 0.0, 65.8754], [-37.5, 0.0, -4.0])
        .at(43, [26.0861, 0.0, 10.5173], [-9.375, 0.0, 76.0])
        .lands(57, [24.2475, 0.0, 10.03125], 70);
}

#[test]
fn example_4_wall_stop_and_the_check() {
    let flight = |x| Flight::new(&arena(vec![floor("metal", 0.0), wall("dirt", x, -FAR)]), STANDARD);
    flight(23.0).at(6, [12.96875, 0.0, 55.2854], [0.0; 3]).freezes(7, 21);
    let falling = flight(25.0);
    assert!(falling.0[30].1.is_some());
    falling.at(7, [14.96875, 0.0, 56.9546], [0.0; 3]).lands(42, [14.96875, 0.0, 10.03125], 56);
}

#[test]
fn example_5_gentle_slope() {
    Flight::new(&slope(30.0), ([0.0, 0.0, 60.0], [0.0; 3]))
        .at(23, [0.7568, 0.0, 16.2465], [59.7558, 0.0, 34.5])
        .at(36, [12.1266, 0.0, 9.0204], [33.775, 0.0, 0.0])
        .lands(40, [14.0662, 0.0, 7.6885], 49);
}

#[test]
fn example_6_steep_slope() {
    let flight = Flight::new(&slope(50.0), ([0.0, 0.0, 60.0], [0.0; 3]));
    flight.at(21, [0.0, 0.0, 21.9662], [62.0429, 0.0, -10.9398]).at(
        32,
        [9.7496, 0.0, 10.347],
        [32.4987, 0.0, -21.4804],
    );
    (36..=41).for_each(|tick| _ = flight.hits(tick, 0.0).at(tick, [11.212, 0.0, 8.5704], [0.0; 3]));
    flight.freezes(42, 56);
}

#[test]
fn example_7_corner() {
    let corner = arena(vec![floor("metal", 0.0), wall("metal", 40.0, -FAR), wall("metal", -FAR, 40.0)]);
    Flight::new(&corner, ([0.0, 0.0, 41.0], [140.0, 130.0, 160.0]))
        .at(15, [29.96875, 27.8281, 56.9031], [-35.0, 32.5, -5.0])
        .at(20, [27.6635, 29.96875, 54.8171], [0.0; 3])
        .freezes(21, 35);
}

#[test]
fn example_8_solid_water_and_void() {
    let inside = arena(vec![Shape::cuboid("metal", [-64.0, -64.0, 0.0], [64.0, 64.0, 128.0])]);
    Flight::new(&inside, STANDARD).at(20, STANDARD.0, [0.0; 3]).freezes(7, 21);
    Flight::new(&arena(vec![floor("water/pond", 0.0), floor("metal", -100.0)]), STANDARD)
        .at(42, [94.5, 0.0, 8.24], [150.0, 0.0, -152.0])
        .lands(90, [156.8864, 0.0, -89.96875], 98);
    let void = Flight::new(&arena(Vec::new()), STANDARD);
    assert_eq!([308, 309, 1999].map(|tick| void.0[tick].0.velocity.z), [-3496.0, -3500.0, -3500.0]);
    assert_eq!(
        (void.first(|pack| pack.judgement.is_some()), void.0.len() - 1, void.0[2000].0.end),
        (None, 2000, Some(End::Expired))
    );
}

#[test]
fn example_10_nav_rule() {
    let map = Map::of_level("example", Level::default(), Some(area([0.0; 3], [128.0, 128.0, 40.0], 20.0, 10.0)));
    for map in [map.with_edits(Edits { blocked: [AreaId(1)].into(), ..Edits::default() }), map] {
        let arena = Arena::new(map, Rules::default());
        let judge = |point: [f32; 3], red| {
            Judgement::of(
                &Pack::new(
                    Launch { start: point.into(), velocity: Vec3::ZERO, value: 1, red },
                    &arena,
                    &mut Nearby::default(),
                ),
                &arena,
            )
        };
        for point in [[32.0, 64.0, 6.25], [32.0, 64.0, 131.25], [128.0, 64.0, 40.0]] {
            assert_eq!(judge(point, false), Judgement::Stays);
        }
        assert!(matches!(judge([32.0, 64.0, 6.24], false), Judgement::NoNav(NavMiss::Sunk(..))));
        assert!(matches!(judge([32.0, 64.0, 131.26], false), Judgement::NoNav(NavMiss::Stranded(..))));
        assert_eq!(
            [false, true].map(|red| judge([128.01, 64.0, 40.0], red)),
            [Judgement::NoNav(NavMiss::OffMesh), Judgement::Stays]
        );
    }
}

#[test]
fn example_11_trigger_rules() {
    let trigger = |class: &str, at: [f32; 3], disabled: u8, boxes: &[([f32; 3], [f32; 3])]| BlockoutEntity {
        class: class.into(),
        at: Some(at.into()),
        keys: [("StartDisabled".into(), disabled.to_string())].into(),
        shapes: boxes.iter().map(|&(a, b)| Shape::cuboid("tools/trigger", a, b)).collect(),
    };
    let hurt = |at, disabled| trigger("trigger_hurt", at, disabled, &[([-64.0; 3], [64.0; 3])]);
    let room = || {
        trigger("func_respawnroom", [0.0; 3], 1, &[([0.0; 3], [100.0; 3]), ([900.0, 0.0, 0.0], [1000.0, 100.0, 100.0])])
    };
    let judge = |entities, version, point: [f32; 3]| {
        Judgement::at(
            point.into(),
            &arena_of(Blockout { entities, ..Blockout::default() }.build(), Rules { version, ..Rules::default() }),
        )
    };
    let current = RuleVersion::default();
    for (disabled, expected) in [(0, [1, 0]), (1, [0, 0])] {
        assert_eq!(
            [65.0, 65.01].map(|x| judge(vec![hurt([0.0, 0.0, 64.0], disabled)], current, [x, 0.0, 10.0]).payments()),
            expected
        );
    }
    let between = [500.0, 50.0, 10.0];
    assert_eq!(RuleVersion::ALL.map(|version| judge(vec![room()], version, between).payments()), [0, 1, 1, 0]);

    let both = || vec![room(), hurt(between, 0)];
    assert!(matches!(
        judge(both(), current, between),
        Judgement::InTrigger { kind: TriggerKind::Hurt, payments: 1, .. }
    ));
    let mut pack = Pack::new(
        Launch { start: between.into(), velocity: Vec3::ZERO, value: 25, red: false },
        &arena(Vec::new()),
        &mut Nearby::default(),
    );
    (pack.judgement, pack.end) = (Some(judge(both(), RuleVersion::Pr618, between)), Some(End::Paid));
    let mut ledger = Ledger::default();
    ledger.note_end(&pack);
    assert_eq!(ledger.paid + ledger.paid_again, 50);
    for version in RuleVersion::ALL {
        assert!(matches!(judge(both(), version, [500.0, 50.0, -10.0]), Judgement::NoNav(_)));
    }
}

#[test]
fn example_12_values_and_launches() {
    let packs = |value| {
        tank_pack_values(value)
            .collect::<Vec<_>>()
            .chunk_by(|a, b| a == b)
            .map(|run| (run.len(), run[0]))
            .collect::<Vec<_>>()
    };
    assert_eq!(packs(3), [(1, 3)]);
    assert_eq!(packs(42), [(1, 10), (6, 5), (1, 2)]);
    assert_eq!(packs(99), [(6, 10), (7, 5), (1, 4)]);
    assert_eq!(packs(125), [(2, 25), (4, 10), (7, 5)]);
    assert_eq!(packs(500), [(17, 25), (4, 10), (7, 5)]);
    assert!(Launch::robot_velocity(1.0, 1.0).abs_diff_eq(Vec3::splat(144.3376), 0.001));
    assert!(Launch::tank_velocity(1.0, 0.0, 5.0, 2.0).abs_diff_eq(Vec3::new(98.0581, 0.0, 490.2903), 0.001));
    let victims = [Victim::default(), Victim { crouched: true, ..Victim::default() }, Victim::of(VictimKind::Giant)];
    assert_eq!(victims.map(|victim| victim.start_height(0.0)), [41.0, 31.0, 71.75]);
}

#[test]
fn a_pack_blinks_from_25_seconds_and_expires_at_30() {
    let flight = Flight::new(&arena(vec![floor("metal", 0.0)]), STANDARD);
    assert_eq!([0.0, 1.0].map(|jitter| flight.first(|pack| pack.is_dimmed(jitter))), [Some(1667), Some(1650)]);
    assert_eq!([1683, 1684, 1701].map(|tick| flight.0[tick].0.is_dimmed(0.0)), [true, false, true]);
    assert_eq!(flight.first(|pack| pack.end == Some(End::Expired)), Some(2000));
}
