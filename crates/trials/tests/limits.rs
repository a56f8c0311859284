//! Small files that stand for endless work. Each is tried in a process of its own, under caps on memory and time.
#![cfg(target_os = "linux")]

use mapscope_samples::{self as samples, Flavour, bz2, nav, words, zip};
use mapscope_trials::{Folder, Trial};
use std::{env, process::Command};

const SMALL: u32 = 600;

/// Runs the calling test again, in so many megabytes of address space and a minute of processor time.
fn capped(megabytes: u32, test: impl FnOnce()) {
    const INSIDE: &str = "MAPSCOPE_CAPPED";
    if env::var_os(INSIDE).is_some() {
        return test();
    }
    let script = format!("ulimit -v {megabytes}000 && ulimit -t 60 && exec \"$0\" --exact \"$1\"");
    let mut command = Command::new("sh");
    command.args(["-c", &script]).arg(env::current_exe().unwrap()).arg(std::thread::current().name().unwrap());
    // Each thread would reserve address space of its own.
    let output = command.envs([(INSIDE, "1"), ("MALLOC_ARENA_MAX", "1"), ("RAYON_NUM_THREADS", "2")]).output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(printed.contains("ok. 1 passed"), "{}: {printed}", output.status);
}

#[track_caller]
fn refuses(trial: &str, bytes: impl AsRef<[u8]>, cause: &str) {
    let message = (Trial::named(trial).run)(bytes.as_ref()).expect_err("it is refused").to_string();
    assert!(message.contains(cause), "{message}");
}

#[track_caller]
fn accepts(trial: &str, bytes: impl AsRef<[u8]>) {
    (Trial::named(trial).run)(bytes.as_ref()).unwrap();
}

fn sample(trial: &str) -> String {
    String::from_utf8((Trial::named(trial).samples)().remove(0)).unwrap()
}

fn position(bytes: &[u8], wanted: &[u8]) -> usize {
    bytes.windows(wanted.len()).position(|own| own == wanted).unwrap()
}

fn with(bytes: &[u8], at: usize, numbers: &[i32]) -> Vec<u8> {
    [&bytes[..at], &words(numbers), &bytes[at + numbers.len() * 4..]].concat()
}

fn lump_start(map: &[u8], lump: usize) -> usize {
    u32::from_le_bytes(map[8 + lump * 16..][..4].try_into().unwrap()) as usize
}

#[test]
fn what_a_header_claims_is_not_allocated() {
    capped(SMALL, || {
        refuses("nav", with(&nav(2, 0, 2), 8, &[1_000_001]), "over 1000000 areas");
        refuses("nav", with(&nav(2, 0, 2), 8, &[1_000_000]), "cut short");
        refuses("vpk", words(&[0x55AA_1234, 1, i32::MAX]), "cut short");

        let map = samples::bsp(Flavour::Lzma, &[]);
        let start = lump_start(&map, 0);
        let huge_dictionary = with(&map, start + 13, &[i32::MAX]);
        refuses("bsp", with(&huge_dictionary, start + 4, &[2_000_000_000]), "compressed data");
        refuses("bsp", with(&map, start + 4, &[-1]), "2 GiB");
        let each_under =
            [0, 1].iter().fold(map.clone(), |own, &lump| with(&own, lump_start(&map, lump) + 4, &[1_200_000_000]));
        refuses("bsp", each_under, "2 GiB");

        let archive = zip(&[("a.nav", &nav(9, 0, 2))]);
        refuses("zip", with(&archive, position(&archive, b"PK\x01\x02") + 24, &[-2]), "2 GiB");

        let frame = |frame: &[u8]| [&samples::source2_demo()[..16], frame].concat();
        refuses("source2_demo", frame(b"\x47\x01\x05\xff\xff\xff\xff\x07"), "damaged");
        refuses("source2_demo", frame(b"\x07\x01\x08\x1a\x06\xc0\xff\xff\xff\xff\x01"), "damaged");
        refuses("source2_demo", frame(b"\x04\x01\x07\x0a\x05\xff\xff\xff\xff\x07"), "damaged");
    });
}

