use std::sync::Arc;

use super::Stat;
use crate::eval;

/// An entity's stats at many levels, from [`Entity::table`](crate::Entity::table). It is cheap to
/// clone.
///
/// ```
/// let ranger = levelmod::Rules::from_path("rules/glest/ranger.xml")?.entity("ranger").build()?;
/// let hp = ranger.stat("max-hp")?;
/// for row in ranger.table()?.rows() {
///     assert_eq!(row.value(hp), ranger.value(hp, row.level()));
/// }
/// # Ok::<(), levelmod::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Table(Arc<Cells>);

#[derive(Debug)]
struct Cells {
    levels: Vec<f64>,
    keys: Arc<[u64]>,
    /// Stat by stat.
    values: Vec<f64>,
}

impl Table {
    pub(super) fn new(table: eval::StatTable, keys: Arc<[u64]>) -> Self {
        Self(Arc::new(Cells { levels: table.levels, keys, values: table.values }))
    }

    pub(super) fn row(&self, index: usize) -> Row {
        Row { table: self.clone(), index }
    }

    /// Its rows, one for each level.
    ///
    /// ```
    /// # let ranger = levelmod::Rules::from_path("rules/glest/ranger.xml")?.entity("ranger").build()?;
    /// assert_eq!(ranger.table()?.rows().last().map(|row| row.level()), Some(3.0));
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        (0..self.0.levels.len()).map(|index| self.row(index))
    }

    /// A stat's value in each row. It is NaN at a level at which the stat has none.
    ///
    /// ```
    /// # let ranger = levelmod::Rules::from_path("rules/glest/ranger.xml")?.entity("ranger").build()?;
    /// assert_eq!(ranger.table_at(0..=1)?.column(ranger.stat("max-hp")?), Some(&[600.0, 900.0][..]));
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    #[must_use]
    pub fn column(&self, stat: Stat) -> Option<&[f64]> {
        let Cells { levels, keys, values } = &*self.0;
        Some(&values[stat.index_in(keys)? * levels.len()..][..levels.len()])
    }
}

/// An entity's stats at one level: a row of a [`Table`], or one [roll](crate::Entity::roll).
///
/// ```
/// let ranger = levelmod::Rules::from_path("rules/glest/ranger.xml")?.entity("ranger").build()?;
/// let row = ranger.roll(1, 0)?;
/// assert_eq!((row.level(), row.value(ranger.stat("max-hp")?)), (1.0, Some(900.0)));
/// # Ok::<(), levelmod::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Row {
    table: Table,
    index: usize,
}

impl Row {
    /// The level that was asked for.
    ///
    /// ```
    /// # let ranger = levelmod::Rules::from_path("rules/glest/ranger.xml")?.entity("ranger").build()?;
    /// assert_eq!(ranger.roll(2, 0)?.level(), 2.0);
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    #[must_use]
    pub fn level(&self) -> f64 {
        self.table.0.levels[self.index]
    }

    /// The stat's value, if it has one here.
    ///
    /// ```
    /// # let ranger = levelmod::Rules::from_path("rules/glest/ranger.xml")?.entity("ranger").build()?;
    /// assert_eq!(ranger.roll(0, 0)?.value(ranger.stat("sight")?), Some(12.0));
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    #[must_use]
    pub fn value(&self, stat: Stat) -> Option<f64> {
        Some(self.table.column(stat)?[self.index]).filter(|value| value.is_finite())
    }
}
