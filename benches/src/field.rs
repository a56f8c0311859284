//! The uncut distance field from one survivor, and the candidate list that is made of it.

use crate::table::{Table, race, share, timed};
use mapscope_map::Map;
use mapscope_nav::{AreaIndex, Field, FieldSource};
use mapscope_spawn::{CandidateList, Ground, Member, Settings, Situation, Team};
use petgraph::{Graph, algo::dijkstra, graph::NodeIndex};

pub fn run(map: &Map, table: &mut Table) {
    let (nav, settings) = (&map.nav, Settings::default());
    let ground = Ground::new(map.clone(), &settings);
    let mut reversed = Graph::<(), f32>::new();
    let nodes: Vec<NodeIndex> = nav.indices().map(|_| reversed.add_node(())).collect();
    for (to, link) in nav.indices().flat_map(|to| nav.links_into(to).iter().map(move |link| (to, link))) {
        reversed.add_edge(nodes[to.0 as usize], nodes[link.area.0 as usize], link.cost);
    }
    let stop = |step: u16| {
        let survivors = ground.route.team(map, f32::from(step) / 2.0, Situation::Together);
        let area = nav.area_at(survivors.first()?.position)?;
        Some((area, Team { members: survivors.into_iter().map(Member::new).collect(), ..Team::default() }))
    };
    let stops: Vec<_> = (0..200).filter_map(stop).collect();
    let field = |area: AreaIndex| Field::new(nav, &[FieldSource { area, owner: 1 }], f32::INFINITY);
    let search = |area: AreaIndex| dijkstra(&reversed, nodes[area.0 as usize], None, |edge| *edge.weight());
    let agrees = |&(area, _): &(AreaIndex, Team)| {
        let (ours, theirs) = (field(area), search(area));
        nav.indices().all(|own| match (ours.get(own), theirs.get(&nodes[own.0 as usize])) {
            (Some(ours), Some(theirs)) => (ours.distance - theirs).abs() <= 0.25,
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        })
    };
    if stops.is_empty() {
        return;
    }
    let agreement = share(stops.iter().map(agrees));
    for (work, with_list) in [("Distance field", false), ("Distance field and candidate list", true)] {
        let ours = |(area, team): &(AreaIndex, Team)| {
            let field = std::hint::black_box(field(*area));
            if with_list { CandidateList::new(&ground, &field, team, &settings).0.len() } else { 0 }
        };
        let (times, ..) = race(
            || timed(|| stops.iter().map(ours).sum::<usize>()),
            || timed(|| stops.iter().map(|&(area, _)| search(area).len()).sum::<usize>()),
        );
        table.row((work, "petgraph's field"), times, stops.len(), agreement);
    }
}
