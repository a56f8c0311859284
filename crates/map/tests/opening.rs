use glam::Vec3;
use mapscope_formats::{
    bsp::Bsp,
    nav::{Dialect, NavFile, SpawnAttributes},
};
use mapscope_map::{
    Edit, Edits, GameFolder, Map, MapSource, NavOrigin, OpenError, OpenOptions, Progress, sandbox::Cell,
};
use mapscope_nav::{AreaIndex, Field, FieldSource, FlowBasis, generate::generate_while, search};
use mapscope_samples::{Flavour, bsp, bz2, mdl, nav, phy, seven_zip, vpk, words, zip};
use mapscope_world::{Filter, lighting::LightAtlas};
use proptest::{prelude::*, test_runner::RngSeed};

/// Writes `files` to a fresh folder, and opens the `named` ones.
fn open_with(
    files: &[(&str, &[u8])],
    named: &[&str],
    options: impl FnOnce(&std::path::Path, &mut OpenOptions),
) -> Result<Map, OpenError> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    let mut chosen = OpenOptions::default();
    options(folder.path(), &mut chosen);
    MapSource::Files(named.iter().map(|name| folder.path().join(name)).collect()).open(&chosen, &Progress::default())
}

fn open(files: &[(&str, &[u8])], named: &[&str]) -> Result<Map, OpenError> {
    open_with(files, named, |_, _| ())
}

fn plain() -> Vec<u8> {
    bsp(Flavour::Plain(20), &[])
}

#[test]
fn every_flavour_of_bsp_gives_the_same_world() {
    for flavour in [Flavour::Plain(19), Flavour::Plain(20), Flavour::Plain(21), Flavour::Lzma, Flavour::Left4Dead2] {
        let map = open(&[("a.bsp", &bsp(flavour, &[]))], &["a.bsp"]).unwrap();
        let facts = map.report.bsp.unwrap();
        assert_eq!((facts.brushes, facts.displacements, facts.entities), (2, 1, 3), "{flavour:?}");
        // From above the trigger, whose brush is solid in the file, down to the floor and to the displacement.
        let ground = |x: f32| {
            1000.0
                - 2000.0
                    * map
                        .world
                        .collision
                        .ray(Vec3::new(x, 50.0, 1000.0), Vec3::new(x, 50.0, -1000.0), Filter::SOLID)
                        .fraction
        };
        assert!(ground(-50.0).abs() < 0.1 && (ground(50.0) - 64.0).abs() < 0.1, "{flavour:?}");
        assert_eq!(map.world.triggers[0].bounds.max, Vec3::new(257.0, 257.0, 501.0));
        assert_eq!(map.report.nav, NavOrigin::Generated);
        assert!(map.nav.area_beneath(Vec3::new(-200.0, -200.0, 10.0)).is_some());
    }
}

#[test]
fn every_nav_version_and_dialect_reads() {
    let games = [
        (16, 1, Dialect::CounterStrike),
        (16, 2, Dialect::TeamFortress),
        (15, 13, Dialect::Left4Dead),
        (16, 14, Dialect::Left4Dead),
    ];
    for (version, subversion, dialect) in (1..=16).map(|version| (version, 0, Dialect::Plain)).chain(games) {
        let file = NavFile::parse(&nav(version, subversion, 3)).unwrap();
        assert_eq!(
            (file.dialect, file.areas.len(), file.ladders.len()),
            (dialect, 3, usize::from(version >= 6)),
            "version {version}"
        );
        assert_eq!(file.areas[1].connections.iter().map(|id| id.0).collect::<Vec<_>>(), [3, 1]);
        assert_eq!(file.areas[2].spawn_attributes == SpawnAttributes::OBSCURED, dialect == Dialect::Left4Dead);
    }
}

#[test]
fn a_nav_that_is_named_beats_one_beside_which_beats_one_inside() {
    let map = bsp(Flavour::Lzma, &zip(&[("MAPS\\Карта.nav", &nav(16, 2, 2))]));
    let (packed, beside, named) = (bz2(&map), bz2(&nav(16, 2, 3)), nav(16, 2, 4));
    let files: [(&str, &[u8]); 3] = [("Карта.BSP.bz2", &packed), ("КАРТА.Nav.BZ2", &beside), ("other.nav", &named)];
    assert_eq!(open(&files[..1], &[files[0].0]).unwrap().nav.len(), 2);
    assert_eq!(open(&files, &[files[0].0]).unwrap().nav.len(), 3);
    let both = open(&files, &["other.nav", files[0].0]).unwrap();
    assert_eq!((both.name.as_str(), both.nav.len(), both.report.nav_size_differs), ("Карта", 4, true));
}

