//! Real maps, navs, configs and server logs, from the folder that `MAPSCOPE_TEST_DATA` names.

mod support;

use bevy::math::Vec3;
use mapscope_cash::{Arena, Launch, Rules, Support, analysis::Plan, mission::Mission, sites::Sites};
use mapscope_formats::{bsp::PropSolidity, keyvalues::Block, mdl::MdlHeader, phy::Phy, text};
use mapscope_map::{Content, Edits, GameFolder, Map, MapSource, OpenOptions, Progress, Seed};
use mapscope_nav::{Field, FieldSource};
use mapscope_world::{Body, Files, NoFiles, Placement, SurfaceTable, collision::Nearby};
use std::{io::Write, path::PathBuf};
use support::{data, json, point, read_csv, refusal};

fn open(path: &str) -> Map {
    let options = OpenOptions { game: GameFolder::None, ..OpenOptions::default() };
    MapSource::Files(vec![data(path)]).open(&options, &Progress::default()).unwrap()
}

/// Each file in the folder's own list of sources, with what an independent reader measured.
fn listed_files() -> Vec<(String, String)> {
    let sources = std::fs::read_to_string(data("maps/SOURCES.md")).unwrap();
    let rows = sources.lines().map(|line| line.split('|').map(str::trim).collect::<Vec<_>>());
    rows.filter(|cells| cells.len() == 9 && cells[2].parse::<u64>().is_ok())
        .map(|cells| (cells[1].into(), cells[7].into()))
        .collect()
}

/// The number that comes before `word`.
fn count(measured: &str, word: &str) -> Option<u64> {
    measured[..measured.find(&format!(" {word}"))?].rsplit(' ').next()?.parse().ok()
}

#[test]
#[ignore = "needs MAPSCOPE_TEST_DATA"]
fn every_map_and_nav_opens_with_its_measured_counts() {
    let refused = [("momentum_mp_lobby", "version 25"), ("really_rar", "RAR archive"), ("glasstrap_final", "no areas")];
    let (mut maps, mut navs) = (0, 0);
    for (name, measured) in
        listed_files().into_iter().filter(|(name, _)| [".bsp", ".nav", ".zip"].iter().any(|kind| name.contains(kind)))
    {
        let path = data(&format!("maps/{name}"));
        if let Some((_, cause)) = refused.iter().find(|(own, _)| name.contains(own)) {
            assert!(refusal("info", &[&path]).contains(cause), "{name}");
            continue;
        }
        let info = json("info --no-game", &[&path]);
        if name.contains(".nav") || (measured.contains("packed `maps/") && !measured.contains("pair with")) {
            assert_eq!(
                ["areas", "ladders"].map(|key| info["nav"][key].as_u64()),
                ["areas", "ladders"].map(|word| count(&measured, word)),
                "{name}"
            );
            navs += 1;
        }
        if !name.contains(".nav") {
            let keys = ["brushes", "displacements", "static_props", "entities"];
            assert_eq!(
                keys.map(|key| info["map"][key].as_u64()),
                keys.map(|key| count(&measured, &key.replace('_', " "))),
                "{name}"
            );
            assert!(measured.contains(&format!("BSP v{}", info["map"]["bsp_version"])), "{name}");
            maps += 1;
        }
    }
    assert!(maps >= 30 && navs >= 30, "only {maps} maps and {navs} navs are listed");
}

