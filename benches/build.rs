//! Compiles the few lines of glue to the two peers that are C++ libraries.

fn main() {
    let glue = ["src/peers/embree.cpp", "src/peers/octomap.cpp"];
    cc::Build::new().cpp(true).files(glue).compile("peers");
    glue.iter().for_each(|file| println!("cargo::rerun-if-changed={file}"));
    ["embree3", "octomap", "octomath"].iter().for_each(|library| println!("cargo::rustc-link-lib={library}"));
}
