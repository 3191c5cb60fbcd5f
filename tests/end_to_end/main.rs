//! Tests of the built program and its window, used as a person would use them.

mod check;
mod editor;
mod editor_faults;
mod sandbox;
mod simulate;
mod terrain;
mod window;
