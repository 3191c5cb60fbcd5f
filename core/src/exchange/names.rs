//! What games call each setting. Export and import both go by this.

use crate::Document;
use crate::preset::{Preset, QuadtreePolicy};
use crate::settings::{Key, Table};

/// Godot's numbers cannot be null, and no optional setting can be negative.
pub(crate) const GODOT_UNSET: f64 = -1.0;

/// The two Godot resources that a preset is split into.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Resource {
    Occlusion,
    Terrain,
}

/// A setting as a property of a Godot resource.
pub(crate) struct Property {
    pub name: &'static str,
    pub path: String,
    pub table: &'static Table,
    pub key: &'static Key,
}

impl Resource {
    pub const ALL: [Self; 2] = [Self::Occlusion, Self::Terrain];

    /// The name of its `.tres` and of its script.
    pub fn file_name(self, extension: &str) -> String {
        match self {
            Self::Occlusion => format!("occlusion_policy.{extension}"),
            Self::Terrain => format!("terrain_lod_policy.{extension}"),
        }
    }

    pub fn properties(self) -> impl Iterator<Item = Property> {
        let is_mine =
            move |table: &&Table| (table.name == "occlusion") == (self == Self::Occlusion);
        Preset::TABLES.iter().filter(is_mine).flat_map(|table| {
            table.keys.iter().map(move |key| {
                let name = match (table.name, key.name) {
                    ("", "version") => "preset_version",
                    ("", "name") => "preset_name",
                    ("rings", "enabled") => "use_chunk_terrain_lods",
                    ("rings", "skirt_drop") => "ring_skirt_drop",
                    ("quadtree", "skirt_drop") => "quadtree_skirt_drop",
                    (_, name) => name,
                };
                Property { name, path: table.path(key), table, key }
            })
        })
    }
}

/// The `[quadtree]` keys that a three.js `QuadTreeConfig` has, with their names there.
pub(crate) fn quad_tree_config() -> impl Iterator<Item = (String, &'static Key)> {
    let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
    // Games build this type themselves, so it never gains a field.
    const FIELDS: [&str; 6] =
        ["min_size", "max_depth", "split_ratio", "unsplit_multiplier", "resolution", "skirt_drop"];
    QuadtreePolicy::KEYS.iter().filter(|key| FIELDS.contains(&key.name)).map(move |key| {
        let mut words = key.name.split('_');
        let first = words.next().unwrap_or_default().to_owned();
        (std::iter::once(first).chain(words.map(capitalised)).collect(), key)
    })
}
