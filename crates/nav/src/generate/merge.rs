//! Merges floor samples into flat rectangles.

use super::sample::{CELL, Floor, Sample};
use glam::Vec2;
use mapscope_formats::nav::{Area, AreaId, Ladder, NavFile};
use mapscope_world::STEP_HEIGHT;

/// Larger areas would make path distances coarse, since those run between centres.
const MAX_CELLS_A_SIDE: usize = 6;
/// How far a sample may lie off its area's surface.
const FLATNESS: f32 = 3.0;
const EAST: usize = 0;
const NORTH: usize = 1;

/// Rows of samples, from the least y.
type Patch = Vec<Vec<u32>>;

pub(super) fn areas(floor: &Floor) -> NavFile {
    let samples = &floor.samples;
    let mut order: Vec<u32> = (0..samples.len() as u32).collect();
    order.sort_by_key(|&own| (samples[own as usize].cell.y, samples[own as usize].cell.x));
    // Ids start at 1, so 0 marks a sample that is still free.
    let mut owner = vec![AreaId(0); samples.len()];
    let mut nav = NavFile::default();
    for seed in order {
        if owner[seed as usize].0 == 0 {
            let patch = grow(samples, &owner, seed);
            let id = AreaId(nav.areas.len() as u32 + 1);
            patch.iter().flatten().for_each(|&own| owner[own as usize] = id);
            nav.areas.push(area(samples, &patch, id));
        }
    }
    let index = |id: AreaId| id.0 as usize - 1;
    for (sample, &id) in samples.iter().zip(&owner) {
        let connections = &mut nav.areas[index(id)].connections;
        for other in sample.next.iter().flatten().map(|&next| owner[next as usize]) {
            connections.extend((other != id && !connections.contains(&other)).then_some(other));
        }
    }
    for (id, climb) in (1..).zip(&floor.ladders) {
        let [bottom, top] = [climb.bottom, climb.top].map(|own| owner[own as usize]);
        let at = |sample: u32| climb.bounds.centre().with_z(samples[sample as usize].height);
        let top_areas = [top, AreaId(0), AreaId(0)];
        nav.ladders.push(Ladder { id, top: at(climb.top), bottom: at(climb.bottom), top_areas, bottom_area: bottom });
        nav.areas[index(bottom)].ladders_up.push(id);
        nav.areas[index(top)].ladders_down.push(id);
    }
    nav
}

fn grow(samples: &[Sample], owner: &[AreaId], seed: u32) -> Patch {
    let step = |from: u32, direction: usize| {
        let own = &samples[from as usize];
        let to = own.next[direction].filter(|&to| owner[to as usize].0 == 0)?;
        let next = &samples[to as usize];
        (next.next[direction + 2] == Some(from) && (next.height - own.height).abs() <= STEP_HEIGHT * 1.5).then_some(to)
    };
    let wider = |patch: &Patch| {
        let column: Vec<_> = patch.iter().map(|row| step(row[row.len() - 1], EAST)).collect::<Option<_>>()?;
        let joined = column.windows(2).all(|pair| step(pair[0], NORTH) == Some(pair[1]));
        joined.then(|| patch.iter().zip(column).map(|(row, last)| [&row[..], &[last]].concat()).collect())
    };
    let deeper = |patch: &Patch| {
        let row: Vec<_> = patch[patch.len() - 1].iter().map(|&own| step(own, NORTH)).collect::<Option<_>>()?;
        row.windows(2).all(|pair| step(pair[0], EAST) == Some(pair[1])).then(|| [&patch[..], &[row]].concat())
    };
    let mut patch = vec![vec![seed]];
    for _ in 1..MAX_CELLS_A_SIDE {
        patch = wider(&patch).filter(|grown| is_flat(samples, grown)).unwrap_or(patch);
        patch = deeper(&patch).filter(|grown| is_flat(samples, grown)).unwrap_or(patch);
    }
    patch
}

/// The height of the surface through a patch's four corner samples, at a position counted in samples.
fn surface(samples: &[Sample], patch: &Patch, at: Vec2) -> f32 {
    let (last_x, last_y) = (patch[0].len() - 1, patch.len() - 1);
    let share = at / Vec2::new(last_x as f32, last_y as f32).max(Vec2::ONE);
    let row = |y: usize| {
        let [first, last] = [0, last_x].map(|x| samples[patch[y][x] as usize].height);
        first + (last - first) * share.x
    };
    row(0) + (row(last_y) - row(0)) * share.y
}

fn is_flat(samples: &[Sample], patch: &Patch) -> bool {
    patch.iter().enumerate().all(|(y, row)| {
        let fits = |(x, &own): (usize, &u32)| {
            (surface(samples, patch, Vec2::new(x as f32, y as f32)) - samples[own as usize].height).abs() <= FLATNESS
        };
        row.iter().enumerate().all(fits)
    })
}

fn area(samples: &[Sample], patch: &Patch, id: AreaId) -> Area {
    let size = Vec2::new(patch[0].len() as f32, patch.len() as f32);
    let first = samples[patch[0][0] as usize].cell.as_vec2();
    let corner = |share: Vec2| ((first + size * share) * CELL).extend(surface(samples, patch, size * share - 0.5));
    Area {
        id,
        north_west: corner(Vec2::ZERO),
        south_east: corner(Vec2::ONE),
        north_east_z: corner(Vec2::X).z,
        south_west_z: corner(Vec2::Y).z,
        ..Area::default()
    }
}
