//! A map's bytes, already in memory, to plain data.

use crate::{
    on_threads,
    table::{Table, race, timed},
};
use mapscope_formats::bsp::Bsp;

pub fn run(bytes: &[u8], table: &mut Table) {
    if !bytes.starts_with(b"VBSP") {
        return;
    } else if let Err(error) = vbsp::Bsp::read(bytes) {
        return eprintln!("vbsp cannot read this map: {error}");
    }
    let ours = || Bsp::parse(bytes, &[]).map(|own| [own.brushes.len(), own.faces.len(), own.displacements.len()]).ok();
    let theirs =
        || vbsp::Bsp::read(bytes).map(|own| [own.brushes.len(), own.faces.len(), own.displacements.len()]).ok();
    let (times, ours, theirs) = on_threads(1, || race(|| timed(ours), || timed(theirs)));
    table.row(("Reading the map", "vbsp"), times, 1, f64::from(u8::from(ours == theirs)));
}
