//! An export as a file for a game or a wiki. Each target is one module, and a line of [`TARGETS`].

mod csharp;
mod formulas;
mod gdscript;
mod glest;
mod identifiers;
mod literals;
mod lua;
mod mediawiki;
mod starbound;
mod target;
mod typescript;
mod unreal;
mod vectors;

pub use target::{Request, Target};
pub use vectors::TARGET as TEST_VECTORS;

pub const TARGETS: [Target; 10] = [
    csharp::TARGET,
    gdscript::TARGET,
    typescript::TARGET,
    lua::TARGET,
    unreal::CURVES,
    unreal::DATA,
    mediawiki::TARGET,
    glest::TARGET,
    starbound::TARGET,
    vectors::TARGET,
];
