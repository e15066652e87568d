//! A folder whose subfolders and paks are mods, as the game's `mods` is.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::asset_paths::is_read;
use super::load_order;
use super::mods::{Mod, Standing, metadata_in};
use crate::diagnostic::{Span, codes};
use crate::files::{self, Entry};
use crate::front::FileReader;
use crate::syntax::json::Dialect;

/// The folder's mods in the game's order, or `None` if it is one mod or none. `paths` are those of
/// all the files under it.
pub fn read(
    folder: &Path,
    paths: &[PathBuf],
    dialect: Dialect,
    reader: &mut FileReader,
) -> Option<Vec<Mod>> {
    if metadata_in(folder, reader).is_some() {
        return None;
    }
    let (mut subfolders, mut own_files) = (BTreeMap::new(), Vec::new());
    for (name, entry) in reader.list(folder) {
        match entry {
            _ if name.to_string_lossy().starts_with('_') => {}
            Entry::File => own_files.push(folder.join(name)),
            _ => _ = subfolders.insert(name.into_os_string(), Vec::new()),
        }
    }
    let (paks, others): (Vec<_>, Vec<_>) =
        own_files.iter().partition(|it| files::extension(it) == "pak");
    let has_metadata = |name: &OsStr| metadata_in(&folder.join(name), reader).is_some();
    let has_mods = !paks.is_empty() || subfolders.keys().any(|name| has_metadata(name));
    if !has_mods && !files::file_name(&reader.identity(folder)).eq_ignore_ascii_case("mods") {
        return None;
    }
    let mut names = others.iter().map(|path| files::file_name(path));
    if let Some(asset) = names.find(|name| is_read(name)) {
        if has_mods {
            warn_of_asset(folder, &asset, reader);
        }
        return None;
    }

    for path in paths {
        let first_step = path.strip_prefix(folder).ok().and_then(|path| path.iter().next());
        if let Some(paths) = first_step.and_then(|step| subfolders.get_mut(step)) {
            paths.push(path.clone());
        }
    }
    let mut mods = Vec::new();
    for (name, paths) in subfolders {
        let path = folder.join(name);
        if reader.mark_loaded(&path) {
            mods.push(Mod::of_folder(&path, &paths, dialect, reader));
        }
    }
    for path in paks {
        if reader.mark_loaded(path) {
            mods.extend(Mod::of_pak(path, Span::NOWHERE, reader));
        }
    }
    Some(in_order(mods, folder.into(), dialect, reader))
}

fn warn_of_asset(folder: &Path, asset: &str, reader: &mut FileReader) {
    let span = reader.placeholder(reader.name(folder));
    let message =
        format!("this folder holds mods, but is read as one mod, since `{asset}` lies in it");
    let help = "so its paks are skipped, and its mods have no order; move that file into a mod";
    reader.report.add(codes::LOAD_ORDER.warning(span, message).help(help));
}

fn in_order(
    mods: Vec<Mod>,
    folder: Rc<Path>,
    dialect: Dialect,
    reader: &mut FileReader,
) -> Vec<Mod> {
    let order = load_order::sort(&Vec::from_iter(&mods), dialect);
    reader.report.extend(order.cycles);
    for (loser, winner) in order.left_out {
        let [loser, winner] = [&mods[loser], &mods[winner]];
        let message = format!(
            "`{}` is left out, since `{}` is also called `{}`",
            reader.name(&loser.path),
            reader.name(&winner.path),
            winner.name
        );
        let help =
            "of two mods with one name, the game keeps the higher priority, or else the later";
        let span = loser.span(reader);
        reader.report.add(codes::LOAD_ORDER.warning(span, message).help(help));
    }
    let mut unplaced = Vec::from_iter(mods.into_iter().map(Some));
    let mut mods = Vec::new();
    for load_order::Place { index, moved_by } in order.places {
        let standing = Standing::InFolder { folder: folder.clone(), moved_by };
        mods.extend(unplaced[index].take().map(|it| Mod { standing, ..it }));
    }
    mods
}
