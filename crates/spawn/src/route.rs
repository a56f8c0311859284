//! The survivors' route as a line to walk along, and teams placed on it.

use crate::{Client, Status, Survivor};
use glam::Vec3;
use mapscope_map::Map;
use mapscope_nav::waypoints;
use mapscope_world::ViewAngles;

const SPACING: f32 = 70.0;

#[derive(Debug, Clone, Default)]
pub struct Route {
    pub points: Vec<Vec3>,
    /// How far along each point is.
    distances: Vec<f32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Situation {
    Together,
    OneRunningAhead,
    OneDown,
    PastNinety,
}

impl Route {
    pub fn of(map: &Map) -> Self {
        let points = waypoints(&map.nav, &map.flow.route);
        let steps =
            points.iter().zip(points.iter().take(1).chain(&points)).map(|(point, before)| point.distance(*before));
        let distances = steps.scan(0.0, |total, step| Some(*total + step).inspect(|&sum| *total = sum)).collect();
        Self { points, distances }
    }

    pub fn length(&self) -> f32 {
        self.distances.last().copied().unwrap_or(0.0)
    }

    /// Held at the ends.
    pub fn point_at(&self, along: f32) -> Vec3 {
        match self.distances.partition_point(|&own| own <= along) {
            next if next == self.points.len() => self.points.last().copied().unwrap_or_default(),
            0 => self.points[0],
            next => {
                let share = (along - self.distances[next - 1]) / (self.distances[next] - self.distances[next - 1]);
                self.points[next - 1].lerp(self.points[next], share)
            }
        }
    }

    /// How far along the route passes nearest to `point`. Another storey counts as far away.
    pub fn nearest(&self, point: Vec3) -> f32 {
        let miss = |along: f32| ((self.point_at(along) - point) * Vec3::new(1.0, 1.0, 4.0)).length_squared();
        let on_segment = |(ends, distances): (&[Vec3], &[f32])| {
            let share = (point - ends[0]).dot(ends[1] - ends[0]) / ends[0].distance_squared(ends[1]).max(1e-6);
            distances[0] + share.clamp(0.0, 1.0) * (distances[1] - distances[0])
        };
        let candidates = self.points.windows(2).zip(self.distances.windows(2)).map(on_segment);
        candidates.min_by(|&a, &b| miss(a).total_cmp(&miss(b))).unwrap_or(0.0)
    }

    /// Level, and along the route.
    pub fn view_at(&self, along: f32) -> ViewAngles {
        ViewAngles::towards((self.point_at(along + 200.0) - self.point_at(along - 50.0)).with_z(0.0))
    }

    /// A survivor standing at `position`, looking the way that the route runs there unless told otherwise.
    pub fn survivor_at(&self, client: Client, position: Vec3, view: Option<ViewAngles>) -> Survivor {
        let along = self.nearest(position);
        Survivor { client, position, view: view.unwrap_or_else(|| self.view_at(along)), status: Status::Alive, along }
    }

    /// Four survivors in a loose file, centred on a share of the flow. None on a map without a route.
    pub fn team(&self, map: &Map, percent: f32, situation: Situation) -> Vec<Survivor> {
        let percent = if situation == Situation::PastNinety { percent.max(92.0) } else { percent };
        let Some(index) = map.flow.route_index_at(percent) else { return Vec::new() };
        let middle = self.nearest(map.nav[map.flow.route[index]].middle());
        let file = SPACING * 3.0;
        let front = (middle + file / 2.0).max(file).min(self.length());
        let place = |number: u8| {
            let runs = number == 1 && situation == Situation::OneRunningAhead;
            let lead = if runs { 1800.0_f32.max(self.length() * 0.2) } else { 0.0 };
            let along = (front + lead - SPACING * f32::from(number - 1)).clamp(0.0, self.length());
            let status =
                if number == 4 && situation == Situation::OneDown { Status::Incapacitated } else { Status::Alive };
            let view = self.view_at(along);
            let sideways = view.right() * if number.is_multiple_of(2) { 24.0 } else { -24.0 };
            let on_floor = |point: Vec3| {
                Some(map.nav[map.nav.area_beneath(point + Vec3::Z * 13.0)?].surface_point(point.truncate()))
            };
            let point = self.point_at(along);
            // Sideways only where there is room: the nav runs right up to walls.
            let level = |own: &Vec3| (own.z - point.z).abs() < 18.0;
            let roomy = on_floor(point + sideways * 1.6).filter(level).and(on_floor(point + sideways).filter(level));
            let nearest = || Some(map.nav[map.nav.nearest(point, 4096.0)?].surface_point(point.truncate()));
            let position = roomy.or_else(|| on_floor(point)).or_else(nearest).unwrap_or(point);
            Survivor { client: Client(number), position, view, status, along }
        };
        (1..=4).map(place).collect()
    }
}
