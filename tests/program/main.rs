//! Tests of the `levelmod` program.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;

mod check;
mod commands;
mod docs;
mod files;
mod formats;
mod habits;
mod large;
mod mods;
mod properties;
mod reading;
mod ron;
mod schemas;
mod sheets;
mod workbooks;
mod writes;
mod xml;
