//! Where a preset is exported to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lodscope_core::base::paths::{file_name, folder_of};
use lodscope_core::export::{self, ExportFormat, Options, Plan, State};
use lodscope_core::preset::Preset;
use lodscope_core::{Problem, Problems};
use serde::{Deserialize, Serialize};

use super::document::{Open, typed_path};
use crate::save::{refuse_to_replace_preset, write_export};

/// How and where one preset is exported.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Destination {
    pub format: ExportFormat,
    /// As typed; relative to the preset.
    pub path: String,
    pub options: Options,
    pub follows_saves: bool,
}

impl Destination {
    pub fn resolved(&self, preset: &Open<Preset>) -> PathBuf {
        self.beside(preset.path())
    }

    /// Where this leads for the preset in that file.
    pub fn beside(&self, preset_file: &Path) -> PathBuf {
        let is_blank = self.path.trim().is_empty();
        if is_blank { PathBuf::new() } else { typed_path(&self.path, folder_of(preset_file)) }
    }

    pub fn plan(&self, preset: &Open<Preset>) -> Plan {
        let path = self.resolved(preset);
        let mut plan = export::plan_export(preset.value(), self.format, &path, &self.options);
        plan.blockers
            .extend(preset.file().and_then(|own| refuse_to_replace_preset(own, &path).err()));
        plan
    }

    /// Says what `plan` would replace, unless that is an export of this same preset. `exports` is
    /// where each preset was last exported.
    pub fn replaced(
        &self,
        preset: &Open<Preset>,
        plan: &Plan,
        exports: &BTreeMap<PathBuf, Self>,
    ) -> Option<Problem> {
        let path = self.resolved(preset);
        plan.files.iter().find(|file| file.state == State::Changed)?;
        let last_here = exports.iter().find(|(file, it)| it.beside(file) == path);
        let what = match (export::exported_name(self.format, &path), last_here) {
            (Some(name), _) if name != preset.value().name => {
                format!("the export of another preset, “{name}”")
            }
            (_, Some((file, _))) if file != preset.path() => {
                format!("the export of another preset, {}", file_name(file))
            }
            (None, None) => "something that is not an export of this preset".to_owned(),
            _ => return None,
        };
        let problem =
            Problem::warning(format!("this holds {what}"), "choose another destination to keep it");
        Some(problem.in_file(&path))
    }

    pub fn write(&self, preset: &Open<Preset>) -> Result<(), Problems> {
        let plan = self.plan(preset);
        if !plan.blockers.is_empty() {
            return Err(Problems(plan.blockers));
        }
        Ok(write_export(&plan)?)
    }
}
