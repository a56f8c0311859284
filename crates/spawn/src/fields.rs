use mapscope_nav::{Field, FieldSource, NavMesh};
use std::sync::Arc;

const KEPT: usize = 48;

/// The fields used lately. A standing team asks for the same few again and again.
#[derive(Debug, Clone, Default)]
pub(crate) struct Fields {
    /// The latest last.
    kept: Vec<(Vec<FieldSource>, f32, Arc<Field>)>,
}

impl Fields {
    pub fn get(&mut self, nav: &NavMesh, sources: &[FieldSource], cutoff: f32) -> &Arc<Field> {
        match self.kept.iter().rposition(|(own, own_cutoff, _)| own == sources && *own_cutoff == cutoff) {
            Some(found) => self.kept[found..].rotate_left(1),
            None => {
                self.kept.drain(..self.kept.len().saturating_sub(KEPT - 1));
                self.kept.push((sources.to_vec(), cutoff, Arc::new(Field::new(nav, sources, cutoff))));
            }
        }
        &self.kept[self.kept.len() - 1].2
    }
}
