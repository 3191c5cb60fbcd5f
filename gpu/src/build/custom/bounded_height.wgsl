// Turns of the user's loops in the call at hand. Once they are spent they stay so, which ends the
// rest of the invocation at once.
var<private> ls_turns: u32;

fn ls_is_spent() -> bool {
    ls_turns += 1u;
    return ls_turns > LS_MOST_TURNS;
}

fn ls_renew_turns() {
    ls_turns = select(0u, ls_turns, ls_turns > LS_MOST_TURNS);
}

fn surface_height(xz: vec2f) -> f32 {
    ls_renew_turns();
    let height = ls_own_height(xz);
    return select(height, LS_SPENT_HEIGHT, ls_turns > LS_MOST_TURNS);
}
