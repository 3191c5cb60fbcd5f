//! The colour that each view gives a piece.

use lodscope_core::measure::Gauge;
use lodscope_core::plan::Piece;
use lodscope_core::stream::Change;
use lodscope_core::words;
use rustc_hash::FxHashMap;

use crate::Subject;
use crate::palette::{self, Color};

words! {
    /// How the ground is coloured.
    View {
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
    }
}

pub(super) enum Tints<'a> {
    Level,
    Queue(FxHashMap<Piece, Color>),
    Error(Box<Gauge<'a>>),
}

impl<'a> Tints<'a> {
    pub fn new(subject: Subject<'a>, view: View) -> Self {
        match view {
            View::Shaded | View::Lod | View::Wireframe => Self::Level,
            View::Queue => Self::Queue(queue_colors(subject)),
            View::Error => Self::Error(Box::new(subject.frame.gauge(subject.world))),
        }
    }

    pub fn of(&self, piece: Piece, subject: Subject<'_>) -> Color {
        let level = subject.frame.streamer.layout().level(piece);
        let color = match self {
            Self::Level => Some(palette::level(level)),
            Self::Queue(colors) => colors.get(&piece).copied(),
            Self::Error(gauge) => {
                let error = gauge.error_of(piece, subject.frame.eye).filter(|_| level > 0);
                error.map(|(_, error_px)| palette::error(error_px, subject.preset))
            }
        };
        color.unwrap_or(palette::SETTLED)
    }
}

/// Colours for drawn pieces that were just built, or whose ground waits for something.
fn queue_colors(subject: Subject<'_>) -> FxHashMap<Piece, Color> {
    let streamer = &subject.frame.streamer;
    let built = streamer.events().iter().filter(|(_, change)| *change == Change::Created);
    let mut colors: FxHashMap<_, _> = built.map(|&(piece, _)| (piece, palette::BUILT)).collect();
    colors.extend(streamer.remove_queue().into_iter().map(|piece| (piece, palette::REMOVE)));
    let creates = streamer.create_queue();
    let mut merges = FxHashMap::default();
    // Last first, so that the soonest request on a piece's ground gives the colour.
    for (rank, request) in creates.iter().enumerate().rev() {
        let color = palette::rank(rank, creates.len());
        if let (Piece::Chunk { x, z, .. }, Some(lod)) = (request.piece, request.from_lod) {
            colors.insert(Piece::Chunk { x, z, lod }, color);
        }
        colors.extend(request.piece.ancestors().map(|ancestor| (ancestor, color)));
        merges.insert(request.piece, color);
    }
    let merging = |piece: Piece| {
        Some((piece, *piece.ancestors().find_map(|ancestor| merges.get(&ancestor))?))
    };
    colors.extend(streamer.drawn().into_iter().filter_map(merging));
    colors
}
