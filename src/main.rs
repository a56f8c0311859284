use clap::Parser;
use std::process::ExitCode;

fn main() -> ExitCode {
    mapscope::Cli::parse().run().unwrap_or_else(|error| {
        eprintln!("mapscope: {error:#}");
        ExitCode::from(2)
    })
}
