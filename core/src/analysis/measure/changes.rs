//! The meshes that came and went in a frame.

use std::sync::Arc;

use crate::base::geometry::Aabb;
use crate::streaming::{Mesh, PieceId};
use crate::world::mesh_errors::Vertices;

/// A mesh that stands for its ground, or an underlay.
#[derive(Clone, Debug)]
pub(super) struct Shown {
    pub mesh: Mesh,
    pub vertices: Arc<Vertices>,
    pub bounds: Aabb,
}

/// What came and went in one frame.
#[derive(Debug, Default)]
pub(super) struct Changes {
    pub came: Vec<Shown>,
    pub gone: Vec<Shown>,
}

impl Changes {
    pub fn clear(&mut self) {
        self.came.clear();
        self.gone.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.came.is_empty() && self.gone.is_empty()
    }

    pub fn add(&mut self, shown: &Shown) {
        self.came.push(shown.clone());
    }

    pub fn remove(&mut self, shown: Shown) {
        self.gone.push(shown);
    }

    /// Leaves out what came and went within the frame, and sorts the rest.
    pub fn settle(&mut self) {
        [&mut self.came, &mut self.gone]
            .into_iter()
            .for_each(|list| list.sort_unstable_by_key(|it| it.mesh.id));
        let (mut next, mut both) = (0, Vec::new());
        self.came.retain(|came| {
            next += self.gone[next..].partition_point(|gone| gone.mesh.id < came.mesh.id);
            let went = self.gone.get(next).is_some_and(|gone| gone.mesh.id == came.mesh.id);
            both.extend(went.then_some(next));
            next += usize::from(went);
            !went
        });
        let mut index = 0..;
        self.gone.retain(|_| index.next().is_some_and(|at| both.binary_search(&at).is_err()));
    }

    pub fn has_come(&self, id: PieceId) -> bool {
        self.came.binary_search_by_key(&id, |it| it.mesh.id).is_ok()
    }
}
