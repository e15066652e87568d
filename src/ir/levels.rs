//! Ranges and lists of levels with their spelling, and the set that an entity or a stat has.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::is_name_character;
use crate::base::limits;
use crate::base::number::{self, Shortest};
use crate::diagnostic::Name;

/// Whole levels from `first` to `last`, both included. An open end is infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LevelRange {
    pub first: f64,
    pub last: f64,
}

impl LevelRange {
    pub const ALL: Self = Self::new(f64::NEG_INFINITY, f64::INFINITY);

    pub const fn new(first: f64, last: f64) -> Self {
        Self { first, last }
    }

    pub const fn starting_at(first: f64) -> Self {
        Self::new(first, f64::INFINITY)
    }

    /// A fractional level belongs with the whole level below it, so `1..9` and `10..` leave no gap.
    #[inline]
    pub fn covers(self, level: f64) -> bool {
        (self.first <= level) & (level < self.last + 1.0)
    }

    pub(super) fn holds(self, level: f64, is_fractional: bool) -> bool {
        (self.first..=self.last).contains(&level)
            && level.is_finite()
            && (is_fractional || number::is_whole(level))
    }

    pub fn count(self) -> f64 {
        (self.last - self.first + 1.0).max(0.0)
    }

    /// How many of its levels are at or below `level`.
    #[inline]
    pub fn reached_by(self, level: f64) -> f64 {
        Self::new(self.first, self.last.min(number::floor(level))).count()
    }

    pub fn intersect(self, other: Self) -> Self {
        Self::new(self.first.max(other.first), self.last.min(other.last))
    }

    /// The least range that holds both.
    pub fn hull(self, other: Self) -> Self {
        Self::new(self.first.min(other.first), self.last.max(other.last))
    }

    pub fn open_ends_closed_by(self, ends: Self) -> Self {
        let end = |own: f64, other: f64| if own.is_finite() { own } else { other };
        Self::new(end(self.first, ends.first), end(self.last, ends.last))
    }

    pub fn is_empty(self) -> bool {
        self.first > self.last
    }
}

impl FromStr for LevelRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let end = |text: &str, open: f64| match text.trim() {
            "" => Ok(open),
            text => match level(text)? {
                whole if number::is_whole(whole) => Ok(whole),
                _ => Err(format!("`{text}` is not a whole level")),
            },
        };
        let (first, last) = match text.split_once("..") {
            Some(ends) => ends,
            None if text.trim().is_empty() => return Err("no level is given".into()),
            None => (text, text),
        };
        let range = Self::new(end(first, f64::NEG_INFINITY)?, end(last, f64::INFINITY)?);
        if range.is_empty() { Err(format!("`{text}` runs backwards")) } else { Ok(range) }
    }
}

impl fmt::Display for LevelRange {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let end = |level: f64| {
            if level.is_finite() { Shortest(level).to_string() } else { String::new() }
        };
        if self.first == self.last {
            write!(formatter, "{}", end(self.first))
        } else {
            write!(formatter, "{}..{}", end(self.first), end(self.last))
        }
    }
}

/// Whether a range of levels can end there.
pub fn is_level(value: f64) -> bool {
    number::is_whole(value) && value.abs() <= limits::LEVEL_MAGNITUDE
}

fn level(text: &str) -> Result<f64, String> {
    match number::parse(text.trim()) {
        Some(level) if level.abs() <= limits::LEVEL_MAGNITUDE => Ok(level + 0.0),
        Some(_) => {
            Err(format!("`{text}` is past the limit of {} for a level", limits::LEVEL_MAGNITUDE))
        }
        None => Err(format!("`{text}` is not a level; write one as `3`, and a range as `1..10`")),
    }
}

/// Levels as `--levels` takes them: `3`, `1..10`, `0..10:0.5`, `1,5,9`, `20..`.
#[derive(Clone, Debug, PartialEq)]
pub struct LevelList(Vec<Run>);

#[derive(Clone, Copy, Debug, PartialEq)]
struct Run {
    first: f64,
    last: f64,
    step: f64,
}

impl Run {
    fn count(self) -> f64 {
        number::floor(number::significant((self.last - self.first) / self.step, 12)) + 1.0
    }

