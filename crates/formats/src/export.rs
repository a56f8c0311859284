//! The JSON that `sm_navgraph_export` writes on a running server.

use crate::{
    FormatError, Result,
    entity::Entity,
    error::{damaged, syntax},
    is_sane,
    json::whole,
    nav::{Area, AreaId, Dialect, NavFile, SpawnAttributes, check_area_count},
    reader::lookup,
};
use glam::Vec3;

#[derive(Debug, Clone)]
pub struct NavExport {
    pub map: String,
    /// Floor links only: an export has no ladders.
    pub nav: NavFile,
    pub max_flow: f32,
    /// The engine's flow for each area, where it is valid.
    pub flow: Vec<Option<f32>>,
    /// Items and solids. A solid's box is in its `mins` and `maxs` keys.
    pub entities: Vec<Entity>,
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    #[serde(deserialize_with = "whole")]
    version: u32,
    #[serde(default)]
    map: String,
    max_flow: f32,
    areas: Vec<[f64; 12]>,
    edges: Vec<[Position; 2]>,
    #[serde(default)]
    ents: Vec<(String, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32)>,
}

/// A place in the list of areas.
#[derive(serde::Deserialize)]
struct Position(#[serde(deserialize_with = "whole")] u32);

impl NavExport {
    pub fn parse(text: &str) -> Result<Self> {
        let document: Document = serde_json::from_str(text).map_err(|error| {
            syntax(error.line(), format!("it is not an sm_navgraph_export file ({error}); export it again"))
        })?;
        if !(1..=2).contains(&document.version) {
            let problem =
                format!("it is a version {} export and Mapscope reads 1 and 2; update Mapscope", document.version);
            return Err(FormatError::Unsupported(problem));
        }
        check_area_count(document.areas.len())?;
        let mut areas: Vec<_> = document.areas.iter().map(area).collect::<Result<_>>()?;
        if areas.is_empty() || !document.max_flow.is_finite() {
            return Err(FormatError::Unsupported(
                "it has no areas or no flow; export it after the round starts".into(),
            ));
        }
        for [Position(from), Position(to)] in document.edges {
            let target = lookup(&areas, to, "area")?.id;
            lookup(&areas, from, "area")?;
            areas[from as usize].connections.push(target);
        }
        let valid = |flow: &f32| (0.0..=document.max_flow).contains(flow);
        let entity = |(class, x, y, z, yaw, x0, y0, z0, x1, y1, z1)| {
            Entity::new([
                ("classname", class),
                ("origin", format!("{x} {y} {z}")),
                ("angles", format!("0 {yaw} 0")),
                ("mins", format!("{x0} {y0} {z0}")),
                ("maxs", format!("{x1} {y1} {z1}")),
            ])
        };
        Ok(Self {
            map: document.map,
            nav: NavFile { dialect: Dialect::Left4Dead, areas, ..NavFile::default() },
            max_flow: document.max_flow,
            flow: document.areas.iter().map(|row| Some(row[10] as f32).filter(valid)).collect(),
            entities: document.ents.into_iter().map(entity).collect(),
        })
    }
}

fn area(row: &[f64; 12]) -> Result<Area> {
    let point = |at: usize| Vec3::from_array(std::array::from_fn(|axis| row[at + axis] as f32));
    let (north_west, south_east) = (point(4), point(7));
    if !is_sane(north_west) || !is_sane(south_east) {
        return Err(damaged(format!("a corner of area {} is not a position in a map", row[0])));
    }
    // The other two corners are not exported.
    let middle = (north_west.z + south_east.z) / 2.0;
    Ok(Area {
        id: AreaId(row[0] as u32),
        spawn_attributes: SpawnAttributes::from_bits_retain(row[11] as i64 as u32),
        north_west,
        south_east,
        north_east_z: middle,
        south_west_z: middle,
        ..Area::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const AREAS: &str = r#""version":2,"map":"m","maxFlow":100.0,
        "areas":[[70,5,5,0,0,0,0,10,10,0,-1.0,-2147481600],[9,15,5,0,10,0,0,20,10,0,40.5,0]]"#;

    #[test]
    fn edges_are_positions_and_attributes_are_signed() {
        let export = NavExport::parse(&format!("{{{AREAS},\"edges\":[[0,1]]}}")).unwrap();
        assert_eq!(export.nav.areas[0].connections, [AreaId(9)]);
        assert_eq!(export.nav.areas[0].spawn_attributes.bits(), 0x8000_0800);
        assert_eq!(export.flow, [None, Some(40.5)]);
        assert!(export.entities.is_empty());
    }

    #[test]
    fn whole_numbers_may_have_a_point() {
        let export = |edge| NavExport::parse(&format!("{{{},\"edges\":[{edge}]}}", AREAS.replace(":2,", ":2.0,")));
        assert_eq!(export("[0.0,1.0]").unwrap().nav.areas[0].connections, [AreaId(9)]);
        assert!(export("[0,0.5]").unwrap_err().to_string().contains("0.5 is not a whole number"));
    }

    #[test]
    fn refuses_an_edge_to_nowhere() {
        assert!(NavExport::parse(&format!("{{{AREAS},\"edges\":[[0,2]]}}")).is_err());
    }
}
