//! Tests of the `levelmod` program.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;

mod check;
mod commands;
mod docs;
mod files;
mod formats;
mod large;
mod mods;
mod properties;
mod ron;
mod schemas;
mod writes;
mod xml;
