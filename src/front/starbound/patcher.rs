//! Reads an asset from where it lies, and applies its patches.

use super::asset_paths::as_patch;
use super::patch;
use super::stack::{Asset, Content, Location};
use crate::diagnostic::{Span, codes};
use crate::files::Pak;
use crate::front::FileReader;
use crate::ir::Override;
use crate::syntax::Node;
use crate::syntax::json::Dialect;

pub struct Patcher {
    dialect: Dialect,
    paks: Vec<Pak>,
    /// The values that patches have replaced so far.
    pub overrides: Vec<Override>,
}

impl Patcher {
    pub fn new(dialect: Dialect, paks: Vec<Pak>) -> Self {
        Self { dialect, paks, overrides: Vec::new() }
    }

    /// `None` if the file or one of its patches has an error.
    pub fn read(&mut self, asset: &Asset, reader: &mut FileReader) -> Option<Node> {
        let is_stock = self.dialect == Dialect::StockStarbound;
        let mut root = self.parse(&asset.location, asset.replaces.clone(), reader)?;
        for location in &asset.patches {
            if is_stock && as_patch(&location.name).is_some_and(|patch| patch.is_numbered) {
                report_numbered(location, reader);
                continue;
            }
            let patch = self.parse(location, None, reader)?;
            if !patch::apply(&mut root, &patch, is_stock, &mut self.overrides, &mut reader.report) {
                return None;
            }
        }
        Some(root)
    }

    fn parse(
        &mut self,
        location: &Location,
        replaces: Option<String>,
        reader: &mut FileReader,
    ) -> Option<Node> {
        let file = match &location.content {
            Content::Read(file) => *file,
            Content::File(path) => reader.read(path, Span::NOWHERE)?,
            Content::Packed(pak, entry) => {
                reader.read_packed(&mut self.paks[*pak], entry, location.name.clone())?
            }
        };
        let source = &mut reader.sources[file];
        source.asset_source = location.mod_name.clone();
        source.replaces = replaces;
        reader.parse_json(file, self.dialect)
    }
}

fn report_numbered(patch: &Location, reader: &mut FileReader) {
    let span = reader.placeholder(patch.name.clone());
    let warning = codes::OPENSTARBOUND_ONLY
        .warning(span, "only OpenStarbound reads numbered patches")
        .help("the stock game ignores this file; make it a batch in the `.patch` file");
    reader.report.add(warning);
}