#[test]
fn a_file_over_the_limit_is_refused_unread() {
    capped(SMALL, || {
        let folder = Folder::with(&[]);
        std::fs::File::create(folder.path("a.bsp")).unwrap().set_len(3 << 30).unwrap();
        assert!(mapscope_map::read_file(&folder.path("a.bsp")).unwrap_err().to_string().contains("2 GiB"));
    });
}

#[test]
fn a_mesh_over_the_limit_is_refused_before_its_triangles_are_made() {
    capped(1000, || {
        let refusal = mapscope_formats::tri::parse_tri(&vec![0; 36 * 20_000_001]).unwrap_err();
        assert!(refusal.to_string().contains("over 20000000 triangles"));
    });
}

#[test]
fn a_split_package_in_an_archive_is_unpacked_once() {
    capped(SMALL, || {
        let (names, mut padded) = (Vec::from_iter((0..5000).map(|own| format!("models/{own}.mdl"))), samples::mdl());
        padded.resize(10_000, 0);
        let props: String = names.iter().map(|name| format!("{{ classname prop_physics model {name} }}")).collect();
        let files: Vec<_> = names.iter().map(|name| (&name[..], &padded[..])).collect();
        let (directory, part) = samples::vpk(2, true, &files);
        let archive = zip(&[("a.lmp", props.as_bytes()), ("pak_dir.vpk", &directory), ("pak_000.vpk", &part)]);
        let folder = Folder::with(&[("a.zip", &archive)]);
        let map =
            mapscope_map::MapSource::Files(vec![folder.path("a.zip")]).open(&Default::default(), &Default::default());
        assert!(map.unwrap().world.assets.shape("models/4999.mdl").is_some());
    });
}

#[test]
fn a_bomb_is_stopped_at_the_limit() {
    capped(5000, || refuses("bzip2", bz2(&vec![0; 16 << 20]).repeat(6000), "2 GiB"));
}

#[test]
fn archives_cannot_nest_multiply_or_climb_without_end() {
    capped(SMALL, || {
        refuses("bzip2", (0..5).fold(nav(9, 0, 2), |inner, _| bz2(&inner)), "nested more than 4 deep");
        let copies = |count: usize, extension: &str, bytes: &[u8]| {
            let names: Vec<_> = (0..count).map(|number| format!("{number}.{extension}")).collect();
            zip(&names.iter().map(|name| (&name[..], bytes)).collect::<Vec<_>>())
        };
        let million_maps = copies(100, "zip", &copies(100, "zip", &copies(100, "bsp", b"VBSP")));
        refuses("zip", million_maps, "over 100000 maps and archives");
        refuses("zip", copies(20, "zip", b"junk"), "too many archives in it do not open");

        for path in ["../a.nav", r"maps\..\..\a.nav", "C:/a.nav"] {
            let files: [(&str, &[u8]); 1] = [(path, &nav(9, 0, 2))];
            refuses("zip", zip(&files), "no map or nav");
            refuses("seven_zip", samples::seven_zip(&files), "no map or nav");
            refuses("vpk", samples::vpk(2, false, &files).0, "no map or nav");
        }
    });
}

