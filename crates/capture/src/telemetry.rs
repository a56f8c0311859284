//! Progress as OpenTelemetry metrics. They name the map and the tap, and never a player or a position.

use crate::{CaptureError, Result, Stream};
use mapscope_coverage::Session;
use opentelemetry::{
    KeyValue,
    metrics::{Counter, Gauge, Histogram, MeterProvider},
};
use opentelemetry_otlp::{MetricExporter, WithExportConfig};
use opentelemetry_sdk::{
    Resource,
    metrics::{PeriodicReader, SdkMeterProvider},
};
use std::time::Duration;

const EXPORT_EVERY: Duration = Duration::from_secs(10);
const PATIENCE: Duration = Duration::from_secs(2);
const PATH: &str = "/v1/metrics";

/// Recording only updates numbers in memory. A thread of the SDK's sends them.
#[derive(Debug)]
pub struct Telemetry {
    pub endpoint: String,
    provider: SdkMeterProvider,
    ratios: [Gauge<f64>; 3],
    new_cells: Counter<u64>,
    keyframes: Counter<u64>,
    dropped: Counter<u64>,
    active: Counter<f64>,
    duration: Histogram<f64>,
}

impl Telemetry {
    /// The endpoint that OpenTelemetry's own environment variables name, if they do.
    pub fn endpoint_from_environment() -> Option<String> {
        let names = ["OTEL_EXPORTER_OTLP_METRICS_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT"];
        names.into_iter().find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
    }

    /// `endpoint` is a collector's OTLP/HTTP address, such as `http://localhost:4318`.
    pub fn new(endpoint: &str) -> Result<Self> {
        let failed = |problem: String| CaptureError::Telemetry { endpoint: endpoint.into(), problem };
        if !endpoint.trim().starts_with("http://") {
            return Err(failed(
                "only plain HTTP is spoken; give a nearby collector, like http://localhost:4318".into(),
            ));
        }
        let address = format!("{}{PATH}", endpoint.trim().trim_end_matches('/').trim_end_matches(PATH));
        let exporter = MetricExporter::builder().with_http().with_endpoint(address).with_timeout(PATIENCE).build();
        let reader = PeriodicReader::builder(exporter.map_err(|error| failed(error.to_string()))?);
        let provider = SdkMeterProvider::builder()
            .with_resource(Resource::builder_empty().with_service_name("mapscope").build())
            .with_reader(reader.with_interval(EXPORT_EVERY).build())
            .build();
        let meter = provider.meter("mapscope");
        let ratios = ["coverage.ratio", "coverage.multi_angle.ratio", "coverage.frontier.closure"];
        let seconds = vec![0.000_25, 0.000_5, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1];
        Ok(Self {
            endpoint: endpoint.into(),
            ratios: ratios.map(|name| meter.f64_gauge(name).with_unit("1").build()),
            new_cells: meter.u64_counter("coverage.cells.new").with_unit("{cell}").build(),
            keyframes: meter.u64_counter("coverage.keyframes").with_unit("{keyframe}").build(),
            dropped: meter.u64_counter("coverage.keyframes.dropped").with_unit("{keyframe}").build(),
            active: meter.f64_counter("coverage.active.duration").with_unit("s").build(),
            duration: meter.f64_histogram("coverage.keyframe.duration").with_unit("s").with_boundaries(seconds).build(),
            provider,
        })
    }

    pub(crate) fn keyframe(&self, stream: &Stream, session: &Session, new_cells: usize, took: Duration) {
        let (figures, attributes) = (session.figures(), attributes(stream, session));
        for (gauge, ratio) in self.ratios.iter().zip([figures.mapped(), figures.three_angles(), figures.closure()]) {
            ratio.inspect(|&ratio| gauge.record(ratio, &attributes));
        }
        self.new_cells.add(new_cells as u64, &attributes);
        self.keyframes.add(1, &attributes);
        self.dropped.add(0, &attributes);
        self.active.add(session.settings.rate.recip(), &attributes);
        self.duration.record(took.as_secs_f64(), &attributes);
    }

    pub(crate) fn dropped(&self, stream: &Stream, session: &Session, count: u64) {
        self.dropped.add(count, &attributes(stream, session));
    }

    /// Sends the last figures, waiting a few seconds at most.
    pub fn finish(&self) -> Result<()> {
        let problem = "it did not take them; check that the collector is running there".into();
        self.provider.shutdown().map_err(|_| CaptureError::Telemetry { endpoint: self.endpoint.clone(), problem })
    }
}

fn attributes(stream: &Stream, session: &Session) -> [KeyValue; 4] {
    [
        KeyValue::new("map", stream.map.clone()),
        KeyValue::new("tier", stream.tier as i64),
        KeyValue::new("tap", stream.tap.name()),
        KeyValue::new("mode", session.figures().mode.to_string()),
    ]
}
