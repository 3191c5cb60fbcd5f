//! Rays against the triangles of a mesh.

use std::sync::Arc;

use glam::DVec3;
use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};
use parry3d_f64::query::{Ray, RayCast};
use parry3d_f64::shape::Triangle;

use crate::inputs::mesh::Mesh;

#[derive(Debug)]
pub(crate) struct MeshCollider {
    pub mesh: Arc<Mesh>,
    bvh: Bvh,
}

impl MeshCollider {
    pub(crate) fn new(mesh: Mesh) -> Self {
        let boxes = (0..mesh.triangles.len())
            .map(|index| (index, triangle(&mesh, index as u32).local_aabb()));
        Self { bvh: Bvh::from_iter(BvhBuildStrategy::Binned, boxes), mesh: Arc::new(mesh) }
    }

    pub(super) fn bounds(&self) -> Aabb {
        self.bvh.root_aabb()
    }

    /// How far along the ray, up to 1, each crossed triangle lies, and its surface.
    pub(super) fn hits(&self, ray: &Ray) -> impl Iterator<Item = (f64, usize)> {
        self.bvh.leaves(|node| node.cast_ray(ray, 1.0) <= 1.0).filter_map(|index| {
            let along = triangle(&self.mesh, index).cast_local_ray(ray, 1.0, true)?;
            let surface = self
                .mesh
                .surfaces
                .partition_point(|surface| surface.triangles.end <= index as usize);
            Some((along, surface))
        })
    }

    /// A point is inside when it sees only the backs of triangles, so an open mesh has no inside.
    pub(super) fn encloses(&self, point: DVec3) -> bool {
        let sees_a_back = |direction: DVec3| {
            let ray = Ray::new(point, direction);
            let cast = |index, limit| triangle(&self.mesh, index).cast_local_ray(&ray, limit, true);
            let nearest = self.bvh.cast_ray(&ray, f64::MAX, cast);
            nearest.is_some_and(|(index, _)| {
                triangle(&self.mesh, index).scaled_normal().dot(direction) > 0.0
            })
        };
        // Not downwards: buildings are often modelled without a floor.
        [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z, DVec3::Y].into_iter().all(sees_a_back)
    }
}

fn triangle(mesh: &Mesh, index: u32) -> Triangle {
    let [a, b, c] =
        mesh.triangles[index as usize].map(|vertex| mesh.vertices[vertex as usize].as_dvec3());
    Triangle::new(a, b, c)
}
