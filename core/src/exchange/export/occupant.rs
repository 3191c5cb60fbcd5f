//! Whose export is at a destination already.

use std::path::Path;

use super::saved::Saved;
use super::{ExportFormat, existing_text};
use crate::Document;
use crate::exchange::names::Resource;
use crate::preset::Preset;
use crate::settings::Value;

/// The name of the preset that was exported to `destination`, if it holds an export that has one.
pub fn exported_name(format: ExportFormat, destination: &Path) -> Option<String> {
    // C# and TypeScript spell it as JSON does.
    let on_line = |start: &str| {
        let text = existing_text(destination)?;
        let rest = text.lines().find_map(|line| line.trim_start().strip_prefix(start))?;
        serde_json::Deserializer::from_str(rest).into_iter::<Value>().next()?.ok()
    };
    let name = match format {
        ExportFormat::Godot4 | ExportFormat::Godot3 => {
            let property = Resource::Terrain.properties().find(|it| it.path == "name")?;
            let saved = Saved::read(&destination.join(Resource::Terrain.file_name("tres")))?;
            saved.value(property.name)?.clone()
        }
        ExportFormat::Typescript => on_line("\"name\": ")?,
        ExportFormat::Csharp => on_line("public string Name = ")?,
        ExportFormat::Json => {
            let values: Value = existing_text(destination)?.parse().ok()?;
            values.get("scheme").and(values.get("name"))?.clone()
        }
        ExportFormat::Toml => {
            Preset::parse(&existing_text(destination)?, destination).ok()?.value.name.into()
        }
    };
    name.as_str().map(str::to_owned)
}
