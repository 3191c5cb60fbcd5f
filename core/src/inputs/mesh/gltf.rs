//! Reads glTF. The `gltf` crate trusts some of a file's numbers, so those are checked here first.

use std::path::{Path, PathBuf};

use glam::{Mat4, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;
use gltf::{Accessor, Document, Gltf, Primitive, Semantic, buffer};

use super::{Mesh, MeshSurface};
use crate::units::count;
use crate::{Problem, files, limits};

/// Required extensions that change only how a surface looks.
const APPEARANCE: [&str; 4] = ["KHR_materials", "KHR_texture", "EXT_texture", "KHR_lights"];

fn damaged(cause: impl std::fmt::Display) -> Problem {
    Problem::error(
        format!("cannot read the file as glTF 2: {cause}"),
        "export it again as .glb or .gltf",
    )
}

pub(super) fn read(path: &Path) -> Result<Mesh, Problem> {
    let (document, mut blob) = parse(&files::read_bytes(path, limits::MESH_BYTES)?)?;
    let placed = placed_primitives(&document)?;
    let mut mesh = Mesh { files: vec![path.to_owned()], ..Mesh::default() };
    let mut buffers = Vec::new();
    for buffer in document.buffers() {
        buffers.push(match buffer.source() {
            buffer::Source::Uri(uri) if !uri.starts_with("data:") => {
                let file = beside(path, uri);
                let bytes = files::read_bytes(&file, limits::MESH_BYTES)?;
                mesh.files.push(file);
                bytes
            }
            source => {
                buffer::Data::from_source_and_blob(source, None, &mut blob).map_err(damaged)?.0
            }
        });
    }
    for (primitive, transform) in placed {
        append(&mut mesh, &primitive, transform, &buffers)?;
    }
    if mesh.triangles.is_empty() {
        return Err(Problem::error(
            "the file's scene has no triangles",
            "export it again with its meshes selected",
        ));
    }
    Ok(mesh)
}

fn beside(path: &Path, uri: &str) -> PathBuf {
    path.with_file_name("").join(&*urlencoding::decode(uri).unwrap_or(uri.into()))
}

fn parse(bytes: &[u8]) -> Result<(Document, Option<Vec<u8>>), Problem> {
    if let [b'g', b'l', b'T', b'F', _, _, _, _, a, b, c, d, ..] = *bytes
        && !(12..=bytes.len()).contains(&(u32::from_le_bytes([a, b, c, d]) as usize))
    {
        return Err(damaged("it is not as long as its header says"));
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let Gltf { document, blob } = Gltf::from_slice_without_validation(bytes).map_err(damaged)?;
    let mut json = document.into_json();
    let shapes_geometry = |name: &String| !APPEARANCE.iter().any(|prefix| name.starts_with(prefix));
    if let Some(name) =
        std::mem::take(&mut json.extensions_required).into_iter().find(shapes_geometry)
    {
        let fix = "export it again without compression or quantisation";
        return Err(Problem::error(format!("the file needs the glTF extension {name}"), fix));
    }
    // Only shapes and material names matter, so nothing else can make the file invalid.
    (json.textures, json.images, json.animations) = Default::default();
    for material in &mut json.materials {
        *material = gltf::json::Material { name: material.name.take(), ..Default::default() };
    }
    let primitives = json.meshes.iter().flat_map(|mesh| &mesh.primitives);
    if primitives
        .flat_map(|primitive| primitive.attributes.values())
        .any(|index| index.value() >= json.accessors.len())
    {
        return Err(damaged("a primitive names an accessor that is not there"));
    }
    Ok((Document::from_json(json).map_err(damaged)?, blob))
}

/// The scene's primitives that have triangles, in file order, within the limit.
fn placed_primitives(document: &Document) -> Result<Vec<(Primitive<'_>, Mat4)>, Problem> {
    let mut meshes = Vec::new();
    if let Some(scene) = document.default_scene().or_else(|| document.scenes().next()) {
        let mut pending: Vec<_> = scene.nodes().map(|node| (node, Mat4::IDENTITY)).collect();
        pending.reverse();
        let mut seen = vec![false; document.nodes().len()];
        while let Some((node, parent)) = pending.pop() {
            if std::mem::replace(&mut seen[node.index()], true) {
                return Err(damaged(format!("node {} is in the scene twice", node.index())));
            }
            let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
            meshes.extend(node.mesh().map(|mesh| (mesh, transform)));
            let children: Vec<_> = node.children().map(|child| (child, transform)).collect();
            pending.extend(children.into_iter().rev());
        }
    } else {
        meshes.extend(document.meshes().map(|mesh| (mesh, Mat4::IDENTITY)));
    }
    let (mut placed, mut triangles) = (Vec::new(), 0usize);
    for (mesh, transform) in meshes {
        for primitive in mesh.primitives() {
            let corners = primitive.indices().or_else(|| primitive.get(&Semantic::Positions));
            let added =
                triangle_count(primitive.mode(), corners.map_or(0, |corners| corners.count()));
            triangles = triangles.saturating_add(added);
            if triangles > limits::MESH_TRIANGLES {
                let message = format!(
                    "the mesh is past the limit of {} triangles",
                    count(limits::MESH_TRIANGLES)
                );
                return Err(Problem::error(message, "use its collision mesh, or decimate it"));
            }
            placed.extend((added > 0).then_some((primitive, transform)));
        }
    }
    Ok(placed)
}

fn triangle_count(mode: Mode, corners: usize) -> usize {
    match mode {
        Mode::Triangles => corners / 3,
        Mode::TriangleStrip | Mode::TriangleFan => corners.saturating_sub(2),
        _ => 0,
    }
}

/// Whether every element of an accessor, dense or sparse, lies within its buffer view.
fn fits(accessor: &Accessor) -> bool {
    let within = |view: buffer::View, offset: usize, count: usize, size: usize| {
        let stride = view.stride().unwrap_or(size);
        let end = stride
            .saturating_mul(count.saturating_sub(1))
            .saturating_add(offset)
            .saturating_add(size);
        count > 0
            && stride >= size
            && end <= view.length()
            && view.offset().checked_add(view.length()).is_some()
    };
    (1..=3 * limits::MESH_TRIANGLES).contains(&accessor.count())
        && accessor
            .view()
            .is_none_or(|view| within(view, accessor.offset(), accessor.count(), accessor.size()))
        && accessor.sparse().is_none_or(|sparse| {
            let (indices, values) = (sparse.indices(), sparse.values());
            within(indices.view(), indices.offset(), sparse.count(), indices.index_type().size())
                && within(values.view(), values.offset(), sparse.count(), accessor.size())
        })
}

fn append(
    mesh: &mut Mesh,
    primitive: &Primitive,
    transform: Mat4,
    buffers: &[Vec<u8>],
) -> Result<(), Problem> {
    let is_points = |accessor: Accessor| {
        (accessor.data_type(), accessor.dimensions()) == (DataType::F32, Dimensions::Vec3)
            && fits(&accessor)
    };
    let is_indices = |accessor: Accessor| {
        matches!(accessor.data_type(), DataType::U8 | DataType::U16 | DataType::U32)
            && accessor.dimensions() == Dimensions::Scalar
            && fits(&accessor)
    };
    if !primitive.get(&Semantic::Positions).is_some_and(is_points)
        || !primitive.indices().is_none_or(is_indices)
    {
        return Err(damaged("a primitive's positions or indices have the wrong type or length"));
    }
    let cut_short = || damaged("a buffer is shorter than the mesh needs");
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(Vec::as_slice));
    let positions: Vec<_> = reader.read_positions().ok_or_else(cut_short)?.collect();
    let corners: Vec<u32> = match primitive.indices() {
        Some(_) => reader.read_indices().ok_or_else(cut_short)?.into_u32().collect(),
        None => (0..positions.len() as u32).collect(),
    };

    // Primitives may share one long list of positions, so only those in use are kept.
    let mut kept = vec![None; positions.len()];
    let mut vertex = |corner: usize| {
        let index = corners[corner] as usize;
        let slot =
            kept.get_mut(index).ok_or_else(|| damaged("an index is past the last vertex"))?;
        let position = transform.transform_point3(Vec3::from(positions[index]));
        if !position.abs().cmple(Vec3::splat(limits::COORDINATE_M as f32)).all() {
            return Err(Problem::error(
                "a vertex is not a number, or is past the limit of 10,000 km",
                "check the model's scale",
            ));
        }
        Ok(*slot.get_or_insert_with(|| {
            mesh.vertices.push(position);
            mesh.vertices.len() as u32 - 1
        }))
    };
    let (first, mirrored) = (mesh.triangles.len(), transform.determinant() < 0.0);
    for n in 0..triangle_count(primitive.mode(), corners.len()) {
        let [a, b, c] = match primitive.mode() {
            Mode::TriangleStrip => [n, n + 1 + n % 2, n + 2 - n % 2],
            Mode::TriangleFan => [0, n + 1, n + 2],
            _ => [3 * n, 3 * n + 1, 3 * n + 2],
        };
        let [a, b, c] = [vertex(a)?, vertex(b)?, vertex(c)?];
        mesh.triangles.push(if mirrored { [a, c, b] } else { [a, b, c] });
    }
    let material = primitive.material();
    let material = material.index().map(|_| material.name().unwrap_or_default().to_owned());
    mesh.surfaces.push(MeshSurface { material, triangles: first..mesh.triangles.len() });
    Ok(())
}