    fn nth(self, index: f64) -> f64 {
        let level = self.first + index * self.step;
        if number::is_whole(level) {
            return level;
        }
        number::round_at_15th_digit_of(level.abs().max(self.first.abs()), level) + 0.0
    }
}

impl LevelList {
    /// From its lowest level to its highest. An open end is infinite.
    pub fn range(&self) -> Option<LevelRange> {
        self.0.iter().map(|run| LevelRange::new(run.first, run.last)).reduce(LevelRange::hull)
    }

    /// The levels in rising order, with open ends closed at `ends`, unless there are too many.
    pub fn expand(&self, ends: LevelRange) -> Option<Vec<f64>> {
        let mut levels = Vec::new();
        for &run in &self.0 {
            let first = if run.first.is_finite() { run.first } else { ends.first };
            let last = if run.last.is_finite() { run.last } else { ends.last.max(first) };
            let run = Run { first, last, ..run };
            let count = run.count().max(0.0);
            if levels.len() as f64 + count > limits::LEVELS as f64 {
                return None;
            }
            levels.extend((0..count as usize).map(|index| run.nth(index as f64)));
        }
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        Some(levels)
    }
}

impl From<LevelRange> for LevelList {
    fn from(LevelRange { first, last }: LevelRange) -> Self {
        Self(vec![Run { first, last, step: 1.0 }])
    }
}

/// Collects rising levels, and folds those that follow each other into ranges.
impl FromIterator<f64> for LevelList {
    fn from_iter<I: IntoIterator<Item = f64>>(levels: I) -> Self {
        let mut runs: Vec<Run> = Vec::new();
        for level in levels {
            match runs.last_mut() {
                Some(run) if number::is_whole(level) && run.last + 1.0 == level => run.last = level,
                _ => runs.push(Run { first: level, last: level, step: 1.0 }),
            }
        }
        Self(runs)
    }
}

impl FromStr for LevelList {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let run = |text: &str| {
            let (range, step) = text.split_once(':').unwrap_or((text, "1"));
            let step = number::parse(step.trim()).filter(|&step| step > 0.0);
            let step =
                step.ok_or_else(|| format!("the step in `{text}` must be a number above 0"))?;
            let Some((first, last)) = range.split_once("..") else {
                return level(range).map(|level| Run { first: level, last: level, step });
            };
            let end =
                |text: &str, open| if text.trim().is_empty() { Ok(open) } else { level(text) };
            let run = Run {
                first: end(first, f64::NEG_INFINITY)?,
                last: end(last, f64::INFINITY)?,
                step,
            };
            if run.first > run.last { Err(format!("`{text}` runs backwards")) } else { Ok(run) }
        };
        let list = Self(text.split(',').map(run).collect::<Result<_, _>>()?);
        let closed = list.0.iter().filter(|run| (run.last - run.first).is_finite());
        if closed.map(|run| run.count()).sum::<f64>() > limits::LEVELS as f64 {
            return Err(format!("these are more than the limit of {} levels", limits::LEVELS));
        }
        Ok(list)
    }
}

impl fmt::Display for LevelList {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for (index, run) in self.0.iter().enumerate() {
            let separator = if index > 0 { "," } else { "" };
            write!(formatter, "{separator}{}", LevelRange::new(run.first, run.last))?;
            if run.step != 1.0 {
                write!(formatter, ":{}", Shortest(run.step))?;
            }
        }
        Ok(())
    }
}

/// A range of whole levels, or just some of the levels in it.
#[derive(Clone, Debug, PartialEq)]
pub struct LevelSet {
    pub first: f64,
    pub last: f64,
    /// Rising.
    list: Option<Arc<[f64]>>,
    /// The inputs that stand for its first and its last level. Such an end is open until the set
    /// is [closed](Self::closed) for some entity.
    inputs: Option<Arc<[Option<Name>; 2]>>,
}

impl LevelSet {
    pub const ALL: Self =
        Self { first: f64::NEG_INFINITY, last: f64::INFINITY, list: None, inputs: None };