#[test]
fn archives_open_however_they_are_nested_or_split() {
    let (map, mesh) = (plain(), nav(16, 14, 3));
    let pair: [(&str, &[u8]); 3] =
        [("maps/a.bsp", &map), ("maps/a.nav", &mesh), ("materials/wood/plank.vmt", b"L { $surfaceprop tile }")];
    let (single, (directory, part)) = (vpk(1, false, &pair).0, vpk(2, true, &pair));
    let split: [(&str, &[u8]); 2] = [("pak_dir.vpk", &directory), ("pak_000.vpk", &part)];
    let deep = bz2(&seven_zip(&[("inner.zip", &zip(&[("Addon/a.vpk", &single)]))]));
    let opened = [
        open(&[("a.vpk", &single)], &["a.vpk"]),
        open(&split, &["pak_dir.vpk"]),
        open(&split, &["pak_000.vpk"]),
        open(&[("a.zip", &zip(&split))], &["a.zip"]),
        open(&[("a.7z.bz2", &deep)], &["a.7z.bz2"]),
        open(&pair, &[""]),
    ];
    for map in opened.map(Result::unwrap) {
        assert_eq!((map.name.as_str(), map.nav.len(), map.world.assets.surfaces[1].elasticity), ("a", 3, 0.3));
    }
}

#[test]
fn several_maps_are_listed_until_one_is_picked() {
    let archive = zip(&[
        ("b.bsp", &plain()),
        ("a.bsp", &plain()),
        ("b.nav", &nav(16, 0, 5)),
        ("__MACOSX/._a.bsp", b"junk"),
        ("../c.bsp", &plain()),
    ]);
    let pick = |name: Option<&str>| {
        open_with(&[("pack.zip", &archive)], &["pack.zip"], |_, options| options.map = name.map(String::from))
    };
    assert_eq!(pick(None).unwrap_err(), OpenError::SeveralMaps(vec!["a".into(), "b".into()]));
    assert_eq!((pick(Some("B")).unwrap().nav.len(), &pick(Some("a")).unwrap().report.nav), (5, &NavOrigin::Generated));
    assert!(pick(Some("c")).unwrap_err().to_string().contains("pick one of a, b"));
}

#[test]
fn of_two_maps_with_one_name_the_first_opens_with_its_own_nav_and_says_so() {
    let files: [(&str, &[u8]); 4] =
        [("v1/a.bsp", &plain()), ("v1/a.nav", &nav(16, 0, 5)), ("v2/a.bsp", &plain()), ("v2/a.nav", &nav(16, 0, 3))];
    let map = open(&files, &files.map(|own| own.0)).unwrap();
    assert!(map.nav.len() == 5 && map.report.warnings[0].contains("has the same name"), "{:?}", map.report);
    let meshes = open(&[("a.tri", &[0; 36]), ("b.gltf", b"{}")], &["a.tri", "b.gltf"]);
    assert_eq!(meshes.unwrap_err(), OpenError::SeveralMaps(vec!["a".into(), "b".into()]));
}

#[test]
fn every_file_that_went_into_a_map_is_watched_and_so_is_a_nav_to_come() {
    let watched = |map: Map| Vec::from_iter(map.watched.iter().map(|own| own.file_name().unwrap().to_owned()));
    assert_eq!(watched(open(&[("pack.zip", &zip(&[("a.bsp", &plain())]))], &["pack.zip"]).unwrap()), ["pack.zip"]);
    let files: [(&str, &[u8]); 3] = [("a.bsp", &plain()), ("a_l_0.lmp", b"{}"), ("global_filters.cfg", b"add: {}")];
    let map = open_with(&files, &["a.bsp"], |root, options| options.stripper = Some(root.into())).unwrap();
    assert_eq!(watched(map), ["a.bsp", "a.nav", "a_l_0.lmp", "global_filters.cfg"]);
}

#[test]
fn generating_a_nav_stops_when_it_is_no_longer_wanted() {
    let (map, asked) = (Map::demo(), std::cell::Cell::new(0));
    let partial = generate_while(&map.world, &|| asked.replace(asked.get() + 1) < 100).nav;
    assert!(asked.get() < 110 && partial.areas.len() < map.nav.len() / 4, "{asked:?}");
}

#[test]
fn a_model_with_a_damaged_hull_counts_as_missing() {
    let has_shape = |hull: &[u8]| {
        let entities = b"{ classname prop_physics model models/a.mdl }";
        let files: [(&str, &[u8]); 3] = [("a.lmp", entities), ("models/a.mdl", &mdl()), ("models/a.phy", hull)];
        open(&files, &[""]).unwrap().world.assets.shape("models/a.mdl").is_some()
    };
    assert_eq!([has_shape(&phy(1)), has_shape(&phy(1)[..90])], [true, false]);
}

