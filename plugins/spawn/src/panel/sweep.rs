use super::rejection_bars;
use crate::place_team;
use crate::{SpawnDirector, Spawns, draw::HEAT};
use bevy::prelude::*;
use egui_plot::{GridInput, GridMark, Line, Plot};
use mapscope_core::{CurrentMap, Jobs, Layers, SceneSeed, Swatch, Timeline};
use mapscope_map::Seed;
use mapscope_nav_plugin::area_mesh;
use mapscope_spawn::{
    Rejections, Settings, Situation,
    sweep::{RouteSweep, Stop, SweepPlan},
};
use mapscope_viewer::{Batches, egui::Ui, linear, theme, widgets};

const JOB: &str = "Route sweep";
const WAVES_A_STOP: u32 = 40;

#[derive(Resource, Default)]
pub(super) struct Sweep {
    result: Option<RouteSweep>,
    made_with: (Settings, Seed),
}

pub(super) fn forget(mut sweep: ResMut<Sweep>, mut jobs: ResMut<Jobs>) {
    sweep.result = None;
    jobs.cancel(JOB);
}

pub(super) fn draw_heat(sweep: Res<Sweep>, map: Res<CurrentMap>, mut layers: ResMut<Layers>, mut batches: Batches) {
    if sweep.is_changed() {
        let count = |area| sweep.result.as_ref().map_or(0, |sweep| sweep.heat[area]);
        let most = map.nav.indices().map(count).max().unwrap_or(0);
        let colour = |area| {
            (count(area) > 0)
                .then(|| linear(theme::sample(theme::HEAT, (count(area) as f32 / most as f32).sqrt()), 0.95))
        };
        batches.set(HEAT, area_mesh(&map.nav, 6.0, |area, _| colour(area)));
        Layers::set_count(&mut layers, HEAT, map.nav.indices().map(count).sum::<u32>() as usize);
        Layers::set_swatch(&mut layers, HEAT, Swatch::Ramp(theme::HEAT, ["1 SI".into(), format!("{most} in an area")]));
    }
}

/// Two to four marks. The plot's own come at powers of ten, which can leave a small plot with only its zero.
fn round_marks(input: GridInput) -> Vec<GridMark> {
    let (low, high) = input.bounds;
    let least = (high - low).max(1e-6) / 4.0;
    let power = 10_f64.powf(least.log10().floor());
    let step_size =
        [1.0, 2.0, 5.0].into_iter().map(|by| by * power).find(|&step| step >= least).unwrap_or(10.0 * power);
    let counts = (low / step_size).ceil() as i32..=(high / step_size).floor() as i32;
    counts.map(|count| GridMark { value: f64::from(count) * step_size, step_size }).collect()
}

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    if !widgets::job(ui, world, JOB) && ui.button(format!("Run {WAVES_A_STOP} waves at every 5 %")).clicked() {
        let director = world.resource::<SpawnDirector>();
        let (ground, settings, seed) =
            (director.ground().clone(), director.settings().clone(), world.resource::<SceneSeed>().0);
        let work = move |progress: &_| {
            let plan = SweepPlan { ground: &ground, settings: &settings, waves_per_stop: WAVES_A_STOP, seed };
            Sweep { result: plan.run(progress, None).ok(), made_with: (settings, seed) }
        };
        world.resource_mut::<Jobs>().start(JOB, work, |world, sweep| world.insert_resource(sweep));
    }
    let Sweep { result: Some(RouteSweep { stops, .. }), made_with: (settings, seed) } = world.resource() else {
        return;
    };
    if settings != world.resource::<SpawnDirector>().settings() || *seed != world.resource::<SceneSeed>().0 {
        widgets::warning(ui, "The settings or the seed have changed since. Run it again.");
    }
    widgets::hint(ui, "Against progress in per cent. Click a plot to stand the team there.");
    let mut clicked = None;
    for (title, _, series) in Stop::PLOTS {
        ui.label(title);
        ui.horizontal(|ui| {
            for (number, (name, _)) in (1..).zip(series) {
                widgets::chip(ui, theme::numbered(number));
                ui.small(*name);
            }
        });
        let plot = Plot::new(title)
            .height(120.0)
            .include_x(0.0)
            .include_x(100.0)
            .include_y(0.0)
            .x_grid_spacer(round_marks)
            .y_grid_spacer(round_marks)
            .set_margin_fraction([0.06, 0.1].into());
        plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false).show(ui, |plot| {
            for (number, (name, value)) in (1..).zip(series) {
                let points: Vec<_> =
                    stops.iter().filter_map(|stop| Some([f64::from(stop.percent), f64::from(value(stop)?)])).collect();
                plot.line(Line::new(*name, points).color(theme::paint(theme::numbered(number))).width(1.8_f32));
            }
            clicked = clicked.or(plot.pointer_coordinate().filter(|_| plot.response().clicked()));
        });
    }
    ui.label("Refusals");
    let mut rejections = Rejections::default();
    stops.iter().for_each(|stop| rejections += stop.rejections);
    rejection_bars(ui, &rejections);
    if let Some(point) = clicked {
        world.issue::<Spawns>(place_team(
            world,
            ((point.x / 5.0).round() * 5.0).clamp(5.0, 95.0) as f32,
            Situation::Together,
        ));
    }
}
