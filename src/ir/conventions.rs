//! Names that mean more than they say.

/// The front ends fill these in, so that no other layer needs to know a name.
#[derive(Debug, Default)]
pub struct Conventions {
    /// The input by which an entity's own level differs from the level asked for.
    pub level_offset: Option<&'static str>,
    /// The stat of an item that is its price, and so no stat of its wearer's.
    pub price: Option<&'static str>,
    /// Other spellings of stats, each with the name that it stands for.
    pub aliases: Vec<(&'static str, &'static str)>,
}

impl Conventions {
    /// The stat that `name` is another spelling of.
    pub fn alias_of(&self, name: &str) -> Option<&str> {
        let &(_, stat) = self.aliases.iter().find(|(alias, _)| *alias == name)?;
        Some(stat)
    }
}
