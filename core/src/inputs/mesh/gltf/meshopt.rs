//! Buffer views in meshopt compression.

use meshopt_rs::index::{buffer::decode_index_buffer, sequence::decode_index_sequence};
use meshopt_rs::vertex::{DecodeError, buffer::decode_vertex_buffer, filter};

use super::damaged;
use super::document::Meshopt;
use crate::Problem;

const WITHOUT: &str = "export it again without compression, or with EXT_meshopt_compression";

pub(super) fn expand(packing: &Meshopt, packed: &[u8]) -> Result<Vec<u8>, Problem> {
    let &Meshopt { count, byte_stride: stride, .. } = packing;
    // No element takes less than this in any mode, so a short file cannot ask for much memory.
    if count / 256 > packed.len() {
        return Err(broken());
    }
    match (packing.mode.as_str(), stride) {
        ("ATTRIBUTES", _) => attributes(packing, packed),
        (mode @ ("TRIANGLES" | "INDICES"), 2 | 4) => {
            let mut indices = vec![0u32; count];
            match mode {
                "INDICES" => decode_index_sequence(&mut indices, packed),
                _ if count.is_multiple_of(3) => decode_index_buffer(&mut indices, packed),
                _ => return Err(broken()),
            }
            .map_err(|_| broken())?;
            Ok(indices
                .iter()
                .flat_map(|index| index.to_le_bytes().into_iter().take(stride))
                .collect())
        }
        _ => Err(broken()),
    }
}

fn broken() -> Problem {
    damaged("its meshopt data is damaged")
}

fn attributes(packing: &Meshopt, packed: &[u8]) -> Result<Vec<u8>, Problem> {
    /// The decoder takes the stride from its element's type.
    fn decode<const WORDS: usize>(count: usize, packed: &[u8]) -> Result<Vec<u32>, DecodeError> {
        let mut elements = vec![[0u32; WORDS]; count];
        decode_vertex_buffer(&mut elements, packed).map(|()| elements.into_flattened())
    }
    macro_rules! by_stride {
        ($($words:literal)+) => {
            match packing.byte_stride {
                $(stride if stride == 4 * $words => decode::<$words>(packing.count, packed),)+
                stride => {
                    let message = format!("meshopt data of {stride} bytes a vertex is not supported");
                    return Err(Problem::error(message, "export it again without compression"));
                }
            }
        };
    }
    let mut words =
        by_stride!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16).map_err(|error| match error {
            DecodeError::UnsupportedVersion => {
                Problem::error("the file needs the newer codec of KHR_meshopt_compression", WITHOUT)
            }
            _ => broken(),
        })?;
    match (packing.filter.as_str(), packing.byte_stride) {
        ("" | "NONE", _) => {}
        ("EXPONENTIAL", _) => filter::decode_filter_exp(&mut words),
        ("QUATERNION", 8) => {
            let halves = |&[a, b]: &[u32; 2]| [a, a >> 16, b, b >> 16].map(|half| half as u16);
            let mut turns: Vec<_> = words.as_chunks().0.iter().map(halves).collect();
            filter::decode_filter_quat(&mut turns);
            return Ok(turns.into_flattened().into_iter().flat_map(u16::to_le_bytes).collect());
        }
        (other, _) => {
            let message = format!("the meshopt filter {other} is not one for positions or turns");
            return Err(Problem::error(message, WITHOUT));
        }
    }
    Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
}
