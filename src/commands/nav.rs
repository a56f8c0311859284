use super::{Common, Opened, Report, Rows, Table};
use anyhow::{Result, ensure};
use mapscope_formats::setpos::{SetPos, setpos};
use mapscope_nav::{Field, FieldSource, search::clusters};
use mapscope_spawn::{Client, MAX_SURVIVORS, Route, Survivor};
use mapscope_world::ViewAngles;
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A survivor's feet, or a pasted setpos line; once for each survivor
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
    at: Vec<SetPos>,
    /// Write a row for each area
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

/// The survivors of `--at`; without any, those of a scenario.
pub fn given_survivors(at: &[SetPos], opened: &mut Opened) -> Result<Option<Vec<Survivor>>> {
    ensure!(
        at.len() <= MAX_SURVIVORS,
        "there are {} --at flags, and the plugin takes {MAX_SURVIVORS} survivors at most",
        at.len()
    );
    if at.is_empty() {
        return Ok(opened.scene.as_mut().map(|scene| mapscope_spawn_plugin::survivors(scene.world_mut())));
    }
    let route = Route::of(&opened.map);
    let place = |(number, own): (u8, &SetPos)| {
        let view = own.angles.map(|angles| ViewAngles { pitch: angles.x, yaw: angles.y });
        Ok(route.survivor_at(
            Client(number),
            opened.map.check_on_nav("--at", own.position).map_err(anyhow::Error::msg)?,
            view,
        ))
    };
    (1..).zip(at).map(place).collect::<Result<_>>().map(Some)
}

pub fn run(Arguments { at, csv, common }: Arguments) -> Result<Report> {
    let mut opened = common.open()?;
    let survivors = given_survivors(&at, &mut opened)?.unwrap_or_default();
    let (nav, flow) = (&opened.map.nav, &opened.map.flow);
    let source = |own: &Survivor| Some(FieldSource { area: nav.area_at(own.position)?, owner: own.client.0 });
    let sources: Vec<_> = survivors.iter().filter(|own| own.status.is_eligible()).filter_map(source).collect();
    let field = Field::new(nav, &sources, f32::INFINITY);

    let mut rows = Rows::create(csv.as_deref(), &["id", "x", "y", "z", "flow", "distance", "owner"])?;
    for (index, area) in nav.areas() {
        let reach = field.get(index);
        rows.write((
            area.id,
            area.centre.to_array(),
            flow.raw[index],
            reach.map(|own| own.distance),
            reach.map(|own| own.owner),
        ));
    }
    rows.finish()?;

    let ends = [flow.route.first(), flow.route.last()].map(|area| area.map(|&area| &nav[area]));
    let cut_off: Vec<_> = flow.cut_off(nav).map(|area| nav[area].id).collect();
    let mut table = Table::default();
    table.fact("Areas", nav.len());
    table.fact("Flow", flow.basis);
    table.fact("Max flow", format!("{:.0} units", flow.max));
    for (name, area) in ["Start", "Goal"].into_iter().zip(ends).filter_map(|(name, area)| Some((name, area?))) {
        table.fact(name, format!("area {}, {}", area.id, setpos(area.middle())));
    }
    table.fact(
        "Cut off",
        format!("{} areas in {} groups", cut_off.len(), clusters(nav, |area| flow.raw[area].is_none()).len()),
    );
    let mut placed = Vec::new();
    for source in &sources {
        let owned =
            nav.indices().filter(|&area| field.get(area).is_some_and(|reach| reach.owner == source.owner)).count();
        let (id, percent) = (nav[source.area].id, flow.raw[source.area].map(|own| flow.percent(own)));
        let progress = percent.map_or("cut off".into(), |own| format!("{own:.1} %"));
        table.fact(&format!("Survivor {}", source.owner), format!("area {id}, {progress}, nearest to {owned} areas"));
        placed.push(json!({"number": source.owner, "area": id, "flow": flow.raw[source.area], "flow_percent": percent, "owned_areas": owned}));
    }
    let json = json!({
        "map": opened.map.name,
        "areas": nav.len(),
        "max_flow": (!nav.is_empty()).then_some(flow.max),
        "flow_basis": flow.basis.to_string(),
        "start_area": ends[0].map(|area| area.id),
        "goal_area": ends[1].map(|area| area.id),
        "survivors": placed,
        "cut_off": cut_off,
    });
    Ok(common.report(json, table))
}
