use mapscope_world::{Level, blockout::Blockout};

pub(crate) const NAME: &str = "mill_street";

pub(crate) fn level() -> Level {
    Blockout::parse(include_str!("../../../assets/demo.ron")).expect("the embedded demo map is valid").build()
}
