use std::sync::Arc;

use crate::ir;

/// A curve of one argument, from [`Rules::curve`](crate::Rules::curve).
///
/// ```
/// let text = r#"{"plating": ["linear", "clamp", [1, 9], [3, 43]]}"#;
/// let plating = levelmod::Rules::from_text("armor.functions", text)?.curve("plating")?;
/// assert_eq!(plating.at(2.0), 26.0);
/// # Ok::<(), levelmod::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Curve(Arc<ir::Curve>);

impl Curve {
    pub(super) fn new(curve: Arc<ir::Curve>) -> Self {
        Self(curve)
    }

    /// The value at `x`, as a plain double: it is not cut to 15 digits as a stat is.
    ///
    /// ```
    /// let text = r#"(version: 1, curves: { "tier": (interpolation: Step, points: [(1, 1), (10, 2)]) })"#;
    /// let tier = levelmod::Rules::from_text("game.ron", text)?.curve("tier")?;
    /// assert_eq!([9.9, 10.0, 99.0].map(|level| tier.at(level)), [1.0, 2.0, 2.0]);
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    #[inline]
    #[must_use]
    pub fn at(&self, x: f64) -> f64 {
        self.0.at(x)
    }
}
