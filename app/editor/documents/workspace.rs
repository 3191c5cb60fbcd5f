//! The open preset and scene. Every edit to them passes through here, so undo lives here too.

use std::path::Path;
use std::sync::Arc;

use lodscope_core::preset::Preset;
use lodscope_core::scene::Scene;
use lodscope_core::{Problem, Problems};

use super::document::Open;
use super::history::History;
use super::recovery::Drafts;
use super::scene_files;
use crate::editor::command::Part;
use crate::editor::state::Merge;

type Snapshot = (Arc<Preset>, Arc<Scene>);

pub struct Workspace {
    pub preset: Open<Preset>,
    pub scene: Open<Scene>,
    /// A route's name or a CSV file; none is the scene's first.
    pub route: Option<String>,
    /// Why the last edit was not made.
    pub refused: Vec<Problem>,
    pub history: History<Snapshot>,
    /// Grows whenever a document's value or file changes.
    pub revision: u64,
}

/// Runs the same code on either document, though their types differ.
macro_rules! on_part {
    ($workspace:expr, $part:expr, $($call:tt)+) => {
        match $part {
            Part::Preset => $workspace.preset.$($call)+,
            Part::Scene => $workspace.scene.$($call)+,
        }
    };
}
pub(crate) use on_part;

impl Workspace {
    pub fn new(preset: Open<Preset>, scene: Open<Scene>, route: Option<String>) -> Self {
        Self { preset, scene, route, refused: Vec::new(), history: History::default(), revision: 0 }
    }

    pub fn open_preset(&mut self, preset: Open<Preset>) {
        self.preset = preset;
        self.forget_history();
    }

    pub fn open_scene(&mut self, scene: Open<Scene>) {
        (self.scene, self.route) = (scene, None);
        self.forget_history();
    }

    fn forget_history(&mut self) {
        (self.history, self.refused) = Default::default();
        self.revision += 1;
    }

    pub fn edit_preset(&mut self, edited: Result<Preset, Problems>, merge: Merge) {
        self.step(merge, |this| this.preset.set(Arc::new(edited?)));
    }

    pub fn edit_scene(&mut self, edited: Result<Scene, Problems>, merge: Merge) {
        self.step(merge, |this| this.scene.set(Arc::new(edited?)));
    }

    /// Catches up with both files, as a step that can be undone. Says whether a value changed.
    pub fn reload(&mut self) -> bool {
        let before = self.snapshot();
        self.preset.reload();
        self.scene.reload();
        self.record(before, None)
    }

    pub fn resolve(&mut self, part: Part, keep_edits: bool) {
        let before = self.snapshot();
        on_part!(self, part, resolve(keep_edits));
        self.record(before, None);
        self.revision += 1;
    }

    pub fn undo(&mut self) {
        let state = self.history.undo(self.snapshot());
        self.restore(state);
    }

    pub fn redo(&mut self) {
        let state = self.history.redo(self.snapshot());
        self.restore(state);
    }

    pub fn save_as(&mut self, part: Part, path: &Path) -> Result<(), Problems> {
        self.history.close_step();
        self.revision += 1;
        match part {
            Part::Preset => self.preset.save_as(path, self.preset.value().clone()),
            Part::Scene => {
                let moved = scene_files::moved(self.scene.value(), self.scene.path(), path);
                let names_changed = moved != *self.scene.value();
                self.scene.save_as(path, moved)?;
                if names_changed {
                    // Earlier states name their files from the old folder.
                    self.forget_history();
                }
                Ok(())
            }
        }
    }

    /// Those of `parts` that have unsaved edits.
    pub fn edited(&self, parts: &[Part]) -> Vec<Part> {
        parts.iter().copied().filter(|&part| on_part!(self, part, is_edited())).collect()
    }

    pub fn names(&self, parts: &[Part]) -> String {
        Vec::from_iter(parts.iter().map(|&part| on_part!(self, part, name()))).join(" and ")
    }

    /// What a crash would lose.
    pub fn drafts(&self) -> Option<Drafts> {
        (self.preset.is_edited() || self.scene.is_edited()).then(|| Drafts {
            preset: self.preset.draft(),
            scene: self.scene.draft(),
            route: self.route.clone(),
            edited: self.names(&self.edited(&[Part::Preset, Part::Scene])),
        })
    }

    pub fn restore_drafts(&mut self, drafts: Drafts) -> Result<(), Problems> {
        (self.preset, self.scene) =
            (Open::from_draft(drafts.preset)?, Open::from_draft(drafts.scene)?);
        self.route = drafts.route;
        self.forget_history();
        Ok(())
    }

    fn step(&mut self, merge: Merge, edit: impl FnOnce(&mut Self) -> Result<(), Problems>) {
        let before = self.snapshot();
        self.refused = edit(self).map_or_else(|problems| problems.0, |()| Vec::new());
        self.refused.retain(Problem::is_error);
        self.record(before, merge);
    }

    fn record(&mut self, before: Snapshot, merge: Merge) -> bool {
        let is_same_scene = Arc::ptr_eq(&before.1, self.scene.value());
        let is_changed =
            before.0 != *self.preset.value() || !(is_same_scene || before.1 == *self.scene.value());
        if is_changed {
            self.follow_route(&before.1);
            self.history.record(before, merge);
            self.revision += 1;
        }
        is_changed
    }

    fn restore(&mut self, state: Option<Snapshot>) {
        let Some((preset, scene)) = state else { return };
        let before = self.scene.value().clone();
        let restored = self.preset.set(preset).and_then(|()| self.scene.set(scene));
        self.refused = restored.map_or_else(|problems| problems.0, |()| Vec::new());
        self.follow_route(&before);
        self.revision += 1;
    }

    /// Keeps the chosen route through a rename, and falls back to the first when it is removed.
    fn follow_route(&mut self, before: &Scene) {
        let now = self.scene.value();
        let place = |scene: &Scene| {
            scene.route.iter().position(|route| Some(&route.name) == self.route.as_ref())
        };
        if let (Some(index), None) = (place(before), place(now)) {
            let renamed = now.route.get(index).filter(|_| now.route.len() == before.route.len());
            self.route = renamed.map(|route| route.name.clone());
        }
    }

    fn snapshot(&self) -> Snapshot {
        (self.preset.value().clone(), self.scene.value().clone())
    }
}
