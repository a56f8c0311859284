//! The trial for scenarios, which the fuzz target shares. It needs Bevy, and so is not in `crates/trials`.

use mapscope::app::{self, ALL};
use mapscope_core::{CurrentMap, scenario::Scenario};
use mapscope_map::Map;
use mapscope_trials::Folder;
use mapscope_world::blockout::Blockout;
use std::sync::LazyLock;

/// Each kind of command that holds a number. Its last tick is a name, since hours of game time are legal and slow.
pub const EVERYTHING: &str = include_str!("everything.ron");

static ROOM: LazyLock<Map> = LazyLock::new(|| {
    let text = r#"(shapes: [Carved("wall", (-16, -16, -16), (272, 272, 144), [((0, 0, 0), (256, 256, 128))])],
        entities: [(class: "info_player_start", at: (64, 64, 8))])"#;
    Map::of_level("room", Blockout::parse(text).unwrap().build(), None)
});

pub fn read(text: impl AsRef<[u8]>) -> Result<Scenario, String> {
    let text = String::from_utf8_lossy(text.as_ref()).replace("LAST", "6");
    Scenario::read(&Folder::with(&[("a.ron", text.as_bytes())]).path("a.ron")).map_err(|error| error.to_string())
}

/// Opens a scenario over another map, which must stay if the scenario is refused.
pub fn play(text: &[u8]) -> Result<(), String> {
    let scenario = read(text)?;
    let mut app = app::windowless(Map::none(), &ALL);
    let restored = scenario.restore(app.world_mut(), ROOM.clone());
    app.update();
    assert_eq!(app.world().resource::<CurrentMap>().name.is_empty(), restored.is_err());
    restored
}
