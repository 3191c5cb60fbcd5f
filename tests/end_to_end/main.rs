//! Tests of the built program and its window, used as a person would use them.

mod captures;
mod check;
mod editor;
mod editor_faults;
mod engines;
mod export;
mod init;
mod limits;
mod listen;
mod presets;
mod profiler;
mod render;
mod sandbox;
#[cfg(unix)]
mod save_faults;
mod simulate;
mod split_rules;
mod tabs;
mod terrain;
mod timeline;
mod viewport;
mod window;