    /// `levels` are whole, and rise.
    pub fn listed(levels: impl Into<Arc<[f64]>>) -> Self {
        let list = levels.into();
        let (first, last) = (*list.first().unwrap_or(&1.0), *list.last().unwrap_or(&0.0));
        Self { first, last, list: Some(list), inputs: None }
    }

    /// Reads levels such as `1..cap`. `None` if neither end is a name.
    pub fn with_inputs(Name { text, span }: &Name) -> Option<Result<Self, String>> {
        let ends = text.split_once("..").map_or([&**text; 2], Into::into).map(str::trim);
        let is_name = |end: &str| {
            end.starts_with(|first: char| first.is_alphabetic() || first == '_')
                && end.chars().all(is_name_character)
        };
        let [first, last] = ends.map(|end| if is_name(end) { "" } else { end });
        let inputs = ends.map(|end| is_name(end).then(|| Name::new(end, *span)));
        inputs.iter().any(Option::is_some).then(|| {
            let range: LevelRange = format!("{first}..{last}").parse()?;
            Ok(Self { inputs: Some(inputs.into()), ..range.into() })
        })
    }

    /// Those that stand for its ends.
    pub fn inputs(&self) -> impl Iterator<Item = &Name> {
        self.inputs.iter().flat_map(|ends| ends.iter().flatten())
    }

    /// With the value of each of those in its place. One that has none stays open.
    pub fn closed(&self, value_of: impl Fn(&str) -> Option<f64>) -> Self {
        let Some([first, last]) = self.inputs.as_deref() else { return self.clone() };
        let end = |input: &Option<Name>, own| {
            input.as_ref().and_then(|it| value_of(&it.text)).unwrap_or(own)
        };
        LevelRange::new(end(first, self.first), end(last, self.last)).into()
    }

    pub fn list(&self) -> Option<&[f64]> {
        self.list.as_deref()
    }

    /// From its first level to its last.
    pub fn range(&self) -> LevelRange {
        LevelRange::new(self.first, self.last)
    }

    pub fn count(&self) -> f64 {
        self.list().map_or(self.range().count(), |list| list.len() as f64)
    }

    /// How many of its levels are below `level`, if it covers that.
    #[inline]
    pub fn index_of(&self, level: f64) -> Option<usize> {
        if !self.range().covers(level) {
            return None;
        }
        match self.list() {
            Some(list) => list.binary_search_by(|it| it.total_cmp(&number::floor(level))).ok(),
            None => Some((level - self.first) as usize),
        }
    }

    /// A fractional level belongs with the whole level below it.
    #[inline]
    pub fn covers(&self, level: f64) -> bool {
        self.index_of(level).is_some()
    }

    /// Whether `level` is one of its levels or, if those count too, lies between two.
    #[inline]
    pub fn holds(&self, level: f64, is_fractional: bool) -> bool {
        self.range().holds(level, is_fractional) && (self.list.is_none() || self.covers(level))
    }

    /// A quick test for many levels. It says no to a list and to fractions, whatever it holds.
    pub fn holds_all(&self, levels: &[f64]) -> bool {
        let (first, last) = (self.first.max(f64::MIN), self.last.min(f64::MAX));
        self.list.is_none()
            && number::all(levels, |level| {
                (first <= level) & (level <= last) & number::is_whole(level)
            })
    }

    pub fn intersect(&self, other: &Self) -> Self {
        let within = |list: &[f64], set: &Self| {
            Self::listed(Vec::from_iter(list.iter().copied().filter(|&level| set.covers(level))))
        };
        match (self.list(), other.list()) {
            _ if *other == Self::ALL => self.clone(),
            (Some(list), _) => within(list, other),
            (_, Some(list)) => within(list, self),
            (None, None) => self.range().intersect(other.range()).into(),
        }
    }

    /// Its unbroken runs of levels, in order.
    pub fn runs(&self) -> Vec<LevelRange> {
        let Some(list) = self.list() else { return vec![self.range()] };
        let runs = list.chunk_by(|before, after| before + 1.0 == *after);
        runs.map(|run| LevelRange::new(run[0], run[run.len() - 1])).collect()
    }

