//! Walks a small box over the map, a cell at a time.

use glam::{IVec2, Vec2, Vec3};
use mapscope_world::{
    Aabb, Contents, Filter, STEP_HEIGHT, Sweep, World, collision::Traits, convex, solidity::is_player_spawn,
};
use rustc_hash::FxHashMap;

/// The side of one sample, as in the engine's own generator.
pub const CELL: f32 = 25.0;
/// A square 35,000 units across.
pub const MAX_SAMPLES: usize = 2_000_000;
const JUMP_HEIGHT: f32 = 57.0;
const MAX_DROP: f32 = 600.0;
const FLOORS: Filter = Filter::WALKER.skipping(Traits::BLOCKER);
/// A crouching player, slimmed so that every doorway holds a whole cell.
const HALF: Vec3 = Vec3::new(10.0, 10.0, 26.0);
pub(super) const DIRECTIONS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

pub(super) struct Sample {
    pub cell: IVec2,
    /// Where the box rests, which on a slope is above the surface.
    rest: f32,
    pub height: f32,
    /// The sample reached by a step in each of [`DIRECTIONS`].
    pub next: [Option<u32>; 4],
}

pub(super) struct Climb {
    pub bounds: Aabb,
    pub bottom: u32,
    pub top: u32,
}

pub(super) struct Floor<'a> {
    world: &'a World,
    pub samples: Vec<Sample>,
    pub ladders: Vec<Climb>,
    by_cell: FxHashMap<IVec2, Vec<u32>>,
    explored: usize,
}

fn centre_of(cell: IVec2) -> Vec2 {
    (cell.as_vec2() + 0.5) * CELL
}

fn cell_of(point: Vec3) -> IVec2 {
    (point.truncate() / CELL).floor().as_ivec2()
}

impl<'a> Floor<'a> {
    pub fn sample(world: &'a World, is_wanted: &dyn Fn() -> bool) -> Self {
        let mut floor = Self { world, samples: vec![], ladders: vec![], by_cell: FxHashMap::default(), explored: 0 };
        let is_seed =
            |entity: &&mapscope_world::Entity| is_player_spawn(entity) || entity.is("info_teleport_destination");
        for seed in world.entities.iter().filter(is_seed).map(|entity| entity.origin()) {
            let (cell, z) = (cell_of(seed), seed.z + STEP_HEIGHT);
            floor.settle(cell, z, 4096.0).map(|rest| floor.add(cell, rest));
        }
        if floor.samples.is_empty() {
            floor.seed_everywhere();
        }
        let mut ladders: Vec<_> =
            ladder_volumes(world).into_iter().filter_map(|own| Some((own, floor.ladder_ends(own)?))).collect();
        loop {
            floor.explore(is_wanted);
            let touched = |ends: &[(IVec2, f32); 2]| ends.iter().any(|&(cell, rest)| floor.find(cell, rest).is_some());
            let reached: Vec<_> = ladders.extract_if(.., |(_, ends)| touched(ends)).collect();
            if reached.is_empty() {
                return floor;
            }
            for (bounds, ends) in reached {
                let [bottom, top] = ends.map(|(cell, rest)| floor.add(cell, rest));
                floor.ladders.push(Climb { bounds, bottom, top });
            }
        }
    }

    /// With no spawn to start from, every roofed or open floor on a coarse lattice is a start.
    fn seed_everywhere(&mut self) {
        let Some(bounds) = self.world.level.models.first().map(|model| model.bounds).filter(|own| !own.is_empty())
        else {
            return;
        };
        let (first, last) = (cell_of(bounds.min), cell_of(bounds.max));
        let stride = ((last - first).max_element() / 128).max(4) as usize;
        let rise = (bounds.size().z / 64.0).max(48.0);
        for y in (first.y + 2..last.y).step_by(stride) {
            for cell in (first.x + 2..last.x).step_by(stride).map(|x| IVec2::new(x, y)) {
                let heights =
                    (1..).map(|level| bounds.min.z + level as f32 * rise).take_while(|&z| z <= bounds.max.z + rise);
                // The top of the bounds is the outside of a closed map, unless the map is nothing but ground.
                let rests: Vec<_> = heights.filter_map(|z| self.settle(cell, z, rise + 1.0)).collect();
                let inside = rests.iter().enumerate().filter(|&(storey, &rest)| storey == 0 || rest < bounds.max.z);
                inside.for_each(|(_, &rest)| _ = self.add(cell, rest));
            }
        }
    }

