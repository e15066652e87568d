//! An export as a file for a game or a wiki. Each target is one module, and a line of [`TARGETS`].

mod csharp;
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

pub use target::{Request, Target};

pub const TARGETS: [Target; 9] = [
    csharp::TARGET,
    gdscript::TARGET,
    typescript::TARGET,
    lua::TARGET,
    unreal::CURVES,
    unreal::DATA,
    mediawiki::TARGET,
    glest::TARGET,
    starbound::TARGET,
];
