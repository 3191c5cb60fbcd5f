//! The editor.
//!
//! Files become a `workspace`, which a `worker` turns into runs. Panels see those through
//! [`state::Model`] and answer with actions, which `app` applies.

mod app;
mod banners;
mod command;
mod dialog;
mod document;
mod export_dialog;
mod fields;
mod filing;
mod form;
mod help;
mod history;
mod keys;
mod launch;
mod layout;
mod library;
mod memo;
mod memory;
mod picker;
mod pipeline;
mod policy_panel;
mod prompts;
mod recovery;
mod scene_edit;
mod scene_files;
mod scene_lists;
mod scene_panel;
pub mod state;
mod tabs;
pub mod theme;
mod timeline;
mod top_bar;
mod viewport;
mod watch;
mod worker;
mod workspace;

pub use app::Editor;
pub use launch::{Start, run, wgpu_setup};
