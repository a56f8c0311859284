//! Finds the files in what the user gave, and the map among them.

use super::{Input, MAX_ARCHIVE_DEPTH, Place, Role, refusal, split_name};
use crate::{
    OpenError,
    content::{Store, entries, part_name, read_range},
};
use mapscope_formats::{FileKind, FormatError, MAX_FILE_BYTES, seven_zip, vpk::Vpk, zip::Zip};
use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Arc,
};

const MAX_FOLDER_DEPTH: usize = 3;

/// Maps, navs and archives. Archives that each hold many copies of the next would otherwise hold billions.
const MAX_FOUND: usize = 100_000;

/// Each may have unpacked to the size limit before it failed.
const MAX_FAILED_MEMBERS: usize = 4;

#[derive(Default)]
pub(crate) struct Inputs {
    pub files: Vec<Input>,
    /// Each archive opened on the way, which may hold materials and models too.
    pub add_ons: Vec<(String, Arc<Store>)>,
    pub warnings: Vec<String>,
    unpacked_bytes: u64,
    failed_members: usize,
}

impl Inputs {
    pub fn gather(paths: &[PathBuf]) -> Result<Self, OpenError> {
        let mut inputs = Self::default();
        for path in paths {
            if path.is_dir() {
                inputs.add_ons.push((path.display().to_string(), Arc::new(Store::Folder(path.clone()))));
                inputs.add_folder(path, 0);
            } else {
                inputs.add_named(path)?;
            }
        }
        Ok(inputs)
    }

    /// What a named file holds counts for more than its extension.
    fn add_named(&mut self, path: &Path) -> Result<(), OpenError> {
        let start = read_range(path, 0, 16)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let (stem, by_name) = split_name(&name);
        let kind = FileKind::of(&start);
        let role = match kind {
            FileKind::Bsp => Role::Bsp,
            FileKind::Nav => Role::Nav,
            FileKind::Glb => Role::Scene,
            FileKind::Zip | FileKind::SevenZip | FileKind::Vpk => Role::Archive,
            FileKind::Bzip2 => by_name.unwrap_or(Role::Bsp),
            _ => by_name.ok_or_else(|| {
                let unknown = "it is not a kind of file that Mapscope opens; try a .bsp, a .nav or an archive of them";
                OpenError::new(path.display(), refusal(kind, &start).unwrap_or(unknown))
            })?,
        };
        let label = path.display().to_string();
        self.add(Input { label, stem: stem.into(), role, named: true, place: Place::Disk(path.into()) }, 0)
    }

    fn add_folder(&mut self, folder: &Path, depth: usize) {
        for path in entries(folder) {
            if !path.is_dir() {
                self.add_found(Input::on_disk(&path), 0);
            } else if depth < MAX_FOLDER_DEPTH {
                self.add_folder(&path, depth + 1);
            }
        }
    }

    /// A damaged archive that the user did not name does not stop the rest from opening.
    fn add_found(&mut self, input: Option<Input>, depth: usize) {
        let wanted = |input: &Input| input.role != Role::Export && !input.is_numbered_part();
        if let Some(Err(error)) = input.filter(wanted).map(|input| self.add(input, depth)) {
            self.warnings.push(error.to_string());
            self.failed_members += usize::from(depth > 0);
        }
    }

    fn add(&mut self, input: Input, depth: usize) -> Result<(), OpenError> {
        if input.role != Role::Archive {
            self.files.push(input);
            return Ok(());
        } else if depth == MAX_ARCHIVE_DEPTH {
            return Err(input.too_deep());
        }
        let store = Arc::new(self.open_archive(&input)?);
        if store.paths().iter().any(|path| path.ends_with(".vmap_c")) {
            return Err(input.error("it holds a Source 2 map; export its collision mesh as glTF and open that"));
        }
        self.add_ons.push((input.label.clone(), store.clone()));
        if depth == 0 {
            self.failed_members = 0;
        }
        for path in store.paths() {
            if self.files.len() + self.add_ons.len() > MAX_FOUND {
                return Err(
                    input.error(format!("it holds over {MAX_FOUND} maps and archives; unpack the one you want"))
                );
            } else if self.failed_members > MAX_FAILED_MEMBERS {
                let first = &self.warnings[self.warnings.len() - self.failed_members];
                return Err(input.error(format!("too many archives in it do not open ({first})")));
            }
            let name = path.rsplit('/').next().unwrap_or(path);
            let place = Place::Member(store.clone(), path.into());
            self.add_found(Input::new(format!("{path} in {}", input.label), name, place), depth + 1);
        }
        Ok(())
    }

