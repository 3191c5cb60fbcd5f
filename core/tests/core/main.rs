//! Tests of the core crate through its public API, one module a topic.

#[cfg(feature = "importers")]
mod debugger;
