use serde::Serialize;

/// What sight is tested against.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Full,
    FloorOnly,
    Depth,
    #[default]
    Trail,
}

impl std::fmt::Display for Mode {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Full => "full",
            Self::FloorOnly => "floor only",
            Self::Depth => "depth",
            Self::Trail => "trail",
        })
    }
}

/// Where a session stands. On a known map, seen cells are those of the target; the rest are extras.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Figures {
    pub mode: Mode,
    pub poses: usize,
    pub keyframes: usize,
    pub cuts: usize,
    /// In units, and not across cuts.
    pub travelled: f64,
    pub target_cells: Option<usize>,
    pub seen_cells: usize,
    pub two_angle_cells: usize,
    pub three_angle_cells: usize,
    pub attainable_three_angle_cells: Option<usize>,
    pub extra_cells: usize,
    pub frontier_cells: usize,
    pub ever_frontier_cells: usize,
    /// In depth mode, the sides of walkable space that lead into the unknown.
    pub open_faces: Option<usize>,
    pub points: u64,
}

impl Figures {
    fn share(&self, cells: usize) -> Option<f64> {
        let whole = self.target_cells.or(self.open_faces.map(|open| open + self.seen_cells))?;
        Some(cells as f64 / whole.max(1) as f64)
    }

    /// Of the target; in depth mode, of what has been found; none for a trail.
    pub fn mapped(&self) -> Option<f64> {
        self.share(self.seen_cells)
    }

    pub fn three_angles(&self) -> Option<f64> {
        self.share(self.three_angle_cells)
    }

    pub fn attainable_three_angles(&self) -> Option<f64> {
        self.share(self.attainable_three_angle_cells?)
    }

    /// The share of all frontier cells so far that no longer are.
    pub fn closure(&self) -> Option<f64> {
        let ever = self.ever_frontier_cells;
        (ever > 0).then(|| (ever - self.frontier_cells) as f64 / ever as f64)
    }
}

/// Rounded down, so that 100 means all.
pub fn whole_percent(share: f64) -> u32 {
    (share * 100.0 + 1e-9) as u32
}

/// A dash stands for a share that is not known.
pub fn percent_text(share: impl Into<Option<f64>>) -> String {
    share.into().map_or("–".into(), |share| format!("{}%", whole_percent(share)))
}