    fn open_archive(&mut self, input: &Input) -> Result<Store, OpenError> {
        if let Some(path) = input.path() {
            let numbered_part = input.is_numbered_part();
            if FileKind::of(&read_range(path, 0, 4)?) == FileKind::Vpk {
                return Store::vpk_file(path);
            } else if numbered_part {
                let alone = |_| input.error("it is one part of a split package; put its _dir.vpk beside it");
                return Store::vpk_file(path).map_err(alone);
            }
        }
        self.hold(input, 0)?;
        let bytes = input.read()?;
        self.hold(input, bytes.len())?;
        let store = match FileKind::of(&bytes) {
            FileKind::Zip => Zip::parse(bytes.into()).map(Store::Zip),
            FileKind::Vpk => return self.open_inner_vpk(input, bytes),
            FileKind::SevenZip => seven_zip::unpack(&bytes).map(|files| {
                self.unpacked_bytes += files.values().map(|file| file.len() as u64).sum::<u64>();
                Store::Unpacked(files)
            }),
            _ => Err(FormatError::Unsupported("it is not a zip, 7z or VPK archive; download it again".into())),
        };
        store.map_err(|error| input.error(error))
    }

    /// Its numbered parts are unpacked here, once, rather than for each file in them.
    fn open_inner_vpk(&mut self, input: &Input, bytes: Vec<u8>) -> Result<Store, OpenError> {
        let (vpk, mut parts) = (Vpk::parse(&bytes).map_err(|error| input.error(error))?, BTreeMap::new());
        let Place::Member(archive, name) = &input.place else {
            return Ok(Store::VpkInside { vpk, name: input.stem.clone(), bytes, parts });
        };
        for number in vpk.entries.values().filter_map(|entry| entry.part).collect::<BTreeSet<_>>() {
            if let Some(part) = archive.read(&part_name(name, number)) {
                let part = part.map_err(|problem| input.error(problem))?;
                self.hold(input, part.len())?;
                parts.insert(number, part);
            }
        }
        Ok(Store::VpkInside { vpk, name: name.clone(), bytes, parts })
    }

    /// Counts bytes that stay in memory against the limit.
    fn hold(&mut self, input: &Input, bytes: usize) -> Result<(), OpenError> {
        self.unpacked_bytes += bytes as u64;
        let problem = || format!("with it the archives unpack to over {} GiB; unpack them first", MAX_FILE_BYTES >> 30);
        if self.unpacked_bytes > MAX_FILE_BYTES { Err(input.error(problem())) } else { Ok(()) }
    }

    pub fn with_role(&self, roles: &[Role]) -> impl Iterator<Item = &Input> {
        self.files.iter().filter(|input| roles.contains(&input.role))
    }

    /// The file that the map is named after: its geometry, or else its nav, or else its entities.
    fn leads(&self) -> Vec<&Input> {
        let ranks: [&[Role]; 3] = [&[Role::Bsp, Role::Mesh, Role::Scene], &[Role::Nav, Role::Export], &[Role::Patch]];
        let best = ranks.into_iter().find(|roles| self.with_role(roles).next().is_some()).unwrap_or_default();
        let mut names = BTreeSet::new();
        self.with_role(best).filter(|input| names.insert(input.stem.to_lowercase())).collect()
    }

    /// Those that `lead` stands in for, because they have its name.
    pub fn namesakes<'a>(&'a self, lead: &'a Input) -> impl Iterator<Item = &'a Input> {
        self.files
            .iter()
            .filter(|input| input.role == lead.role && input.is_called(&lead.stem) && input.label != lead.label)
    }

    pub fn map_names(&self) -> Vec<String> {
        self.leads().iter().map(|input| input.stem.clone()).collect()
    }

    pub fn choose_map(&self, wanted: Option<&str>, paths: &[PathBuf]) -> Result<&Input, OpenError> {
        let named = || paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ");
        let leads = self.leads();
        match (&leads[..], wanted) {
            ([], _) => {
                let causes: String = self.warnings.iter().map(|warning| format!(" ({warning})")).collect();
                Err(OpenError::new(
                    named(),
                    format!("there is no map or nav in it{causes}; open a file that holds a .bsp"),
                ))
            }
            (_, Some(wanted)) => {
                let found = leads.iter().find(|input| input.is_called(wanted) || input.is_called(split_name(wanted).0));
                let absent =
                    || format!("there is no map called {wanted} in it; pick one of {}", self.map_names().join(", "));
                found.copied().ok_or_else(|| OpenError::new(named(), absent()))
            }
            ([only], None) => Ok(only),
            // An export goes with the nav of the same map, whatever it is called.
            ([a, b], None) if a.named && b.named && (a.role == Role::Export) != (b.role == Role::Export) => Ok(a),
            _ => Err(OpenError::SeveralMaps(self.map_names())),
        }
    }
}
