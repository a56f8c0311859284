//! Splits standpoints into strongly connected parts, so that guidance can finish one before a one-way step.

use super::{StandpointId, Standpoints};

impl Standpoints {
    /// Kosaraju's method: finishing order on the reversed graph, then flooding forwards, which meets dead ends first.
    pub(super) fn find_parts(&mut self) {
        let mut incoming = vec![Vec::new(); self.points.len()];
        for from in self.ids() {
            self.edges[from.index()].iter().for_each(|edge| incoming[edge.to.index()].push(from));
        }
        let (mut entered, mut finished) = (vec![false; self.points.len()], Vec::new());
        for root in self.ids() {
            let mut stack = Vec::from_iter((!std::mem::replace(&mut entered[root.index()], true)).then_some(root));
            while let Some(&top) = stack.last() {
                match incoming[top.index()].pop() {
                    Some(next) => stack.extend((!std::mem::replace(&mut entered[next.index()], true)).then_some(next)),
                    None => finished.extend(stack.pop()),
                }
            }
        }

        let mut parts: Vec<Option<u32>> = vec![None; self.points.len()];
        for &root in finished.iter().rev() {
            if parts[root.index()].is_some() {
                continue;
            }
            let part = self.ahead.len() as u32;
            let (mut pending, mut size, mut beyond): (Vec<StandpointId>, _, _) = (vec![root], 0, 0);
            while let Some(id) = pending.pop() {
                match parts[id.index()] {
                    Some(other) if other != part => beyond = beyond.max(self.ahead[other as usize]),
                    Some(_) => {}
                    None => {
                        (parts[id.index()], self.points[id.index()].part, size) = (Some(part), part, size + 1);
                        pending.extend(self.edges[id.index()].iter().map(|edge| edge.to));
                    }
                }
            }
            self.ahead.push(size + beyond);
        }
    }
}
