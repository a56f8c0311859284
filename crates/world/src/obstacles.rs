//! Turns a level's parts into what rays and boxes meet.

use crate::{
    Assets, Body, Brush, Contents, Entity, EntityId, Face, Placement, Plane, SurfaceId,
    assets::ModelShape,
    collision::{CollisionBuilder, ConvexSide, Matter, Traits},
    convex, solidity,
};

use mapscope_formats::{
    SurfaceFlags,
    bsp::{DisplacementFlags, PropSolidity, StaticProp},
    phy::Piece,
};
use rayon::prelude::*;

pub(crate) fn add_brush(
    builder: &mut CollisionBuilder,
    brush: &Brush,
    placement: &Placement,
    body: Body,
    mut traits: Traits,
) {
    let sky = brush.sides.iter().any(|side| side.flags.intersects(SurfaceFlags::SKY | SurfaceFlags::SKY_2D));
    traits.set(Traits::SKY, sky);
    let matter = Matter { body, contents: brush.contents, traits };
    let sides = brush.sides.iter().map(|side| ConvexSide {
        plane: placement.plane(side.plane),
        surface: Assets::material_surface(side.texture, false),
        bevel: side.bevel,
    });
    if placement.is_rotated() {
        builder.unbevelled(&sides.filter(|side| !side.bevel).collect::<Vec<_>>(), matter);
    } else {
        builder.convex(&sides.collect::<Vec<_>>(), matter);
    }
}

pub(crate) fn add_terrain(builder: &mut CollisionBuilder, face: &Face, body: Body) {
    let Some(terrain) = face.terrain else { return };
    let mut traits = Traits::empty();
    traits.set(Traits::NO_HULL, terrain.flags.contains(DisplacementFlags::NO_HULL));
    traits.set(Traits::NO_RAY, terrain.flags.contains(DisplacementFlags::NO_RAY));
    traits.set(Traits::TWO_SIDED, terrain.two_sided);
    for (corners, triangle) in face.corners().zip(&face.triangles) {
        let blend: f32 = triangle.iter().map(|&vertex| face.vertices[vertex as usize].alpha).sum();
        let surface = Assets::material_surface(Some(face.material), blend > 382.5);
        builder.triangle(corners, surface, Matter { body, contents: terrain.contents, traits });
    }
}

pub(crate) fn add_props(builder: &mut CollisionBuilder, props: &[StaticProp], assets: &Assets) {
    let solids = |prop: &StaticProp| {
        let shape = assets.shape(&prop.model)?;
        Some((shape.contents, model_solids(shape, prop.solidity, &Placement::of_prop(prop))))
    };
    for (index, prop) in (0..).zip(props.par_iter().map(solids).collect::<Vec<_>>()) {
        let (contents, solids) = prop.unwrap_or_default();
        let matter = Matter { body: Body::Prop(index), contents, traits: Traits::empty() };
        solids.iter().for_each(|sides| builder.convex(sides, matter));
    }
}

pub(crate) fn add_point_entity(
    builder: &mut CollisionBuilder,
    id: EntityId,
    entity: &Entity,
    on: bool,
    assets: &Assets,
) {
    let body = Body::Entity(id);
    if let Some(local) = solidity::local_box(entity).filter(|_| on && solidity::is_blocker(entity)) {
        let placement = Placement::of(entity);
        let side = |plane| ConvexSide { plane: placement.plane(plane), surface: SurfaceId::default(), bevel: false };
        let matter = Matter { body, contents: Contents::PLAYER_CLIP, traits: solidity::blocker_traits(entity) };
        builder.unbevelled(&convex::box_planes(local).map(side), matter);
    } else if let Some((model, solidity)) = solidity::solid_model(entity).filter(|_| on)
        && let Some(shape) = assets.shape(model)
    {
        let door = if solidity::is_door(entity) { Traits::DOOR } else { Traits::empty() };
        let matter = Matter { body, contents: shape.contents, traits: Traits::MODEL_ENTITY | door };
        model_solids(shape, solidity, &Placement::of(entity)).iter().for_each(|sides| builder.convex(sides, matter));
    }
}

fn model_solids(shape: &ModelShape, solidity: PropSolidity, placement: &Placement) -> Vec<Vec<ConvexSide>> {
    let side = |plane| ConvexSide { plane, surface: shape.surface, bevel: false };
    let piece = |(triangles, planes): (&Piece, &Vec<Plane>)| {
        let faces: Vec<_> = planes.iter().map(|&own| side(placement.plane(own))).collect();
        let polygons: Vec<_> =
            triangles.iter().map(|corners| corners.map(|corner| placement.point(corner)).to_vec()).collect();
        ConvexSide::bevelled(&faces, &polygons)
    };
    match solidity {
        PropSolidity::None => Vec::new(),
        PropSolidity::BoundingBox => vec![convex::box_planes(placement.bounds(shape.hull)).map(side).to_vec()],
        PropSolidity::Hull => shape.pieces.iter().zip(shape.planes()).map(piece).collect(),
    }
}
