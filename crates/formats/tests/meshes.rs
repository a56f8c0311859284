//! glTF scenes and Source 2 navs.

use base64::Engine;
use glam::Vec3;
use mapscope_formats::{
    gltf::parse_gltf,
    nav::{NavFile, source2::Source2Nav},
};
use proptest::{prelude::*, test_runner::RngSeed};

fn floats(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().copied().flat_map(f32::to_le_bytes).collect()
}

fn words(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().copied().flat_map(u32::to_le_bytes).collect()
}

fn buffer() -> Vec<u8> {
    [floats(&[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]), vec![0, 0, 1, 0, 2, 0, 0, 0]].concat()
}

/// One triangle, scaled by its node and moved by that node's parent.
fn scene(uri: &str) -> String {
    format!(
        r#"{{"asset":{{"version":"2.0"}},"scenes":[{{"nodes":[0]}}],
        "nodes":[{{"translation":[0,0,2.54],"children":[1]}},{{"scale":[0.254,0.254,0.254],"mesh":0}}],
        "meshes":[{{"primitives":[{{"attributes":{{"POSITION":0}},"indices":1}}]}}],
        "accessors":[{{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"}},
                     {{"bufferView":0,"byteOffset":36,"componentType":5123,"count":3,"type":"SCALAR"}}],
        "bufferViews":[{{"buffer":0,"byteLength":44}}],"buffers":[{{{uri}"byteLength":44}}]}}"#
    )
}

fn glb() -> Vec<u8> {
    let mut json = scene("").into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let length = json.len() as u32;
    let head = [&b"glTF"[..], &words(&[2, length + 72, length]), b"JSON"].concat();
    [head, json, words(&[44]), b"BIN\0".to_vec(), buffer()].concat()
}

/// A square, and a triangle that shares its east side.
fn nav(version: u32) -> Vec<u8> {
    let data_block = |bytes: &mut Vec<u8>| {
        if version >= 36 {
            bytes.resize(bytes.len().next_multiple_of(8), 0);
            bytes.extend([&b"\x053VK"[..], &[0; 44], &words(&[5]), &[0; 73]].concat());
        }
    };
    let mut bytes = words(&[0xFEED_FACE, version, 1, 0]);
    data_block(&mut bytes);
    bytes.extend(words(&[5]));
    bytes.extend(floats(&[0.0, 0.0, 0.0, 96.0, 0.0, 0.0, 96.0, 96.0, 0.0, 0.0, 96.0, 0.0, 192.0, 0.0, 48.0]));
    bytes.extend([words(&[2]), vec![4], words(&[0, 1, 2, 3, 0]), vec![3], words(&[1, 4, 2, 0, 0, 0])].concat());
    data_block(&mut bytes);
    bytes.extend(words(&[2]));
    for (id, links) in [(1, &[0, 1, 2, 2, 0, 0][..]), (2, &[0, 0, 1, 1, 1])] {
        bytes.extend([words(&[id, 0, 0]), vec![0], words(&[id - 1, 0]), words(links), vec![0; 13]].concat());
    }
    bytes
}

#[test]
fn a_scene_comes_out_in_source_axes_however_it_is_stored() {
    let inline = format!(
        r#""uri":"data:application/octet-stream;base64,{}","#,
        base64::prelude::BASE64_STANDARD.encode(buffer())
    );
    let beside = format!("\u{feff}{}", scene(r#""uri":"../the%20mesh.bin","#));
    for bytes in [glb(), scene(&inline).into_bytes(), beside.into_bytes()] {
        let read = |name: &str| (name == "the mesh.bin").then(buffer).ok_or(String::new());
        let triangles = parse_gltf(&bytes, read).unwrap();
        let expected = [Vec3::new(100.0, 0.0, 0.0), Vec3::new(100.0, 0.0, 10.0), Vec3::new(100.0, 10.0, 0.0)];
        assert_eq!(triangles.iter().map(|own| own.map(Vec3::round)).collect::<Vec<_>>(), [expected]);
    }
    let circular = scene(&inline).replace(r#""mesh":0"#, r#""children":[0]"#);
    assert!(parse_gltf(circular.as_bytes(), |_| Ok(Vec::new())).unwrap_err().to_string().contains("two parents"));
}

#[test]
fn a_slanted_polygon_becomes_linked_strips() {
    for version in [35, 36] {
        let areas = NavFile::parse(&nav(version)).unwrap().areas;
        assert_eq!(areas.iter().map(|area| area.id.0).collect::<Vec<_>>(), [1, 2, 3, 4, 5]);
        assert_eq!((areas[0].south_east, areas[0].connections.len()), (Vec3::new(96.0, 96.0, 0.0), 4));
        assert_eq!(
            (areas[2].north_west, areas[2].south_east),
            (Vec3::new(96.0, 24.0, 0.0), Vec3::new(168.0, 48.0, 36.0))
        );
        assert_eq!(areas[2].connections.iter().map(|id| id.0).collect::<Vec<_>>(), [2, 4, 1]);
    }
}

#[test]
#[ignore = "needs MAPSCOPE_TEST_DATA"]
fn real_source_2_navs_have_their_counts() {
    let folder = std::env::var("MAPSCOPE_TEST_DATA").expect("MAPSCOPE_TEST_DATA names the folder of real files");
    let read = |name| Source2Nav::parse(&std::fs::read(format!("{folder}/poses/nav/{name}.nav")).unwrap()).unwrap();
    let facts = |nav: Source2Nav| {
        let links: usize = nav.areas.iter().map(|area| area.connections.len()).sum();
        let hulls: Vec<_> = nav.areas.iter().map(|area| area.hull).collect();
        (nav.version, nav.subversion, hulls, links, nav.rectangles().unwrap().areas.len())
    };
    assert_eq!(facts(read("lobby_mapveto")), (35, 1, vec![0; 4], 4, 4));
    assert_eq!(facts(read("preview_flat")), (30, 0, vec![0, 1, 2], 0, 1));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damage_gives_an_error_or_sane_data(place: prop::sample::Index, byte in prop_oneof![any::<u8>(), b'0'..=b'9']) {
        let [scene, mesh] = [glb(), nav(36)].map(|mut bytes| {
            *place.get_mut(&mut bytes) = byte;
            bytes
        });
        let corners = parse_gltf(&scene, |_| Ok(Vec::new())).unwrap_or_default().concat();
        let areas = NavFile::parse(&mesh).unwrap_or_default().areas;
        prop_assert!(corners.into_iter().chain(areas.iter().map(|area| area.north_west)).all(mapscope_formats::is_sane));
    }
}
