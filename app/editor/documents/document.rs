//! A preset or scene that is open: what its file holds, what it was edited to, and how those meet.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use lodscope_core::{Document, Problem, Problems, files};
use serde::{Deserialize, Serialize};

use crate::save::{byte_order_mark, write_atomic};

/// Valid text, and the settings in it.
#[derive(Clone)]
struct Version<T> {
    text: String,
    value: Arc<T>,
}

/// An open preset or scene. Its value is always free of errors.
#[derive(Clone)]
pub struct Open<T> {
    /// Its file. One that has none yet still has a name, and a folder for the files that it names.
    path: PathBuf,
    has_file: bool,
    saved: Version<T>,
    value: Arc<T>,
    is_edited: bool,
    warnings: Vec<Problem>,
    /// Why the file cannot be loaded as it is now.
    broken: Vec<Problem>,
    /// What the file changed to while there were unsaved edits.
    conflict: Option<Version<T>>,
}

/// Enough to open a document again, with its edits, even if its file is gone.
#[derive(Serialize, Deserialize)]
pub struct Draft<T> {
    path: PathBuf,
    has_file: bool,
    text: String,
    value: T,
}

impl<T: Document> Open<T> {
    pub fn load(path: &Path) -> Result<Self, Problems> {
        let text = files::read_text(path, T::BYTE_LIMIT)?;
        Ok(Self { has_file: true, ..Self::without_file(text, &absolute(path))? })
    }

    /// Text that is built in or was made here. Saving it asks where.
    pub fn without_file(text: String, path: &Path) -> Result<Self, Problems> {
        let checked = T::parse(&text, path)?;
        let value = Arc::new(checked.value);
        Ok(Self {
            path: path.to_owned(),
            has_file: false,
            saved: Version { text, value: value.clone() },
            value,
            is_edited: false,
            warnings: checked.warnings,
            broken: Vec::new(),
            conflict: None,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn file(&self) -> Option<&Path> {
        self.has_file.then_some(&self.path)
    }

    pub fn name(&self) -> String {
        file_name(&self.path)
    }

    /// Its name, and whether it is edited.
    pub fn title(&self) -> String {
        self.name() + if self.is_edited { " (edited)" } else { "" }
    }

    pub fn saved_text(&self) -> &str {
        &self.saved.text
    }

    pub fn is_gone(&self) -> bool {
        self.has_file && !self.path.exists()
    }

    pub fn value(&self) -> &Arc<T> {
        &self.value
    }

    pub fn saved(&self) -> &T {
        &self.saved.value
    }

    pub fn is_edited(&self) -> bool {
        self.is_edited
    }

    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    pub fn broken(&self) -> &[Problem] {
        &self.broken
    }

    pub fn has_conflict(&self) -> bool {
        self.conflict.is_some()
    }

    /// Whether saving would destroy something that was written by another program.
    pub fn would_overwrite(&self) -> bool {
        self.has_conflict() || (!self.broken.is_empty() && !self.is_gone())
    }

    /// Takes a value, unless it has errors.
    pub fn set(&mut self, value: Arc<T>) -> Result<(), Problems> {
        if !Arc::ptr_eq(&value, &self.value) {
            let problems = value.problems();
            if problems.iter().any(Problem::is_error) {
                return Err(Problems(problems));
            }
            self.is_edited = value != self.saved.value;
            (self.value, self.warnings) = (value, problems);
        }
        Ok(())
    }

    /// Catches up with the file. Text that was last read or written here changes nothing.
    pub fn reload(&mut self) {
        if !self.has_file {
            return;
        }
        (self.broken, self.conflict) = (Vec::new(), None);
        match self.read_changed() {
            Ok(None) => {}
            Err(problems) => self.broken = problems.0,
            Ok(Some(new)) if new.value == self.saved.value => self.saved.text = new.text,
            Ok(Some(new)) if self.is_edited && new.value != self.value => self.conflict = Some(new),
            Ok(Some(new)) => self.adopt(new),
        }
    }

    fn read_changed(&self) -> Result<Option<Version<T>>, Problems> {
        if self.is_gone() {
            let fix = "put it back, or save to write it again";
            return Err(Problem::error("the file is gone", fix).in_file(&self.path).into());
        }
        let text = files::read_text(&self.path, T::BYTE_LIMIT)?;
        if text == self.saved.text {
            return Ok(None);
        }
        // No keys are valid, but far more often a save that has only begun.
        if text.is_empty() {
            let problem = Problem::error("the file is empty", "save it again");
            return Err(problem.in_file(&self.path).into());
        }
        let value = Arc::new(T::parse(&text, &self.path)?.value);
        Ok(Some(Version { text, value }))
    }

    fn adopt(&mut self, version: Version<T>) {
        self.warnings = version.value.problems();
        (self.value, self.saved, self.is_edited) = (version.value.clone(), version, false);
    }

    /// Settles a conflict. Edits that are kept will be saved into the file's new text.
    pub fn resolve(&mut self, keep_edits: bool) {
        match self.conflict.take() {
            Some(new) if keep_edits => {
                self.is_edited = self.value != new.value;
                self.saved = new;
            }
            Some(new) => self.adopt(new),
            None => {}
        }
    }

    /// This document's comments and layout around `value`, as the text of the file `path`.
    pub fn text_for(&self, value: &T, path: &Path) -> Result<String, Problems> {
        value.rewrite(&self.saved.text, path)
    }

    /// Writes `value` to `path`, which becomes this document's file.
    pub fn save_as(&mut self, path: &Path, value: Arc<T>) -> Result<(), Problems> {
        self.resolve(true);
        let path = absolute(path);
        let text = self.text_for(&value, &path)?;
        let mark = self.file().map_or("", byte_order_mark);
        write_atomic(&path, format!("{mark}{text}"))?;
        (self.path, self.has_file, self.broken) = (path, true, Vec::new());
        self.adopt(Version { text, value });
        Ok(())
    }

    pub fn draft(&self) -> Draft<T> {
        let (path, text) = (self.path.clone(), self.saved.text.clone());
        Draft { path, has_file: self.has_file, text, value: T::clone(&self.value) }
    }

    /// A file that has changed since the draft was made shows up as a conflict.
    pub fn from_draft(draft: Draft<T>) -> Result<Self, Problems> {
        let mut open = Self::without_file(draft.text, &draft.path)?;
        open.has_file = draft.has_file;
        open.set(Arc::new(draft.value))?;
        open.reload();
        Ok(open)
    }
}

/// A path with no `..` in it, so that it can be compared. Links after the last `..` stay links.
pub fn absolute(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let up = path.ancestors().find(|at| at.ends_with(".."));
    let resolved = up.and_then(|up| Some((up.canonicalize().ok()?, path.strip_prefix(up).ok()?)));
    resolved.map_or_else(|| path.clone(), |(start, rest)| start.join(rest).components().collect())
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// A path as people paste it: in quotes, with stray spaces, from `~`, or relative to `folder`.
pub fn typed_path(text: &str, folder: &Path) -> PathBuf {
    let path = Path::new(text.trim().trim_matches(['"', '\'']));
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => absolute(&folder.join(path)),
    }
}
