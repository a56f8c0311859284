//! Plants each kind of fault in a sound map, and expects that finding at that place.

use glam::Vec3;
use mapscope_audit::{Audit, AuditPlan, Chapter, Finding, Kind, Severity, baseline::Changes, html};
use mapscope_formats::nav::{Area, AreaId, NavFile};
use mapscope_map::{Edits, Map, Progress, Seed};
use mapscope_nav::generate::generate;
use mapscope_world::{
    Aabb, World,
    blockout::{Blockout, BlockoutEntity, Shape},
};

fn block(a: [f32; 3], b: [f32; 3]) -> Shape {
    Shape::cuboid("concrete", a, b)
}

fn entity(class: &str, at: [f32; 3], shapes: Vec<Shape>) -> BlockoutEntity {
    BlockoutEntity { class: class.into(), at: Some(at.into()), shapes, ..BlockoutEntity::default() }
}

fn trigger(class: &str, boxes: &[([f32; 3], [f32; 3])]) -> BlockoutEntity {
    entity(class, [0.0; 3], boxes.iter().map(|&(a, b)| Shape::cuboid("tools/trigger", a, b)).collect())
}

/// A street 9000 long. Where `covered` says so, it has bays on both sides to hide in.
fn street(covered: impl Fn(f32) -> bool) -> Blockout {
    let hollow = (Vec3::new(0.0, -600.0, 0.0), Vec3::new(9000.0, 600.0, 600.0));
    let mut shapes = vec![Shape::Carved("concrete".into(), hollow.0 - 50.0, hollow.1 + 50.0, vec![hollow])];
    for x in (1..30).map(|bay| 300.0 * bay as f32).filter(|&x| covered(x)) {
        shapes.extend([150.0, -600.0].map(|y| block([x, y, 0.0], [x + 25.0, y + 450.0, 600.0])));
    }
    let entities = vec![
        entity("info_survivor_position", [112.0, 12.0, 0.0], Vec::new()),
        entity("tf_logic_mann_vs_machine", [0.0; 3], Vec::new()),
        trigger("info_changelevel", &[([8800.0, -100.0, 0.0], [9000.0, 100.0, 100.0])]),
    ];
    Blockout { shapes, entities, ..Blockout::default() }
}

fn sound() -> Blockout {
    street(|_| true)
}

fn nav_of(blockout: &Blockout) -> NavFile {
    generate(&World::of(blockout.build())).nav
}

fn map_of(blockout: &Blockout, nav: NavFile) -> Map {
    Map::of_level("street", blockout.build(), Some(nav))
}

fn audit(map: &Map) -> Audit {
    AuditPlan { quick: true, ..AuditPlan::default() }.run(map, &Progress::default()).unwrap()
}

/// Audits the sound map with its nav changed.
fn with_nav(change: impl FnOnce(&mut NavFile)) -> Audit {
    let mut nav = nav_of(&sound());
    change(&mut nav);
    audit(&map_of(&sound(), nav))
}

/// Audits the sound map with its geometry or entities changed, and the nav left as it was.
fn with_map(change: impl FnOnce(&mut Blockout)) -> Audit {
    let mut blockout = sound();
    change(&mut blockout);
    audit(&map_of(&blockout, nav_of(&sound())))
}

/// One bay on the north side.
const BAY: Aabb = Aabb { min: Vec3::new(3025.0, 300.0, -10.0), max: Vec3::new(3300.0, 600.0, 10.0) };

fn ids_in(nav: &NavFile, bounds: Aabb) -> Vec<AreaId> {
    nav.areas
        .iter()
        .filter(|area| bounds.contains(area.north_west.midpoint(area.south_east)))
        .map(|area| area.id)
        .collect()
}

fn remove_areas(nav: &mut NavFile, bounds: Aabb) {
    let gone = ids_in(nav, bounds);
    nav.areas.retain(|area| !gone.contains(&area.id));
}

