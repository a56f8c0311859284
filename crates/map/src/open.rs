//! Puts the files of one map together.

use crate::{
    BspFacts, Content, Map, MapKind, NavOrigin, OpenError, Progress, Report,
    content::Store,
    game::{self, Game},
    inputs::{Input, Inputs, Role},
    map::{GivenFlow, Parts},
    stripping::strip,
};
use mapscope_formats::{
    FormatError, MAX_FILE_BYTES,
    bsp::{Bsp, LumpId, LumpPatch},
    entity::parse_entities,
    export::NavExport,
    gltf::parse_gltf,
    nav::NavFile,
    text,
    tri::parse_tri,
};
use mapscope_world::{Assets, Level};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeSet, path::PathBuf, sync::Arc};

const MAX_PATCHES: u32 = 128;

/// Where a map comes from: enough to open it again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum MapSource {
    #[default]
    Demo,
    Sandbox,
    /// Maps, navs, patches, exports, archives and folders, in any order.
    Files(Vec<PathBuf>),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum GameFolder {
    /// The game that the map lies in, or else Steam's copy of the game it is for.
    #[default]
    Find,
    None,
    At(PathBuf),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OpenOptions {
    /// Which map, where the files hold several.
    pub map: Option<String>,
    pub game: GameFolder,
    /// A server's Stripper folder.
    pub stripper: Option<PathBuf>,
    pub no_props: bool,
}

impl OpenOptions {
    /// These, with `saved` filling in what they leave open.
    pub fn over(self, saved: Self) -> Self {
        Self {
            map: self.map.or(saved.map),
            game: if self.game == GameFolder::Find { saved.game } else { self.game },
            stripper: self.stripper.or(saved.stripper),
            no_props: self.no_props || saved.no_props,
        }
    }
}

impl MapSource {
    /// The names of the maps in these files.
    pub fn map_names(&self) -> Result<Vec<String>, OpenError> {
        match self {
            Self::Files(paths) => Ok(Inputs::gather(paths)?.map_names()),
            Self::Demo | Self::Sandbox => Ok(Vec::new()),
        }
    }

    pub fn open(&self, options: &OpenOptions, progress: &Progress) -> Result<Map, OpenError> {
        progress.begin("Reading the map", 0)?;
        let mut found = match self {
            Self::Sandbox => return Ok(Map::sandbox()),
            Self::Files(paths) if paths.is_empty() => return Ok(Map::none()),
            Self::Demo => Found { name: crate::demo::NAME.into(), level: crate::demo::level(), ..Found::default() },
            Self::Files(paths) => Found::in_files(paths, options)?,
        };
        let mut entities = found.level.entities.clone();
        if let Some(folder) = &options.stripper {
            found.report.stripper = strip(folder, &found.name, &mut entities, &mut found.report.warnings)?;
            found.watched.extend(found.report.stripper.iter().map(|(file, _)| file.clone()));
        }

        progress.begin("Reading materials and props", 0)?;
        let game_folder = match (&options.game, self) {
            (GameFolder::At(folder), _) => Some(folder.clone()),
            (GameFolder::Find, Self::Files(paths)) if found.level.has_geometry() => paths
                .iter()
                .find_map(|path| game::folder_around(path))
                .or_else(|| Game::of_entities(&entities)?.folder()),
            _ => None,
        };
        let Found { name, level, nav, flow, mut content, mut report, watched } = found;
        if let Some(folder) = game_folder {
            let stores = game::stores(&folder, &mut report.warnings)?;
            content.stores.extend(stores.into_iter().map(|(label, store)| (label, Arc::new(store))));
            report.game_found = true;
        }
        report.content = content.stores.iter().map(|(label, _)| label.clone()).collect();
        report.props_left_out = options.no_props;
        let assets = Assets::load(&level, &entities, &content, !options.no_props);
        let file = report.map_file.as_ref().unwrap_or(&name);
        crate::size::check(&level, &entities, &assets).map_err(|problem| OpenError::new(file, problem))?;

        progress.begin(if nav.is_some() { "Building collision" } else { "Generating a nav" }, 0)?;
        let (source, options) = (self.clone(), options.clone());
        let kind = if *self == Self::Demo { MapKind::Demo } else { MapKind::Opened };
        let parts = Parts { name, kind, level, assets, entities, nav, flow, content, report, source, options, watched };
        let map = Map::assemble(parts, progress);
        progress.advance(0)?;
        Ok(map)
    }
}

#[derive(Default)]
struct Found {
    name: String,
    level: Level,
    nav: Option<NavFile>,
    flow: Option<GivenFlow>,
    content: Content,
    report: Report,
    watched: BTreeSet<PathBuf>,
}

impl Found {
    fn in_files(paths: &[PathBuf], options: &OpenOptions) -> Result<Self, OpenError> {
        let inputs = Inputs::gather(paths)?;
        let lead = inputs.choose_map(options.map.as_deref(), paths)?;
        let mut found = Self { name: lead.stem.clone(), ..Self::default() };
        found.report.warnings.clone_from(&inputs.warnings);
        let left_out =
            |other: &Input| format!("{} was left out, because {} has the same name", other.label, lead.label);
        found.report.warnings.extend(inputs.namesakes(lead).map(left_out));
        found.watched.extend(paths.iter().filter(|path| path.is_file()).cloned());
        let several = inputs.map_names().len() > 1 && options.map.is_some();
        let companion = |role| {
            let named = inputs.files.iter().rfind(|input| input.role == role && input.named && !several);
            let same_name = || inputs.files.iter().find(|input| input.role == role && input.is_called(&lead.stem));
            let is_beside =
                |input: &&Input| input.path().zip(lead.path()).is_some_and(|(own, map)| own.parent() == map.parent());
            let mut beside =
                inputs.files.iter().filter(|input| input.role == role && input.is_called(&lead.stem)).filter(is_beside);
            // Where two maps have one name, each has its own nav.
            inputs.namesakes(lead).next().and_then(|_| beside.next()).or(named).or_else(same_name).cloned()
        };

        let patches = found.read_patches(&inputs, lead, several)?;
        let bsp_size = found.read_geometry(lead, &patches)?;
        let export = companion(Role::Export);
        let beside =
            || lead.beside(&format!("{}.nav", lead.stem)).filter(|_| found.level.has_geometry() && export.is_none());
        if let Some(input) = companion(Role::Nav).or_else(beside) {
            found.watched.extend(input.path().map(PathBuf::from));
            let nav = input.read().and_then(|bytes| NavFile::parse(&bytes).map_err(|error| input.error(error)));
            found.nav = found.optional(nav, input.named || lead.role == Role::Nav)?;
            found.report.nav = NavOrigin::File(input.label);
        } else {
            found.watched.extend(lead.path().map(|map| map.with_file_name(format!("{}.nav", lead.stem))));
        }
        match export {
            Some(input) => found.read_export(&input)?,
            None if found.nav.is_none() => found.read_packed_nav(),
            None => {}
        }
        if let Some((size, claimed)) = bsp_size.zip(found.nav.as_ref().and_then(|nav| nav.bsp_size))
            && size != claimed as usize
        {
            found.report.nav_size_differs = true;
            found.report.warnings.push(format!(
                "the nav was built for a map of {claimed} bytes and this one has {size}; \
                 that is normal after repacking, but rebuild the nav if the geometry changed"
            ));
        }
        found.content.stores.extend(inputs.add_ons);
        Ok(found)
    }

    /// A part that the user did not ask for by name may fail without stopping the rest.
    fn optional<T>(&mut self, part: Result<T, OpenError>, required: bool) -> Result<Option<T>, OpenError> {
        match part {
            Err(error) if !required => {
                self.report.warnings.push(error.to_string());
                Ok(None)
            }
            part => part.map(Some),
        }
    }

    /// The `_l_` series up to the first gap, then any patch that the user named.
    fn read_patches(&mut self, inputs: &Inputs, lead: &Input, several: bool) -> Result<Vec<LumpPatch>, OpenError> {
        let numbered = |number: u32| {
            let stem = format!("{}_l_{number}", lead.stem);
            let listed = inputs.with_role(&[Role::Patch]).find(|input| input.is_called(&stem)).cloned();
            listed.or_else(|| lead.beside(&format!("{stem}.lmp")))
        };
        let mut files: Vec<_> = (0..MAX_PATCHES).map_while(numbered).collect();
        let named =
            inputs.with_role(&[Role::Patch]).filter(|input| (input.named && !several) || input.label == lead.label);
        let extra: Vec<_> = named.filter(|input| files.iter().all(|own| own.label != input.label)).cloned().collect();
        files.extend(extra);
        let (mut patches, mut patch_bytes) = (Vec::new(), 0);
        for input in files {
            self.watched.extend(input.path().map(PathBuf::from));
            let patch = input.read().and_then(|bytes| LumpPatch::parse(&bytes).map_err(|error| input.error(error)));
            if let Some(patch) = self.optional(patch, input.named)? {
                patch_bytes += patch.bytes.len() as u64;
                if patch_bytes > MAX_FILE_BYTES {
                    return Err(input.error(FormatError::TooLarge));
                }
                patches.push(patch);
                self.report.patches.push(input.label);
            }
        }
        Ok(patches)
    }

    /// Returns the size of the BSP, if there is one.
    fn read_geometry(&mut self, lead: &Input, patches: &[LumpPatch]) -> Result<Option<usize>, OpenError> {
        if !matches!(lead.role, Role::Bsp | Role::Mesh | Role::Scene) {
            let listed =
                patches.iter().zip(&self.report.patches).rfind(|(patch, _)| patch.lump == LumpId::Entities as usize);
            if let Some((patch, label)) = listed {
                self.level.entities = parse_entities(&patch.bytes).map_err(|error| OpenError::new(label, error))?;
            }
            return Ok(None);
        }
        let bytes = lead.read()?;
        self.report.map_file = Some(lead.label.clone());
        self.watched.extend(lead.path().map(PathBuf::from));
        if lead.role != Role::Bsp {
            let is_scene = lead.role == Role::Scene;
            let mesh = if is_scene { parse_gltf(&bytes, |name| lead.read_sibling(name)) } else { parse_tri(&bytes) };
            self.level = Level::from_triangles(&mesh.map_err(|error| lead.error(error))?);
            return Ok(None);
        }
        let mut bsp = Bsp::parse(&bytes, patches).map_err(|error| lead.error(error))?;
        self.report.bsp = Some(BspFacts::of(&bsp));
        self.report.warnings.append(&mut bsp.warnings);
        self.content
            .stores
            .extend(bsp.pakfile.take().map(|zip| ("the map's pakfile".into(), Arc::new(Store::Zip(zip)))));
        self.level = bsp.into();
        Ok(Some(bytes.len()))
    }

    /// Looks where the game does. A renamed map's only nav is taken too.
    fn read_packed_nav(&mut self) {
        self.report.nav = NavOrigin::Generated;
        let Some((_, pakfile)) = self.content.stores.first() else { return };
        let navs: Vec<_> = pakfile.paths().into_iter().filter(|path| path.ends_with(".nav")).collect();
        let wanted = [format!("maps/{}.nav", self.name.to_lowercase()), "maps/embed.nav".into()];
        let only = navs.first().filter(|_| navs.len() == 1);
        let Some(&path) = wanted.iter().find_map(|wanted| navs.iter().find(|path| *path == wanted)).or(only) else {
            return;
        };
        match pakfile.read(path).map(|bytes| NavFile::parse(&bytes?).map_err(|error| error.to_string())) {
            Some(Ok(nav)) => (self.nav, self.report.nav) = (Some(nav), NavOrigin::Packed(path.into())),
            Some(Err(problem)) => self.report.warnings.push(format!("the packed {path} was left out: {problem}")),
            None => {}
        }
    }

    /// The server's flow always counts. Its areas do unless a nav was named too, which has the ladders it lacks.
    fn read_export(&mut self, input: &Input) -> Result<(), OpenError> {
        let export = NavExport::parse(&text(&input.read()?)).map_err(|error| input.error(error))?;
        if self.level.has_geometry() && !export.map.is_empty() && !export.map.eq_ignore_ascii_case(&self.name) {
            self.report.warnings.push(format!("{} was exported on {}, not on {}", input.label, export.map, self.name));
        }
        let by_id = export.nav.areas.iter().zip(export.flow).filter_map(|(area, flow)| Some((area.id, flow?)));
        self.flow = Some(GivenFlow { by_id: by_id.collect(), max: export.max_flow });
        if self.nav.is_none() {
            (self.nav, self.report.nav) = (Some(export.nav), NavOrigin::Export(input.label.clone()));
        }
        if self.level.entities.is_empty() {
            self.level.entities = export.entities;
        }
        if input.is_called(&self.name) && !self.level.has_geometry() && !export.map.is_empty() {
            self.name = export.map;
        }
        Ok(())
    }
}
