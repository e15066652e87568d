//! Tests of the `levelmod` program.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;

mod check;
mod commands;
mod docs;
mod fights_by_hand;
mod files;
mod formats;
mod habits;
mod large;
mod matchups;
mod mods;
mod properties;
mod reading;
mod ron;
mod schemas;
mod shaping;
mod sheets;
mod workbooks;
mod writes;
mod xml;
