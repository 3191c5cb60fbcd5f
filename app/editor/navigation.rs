//! Taking the playhead and the camera to something.

use lodscope_core::bodies::Obstacle;
use lodscope_core::report::{Episode, FindingKind};

use super::state::{FlyTo, Selection, Shown, ViewState};

/// Moves the playhead and the camera to an episode, and selects what is at fault.
pub fn visit(kind: FindingKind, episode: &Episode, shown: Shown, view: &mut ViewState) {
    const BODY_VIEW_M: f64 = 25.0;
    const GROUND_VIEW_M: f64 = 150.0;
    jump(view, episode.worst_frame);
    view.selection = match (episode.obstacle, episode.piece) {
        (Some(Obstacle::Body(index)), _) => Some(Selection::Body(index as usize)),
        (_, piece) => piece.map(Selection::Piece),
    };
    let radius_m = match view.selection {
        _ if episode.obstacle.is_some() => BODY_VIEW_M.max(shown.run.world.scene().camera.distance),
        Some(piece) if kind == FindingKind::Crack => frame_selection(piece, shown).radius_m / 2.0,
        Some(piece) => frame_selection(piece, shown).radius_m,
        None => GROUND_VIEW_M,
    };
    view.fly_to = Some(FlyTo { target: episode.place, radius_m });
}

/// Pauses on a frame.
pub fn jump(view: &mut ViewState, frame: u32) {
    (view.playhead, view.playing) = (frame as usize, false);
}

/// The view that a selection fills.
pub fn frame_selection(selection: Selection, shown: Shown) -> FlyTo {
    let world = &shown.run.world;
    match selection {
        Selection::Piece(piece) => {
            let square = shown.frame.streamer.layout().square(piece);
            FlyTo { target: world.terrain.ground_at(square.centre()), radius_m: square.size }
        }
        Selection::Body(index) => {
            let [min, max] = world.bodies.placed()[index].bounds();
            FlyTo { target: min.midpoint(max), radius_m: min.distance(max).max(10.0) }
        }
    }
}