/// Removes the links that `cut` picks, by whether each end is within `bounds`.
fn cut_links(nav: &mut NavFile, bounds: Aabb, cut: fn(bool, bool) -> bool) {
    let inside = ids_in(nav, bounds);
    nav.areas
        .iter_mut()
        .for_each(|area| area.connections.retain(|to| !cut(inside.contains(&area.id), inside.contains(to))));
}

#[track_caller]
fn expect(audit: &Audit, kind: Kind, place: Option<Aabb>) -> Finding {
    let is_there = |finding: &&Finding| {
        finding.kind == kind && place.is_none_or(|bounds| bounds.grown(80.0).contains(finding.position.unwrap()))
    };
    audit
        .findings
        .iter()
        .find(is_there)
        .unwrap_or_else(|| {
            panic!(
                "no {kind:?} there in {:#?}",
                Vec::from_iter(audit.findings.iter().map(|own| (&own.message, &own.setpos)))
            )
        })
        .clone()
}

#[test]
fn the_sound_map_gives_no_finding() {
    let audit = AuditPlan::default().run(&map_of(&sound(), nav_of(&sound())), &Progress::default()).unwrap();
    assert_eq!((audit.findings, audit.skipped), (vec![], vec![]));
    assert!(audit.sweep.is_some() && audit.cash.is_some() && audit.few_angles.is_some());
}

#[test]
fn a_missing_or_foreign_nav() {
    assert_eq!(
        expect(&audit(&Map::of_level("street", sound().build(), None)), Kind::NoNav, None).severity,
        Severity::Error
    );
    let raise = |area: &mut Area| {
        [&mut area.north_west.z, &mut area.south_east.z, &mut area.north_east_z, &mut area.south_west_z]
            .map(|z| *z += 200.0)
            .len()
    };
    assert_eq!(
        expect(&with_nav(|nav| nav.areas.iter_mut().for_each(|area| _ = raise(area))), Kind::NavMismatch, None)
            .severity,
        Severity::Error
    );
}

#[test]
fn a_missing_start_or_goal() {
    expect(&with_map(|map| map.entities[0].class = "info_director".into()), Kind::NoStart, None);
    expect(&with_map(|map| _ = map.entities.pop()), Kind::NoGoal, None);
}

#[test]
fn a_break_in_the_flow() {
    let far_half = Aabb::new([4500.0, -999.0, -99.0], [9999.0, 999.0, 99.0]);
    let audit = with_nav(|nav| cut_links(nav, far_half, |from, to| from != to));
    expect(&audit, Kind::FlowBreak, Some(Aabb::new([4450.0, -600.0, 0.0], [4550.0, 600.0, 0.0])));
    assert_eq!(audit.findings.len(), 1, "the far side is no island besides");
}

#[test]
fn an_island_a_trap_and_a_pocket() {
    expect(&with_nav(|nav| cut_links(nav, BAY, |from, to| from != to)), Kind::Island, Some(BAY));
    expect(&with_nav(|nav| cut_links(nav, BAY, |from, to| from && !to)), Kind::OneWayTrap, Some(BAY));
    // On a shelf that only the infected climb onto.
    let mut shelved = sound();
    shelved.shapes.push(block([3025.0, 400.0, 0.0], [3300.0, 600.0, 200.0]));
    let mut nav = nav_of(&shelved);
    let (north_west, south_east) = (Vec3::new(3025.0, 400.0, 200.0), Vec3::new(3300.0, 600.0, 200.0));
    let below = ids_in(&nav, BAY.grown(60.0))[0].0 as usize - 1;
    nav.areas[below].connections.push(AreaId(9999));
    nav.areas.push(Area {
        id: AreaId(9999),
        north_west,
        south_east,
        north_east_z: 200.0,
        south_west_z: 200.0,
        ..Area::default()
    });
    assert_eq!(expect(&audit(&map_of(&shelved, nav)), Kind::SpawnPocket, None).areas, [AreaId(9999)]);
}

