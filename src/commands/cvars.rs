//! The arguments of the commands that take a server's cvars.

use anyhow::{Context, Result, anyhow};
use mapscope_spawn::{Cvar, Settings, config::CfgReport, presets::Preset};
use std::path::PathBuf;

#[derive(clap::Args, Default)]
pub struct Cvars {
    /// Spawn settings to start from
    #[arg(long, value_name = "NAME", value_parser = clap::builder::PossibleValuesParser::new(Preset::ALL.iter().map(|preset| preset.name)))]
    preset: Option<String>,
    /// A server's config; later files win
    #[arg(long, value_name = "FILE")]
    pub cfg: Vec<PathBuf>,
    /// Set a cvar, after the configs
    #[arg(long, value_name = "CVAR=VALUE")]
    set: Vec<String>,
}

impl Cvars {
    /// Also returns how many cvars in the configs were ignored.
    pub fn apply(&self, base: Settings) -> Result<(Settings, usize)> {
        let mut settings = self.preset.as_deref().and_then(Preset::find).map_or(base, Preset::settings);
        let mut report = CfgReport::default();
        self.cfg.iter().try_for_each(|path| report.run_file(path, &mut settings))?;
        report.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        if !report.ignored.is_empty() {
            eprintln!(
                "note: {} cvars were set, and {} that do not bear on spawns were ignored",
                report.applied,
                report.ignored.len()
            );
        }
        for assignment in &self.set {
            let (name, value) = assignment
                .split_once(['=', ' '])
                .with_context(|| format!("--set {assignment} lacks a value; write CVAR=VALUE"))?;
            let cvar = Cvar::find(name)
                .with_context(|| format!("--set {name}: there is no such cvar; --list-cvars shows them all"))?;
            cvar.set(&mut settings, value.trim().trim_matches('"')).map_err(|problem| anyhow!("--set: {problem}"))?;
        }
        if settings.wave_size() < settings.limit {
            eprintln!(
                "warning: the class caps allow only {} of the {} SI in a wave",
                settings.wave_size(),
                settings.limit
            );
        }
        Ok((settings, report.ignored.len()))
    }
}
