//! Game State Integration: the game posts its state to us as JSON.

mod listener;
mod post;

pub use post::{Post, Watched};

use crate::{CaptureError, Result};
use std::path::{Path, PathBuf};

pub const USUAL_PORT: u16 = 47_730;
pub const NO_POSITION: &str = "The game is connected but sends no position. CS2 sends one only to spectators. While \
                               you play, record a demo (type record NAME in the console) and follow that file instead.";

/// The secret by which the listener knows the game. It is never printed.
#[derive(Clone, PartialEq, Eq)]
pub struct Token(pub(crate) String);

impl Token {
    pub(crate) fn random() -> Result<Self> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(|error| CaptureError::Other(format!("cannot make a token: {error}")))?;
        Ok(Self(mapscope_coverage::Digest(bytes).to_string()))
    }

    /// Hashes are compared, so the time taken says nothing about how much was right.
    fn matches(&self, given: &str) -> bool {
        let hash = |text: &str| mapscope_coverage::Digest::of_bytes(text.as_bytes());
        hash(&self.0) == hash(given)
    }
}

impl std::str::FromStr for Token {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let fits = !text.is_empty() && text.chars().all(|own| own.is_ascii_graphic() && own != '"' && own != '\\');
        if fits { Ok(Self(text.into())) } else { Err("a token is letters, digits and signs, with no quotes or spaces") }
    }
}

impl std::fmt::Debug for Token {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("Token(..)")
    }
}

/// Steam's copy of CS2, if there is one.
pub fn game_folder() -> Option<PathBuf> {
    let (app, library) = steamlocate::locate().ok()?.find_app(730).ok()??;
    Some(library.resolve_app_dir(&app))
}

/// Writes the file that makes the game post to `port`, and returns its path. `folder` is the game's `cfg` folder or
/// any above it in the game.
pub fn write_cfg(folder: &Path, port: u16, token: &Token) -> Result<PathBuf> {
    let below = ["game/csgo/cfg", "csgo/cfg", "cfg"].iter().map(|below| folder.join(below)).find(|own| own.is_dir());
    let path = below.unwrap_or_else(|| folder.into()).join("gamestate_integration_mapscope.cfg");
    let Token(token) = token;
    let text = format!(
        r#""Mapscope"
{{
    "uri" "http://127.0.0.1:{port}/"
    "timeout" "1.1"
    "buffer" "0.0"
    "throttle" "0.1"
    "heartbeat" "5.0"
    "auth" {{ "token" "{token}" }}
    "output" {{ "precision_position" "2" "precision_vector" "3" }}
    "data" {{ "provider" "1" "map" "1" "round" "1" "player_id" "1" "player_state" "1" "player_position" "1" }}
}}
"#
    );
    std::fs::write(&path, text).map_err(CaptureError::writing(&path))?;
    Ok(path)
}