#[test]
fn areas_in_solid_and_in_the_air() {
    let walled = with_map(|map| map.shapes.push(block([3025.0, 200.0, 0.0], [3300.0, 600.0, 300.0])));
    expect(&walled, Kind::AreaInSolid, Some(BAY));
    assert!(walled.findings.iter().all(|own| own.kind != Kind::CashLost), "no robot dies inside a wall");
    let dig = |map: &mut Blockout| {
        let Shape::Carved(.., holes) = &mut map.shapes[0] else { unreachable!() };
        holes.push((Vec3::new(3025.0, 200.0, -50.0), Vec3::new(3300.0, 600.0, 0.0)));
    };
    let audit = with_map(dig);
    expect(&audit, Kind::AreaInAir, Some(BAY));
    expect(&audit, Kind::CashLost, Some(BAY.grown(150.0)));
}

#[test]
fn stretches_where_waves_stall_need_the_fallback_or_come_from_behind() {
    let along = |from: f32, to: f32| Some(Aabb::new([from, -600.0, 0.0], [to, 600.0, 0.0]));
    let bare = street(|x| x < 3000.0);
    let audit = audit(&map_of(&bare, nav_of(&bare)));
    expect(&audit, Kind::WaveStall, along(3000.0, 9000.0));
    expect(&audit, Kind::SpawnsBehind, along(2500.0, 5500.0));
    expect(&audit, Kind::FallbackSpawns, along(2500.0, 5500.0));
    assert!(audit.findings.iter().all(|finding| finding.position.unwrap().x > 2400.0));
}

#[test]
fn places_where_the_infected_cannot_follow() {
    // The bays next door lose their nav too, or it would be within reach through the wall.
    let bays = Aabb::new([2725.0, 150.0, -10.0], [3600.0, 600.0, 10.0]);
    expect(&with_nav(|nav| remove_areas(nav, bays)), Kind::SafeSpot, Some(bays));

    let blocker = |map: &mut Blockout| {
        let keys = [("extent", "130 140 20"), ("teamToBlock", "3"), ("targetname", "gate")]
            .map(|(key, value)| (key.into(), value.into()))
            .into();
        map.entities.push(BlockoutEntity { keys, ..entity("script_nav_blocker", BAY.centre().into(), Vec::new()) });
        map.entities.push(BlockoutEntity {
            keys: [("OnMapSpawn".into(), "gate,BlockNav,,0,-1".into())].into(),
            ..entity("logic_auto", [0.0; 3], Vec::new())
        });
    };
    expect(&with_map(blocker), Kind::SafeSpot, Some(BAY));
}

#[test]
fn a_hole_in_the_nav_where_cash_is_paid() {
    let hole = Aabb::new([3000.0, -150.0, -10.0], [3450.0, 150.0, 10.0]);
    expect(&with_nav(|nav| remove_areas(nav, hole)), Kind::CashPaid, Some(hole));
}

#[test]
fn a_trigger_whose_box_covers_the_street() {
    let pits = [([3050.0, 550.0, -40.0], [3100.0, 600.0, 20.0]), ([3800.0, -600.0, -40.0], [3850.0, -550.0, 20.0])];
    let audit = with_map(|map| map.entities.push(trigger("trigger_hurt", &pits)));
    let between = Some(Aabb::new([3050.0, -600.0, 0.0], [3850.0, 600.0, 0.0]));
    assert!(expect(&audit, Kind::TriggerBox, between).entities[0].starts_with("trigger_hurt"));
    assert_eq!(audit.findings.iter().filter(|own| matches!(own.kind, Kind::TriggerBox | Kind::CashPaid)).count(), 1);
}

