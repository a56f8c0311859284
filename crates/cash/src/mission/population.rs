//! Reads population files.

use super::{Mission, Purse};
use crate::{Victim, VictimKind};
use mapscope_formats::{content_path, keyvalues::Block, text};
use mapscope_map::{OpenError, find_under, read_file};
use mapscope_world::Files;
use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

const MAX_TEMPLATE_DEPTH: usize = 16;
/// Templates are shared, so a small file can stand for very many.
const MAX_KEYS_READ: usize = 5_000_000;

impl Mission {
    /// Reads a `.pop` file. Its `#base` files are looked for beside it, then among the game's.
    pub fn open(path: &Path, game: &dyn Files) -> Result<Self, OpenError> {
        let parse = |name: &dyn std::fmt::Display, bytes: &[u8]| {
            Block::parse(&text(bytes)).map_err(|error| OpenError::new(name, error))
        };
        let (bytes, mut mission, mut seen) = (read_file(path)?, Self::default(), BTreeSet::new());
        let mut files = vec![parse(&path.display(), &bytes)?];
        if let open @ 2.. = Block::left_open(&text(&bytes)) {
            mission.warnings.push(format!(
                "the file ends with {open} blocks open, so waves may be missing; check its braces, or copy it again"
            ));
        }
        let mut next = 0;
        while let Some(file) = files.get(next) {
            let bases: Vec<_> =
                file.texts("#base").filter_map(content_path).filter(|name| seen.insert(name.clone())).collect();
            for name in bases {
                let beside = path
                    .parent()
                    .and_then(|folder| find_under(folder, &name))
                    .map(|found| read_file(&found))
                    .transpose()?;
                match beside.or_else(|| game.read(&format!("scripts/population/{name}"))) {
                    Some(bytes) => files.push(parse(&name, &bytes)?),
                    None => mission.warnings.push(format!("#base {name} was not found; put it beside the mission")),
                }
            }
            next += 1;
        }

        let roots = || files.iter().flat_map(Block::children).map(|(_, root)| root);
        if roots().next().is_none() {
            return Err(OpenError::new(path.display(), "it is not a population file; give a mission's .pop"));
        }
        let mut templates = Templates::default();
        for (name, block) in roots().flat_map(|root| root.blocks("Templates")).flat_map(Block::children) {
            // The mission's own definition comes first, and wins.
            templates.known.entry(name.to_lowercase()).or_insert(block);
        }
        let waves =
            roots().find(|root| root.blocks("Wave").next().is_some()).into_iter().flat_map(|root| root.blocks("Wave"));
        mission.waves =
            waves.map(|wave| wave.blocks("WaveSpawn").flat_map(|spawn| templates.purses(spawn)).collect()).collect();
        if templates.keys_read > MAX_KEYS_READ {
            let problem = format!("with its templates filled in it has over {MAX_KEYS_READ} keys; split the mission");
            return Err(OpenError::new(path.display(), problem));
        } else if !templates.missing.is_empty() {
            let names = Vec::from_iter(templates.missing).join(", ");
            mission.warnings.push(format!("these templates were not found, and count as ordinary robots: {names}"));
        }
        Ok(mission)
    }
}

fn key_count(block: &Block) -> usize {
    block.0.len() + block.children().map(|(_, child)| key_count(child)).sum::<usize>()
}

#[derive(Default)]
struct Templates<'a> {
    known: BTreeMap<String, &'a Block>,
    missing: BTreeSet<&'a str>,
    keys_read: usize,
}

impl<'a> Templates<'a> {
    /// A block, then its template, then that one's. Nothing once too much has been read.
    fn chain(&mut self, block: &'a Block) -> Vec<&'a Block> {
        if self.keys_read > MAX_KEYS_READ {
            return Vec::new();
        }
        let parent = |block: &&'a Block| {
            let name = block.text("Template")?;
            let found = self.known.get(&name.to_lowercase()).copied();
            self.missing.extend(found.is_none().then_some(name));
            found
        };
        let chain: Vec<_> = std::iter::successors(Some(block), parent).take(MAX_TEMPLATE_DEPTH).collect();
        self.keys_read += chain.iter().copied().map(key_count).sum::<usize>();
        chain
    }

    fn purses(&mut self, wave_spawn: &'a Block) -> Vec<Purse> {
        let chain = self.chain(wave_spawn);
        let credits = chain.iter().find_map(|block| block.number("TotalCurrency")).unwrap_or(0.0).trunc();
        let mut purses =
            chain.iter().map(|block| self.spawned_by(block, false)).find(|own| !own.is_empty()).unwrap_or_default();
        let total: f64 = purses.iter().map(|purse| purse.credits).sum();
        purses.iter_mut().for_each(|purse| purse.credits *= f64::from(credits) / total);
        purses.retain(|purse| purse.credits > 0.0);
        purses
    }

    /// The victims of the spawners in a block, each with how many come at a time in place of its credits.
    fn spawned_by(&mut self, block: &'a Block, one_at_random: bool) -> Vec<Purse> {
        let one = |victim, track: Option<&str>| vec![Purse { victim, track: track.map(str::to_owned), credits: 1.0 }];
        let spawner = |(kind, spawner): (&str, &'a Block)| match kind.to_ascii_lowercase().as_str() {
            "tfbot" => Some(one(self.robot(spawner), None)),
            "tank" => Some(one(Victim::of(VictimKind::Tank), spawner.text("StartingPathTrackNode"))),
            "squad" | "mob" => Some(self.spawned_by(spawner, false)),
            "randomchoice" => Some(self.spawned_by(spawner, true)),
            _ => None,
        };
        let spawners: Vec<_> = block.children().filter_map(spawner).collect();
        let chance = if one_at_random { 1.0 / spawners.len() as f64 } else { 1.0 };
        spawners.into_iter().flatten().map(|purse| Purse { credits: purse.credits * chance, ..purse }).collect()
    }

    fn robot(&mut self, bot: &'a Block) -> Victim {
        let chain = self.chain(bot);
        let defaults =
            chain.iter().flat_map(|block| block.blocks("EventChangeAttributes")).flat_map(|own| own.blocks("Default"));
        let blocks: Vec<_> = chain.iter().copied().chain(defaults).collect();
        let giant =
            blocks.iter().flat_map(|block| block.texts("Attributes")).any(|own| own.eq_ignore_ascii_case("MiniBoss"));
        let mut attributes = blocks.iter().flat_map(|block| block.blocks("CharacterAttributes"));
        Victim {
            kind: if giant { VictimKind::Giant } else { VictimKind::Robot },
            scale: chain.iter().find_map(|block| block.number("Scale")).filter(|scale| (0.01..=100.0).contains(scale)),
            red: attributes
                .any(|own| own.number("force distribute currency on death").is_some_and(|value| value != 0.0)),
            ..Victim::default()
        }
    }
}
