//! Searches over whole numbers, where each trial is costly and can fail.

/// The least number above `from`, up to `most`, that `works`. Larger ones are assumed to work too,
/// but the answer itself is always one that was tried.
pub fn least_above<E>(
    from: u32,
    most: u32,
    works: impl Fn(u32) -> Result<bool, E>,
) -> Result<Option<u32>, E> {
    if from >= most || !works(most)? {
        return Ok(None);
    }
    let (mut fails, mut passes, mut stride) = (from, most, 1);
    while passes - fails > 1 {
        let trial = (fails + stride).min(fails + (passes - fails) / 2);
        *(if works(trial)? { &mut passes } else { &mut fails }) = trial;
        stride = stride.saturating_mul(4).min(most);
    }
    Ok(Some(passes))
}

/// The same, where a number that is far too large may fail again. It climbs in widening strides.
pub fn first_above<E>(
    from: u32,
    most: u32,
    works: impl Fn(u32) -> Result<bool, E>,
) -> Result<Option<u32>, E> {
    let (mut fails, mut stride) = (from, 1);
    while fails < most {
        let trial = (fails + stride).min(most);
        if works(trial)? {
            return least_above(fails, trial, |value| Ok(value == trial || works(value)?));
        }
        (fails, stride) = (trial, 2 * stride);
    }
    Ok(None)
}
