//! What the Windows linker needs to know.

fn main() {
    println!("cargo::rerun-if-changed=packaging/windows.manifest");
    if std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|linker| linker == "msvc") {
        let manifest = std::env::current_dir()
            .expect("Cargo runs this in the package's folder")
            .join("packaging")
            .join("windows.manifest");
        println!("cargo::rustc-link-arg-bins=/MANIFEST:EMBED");
        println!("cargo::rustc-link-arg-bins=/MANIFESTINPUT:{}", manifest.display());
        // The main thread gets 1 MiB there, and 8 where Mapscope is tested.
        println!("cargo::rustc-link-arg-bins=/STACK:{}", 8 << 20);
    }
}
