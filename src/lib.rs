//! The `mapscope` program: its arguments, its list of plugins and its batch commands.

pub mod app;
mod cli;
mod commands;
pub mod window;

pub use cli::Cli;
