use std::collections::BTreeSet;

use lodscope_core::plan::{Fader, Hit};
use lodscope_core::preset::OcclusionPolicy;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use crate::seeded;

const FRAME_SECONDS: f64 = 1.0 / 60.0;
const BODIES: [u8; 6] = [0, 1, 2, 3, 4, 5];

fn is_tagged(body: u8) -> bool {
    !body.is_multiple_of(3)
}

/// A policy, and the bodies on the segment in each frame, nearest first.
fn cases() -> impl Strategy<Value = (OcclusionPolicy, Vec<Vec<u8>>)> {
    let policy =
        (select(vec![0.0, 0.25, 0.8]), 1..6u32, 0..4u32, select(vec![0.0, 0.001, 0.05, 0.1, 0.13]))
            .prop_map(|values| {
                let mut policy = OcclusionPolicy::default();
                (
                    policy.fade_alpha,
                    policy.max_occluder_cast_depth,
                    policy.restore_delay_frames,
                    policy.fade_seconds,
                ) = values;
                policy
            });
    let stretches = vec((subsequence(&BODIES, 0..=6).prop_shuffle(), 1..6usize), 1..15);
    (
        policy,
        stretches.prop_map(|stretches| {
            stretches.into_iter().flat_map(|(bodies, frames)| vec![bodies; frames]).collect()
        }),
    )
}

fn update(fader: &mut Fader<u8>, policy: &OcclusionPolicy, on_segment: &[u8]) {
    fader.update(policy, FRAME_SECONDS, |hit| {
        let body = *on_segment.iter().find(|body| !hit.contains(body))?;
        Some(Hit { body, in_group: is_tagged(body) })
    });
}

#[test]
fn bodies_fade_as_the_plain_rules_say() {
    seeded(300, cases(), |(policy, frames)| {
        let (mut fader, mut alphas) = (Fader::default(), [1.0; BODIES.len()]);
        let hits = |frame: usize| {
            &frames[frame][..frames[frame].len().min(policy.max_occluder_cast_depth as usize)]
        };
        for (frame, on_segment) in frames.iter().enumerate() {
            update(&mut fader, &policy, on_segment);
            assert_eq!(fader.hits(), hits(frame));
            let recent = frame.saturating_sub(policy.restore_delay_frames as usize)..=frame;
            let faded: BTreeSet<u8> =
                recent.flat_map(hits).copied().filter(|&body| is_tagged(body)).collect();
            assert_eq!(
                faded,
                fader.fades().iter().filter(|fade| fade.is_faded).map(|fade| fade.body).collect()
            );

            let step = (1.0 - policy.fade_alpha) * FRAME_SECONDS / policy.fade_seconds;
            for (body, alpha) in BODIES.iter().zip(&mut alphas) {
                *alpha = f64::clamp(
                    *alpha + if faded.contains(body) { -step } else { step },
                    policy.fade_alpha,
                    1.0,
                );
                let shown = fader
                    .fades()
                    .iter()
                    .find(|fade| fade.body == *body)
                    .map_or(1.0, |fade| fade.alpha);
                assert!(
                    (shown - *alpha).abs() < 1e-9,
                    "body {body} in frame {frame}: {shown}, not {alpha}"
                );
            }
        }
    });
}

#[test]
fn every_faded_body_is_restored() {
    seeded(300, cases(), |(mut policy, frames)| {
        let mut fader = Fader::default();
        frames.iter().for_each(|on_segment| update(&mut fader, &policy, on_segment));
        let mut switched_off = fader.clone();
        let easing_frames = (policy.fade_seconds / FRAME_SECONDS).ceil().max(1.0) as u32;
        (0..policy.restore_delay_frames + easing_frames)
            .for_each(|_| update(&mut fader, &policy, &[]));
        assert_eq!(fader.fades(), []);
        policy.enabled = false;
        update(&mut switched_off, &policy, &BODIES);
        assert_eq!((switched_off.fades(), switched_off.hits()), (&[][..], &[][..]));
    });
}
