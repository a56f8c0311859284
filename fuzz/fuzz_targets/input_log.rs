#![no_main]

mapscope_fuzz::target!();
