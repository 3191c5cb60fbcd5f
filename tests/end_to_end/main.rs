//! Tests of the built program and its window, used as a person would use them.

mod check;
mod sandbox;
mod simulate;
mod terrain;
