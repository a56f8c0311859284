//! Times coverage on the map that is named, or else on the demo map.

use mapscope_coverage::{Atlas, DepthImage, Ground, NoCache, Session, Settings, Strategy, Walker};
use mapscope_map::{MapSource, Progress};
use std::{error::Error, time::Instant};

#[derive(Default)]
struct Times(Vec<f64>);

impl Times {
    fn note(&mut self, began: Instant) {
        self.0.push(began.elapsed().as_secs_f64() * 1000.0);
    }
}

impl std::fmt::Display for Times {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (mean, worst) =
            (self.0.iter().sum::<f64>() / self.0.len() as f64, self.0.iter().copied().fold(0.0, f64::max));
        write!(formatter, "{mean:.2} ms mean and {worst:.1} ms worst of {}", self.0.len())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let files: Vec<_> = std::env::args_os().skip(1).map(Into::into).collect();
    let source = if files.is_empty() { MapSource::Demo } else { MapSource::Files(files) };
    let map = source.open(&Default::default(), &Progress::default())?;
    let began = Instant::now();
    let atlas = Atlas::new(&map, Settings::default(), &NoCache, &Progress::default())?;
    let (cells, target) = (atlas.surface.ids().len(), atlas.target.cells());
    println!("{}: {cells} cells, {target} in the target, prepared in {:.2?}", map.name, began.elapsed());

    let mut session = Session::new(atlas.clone());
    session.set_strategy(Strategy::NextBestView);
    let mut walker = Walker::new(&atlas).ok_or("the map has no floor")?;
    let [mut keyframes, mut guidance, mut carving] = [(); 3].map(|()| Times::default());
    loop {
        let began = Instant::now();
        let poses = walker.step(&mut session);
        guidance.note(began);
        if poses.is_empty() {
            break;
        }
        for pose in poses {
            let began = Instant::now();
            session.observe(pose, None).inspect(|_| keyframes.note(began));
        }
    }
    let mut unmapped = Session::new(Ground::Unknown(Settings::default()));
    for &pose in session.keyframes().iter().take(500) {
        let (image, began) = (DepthImage::rendered(&atlas, &pose), Instant::now());
        unmapped.observe(pose, Some(&image)).inspect(|_| carving.note(began));
    }
    println!("keyframes: {keyframes}\nguidance, in one go: {guidance}\ndepth images: {carving}");
    Ok(())
}
