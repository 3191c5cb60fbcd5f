use lodscope_core::Problem;
use lodscope_core::glam::Vec3;
use lodscope_core::mesh::Mesh;
use serde_json::{Value, json};

use super::{make, read_as, refused};

/// The sample mesh, with the values at some JSON pointers changed.
fn load(changes: &[(&str, Value)]) -> Result<Mesh, Problem> {
    let mut file = make::gltf();
    for (pointer, value) in changes {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        file.0.pointer_mut(parent).unwrap()[key] = value.clone();
    }
    read_as("house.glb", make::glb(&file), Mesh::load)
}

fn normals(mesh: &Mesh) -> Vec<Vec3> {
    let corners =
        mesh.triangles.iter().map(|corners| corners.map(|index| mesh.vertices[index as usize]));
    corners.map(|[a, b, c]| (b - a).cross(c - a).normalize()).collect()
}

#[test]
fn each_primitive_is_a_surface_placed_by_its_nodes() {
    let mesh = load(&[]).unwrap();
    let surfaces: Vec<_> =
        mesh.surfaces.iter().map(|s| (s.material.as_deref(), s.triangles.clone())).collect();
    assert_eq!(surfaces, [(Some("wall"), 0..2), (Some("glass"), 2..4)]);
    assert_eq!(
        (mesh.vertices[0], mesh.vertices[3]),
        (Vec3::new(10.0, 0.0, 0.0), Vec3::new(12.0, 3.0, 0.0))
    );
    assert_eq!(normals(&mesh), [Vec3::Z; 4]);
}

#[test]
fn a_mirrored_node_keeps_its_faces_outwards() {
    assert_eq!(normals(&load(&[("/nodes/1/scale", json!([-1, 1, 1]))]).unwrap()), [Vec3::Z; 4]);
}

#[test]
fn looks_do_not_matter() {
    let mesh = load(&[
        ("/extensionsRequired", json!(["KHR_texture_transform"])),
        ("/images", json!([{"uri": "missing.png"}])),
        ("/materials/0/normalTexture", json!({"index": 9})),
    ]);
    assert_eq!(mesh.unwrap().triangles.len(), 4);
}

#[test]
fn a_buffer_beside_the_file_is_read_and_listed() {
    let (mut document, buffer) = make::gltf();
    document["buffers"][0]["uri"] = json!("old%20house.bin");
    read_as("house.gltf", document.to_string(), |path| {
        refused(Mesh::load(path), &["old house.bin"]);
        let beside = path.with_file_name("old house.bin");
        std::fs::write(&beside, &buffer[..50]).unwrap();
        refused(Mesh::load(path), &["shorter"]);
        std::fs::write(&beside, buffer).unwrap();
        let mesh = Mesh::load(path).unwrap();
        assert_eq!((mesh.triangles.len(), mesh.files), (4, vec![path.to_owned(), beside]));
    });
}

#[test]
fn broken_meshes_are_refused_by_cause() {
    for (pointer, value, words) in [
        (
            "/extensionsRequired",
            json!(["KHR_draco_mesh_compression"]),
            "KHR_draco_mesh_compression",
        ),
        ("/accessors/1/count", json!(15_000_003), "limit of 5,000,000 triangles"),
        ("/accessors/1/count", json!(9), "wrong type or length"),
        ("/accessors/0/count", json!(0), "wrong type or length"),
        ("/accessors/0/count", json!(3), "past the last vertex"),
        ("/accessors/0/type", json!("VEC2"), "wrong type or length"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(7), "accessor"),
        ("/nodes/1/children", json!([0]), "twice"),
        ("/nodes/1/scale", json!([1e30, 1, 1]), "10,000 km"),
        ("/scenes/0/nodes", json!([]), "no triangles"),
    ] {
        refused(load(&[(pointer, value)]), &[words]);
    }
}