#[test]
fn the_pakfile_comes_before_the_game_and_the_game_keeps_its_own_order() {
    let info =
        b"GameInfo { FileSystem { SearchPaths { game+mod tf/first.vpk Game |gameinfo_path|. platform other } } }";
    let package = vpk(2, false, &[("materials/wood/plank.vmt", b"L { $surfaceprop rubber }")]).0;
    let elasticity = |pakfile: &[u8], game: fn(&std::path::Path) -> GameFolder| {
        let files: [(&str, &[u8]); 6] = [
            ("tf/maps/a.bsp", &bsp(Flavour::Plain(20), pakfile)),
            ("tf/gameinfo.txt", info),
            ("tf/first_dir.vpk", &package),
            ("tf/Materials/Wood/Plank.vmt", b"L { $surfaceprop dirt }"),
            ("tf/scripts/surfaceproperties_manifest.txt", b"m { file scripts/own.txt }"),
            ("tf/scripts/own.txt", b"rubber { elasticity 0.8 }"),
        ];
        open_with(&files, &["tf/maps/a.bsp"], |root, options| options.game = game(root)).unwrap().world.assets.surfaces
            [1]
        .elasticity
    };
    assert_eq!(elasticity(&[], |_| GameFolder::Find), 0.8);
    assert_eq!(elasticity(&[], |root| GameFolder::At(root.into())), 0.8);
    assert_eq!(elasticity(&[], |_| GameFolder::None), 0.1);
    assert_eq!(
        elasticity(&zip(&[("materials/wood/plank.vmt", b"L { $surfaceprop tile }")]), |_| GameFolder::Find),
        0.3
    );
}

#[test]
fn lump_patches_apply_in_order_until_one_is_missing() {
    let patch = |revision, count: usize| [words(&[20, 0, 0, 2 * count as i32, revision]), b"{}".repeat(count)].concat();
    let (first, second, stray, stale) = (patch(0, 4), patch(0, 5), patch(0, 6), patch(9, 7));
    let map = open(
        &[
            ("a.bsp", &plain()),
            ("a_l_0.lmp", &first),
            ("A_L_1.lmp", &second),
            ("a_l_2.lmp", &stale),
            ("a_l_4.lmp", &stray),
        ],
        &["a.bsp"],
    )
    .unwrap();
    assert_eq!(map.world.entities.len(), 5);
    assert!(map.report.warnings[0].contains("revision 9"));
}

#[test]
fn an_exports_flow_replaces_ours_with_or_without_the_map() {
    let export =
        br#"{"version":2,"map":"a","maxFlow":900.0,"edges":[[0,1]],"ents":[["weapon_spawn",1,2,3,0,0,0,0,0,0,0]],
        "areas":[[1,150,50,0,100,0,0,200,100,0,700.0,0],[2,250,50,0,200,0,0,300,100,0,-1.0,0]]}"#;
    let files: [(&str, &[u8]); 3] = [("graph.json", export), ("a.bsp", &plain()), ("a.nav", &nav(16, 14, 3))];
    for (named, areas, entities) in
        [(&["graph.json"][..], 2, 1), (&["a.bsp", "graph.json"], 2, 3), (&["graph.json", "a.nav", "a.bsp"], 3, 3)]
    {
        let map = open(&files, named).unwrap();
        assert_eq!((map.name.as_str(), map.nav.len(), map.world.entities.len()), ("a", areas, entities));
        assert_eq!(
            (map.flow.basis, map.flow.max, &map.flow.raw.0[..2]),
            (FlowBasis::Given, 900.0, &[Some(700.0), None][..])
        );
    }
}

#[test]
fn what_cannot_be_opened_is_named_for_what_it_is() {
    let mut newer = plain();
    newer[4] = 25;
    let nested = (0..5).fold(plain(), |inner, level| zip(&[(if level == 0 { "a.bsp" } else { "inner.zip" }, &inner)]));
    let cases: [(&str, &[u8], &str); 9] = [
        ("a.bsp.bz2", b"Rar!\x1a\x07\0", "RAR archive"),
        ("a.bsp", &newer, "version 25 BSP"),
        ("a.bsp", &plain()[..1200], "cut short"),
        ("a.bsp", b"", "it is empty"),
        ("a.bsp.bz2", b"<!DOCTYPE html>", "web page"),
        ("a.nav", &nav(16, 0, 0), "no areas"),
        ("a.vpk", &vpk(2, false, &[("maps/a.vmap_c", b"12345")]).0, "Source 2"),
        ("a.zip", &nested, "nested more than 4 deep"),
        ("notes.txt", b"hello", "not a kind of file"),
    ];
    for (name, bytes, cause) in cases {
        let message = open(&[(name, bytes)], &[name]).unwrap_err().to_string();
        assert!(message.contains(name) && message.contains(cause), "{message}");
    }
}

