//! Tests of the `levelmod` program.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;

mod adoption;
mod builds;
mod changes;
mod check;
mod commands;
mod consistency;
mod creatures;
mod data_files;
mod diff;
mod docs;
mod editing;
mod encodings;
mod expectations;
mod export;
mod fights_by_hand;
mod files;
mod finder;
mod findings;
mod fit;
mod formats;
mod generator;
mod git;
mod glest;
mod importers;
mod large;
mod layouts;
mod live;
mod load_order;
mod matchups;
mod mods;
mod names;
mod numbers;
mod outputs;
mod patches;
mod planted;
mod properties;
mod reading;
mod relations;
mod ron;
mod saving;
mod schemas;
mod shaping;
mod sheets;
mod solve;
mod spreadsheet_syntax;
mod starter;
mod texts;
mod to_games;
mod tune;
mod wearers;
mod what_if;
mod workbooks;
mod writes;
mod xml;
