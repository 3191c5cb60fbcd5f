//! Presets as games read them. [`plan_export`] says what an export would write; the caller writes it.

use std::path::Path;

pub use crate::exchange::export::*;
use crate::preset::Preset;
use crate::words;

words! {
    /// What an export is written as. This list cannot grow; [`ExportFormat`] has every format.
    Format {
        /// Resources and their scripts for Godot 4.
        Godot4 = "godot4",
        /// Resources and their scripts for Godot 3.
        Godot3 = "godot3",
        /// An ES module.
        Typescript = "typescript",
        /// The preset's tables and keys, with every default filled in.
        Json = "json",
        /// The same as a preset file, with each key's help.
        Toml = "toml",
    }
}

impl Format {
    /// The name that menus show.
    pub fn label(self) -> &'static str {
        ExportFormat::from(self).label()
    }

    /// The usual extension of the destination, or nothing where the destination is a folder.
    pub fn extension(self) -> Option<&'static str> {
        ExportFormat::from(self).extension()
    }

    /// Whether the destination is a folder. These are the formats that have scripts.
    pub fn is_folder(self) -> bool {
        ExportFormat::from(self).is_folder()
    }

    /// Whether [`Options::runtime`] adds anything.
    pub fn has_runtime(self) -> bool {
        ExportFormat::from(self).has_runtime()
    }
}

impl From<Format> for ExportFormat {
    fn from(format: Format) -> Self {
        match format {
            Format::Godot4 => Self::Godot4,
            Format::Godot3 => Self::Godot3,
            Format::Typescript => Self::Typescript,
            Format::Json => Self::Json,
            Format::Toml => Self::Toml,
        }
    }
}

/// [`plan_export`], for a [`Format`].
pub fn plan(preset: &Preset, format: Format, destination: &Path, options: &Options) -> Plan {
    plan_export(preset, format.into(), destination, options)
}
