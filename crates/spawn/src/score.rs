//! The score of a point that has passed the hard filters. Every term runs from 0 to 100.

use crate::{Class, Member, Settings, Team, bands::Band};
use glam::{Vec2, Vec3};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Score {
    pub total: f32,
    /// The weighted mean of the four terms that follow.
    pub quality: f32,
    pub distance: f32,
    pub height: f32,
    pub flow: f32,
    pub dispersion: f32,
    pub tactical: f32,
    /// The tactical term's share of the total.
    pub tactical_share: f32,
    pub high_bonus: f32,
    pub trail_penalty: f32,
    pub low_penalty: f32,
    /// The path distance less what high ground forgives.
    pub effective_distance: f32,
    /// The best distance in this band, and the width of the curve around it.
    pub sweet_spot: f32,
    pub sweet_width: f32,
    pub buckets_ahead: i32,
    pub bearing: Bearing,
}

/// Where a point lies relative to the team and its gaze.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bearing {
    pub rear: f32,
    pub flank: f32,
    /// Beyond the owner, as seen from the team's middle.
    pub edge: f32,
    pub centroid_distance: f32,
}

/// What a score is computed from.
#[derive(Clone, Copy)]
pub struct Sample<'a> {
    pub class: Class,
    pub band: Band,
    pub point: Vec3,
    pub path_distance: f32,
    pub buckets_ahead: i32,
    pub flow_is_valid: bool,
    /// How near the survivors a drop from here lands, 0 to 1.
    pub drop_quality: f32,
    /// Other SI and recent spawns, each with its weight.
    pub crowd: &'a [(Vec3, f32)],
    pub owner: &'a Member,
    pub team: &'a Team,
    pub breach: bool,
}

fn clamp(term: f32) -> f32 {
    term.clamp(0.0, 100.0)
}

fn bell(value: f32, middle: f32, width: f32) -> f32 {
    100.0 * libm::expf(-0.5 * ((value - middle) / width).powi(2))
}

/// The path distance that a point `rise` above its owner's eye is forgiven.
pub(crate) fn height_allowance(class: Class, rise: f32, settings: &Settings) -> f32 {
    class.habits().high_ground.map_or(0.0, |high| (high.rate * (rise - settings.high_start).max(0.0)).min(high.ceiling))
}

impl Score {
    pub fn of(sample: &Sample, settings: &Settings) -> Self {
        let Sample { class, band, point, owner, buckets_ahead, drop_quality, .. } = *sample;
        let (habits, rise) = (class.habits(), point.z - owner.eye.z);

        let effective_distance = (sample.path_distance - height_allowance(class, rise, settings)).max(band.lo);
        let span = (band.hi - band.lo).max(1.0);
        let sweet_spot = band.lo + (habits.sweet_share + settings.at_level(settings.sweet_offsets)) * span;
        let sweet_width = (habits.width_share * settings.at_level(settings.width_scales)).clamp(0.12, 0.8) * span;
        let distance = bell(effective_distance, sweet_spot, sweet_width);
        let height = height_term(class, rise, drop_quality);
        let bad_flow = if sample.flow_is_valid { 0.0 } else { settings.bad_flow_penalty };
        let flow = clamp(flow_term(habits.flow_anchors, buckets_ahead as f32) - bad_flow);
        let dispersion = dispersion_term(point, sample.crowd, settings);

        let weights =
            [settings.distance_weights, settings.height_weights, settings.flow_weights, settings.dispersion_weights]
                .map(|own| own[class]);
        let weighted: f32 =
            weights.iter().zip([distance, height, flow, dispersion]).map(|(weight, term)| weight * term).sum();
        let quality = weighted / weights.iter().sum::<f32>();
        let bearing = Bearing::of(point, owner, sample.team);
        let (tactical, tactical_share) = (bearing.tactical(class), if sample.breach { 0.18 } else { 0.10 });

        // Both height adjustments go in whole steps of 50 units.
        let steps = |beyond: f32| if beyond >= 0.0 { (beyond / 50.0).floor() + 1.0 } else { 0.0 };
        let high_bonus = habits.high_ground.map_or(0.0, |high| {
            let full = (settings.high_per_50 * steps(rise - settings.high_start)).min(settings.high_cap);
            full * (high.sure_bonus + (1.0 - high.sure_bonus) * drop_quality)
        });
        let per_bucket = settings.behind_penalty * if class.is_melee() { settings.behind_melee_scale } else { 1.0 };
        let trail_penalty = ((-buckets_ahead).max(0) as f32 * per_bucket).min(settings.behind_cap);
        let low_steps = steps(owner.survivor.position.z - point.z - settings.low_start);
        let low_scale = if buckets_ahead < 0 { settings.low_behind_scale } else { 1.0 };
        let low_penalty = (settings.low_per_100 / 2.0 * low_steps * low_scale).min(settings.low_cap);

        Self {
            total: clamp(
                (1.0 - tactical_share) * quality + tactical_share * tactical + high_bonus - trail_penalty - low_penalty,
            ),
            quality,
            distance,
            height,
            flow,
            dispersion,
            tactical,
            tactical_share,
            high_bonus,
            trail_penalty,
            low_penalty,
            effective_distance,
            sweet_spot,
            sweet_width,
            buckets_ahead,
            bearing,
        }
    }

