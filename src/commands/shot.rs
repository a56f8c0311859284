use super::{
    Common, Report,
    output::{refuse_to_overwrite_a_map, unwritable},
};
use crate::{
    app,
    window::{self, Canvas, Surface},
};
use anyhow::{Context, Result, anyhow};
use bevy::{
    prelude::*,
    render::view::screenshot::{Screenshot, ScreenshotCaptured},
};
use mapscope_core::{Jobs, Playback, scenario::Scenario};
use mapscope_coverage_plugin::Capture;
use mapscope_viewer::HidePanels;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// The picture to write
    #[arg(long, value_name = "PNG")]
    out: PathBuf,
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = size)]
    size: UVec2,
    /// Show the panels too
    #[arg(long)]
    panels: bool,
    #[command(flatten)]
    common: Common,
}

fn size(text: &str) -> Result<UVec2, &'static str> {
    let side = |text: &str| text.trim().parse().ok().filter(|own| (64..=8192).contains(own));
    let sides =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    sides.ok_or("write it as 1920x1080, with sides from 64 to 8192")
}

#[derive(Resource)]
struct Captured(Image);

pub fn run(Arguments { out, size, panels, common }: Arguments) -> Result<Report> {
    refuse_to_overwrite_a_map(&out)?;
    let opened = common.open()?;
    let built = window::build(opened.map.clone(), &app::ALL, Surface::Offscreen { size });
    let mut app = built.map_err(|reason| anyhow!("{reason}; install a Vulkan driver, such as Mesa's software one"))?;
    let world = app.world_mut();
    if let Some(scene) = &opened.scene {
        Scenario::capture(scene.world()).restore(world, opened.map.clone()).map_err(|problem| anyhow!(problem))?;
    }
    common.overrides().apply(world);
    world.resource_mut::<Playback>().playing = false;
    if !panels {
        world.insert_resource(HidePanels);
    }
    let Canvas(canvas) = world.resource::<Canvas>().clone();

    app.finish();
    app.cleanup();
    // Panels take a few frames to find their sizes, and meshes to reach the renderer.
    let mut quiet_frames = 0;
    while quiet_frames < 6 {
        app.update();
        let is_quiet = app.world().resource::<Jobs>().is_idle() && !app.world().resource::<Capture>().is_behind();
        quiet_frames = if is_quiet { quiet_frames + 1 } else { 0 };
    }
    let keep =
        |shot: On<ScreenshotCaptured>, mut commands: Commands| commands.insert_resource(Captured(shot.image.clone()));
    app.world_mut().spawn(Screenshot::image(canvas)).observe(keep);
    let captured = (0..600).find_map(|_| {
        app.update();
        app.world_mut().remove_resource::<Captured>()
    });
    let picture = captured.context("the graphics adapter never finished the picture")?.0.try_into_dynamic()?.to_rgb8();
    picture
        .save_with_format(&out, ImageFormat::Png.as_image_crate_format().context("PNG is built in")?)
        .map_err(|error| unwritable(&out, error))?;
    Ok(common.report(
        serde_json::json!({"out": out.display().to_string(), "width": size.x, "height": size.y}),
        format!("Wrote {}\n", out.display()),
    ))
}
