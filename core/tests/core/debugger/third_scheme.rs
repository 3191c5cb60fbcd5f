//! A scheme that the crate has never heard of: strips of road, fine near the focus and coarse beyond.

use std::collections::BTreeSet;

use lodscope_core::base::geometry::Rect;
use lodscope_core::glam::DVec2;
use lodscope_core::recording::Recording;
use lodscope_core::report::FindingKind;
use lodscope_core::streaming::scheme::{Level, Profile};
use lodscope_core::streaming::{
    Demand, Drawn, Family, Ground, LodScheme, Mesh, Op, PieceId, Scheduler, Spelling, View,
};

use super::*;

const STRIPS: Family = Family { letter: b'r', spelling: Spelling::LevelFirst };
/// The road runs along Z.
const STRIP_M: DVec2 = DVec2::new(32.0, 10.0);
const RESOLUTIONS: [u32; 2] = [9, 3];

#[derive(Clone, Debug, Default)]
struct Road {
    wanted: BTreeSet<PieceId>,
    resident: BTreeSet<PieceId>,
}

impl LodScheme for Road {
    fn under(&self, _: &Preset) -> Box<dyn LodScheme> {
        Box::new(Self::default())
    }

    fn profile(&self) -> Profile {
        let levels = ["Near", "Far"].map(|label| Level { size_m: STRIP_M.x, label: label.into() });
        Profile { levels: levels.into(), resolution: RESOLUTIONS[0], ..Profile::default() }
    }

    fn describe(&self, piece: PieceId) -> Option<Mesh> {
        let min = DVec2::new(-0.5, piece.z.into()) * STRIP_M;
        let resolution = *RESOLUTIONS.get(usize::from(piece.level))?;
        Some(Mesh::new(piece, Rect { min, size: STRIP_M }, resolution, 0.0, piece.level.into()))
    }

    fn select(&mut self, view: &View, _: &dyn Ground, scheduler: &mut Scheduler) -> bool {
        let middle = (view.focus.y / STRIP_M.y).floor() as i32;
        let strip = |away: i32| STRIPS.id((away.abs() > 1).into(), 0, middle + away);
        let before = std::mem::replace(&mut self.wanted, (-3..=3).map(strip).collect());
        scheduler.cancel_unless(|piece| self.wanted.contains(&piece));
        let passed = self.resident.extract_if(.., |piece| (piece.z - middle).abs() > 3);
        passed.for_each(|piece| scheduler.release(piece));
        for &piece in self.wanted.difference(&before).filter(|it| !self.resident.contains(it)) {
            let anchor = self.describe(piece).unwrap().rect.centre();
            let replaces = self.resident.iter().copied().find(|other| other.z == piece.z);
            scheduler.request(Demand { replaces, ..Demand::new(piece, anchor) });
        }
        self.wanted != before
    }

    fn place(&mut self, piece: PieceId, scheduler: &mut Scheduler) {
        self.resident.retain(|other| other.z != piece.z);
        self.resident.insert(piece);
        scheduler.note(piece, Op::SHOW);
    }

    fn wanted(&self) -> Vec<PieceId> {
        self.wanted.iter().copied().collect()
    }

    fn resident(&self) -> Vec<(PieceId, Drawn)> {
        self.resident.iter().map(|&piece| (piece, Drawn::Yes)).collect()
    }
}

/// Stands for 20 frames, then for 20 more a long way down the road, in the trough `y = x² / 64`.
fn drive(preset: &Preset) -> Recording {
    let route = format!("x,z\n{}{}", "0,-75\n".repeat(20), "0,65\n".repeat(20));
    let course = Stage::new("").shaped(|x, _| x * x / 64.0).recorded(&route).course(preset);
    Recording::simulate_scheme(Box::new(Road::default()), preset, course, &Progress::default())
        .unwrap()
}

#[test]
fn it_is_streamed_and_measured_like_any_other() {
    let recording = drive(&preset("queue.ops_per_frame = 2"));
    let served = recording.snapshot(0).served;
    assert_eq!(
        Vec::from_iter(served.iter().map(|it| it.mesh.id.to_string())),
        ["r/0/0/-8", "r/0/0/-9"]
    );
    let after_the_jump = recording.snapshot(20);
    assert_eq!((after_the_jump.drawn().count(), after_the_jump.requests().count()), (2, 5));
    assert_near(after_the_jump.holes.iter().map(Rect::area).sum(), 5.0 * 320.0);

    let summary =
        Report::of(&recording, &Quality::of(&recording, &Progress::default()).unwrap()).summary;
    assert_eq!((summary.warmup_frames, summary.hole_frames, summary.builds), (4, 3, 7));
    assert_eq!((summary.peak_slots, summary.peak_triangles), (7, 3 * 128 + 4 * 8));
    assert_near(summary.max_seam_gap, 16.0 * 16.0 / 256.0);
}

#[test]
fn it_gets_workers_and_cures_for_nothing() {
    let slow = preset("queue.ops_per_frame = 9\nbuild = { workers = 1, latency_ms = 16 }");
    assert_eq!(drive(&slow).history.log.builds().len(), 14);

    let scarce = drive(&preset("queue.ops_per_frame = 2"));
    let report = Report::with_cures(&scarce, &Progress::default()).unwrap();
    let hole = report.findings.into_iter().find(|it| it.kind == FindingKind::Hole).unwrap();
    let cure = hole.cure.unwrap();
    assert_eq!((&*cure.key, cure.value), ("queue.ops_per_frame", 7.into()));
}