#[test]
#[ignore = "needs MAPSCOPE_TEST_DATA"]
fn the_field_gives_a_real_servers_path_distances() {
    let nav = open("maps/l4d2/nav/c8m3_sewers.nav").nav;
    let [survivors, spawns] = ["survivors", "spawns"].map(|name| {
        read_csv(&data(&format!("anne/measurements/{name}_20260806.csv")))
            .into_iter()
            .filter(|row| row["map"] == "c8m3_sewers")
            .collect::<Vec<_>>()
    });
    assert_eq!(spawns.len(), 36);
    for spawn in spawns {
        let target = survivors
            .iter()
            .find(|row| row["progress"] == spawn["progress"] && row["client"] == spawn["target"])
            .unwrap();
        let field =
            Field::new(&nav, &[FieldSource { area: nav.area_at(point(target, "")).unwrap(), owner: 1 }], 4032.0);
        let ours = field.get(nav.area_at(point(&spawn, "req_")).unwrap()).unwrap().distance;
        assert!((ours - spawn["nav_distance"].parse::<f32>().unwrap()).abs() <= 1.0, "{ours} for {spawn:?}");
    }
}

#[test]
#[ignore = "needs MAPSCOPE_TEST_DATA"]
fn computed_flow_is_close_to_the_engines() {
    let survivors = read_csv(&data("anne/measurements/survivors_20260806.csv"));
    let median = |errors: &mut [f32]| {
        errors.sort_by(f32::total_cmp);
        (errors[(errors.len() - 1) / 2] + errors[errors.len() / 2]) / 2.0
    };
    let mut pooled = Vec::new();
    for name in ["c1m1_hotel", "c4m5_milltown_escape", "c5m1_waterfront", "c8m1_apartment", "c8m3_sewers"] {
        let start = (name == "c8m3_sewers").then_some(Vec3::new(10940.0, 4750.0, 16.0));
        let map = open(&format!("maps/l4d2/nav/{name}.nav")).with_edits(Edits { start, ..Edits::default() });
        let error = |row: &support::Row| {
            let ours = map.nav.area_at(point(row, "")).and_then(|area| map.flow.raw[area]);
            ours.map_or(100.0, |flow| (map.flow.percent(flow) - row["flow_pct"].parse::<f32>().unwrap()).abs())
        };
        let mut errors: Vec<_> = survivors.iter().filter(|row| row["map"] == name).map(error).collect();
        println!("{name}: median error {:.1} points, max flow {:.0}", median(&mut errors), map.flow.max);
        assert!(median(&mut errors) <= 10.0, "{name}");
        pooled.extend(errors);
    }
    println!("pooled: {:.2}", median(&mut pooled));
    assert!(median(&mut pooled) <= 3.0);
}

#[test]
#[ignore = "needs MAPSCOPE_TEST_DATA"]
fn a_servers_configs_and_stripper_files_take_effect() {
    let cvars = json("spawn --list-cvars --cfg", &[&data("anne/cfg/annehappy_spawn.cfg")]);
    assert_eq!(
        (cvars["inf_TeleportDistance"].as_str(), cvars["l4d_infected_limit"].as_str()),
        (Some("600"), Some("4"))
    );
    assert_eq!(
        json("spawn --cfg", &[&data("anne/cfg/annehappy_spawn.cfg"), &"--cfg", &data("anne/cfg/AnneHappy8.cfg")])["spawned"],
        8
    );

    for (name, entities) in [("c1m1_hotel", 1902), ("c5m1_waterfront", 838)] {
        let files = [data(&format!("maps/l4d2/nav/{name}.nav")), data(&format!("maps/l4d2/lmp/{name}_l_0.lmp"))];
        let info = json("info --stripper", &[&data("anne/stripper"), &files[0], &files[1]]);
        let changes = |kind: &str| {
            info["stripper"].as_array().unwrap().iter().map(|file| file["changes"][kind].as_i64().unwrap()).sum::<i64>()
        };
        assert!(["added", "removed", "modified"].iter().all(|kind| changes(kind) > 10), "{info}");
        assert_eq!(info["map"]["entities"], entities);
        assert_eq!(info["map"]["entities_as_served"], entities + changes("added") - changes("removed"));
    }
}

