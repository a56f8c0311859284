//! Every job on a map as large as the largest official ones, and on one ten times that.

use crate::{jobs, table::timed, town::Town};
use mapscope_audit::{AuditPlan, Chapter};
use mapscope_coverage::{Atlas, Effort, NoCache, Pose, Session};
use mapscope_map::{Map, Progress};
use mapscope_world::{Level, ViewAngles};
use std::{error::Error, time::Duration};

#[derive(Default)]
struct Costs(Vec<(&'static str, Duration, u64)>);

impl Costs {
    /// Notes the time, and the most memory that the process held meanwhile. Only Linux tells that so.
    fn note<T>(&mut self, job: &'static str, work: impl FnOnce() -> T) -> Result<T, Box<dyn Error>> {
        std::fs::write("/proc/self/clear_refs", "5")?;
        let (time, answer) = timed(work);
        let status = std::fs::read_to_string("/proc/self/status")?;
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB"));
        self.0.push((job, time, peak.ok_or("no peak is reported")?.parse::<u64>()? / 1024));
        Ok(answer)
    }
}

fn measure(town: Town) -> Result<(String, Costs), Box<dyn Error>> {
    let (mut costs, progress) = (Costs::default(), Progress::default());
    let (triangles, nav) = (town.triangles(), town.nav());
    let title = format!("{} areas, {} triangles", nav.areas.len(), triangles.len());
    let map = costs.note("Open", move || Map::of_level("town", Level::from_triangles(&triangles), Some(nav)))?;

    costs.note(jobs::SWEEP, || jobs::sweep(&map)())?;
    costs.note(jobs::PACKS, || jobs::packs(&map)?())?;
    let plan = AuditPlan { quick: true, ..AuditPlan::default() };
    let audit = costs.note("Quick audit", || plan.run(&map, &progress))??;
    costs.note("Its page", || mapscope_audit::html(&[Chapter::new(&map, &audit, None)]))?;

    let atlas = costs.note("Target set", || Atlas::new(&map, Default::default(), &NoCache, &progress))??;
    costs.note("200 keyframes with guidance", || {
        let mut session = Session::new(atlas.clone());
        for (step, &area) in map.flow.route.iter().take(200).enumerate() {
            let view = ViewAngles { pitch: 0.0, yaw: 20.0 * step as f32 };
            session.observe(Pose::new(step as f64 / 4.0, atlas.eye_above(map.nav[area].middle()), view), None);
            session.steer(Effort::UNLIMITED);
        }
    })?;
    Ok((title, costs))
}

pub fn run() -> Result<(), Box<dyn Error>> {
    let (small_title, small) = measure(Town { blocks_a_side: 21 })?;
    let (large_title, large) = measure(Town { blocks_a_side: 66 })?;
    println!("\n| Job | {small_title} | {large_title} | Growth |\n|---|---|---|---|");
    for ((job, time, memory), (_, more_time, more_memory)) in small.0.into_iter().zip(large.0) {
        let growth = (more_time.div_duration_f64(time), more_memory as f64 / memory as f64);
        println!(
            "| {job} | {time:.2?}, {memory} MB | {more_time:.2?}, {more_memory} MB | {:.1}×, {:.1}× |",
            growth.0, growth.1
        );
    }
    Ok(())
}
