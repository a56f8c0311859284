//! Source 1 navigation meshes, versions 1 to 16, with each game's additions.

mod flags;
pub mod source2;

pub use flags::{Attributes, SpawnAttributes};

use crate::{FormatError, Result, error::damaged, reader::Reader};
use glam::Vec3;

const MAX_AREAS: usize = 1_000_000;

pub(crate) fn check_area_count(count: usize) -> Result<()> {
    let problem = || format!("it has over {MAX_AREAS} areas, which is Mapscope's limit; use a coarser nav");
    if count <= MAX_AREAS { Ok(()) } else { Err(FormatError::Unsupported(problem())) }
}

/// An area's number in the game. Ids have gaps, so they are not positions in a list.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[serde(transparent)]
pub struct AreaId(pub u32);

impl std::fmt::Display for AreaId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Whose additions a file has.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Plain,
    TeamFortress,
    CounterStrike,
    Left4Dead,
}

#[derive(Debug, Clone, Default)]
pub struct NavFile {
    pub version: u32,
    pub dialect: Dialect,
    /// The size of the map it was built for.
    pub bsp_size: Option<u32>,
    pub places: Vec<String>,
    pub areas: Vec<Area>,
    pub ladders: Vec<Ladder>,
}

#[derive(Debug, Clone, Default)]
pub struct Area {
    pub id: AreaId,
    pub attributes: Attributes,
    pub spawn_attributes: SpawnAttributes,
    /// The corner with the least x and y.
    pub north_west: Vec3,
    pub south_east: Vec3,
    pub north_east_z: f32,
    pub south_west_z: f32,
    /// Directed, over all four sides.
    pub connections: Vec<AreaId>,
    /// An index into [`NavFile::places`].
    pub place: Option<usize>,
    pub ladders_up: Vec<u32>,
    pub ladders_down: Vec<u32>,
}

#[derive(Debug, Clone, Default)]
pub struct Ladder {
    pub id: u32,
    pub top: Vec3,
    pub bottom: Vec3,
    /// Forward, left and right of the top. The area behind it can only be left from.
    pub top_areas: [AreaId; 3],
    pub bottom_area: AreaId,
}

impl NavFile {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes, "the nav's header");
        if reader.u32()? != 0xFEED_FACE {
            return Err(FormatError::Unsupported("it is not a navigation mesh; open a .nav file".into()));
        }
        let version = reader.u32()?;
        if source2::VERSIONS.contains(&version) {
            return source2::Source2Nav::parse(bytes)?.rectangles();
        } else if !(1..=16).contains(&version) {
            let problem = format!("it is a version {version} nav, and Mapscope reads 1 to 16 and Source 2's 30 to 36");
            return Err(FormatError::Unsupported(problem + "; open a nav of one of those"));
        }
        let subversion = if version >= 10 { reader.u32()? } else { 0 };
        let bsp_size = (version >= 4).then(|| reader.u32()).transpose()?;
        reader.take(usize::from(version >= 14))?;
        let places = if version >= 5 { names(&mut reader)? } else { Vec::new() };
        reader.take(usize::from(version >= 12))?;

        // The subversion does not name the game, so the layout that ends exactly at the end wins.
        use Dialect::*;
        let dialects = match subversion {
            0 => [Plain, TeamFortress, CounterStrike, Left4Dead],
            1 => [CounterStrike, Plain, TeamFortress, Left4Dead],
            12.. => [Left4Dead, Plain, TeamFortress, CounterStrike],
            _ => [TeamFortress, Plain, CounterStrike, Left4Dead],
        };
        let read = |dialect| Body { reader: reader.clone(), version, dialect }.read().map(|body| (dialect, body));
        let likeliest = read(dialects[0]);
        let (dialect, (areas, ladders)) =
            likeliest.or_else(|error| dialects[1..].iter().find_map(|&other| read(other).ok()).ok_or(error))?;
        Ok(Self { version, dialect, bsp_size, places, areas, ladders })
    }
}

fn names(reader: &mut Reader) -> Result<Vec<String>> {
    let count = reader.u16()?;
    (0..count).map(|_| reader.u16().and_then(|length| reader.take(length)).map(crate::reader::padded_str)).collect()
}

struct Body<'a> {
    reader: Reader<'a>,
    version: u32,
    dialect: Dialect,
}

