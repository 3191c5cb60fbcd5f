//! Limits that keep a custom surface from overflowing a compiler's stack or a GPU's, or from
//! running for ever.

use lodscope_core::{Problem, limits, units};
use wgpu::naga;

use super::point_at;

/// The height of ground whose loops ran out of turns. No real height is this low.
pub(super) const SPENT_HEIGHT: f32 = -262_144.0;
/// The colour of such ground.
pub(super) const SPENT_COLOR: [u8; 3] = [253, 2, 249];

/// Each word and mark of WGSL outside its comments, with the byte at which it starts.
fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (mut at, mut open_comments) = (0, 0);
    std::iter::from_fn(move || {
        loop {
            let (start, rest) = (at, &text[at..]);
            let first = rest.chars().next()?;
            if rest.starts_with("/*") {
                (at, open_comments) = (at + 2, open_comments + 1);
            } else if open_comments > 0 && rest.starts_with("*/") {
                (at, open_comments) = (at + 2, open_comments - 1);
            } else if open_comments > 0 || first.is_whitespace() {
                at += first.len_utf8();
            } else if rest.starts_with("//") {
                at += rest.find(['\n', '\r']).unwrap_or(rest.len());
            } else {
                at += rest
                    .find(|letter| !is_word(letter))
                    .unwrap_or(rest.len())
                    .max(first.len_utf8());
                return Some((start, &text[start..at]));
            }
        }
    })
}

/// Compilers recurse once for each operator in a chain, so this must come before parsing.
pub(super) fn refuse_long_expressions(text: &str) -> Result<(), Problem> {
    // The longest chain among the items of each open bracket, and the chain at hand.
    let (mut open, mut longest, mut chain) = (Vec::new(), 0, 0);
    for (at, token) in tokens(text) {
        match token {
            "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<" | ">" | "!" | "~" => chain += 1,
            "(" | "[" => open.push((std::mem::take(&mut longest), std::mem::take(&mut chain))),
            "," => longest = longest.max(std::mem::take(&mut chain)),
            ")" | "]" => {
                let inner = longest.max(chain);
                (longest, chain) = open.pop().unwrap_or_default();
                chain += inner;
            }
            ";" | "{" | "}" => (longest, chain) = (0, 0),
            _ => {}
        }
        if chain > limits::SHADER_OPERATORS {
            let limit = units::count(limits::SHADER_OPERATORS);
            let message =
                format!("an expression of the surface is past the limit of {limit} operators");
            return Err(
                Problem::error(message, "sum its terms in a loop").at_span(text, at..at + 1)
            );
        }
    }
    Ok(())
}

pub(super) fn refuse_large(module: &naga::Module, text: &str) -> Result<(), Problem> {
    let too_large = |span| {
        let limit = units::bytes(limits::SHADER_VARIABLE_BYTES);
        let message = format!("the surface's arrays and variables are past the limit of {limit}");
        point_at(Problem::error(message, "compute values where they are used"), text, [span])
    };
    let bytes =
        |ty: naga::Handle<naga::Type>| u64::from(module.types[ty].inner.size(module.to_ctx()));
    let globals = module
        .global_variables
        .iter()
        .map(|(at, it)| (it.ty, module.global_variables.get_span(at)));
    let locals = module.functions.iter().flat_map(|(_, function)| {
        let variables = &function.local_variables;
        variables.iter().map(|(at, it)| (it.ty, variables.get_span(at)))
    });
    let mut total = 0;
    for (ty, span) in globals.chain(locals) {
        total += bytes(ty);
        if total > limits::SHADER_VARIABLE_BYTES {
            return Err(too_large(span));
        }
    }
    if let Some((ty, _)) =
        module.types.iter().find(|&(ty, _)| bytes(ty) > limits::SHADER_VARIABLE_BYTES)
    {
        return Err(too_large(module.types.get_span(ty)));
    }
    // Drivers inline every call. A function comes after those that it calls.
    let mut sizes = Vec::new();
    for (handle, function) in module.functions.iter() {
        sizes.push(function.expressions.len() as u64 + called(&function.body, &sizes));
        if sizes[handle.index()] > limits::SHADER_EXPRESSIONS {
            let (name, limit) =
                (function.name.as_deref().unwrap_or(""), units::count(limits::SHADER_EXPRESSIONS));
            let message = format!(
                "the surface's `{name}`, with all that it calls, is past the limit of {limit} expressions"
            );
            let problem = Problem::error(message, "repeat work in loops, not in copies or calls");
            return Err(point_at(problem, text, [module.functions.get_span(handle)]));
        }
    }
    Ok(())
}

/// The total size of the functions that a block calls.
fn called(block: &naga::Block, sizes: &[u64]) -> u64 {
    use naga::Statement;
    let within = |block| called(block, sizes);
    let of_statement = |statement| match statement {
        &Statement::Call { function, .. } => sizes.get(function.index()).copied().unwrap_or(0),
        Statement::Block(block) => within(block),
        Statement::If { accept, reject, .. } => within(accept) + within(reject),
        Statement::Loop { body, continuing, .. } => within(body) + within(continuing),
        Statement::Switch { cases, .. } => cases.iter().map(|case| within(&case.body)).sum(),
        _ => 0,
    };
    block.iter().map(of_statement).sum()
}

/// A sound surface with loops that all stop once they have turned too often for one height or
/// colour, which is then [`SPENT_HEIGHT`] or [`SPENT_COLOR`].
pub(super) fn with_bounded_loops(text: &str, has_color: bool) -> String {
    let is_loop = |token| matches!(token, "loop" | "for" | "while");
    if !tokens(text).any(|(_, token)| is_loop(token)) {
        return text.to_owned();
    }
    let (mut bounded, mut awaits_body) = (String::new(), false);
    let mut copied = 0;
    for (at, token) in tokens(text) {
        awaits_body |= is_loop(token);
        let replacement = match token {
            "{" if std::mem::take(&mut awaits_body) => "{ if ls_is_spent() { break; } ",
            "surface_height" => "ls_own_height",
            "surface_color" => "ls_own_color",
            _ => continue,
        };
        bounded.extend([&text[copied..at], replacement]);
        copied = at + token.len();
    }
    let [red, green, blue] = SPENT_COLOR;
    let constants = format!(
        "const LS_MOST_TURNS = {}u; const LS_SPENT_HEIGHT = {SPENT_HEIGHT:?};
        const LS_SPENT_COLOR = vec3f({red}, {green}, {blue}) / 255.0;",
        limits::SHADER_LOOP_TURNS
    );
    let color = if has_color { include_str!("bounded_color.wgsl") } else { "" };
    [&(bounded + &text[copied..]), &constants, include_str!("bounded_height.wgsl"), color]
        .join("\n")
}

pub(super) fn spent_problem(x: f64, z: f64) -> Problem {
    let limit = units::count(limits::SHADER_LOOP_TURNS);
    Problem::error(
        format!(
            "the surface's loops pass the limit of {limit} turns at ({x}, {z}), so one may never end"
        ),
        "give each loop a small, fixed count, and check any that waits on `params`",
    )
}
