//! Tests of the built program and its window, used as a person would use them.

mod captures;
mod check;
mod display;
mod editor;
mod editor_extends;
mod editor_faults;
mod engines;
mod export;
mod extends;
mod handover;
mod init;
mod json_failures;
mod limits;
mod listen;
mod merging;
mod picture;
mod plots;
mod pop_view;
mod presets;
mod profiler;
mod render;
mod report;
mod routes;
mod sandbox;
#[cfg(unix)]
mod save_faults;
mod simulate;
mod split_rules;
mod sweep;
mod sweep_tab;
mod tabs;
mod terrain;
mod timeline;
mod viewport;
mod window;
