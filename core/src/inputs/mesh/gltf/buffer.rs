//! Where a document's bytes are. Files are read a view at a time, as most of one is often normals
//! and textures.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::damaged;
use crate::{Problem, files, limits};

pub(super) enum Buffer {
    InFile(PathBuf, Range<u64>),
    Decoded(Vec<u8>),
}

impl Buffer {
    pub fn of_file(path: &Path) -> Result<Self, Problem> {
        let length = files::open(path)?.1;
        files::check_size(path, length, limits::MESH_BYTES)?;
        Ok(Self::InFile(path.to_owned(), 0..length))
    }

    pub fn of_data_uri(uri: &str) -> Result<Self, Problem> {
        let (_, text) = uri.split_once(";base64,").unwrap_or(("", &uri["data:".len()..]));
        let bytes = data_encoding::BASE64_NOPAD.decode(text.trim_end_matches('=').as_bytes());
        let mut bytes =
            bytes.map_err(|error| damaged(format!("a buffer's base64 is wrong: {error}")))?;
        // A view may count the padding that a buffer would have in a GLB.
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        Ok(Self::Decoded(bytes))
    }

    pub fn length(&self) -> u64 {
        match self {
            Self::InFile(_, bytes) => bytes.end - bytes.start,
            Self::Decoded(bytes) => bytes.len() as u64,
        }
    }

    pub fn read(&self, offset: usize, length: usize) -> Result<Vec<u8>, Problem> {
        if offset.checked_add(length).is_none_or(|end| end as u64 > self.length()) {
            return Err(damaged("a buffer is shorter than the mesh needs"));
        }
        match self {
            Self::Decoded(bytes) => Ok(bytes[offset..][..length].to_vec()),
            Self::InFile(path, bytes) => {
                let (mut file, mut part) = (files::open(path)?.0, vec![0; length]);
                file.seek(SeekFrom::Start(bytes.start + offset as u64))
                    .and_then(|_| file.read_exact(&mut part))
                    .map_err(|error| files::unreadable(path, &error))?;
                Ok(part)
            }
        }
    }
}

/// The JSON of a `.gltf` or `.glb` file, and the latter's own buffer.
pub(super) fn unpack(path: &Path) -> Result<(Vec<u8>, Option<Buffer>), Problem> {
    /// The file's header, and that of its first chunk.
    const JSON_START: u64 = 20;
    const CHUNK_HEADER: u64 = 8;
    let file = Buffer::of_file(path)?;
    if file.length() < JSON_START || file.read(0, 4)? != b"glTF" {
        return Ok((files::read_bytes(path, limits::MESH_BYTES)?, None));
    }
    let word = |at: u64| {
        let bytes = file.read(at as usize, 4)?;
        Ok::<_, Problem>(bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)))
    };
    let chunk = |start: u64, kind: &[u8]| {
        let bytes = start + CHUNK_HEADER..start + CHUNK_HEADER + word(start)?;
        let is_whole = file.read(start as usize + 4, 4)? == kind && bytes.end <= file.length();
        is_whole.then_some(bytes).ok_or_else(|| damaged("a chunk has the wrong type or length"))
    };
    if !(JSON_START..=file.length()).contains(&word(8)?) {
        return Err(damaged("it is not as long as its header says"));
    } else if word(4)? != 2 {
        return Err(damaged(format!("its version is {}", word(4)?)));
    }
    let json = chunk(JSON_START - CHUNK_HEADER, b"JSON")?;
    let own = (json.end < file.length()).then(|| chunk(json.end, b"BIN\0")).transpose()?;
    let json = file.read(json.start as usize, (json.end - json.start) as usize)?;
    Ok((json, own.map(|bytes| Buffer::InFile(path.to_owned(), bytes))))
}
