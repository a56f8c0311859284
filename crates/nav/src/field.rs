use crate::{
    AreaIndex, NavMesh, Teams,
    search::{Tree, spread},
};

/// Someone to measure the way to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FieldSource {
    pub area: AreaIndex,
    /// Names the source in a [`Reach`]. The lower number wins a tie.
    pub owner: u8,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Reach {
    pub distance: f32,
    pub owner: u8,
    pub uses_ladder: bool,
}

/// For each area, the cheapest route *from* it to any source, as the infected would take it.
#[derive(Debug, Clone, PartialEq)]
pub struct Field(Tree);

impl Field {
    /// Areas blocked for the infected are neither sources nor passable.
    pub fn new(mesh: &NavMesh, sources: &[FieldSource], cutoff: f32) -> Self {
        let open = |area: AreaIndex| !mesh[area].blocked.contains(Teams::INFECTED);
        let sources =
            sources.iter().filter(|source| open(source.area)).map(|source| (source.area, source.owner.into()));
        let links = |area| mesh.links_into(area).iter().copied();
        Self(if mesh.has_blocked_areas {
            spread(mesh, sources, cutoff, |area| links(area).filter(|link| open(link.area)))
        } else {
            spread(mesh, sources, cutoff, links)
        })
    }

    #[inline]
    pub fn get(&self, area: AreaIndex) -> Option<Reach> {
        let label = self.0.get(area)?;
        Some(Reach { distance: label.distance, owner: label.tag() as u8, uses_ladder: label.uses_ladder() })
    }

    /// From `area` to its owner's area, both included.
    pub fn path(&self, area: AreaIndex) -> impl Iterator<Item = AreaIndex> {
        self.0.path(area)
    }
}
