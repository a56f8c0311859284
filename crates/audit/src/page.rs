//! The report as one self-contained page. The template escapes every value, so names from a map stay text.

use crate::{
    Audit, Finding,
    baseline::Changes,
    picture::{Frame, top_down},
};
use base64::prelude::*;
use mapscope_cash::{Outcome, analysis::CELL_SIZE};
use mapscope_map::Map;
use mapscope_spawn::sweep::{Series, Stop};
use serde_json::{Value, json};

/// One map's part of the page. It holds no more than the page needs, so many can wait for the last.
pub struct Chapter(Value);

impl Chapter {
    pub fn new(map: &Map, audit: &Audit, changes: Option<&Changes>) -> Self {
        let frame = Frame::around(map);
        let rounded = |point| frame.pixel(point).round().as_ivec2();
        let finding = |finding: &Finding| {
            let is_new = changes.is_some_and(|changes| changes.broken.contains(finding));
            json!({"is": finding, "noun": finding.severity.noun(), "cause": finding.cause(), "pixel": finding.position.map(rounded), "new": is_new})
        };
        let route = mapscope_nav::waypoints(&map.nav, &map.flow.route).into_iter().filter(|_| audit.scope.spawns);
        let route: Vec<_> = route.map(rounded).map(|pixel| format!("{},{}", pixel.x, pixel.y)).collect();
        let share = |outcome: Outcome| {
            let cash = audit.cash.as_ref().filter(|cash| cash.packs.of(outcome) > 0)?;
            let share = cash.packs.share(|own| own == outcome);
            let [low, high] = cash.interval(share);
            Some(json!({"name": outcome.label(), "percent": 100.0 * share, "margin": 50.0 * (high - low)}))
        };
        Self(json!({
            "name": map.name,
            "game": audit.scope.game.map(|game| game.title()),
            "summary": audit.summary(),
            "findings": Vec::from_iter(audit.findings.iter().map(finding)),
            "fixed": changes.map(|changes| &changes.fixed),
            "caveats": map.caveats(),
            "skipped": audit.skipped,
            "few_angles": audit.few_angles.map(|share| 100.0 * share),
            "size": frame.size,
            "picture": BASE64_STANDARD.encode(top_down(map, &frame)),
            "route": route.join(" "),
            "heat_maps": heat_maps(map, audit, &frame),
            "plots": audit.sweep.as_ref().map(|sweep| plots(&sweep.stops)),
            "cash": Vec::from_iter(Outcome::ALL.into_iter().filter_map(share)),
        }))
    }

    pub fn unopened(name: &str, error: &str) -> Self {
        Self(json!({"name": name, "error": error, "summary": "not opened"}))
    }
}

pub fn html(chapters: &[Chapter]) -> String {
    let context =
        json!({"maps": Vec::from_iter(chapters.iter().map(|own| &own.0)), "version": env!("CARGO_PKG_VERSION")});
    let template = include_str!("../../../assets/report.html");
    // The name's extension is what turns escaping on.
    let page =
        minijinja::Environment::new().render_named_str("report.html", template, minijinja::value::Serde(&context));
    page.expect("the embedded template is valid")
}

fn heat_maps(map: &Map, audit: &Audit, frame: &Frame) -> Vec<Value> {
    let heat_map = |title: &str, unit: &str, mut cells: Vec<(mapscope_world::Aabb, u64)>| {
        cells.sort_by_key(|(bounds, count)| (*count, bounds.min.as_ivec3().to_array()));
        let most = cells.last().map_or(1, |&(_, count)| count);
        let cell = |&(bounds, count): &(mapscope_world::Aabb, u64)| {
            let (corner, size) = (
                frame.pixel(bounds.min.with_y(bounds.max.y)),
                (bounds.size().truncate() * frame.scale).max(glam::Vec2::splat(3.0)),
            );
            json!([
                corner.round().as_ivec2(),
                size.round().as_ivec2(),
                ((count as f32 / most as f32).sqrt() * 4.99) as u8
            ])
        };
        json!({"title": title, "most": format!("{most} {unit}"), "cells": Vec::from_iter(cells.iter().map(cell))})
    };
    let spawns = audit.sweep.iter().map(|sweep| {
        let used = map.nav.areas().filter(|&(index, _)| sweep.heat[index] > 0);
        heat_map(
            "Where SI spawn, over the whole route",
            "SI",
            used.map(|(index, area)| (area.bounds(), sweep.heat[index].into())).collect(),
        )
    });
    let cash = audit.cash.iter().map(|cash| {
        let cube =
            |cell: glam::IVec3| mapscope_world::Aabb::new(cell.as_vec3() * CELL_SIZE, (cell + 1).as_vec3() * CELL_SIZE);
        let cells = cash.by_place_of_rest.iter().map(|(&(cell, _), spot)| (cube(cell), spot.packs)).collect();
        heat_map("Where cash that is not simply collectable comes to rest", "packs", cells)
    });
    spawns.chain(cash).filter(|heat| heat["cells"] != json!([])).collect()
}

fn plots(stops: &[Stop]) -> Value {
    let plot = |title: &str, least_top: f32, series: &[Series]| {
        let highest = series.iter().flat_map(|(_, value)| stops.iter().filter_map(value)).fold(least_top, f32::max);
        let top = (highest / least_top).ceil() * least_top;
        let line = |(name, value): &Series| {
            let point = |stop: &Stop| Some(format!("{},{:.1}", stop.percent * 3, 120.0 * (1.0 - value(stop)? / top)));
            json!({"name": name, "points": stops.iter().filter_map(point).collect::<Vec<_>>().join(" ")})
        };
        json!({"title": title, "top": top as u32, "lines": Vec::from_iter(series.iter().map(line))})
    };
    Value::from_iter(
        Stop::PLOTS
            .iter()
            .filter(|(.., series)| stops.iter().any(|stop| series[0].1(stop).is_some()))
            .map(|(title, step, series)| plot(title, *step, series)),
    )
}