    /// Whether this displaces the best so far. Earlier rows win ties.
    pub fn beats(&self, best: &Self) -> bool {
        self.total > best.total + 0.01 || (self.total >= best.total - 0.01 && self.quality > best.quality + 0.01)
    }
}

fn height_term(class: Class, rise: f32, drop_quality: f32) -> f32 {
    // A line from `level` at the eye to `knee`, and a slope beyond. Classes that like height lose 0.1 a unit below.
    let (level, knee, slope, floor, top) = match class {
        Class::Jockey | Class::Charger => (90.0, Vec2::new(150.0, 70.0), 0.20, -60.0, 90.0),
        Class::Boomer => (82.0, Vec2::new(80.0, 70.0), 0.16, 18.0, 82.0),
        Class::Hunter => (42.0, Vec2::new(260.0, 90.0), 0.13, 22.0, 108.0),
        Class::Smoker => (46.0, Vec2::new(220.0, 82.0), 0.16, 20.0, 100.0),
        Class::Spitter => (58.0, Vec2::new(140.0, 72.0), 0.12, 28.0, 72.0),
    };
    let shape: f32 = match rise.abs() {
        depth if rise < 0.0 && knee.y > level => level - 0.10 * depth,
        offset if offset <= knee.x => level + (knee.y - level) * offset / knee.x,
        offset => knee.y - slope * (offset - knee.x),
    };
    clamp(100.0 * (shape.max(floor) + 18.0 * drop_quality - floor) / (top - floor))
}

fn flow_term([back, peak, front]: [f32; 3], ahead: f32) -> f32 {
    let ease = |from: f32, to: f32| {
        let t = ((ahead - from) / (to - from)).clamp(0.0, 1.0);
        t * t * (3.0 - 2.0 * t)
    };
    if ahead < peak { 5.0 + 95.0 * ease(back, peak) } else { 100.0 - 70.0 * ease(peak, front) }
}

fn dispersion_term(point: Vec3, crowd: &[(Vec3, f32)], settings: &Settings) -> f32 {
    let radius = settings.kernel_radius * (1.0 - (settings.limit.clamp(1, 16) - 1) as f32 / 30.0);
    let crowding: f32 = crowd.iter().map(|(other, weight)| weight * libm::expf(-point.distance(*other) / radius)).sum();
    clamp(100.0 - settings.kernel_points * crowding.min(1.5))
}

impl Bearing {
    fn of(point: Vec3, owner: &Member, team: &Team) -> Self {
        let (point, owner) = (point.truncate(), owner.eye.truncate());
        let (mut rear, mut flank) = ([0.0; crate::MAX_SURVIVORS], [0.0; crate::MAX_SURVIVORS]);
        let (mut count, mut eyes, mut gaze) = (0, Vec2::ZERO, Vec2::ZERO);
        for member in team.living().take(crate::MAX_SURVIVORS) {
            let facing = member.forward.truncate().dot((point - member.eye.truncate()).normalize_or_zero());
            (rear[count], flank[count]) = (50.0 * (1.0 - facing), 100.0 * (1.0 - facing.abs()));
            (count, eyes, gaze) = (count + 1, eyes + member.eye.truncate(), gaze + member.forward.truncate());
        }
        let count = count.max(1);
        let blend = |values: &mut [f32]| {
            values.sort_unstable_by(f32::total_cmp);
            0.7 * values[(count - 1) / 2] + 0.3 * values.iter().sum::<f32>() / count as f32
        };
        let centroid = eyes / count as f32;
        let outwards =
            [owner - centroid, -gaze].into_iter().find(|own| own.length() >= 0.001).unwrap_or(Vec2::X).normalize();
        Self {
            rear: blend(&mut rear[..count]),
            flank: blend(&mut flank[..count]),
            edge: 50.0 * (1.0 + outwards.dot((point - owner).normalize_or_zero())),
            centroid_distance: point.distance(centroid),
        }
    }

    fn tactical(self, class: Class) -> f32 {
        let Self { rear, flank, edge, centroid_distance } = self;
        match class {
            Class::Smoker => 0.40 * edge + 0.35 * rear.max(flank) + 0.25 * rear,
            Class::Boomer => 0.35 * rear + 0.20 * flank + 0.45 * bell(centroid_distance, 350.0, 160.0),
            Class::Hunter => 0.55 * flank + 0.40 * edge + 0.05 * rear,
            Class::Spitter => 0.25 * rear + 0.20 * flank + 0.55 * bell(centroid_distance, 550.0, 220.0),
            Class::Jockey => 0.45 * edge + 0.55 * flank,
            Class::Charger => 0.55 * (100.0 - edge) + 0.25 * flank + 0.20 * edge,
        }
    }
}
