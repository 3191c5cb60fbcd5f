//! Small files of each format.

use std::io::Cursor;

use exr::prelude::{
    AnyChannel, AnyChannels, Encoding, FlatSamples, Image, Layer, LayerAttributes, WritableImage,
};
use serde_json::{Value, json};
use tiff::encoder::colortype::ColorType;
use tiff::encoder::compression::{CompressionAlgorithm, Lzw};
use tiff::encoder::{Compression, TiffEncoder, TiffValue};
use tiff::tags::Tag;

/// Smooth hills that use both bytes of a sample, and look different along each axis.
pub fn hills(width: usize, height: usize) -> Vec<u16> {
    let sample = |x: f64, z: f64| {
        30_000.0 + 9_000.0 * (x / 19.0).sin() + 7_000.0 * (z / 23.0 + x / 41.0).cos()
    };
    (0..width * height)
        .map(|index| sample((index % width) as f64, (index / width) as f64) as u16)
        .collect()
}

pub fn floats<T: Copy + Into<f32>>(samples: &[T]) -> Vec<f32> {
    samples.iter().map(|&sample| sample.into()).collect()
}

pub fn bytes<T: Copy, const N: usize>(samples: &[T], encode: fn(T) -> [u8; N]) -> Vec<u8> {
    samples.iter().copied().flat_map(encode).collect()
}

pub fn png(
    [width, height]: [u32; 2],
    colour: png::ColorType,
    depth: png::BitDepth,
    data: &[u8],
) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    file
}

pub fn exr(
    size: (usize, usize),
    encoding: Encoding,
    channels: Vec<(&str, FlatSamples)>,
) -> Vec<u8> {
    let channels = channels.into_iter().map(|(name, samples)| AnyChannel::new(name, samples));
    let layer = Layer::new(
        size,
        LayerAttributes::default(),
        encoding,
        AnyChannels::sort(channels.collect()),
    );
    let mut file = Cursor::new(Vec::new());
    Image::from_layer(layer).write().non_parallel().to_buffered(&mut file).unwrap();
    file.into_inner()
}

/// The GeoTIFF tags of a map.
#[derive(Default)]
pub struct Geo {
    pub cell: Option<[f64; 2]>,
    pub north_west: [f64; 2],
    pub keys: &'static [[u16; 2]],
    pub nodata: Option<&'static str>,
    pub metadata: Option<&'static str>,
}

/// A TIFF in strips of three rows.
pub fn tiff<C: ColorType>(
    [width, height]: [u32; 2],
    compression: Compression,
    geo: Geo,
    samples: &[C::Inner],
) -> Vec<u8>
where
    [C::Inner]: TiffValue,
{
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap().with_compression(compression);
    let mut image = encoder.new_image::<C>(width, height).unwrap();
    image.rows_per_strip(3).unwrap();
    if let Some([east, south]) = geo.cell {
        let ([x, y], tags) = (geo.north_west, image.encoder());
        let keys = geo.keys.iter().flat_map(|&[key, value]| [key, 0, 1, value]);
        let directory: Vec<u16> =
            [1, 1, 0, geo.keys.len() as u16].into_iter().chain(keys).collect();
        tags.write_tag(Tag::ModelPixelScaleTag, &[east, south, 0.0][..]).unwrap();
        tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, x, y, 0.0][..]).unwrap();
        tags.write_tag(Tag::GeoKeyDirectoryTag, &directory[..]).unwrap();
    }
    if let Some(nodata) = geo.nodata {
        image.encoder().write_tag(Tag::GdalNodata, nodata).unwrap();
    }
    if let Some(metadata) = geo.metadata {
        image.encoder().write_tag(Tag::Unknown(42112), metadata).unwrap();
    }
    image.write_data(samples).unwrap();
    file.into_inner()
}

