//! glTF scenes and Source 2 navs.

use base64::Engine;
use glam::Vec3;
use mapscope_formats::{
    gltf::parse_gltf,
    nav::{NavFile, source2::Source2Nav},
};
use mapscope_samples::{glb, gltf, gltf_buffer, source2_nav};
use proptest::{prelude::*, test_runner::RngSeed};

#[test]
fn a_scene_comes_out_in_source_axes_however_it_is_stored() {
    let inline = format!(
        r#""uri":"data:application/octet-stream;base64,{}","#,
        base64::prelude::BASE64_STANDARD.encode(gltf_buffer())
    );
    let beside = format!("\u{feff}{}", gltf(r#""uri":"../the%20mesh.bin","#));
    for bytes in [glb(), gltf(&inline).into_bytes(), beside.into_bytes()] {
        let read = |name: &str| (name == "the mesh.bin").then(gltf_buffer).ok_or(String::new());
        let triangles = parse_gltf(&bytes, read).unwrap();
        let expected = [Vec3::new(100.0, 0.0, 0.0), Vec3::new(100.0, 0.0, 10.0), Vec3::new(100.0, 10.0, 0.0)];
        assert_eq!(triangles.iter().map(|own| own.map(Vec3::round)).collect::<Vec<_>>(), [expected]);
    }
    let circular = gltf(&inline).replace(r#""mesh":0"#, r#""children":[0]"#);
    assert!(parse_gltf(circular.as_bytes(), |_| Ok(Vec::new())).unwrap_err().to_string().contains("two parents"));
}

#[test]
fn a_binary_scene_behind_a_byte_order_mark_is_refused() {
    let refusal = parse_gltf(b"\xef\xbb\xbfglTF\x02\0\0\0\0\0\0\0", |_| Ok(Vec::new())).unwrap_err();
    assert!(refusal.to_string().contains("saved as text"), "{refusal}");
}

#[test]
fn a_slanted_polygon_becomes_linked_strips() {
    for version in [35, 36] {
        let areas = NavFile::parse(&source2_nav(version)).unwrap().areas;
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
        let [scene, mesh] = [glb(), source2_nav(36)].map(|mut bytes| {
            *place.get_mut(&mut bytes) = byte;
            bytes
        });
        let corners = parse_gltf(&scene, |_| Ok(Vec::new())).unwrap_or_default().concat();
        let areas = NavFile::parse(&mesh).unwrap_or_default().areas;
        prop_assert!(corners.into_iter().chain(areas.iter().map(|area| area.north_west)).all(mapscope_formats::is_sane));
    }
}
