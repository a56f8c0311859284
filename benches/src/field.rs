//! The uncut distance field from one source.

use crate::compare;
use mapscope_map::Map;
use mapscope_nav::{AreaIndex, Field, FieldSource};
use petgraph::{Graph, algo::dijkstra, graph::NodeIndex};

pub fn run(map: &Map) -> bool {
    let nav = &map.nav;
    let mut reversed = Graph::<(), f32>::new();
    let nodes: Vec<NodeIndex> = nav.indices().map(|_| reversed.add_node(())).collect();
    for (to, link) in nav.indices().flat_map(|to| nav.links_into(to).iter().map(move |link| (to, link))) {
        reversed.add_edge(nodes[to.0 as usize], nodes[link.area.0 as usize], link.cost);
    }
    let sources: Vec<_> = map.flow.route.iter().copied().cycle().take(200).collect();
    let total = |distances: &mut dyn Iterator<Item = f32>| distances.map(f64::from).sum::<f64>();
    let ours = |&area: &AreaIndex| {
        let field = Field::new(nav, &[FieldSource { area, owner: 1 }], f32::INFINITY);
        total(&mut nav.indices().filter_map(|area| Some(field.get(area)?.distance)))
    };
    let theirs = |area: &AreaIndex| {
        total(&mut dijkstra(&reversed, nodes[area.0 as usize], None, |edge| *edge.weight()).into_values())
    };
    compare(("Distance field", "petgraph"), &sources, ours, theirs, |_, a, b| (a - b).abs() <= 0.05 * nav.len() as f64)
}
