//! The colour that each shading gives a mesh.

use lodscope_core::analysis::measure::Surface;
use lodscope_core::base::rect_index::RectIndex;
use lodscope_core::recording::Snapshot;
use lodscope_core::streaming::{Mesh, PieceId};
use lodscope_core::words;
use rustc_hash::FxHashMap;

use crate::colors::{self, Color};
use crate::{Annotations, SceneFrame};

words! {
    /// How the ground is coloured.
    #[non_exhaustive]
    Shading {
        /// As a game would: baked colour, water and scatter.
        Shaded = "shaded",
        /// By level of detail.
        Lod = "lod",
        /// By how soon the queue will replace it.
        Queue = "queue",
        /// By pixel error from the game's camera.
        Error = "error",
        /// As the edges of its triangles, by level.
        Wireframe = "wireframe",
        /// By how far it jumped on the game's screen, if it lately changed mesh.
        Pop = "pop",
    }
}

pub(super) enum Tints<'a> {
    Level,
    Listed(FxHashMap<PieceId, Color>),
    Error(Box<Surface<'a>>),
}

impl<'a> Tints<'a> {
    pub fn new(frame: SceneFrame<'a>, shading: Shading, annotations: &Annotations) -> Self {
        match shading {
            Shading::Shaded | Shading::Lod | Shading::Wireframe => Self::Level,
            Shading::Queue => Self::Listed(queue_colors(frame.snapshot)),
            Shading::Pop => Self::Listed(annotations.pops.clone()),
            Shading::Error => {
                Self::Error(Box::new(Surface::of_snapshot(frame.snapshot, frame.world)))
            }
        }
    }

    pub fn of(&self, mesh: &Mesh, frame: SceneFrame<'_>) -> Color {
        let (pose, lacks_errors) = (&frame.snapshot.pose, frame.snapshot.lacks_errors);
        let color = match self {
            Self::Level => Some(colors::level(mesh.level)),
            Self::Listed(colors) => colors.get(&mesh.id).copied(),
            Self::Error(surface) => {
                let counts = !lacks_errors && mesh.level > 0 && surface.is_judged(mesh.id, pose);
                let error = surface.error_of(mesh.id, pose.eye).filter(|_| counts);
                error.map(|(_, error_px)| colors::error(error_px, frame.preset))
            }
        };
        color.unwrap_or(colors::SETTLED)
    }
}

/// Colours for drawn pieces that were just built, or whose ground waits for something.
fn queue_colors(snapshot: &Snapshot) -> FxHashMap<PieceId, Color> {
    let built =
        snapshot.served.iter().filter(|it| !it.is_remove).map(|it| (it.mesh.id, colors::BUILT));
    let leaving =
        snapshot.waiting.iter().filter(|it| it.is_remove).map(|it| (it.mesh.id, colors::REMOVE));
    let mut tints: FxHashMap<_, _> = built.chain(leaving).collect();
    let (mut requested, length) = (RectIndex::default(), snapshot.requests().count());
    snapshot
        .requests()
        .enumerate()
        .for_each(|(rank, entry)| requested.insert(entry.mesh.rect, rank));
    for mesh in snapshot.drawn().filter(|mesh| !mesh.is_underlay) {
        let mut soonest = None::<usize>;
        requested
            .overlapping(&mesh.rect, |_, rank| soonest = Some(rank.min(soonest.unwrap_or(rank))));
        tints.extend(soonest.map(|rank| (mesh.id, colors::rank(rank, length))));
    }
    tints
}
