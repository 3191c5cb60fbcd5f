//! Moves the playhead in step with the clock.

use std::time::Duration;

use eframe::egui::Context;

use crate::editor::state::{Run, ViewState};

/// A longer gap is a stall, which should not skip the frames that it covered.
const LONGEST_STEP_S: f64 = 0.5;

#[derive(Default)]
pub struct Playback {
    /// The time of the last advance, and the part of a frame that it left over.
    last: Option<(f64, f64)>,
}

impl Playback {
    /// Loops at the end of the route.
    pub fn advance(&mut self, ctx: &Context, run: Option<&Run>, view: &mut ViewState) {
        let last = self.last.take();
        let Some(run) = run else { return };
        let frames = run.recording.frames() as usize;
        view.playhead = view.playhead.min(frames - 1);
        if !view.playing || frames == 1 {
            return;
        }
        let (now, frames_a_second) =
            (ctx.input(|input| input.time), run.course.track.fps * view.speed);
        let due = last.map_or(0.0, |(then, left_over)| {
            left_over + (now - then).min(LONGEST_STEP_S) * frames_a_second
        });
        view.playhead = (view.playhead + due as usize) % frames;
        self.last = Some((now, due.fract()));
        ctx.request_repaint_after(Duration::from_secs_f64(
            ((1.0 - due.fract()) / frames_a_second).min(LONGEST_STEP_S),
        ));
    }
}
