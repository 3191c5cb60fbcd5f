use std::path::Path;
use std::sync::Arc;

use lodscope_core::replay::{Course, Progress, Replay};
use lodscope_core::route::{Sample, Track};
use lodscope_core::scene::SceneFile;
use lodscope_core::stream::{Endless, Streamer};
use lodscope_core::world::Loader;

use super::cases::{Case, either_scheme};
use crate::plain::Outcome;
use crate::seeded;

/// Past several checkpoints.
const FRAMES: usize = 400;

#[test]
fn seeking_to_a_frame_equals_playing_to_it() {
    let scene =
        SceneFile::parse("[terrain]\nheight_range = [0, 0]", Path::new("flat.toml")).unwrap();
    let world = Arc::new(Loader::default().load_without_gpu(&scene).unwrap());
    seeded(40, either_scheme(), |case: Case| {
        let route: Vec<_> = case.route().into_iter().cycle().take(FRAMES).collect();
        let mut samples = vec![Sample::default(); FRAMES];
        samples.iter_mut().zip(&route).for_each(|(sample, &at)| sample.at = at);
        let (track, progress) =
            (Track::from_samples("laps", &samples, &world).unwrap(), Progress::default());
        let course = Arc::new(Course::new(world.clone(), track, &progress).unwrap());
        let replay = Replay::run(&case.preset, course, &progress).unwrap();

        let mut played = Streamer::new(&case.preset);
        for (frame, focus) in route.into_iter().enumerate() {
            played.step(focus, &Endless);
            assert_eq!(&replay.streaming.at(frame as u32).totals, played.totals());
            // Checkpoints fall on multiples of 64, so seek to each side of those, and to the end.
            if (frame + 1) % 64 < 3 || frame == FRAMES - 1 {
                let sought = replay.frame(frame as u32).streamer;
                Outcome::of(&sought).assert_is(&Outcome::of(&played), frame);
                assert_eq!((sought.events(), sought.totals()), (played.events(), played.totals()));
            }
        }
    });
}