    fn explore(&mut self, is_wanted: &dyn Fn() -> bool) {
        while self.explored < self.samples.len() && self.samples.len() < MAX_SAMPLES && is_wanted() {
            let Sample { cell, rest, .. } = self.samples[self.explored];
            self.samples[self.explored].next = DIRECTIONS.map(|direction| {
                let arrival =
                    [STEP_HEIGHT, JUMP_HEIGHT].into_iter().find_map(|lift| self.cross(cell, rest, direction, lift))?;
                self.settle(cell + direction, arrival, MAX_DROP).map(|rest| self.add(cell + direction, rest))
            });
            self.explored += 1;
        }
    }

    fn sweep(&self, from: Vec3, to: Vec3) -> mapscope_world::Trace {
        let lift = Vec3::Z * HALF.z;
        self.world.collision.trace(&Sweep { start: from + lift, end: to + lift, half: HALF }, FLOORS)
    }

    /// Rises by up to `lift` and moves to the next cell; gives the height at which that worked.
    fn cross(&self, cell: IVec2, rest: f32, direction: IVec2, lift: f32) -> Option<f32> {
        let here = centre_of(cell);
        let z = rest + lift * self.sweep(here.extend(rest), here.extend(rest + lift)).fraction;
        self.sweep(here.extend(z), centre_of(cell + direction).extend(z)).hit.is_none().then_some(z)
    }

    /// Where the box comes to rest on walkable floor, falling from `z`.
    fn settle(&self, cell: IVec2, z: f32, depth: f32) -> Option<f32> {
        let trace = self.sweep(centre_of(cell).extend(z), centre_of(cell).extend(z - depth));
        let hit = trace.hit.filter(|hit| hit.normal.z >= 0.7 && !trace.start_solid)?;
        let on_sky = self.world.collision.matter(hit.obstacle).traits.contains(Traits::SKY);
        (!on_sky).then_some(z - depth * trace.fraction + 0.01)
    }

    fn find(&self, cell: IVec2, rest: f32) -> Option<u32> {
        self.by_cell
            .get(&cell)?
            .iter()
            .copied()
            .find(|&own| (self.samples[own as usize].rest - rest).abs() < STEP_HEIGHT)
    }

    fn add(&mut self, cell: IVec2, rest: f32) -> u32 {
        self.find(cell, rest).unwrap_or_else(|| {
            let ray = Sweep::ray(centre_of(cell).extend(rest + 1.0), centre_of(cell).extend(rest - STEP_HEIGHT));
            let ground = self.world.collision.trace(&ray, FLOORS);
            let height = if ground.hit.is_some() { ray.at(ground.fraction).z } else { rest };
            self.by_cell.entry(cell).or_default().push(self.samples.len() as u32);
            // Rounding takes off the gap that traces keep.
            self.samples.push(Sample { cell, rest, height: (height * 4.0).round() / 4.0, next: [None; 4] });
            self.samples.len() as u32 - 1
        })
    }

    /// The nearest places to stand at a ladder's foot and head.
    fn ladder_ends(&self, ladder: Aabb) -> Option<[(IVec2, f32); 2]> {
        let end = |z: f32, depth: f32| {
            let axis = ladder.centre().with_z(z);
            let cells = (-2..=2).flat_map(|y| (-2..=2).map(move |x| cell_of(axis) + IVec2::new(x, y)));
            let open =
                cells.filter(|&cell| self.world.collision.is_clear(axis, centre_of(cell).extend(z), Filter::SIGHT));
            let distance = |cell: IVec2| centre_of(cell).distance(axis.truncate());
            open.filter_map(|cell| Some((cell, self.settle(cell, z, depth)?)))
                .min_by(|a, b| distance(a.0).total_cmp(&distance(b.0)))
        };
        let ends = [end(ladder.min.z + 24.0, 96.0)?, end(ladder.max.z + 20.0, 72.0)?];
        (ends[1].1 - ends[0].1 > JUMP_HEIGHT).then_some(ends)
    }
}

fn ladder_volumes(world: &World) -> Vec<Aabb> {
    let brushes = world.level.models.iter().take(1).flat_map(|model| &model.brushes);
    let brushes = brushes.filter(|brush| brush.contents.contains(Contents::LADDER));
    let entities = world.numbered_entities().filter_map(|(id, entity)| {
        let between_points = || Some(Aabb::new(entity.vector("point0")?, entity.vector("point1")?));
        entity.class().ends_with("ladder").then(|| world.entity_bounds(id).or_else(between_points))?
    });
    brushes
        .map(|brush| convex::bounds(&convex::real_planes(brush)))
        .chain(entities)
        .filter(|own| !own.is_empty())
        .collect()
}
