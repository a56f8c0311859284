use mapscope_formats::{bsp::Bsp, stripper::Changes};

/// What was found when a map was opened, and what was skipped.
#[derive(Debug, Clone, Default)]
pub struct Report {
    /// The geometry's file.
    pub map_file: Option<String>,
    pub bsp: Option<BspFacts>,
    pub nav: NavOrigin,
    /// The nav's header names another size of map, which is common and usually harmless.
    pub nav_size_differs: bool,
    pub patches: Vec<String>,
    pub stripper: Vec<(std::path::PathBuf, Changes)>,
    /// Where materials and models are looked for, in order.
    pub content: Vec<String>,
    pub game_found: bool,
    pub props_left_out: bool,
    pub warnings: Vec<String>,
}

/// The file's own totals.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub struct BspFacts {
    pub bsp_version: u32,
    pub revision: i32,
    pub brushes: usize,
    pub displacements: usize,
    pub static_props: usize,
    pub entities: usize,
    pub packed_files: usize,
}

impl BspFacts {
    pub(crate) fn of(bsp: &Bsp) -> Self {
        Self {
            bsp_version: bsp.version,
            revision: bsp.revision,
            brushes: bsp.brushes.len(),
            displacements: bsp.displacements.len(),
            static_props: bsp.props.len(),
            entities: bsp.entities.len(),
            packed_files: bsp.pakfile.as_ref().map_or(0, |pakfile| pakfile.paths().len()),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum NavOrigin {
    File(String),
    /// In the map's pakfile, under this name.
    Packed(String),
    Export(String),
    #[default]
    Generated,
    /// The sandbox's cells.
    Grid,
}

impl std::fmt::Display for NavOrigin {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::File(name) => write!(formatter, "{name}"),
            Self::Packed(name) => write!(formatter, "{name}, packed in the map"),
            Self::Export(name) => write!(formatter, "{name}, a server's export (no ladders)"),
            Self::Generated => write!(formatter, "generated from the map's floors"),
            Self::Grid => write!(formatter, "the sandbox's grid"),
        }
    }
}
