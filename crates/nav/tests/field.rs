use glam::Vec3;
use mapscope_formats::nav::{Area, AreaId, Attributes, Dialect, NavFile, SpawnAttributes};
use mapscope_nav::{AreaIndex, Field, FieldSource, Flow, NavMesh, Teams, ends::Ends};
use mapscope_world::{Level, World};
use proptest::{prelude::*, test_runner::RngSeed};

/// Areas 100 square around `centres`, with ids from 1, and links between their indices.
fn nav_file(centres: &[[f32; 3]], links: &[(usize, usize)]) -> NavFile {
    let area = |(index, &centre): (usize, &[f32; 3])| Area {
        id: AreaId(index as u32 + 1),
        north_west: Vec3::from(centre) - Vec3::new(50.0, 50.0, 0.0),
        south_east: Vec3::from(centre) + Vec3::new(50.0, 50.0, 0.0),
        north_east_z: centre[2],
        south_west_z: centre[2],
        connections: links.iter().filter(|link| link.0 == index).map(|link| AreaId(link.1 as u32 + 1)).collect(),
        ..Area::default()
    };
    NavFile { areas: centres.iter().enumerate().map(area).collect(), dialect: Dialect::Left4Dead, ..NavFile::default() }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_field_equals_relaxing_every_link_until_nothing_changes(
        centres in prop::collection::vec(prop::array::uniform3(-2000.0_f32..2000.0), 40),
        links in prop::collection::vec((0..40_usize, 0..40_usize), 0..160),
        starts in prop::collection::vec(0..40_u32, 1..5),
        blocked in prop::collection::vec(0..40_u32, 0..4),
        cutoff in 1000.0_f32..20_000.0,
    ) {
        let mut mesh = NavMesh::new(&nav_file(&centres, &links));
        blocked.iter().for_each(|&area| mesh.block(AreaIndex(area), Teams::INFECTED));
        let sources: Vec<_> = (1..).zip(&starts).map(|(owner, &area)| FieldSource { area: AreaIndex(area), owner }).collect();
        let open = |area: usize| !blocked.contains(&(area as u32));
        let mut best: Vec<_> = (0..40).map(|area| if open(area) && starts.contains(&(area as u32)) { 0.0 } else { f32::INFINITY }).collect();
        for &(from, to) in (0..40).flat_map(|_| &links).filter(|link| open(link.0)) {
            best[from] = best[from].min(best[to] + Vec3::from(centres[from]).distance(centres[to].into()));
        }
        let field = Field::new(&mesh, &sources, cutoff);
        for (area, expected) in mesh.indices().zip(best) {
            let reach = field.get(area);
            prop_assert_eq!(reach.is_some(), expected <= cutoff);
            if let Some(reach) = reach {
                prop_assert!((reach.distance - expected).abs() < 0.05);
                prop_assert_eq!(field.path(area).last(), Some(sources[usize::from(reach.owner) - 1].area));
            }
        }
    }
}

fn flow_of(mut file: NavFile, goal: usize) -> (NavMesh, Flow) {
    file.areas[0].spawn_attributes = SpawnAttributes::PLAYER_START;
    file.areas[goal].spawn_attributes = SpawnAttributes::RESCUE_VEHICLE;
    let mesh = NavMesh::new(&file);
    let flow = Flow::compute(&mesh, &Ends::find(&mesh, &World::of(Level::default()), None, None));
    (mesh, flow)
}

#[test]
fn flow_goes_round_a_climb_unless_that_is_the_only_way() {
    let centres = [[0.0, 0.0, 0.0], [400.0, 0.0, 300.0], [800.0, 0.0, 0.0], [400.0, 3000.0, 0.0], [0.0, -900.0, 0.0]];
    let (mesh, flow) = flow_of(nav_file(&centres, &[(0, 1), (1, 2), (0, 3), (3, 2), (4, 0)]), 2);
    assert_eq!(flow.route, [0, 3, 2].map(AreaIndex));
    assert_eq!(flow.cut_off(&mesh).collect::<Vec<_>>(), [AreaIndex(4)]);
    assert_eq!(flow.borrowed(&mesh, 2000.0)[AreaIndex(4)], Some(0.0));
    assert_eq!(flow.borrowed(&mesh, 800.0)[AreaIndex(4)], None);
    assert_eq!(flow_of(nav_file(&centres, &[(0, 1), (1, 2)]), 2).1.max, 1000.0);
}

#[test]
fn flow_takes_the_lift_rather_than_a_deadly_fall() {
    let mut file = nav_file(
        &[[0.0, 0.0, 1000.0], [500.0, 0.0, 1000.0], [500.0, 0.0, 0.0], [0.0, 0.0, 0.0]],
        &[(0, 1), (2, 3), (0, 3)],
    );
    file.areas[1..=2].iter_mut().for_each(|area| area.attributes = Attributes::HAS_ELEVATOR);
    assert_eq!(flow_of(file, 3).1.max, 2000.0);
}
