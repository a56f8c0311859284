//! Ready-made settings, kept as `.cfg` files under `assets/presets`.

use crate::{Settings, config::CfgReport};
use mapscope_formats::cfg::{Command, parse_cfg};

pub struct Preset {
    pub name: &'static str,
    text: &'static str,
}

macro_rules! presets {
    ($($name:literal),*) => { &[$(Preset { name: $name, text: include_str!(concat!("../../../assets/presets/", $name, ".cfg")) }),*] };
}

impl Preset {
    pub const ALL: &[Self] = presets!["default", "anne4", "anne6", "anne8", "anne12", "single-target", "simple"];

    pub fn find(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|preset| preset.name.eq_ignore_ascii_case(name))
    }

    /// The file's opening comment.
    pub fn description(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("// ")
    }

    pub fn settings(&self) -> Settings {
        let (mut settings, mut report) = (Settings::default(), CfgReport::default());
        for (_, command) in parse_cfg(self.text) {
            if let Command::Set { name, value } = command {
                report.set(&mut settings, &name, &value).expect("the embedded presets are valid");
            }
        }
        assert!(report.ignored.is_empty(), "the embedded presets name only known cvars");
        settings
    }
}
