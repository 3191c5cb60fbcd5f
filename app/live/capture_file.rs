//! The file that a game's lines go to. Between two writes it is always a whole capture.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use flate2::Compression;
use flate2::write::GzEncoder;
use lodscope_core::{Problem, files};

use crate::save::unwritable;

/// Each write to a `.gz` is a gzip member of its own, and tiny ones would not shrink.
const GZIP_DELAY: Duration = Duration::from_millis(250);
/// About the most text that waits to be written.
const BATCH_BYTES: usize = 1 << 20;

pub(super) struct CaptureFile {
    path: PathBuf,
    file: File,
    is_gzip: bool,
    length: u64,
    written_lines: usize,
    unwritten: String,
    last_write: Instant,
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
                Ok(file) => break (path, file),
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                Err(error) => return Err(unwritable(&path, &error)),
            }
        };
        Ok(Self {
            is_gzip: files::extension(&path) == "gz",
            path,
            file,
            length: 0,
            written_lines: 0,
            unwritten: String::new(),
            last_write: Instant::now(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// How many lines are in the file, under its header.
    pub fn frames(&self) -> usize {
        self.written_lines.saturating_sub(1)
    }

    pub fn add(&mut self, line: &str) {
        self.unwritten.extend([line, "\n"]);
    }

    pub fn is_due(&self) -> bool {
        !self.is_gzip
            || self.unwritten.len() >= BATCH_BYTES
            || self.last_write.elapsed() >= GZIP_DELAY
    }

    /// Hands the added lines to the system, where they outlive a crash of this process.
    pub fn write(&mut self) -> Result<(), Problem> {
        if self.unwritten.is_empty() {
            return Ok(());
        }
        let text = std::mem::take(&mut self.unwritten);
        self.length += append(&mut self.file, &text, self.is_gzip).map_err(|error| {
            // A full disk may have taken half a line.
            _ = self.file.set_len(self.length);
            unwritable(&self.path, &error)
        })? as u64;
        self.written_lines += text.lines().count();
        self.last_write = Instant::now();
        Ok(())
    }
}

/// Gives how many bytes the file grew by.
fn append(file: &mut File, text: &str, is_gzip: bool) -> io::Result<usize> {
    if !is_gzip {
        return file.write_all(text.as_bytes()).map(|()| text.len());
    }
    let mut member = GzEncoder::new(Vec::new(), Compression::fast());
    member.write_all(text.as_bytes())?;
    let member = member.finish()?;
    file.write_all(&member).map(|()| member.len())
}

/// An empty file counts as unused, as when a script has reserved the name.
fn open_unused(path: &Path) -> io::Result<File> {
    let is_empty = path.symlink_metadata().is_ok_and(|old| old.is_file() && old.len() == 0);
    File::options().write(true).create_new(!is_empty).open(path)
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
