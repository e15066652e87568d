//! Random ranges: what a seed gives, and how the values are spread.

use std::collections::HashMap;

use levelmod::{Draws, Entity, Loader, Rules};

fn entity(keys: &str) -> Entity {
    let text = format!(
        r#"(version: 1, inputs: {{"luck": "random_int(1, 1000)"}}, entities: {{"chest": ({keys})}})"#
    );
    Rules::from_text("a.ron", &text).unwrap().entity("chest").seed(42).build().unwrap()
}

fn roll(entity: &Entity, index: u64) -> Vec<f64> {
    let row = entity.roll(3, index).unwrap();
    entity.stats().map(|(_, stat)| row.value(stat).unwrap()).collect()
}

/// An entity whose stats are one group of zero-sum draws.
fn balanced(members: usize, call: &str) -> Entity {
    let inputs = String::from_iter((0..members).map(|member| format!(r#""v{member}": "{call}","#)));
    let stats =
        String::from_iter((0..members).map(|member| format!(r#""s{member}": "v{member}","#)));
    entity(&format!("inputs: {{{inputs}}}, stats: {{{stats}}}"))
}

/// Fails where equal odds would do so about once in a million times.
#[track_caller]
fn assert_even(counts: impl Iterator<Item = usize>) {
    let counts: Vec<_> = counts.map(|count| count as f64).collect();
    let (mean, freedom) =
        (counts.iter().sum::<f64>() / counts.len() as f64, counts.len() as f64 - 1.0);
    let chi_squared: f64 = counts.iter().map(|count| (count - mean).powi(2) / mean).sum();
    assert!(chi_squared < freedom + 7.0 * (2.0 * freedom).sqrt(), "{chi_squared} for {counts:?}");
}

/// These numbers are promised for good. They were worked out from the definition of the hash, apart
/// from this implementation.
#[test]
fn a_pinned_seed_gives_pinned_numbers() {
    let chest = entity(
        r#"inputs: {"size": "random_int(1, 1000)"}, stats: {"a": "luck", "b": "size", "gold": "random_int(1, 1000)", "gems": 0},
        modifiers: [(statics: {"gems": "random_int(1, 1000)"})]"#,
    );
    assert_eq!(
        [roll(&chest, 0), roll(&chest, 7)],
        [[963.0, 576.0, 209.0, 295.0], [909.0, 188.0, 701.0, 519.0]]
    );
    let group = balanced(3, "zero_sum_int(-50, 50)");
    assert_eq!([roll(&group, 0), roll(&group, 7)], [[35.0, -25.0, -10.0], [29.0, -32.0, 3.0]]);
}

#[test]
fn a_draw_is_known_by_name_and_not_by_place() {
    let alone = entity(r#"stats: {"gold": "random(0, 1)"}"#);
    let among_others = entity(
        r#"inputs: {"x": "random(0, 1)"}, stats: {"gems": "random(0, 1) + x", "gold": "random(0, 1)"}"#,
    );
    assert_eq!(roll(&alone, 5)[0], roll(&among_others, 5)[1]);
    assert_ne!(roll(&alone, 5)[0], roll(&alone, 6)[0]);
}

#[test]
fn ranges_are_filled_evenly_and_never_left() {
    let chest = entity(
        r#"levels: "1..100", stats: {"real": "random(-2, 8)", "whole": "random_int(-2, 7)"}"#,
    );
    let by_roll = (0..5000).map(|index| roll(&chest, index));
    let long = entity(
        r#"levels: "1..5000", stats: {"real": "random(-2, 8)", "whole": "random_int(-2, 7)"}"#,
    );
    let table = long.table().unwrap();
    let by_level =
        table.rows().map(|row| long.stats().map(|(_, stat)| row.value(stat).unwrap()).collect());
    for samples in [Vec::from_iter(by_roll), Vec::from_iter(by_level)] {
        let mut pairs = [0; 100];
        for sample in &samples {
            assert!(
                (-2.0..8.0).contains(&sample[0])
                    && (-2.0..=7.0).contains(&sample[1])
                    && sample[1].fract() == 0.0
            );
            pairs[(sample[0] + 2.0) as usize * 10 + (sample[1] + 2.0) as usize] += 1;
        }
        assert_even(pairs.into_iter());
    }
}

#[test]
fn each_whole_combination_that_sums_to_zero_is_equally_likely() {
    // Three from -1 up that sum to 0 share 3 among them, in 10 ways; 85 is the middle of (1 + x + … + x⁴)⁴.
    for (members, low, high, combinations) in
        [(4, -2, 2, 85), (3, -1, 5, 10), (3, -4, 1, 10), (2, -3, 3, 7)]
    {
        let (group, mut counts) =
            (balanced(members, &format!("zero_sum_int({low}, {high})")), HashMap::new());
        for index in 0..8500 {
            let values = Vec::from_iter(roll(&group, index).into_iter().map(|value| value as i32));
            assert!(
                values.iter().sum::<i32>() == 0
                    && values.iter().all(|value| (low..=high).contains(value))
            );
            *counts.entry(values).or_default() += 1;
        }
        assert_eq!(counts.len(), combinations);
        assert_even(counts.into_values());
    }
}

#[test]
fn real_zero_sums_fill_their_triangle_evenly() {
    // Three values from -1 up that sum to 0 fill a triangle, whose midpoints cut it into four equal ones.
    let (group, mut quarters) = (balanced(3, "zero_sum(-1, 9.5)"), [0; 4]);
    for index in 0..8000 {
        let values = roll(&group, index);
        assert!(
            values.iter().sum::<f64>().abs() < 1e-13 && values.iter().all(|&value| value >= -1.0)
        );
        quarters[values.iter().position(|&value| value > 0.5).unwrap_or(3)] += 1;
    }
    assert_even(quarters.into_iter());
}

#[test]
fn two_hundred_draws_in_a_lopsided_range_sum_to_zero() {
    let values = roll(&balanced(200, "zero_sum_int(-1, 50)"), 0);
    assert!(values.iter().sum::<f64>() == 0.0 && values.iter().any(|&value| value > 0.0));
}

#[test]
fn low_and_high_pin_ranges_to_their_ends_and_variances_to_zero() {
    let rules = Loader::new().path("rules/starbound/wardrobe").load().unwrap();
    // Half of 12 for each level, at level 4 less or plus a quarter.
    for (draws, health) in [(Draws::Low, 22.5), (Draws::High, 25.5)] {
        let salvage = rules.entity("salvage").draws(draws).build().unwrap();
        assert_eq!(salvage.value(salvage.stat("maxHealth").unwrap(), 4), Some(health));
    }
}
