//! The settings among a Godot resource's properties.

use super::{Found, Setting};
use crate::Problem;
use crate::exchange::names::{GODOT_UNSET, Resource};
use crate::exchange::tres::{self, Assignment};
use crate::settings::Value;

pub(super) fn read(text: &str) -> Result<Found, Problem> {
    let known: Vec<_> = Resource::ALL.into_iter().flat_map(Resource::properties).collect();
    let mut found = Found::default();
    for Assignment { name, value, span } in tres::parse(text)?.properties {
        if let Some(property) = known.iter().find(|property| property.name == name) {
            if value.is_object() {
                let message = format!("`{name}` is not {}", property.key.kind);
                return Err(
                    Problem::error(message, "write a plain, finite value").at_span(text, span)
                );
            }
            let is_unset = property.key.optional && value.as_f64() == Some(GODOT_UNSET);
            let value = if is_unset { Value::Null } else { value };
            found.settings.push(Setting { path: property.path.clone(), value, span });
        } else if name == "script" && !found.settings.is_empty() && found.warnings.is_empty() {
            let message = "Godot ignores the settings above `script`, but they were imported";
            let warning = Problem::warning(message, "check that the game is meant to use them");
            found.warnings.push(warning.at_span(text, span));
        } else if !is_built_in(&name) {
            found.unknown.push(name);
        }
    }
    Ok(found)
}

/// Properties that every resource has.
fn is_built_in(name: &str) -> bool {
    matches!(name, "script" | "resource_name" | "resource_local_to_scene" | "__meta__")
        || name.starts_with("metadata/")
}
