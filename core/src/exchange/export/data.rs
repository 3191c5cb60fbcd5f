//! A preset as plain data, with every default filled in.

use super::help_comment;
use crate::Document;
use crate::preset::Preset;
use crate::settings::{show_value, to_value, without_nulls};

/// The preset's tables and keys as JSON. Unset keys are left out.
pub fn to_json(preset: &Preset) -> String {
    format!("{:#}\n", without_nulls(to_value(preset)))
}

/// A complete preset file, with each key's help above it.
pub fn to_toml(preset: &Preset) -> String {
    let tables = Preset::TABLES.iter().map(|table| {
        let mut text =
            if table.name.is_empty() { String::new() } else { format!("[{}]\n", table.name) };
        for key in table.keys {
            let value = preset.get(&table.path(key));
            if !value.is_null() {
                text += &help_comment("#", key.help(), key.unit);
                text += &format!("{} = {}\n", key.name, show_value(&value));
            }
        }
        text
    });
    tables.collect::<Vec<_>>().join("\n")
}
