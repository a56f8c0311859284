//! Navigation graphs: lookups, flow, distance fields and generated meshes.

mod area;
pub mod ends;
mod field;
mod flow;
pub mod generate;
mod grid;
mod mesh;
pub mod search;
mod walking;

pub use area::{Area, Teams};
pub use field::{Field, FieldSource, Reach};
pub use flow::{Flow, FlowBasis};
pub use mapscope_formats::nav::{AreaId, Attributes, SpawnAttributes};
pub use mesh::{AreaIndex, Link, NavMesh, PerArea};
pub use walking::{lift_links, plausible_for_survivors, waypoints};
