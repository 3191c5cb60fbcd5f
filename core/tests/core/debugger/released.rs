//! The files that the first release's `init` wrote, in `tests/released`. They are never edited.

use std::fs;
use std::io::sink;

use lodscope_core::analysis::trace::{self, Excerpt, Field};
use lodscope_core::scene::Scene;
use lodscope_core::settings::{Value, to_value};

use super::*;

fn file(name: &str) -> (String, std::path::PathBuf) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(name);
    (fs::read_to_string(&path).unwrap(), path)
}

fn open<T: Document>(name: &str) -> T {
    let (text, path) = file(name);
    T::parse(&text, &path).unwrap().value
}

/// The preset, route, frames and checksum of each run.
fn runs() -> Vec<[String; 4]> {
    let (table, _) = file("streamed.csv");
    let rows = table.lines().filter(|line| !line.starts_with('#'));
    rows.map(|row| Vec::from_iter(row.split(',').map(String::from)).try_into().unwrap()).collect()
}

/// Whether all that a file gave is among what was read.
fn is_kept(given: &Value, read: &Value) -> bool {
    match (given, read) {
        (Value::Object(given), _) => given.iter().all(|(key, value)| is_kept(value, &read[key])),
        (Value::Array(given), Value::Array(read)) => {
            given.len() == read.len() && given.iter().zip(read).all(|(a, b)| is_kept(a, b))
        }
        // A bare place is short for a waypoint.
        (Value::Array(_), Value::Object(_)) => is_kept(given, &read["at"]),
        (Value::Number(given), _) => given.as_f64() == read.as_f64(),
        _ => given == read,
    }
}

#[test]
fn every_value_in_them_is_still_read() {
    let presets = runs().into_iter().map(|[name, ..]| (to_value(&open::<Preset>(&name)), name));
    let scenes =
        ["demo.toml", "dunes.toml"].map(|name| (to_value(&open::<Scene>(name)), name.into()));
    for (read, name) in presets.chain(scenes) {
        let given: Value = toml::from_str(&file(&name).0).unwrap();
        assert!(is_kept(&given, &read), "{name} was read as {read}");
    }
}

#[test]
fn they_stream_as_they_did() {
    use Field::*;
    let pieces = [Wanted, Resident, Created, Removed, CreateQueue, RemoveQueue, Tiles];
    let fields = [&pieces[..], &[Hits, Faded, Hidden, Triangles, SlotsUsed]].concat();
    let part = Excerpt { fields, ..Excerpt::default() };
    let (runs, demo) = (runs(), file("demo.toml").0);
    assert_eq!(runs.len(), 9);
    for [name, route, frames, checksum] in runs {
        let recording = Stage::new(&demo).stock(&route).replay(&open(&name)).recording();
        let mut out = flate2::CrcWriter::new(sink());
        trace::write(&recording, &part, &mut out, &Progress::default()).unwrap();
        let streamed = (recording.frames().to_string(), format!("{:08x}", out.crc().sum()));
        assert_eq!(streamed, (frames, checksum), "{name} on {route}");
    }
}
