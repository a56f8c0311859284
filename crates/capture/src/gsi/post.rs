//! What one post says about the one camera that is being watched. Other players in it are never read.

use glam::Vec3;
use mapscope_coverage::{Digest, EYE_HEIGHT};
use mapscope_formats::setpos::SetPos;
use mapscope_world::ViewAngles;
use serde_json::Value;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Watched {
    pub eye: Vec3,
    pub view: ViewAngles,
    /// The camera is the user's own, in their own body.
    pub is_user: bool,
    /// Tells players apart without keeping their ids.
    pub(super) who: Digest,
}

#[derive(Clone, PartialEq)]
pub struct Post {
    pub(super) token: Option<String>,
    pub map: Option<String>,
    /// Alive and out of the menu, so that a position would be of use.
    pub in_play: bool,
    pub watched: Option<Watched>,
}

impl Post {
    /// `None` unless it is a JSON object.
    pub fn parse(body: &[u8]) -> Option<Self> {
        let state = serde_json::from_str::<Value>(&mapscope_formats::text(body)).ok().filter(Value::is_object)?;
        let player = &state["player"];
        let is_free = player["spectarget"] == "free";
        let in_play = player.is_object() && player["activity"] != "menu" && (is_free || player["state"]["health"] != 0);
        let vector = |key: &str| Some(player[key].as_str()?.parse::<SetPos>().ok()?.position);
        let watched = || {
            let id = player["steamid"].as_str().filter(|_| !is_free);
            Some(Watched {
                eye: vector("position")? + Vec3::Z * if is_free { 0.0 } else { EYE_HEIGHT },
                view: ViewAngles::towards(vector("forward")?.try_normalize()?),
                is_user: id.is_some() && id == state["provider"]["steamid"].as_str(),
                who: Digest::of_bytes(id.unwrap_or_default().as_bytes()),
            })
        };
        let text = |value: &Value| value.as_str().map(String::from);
        let (token, map) = (text(&state["auth"]["token"]), text(&state["map"]["name"]));
        Some(Self { token, map, in_play, watched: watched().filter(|_| in_play) })
    }
}