#[test]
#[ignore = "needs MAPSCOPE_TEST_DATA"]
fn cash_shares_agree_with_an_independent_reading_of_the_rules() {
    let readings = [
        ("mvm_kelly_rc1b.bsp", [7.7, 17.1]),
        ("mvm_manndarin_final.bsp.bz2", [10.0, 32.6]),
        ("mvm_logvalley_b9.bsp.bz2", [9.5, 10.1]),
    ];
    for (name, expected) in readings {
        let result = json(
            "cash --everywhere --no-props --no-game --elasticity 0.25 --drops 30000",
            &[&data(&format!("maps/tf2/pairs/{name}"))],
        );
        let ours = ["no_nav", "respawn_room"].map(|outcome| result["outcomes"][outcome].as_f64().unwrap() / 300.0);
        assert!(ours.iter().zip(expected).all(|(ours, theirs)| (ours - theirs).abs() <= 2.0), "{name}: {ours:?}");
    }
}

#[test]
#[ignore = "needs MAPSCOPE_TEST_DATA"]
fn a_pack_rests_on_a_packed_prop_and_bounces_by_material() {
    let arena = Arena::new(open("maps/css/pairs/hns_floppytown_css.bsp"), Rules::default());
    let world = &arena.map.world;
    let has_hull = |prop: &mapscope_formats::bsp::StaticProp| {
        prop.solidity == PropSolidity::Hull && world.assets.shape(&prop.model).is_some()
    };
    let index = world.level.props.iter().position(has_hull).unwrap();
    let prop = &world.level.props[index];
    let bounds = Placement::of_prop(prop).bounds(world.assets.shape(&prop.model).unwrap().hull);
    let launch =
        Launch { start: bounds.centre().with_z(bounds.max.z + 12.0), velocity: Vec3::NEG_Z, value: 25, red: false };
    let verdict = arena.settle(launch, &mut Nearby::default());
    assert_eq!(
        (verdict.support, world.collision.matter(verdict.resting_on.unwrap()).body),
        (Support::Prop, Body::Prop(index as u32))
    );

    // That map's materials all have the default surface, and this one packs several others.
    let arena = Arena::new(open("maps/tf2/bsp/mvm_minceraft_a13.bsp.bz2"), Rules::default());
    let world = &arena.map.world;
    // The first bounce of a straight fall onto level floor, by the surface that it meets.
    let mut rebounds = std::collections::BTreeMap::new();
    let plan = Plan {
        sites: Sites::everywhere(&arena.map).unwrap(),
        victim: Default::default(),
        velocity: Some(Vec3::Z * -900.0),
        kills: 0,
        seed: Seed(1),
    };
    for number in 0..500 {
        plan.kill(number, &arena, |launch, _| {
            let mut pack = mapscope_cash::Pack::new(launch, &arena, &mut Nearby::default());
            let first = (0..20)
                .find_map(|_| pack.step(&arena, &mut Nearby::default()))
                .filter(|own| own.hit.normal == Vec3::Z && own.speed_after > 0.0);
            let surface =
                first.map(|own| (world.assets.surface(own.hit.surface), own)).filter(|(surface, _)| !surface.guessed);
            rebounds.extend(surface.map(|(surface, own)| {
                (surface.property.clone(), (100.0 * own.speed_after / own.speed_before).round() as u32)
            }));
        });
    }
    assert!(
        rebounds
            .iter()
            .all(|(property, &share)| share as f32 == (100.0 * SurfaceTable::stock().elasticity(property)).round()),
        "{rebounds:?}"
    );
    assert!(rebounds.values().min() < rebounds.values().max(), "{rebounds:?}");
}

