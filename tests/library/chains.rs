//! Entities that read each other through `of`. None of these would end if a read were repeated.

use levelmod::{Entity, Error, Rules};

/// `e0` to `e{links}`. Each but the last has these stats, with `NEXT` for the one after it.
fn chain(links: usize, stats: &str) -> Result<Entity, Error> {
    let mut entities = format!(r#""e{links}": (stats: {{"a": "level", "b": 1}})"#);
    for link in 0..links {
        let stats = stats.replace("NEXT", &format!("'e{}'", link + 1));
        entities += &format!(r#", "e{link}": (stats: {{{stats}}})"#);
    }
    let text = format!("(version: 1, entities: {{{entities}}})");
    Rules::from_text("a.ron", &text)?.entity("e0").build()
}

fn a_at(entity: &Entity, level: f64) -> Option<f64> {
    entity.value(entity.stat("a").unwrap(), level)
}

const TWICE: &str = r#""a": "of(NEXT, a) + of(NEXT, a)""#;

#[test]
fn each_link_may_read_the_next_twice() {
    assert_eq!(a_at(&chain(64, TWICE).unwrap(), 3.0), Some(3.0 * 2f64.powi(64)));
}

#[test]
fn each_link_may_read_the_next_at_two_levels() {
    let entity = chain(64, r#""a": "(of(NEXT, a) + of(NEXT, a, level + 1)) / 2""#).unwrap();
    // Each link adds half a level.
    assert_eq!([3.0, 500.0].map(|level| a_at(&entity, level)), [Some(35.0), Some(532.0)]);
}

#[test]
fn a_ladder_of_two_stats_may_be_as_long_as_any_chain() {
    let rung = r#""a": "of(NEXT, a) + of(NEXT, b)", "b": "of(NEXT, a) - of(NEXT, b)""#;
    // Two rungs double both stats.
    assert_eq!(a_at(&chain(64, rung).unwrap(), 3.0), Some(3.0 * 2f64.powi(32)));
}

#[test]
fn a_longer_chain_is_past_the_limit() {
    assert_eq!(chain(65, TWICE).unwrap_err().diagnostics()[0].code(), "limit");
}

#[test]
fn a_chain_that_needs_twice_the_levels_at_each_link_is_past_a_limit() {
    let entity = chain(40, r#""a": "of(NEXT, a, 2 * level) + of(NEXT, a, 2 * level + 1)""#);
    assert_eq!(entity.unwrap().table().unwrap_err().diagnostics()[0].code(), "limit");
}
