//! The things that can be shown or hidden, which together are the legend.

use crate::{MapEditing, Subsystem, ToolName};
use bevy::prelude::*;
use std::collections::BTreeMap;

/// In sRGB.
pub type Rgb = [u8; 3];

/// A layer's name in saved scenarios.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct LayerId(pub &'static str);

/// How a layer is explained in the legend.
#[derive(Debug, Clone, PartialEq)]
pub enum Swatch {
    Colour(Rgb),
    Icon(char, Rgb),
    /// Stops from low to high, and what the two ends stand for.
    Ramp(&'static [Rgb], [String; 2]),
    Keys(Vec<(Rgb, String)>),
}

#[derive(Debug, Clone)]
pub struct Layer {
    pub id: LayerId,
    pub label: &'static str,
    /// The heading that it is listed under.
    pub group: &'static str,
    pub swatch: Swatch,
    pub help: &'static str,
    /// A layer with nothing in it is not listed.
    pub count: Option<usize>,
    /// The only tool that offers it.
    pub tool: Option<ToolName>,
    /// Of layers with the same value here, one at most is on.
    pub exclusive: Option<&'static str>,
    starts_on: StartsOn,
    split_from: Option<LayerId>,
}

#[derive(Debug, Clone, Copy)]
enum StartsOn {
    Always,
    In(&'static [ToolName]),
}

impl Layer {
    /// On, and offered by every tool.
    pub fn new(id: LayerId, label: &'static str, group: &'static str, swatch: Swatch, help: &'static str) -> Self {
        Self {
            id,
            label,
            group,
            swatch,
            help,
            count: None,
            tool: None,
            exclusive: None,
            starts_on: StartsOn::Always,
            split_from: None,
        }
    }

    /// On, and offered by one tool alone, under its name.
    pub fn of_tool(tool: ToolName, id: LayerId, label: &'static str, swatch: Swatch, help: &'static str) -> Self {
        Self { tool: Some(tool), ..Self::new(id, label, tool, swatch, help) }
    }

    pub fn on_only_in(self, tools: &'static [ToolName]) -> Self {
        Self { starts_on: StartsOn::In(tools), ..self }
    }

    pub fn off(self) -> Self {
        self.on_only_in(&[])
    }

    /// Stored scenarios may hold a choice for the layer that this one was once part of.
    pub fn split_from(self, former: LayerId) -> Self {
        Self { split_from: Some(former), ..self }
    }

    pub fn one_of(self, set: &'static str) -> Self {
        Self { exclusive: Some(set), ..self }
    }
}

/// Each tool remembers its own choice of layers.
#[derive(Resource, Debug)]
pub struct Layers {
    layers: Vec<Layer>,
    /// The open tab.
    pub tool: ToolName,
    /// Every tool plays and draws, whichever tab is open.
    pub all_tools: bool,
    /// The user's choices, by tool and then layer.
    pub(crate) chosen: BTreeMap<String, BTreeMap<String, bool>>,
}

impl Default for Layers {
    fn default() -> Self {
        Self { layers: Vec::new(), tool: MapEditing::NAME, all_tools: false, chosen: BTreeMap::new() }
    }
}

impl Layers {
    pub fn add(&mut self, layers: impl IntoIterator<Item = Layer>) {
        self.layers.extend(layers);
    }

    pub fn shows_tool(&self, tool: ToolName) -> bool {
        self.all_tools || self.tool == tool
    }

    /// The layers to list now.
    pub fn offered(&self) -> impl Iterator<Item = &Layer> {
        self.layers.iter().filter(|layer| layer.count != Some(0) && layer.tool.is_none_or(|tool| self.shows_tool(tool)))
    }

    pub fn get(&self, id: LayerId) -> Option<&Layer> {
        self.layers.iter().find(|layer| layer.id == id)
    }

    pub fn is_shown(&self, id: LayerId) -> bool {
        self.get(id).filter(|layer| layer.tool.is_none_or(|tool| self.shows_tool(tool))).is_some_and(|layer| {
            let tool = layer.tool.unwrap_or(self.tool);
            let chosen = self
                .chosen
                .get(tool)
                .and_then(|choices| choices.get(id.0).or_else(|| choices.get(layer.split_from?.0)))
                .copied();
            chosen.unwrap_or(match layer.starts_on {
                StartsOn::Always => true,
                StartsOn::In(tools) => tools.contains(&tool),
            })
        })
    }

    pub fn show(&mut self, id: LayerId, shown: bool) {
        let set = self.get(id).and_then(|layer| layer.exclusive).filter(|_| shown);
        for layer in self.layers.iter().filter(|layer| layer.id == id || (set.is_some() && layer.exclusive == set)) {
            let choices = self.chosen.entry(layer.tool.unwrap_or(self.tool).into()).or_default();
            choices.insert(layer.id.0.into(), shown && layer.id == id);
        }
    }

    /// Updates the legend. That is no change to what is shown, so nothing is redrawn for it.
    pub fn set_count(layers: &mut impl DetectChangesMut<Inner = Self>, id: LayerId, count: usize) {
        layers
            .bypass_change_detection()
            .layers
            .iter_mut()
            .filter(|layer| layer.id == id)
            .for_each(|layer| layer.count = Some(count));
    }

    pub fn set_swatch(layers: &mut impl DetectChangesMut<Inner = Self>, id: LayerId, swatch: Swatch) {
        if let Some(layer) = layers.bypass_change_detection().layers.iter_mut().find(|layer| layer.id == id) {
            layer.swatch = swatch;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_choice_holds_for_the_parts_of_a_layer_until_one_gets_its_own() {
        let (whole, parts, mut layers) = (LayerId("whole"), ["a", "b"].map(LayerId), Layers::default());
        layers.add(parts.map(|id| Layer::new(id, "", "", Swatch::Colour([0; 3]), "").split_from(whole)));
        layers.chosen.entry(layers.tool.into()).or_default().insert(whole.0.into(), false);
        layers.show(parts[1], true);
        assert_eq!(parts.map(|id| layers.is_shown(id)), [false, true]);
    }
}
