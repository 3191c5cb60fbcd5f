//! Logs a Rust game to a capture file, or to a running lodscope.
