//! What must hold in every picture.

use super::*;
use crate::analysis::chart::Axis;
use crate::base::words::is_unprintable;
use crate::render::style::{Style, width};

const HOSTILE: &str = "</script><img src=x onerror=alert(1)>]]>\x1b[2J\0\u{202e}剣";

fn series(entity: &str, values: impl IntoIterator<Item = f64>) -> Series {
    let point = |(level, value)| Point {
        level: f64::from(level),
        value,
        band: None,
        format: Default::default(),
        rank: None,
    };
    Series { entity: entity.into(), points: (1..).zip(values).map(point).collect() }
}

fn plot(stat: &str, series: Vec<Series>) -> Plot {
    let charts = vec![Chart { stat: stat.into(), series }];
    Plot { title: "mod".into(), charts, ..Plot::default() }
}

fn narrow(plot: &Plot, columns: usize) -> String {
    terminal(plot, Style { columns: Some(columns), has_colour: false })
}

#[test]
fn items_are_sorted_bars() {
    let plot = plot("armor", vec![series("cap", [10.0]), series("helm", [20.0])]);
    // 31 columns, less 4 for the names, 2 for the values and 3 between, leave 22.
    let expected = format!("armor\nhelm  20 {}\ncap   10 {}\n", "▇".repeat(22), "▇".repeat(11));
    assert_eq!(narrow(&plot, 31), expected);
}

#[test]
fn a_stat_that_never_changes_is_one_line() {
    let plot = plot("sight", vec![series("cow", [9.0; 3]), series("archer", [15.0; 3])]);
    assert_eq!(narrow(&plot, 80), "sight: never changes: archer 15, cow 9\n");
}

#[test]
fn what_is_left_out_is_said() {
    let crowd = (0..30).map(|n| series(&format!("unit{n}"), [0.0, 1.0, f64::from(n + 2)]));
    let plot = Plot { is_log: true, ..plot("hp", crowd.collect()) };
    for (picture, rest) in [(narrow(&plot, 80), 30 - 10), (svg(&plot), 30 - 16)] {
        assert!(picture.contains("30 values of 0 or less left out"));
        assert!(picture.contains(&format!("{rest} more entities left out: choose with --entity")));
    }
}

#[test]
fn names_stay_text() {
    for values in [&[1.0][..], &[1.0, 2.0]] {
        let mut hostile = series(HOSTILE, values.iter().copied());
        hostile.points[0].rank = Some(HOSTILE.into());
        let plot = plot(HOSTILE, vec![hostile, series("other", [5.0])]);
        let plot = Plot { title: HOSTILE.into(), caption: HOSTILE.into(), ..plot };
        for picture in [narrow(&plot, 200), svg(&plot), html(&plot)] {
            assert!(picture.lines().all(|line| !line.contains(is_unprintable)));
        }
        assert!(!svg(&plot).contains("<img") && !svg(&plot).contains("]]>"));
        assert!(!html(&plot).contains("<img"));
        assert_eq!(html(&plot).matches("</script>").count(), 2);
    }
}

#[test]
fn extremes_fit() {
    let numbers = [0.0, -1.0, 5e-324, 1e-300, 1.0, 1f64.next_up(), f64::MAX, f64::MIN];
    let name = "剣".repeat(5000);
    for (a, b) in numbers.into_iter().flat_map(|a| numbers.map(|b| (a, b))) {
        for (length, is_log) in [(1, false), (1, true), (2, false), (2, true)] {
            let mut random = series(&name, [a, b].into_iter().take(length));
            random.points[0].band = Some((a.min(b), a.max(b)));
            let plot = Plot { is_log, ..plot(&name, vec![random, series("other", [b])]) };
            for columns in [30, 80] {
                let picture = narrow(&plot, columns);
                assert!(picture.lines().all(|line| width(line) <= columns), "{picture}");
            }
            assert!(!svg(&plot).contains("NaN") && !svg(&plot).contains("inf"));
        }
    }
}

#[test]
fn a_heat_map_of_any_size_fits_and_keeps_its_names_as_text() {
    let axis = |count| Axis { roles: HOSTILE.into(), members: vec![HOSTILE.into(); count] };
    for (rows, columns) in [(1, 1), (5, 5), (3, 15), (200, 200), (2, 1000)] {
        let values = [f64::MAX, f64::MIN, 0.0, f64::NAN, 1e-300].into_iter().cycle();
        let map = HeatMap {
            combinations: Default::default(),
            stat: HOSTILE.into(),
            format: Default::default(),
            matchup: HOSTILE.into(),
            across: axis(columns),
            down: axis(rows),
            levels: vec![1.0],
            own_levels: None,
            names: vec![Default::default(); rows],
            values: values.take(rows * columns).collect(),
        };
        let plot = Plot { heat_maps: vec![map], is_log: rows == 5, ..plot("hp", vec![]) };
        for room in [30, 80] {
            let picture = narrow(&plot, room);
            assert!(picture.lines().all(|line| width(line) <= room), "{picture}");
            assert!(!picture.replace('\n', "").contains(is_unprintable));
        }
        assert!(!["<img", "NaN", "inf"].iter().any(|text| svg(&plot).contains(text)));
        assert!(!html(&plot).contains("<img"));
    }
}

#[test]
fn a_long_line_makes_a_small_file() {
    let noise = (0..100_000).map(|n| f64::from(n * 7919 % 1000));
    assert!(svg(&plot("xp", vec![series("hero", noise)])).len() < 30_000);
}
