//! Maps, navs, meshes, models and textures.

use crate::{Folder, Outcome, Trial, joined, play, split};
use mapscope_formats::{bsp::Bsp, gltf::parse_gltf, nav::NavFile, studio::parse_meshes, tri::parse_tri, vtf::Picture};
use mapscope_map::Map;
use mapscope_samples::{self as samples, Flavour};
use mapscope_world::Level;

pub(crate) const TRIALS: &[Trial] = &[
    Trial {
        name: "bsp",
        run: |bytes| Ok(Bsp::parse(bytes, &[]).map(|bsp| play::level(bsp.into()))?),
        samples: || {
            let flavours = [Flavour::Plain(19), Flavour::Lzma, Flavour::Left4Dead2];
            flavours.map(|own| samples::bsp(own, &[])).into_iter().chain([with_prop()]).collect()
        },
    },
    Trial {
        name: "lump_patch",
        run: |bytes| beside_a_map(&[("a_l_0.lmp", bytes)], &["a_l_0.lmp"]),
        samples: || vec![ENTITIES.into(), samples::words(&[20, 18, 0, 24, 0, 0, 6, 1, 0, 5, 1])],
    },
    Trial {
        name: "nav",
        run: nav,
        samples: || [(2, 0), (9, 0), (16, 1), (16, 2), (16, 14)].map(|(own, sub)| samples::nav(own, sub, 9)).into(),
    },
    Trial { name: "source2_nav", run: nav, samples: || [35, 36].map(samples::source2_nav).into() },
    Trial {
        name: "tri",
        run: |bytes| Ok(parse_tri(bytes).map(mesh)?),
        samples: || {
            vec![samples::floats(&[0., 0., 0., 0., 150., 0., 150., 0., 0., 0., 0., 0., 0., 99., 0., 0., 0., 99.])]
        },
    },
    Trial {
        name: "gltf",
        run: |bytes| Ok(parse_gltf(bytes, |_| Ok(samples::gltf_buffer())).map(mesh)?),
        samples: || vec![samples::glb(), samples::gltf(r#""uri":"a.bin","#).into()],
    },
    Trial {
        name: "model_collision",
        run: |bytes| {
            let [mdl, phy] = split(bytes);
            beside_a_map(&[("models/a.mdl", mdl), ("models/a.phy", phy)], &[""])
        },
        samples: || vec![joined(&[&samples::mdl(), &samples::phy(1)])],
    },
    Trial {
        name: "model_meshes",
        run: |bytes| {
            let [mdl, vvd, vtx] = split(bytes);
            for mesh in parse_meshes(mdl, vvd, vtx)? {
                assert!(mesh.triangles.iter().flatten().all(|&corner| (corner as usize) < mesh.vertices.len()));
            }
            Ok(())
        },
        samples: || vec![joined(&[&samples::mdl(), &samples::vvd(), &samples::vtx()])],
    },
    Trial {
        name: "vtf",
        run: |bytes| {
            let picture = Picture::parse(bytes, 64)?;
            for (level, pixels) in (0_u32..).zip(&picture.levels) {
                let size = (picture.size >> level).max(glam::UVec2::ONE);
                assert_eq!(pixels.len(), size.element_product() as usize * 4);
            }
            Ok(())
        },
        samples: || vec![samples::vtf(2, 13), samples::vtf(4, 0), samples::vtf(5, 15)],
    },
];

/// One of each kind of entity that changes the world, the nav or a simulation.
const ENTITIES: &str = r#"{ "classname" "worldspawn" } { "classname" "info_survivor_position" "origin" "150 50 8" }
{ "classname" "info_player_teamspawn" "TeamNum" "2" "origin" "120 20 8" }
{ "classname" "info_changelevel" "model" "*1" "origin" "600 0 8" }
{ "classname" "func_door" "model" "*1" "origin" "0 0 90" "angles" "0 45 10" "movedir" "0 90 0" "lip" "4" "spawnpos" "1" }
{ "classname" "prop_dynamic" "model" "models/a.mdl" "solid" "6" "origin" "200 20 0" "modelscale" "1.5" }
{ "classname" "env_physics_blocker" "targetname" "b" "mins" "-9 -9 -9" "maxs" "9 9 9" "origin" "250 50 0" }
{ "classname" "script_nav_blocker" "targetname" "n" "extent" "20 20 20" "origin" "350 50 0" "teamToBlock" "2" }
{ "classname" "logic_auto" "OnMapSpawn" "r,Trigger,,0.5,-1" "OnMapSpawn" "b*,AddOutput,maxs 20 20 20,0,1" }
{ "classname" "logic_relay" "targetname" "r" "OnTrigger" "n,BlockNav,,1,-1" "OnTrigger" "r,Trigger,,1,-1" }
{ "classname" "trigger_teleport" "model" "*1" "target" "tank" } { "classname" "func_respawnroom" "model" "*1" }
{ "classname" "path_track" "targetname" "tank" "target" "tank2" "origin" "110 50 0" }
{ "classname" "path_track" "targetname" "tank2" "target" "tank" "origin" "210 50 0" }"#;

fn with_prop() -> Vec<u8> {
    samples::with_prop(samples::bsp(Flavour::Plain(20), &[]))
}

fn nav(bytes: &[u8]) -> Outcome {
    play::map(&Map::of_level("a", Level::default(), Some(NavFile::parse(bytes)?)));
    Ok(())
}

/// Opens a sound map and its nav, in a folder with `files`, of which those `named` are opened too.
pub(crate) fn beside_a_map(files: &[(&str, &[u8])], named: &[&str]) -> Outcome {
    let folder = Folder::with(&[&[("a.bsp", &with_prop()[..]), ("a.nav", &samples::nav(16, 14, 3))], files].concat());
    play::map(&play::open(["a.bsp"].iter().chain(named).map(|name| folder.path(name)).collect(), Default::default())?);
    Ok(())
}

fn mesh(triangles: Vec<[glam::Vec3; 3]>) {
    play::level(Level::from_triangles(&triangles));
}
