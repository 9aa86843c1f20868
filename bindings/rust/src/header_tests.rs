//! The crate's copies of what the C headers say, against the C compiler.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::*;

fn source(path: &str) -> String {
    std::fs::read_to_string(format!("c/{path}")).unwrap()
}

fn compiles(facts: &[(String, usize)]) -> Result<(), String> {
    let mut compiler = Command::new("cc")
        .args(["-std=c11", "-fsyntax-only", "-Ic/include", "-xc", "-"])
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut text = "#include <hwtally.h>\n".to_owned();
    for (expression, value) in facts {
        text += &format!("_Static_assert({expression} == {value}, \"{expression}\");\n");
    }
    compiler.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = compiler.wait_with_output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr).into_owned();
    output.status.success().then_some(()).ok_or(complaint)
}

fn all_facts() -> Vec<(String, usize)> {
    [
        sys::constant_facts(),
        sys::Error::facts(),
        sys::Options::facts(),
        sys::Snapshot::facts(),
        sys::Value::facts(),
        sys::EventInfo::facts(),
        sys::Event::facts(),
        sys::Database::facts(),
        sys::CoreType::facts(),
        sys::Cpu::facts(),
        sys::CorePart::facts(),
        sys::CoreSplit::facts(),
        sys::Metric::facts(),
        sys::RegionInfo::facts(),
        #[cfg(feature = "criterion")]
        sys::Benchmark::facts(),
        apple::constant_facts(),
        apple::KperfTable::facts(),
        apple::KperfdataTable::facts(),
        apple::KpepEventV1::facts(),
        apple::KpepEventV2::facts(),
        ErrorKind::facts(),
        Status::facts(),
        Backend::facts(),
        ReadMethod::facts(),
        Origin::facts(),
    ]
    .concat()
}

#[test]
fn layouts_and_constants_are_the_c_compilers() {
    let mut facts = all_facts();
    compiles(&facts).unwrap();
    facts[0].1 += 1;
    assert!(compiles(&facts).unwrap_err().contains(&facts[0].0));
}

#[test]
fn every_enumerator_of_the_headers_is_known() {
    let known: Vec<_> = all_facts().into_iter().map(|(name, _)| name).collect();
    let headers = ["apple", "counters", "error", "events"];
    let text = headers.map(|name| source(&format!("include/hwtally/{name}.h"))).concat();
    let words: Vec<_> = text.split_whitespace().collect();
    let defined = words.windows(2).filter(|w| w[0].starts_with("HWTALLY_") && w[1] == "=");
    let unknown = defined.map(|w| w[0]).filter(|name| !known.iter().any(|k| k == name));
    assert_eq!(unknown.collect::<Vec<_>>(), ["HWTALLY_OK"]);
}

#[test]
fn the_enum_has_the_librarys_portable_events() {
    let table = source("src/events/portable.c");
    let names = table.split("] = {\"").skip(2).map(|rest| rest.split('"').next().unwrap());
    let ours = Event::ALL.iter().map(|event| event.name());
    assert_eq!(ours.collect::<Vec<_>>(), names.collect::<Vec<_>>());
}

#[test]
fn the_version_is_the_headers() {
    let definition = format!("#define HWTALLY_VERSION \"{VERSION}\"");
    let header = source("include/hwtally/version.h");
    assert!(header.contains(&definition), "give Cargo.toml the version of version.h");
}
