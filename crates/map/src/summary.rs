//! The load report in words, for the window and the command line alike.

use crate::{Map, NavOrigin};

impl Map {
    /// What was found, as names and values.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let (report, level) = (&self.report, &self.world.level);
        let mut facts = Vec::new();
        if let Some(bsp) = report.bsp {
            facts.push(("Format", format!("BSP version {}, revision {}", bsp.bsp_version, bsp.revision)));
            let counts = [
                ("Brushes", bsp.brushes),
                ("Displacements", bsp.displacements),
                ("Static props", bsp.static_props),
                ("Packed files", bsp.packed_files),
            ];
            facts.extend(counts.map(|(name, count)| (name, count.to_string())));
        } else if level.has_geometry() {
            facts.push(("Obstacles", self.world.collision.obstacle_count().to_string()));
        }
        facts.push(("Entities", self.world.entities.len().to_string()));
        facts.push(("Nav", report.nav.to_string()));
        facts.push(("Nav areas", self.nav.len().to_string()));
        facts.push(("Ladders", self.nav.ladders.len().to_string()));
        facts.push(("Route length", format!("{:.0} units", self.flow.max)));
        facts.extend(report.patches.iter().map(|patch| ("Lump patch", patch.clone())));
        let stripper = report.stripper.iter().map(|(file, own)| {
            format!("{} added, {} removed, {} changed by {}", own.added, own.removed, own.modified, file.display())
        });
        facts.extend(stripper.map(|text| ("Stripper", text)));
        if report.bsp.is_some() {
            facts.push((
                "Game files",
                if report.game_found {
                    format!("{} places searched", report.content.len())
                } else {
                    "not found".into()
                },
            ));
        }
        facts
    }

    /// What was skipped or is missing, and so what results on this map rest on.
    pub fn caveats(&self) -> Vec<String> {
        let (report, assets) = (&self.report, &self.world.assets);
        let mut caveats = report.warnings.clone();
        if !self.world.level.has_geometry() {
            caveats.push(
                "there is no geometry, so sight is estimated and cash has nothing to land on; open the .bsp too".into(),
            );
        } else if report.bsp.is_some() {
            let advice = if report.game_found { "" } else { "; install the game or name its folder" };
            if assets.missing_props > 0 && !report.props_left_out {
                caveats.push(format!("{} solid props lack a model and stop nothing{advice}", assets.missing_props));
            }
            if assets.missing_materials > 0 {
                caveats.push(format!(
                    "{} materials were not found, so their surfaces are guessed by name{advice}",
                    assets.missing_materials
                ));
            }
            if report.nav == NavOrigin::Generated {
                caveats.push("no nav was found, so one was generated; the game's own will differ".into());
            }
        }
        caveats
    }
}