impl Body<'_> {
    fn read(mut self) -> Result<(Vec<Area>, Vec<Ladder>)> {
        if self.dialect == Dialect::Left4Dead {
            let _population = self.reader.cstr()?;
            names(&mut self.reader)?;
        }
        self.reader.part = "the nav's areas";
        let count = self.reader.u32()?;
        if count == 0 {
            return Err(FormatError::Unsupported("it has no areas; run nav_generate in the game and save it".into()));
        }
        check_area_count(count as usize)?;
        let areas = (0..count).map(|_| self.area()).collect::<Result<_>>()?;
        self.reader.part = "the nav's ladders";
        let count = if self.version >= 6 { self.reader.u32()? } else { 0 };
        let ladders = (0..count).map(|_| self.ladder()).collect::<Result<_>>()?;
        self.reader.take(if self.dialect == Dialect::Left4Dead { 4 } else { 0 })?;
        match self.reader.rest().len() {
            0 => Ok((areas, ladders)),
            spare => Err(damaged(format!("{spare} bytes follow its end, or it is from a game Mapscope does not know"))),
        }
    }

    fn area(&mut self) -> Result<Area> {
        let version = self.version;
        let id = AreaId(self.reader.u32()?);
        let attributes = Attributes::from_bits_retain(match version {
            ..=8 => self.reader.u8()?.into(),
            9..=12 => self.reader.u16()?.into(),
            _ => self.reader.u32()?,
        });
        let (north_west, south_east) = (self.reader.point()?, self.reader.point()?);
        let (north_east_z, south_west_z) = (self.reader.f32()?, self.reader.f32()?);
        if !crate::is_sane(Vec3::new(0.0, north_east_z, south_west_z)) {
            return Err(damaged(format!("a corner of area {id} is not a position in a map")));
        }
        let mut area = Area { id, attributes, north_west, south_east, north_east_z, south_west_z, ..Area::default() };
        for _side in 0..4 {
            area.connections.extend(self.ids()?.into_iter().map(AreaId).filter(|&other| other != id));
        }
        self.skip_tactics()?;
        if version >= 5 {
            area.place = usize::from(self.reader.u16()?).checked_sub(1);
        }
        if version >= 7 {
            (area.ladders_up, area.ladders_down) = (self.ids()?, self.ids()?);
        }
        let (occupy_times, light) = (if version >= 8 { 8 } else { 0 }, if version >= 11 { 16 } else { 0 });
        self.reader.take(occupy_times + light)?;
        if self.dialect == Dialect::Left4Dead {
            area.spawn_attributes = SpawnAttributes::from_bits_retain(self.reader.record(6)?.u32(0));
        }
        if version >= 16 || self.dialect == Dialect::Left4Dead {
            let visible = self.reader.u32()?;
            self.reader.take(u64::from(visible) * 5 + 4)?;
        }
        match self.dialect {
            Dialect::TeamFortress => drop(self.reader.take(4)?),
            Dialect::CounterStrike => self.skip_short_list(14)?,
            Dialect::Plain | Dialect::Left4Dead => {}
        }
        Ok(area)
    }

    /// Hiding spots, approach areas and encounter paths, which only bots use.
    fn skip_tactics(&mut self) -> Result<()> {
        self.skip_short_list(if self.version == 1 { 12 } else { 17 })?;
        if self.version < 15 {
            self.skip_short_list(14)?;
        }
        let (head, spot) = if self.version < 3 { (32, 16) } else { (10, 5) };
        for _path in 0..self.reader.u32()? {
            self.reader.take(head)?;
            self.skip_short_list(spot)?;
        }
        Ok(())
    }

    fn skip_short_list(&mut self, size: usize) -> Result<()> {
        let count = self.reader.u8()?;
        self.reader.take(usize::from(count) * size).map(drop)
    }

    fn ids(&mut self) -> Result<Vec<u32>> {
        let count = self.reader.u32()?;
        Ok(self.reader.records(count, 4)?.map(|record| record.u32(0)).collect())
    }

    fn ladder(&mut self) -> Result<Ladder> {
        let head = self.reader.record(if self.version == 6 { 41 } else { 40 })?;
        let areas = self.reader.record(20)?;
        Ok(Ladder {
            id: head.u32(0),
            top: head.point(8)?,
            bottom: head.point(20)?,
            top_areas: [0, 4, 8].map(|at| AreaId(areas.u32(at))),
            bottom_area: AreaId(areas.u32(16)),
        })
    }
}