#[test]
#[ignore = "needs MAPSCOPE_TEST_DATA"]
fn every_mission_model_material_and_script_loads() {
    let mut loaded = 0;
    let mut load = |name: &str, bytes: &[u8], measured: &str| match name.rsplit('.').next().unwrap() {
        "phy" => {
            let phy = Phy::parse(bytes).unwrap();
            assert!(
                phy.solids.iter().all(|pieces| !pieces.is_empty())
                    && count(measured, "solids").is_none_or(|own| own == phy.solids.len() as u64),
                "{name}"
            );
            loaded += 1;
        }
        "mdl" => assert!(
            measured.is_empty() || measured.contains(&format!("{:#010x}", MdlHeader::parse(bytes).unwrap().checksum)),
            "{name}"
        ),
        "vmt" => {
            let material = Block::parse(&text(bytes)).unwrap_or_else(|error| panic!("{name}: {error}"));
            let property = material.children().next().and_then(|(_, body)| body.text("$surfaceprop")).unwrap_or("none");
            assert!(measured.is_empty() || measured.ends_with(&property.to_lowercase()), "{name}");
            loaded += 1;
        }
        _ => {}
    };
    for (name, measured) in listed_files() {
        let path = format!("maps/{name}");
        if name.ends_with(".pop") {
            let mission = Mission::open(&data(&path), &NoFiles).unwrap();
            assert_eq!(mission.waves.is_empty(), name.contains("/robot_"), "{name}");
            assert!(
                mission.waves.iter().all(|wave| wave.iter().map(|purse| purse.credits).sum::<f64>() >= 0.0)
                    && mission.warnings.iter().all(|own| !own.contains("#base"))
            );
        } else if name.contains(".bsp") && !name.starts_with("odd/") {
            let content = open(&path).content;
            content
                .paths()
                .filter(|own| own.ends_with(".vmt") || own.ends_with(".phy"))
                .for_each(|own| load(own, &content.read(own).unwrap(), ""));
        } else {
            load(&name, &std::fs::read(data(&path)).unwrap(), &measured);
        }
    }
    assert!(loaded > 400, "only {loaded} files");

    let (game, mut table) = (Content::of_folder(&data("maps/tf2")), SurfaceTable::default());
    let manifest = game.read_keyvalues("scripts/surfaceproperties_manifest.txt").unwrap();
    manifest
        .children()
        .flat_map(|(_, list)| list.texts("file"))
        .for_each(|file| table.add_script(&game.read_keyvalues(file).unwrap()));
    for property in
        ["default", "dirt", "grass", "wood", "wood_crate", "concrete", "brick", "metal", "tile", "metal_bouncy"]
    {
        assert_eq!(table.elasticity(property), SurfaceTable::stock().elasticity(property), "{property}");
    }
}

#[test]
#[ignore = "needs MAPSCOPE_TEST_DATA"]
fn mannhattans_nav_entities_and_mission_load_without_its_map() {
    let files = [
        "nav/mvm_mannhattan.nav",
        "entities/mvm_mannhattan.lmp",
        "scripts/population/mvm_mannhattan_original_empire_escalation.pop",
    ];
    let [nav, entities, mission] = files.map(|name| data(&format!("maps/tf2/{name}")));
    let info = json("info", &[&entities, &nav]);
    assert_eq!((info["nav"]["areas"].as_u64(), info["map"]["entities"].as_u64()), (Some(920), Some(704)));
    assert_eq!(json("cash", &[&entities, &nav, &"--mission", &mission])["waves"].as_array().unwrap().len(), 6);
}

