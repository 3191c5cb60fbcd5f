//! The file that a game's lines go to. Between two writes it is always a whole capture.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use lodscope_core::{Problem, files};

use super::locked;
use crate::save::unwritable;

/// Each write to a `.gz` is a gzip member of its own, and tiny ones would not shrink.
const GZIP_DELAY: Duration = Duration::from_millis(250);
/// About how much text is written, or read back, at once.
pub(super) const BATCH_BYTES: usize = 1 << 20;

pub(super) struct CaptureFile {
    store: Arc<Store>,
    length: u64,
    unwritten: String,
    last_write: Instant,
}

/// It stays open for reading back, so it does not matter if the file is moved.
struct Store {
    path: PathBuf,
    file: Mutex<File>,
    is_gzip: bool,
}

/// Some whole lines, by their place in a file.
pub(super) struct Written {
    store: Arc<Store>,
    bytes: Range<u64>,
    pub text_bytes: usize,
}

/// Makes the folder and tries it, so that a bad path is known before anyone has played.
pub(super) fn prepare(path: &Path) -> Result<(), Problem> {
    let is_folder = path.file_name().is_none()
        || path.to_string_lossy().ends_with(std::path::is_separator)
        || (path.exists() && !path.is_file());
    if is_folder {
        let problem = Problem::error("a capture needs a file", "name one, such as play.jsonl");
        return Err(problem.in_file(path));
    }
    let folder = Path::new(".").join(path.parent().unwrap_or(path));
    let trial = fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder));
    trial.map(drop).map_err(|error| unwritable(path, &error))
}

impl CaptureFile {
    /// Takes the first of `play.jsonl`, `play-2.jsonl` and so on that holds nothing.
    pub fn create(wanted: &Path) -> Result<Self, Problem> {
        prepare(wanted)?;
        let mut number = 1;
        let (path, file) = loop {
            let path = numbered(wanted, number);
            match open_unused(&path) {
                Ok(file) => break (path, Mutex::new(file)),
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                Err(error) => return Err(unwritable(&path, &error)),
            }
        };
        let store = Arc::new(Store { is_gzip: files::extension(&path) == "gz", path, file });
        Ok(Self { store, length: 0, unwritten: String::new(), last_write: Instant::now() })
    }

    pub fn path(&self) -> &Path {
        &self.store.path
    }

    pub fn add(&mut self, line: &str) {
        self.unwritten.extend([line, "\n"]);
    }

    pub fn is_due(&self) -> bool {
        !self.store.is_gzip
            || self.unwritten.len() >= BATCH_BYTES
            || self.last_write.elapsed() >= GZIP_DELAY
    }

    /// Hands the added lines to the system, where they outlive a crash of this process.
    pub fn write(&mut self) -> Result<Option<Written>, Problem> {
        if self.unwritten.is_empty() {
            return Ok(None);
        }
        let text = std::mem::take(&mut self.unwritten);
        let mut file = locked(&self.store.file);
        let end = append(&mut file, self.length, &text, self.store.is_gzip).map_err(|error| {
            // A full disk may have taken half a line.
            _ = file.set_len(self.length);
            unwritable(&self.store.path, &error)
        })?;
        let bytes = std::mem::replace(&mut self.length, end)..end;
        self.last_write = Instant::now();
        Ok(Some(Written { store: self.store.clone(), bytes, text_bytes: text.len() }))
    }
}

impl Written {
    /// Takes in the lines that follow these, unless that makes too large a batch.
    pub fn absorb(&mut self, next: &Self) -> bool {
        let fits = Arc::ptr_eq(&self.store, &next.store)
            && self.text_bytes + next.text_bytes <= BATCH_BYTES;
        if fits {
            self.bytes.end = next.bytes.end;
            self.text_bytes += next.text_bytes;
        }
        fits
    }

    pub fn read(&self) -> Result<String, Problem> {
        let read = || {
            let mut file = locked(&self.store.file);
            file.seek(SeekFrom::Start(self.bytes.start))?;
            let part = (&*file).take(self.bytes.end - self.bytes.start);
            let text = match self.store.is_gzip {
                true => io::read_to_string(MultiGzDecoder::new(part))?,
                false => io::read_to_string(part)?,
            };
            let is_whole = text.len() == self.text_bytes;
            is_whole.then_some(text).ok_or(io::Error::from(ErrorKind::UnexpectedEof))
        };
        read().map_err(|error: io::Error| {
            let message = format!("cannot read the capture back: {error}");
            Problem::error(message, "leave the file alone while the game plays")
                .in_file(&self.store.path)
        })
    }
}

fn append(file: &mut File, at: u64, text: &str, is_gzip: bool) -> io::Result<u64> {
    file.seek(SeekFrom::Start(at))?;
    if is_gzip {
        let mut member = GzEncoder::new(Vec::new(), Compression::fast());
        member.write_all(text.as_bytes())?;
        file.write_all(&member.finish()?)?;
    } else {
        file.write_all(text.as_bytes())?;
    }
    file.stream_position()
}

/// An empty file counts as unused, as when a script has reserved the name.
fn open_unused(path: &Path) -> io::Result<File> {
    let is_empty = path.symlink_metadata().is_ok_and(|old| old.is_file() && old.len() == 0);
    File::options().read(true).write(true).create_new(!is_empty).open(path)
}

/// The number goes before the extension, which for gzip has two parts.
fn numbered(path: &Path, number: u32) -> PathBuf {
    if number == 1 {
        return path.to_owned();
    }
    let (mut stem, mut ending) = (Path::new(path.file_name().unwrap_or_default()), OsString::new());
    for _ in 0..if files::extension(path) == "gz" { 2 } else { 1 } {
        if let (Some(shorter), Some(extension)) = (stem.file_stem(), stem.extension()) {
            ending = [".".as_ref(), extension, &ending].into_iter().collect();
            stem = Path::new(shorter);
        }
    }
    let name = [stem.as_os_str(), format!("-{number}").as_ref(), &ending]
        .into_iter()
        .collect::<OsString>();
    path.with_file_name(name)
}