/// A 16-bit LZW TIFF in tiles of 16 x 16, which the encoder's own image writer cannot make. As in
/// GDAL's files, padding is zeros, and a tile of nothing else is left out.
pub fn tiled_tiff([width, height]: [usize; 2], samples: &[u16]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    let mut tags = encoder.image_directory().unwrap();
    let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
    for (top, left) in
        (0..height).step_by(16).flat_map(|top| (0..width).step_by(16).map(move |left| (top, left)))
    {
        let at =
            |x: usize, z: usize| if x < width && z < height { samples[z * width + x] } else { 0 };
        let tile: Vec<_> = (0..256).map(|index| at(left + index % 16, top + index / 16)).collect();
        let mut packed = Vec::new();
        if tile != [0; 256] {
            Lzw.write_to(&mut packed, &bytes(&tile, u16::to_ne_bytes)).unwrap();
        }
        offsets.push(tags.write_data(&packed[..]).unwrap() as u32);
        lengths.push(packed.len() as u32);
    }
    tags.write_tag(Tag::Compression, 5u16).unwrap();
    tags.write_tag(Tag::GdalNodata, "0").unwrap();
    let sizes = [
        (Tag::ImageWidth, width),
        (Tag::ImageLength, height),
        (Tag::TileWidth, 16),
        (Tag::TileLength, 16),
    ];
    for (tag, value) in
        sizes.into_iter().chain([(Tag::BitsPerSample, 16), (Tag::PhotometricInterpretation, 1)])
    {
        tags.write_tag(tag, value as u16).unwrap();
    }
    tags.write_tag(Tag::TileOffsets, &offsets[..]).unwrap();
    tags.write_tag(Tag::TileByteCounts, &lengths[..]).unwrap();
    tags.finish().unwrap();
    file.into_inner()
}

/// A unit square as an indexed `wall` and a `glass` strip, under a scaled node and a moved one.
/// Its buffer has no `uri`.
pub fn gltf() -> (Value, Vec<u8>) {
    let mut buffer =
        bytes(&[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0], f32::to_le_bytes);
    buffer.extend(bytes(&[0, 1, 2, 2, 1, 3], u16::to_le_bytes));
    let document = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"translation": [10, 0, 0], "children": [1]}, {"scale": [2, 3, 1], "mesh": 0}],
        "meshes": [{"primitives": [
            {"attributes": {"POSITION": 0}, "indices": 1, "material": 0},
            {"attributes": {"POSITION": 0}, "mode": 1},
            {"attributes": {"POSITION": 0}, "mode": 5, "material": 1},
        ]}],
        "materials": [{"name": "wall"}, {"name": "glass"}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
            {"bufferView": 1, "componentType": 5123, "count": 6, "type": "SCALAR"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 12}],
        "buffers": [{"byteLength": 60}],
    });
    (document, buffer)
}

pub fn glb((document, buffer): &(Value, Vec<u8>)) -> Vec<u8> {
    let headed = |start: &[u8], length: usize, rest: &[u8]| {
        [start, &(length as u32).to_le_bytes(), rest].concat()
    };
    let chunk = |kind: &[u8], mut data: Vec<u8>, padding| {
        data.resize(data.len().next_multiple_of(4), padding);
        headed(b"", data.len(), &[kind, &data].concat())
    };
    let chunks =
        [chunk(b"JSON", document.to_string().into(), b' '), chunk(b"BIN\0", buffer.clone(), 0)]
            .concat();
    headed(b"glTF\x02\0\0\0", 12 + chunks.len(), &chunks)
}

/// One picture of a TIFF whose tags are given as they are: a single strip of `data`.
pub struct Picture {
    pub size: [u16; 2],
    pub shorts: Vec<(u16, Vec<u16>)>,
    pub doubles: Vec<(u16, Vec<f64>)>,
    pub data: Vec<u8>,
}

pub fn tagged_tiff(pictures: &[Picture]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    for Picture { size, shorts, doubles, data } in pictures {
        let mut tags = encoder.image_directory().unwrap();
        let offset = tags.write_data(&data[..]).unwrap();
        tags.write_tag(Tag::StripOffsets, offset as u32).unwrap();
        tags.write_tag(Tag::StripByteCounts, data.len() as u32).unwrap();
        tags.write_tag(Tag::ImageWidth, size[0]).unwrap();
        tags.write_tag(Tag::ImageLength, size[1]).unwrap();
        tags.write_tag(Tag::PhotometricInterpretation, 1u16).unwrap();
        for (tag, values) in shorts {
            tags.write_tag(Tag::from_u16_exhaustive(*tag), &values[..]).unwrap();
        }
        for (tag, values) in doubles {
            tags.write_tag(Tag::from_u16_exhaustive(*tag), &values[..]).unwrap();
        }
        tags.finish().unwrap();
    }
    file.into_inner()
}