#[test]
fn a_damaged_optional_part_does_not_stop_the_rest() {
    let map = open(&[("a.bsp", &bsp(Flavour::Plain(20), b"not a zip")), ("a.nav", &nav(16, 2, 3)[..60])], &["a.bsp"])
        .unwrap();
    assert!(map.report.warnings[0].contains("packed files") && map.report.warnings[1].contains("a.nav"));
    assert!(map.report.nav == NavOrigin::Generated && !map.nav.is_empty());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damage_gives_an_error_or_a_map_but_never_a_panic(
        which in 0..5_usize,
        hits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(vec![0, 1, -1, 77, 0x7FC0_0000, 0x4974_0000, i32::MAX, i32::MIN])), 1..4),
        cut in prop::option::weighted(0.15, any::<prop::sample::Index>()),
    ) {
        let (name, mut bytes) = match which {
            0 | 1 => ("a.bsp", plain()),
            2 => ("a.bsp", bsp(Flavour::Lzma, &[])),
            3 => ("a.nav", nav(16, 14, 4)),
            _ => ("a.vpk", vpk(2, false, &[("maps/a.nav", &nav(9, 0, 2))]).0),
        };
        for (place, value) in hits {
            let at = place.index(bytes.len() - 4) & !1;
            bytes[at..at + 4].copy_from_slice(&value.to_le_bytes());
        }
        bytes.truncate(cut.map_or(bytes.len(), |cut| cut.index(bytes.len())));
        let files: [(&str, &[u8]); 2] = [(name, &bytes), ("a.nav", &nav(16, 2, 2))];
        match open(&files[..1 + usize::from(name == "a.bsp")], &[name]) {
            Ok(map) => prop_assert!(LightAtlas::build(&map.world).size.x > 0 && (name != "a.bsp" || Bsp::parse(&bytes, &[]).is_ok())),
            Err(error) => prop_assert!(error.to_string().contains(name)),
        }
    }
}

#[test]
fn the_demo_maps_generated_nav_has_its_storeys_ladder_drop_and_bare_ledge() {
    let map = Map::demo();
    let at = |point: [f32; 3]| map.nav.area_beneath(point.into());
    let walks = |from: AreaIndex, to: AreaIndex| search::forward(&map.nav, [from]).get(to).is_some();
    let (start, goal) = (map.flow.route[0], *map.flow.route.last().unwrap());
    assert!([start, goal].iter().all(|&area| map.nav[area].spawn_attributes.contains(SpawnAttributes::CHECKPOINT)));
    assert!(walks(start, goal) && !walks(goal, start), "the balcony is a one-way drop");
    assert!(
        [0.0, 150.0, 300.0, 450.0]
            .iter()
            .all(|&z| at([300.0, 500.0, z]).is_some_and(|area| map.nav[area].centre.z == z && walks(start, area)))
    );
    let to_street =
        Field::new(&map.nav, &[FieldSource { area: at([-1200.0, -400.0, 160.0]).unwrap(), owner: 1 }], f32::INFINITY);
    assert!(to_street.get(start).unwrap().uses_ladder);
    assert_eq!((at([0.0, 260.0, 300.0]), map.flow.cut_off(&map.nav).count()), (None, 0));
}

#[test]
fn a_wall_in_the_sandbox_makes_the_path_longer_than_the_line() {
    let distance = |edits: &[Edit]| {
        let mut all = Edits::default();
        edits.iter().for_each(|edit| all.apply(edit));
        let map = Map::sandbox().with_edits(all);
        let [from, area] = [125.0, 325.0].map(|x| map.nav.area_at(Vec3::new(x, 125.0, 0.0)).unwrap());
        assert_eq!(map.flow.raw[area], Some(300.0));
        Field::new(&map.nav, &[FieldSource { area, owner: 1 }], f32::INFINITY).get(from).unwrap().distance
    };
    let paint = |wall| Edit::Paint { cell: Cell(4, 2), wall };
    assert_eq!(distance(&[paint(true), paint(false)]), 200.0);
    assert!((distance(&[paint(true)]) - (100.0 + 100.0 * 2.0_f32.sqrt())).abs() < 0.01);
}

#[test]
fn a_mesh_with_no_height_at_all_gets_a_nav() {
    let floor = [0.0, 0.0, 0.0, 600.0, 0.0, 0.0, 0.0, 600.0, 0.0].map(f32::to_le_bytes).concat();
    let map = open(&[("yard.tri", &floor)], &["yard.tri"]).unwrap();
    assert!(map.nav.area_beneath(Vec3::new(150.0, 150.0, 10.0)).is_some());
}
