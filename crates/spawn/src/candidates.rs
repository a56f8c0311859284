//! Which areas a band reads, and in what order.

use crate::{Class, Client, Ground, Settings, Team, bands::Band};
use glam::Vec3;
use mapscope_map::Rng;
use mapscope_nav::{AreaIndex, Field};
use mapscope_world::Aabb;
use rand::seq::SliceRandom;

/// Single-target mode reads its rows in pages of this many.
pub(crate) const PAGE: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Row {
    pub area: AreaIndex,
    /// Along the path to the owner.
    pub distance: f32,
    pub owner: Client,
    /// Near, middle or far, where single-target mode deals a ring in thirds.
    pub third: Option<u8>,
}

/// Every reached area outside the exclusion rings: by flow descending, then distance, then index.
#[derive(Debug, Clone, Default)]
pub struct CandidateList(pub Vec<Row>);

impl CandidateList {
    pub fn new(ground: &Ground, field: &Field, team: &Team, settings: &Settings) -> Self {
        let (eyes, exclusion): (Vec<_>, _) =
            (team.living().map(|member| member.eye).collect(), settings.exclusion().powi(2));
        let near = Aabb::around(eyes.iter().copied()).grown(settings.exclusion().abs() + 1.0);
        let (mut rows, mut run_start) = (Vec::<Row>::with_capacity(ground.by_flow.len()), 0);
        let sort = |run: &mut [Row]| run.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        for &(area, centre, same_flow) in &ground.by_flow {
            if !same_flow {
                sort(&mut rows[run_start..]);
                run_start = rows.len();
            }
            let outside = || !near.contains(centre) || eyes.iter().all(|eye| eye.distance_squared(centre) >= exclusion);
            if let Some(reach) = field.get(area).filter(|_| outside()) {
                rows.push(Row { area, distance: reach.distance, owner: Client(reach.owner), third: None });
            }
        }
        sort(&mut rows[run_start..]);
        Self(rows)
    }

    pub fn band(&self, band: Band) -> Vec<Row> {
        self.0.iter().filter(|row| band.contains(row.distance)).copied().collect()
    }

    /// The rows of a single-target stage, in the order that they are dealt.
    pub(crate) fn stage(
        &self,
        class: Class,
        band: Band,
        target_eye: Vec3,
        ground: &Ground,
        settings: &Settings,
        rng: &mut Rng,
    ) -> Vec<Row> {
        let previous = band.number.checked_sub(1).and_then(|number| Band::new(class, number, settings));
        let fetched = previous.map_or(band.lo - 128.0, |own| own.hi + 0.01)
            ..=band.hi + 128.0 + class.habits().high_ground.map_or(0.0, |own| own.ceiling);
        let rank = |row: &Row| {
            let high = ground.map.nav[row.area].centre.z - target_eye.z >= settings.high_start;
            row.distance * if high { settings.high_sort_scales[class] } else { 1.0 }
        };
        let mut rows: Vec<_> = self.0.iter().filter(|row| fetched.contains(&row.distance)).copied().collect();
        rows.sort_by(|a, b| {
            rank(a).total_cmp(&rank(b)).then(a.distance.total_cmp(&b.distance)).then(a.area.cmp(&b.area))
        });

        let ring_start = previous.map_or(band.lo, |own| own.hi);
        let shuffles = settings.shuffle && class.habits().high_ground.is_none();
        for page in rows.chunks_mut(PAGE) {
            if shuffles {
                page.shuffle(rng);
            }
            if band.hi - ring_start >= 240.0 {
                deal(page, ring_start, band.hi);
            }
        }
        rows
    }
}

/// Reorders a page as three near, three middle and one far, over and over.
fn deal(page: &mut [Row], start: f32, end: f32) {
    let mut thirds: [std::collections::VecDeque<Row>; 3] = Default::default();
    for row in &*page {
        let third = ((row.distance - start) / (end - start) * 3.0).clamp(0.0, 2.0) as u8;
        thirds[usize::from(third)].push_back(Row { third: Some(third), ..*row });
    }
    let dealt = [0, 0, 0, 1, 1, 1, 2].into_iter().cycle().filter_map(|third| thirds[third].pop_front());
    page.iter_mut().zip(dealt).for_each(|(place, row)| *place = row);
}
