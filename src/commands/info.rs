use super::{Common, Report, Table};
use anyhow::Result;
use mapscope_map::{Map, NavOrigin};
use serde_json::{Value, json};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    pub common: Common,
}

pub fn run(Arguments { common }: Arguments) -> Result<Report> {
    let map = common.open_quietly()?.map;
    let mut table = Table::default();
    table.fact("Map", &map.name);
    map.facts().into_iter().for_each(|(name, value)| table.fact(name, value));
    table.fact("Flow", map.flow.basis);
    map.caveats().into_iter().for_each(|caveat| table.fact("Warning", caveat));
    Ok(common.report(describe(&map), table))
}

fn describe(map: &Map) -> Value {
    let (report, level, assets) = (&map.report, &map.world.level, &map.world.assets);
    let faces = || level.models.iter().flat_map(|model| &model.faces);
    let total = |own: fn(mapscope_map::BspFacts) -> usize, built: usize| {
        report.bsp.map(own).or(level.has_geometry().then_some(built))
    };
    json!({
        "map": {
            "name": map.name,
            "bsp_version": report.bsp.map(|bsp| bsp.bsp_version),
            "brushes": total(|bsp| bsp.brushes, level.models.iter().map(|model| model.brushes.len()).sum()),
            "displacements": total(|bsp| bsp.displacements, faces().filter(|face| face.terrain.is_some_and(|own| !own.two_sided)).count()),
            "static_props": total(|bsp| bsp.static_props, 0),
            "entities": (level.has_geometry() || !level.entities.is_empty()).then_some(level.entities.len()),
            "entities_as_served": map.world.entities.len(),
            "missing_props": assets.missing_props,
            "missing_materials": assets.missing_materials,
        },
        "nav": {
            "areas": map.nav.len(),
            "ladders": map.nav.ladders.len(),
            "links": map.nav.link_count(),
            "source": report.nav.to_string(),
            "generated": report.nav == NavOrigin::Generated,
        },
        "patches": report.patches,
        "stripper": report.stripper.iter().map(|(file, changes)| json!({"file": file.display().to_string(), "changes": changes})).collect::<Vec<_>>(),
        "content": report.content,
        "warnings": map.caveats(),
    })
}
