//! The bytes of one strip or tile.

use std::io::{self, Read};

use tiff::tags::CompressionMethod;

use super::refused;
use crate::Problem;

/// Fills `into` from the start of a compressed chunk.
pub(super) fn expand(method: u16, mut packed: impl Read, into: &mut [u8]) -> Result<(), Problem> {
    let expanded = match CompressionMethod::from_u16_exhaustive(method) {
        CompressionMethod::None => packed.read_exact(into),
        CompressionMethod::Deflate | CompressionMethod::OldDeflate => {
            flate2::read::ZlibDecoder::new(packed).read_exact(into)
        }
        CompressionMethod::ZSTD => {
            ruzstd::decoding::StreamingDecoder::new(packed).map_err(refused)?.read_exact(into)
        }
        CompressionMethod::LZW => lzw(packed, into),
        CompressionMethod::PackBits => pack_bits(packed, into),
        other => {
            let name = match method {
                34887 => "LERC".into(),
                34925 => "LZMA".into(),
                _ => format!("{other:?}"),
            };
            return Err(Problem::error(
                format!("the TIFF's compression, {name}, is not supported"),
                "save it with LZW, deflate, ZSTD or no compression",
            ));
        }
    };
    expanded.map_err(refused)
}

fn lzw(mut packed: impl Read, mut into: &mut [u8]) -> io::Result<()> {
    let mut bytes = Vec::new();
    packed.read_to_end(&mut bytes)?;
    let mut decoder = weezl::decode::Decoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
    let mut rest = &bytes[..];
    while !into.is_empty() {
        let step = decoder.decode_bytes(rest, into);
        (rest, into) = (&rest[step.consumed_in..], &mut into[step.consumed_out..]);
        // Whatever follows the last sample, such as a missing end code, does not matter.
        if !into.is_empty()
            && !matches!(step.status.map_err(io::Error::other)?, weezl::LzwStatus::Ok)
        {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(())
}

fn pack_bits(mut packed: impl Read, mut into: &mut [u8]) -> io::Result<()> {
    let mut byte = [0];
    while !into.is_empty() {
        packed.read_exact(&mut byte)?;
        let code = byte[0] as i8;
        let length = if code == i8::MIN { 0 } else { usize::from(code.unsigned_abs()) + 1 };
        let (run, rest) = into.split_at_mut(length.min(into.len()));
        if code >= 0 {
            packed.read_exact(run)?;
        } else if length > 0 {
            packed.read_exact(&mut byte)?;
            run.fill(byte[0]);
        }
        into = rest;
    }
    Ok(())
}