#[test]
#[ignore = "needs MAPSCOPE_TEST_DATA"]
fn real_packages_give_their_stated_checksums() {
    let read = |package: &str, path: &str| Content::of_vpk(&data(&format!("maps/{package}"))).unwrap().read(path);
    for package in ["vpk/v2/steamdb_test_dir.vpk", "vpk/v2/steamdb_test_000.vpk", "vpk/v2/steamdb_test_single.vpk"] {
        assert_eq!(
            read(package, "kitten.jpg").map(|bytes| (bytes.len(), crc32fast::hash(&bytes))),
            Some((16361, 0x9C80_0116))
        );
    }
    assert_eq!(
        read("vpk/v2/preload.vpk", "lorem.txt").map(|bytes| (bytes.len(), crc32fast::hash(&bytes))),
        Some((644, 0xF2CA_FA54))
    );
    assert!(read("vpk/v1_multi/test_dir.vpk", "a/b/c/d/testfile3.bin").unwrap().starts_with(b"OK"));
    let directory =
        mapscope_formats::vpk::Vpk::parse(&std::fs::read(data("maps/vpk/v2/platform_misc_dir.vpk")).unwrap()).unwrap();
    assert_eq!((directory.entries.len(), directory.entries["addons/chess/chess.vdf"].crc), (393, 0xA411_5395));
    for package in ["vpk/v1_multi/test_dir.vpk", "l4d2/vpk/fix_garbage.vpk", "l4d2/vpk/thesaccing.vpk"] {
        // Reading checks each file against its checksum.
        let content = Content::of_vpk(&data(&format!("maps/{package}"))).unwrap();
        assert!(content.paths().count() > 0 && content.paths().all(|path| content.read(path).is_some()), "{package}");
        assert!(refusal("info", &[&data(&format!("maps/{package}"))]).contains("no map or nav in it"));
    }
}

#[test]
#[ignore = "needs MAPSCOPE_TEST_DATA"]
fn real_pairs_open_from_a_package_in_a_zip() {
    let pairs = ["tf2/pairs/mvm_kelly_rc1b", "l4d2/pairs/l4d_base_campaign01"];
    let (mut tree, mut stored) = (Vec::new(), Vec::new());
    for path in pairs.iter().flat_map(|pair| ["bsp", "nav"].map(|kind| data(&format!("maps/{pair}.{kind}")))) {
        let bytes = std::fs::read(&path).unwrap();
        tree.extend(
            format!("{}\0maps\0{}\0", path.extension().unwrap().display(), path.file_stem().unwrap().display()).bytes(),
        );
        tree.extend(
            [crc32fast::hash(&bytes), 0x7FFF_0000, stored.len() as u32, bytes.len() as u32, 0xFFFF]
                .map(u32::to_le_bytes)
                .concat(),
        );
        stored.extend(bytes);
    }
    tree.push(0);
    let folder = tempfile::tempdir().unwrap();
    let path: PathBuf = folder.path().join("addon.zip");
    let mut zip = zip::ZipWriter::new(std::fs::File::create(&path).unwrap());
    zip.start_file("addon.vpk", zip::write::SimpleFileOptions::default().compression_level(Some(1))).unwrap();
    zip.write_all(&[[0x55AA_1234, 1, tree.len() as u32].map(u32::to_le_bytes).concat(), tree, stored].concat())
        .unwrap();
    zip.finish().unwrap();
    assert!(refusal("info", &[&path]).contains("l4d_base_campaign01, mvm_kelly_rc1b"));
    assert_eq!(
        ["mvm_kelly_rc1b", "l4d_base_campaign01"]
            .map(|name| json("info --map", &[&name, &path])["nav"]["areas"].as_u64()),
        [Some(904), Some(150)]
    );
}

#[test]
#[ignore = "needs MAPSCOPE_TEST_DATA"]
fn water_and_glass_that_are_entities_are_seen_through() {
    let source = mapscope_map::MapSource::Files(vec![support::data("maps/css/pairs/fy_pool_day.bsp")]);
    let level = source.open(&Default::default(), &Default::default()).unwrap().world.level.clone();
    let kinds = |model: usize| -> std::collections::BTreeSet<_> {
        let named = |face: &mapscope_world::Face| {
            format!("{} {:?}", level.materials[face.material].name, face.kind).to_lowercase()
        };
        level.models[model].faces.iter().map(named).collect()
    };
    assert_eq!(Vec::from_iter(kinds(3)), ["poolday/bluewater water"]);
    assert_eq!(Vec::from_iter(kinds(5)), ["poolday/window seethrough", "tools/toolsskybox sky"]);
}