    /// The first run of its levels that none of the rising `ranges` has.
    pub fn first_outside(&self, mut ranges: &[LevelRange]) -> Option<LevelRange> {
        for mut run in self.runs() {
            while !run.is_empty() && run.first < f64::INFINITY {
                ranges = &ranges[ranges.partition_point(|range| range.last < run.first)..];
                let Some(range) = ranges.first() else { return Some(run) };
                if range.first > run.first {
                    return Some(LevelRange::new(run.first, run.last.min(range.first - 1.0)));
                }
                run.first = range.last + 1.0;
            }
        }
        None
    }
}

impl From<LevelRange> for LevelSet {
    fn from(LevelRange { first, last }: LevelRange) -> Self {
        Self { first, last, list: None, inputs: None }
    }
}

/// A comma makes a list, so a list of one level is written `7,`.
impl FromStr for LevelSet {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if !text.contains(',') {
            return text.parse::<LevelRange>().map(Self::from);
        }
        let text = text.trim_end().trim_end_matches(',');
        for part in text.split(',') {
            if part.parse::<LevelRange>()?.count().is_infinite() {
                return Err(format!("`{}` has no end, which a list of levels needs", part.trim()));
            }
            let digits = part.trim();
            if digits.len() > 1 && digits.starts_with('0') && !digits.starts_with("0.") {
                return Err(format!("`{text}` looks like a number with a thousands separator"));
            }
        }
        let levels = text.parse::<LevelList>()?.expand(LevelRange::ALL);
        Ok(Self::listed(levels.unwrap_or_default()))
    }
}

impl fmt::Display for LevelSet {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some([first, last]) = self.inputs.as_deref() {
            let end = |input: &Option<Name>, level| match input {
                Some(input) => input.text.clone(),
                None => LevelRange::new(level, level).to_string(),
            };
            return write!(formatter, "{}..{}", end(first, self.first), end(last, self.last));
        }
        match self.list() {
            Some(list) => LevelList::from_iter(list.iter().copied()).fmt(formatter),
            None => self.range().fmt(formatter),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expand(text: &str) -> Vec<f64> {
        text.parse::<LevelList>().unwrap().expand(LevelRange::new(1.0, 4.0)).unwrap()
    }

    #[test]
    fn lists_expand_to_the_levels_on_paper() {
        assert_eq!(expand("9,-1,2..3,2"), [-1.0, 2.0, 3.0, 9.0]);
        assert_eq!(expand("-0.3..0.3:0.1"), [-0.3, -0.2, -0.1, 0.0, 0.1, 0.2, 0.3]);
        assert_eq!(expand("3.."), [3.0, 4.0]);
        assert_eq!(expand("..2"), [1.0, 2.0]);
    }

    #[test]
    fn endless_or_backward_lists_are_refused() {
        for text in ["0..1:0", "0..1:-1", "1..1e18", "0..1:1e-300", "5..1", "", "1-10", "NaN"] {
            assert!(text.parse::<LevelList>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_list_has_just_its_levels() {
        let levels: LevelSet = "9, 1, 4..5".parse().unwrap();
        assert_eq!(levels.to_string(), "1,4..5,9");
        assert_eq!(
            [1.0, 2.0, 5.0, 9.0].map(|it| levels.index_of(it)),
            [Some(0), None, Some(2), Some(3)]
        );
        for text in ["1,5..", "1,2.5", "1..1,000", ","] {
            assert!(text.parse::<LevelSet>().is_err(), "{text}");
        }
    }

    #[test]
    fn the_first_gap_is_found() {
        let gap = |levels: &str, ranges: &[&str]| {
            let ranges: Vec<_> = ranges.iter().map(|range| range.parse().unwrap()).collect();
            levels.parse::<LevelSet>().unwrap().first_outside(&ranges).map(|it| it.to_string())
        };
        assert_eq!(gap("1,5,9", &["1", "5..9"]), None);
        assert_eq!(gap("1..9", &["1", "5..9"]).unwrap(), "2..4");
        assert_eq!(gap("..", &["..3", "4.."]), None);
        assert_eq!(gap("1..", &["..3"]).unwrap(), "4..");
    }
}