#[test]
fn surfaces_that_are_never_seen_from_three_angles() {
    let hollow = (Vec3::ZERO, Vec3::new(50.0, 50.0, 900.0));
    let shapes = vec![Shape::Carved("concrete".into(), hollow.0 - 25.0, hollow.1 + 25.0, vec![hollow])];
    let shaft = Blockout {
        shapes,
        entities: vec![entity("info_player_start", [12.0, 12.0, 0.0], Vec::new())],
        ..Blockout::default()
    };
    assert!(
        expect(
            &AuditPlan::default().run(&map_of(&shaft, nav_of(&shaft)), &Progress::default()).unwrap(),
            Kind::FewAngles,
            None
        )
        .size
            > 0.5
    );
}

#[test]
fn a_baseline_tells_what_broke_from_what_is_only_noise() {
    let bare = street(|x| x < 3000.0);
    let map = map_of(&bare, nav_of(&bare));
    let run = |map: &Map, seed| {
        AuditPlan { quick: true, seed: Seed(seed), ..AuditPlan::default() }.run(map, &Progress::default()).unwrap()
    };
    let (audit, mended) = (run(&map, 1), run(&map_of(&sound(), nav_of(&sound())), 1));
    let before = &audit.findings;
    assert_eq!(Changes::between(before, &run(&map, 2)), Changes::default());
    let fixed = Changes::between(before, &mended);
    assert!(fixed.broken.is_empty() && fixed.fixed.iter().any(|finding| finding.kind == Kind::WaveStall));
    assert_eq!(Changes::between(&[], &audit).broken, fixed.fixed);
    assert_eq!(Changes::between(before, &run(&map.with_edits(Edits::default()), 1)), Changes::default());

    let spanning = |stops| Vec::from_iter(before.iter().map(|own| mapscope_audit::Finding { stops, ..own.clone() }));
    let wider = Audit { findings: spanning(13), ..audit.clone() };
    assert_eq!(
        [0, 7, 10].map(|stops| Changes::between(&spanning(stops), &wider).broken.is_empty()),
        [true, false, true]
    );

    let far_off =
        mapscope_audit::Finding { stops: 99, position: Some(Vec3::splat(9e4)), areas: vec![], ..before[0].clone() };
    let with_another = [&before[..], std::slice::from_ref(&far_off)].concat();
    assert_eq!(Changes::between(&with_another, &audit).fixed, std::slice::from_ref(&far_off));

    let blind = Audit { unknown_models: vec![Vec3::splat(9e4)], checked_bare_floor: false, ..mended.clone() };
    for kind in [Kind::CashLost, Kind::CashPaid, Kind::AreaInAir, Kind::SafeSpot] {
        let earlier = [mapscope_audit::Finding { kind, ..far_off.clone() }];
        assert_eq!([&mended, &blind].map(|later| Changes::between(&earlier, later).fixed.len()), [1, 0], "{kind:?}");
    }

    let mut unmarked = bare.clone();
    unmarked.entities.retain(|entity| entity.class != "info_survivor_position");
    let nav_alone = Map::of_level("", Default::default(), Some(nav_of(&bare)));
    for unchecked in [map_of(&unmarked, nav_of(&bare)), nav_alone] {
        assert_eq!(Changes::between(before, &run(&unchecked, 1)).fixed, []);
    }
}

#[test]
fn markup_in_names_stays_text_on_the_page() {
    let mut blockout = sound();
    let mut hurt = trigger(
        "trigger_hurt",
        &[([3050.0, 550.0, -40.0], [3100.0, 600.0, 20.0]), ([3800.0, -600.0, -40.0], [3850.0, -550.0, 20.0])],
    );
    hurt.keys.insert("targetname".into(), "<img src=x onerror=alert(1)>".into());
    blockout.entities.push(hurt);
    let map = Map::of_level("</title><script>", blockout.build(), Some(nav_of(&sound())));
    let page = html(&[Chapter::new(&map, &audit(&map), None), Chapter::unopened("<script>", "<script>")]);
    assert!(!page.contains("<script") && !page.contains("<img") && page.contains("&lt;img src=x"));
    assert!(page.contains("data:image/png;base64,iVBOR") && !page.contains("://"));
}
