//! Reads TOML into settings, and finds the line of each problem.

mod bulk;

use std::ops::Range;
use std::path::Path;

use serde_json::Value;
use toml_edit::{Item, TableLike};

use super::{Document, check, join};
use crate::{Checked, Problem, Problems, files};

pub(super) fn parse<T: Document>(text: &str, file: &Path) -> Result<Checked<T>, Problems> {
    files::check_size(file, text.len() as u64, T::BYTE_LIMIT)?;
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    bulk::refuse::<T>(text).map_err(|problem| problem.in_file(file))?;
    let toml =
        toml_edit::Document::parse(text).map_err(|error| syntax(text, &error).in_file(file))?;
    let mut problems = Vec::new();
    let tree = table_tree("", toml.as_table(), &mut problems);
    let (document, found) = check::document::<T>(tree, &files::stem(file));
    problems.truncate(check::MOST_PROBLEMS);
    // A value that is not finite was left out of the tree, so its list looks short.
    let is_new = |problem: &Problem| problems.iter().all(|known| known.key != problem.key);
    let found: Vec<Problem> = found.into_iter().filter(is_new).collect();
    problems.extend(found);
    if toml.as_table().is_empty() {
        let message = format!("the {} sets nothing, so every key has its default", T::NOUN);
        problems.push(Problem::note(message, "if a save was cut short, restore the file"));
    }
    let mut problems: Vec<Problem> =
        problems.into_iter().map(|problem| locate(problem, &toml, file)).collect();
    problems.sort_by_key(|problem| problem.line);
    Checked::unless_errors(document, problems)
}

/// Adds file and line to problems that name only a key of `text`.
#[cfg(feature = "replay")]
pub(crate) fn locate_all(problems: Vec<Problem>, text: &str, file: &Path) -> Vec<Problem> {
    if problems.is_empty() {
        return problems;
    }
    match toml_edit::Document::parse(text) {
        Ok(toml) => problems.into_iter().map(|problem| locate(problem, &toml, file)).collect(),
        Err(_) => problems,
    }
}

fn locate(problem: Problem, toml: &toml_edit::Document<&str>, file: &Path) -> Problem {
    let key = problem.key.as_deref().filter(|_| problem.file.is_none());
    match key.and_then(|key| span_of(toml.as_item(), key)) {
        Some(span) => problem.at_span(toml.raw(), span).in_file(file),
        None => problem.in_file(file),
    }
}

/// The span of the deepest part of `path` that the file spells out.
fn span_of(root: &Item, path: &str) -> Option<Range<usize>> {
    let (mut item, mut span) = (root, None);
    for part in path.split('.') {
        let key = item.as_table_like().and_then(|table| table.key(part));
        let next = item.get(part).or_else(|| item.get(part.parse::<usize>().ok()?));
        let Some(next) = next else { break };
        span = match (key.and_then(toml_edit::Key::span), next.as_value().and_then(|v| v.span())) {
            (Some(key), Some(value)) => Some(key.start..value.end),
            (key, _) => key.or(next.span()).or(span),
        };
        item = next;
    }
    span
}

fn syntax(text: &str, error: &toml_edit::TomlError) -> Problem {
    let problem = Problem::error(format!("bad TOML: {}", error.message().trim()), "")
        .at_span(text, error.span().unwrap_or(0..0));
    let line = problem.excerpt.as_ref().map_or("", |excerpt| &excerpt.text);
    let has_decimal_comma =
        |w: &[u8]| w[0].is_ascii_digit() && w[1] == b',' && w[2].is_ascii_digit();
    let fix = if line.contains(['“', '”', '‘', '’']) {
        "replace the curly quotes with straight ones"
    } else if line.contains('\u{a0}') {
        "replace the no-break space with a plain one"
    } else if text.contains('\r') && !text.contains('\n') {
        "save the file with LF or CRLF line ends, not CR alone"
    } else if line.trim_start().starts_with("```") {
        "remove the ``` lines that came with the pasted text"
    } else if line.trim_start().starts_with("//") || line.trim_start().starts_with(';') {
        "start comments with #"
    } else if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|mark| line.starts_with(mark)) {
        "resolve the merge conflict"
    } else if line.contains('\\') {
        "use / in paths, or put the text in 'single quotes'"
    } else if !line.contains('[') && line.as_bytes().windows(3).any(has_decimal_comma) {
        "write numbers with a decimal point and no commas"
    } else if error.message().contains("duplicate") {
        "keep one of the two"
    } else {
        "write `key = value`, with text in quotes, or `[table]`"
    };
    Problem { fix: fix.into(), ..problem }
}

fn table_tree(path: &str, table: &dyn TableLike, problems: &mut Vec<Problem>) -> Value {
    let entries = table.iter().filter_map(|(name, item)| {
        let path = join(path, name);
        let tree = match item {
            Item::Value(value) => value_tree(&path, value, problems)?,
            Item::Table(table) => table_tree(&path, table, problems),
            Item::ArrayOfTables(rows) => (rows.iter().enumerate())
                .map(|(index, row)| table_tree(&format!("{path}.{index}"), row, problems))
                .collect(),
            Item::None => return None,
        };
        Some((name.to_owned(), tree))
    });
    Value::Object(entries.collect())
}

fn value_tree(path: &str, value: &toml_edit::Value, problems: &mut Vec<Problem>) -> Option<Value> {
    use toml_edit::Value as Toml;
    Some(match value {
        Toml::Float(number) if !number.value().is_finite() => {
            let message = format!("`{path}` is {}, which is not a finite number", number.value());
            problems.push(Problem::error(message, "write an ordinary number").at_key(path));
            return None;
        }
        Toml::Float(number) => (*number.value()).into(),
        Toml::Integer(number) => (*number.value()).into(),
        Toml::Boolean(flag) => (*flag.value()).into(),
        Toml::String(text) => text.value().as_str().into(),
        Toml::Datetime(date) => date.value().to_string().into(),
        Toml::InlineTable(table) => table_tree(path, table, problems),
        Toml::Array(items) => {
            items.iter().map(|item| value_tree(path, item, problems)).collect::<Option<_>>()?
        }
    })
}
