//! Compiles the C library. `c/` holds links to its sources, and `cargo package` copies them.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| {
        panic!(
            "cannot read {}: {error}; keep this crate inside hwtally's source, with its symbolic \
             links, or take it from `cargo package`",
            path.display()
        )
    })
}

/// The files that `src/sources.cmake` lists for one part of the library.
fn files_of<'a>(lists: &'a str, part: &str) -> impl Iterator<Item = &'a str> {
    let (_, rest) = lists
        .split_once(&format!("set(hwtally_{part}_sources"))
        .unwrap_or_else(|| panic!("src/sources.cmake has no part named {part}"));
    rest.split(')').next().unwrap().split_whitespace()
}

/// One C file that includes all the others, and keeps each one's macros from the next.
fn join(folder: &Path, parts: &[&str]) -> String {
    let lists = read(&folder.join("sources.cmake"));
    let mut text = String::new();
    for file in parts.iter().flat_map(|part| files_of(&lists, part)) {
        writeln!(text, "#include <{file}>").unwrap();
        for line in read(&folder.join(file)).lines() {
            if let Some(definition) = line.strip_prefix("#define ") {
                let name = definition.split(['(', ' ']).next().unwrap();
                writeln!(text, "#undef {name}").unwrap();
            }
        }
    }
    text
}

fn main() {
    let parts: &[&str] = match env::var("CARGO_CFG_TARGET_OS").unwrap().as_str() {
        "macos" => &["core", "apple_paths", "darwin"],
        "linux" => &["core", "apple_paths", "linux", "linux_kernel"],
        other => panic!("hwtally works on macOS and Linux, not on {other}"),
    };
    let whole = PathBuf::from(env::var_os("OUT_DIR").unwrap()).join("hwtally.c");
    fs::write(&whole, join(Path::new("c/src"), parts)).unwrap();
    println!("cargo::rerun-if-changed=c");

    // Optimised in every profile, since a read is part of what it counts.
    cc::Build::new()
        .file(whole)
        .includes(["c/include", "c/src"])
        .std("c11")
        .define("_GNU_SOURCE", None)
        .define("_DARWIN_C_SOURCE", None)
        .flag("-fvisibility=hidden")
        .use_plt(false)
        .opt_level(2)
        .warnings(false)
        .compile("hwtally");
}
