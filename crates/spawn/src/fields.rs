use crate::Ground;
use mapscope_nav::{AreaIndex, Field, FieldSource, NavMesh};
use std::sync::Arc;

const KEPT: usize = 48;

/// The fields used lately. A standing team asks for the same few again and again.
#[derive(Debug, Clone, Default)]
pub(crate) struct Fields {
    /// The latest last.
    kept: Vec<Kept>,
}

#[derive(Debug, Clone)]
struct Kept {
    sources: Vec<FieldSource>,
    cutoff: f32,
    field: Arc<Field>,
    /// Outside a finale and in one, once asked for.
    allowed: [Option<Arc<[AreaIndex]>>; 2],
}

impl Fields {
    pub fn get(&mut self, nav: &NavMesh, sources: &[FieldSource], cutoff: f32) -> &Arc<Field> {
        &self.find(nav, sources, cutoff).field
    }

    /// The areas that reach `target`, and whose attributes allow a spawn.
    pub fn allowed_areas(&mut self, nav: &NavMesh, target: FieldSource, cutoff: f32, finale: bool) -> Arc<[AreaIndex]> {
        let Kept { field, allowed, .. } = self.find(nav, &[target], cutoff);
        let is_allowed = |&area: &_| field.get(area).is_some() && Ground::allows(nav[area].spawn_attributes, finale);
        allowed[usize::from(finale)].get_or_insert_with(|| nav.indices().filter(is_allowed).collect()).clone()
    }

    fn find(&mut self, nav: &NavMesh, sources: &[FieldSource], cutoff: f32) -> &mut Kept {
        match self.kept.iter().rposition(|own| own.sources == sources && own.cutoff == cutoff) {
            Some(found) => self.kept[found..].rotate_left(1),
            None => {
                self.kept.drain(..self.kept.len().saturating_sub(KEPT - 1));
                let field = Arc::new(Field::new(nav, sources, cutoff));
                self.kept.push(Kept { sources: sources.to_vec(), cutoff, field, allowed: [None, None] });
            }
        }
        self.kept.last_mut().expect("it was just found or added")
    }
}
