//! The files that people write or edit.

use crate::{Folder, Outcome, Trial, geometry::beside_a_map, joined, play, split, texts};
use mapscope_audit::baseline::{Baseline, Changes};
use mapscope_cash::{Arena, Rules, mission::Mission, sites::Sites};
use mapscope_formats::{entity::parse_entities, setpos::SetPos, stripper::Stripper, text};
use mapscope_map::{Progress, Seed};
use mapscope_spawn::{Cvar, Settings, config::CfgReport};
use mapscope_world::NoFiles;
use std::sync::LazyLock;

pub(crate) const TRIALS: &[Trial] = &[
    Trial { name: "cvar_cfg", run: cvar_cfg, samples: || vec![every_cvar().into(), EXEC.into()] },
    Trial {
        name: "stripper",
        run: |bytes| {
            let mut entities = parse_entities(mapscope_samples::ENTITIES.as_bytes())?;
            Stripper::parse(&text(bytes))?.apply(&mut entities)?;
            Ok(())
        },
        samples: || texts(&[STRIPPER]),
    },
    Trial { name: "population", run: population, samples: || texts(&[POPULATION]) },
    Trial {
        name: "materials",
        run: |bytes| {
            let [material, base, manifest, script] = split(bytes);
            let scripts = [("scripts/surfaceproperties_manifest.txt", manifest), ("scripts/a.txt", script)];
            beside_a_map(
                &[[("materials/wood/plank.vmt", material), ("materials/b.vmt", base)], scripts].concat(),
                &[""],
            )
        },
        samples: || vec![joined(&MATERIALS.map(str::as_bytes))],
    },
    Trial {
        name: "export",
        run: |bytes| {
            let folder = Folder::with(&[("a.json", bytes)]);
            play::map(&play::open(vec![folder.path("a.json")], Default::default())?);
            Ok(())
        },
        samples: || texts(&[EXPORT]),
    },
    Trial { name: "baseline", run: baseline, samples: || texts(&[BASELINE]) },
    Trial {
        name: "setpos",
        run: |bytes| {
            let read: SetPos = text(bytes).parse()?;
            assert_eq!(read.to_string().parse::<SetPos>().unwrap().position, read.position.round());
            Ok(())
        },
        samples: || texts(&["-812,240,64", "] setpos_exact -5 2 0.5;setang 1 2 0"]),
    },
];

const EXEC: &str = "exec other // note\r\nsm_cvar l4d_infected_limit \"8\"; confogl_addcvar inf_SpawnDistanceMin 250\n";

const STRIPPER: &str = r#"; note
filter: { "classname" "/^trigger_\w+$/" }
add: { "classname" "func_door" "speed" "1" }
modify: { match: { "speed" "1" } replace: { "speed" "2" } delete: { "classname" "/door/" } insert: { "lip" "4" } }"#;

const POPULATION: &str = r#"#base a.pop
WaveSchedule { Templates { Big { Template Big Scale 1.75 Attributes MiniBoss } }
Wave { WaveSpawn { TotalCount 4 TotalCurrency 400 Squad { TFBot { Template Big } RandomChoice { TFBot { } TFBot {
CharacterAttributes { "force distribute currency on death" 1 } } } } }
WaveSpawn { TotalCurrency 500 [$WIN32] Tank { StartingPathTrackNode "tank" } } } }"#;

const MATERIALS: [&str; 4] = [
    "patch { include materials/b.vmt insert { $surfaceprop2 mud } replace { $surfaceprop tile } }",
    "\"Lit\" { $surfaceprop dirt }",
    "m { file scripts/a.txt }",
    "default { elasticity 0.25 } tile { elasticity 0.8 } mud { base tile }",
];

const EXPORT: &str = r#"{"version":2,"map":"a","maxFlow":900.0,"edges":[[0,1],[1,0],[1,2],[2,1]],
"ents":[["func_door",150,50,0,90,-5,-5,0,5,5,90]],"areas":[[1,150,50,0,100,0,0,200,100,0,0.0,2048],
[2,250,50,0,200,0,0,600,100,0,300.0,0],[3,750,50,0,600,0,0,900,100,0,900.0,4096]]}"#;

const BASELINE: &str = r#"{"version":1,"seed":1,"maps":[{"name":"a","findings":[{"kind":"island","severity":"warning",
"message":"m","position":[1,2,3],"setpos":null,"areas":[4,5],"entities":[],"fix":"f","size":2.0,"noise":0.5}]}]}"#;

fn every_cvar() -> String {
    Cvar::ALL.iter().map(|cvar| format!("{} \"{}\"\n", cvar.name, cvar.get(&Settings::default()))).collect()
}

fn cvar_cfg(bytes: &[u8]) -> Outcome {
    let (folder, mut settings) = (Folder::with(&[("a.cfg", bytes), ("other.cfg", b"a 1")]), Settings::default());
    CfgReport::default().run_file(&folder.path("a.cfg"), &mut settings)?;
    play::spawns(&play::ROOMS, settings);
    Ok(())
}

fn population(bytes: &[u8]) -> Outcome {
    static ARENA: LazyLock<Arena> = LazyLock::new(|| Arena::new(play::ROOMS.clone(), Rules::default()));
    let mission = Mission::open(&Folder::with(&[("a.pop", bytes)]).path("a.pop"), &NoFiles)?;
    let sites = Sites::everywhere(&ARENA.map).unwrap();
    for wave in mission.forecast(&ARENA, &sites, 1, Seed(1), &Progress::default())? {
        assert!(wave.dropped.is_finite() && wave.lost <= wave.dropped * 1.001, "{wave:?}");
    }
    Ok(())
}

fn baseline(bytes: &[u8]) -> Outcome {
    let baseline = Baseline::read(&Folder::with(&[("a.json", bytes)]).path("a.json"))?;
    let findings = baseline.findings_for("a", true);
    let checked = findings.iter().map(|finding| finding.kind).collect();
    let again = mapscope_audit::Audit { findings: findings.to_vec(), checked, ..Default::default() };
    assert_eq!(Changes::between(findings, &again), Changes::default());
    Ok(())
}
