//! How much of the map can never be seen well enough to rebuild it.

use crate::{Audit, Finding, Kind, Severity};
use mapscope_coverage::{Atlas, NoCache, Settings};
use mapscope_map::{Cancelled, Map, Progress};

pub(crate) fn check(map: &Map, audit: &mut Audit, progress: &Progress) -> Result<(), Cancelled> {
    match Atlas::new(map, Settings::default(), &NoCache, progress) {
        Ok(atlas) if atlas.target.cells() > 0 => {
            let share = 1.0 - atlas.target.three_angle_cells() as f32 / atlas.target.cells() as f32;
            audit.few_angles = Some(share);
            audit.checked.insert(Kind::FewAngles);
            if share >= 0.25 {
                let message = format!(
                    "{:.0} % of the surfaces that can be seen at all can never be seen from three angles.",
                    100.0 * share
                );
                audit.findings.push(Finding { size: share, ..Finding::new(Kind::FewAngles, Severity::Info, message) });
            }
        }
        Ok(_) => audit.skipped.push("The coverage check, since nothing can be seen from where one can stand.".into()),
        Err(error) => {
            progress.advance(0)?;
            audit.skipped.push(format!("The coverage check: {error}."));
        }
    }
    Ok(())
}
