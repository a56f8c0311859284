//! The lists that subsystems join.

use crate::{Overlay, Pointer, egui::Ui};
use bevy::prelude::*;
use mapscope_core::{CurrentMap, Layer, Layers, ToolName};
use std::{path::Path, sync::Arc};

/// A tab of the window.
#[derive(Clone, Copy)]
pub struct Tool {
    /// That of its subsystem, whose clock the play controls then show.
    pub name: ToolName,
    pub panel: fn(&mut Ui, &mut World),
    /// Gets each click and drag in the scene first. Returning true keeps it from the camera and the pickers.
    pub pointer: fn(&mut World, &Pointer) -> bool,
}

/// Something that was clicked.
pub trait Inspect: Send + Sync + 'static {
    fn panel(&self, ui: &mut Ui, world: &mut World);

    /// Marks it in the scene.
    fn overlay(&self, _overlay: &Overlay, _world: &mut World) {}
}

#[derive(Resource, Default, Clone)]
pub struct Selection(pub Option<Arc<dyn Inspect>>);

impl Selection {
    pub fn of(thing: impl Inspect) -> Self {
        Self(Some(Arc::new(thing)))
    }
}

/// Finds what is under a click. Pickers are asked in falling order of their priority.
pub(crate) type Picker = fn(&mut World, &Pointer) -> Option<Selection>;

#[derive(Resource, Default, Clone)]
pub(crate) struct Registry {
    pub tools: Vec<Tool>,
    pub overlays: Vec<fn(&Overlay, &mut World)>,
    pub pickers: Vec<(i32, Picker)>,
    pub sections: Vec<(ToolName, fn(&mut Ui, &mut World))>,
    pub openers: Vec<(&'static str, fn(&mut World, &Path))>,
}

pub trait ViewerApp {
    fn add_tool(&mut self, tool: Tool) -> &mut Self;
    fn add_layers(&mut self, layers: impl IntoIterator<Item = Layer>) -> &mut Self;
    /// Paints over the scene each frame.
    fn add_overlay(&mut self, paint: fn(&Overlay, &mut World)) -> &mut Self;
    fn add_picker(&mut self, priority: i32, picker: Picker) -> &mut Self;
    /// Adds to the end of another plugin's panel.
    fn add_section(&mut self, tool: ToolName, section: fn(&mut Ui, &mut World)) -> &mut Self;
    /// Takes the dropped or chosen files that have this lower-case extension.
    fn add_opener(&mut self, extension: &'static str, open: fn(&mut World, &Path)) -> &mut Self;
}

fn register(app: &mut App, join: impl FnOnce(&mut Registry)) -> &mut App {
    join(&mut app.world_mut().resource_mut());
    app
}

impl ViewerApp for App {
    fn add_tool(&mut self, tool: Tool) -> &mut Self {
        register(self, |registry| registry.tools.push(tool))
    }

    fn add_layers(&mut self, layers: impl IntoIterator<Item = Layer>) -> &mut Self {
        self.world_mut().resource_mut::<Layers>().add(layers);
        self
    }

    fn add_overlay(&mut self, paint: fn(&Overlay, &mut World)) -> &mut Self {
        register(self, |registry| registry.overlays.push(paint))
    }

    fn add_picker(&mut self, priority: i32, picker: Picker) -> &mut Self {
        register(self, |registry| {
            registry.pickers.push((priority, picker));
            registry.pickers.sort_by_key(|&(priority, _)| -priority);
        })
    }

    fn add_section(&mut self, tool: ToolName, section: fn(&mut Ui, &mut World)) -> &mut Self {
        register(self, |registry| registry.sections.push((tool, section)))
    }

    fn add_opener(&mut self, extension: &'static str, open: fn(&mut World, &Path)) -> &mut Self {
        register(self, |registry| registry.openers.push((extension, open)))
    }
}

/// The level that the selection was made on.
#[derive(Resource, Default)]
pub(crate) struct SelectedOn(std::sync::Weak<mapscope_world::Level>);

/// A selection holds indices into a level or its nav, so it is dropped when those are replaced.
pub(crate) fn selected(world: &mut World) -> Option<Arc<dyn Inspect>> {
    let level = Arc::downgrade(&world.resource::<CurrentMap>().world.level);
    if !std::mem::replace(&mut world.resource_mut::<SelectedOn>().0, level.clone()).ptr_eq(&level) {
        world.insert_resource(Selection::default());
    }
    world.resource::<Selection>().0.clone()
}
