//! Writes changed settings into existing TOML, keeping its comments, order and line ends.

use rustc_hash::FxHashMap;
use serde_json::Value;
use toml_edit::{ArrayOfTables, DocumentMut, Item, TableLike};

use super::{Key, Kind, Table};

/// A value as it is written in a TOML file.
pub fn show_value(value: &Value) -> String {
    if value.is_null() { "unset".into() } else { toml_value(value).to_string() }
}

/// `text` must be valid, and hold the settings `before`.
pub(super) fn rewrite(tables: &[Table], text: &str, before: &Value, after: &Value) -> String {
    if before == after {
        return text.to_owned();
    }
    let mut toml: DocumentMut = text.parse().expect("the text was parsed to give `before`");
    // Comments in a file with no keys would otherwise end up below the new ones.
    let heading = if toml.is_empty() { text.trim_start_matches('\u{feff}').trim_end() } else { "" };
    if !heading.is_empty() {
        toml.set_trailing("");
    }
    edit_keys(toml.as_table_mut(), tables[0].keys, before, after);
    for table in tables[1..].iter().filter(|table| before[table.name] != after[table.name]) {
        let (before, after) = (&before[table.name], &after[table.name]);
        let item = toml.entry(table.name).or_insert_with(toml_edit::table);
        if let (Value::Array(before), Value::Array(after)) = (before, after) {
            let rows = std::mem::take(item).into_array_of_tables().unwrap_or_default();
            *item = Item::ArrayOfTables(edit_rows(&rows, table, before, after));
        } else if let Some(entries) = item.as_table_like_mut() {
            edit_keys(entries, table.keys, before, after);
        }
    }
    let gap = if heading.is_empty() { "" } else { "\n" };
    let edited = format!("{heading}{gap}{toml}");
    if text.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited }
}

fn edit_keys(entries: &mut dyn TableLike, keys: &[Key], before: &Value, after: &Value) {
    for key in keys.iter().filter(|key| before[key.name] != after[key.name]) {
        if after[key.name].is_null() {
            entries.remove(key.name);
            continue;
        }
        let mut value = key_value(&key.kind, &after[key.name]);
        match entries.get_mut(key.name).and_then(Item::as_value_mut) {
            Some(old) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            None => drop(entries.insert(key.name, Item::Value(value))),
        }
    }
}

/// Rows keep their comments when others are added or removed: they match by name, else by place.
fn edit_rows(
    old: &ArrayOfTables,
    table: &Table,
    before: &[Value],
    after: &[Value],
) -> ArrayOfTables {
    let mut unclaimed: FxHashMap<&Value, usize> =
        before.iter().enumerate().map(|(index, row)| (&row["name"], index)).collect();
    let by_name: Vec<_> = after.iter().map(|row| unclaimed.remove(&row["name"])).collect();
    let defaults = table.defaults();
    let rows = after.iter().zip(by_name).enumerate().map(|(index, (row, by_name))| {
        let renamed = || unclaimed.remove(&before.get(index)?["name"]);
        let source = by_name.or_else(renamed).and_then(|at| Some((old.get(at)?, &before[at])));
        let (mut entries, before) = match source {
            Some((entries, before)) => (entries.clone(), before),
            None => (toml_edit::Table::new(), &defaults),
        };
        edit_keys(&mut entries, table.keys, before, row);
        entries
    });
    rows.collect()
}

fn key_value(kind: &Kind, value: &Value) -> toml_edit::Value {
    let (Kind::List(Kind::Row(keys), ..), Value::Array(rows)) = (kind, value) else {
        return toml_value(value);
    };
    let mut list = toml_edit::Array::new();
    for row in rows {
        let mut row = row.as_object().cloned().unwrap_or_default();
        row.retain(|_, value| !value.is_null() && *value != false && *value != 0.0);
        let short = row.get(keys[0].name).filter(|_| row.len() == 1).cloned();
        list.push_formatted(toml_value(&short.unwrap_or(row.into())).decorated("\n    ", ""));
    }
    list.set_trailing_comma(true);
    list.set_trailing("\n");
    list.into()
}

fn toml_value(value: &Value) -> toml_edit::Value {
    match value {
        Value::Null => f64::NAN.into(),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => whole.into(),
            None => number.as_f64().unwrap_or(f64::NAN).into(),
        },
        Value::String(text) => text.into(),
        Value::Array(items) => items.iter().map(toml_value).collect(),
        Value::Object(entries) => {
            entries.iter().map(|(key, item)| (key, toml_value(item))).collect()
        }
    }
}
