//! Refusing TOML that would take seconds and gigabytes to parse, from a look at its tokens.

use rustc_hash::FxHashSet;
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use crate::settings::{Document, Table, check};
use crate::{Problem, limits, units};

pub(super) fn refuse<T: Document>(text: &str) -> Result<(), Problem> {
    const QUICK_TO_PARSE_BYTES: usize = 1 << 19;
    if text.len() <= QUICK_TO_PARSE_BYTES {
        return Ok(());
    }
    if text.bytes().filter(|&byte| byte == b',').count() > limits::LIST_VALUES {
        let message = format!(
            "the file's lists hold more than the limit of {} values",
            units::count(limits::LIST_VALUES)
        );
        return Err(Problem::error(message, "move long routes into CSV files"));
    }
    let count = |table: &Table| {
        let heading = format!("\n[[{}]]", table.name);
        text.matches(&heading).count() + usize::from(text.starts_with(&heading[1..]))
    };
    match T::TABLES.iter().find_map(|table| check::too_many(table, count(table))) {
        Some(problem) => Err(problem),
        None => refuse_too_many_keys::<T>(text),
    }
}

/// Each key costs hundreds of bytes to parse, and each part of a dotted one a whole table.
fn refuse_too_many_keys<T: Document>(text: &str) -> Result<(), Problem> {
    let (mut names, mut entries, mut dots) = (FxHashSet::default(), 0, 0);
    // Where the key that may be at hand starts, and whether it is in a `[heading]`.
    let (mut start, mut is_heading, mut depth) = (None, false, 0usize);
    let mut is_line_start = true;
    for token in Source::new(text).lex() {
        let (kind, at) = (token.kind(), token.span().start());
        let ends_key =
            kind == TokenKind::Equals || is_heading && kind == TokenKind::RightSquareBracket;
        if let Some(key) = start.take_if(|_| ends_key).map(|start| text[start..at].trim_end()) {
            let parts = key.matches('.').count();
            // Only `[[route.points]]` has cause to be written many times over.
            dots += if is_heading { parts.saturating_sub(1) } else { parts };
            entries += 1;
            names.insert(key);
        }
        match kind {
            TokenKind::Whitespace | TokenKind::Comment => continue,
            TokenKind::Newline => (start, is_heading) = (None, false),
            TokenKind::LeftSquareBracket if is_heading || is_line_start && depth == 0 => {
                is_heading = true
            }
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => {
                (start, depth, entries) = (None, depth + 1, entries + 1);
            }
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => {
                depth = depth.saturating_sub(1)
            }
            TokenKind::Comma | TokenKind::Equals => start = None,
            _ => drop(start.get_or_insert(at)),
        }
        is_line_start = kind == TokenKind::Newline;
        let (limit, what) = match () {
            _ if names.len().max(dots) > limits::SCENE_KEY_NAMES => {
                (limits::SCENE_KEY_NAMES, "different or dotted keys")
            }
            _ if entries > limits::SCENE_ENTRIES => {
                (limits::SCENE_ENTRIES, "keys, tables and lists")
            }
            _ => continue,
        };
        let message = format!("the file has more than the limit of {} {what}", units::count(limit));
        let fix = format!("check that it is a {}, and move long routes into CSV files", T::NOUN);
        return Err(Problem::error(message, fix).at_span(text, at..at));
    }
    Ok(())
}
