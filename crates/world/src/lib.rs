//! A map's geometry, and rays and box sweeps against it.
//!
//! Every source of geometry becomes a [`Level`]. [`Assets`] adds what the game's files say about its materials and
//! props, and [`World`] places the entities and answers traces. All is in Source units, with z up.

mod aabb;
pub mod assets;
pub mod blockout;
pub mod collision;
pub mod convex;
mod files;
mod from_bsp;
mod level;
pub mod lighting;
mod materials;
mod obstacles;
mod placement;
pub mod solidity;
mod surfaces;
mod world;

pub use aabb::Aabb;
pub use assets::Assets;
pub use collision::{Body, Collision, Filter, Hit, Sweep, Trace};
pub use files::{Files, NoFiles};
pub use level::{Face, FaceKind, FaceLight, Level, LightSource, Lighting, Model, Terrain, Vertex};
pub use mapscope_formats::{
    Contents,
    bsp::{Brush, Plane},
    entity::Entity,
};
pub use materials::MaterialKeys;
pub use placement::{Placement, ViewAngles, wrapped};
pub use surfaces::{Surface, SurfaceId, SurfaceTable};
pub use world::{BrushEntity, EntityId, Teleport, Trigger, TriggerKind, World};

/// The highest ledge that a player walks up without jumping.
pub const STEP_HEIGHT: f32 = 18.0;
