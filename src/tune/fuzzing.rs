//! The way in for the fuzz target `tune`, which exists only in a build for fuzzing.

use std::path::PathBuf;

use super::http::Request;
use super::{Setting, Shared, routes};
use crate::analysis::Origin;
use crate::base::parallel::Workers;
use crate::base::progress::Silent;

/// Answers each route and body, for rules that are in memory. Saving writes nothing.
pub fn ask_as_a_page<'a>(rules: &str, requests: impl Iterator<Item = (&'a str, &'a str)>) {
    let path = PathBuf::from("/a.ron");
    let mut origin = Origin { paths: vec![path.clone()], ..Origin::default() };
    origin.store.insert(&path, rules.as_bytes());
    let (query, title, caption) = Default::default();
    let workers = Workers { threads: 1, progress: &Silent };
    let shared =
        Shared::new(Setting { origin, query, title, caption, workers, write: &|_| Ok(()) });
    // `keep` would write to the user's own folder.
    for (route, body) in requests.filter(|&(route, _)| route != "keep") {
        let method = if body.is_empty() { "GET" } else { "POST" };
        routes::answer(
            &Request { method: method.into(), route: route.into(), body: body.into() },
            &shared,
        );
    }
}
