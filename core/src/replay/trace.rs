//! A replay as JSON Lines, a frame a line.

use std::io::{self, Write};

use serde::Serialize;

use super::{Progress, Replay};
use crate::measure::Gauge;
use crate::plan::Piece;
use crate::stream::{Change, Streamer};

#[derive(Serialize)]
struct Line<'a> {
    frame: u32,
    focus: [f64; 3],
    eye: [f64; 3],
    wanted: Vec<Piece>,
    resident: Vec<Piece>,
    created: Vec<Piece>,
    removed: Vec<Piece>,
    create_queue: Vec<Piece>,
    remove_queue: Vec<Piece>,
    tiles: Vec<Piece>,
    hits: Vec<&'a str>,
    faded: Vec<&'a str>,
    hidden: bool,
    triangles: u64,
    slots_used: u32,
    visible_pieces: usize,
    hole_area: f64,
    late_area: f64,
    seam_gap: f64,
    pixel_error: f64,
}

impl Replay {
    /// Writes every frame as a line of JSON. If cancelled, it stops after a whole line.
    pub fn write_trace(&self, out: &mut dyn Write, progress: &Progress) -> io::Result<()> {
        let (world, track) = (self.world(), &self.course.track);
        let mut streamer = Streamer::new(&self.preset);
        let (mut gauge, mut text) = (Gauge::new(world, &streamer), Vec::new());
        progress.begin("Writing the trace", self.sights.len());
        for (frame, sight) in
            (0..).zip(&self.sights).take_while(|&(frame, _)| progress.reach(frame).is_ok())
        {
            self.course.step(&mut streamer, frame);
            gauge.follow(&streamer);
            let (focus, eye) = (track.focus[frame as usize], track.eye[frame as usize]);
            let (totals, reading) = (streamer.totals(), gauge.read(eye));
            let pieces = |wanted: Change| {
                let events = streamer.events().iter();
                events
                    .filter(|(piece, change)| *change == wanted && !piece.is_tile())
                    .map(|(piece, _)| *piece)
                    .collect()
            };
            let line = Line {
                frame,
                focus: focus.to_array(),
                eye: eye.to_array(),
                wanted: streamer.wanted(),
                resident: streamer.resident(),
                created: pieces(Change::Created),
                removed: pieces(Change::Released),
                create_queue: streamer.create_queue().iter().map(|request| request.piece).collect(),
                remove_queue: streamer.remove_queue(),
                tiles: streamer.built_tiles(),
                hits: sight.hits.iter().map(|&hit| world.name_of(hit)).collect(),
                faded: sight.faded().map(|body| world.name_of(body)).collect(),
                hidden: sight.is_hidden(),
                triangles: totals.triangles,
                slots_used: totals.slots_used,
                visible_pieces: gauge.visible_pieces(eye, focus),
                hole_area: totals.hole_area,
                late_area: totals.late_area,
                seam_gap: reading.seam_gap_m,
                pixel_error: reading.pixel_error,
            };
            text.clear();
            serde_json::to_writer(&mut text, &line)?;
            text.push(b'\n');
            out.write_all(&text)?;
        }
        Ok(())
    }
}
