//! Finds a stat by the name that a formula has for it.

use super::Resolved;

/// How a name is written in a formula, where `-` subtracts.
pub fn spelling(name: &str) -> String {
    name.replace(['-', ' '], "_")
}

pub fn is_spelt(name: &str, written: &str) -> bool {
    let is_same = |(own, typed)| own == typed || typed == b'_' && matches!(own, b'-' | b' ');
    name.len() == written.len() && name.bytes().zip(written.bytes()).all(is_same)
}

impl Resolved<'_> {
    pub fn find_stat(&self, written: &str) -> Option<usize> {
        let respelt = || self.stats.keys().position(|name| is_spelt(name, written));
        self.stats.get_index_of(written).or_else(|| written.contains('_').then(respelt)?)
    }

    /// The members of a role or a group call their skills by different names. So the part after
    /// the dot finds a stat too: that of the first skill that has it.
    pub fn find_member_stat(&self, written: &str) -> Option<usize> {
        let ends_so =
            |name: &&str| name.rsplit_once('.').is_some_and(|(_, last)| is_spelt(last, written));
        self.find_stat(written).or_else(|| self.stats.keys().position(ends_so))
    }
}