#[test]
fn cycles_end() {
    capped(SMALL, || {
        let map = samples::bsp(Flavour::Plain(20), &[]);
        let own_child = [with(&map, 8 + 5 * 16, &[map.len() as i32, 32]), vec![0; 32]].concat();
        refuses("bsp", with(&own_child, lump_start(&map, 14) + 36, &[0]), "form a cycle");
        refuses("cvar_cfg", "exec other\nexec A.CFG", "circle");
        refuses("cvar_cfg", "exec other\n".repeat(1001), "1000 files");
        refuses("population", "a {".repeat(100_000), "nested more than 64");
        accepts(
            "population",
            "#base a.pop\nr { Templates { a { Template b } b { Template a } } Wave { WaveSpawn { Template a } } }",
        );
        accepts("materials", "patch { include materials/wood/plank.vmt }");
        for trial in ["export", "baseline", "capture_spec", "gsi_post"] {
            refuses(trial, r#"{"a":"#.repeat(100_000), "it is not");
        }
    });
}

#[test]
fn numbers_that_are_not_finite_are_refused() {
    for bits in [f32::NAN, f32::INFINITY, -2e6].map(|number| number.to_bits().cast_signed()) {
        let map = samples::bsp(Flavour::Plain(20), &[]);
        for lump in [1, 3, 14, 26, 33] {
            refuses("bsp", with(&map, lump_start(&map, lump), &[bits]), "is not a");
        }
        refuses("nav", with(&nav(2, 0, 2), 17, &[bits]), "not a position");
        refuses("tri", words(&[bits; 9]), "not a position");
    }
    refuses("export", sample("export").replace("600,100", "1e300,100"), "not a position");
    refuses("baseline", sample("baseline").replace("2.0", "1e300"), "the size inf");
    refuses("cvar_cfg", "inf_SpawnDistanceMin nan", "a number from");
    refuses(
        "ledger",
        br#"{"version":1,"map":"","totals":{"points":18446744073709551615,"minutes":{},"estimated_points":{}}}
"#,
        "damaged",
    );
}

#[test]
fn what_is_shared_cannot_be_multiplied_without_end() {
    capped(SMALL, || {
        let list = |item: &str, count: usize| vec![item; count].join(",");
        let roots = (0..5000).map(|node| node.to_string()).collect::<Vec<_>>().join(",");
        let scene = samples::gltf(r#""uri":"a.bin","#)
            .replace(r#""nodes":[0]"#, &format!(r#""nodes":[{roots}]"#))
            .replace(r#""nodes":[{"#, &format!(r#""nodes":[{},{{"#, list(r#"{"mesh":0}"#, 5000)))
            .replace(
                r#""primitives":["#,
                &format!(r#""primitives":[{},"#, list(r#"{"attributes":{"POSITION":0}}"#, 5000)),
            );
        refuses("gltf", scene, "over 20000000 triangles");

        let template = format!("Templates {{ t {{ TotalCurrency 1 Squad {{ {} }} }} }}", "Tank { } ".repeat(20_000));
        refuses(
            "population",
            format!("r {{ {template} Wave {{ {} }} }}", "WaveSpawn { Template t }".repeat(20_000)),
            "keys",
        );

        let insert = format!(r#"modify: {{ match: {{ "a" "b" }} insert: {{ "c" "{}" }} }}"#, "d".repeat(100_000));
        refuses("stripper", format!("add: {} {insert}", r#"{ "a" "b" }"#.repeat(15_000)), "128 MiB");
        refuses("stripper", "{}".repeat(20_001), "20000 blocks");
        refuses("stripper", r#"{ "a" "/(\w{999}){999}/" }"#, "simplify it");

        refuses("lump_patch", "{}".repeat(50_001), "the limit is 50000");
        let outputs = format!("{{ classname logic_auto {} }}", "OnMapSpawn *,Enable,,0,-1 ".repeat(10_000));
        accepts("lump_patch", outputs + &"{ classname env_physics_blocker targetname b }".repeat(10_000));
    });
}

#[test]
fn a_model_cannot_be_placed_without_end() {
    capped(SMALL, || {
        let props = "{ classname prop_physics model models/a.mdl }".repeat(20_000);
        let folder = Folder::with(&[
            ("a.lmp", props.as_bytes()),
            ("models/a.mdl", &samples::mdl()),
            ("models/a.phy", &samples::phy(1000)),
        ]);
        let opened =
            mapscope_map::MapSource::Files(vec![folder.path("")]).open(&Default::default(), &Default::default());
        assert!(opened.unwrap_err().to_string().contains("over 50000000 sides"));
        assert!(mapscope_formats::phy::Phy::parse(&samples::phy(1025)).is_err());
    });
}
