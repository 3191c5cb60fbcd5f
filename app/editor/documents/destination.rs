//! Where a preset is exported to.

use std::path::PathBuf;

use lodscope_core::Problems;
use lodscope_core::export::{self, Format, Options, Plan};
use lodscope_core::preset::Preset;
use serde::{Deserialize, Serialize};

use super::document::{Open, folder_of, typed_path};
use crate::save::{refuse_to_replace_input, write_together};

/// How and where one preset is exported.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Destination {
    pub format: Format,
    /// As typed; relative to the preset.
    pub path: String,
    pub options: Options,
    pub follows_saves: bool,
}

impl Destination {
    pub fn resolved(&self, preset: &Open<Preset>) -> PathBuf {
        let is_blank = self.path.trim().is_empty();
        if is_blank { PathBuf::new() } else { typed_path(&self.path, folder_of(preset.path())) }
    }

    pub fn plan(&self, preset: &Open<Preset>) -> Plan {
        let path = self.resolved(preset);
        let mut plan = export::plan(preset.value(), self.format, &path, &self.options);
        plan.blockers
            .extend(preset.file().and_then(|own| refuse_to_replace_input(own, &path).err()));
        plan
    }

    pub fn write(&self, preset: &Open<Preset>) -> Result<(), Problems> {
        let plan = self.plan(preset);
        if !plan.blockers.is_empty() {
            return Err(Problems(plan.blockers));
        }
        Ok(write_together(plan.outdated().map(|file| (&file.path, &file.text)))?)
    }
}
