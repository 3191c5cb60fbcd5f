//! Reads TOML into settings, and finds the line of each problem.

mod bulk;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use toml_edit::{Item, TableLike};

use super::chain::{self, Chain, Fetch, Layer};
use super::{Document, check, join, to_value, top_keys};
use crate::{Checked, Problem, Problems, files};

pub(super) fn parse<T: Document>(
    text: &str,
    file: &Path,
    fetch: Fetch,
) -> Result<Chain<T>, Problems> {
    let (toml, mut tree, mut problems) = tree_of::<T>(text, file)?;
    let mut own = Layer { path: file.to_owned(), text: text.to_owned(), ..Layer::default() };
    if T::EXTENDS && check::newer_version(&tree).is_none() {
        (own.extends, own.keys) = (parent_named(&tree), tree.clone());
    }
    let (parents, above) = match chain::climb::<T>(&own, fetch) {
        Ok(climbed) => climbed,
        Err(Problems(above)) => {
            // Without every parent, only the file's own keys can be judged, each alone.
            add_new(&mut problems, check::ranges(T::TABLES, &top_keys::<T>(), &mut tree));
            let own = problems.into_iter().map(|problem| locate(problem, &toml, file));
            return Err(Problems(above.into_iter().chain(own).collect()));
        }
    };
    let mut given = Value::Object(serde_json::Map::new());
    parents.iter().for_each(|parent| chain::inherit(&mut given, &parent.keys));
    chain::inherit(&mut tree, &given);
    let (value, found) = check::document::<T>(tree, &files::stem(file));
    add_new(&mut problems, found);
    let inherited = match parents.is_empty() {
        true => Value::Null,
        false => to_value(&check::document::<T>(given, "").0),
    };
    let chain = Chain { own, parents, value: Arc::new(value), warnings: Vec::new(), inherited };
    let place = |problem: Problem| {
        // A value that is not finite is in the text, and not among the file's keys.
        let is_own = |key: &str| {
            key.split('.').take(2).try_fold(toml.as_item(), |at, name| at.get(name)).is_some()
        };
        match problem.key.as_deref() {
            Some(key) if !is_own(key) && chain.parent_setting(key).is_some() => {
                chain.locate(problem)
            }
            _ => locate(problem, &toml, file),
        }
    };
    let mut problems: Vec<Problem> = problems.into_iter().map(place).chain(above).collect();
    problems.sort_by_key(|it| (it.file.clone().filter(|it| it != file), it.line));
    Ok(Chain { warnings: Checked::unless_errors((), problems)?.warnings, ..chain })
}

/// A file that is extended, with the problems that its keys have each alone.
pub(super) fn parent<T: Document>(
    text: String,
    path: PathBuf,
) -> Result<(Layer, Vec<Problem>), Problems> {
    let (toml, mut keys, mut problems) = tree_of::<T>(&text, &path)?;
    if let Some(problem) = check::newer_version(&keys) {
        return Err(locate(problem, &toml, &path).into());
    }
    add_new(&mut problems, check::ranges(T::TABLES, &top_keys::<T>(), &mut keys));
    let problems = problems.into_iter().map(|problem| locate(problem, &toml, &path)).collect();
    let extends = parent_named(&keys);
    if let Value::Object(keys) = &mut keys {
        keys.retain(|key, _| !matches!(key.as_str(), "extends" | "name"));
    }
    Ok((Layer { path, text, extends, keys }, problems))
}

fn parent_named(tree: &Value) -> Option<String> {
    tree["extends"].as_str().map(str::to_owned)
}

/// The TOML in a file, its values, and what is wrong with those before they meet their keys.
fn tree_of<'a, T: Document>(
    text: &'a str,
    file: &Path,
) -> Result<(toml_edit::Document<&'a str>, Value, Vec<Problem>), Problem> {
    files::check_size(file, text.len() as u64, T::BYTE_LIMIT)?;
    let text = without_mark(text);
    bulk::refuse::<T>(text).map_err(|problem| problem.in_file(file))?;
    let toml =
        toml_edit::Document::parse(text).map_err(|error| syntax(text, &error).in_file(file))?;
    let mut problems = Vec::new();
    let tree = table_tree("", toml.as_table(), &mut problems);
    problems.truncate(check::MOST_PROBLEMS);
    if toml.as_table().is_empty() {
        let message = format!("the {} sets nothing, so every key has its default", T::NOUN);
        problems.push(Problem::note(message, "if a save was cut short, restore the file"));
    }
    Ok((toml, tree, problems))
}

fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// A value that is not finite was left out of the tree, so its list looks short.
fn add_new(problems: &mut Vec<Problem>, mut found: Vec<Problem>) {
    found.retain(|problem| problems.iter().all(|known| known.key != problem.key));
    problems.extend(found);
}

/// Adds file and line to problems that name only a key of `text`.
pub(crate) fn locate_all(problems: Vec<Problem>, text: &str, file: &Path) -> Vec<Problem> {
    if problems.is_empty() {
        return problems;
    }
    match toml_edit::Document::parse(without_mark(text)) {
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
