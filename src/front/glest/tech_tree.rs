//! A `<tech-tree>`: its types of attack and of armor, and how hard each hits each.

use itertools::Itertools;

use super::reader::{Read, Reader};
use crate::base::words;
use crate::diagnostic::{Diagnostic, Name, Span, codes};
use crate::ir::{Axis, Bound, Engine, EntityDef, Grid, Interpolation};
use crate::syntax::xml::Element;

/// The grid, and the texts of a unit that are its two arguments.
pub const MULTIPLIER: &str = "damage_multiplier";
pub const ATTACK_TYPE: &str = "attack-type";
pub const ARMOR_TYPE: &str = "armor-type";

/// The types of attack and of armor, in the order of the grid's arguments.
pub struct Types([Vec<Name>; 2]);

const SIDES: [(&str, &str); 2] = [(ATTACK_TYPE, "attack"), (ARMOR_TYPE, "armor")];

impl Types {
    /// `None` unless the tree has some of both.
    pub fn read(reader: &mut Reader, root: &Element) -> Option<Self> {
        let types = SIDES.map(|(kind, _)| {
            let list = reader.first(root, &format!("{kind}s"));
            let names = list.iter().flat_map(|list| list.all(kind));
            let names = names.filter_map(|it| reader.report.take(Reader::attribute(it, "name")));
            // The games take the first of a name.
            Vec::from_iter(names.unique_by(|name| &name.text).cloned())
        });
        types.iter().all(|names| !names.is_empty()).then_some(Self(types))
    }

    /// The errors for the unit's types that the tree lacks.
    pub fn check(&self, unit: &EntityDef) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        for (name, text) in &unit.inputs {
            let side = usize::from(name == ARMOR_TYPE);
            errors.extend(text.item.words().iter().filter_map(|word| self.index(side, word).err()));
        }
        errors.into_iter().map(|error| *error).unique_by(|error| error.span).collect()
    }

    fn index(&self, side: usize, name: &Name) -> Result<usize, Box<Diagnostic>> {
        let names = self.0[side].iter().map(|it| it.text.as_str());
        names.clone().position(|it| it == name.text).ok_or_else(|| {
            let message = format!("the tech tree has no {} type `{name}`", SIDES[side].1);
            let error = codes::UNKNOWN_NAME.recoverable(name.span, message);
            error.help(words::suggest(&name.text, names)).into()
        })
    }

    /// A pair that is not listed has 1, and one that is listed twice has its last value.
    pub fn multipliers(&self, reader: &mut Reader, root: &Element, name: Name) -> Option<Grid> {
        let mut rows = vec![vec![(1.0, Span::NOWHERE); self.0[0].len()]; self.0[1].len()];
        let list = reader.first(root, "damage-multipliers");
        for entry in list.iter().flat_map(|list| list.all("damage-multiplier")) {
            let [column, row] = [0, 1].map(|side| {
                let name = Reader::attribute(entry, SIDES[side].1);
                reader.report.take(name.and_then(|name| self.index(side, name)))
            });
            let value = Reader::attribute(entry, "value").and_then(|it| multiplier(reader, it));
            if let (Some(column), Some(row), Some(value)) = (column, row, reader.report.take(value))
            {
                rows[row][column] = value;
            }
        }
        let rows = rows.into_iter().map(|row| (row, root.span())).collect();
        let modes = (Interpolation::Linear, Bound::Clamp);
        let grid =
            reader.report.take(Grid::new(name, modes, self.0.clone().map(Axis::Words), rows))?;
        Some(if reader.engine == Engine::Gae { Grid { held: whole_64ths, ..grid } } else { grid })
    }
}

fn multiplier(reader: &mut Reader, text: &Name) -> Read<(f64, Span)> {
    if reader.engine != Engine::Gae {
        return Ok((reader.decimal(text)?, text.span));
    }
    let written = reader.multiplier(text)?.as_number().unwrap_or_default();
    Ok((whole_64ths(written), text.span))
}

fn whole_64ths(value: f64) -> f64 {
    (value * 64.0).trunc() / 64.0
}
