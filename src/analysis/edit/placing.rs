//! Where a new number goes that cannot take the place of the old: under a key that its file has
//! left out, or into a patch.

use super::{Edit, EditedFile, Objections};
use crate::analysis::{Origin, Project};
use crate::base::number::Shortest;
use crate::diagnostic::{Report, Span};
use crate::eval::{Place, Written};
use crate::front::starbound::new_patch::{self, Patch};
use crate::ir::LeftOutKey;
use crate::syntax::json::{self, Dialect};

/// The key that would give it, if it is a default of a file that can be edited.
pub fn left_out_key<'p>(project: &'p Project, written: &Written) -> Option<&'p LeftOutKey> {
    let model = project.model();
    let owner = written.holder.map(|holder| model.definition_name(holder));
    let inputs = model.definitions_of(written.holder).0;
    model.rules.left_out_keys.iter().find(|it| {
        it.owner.as_deref() == owner
            && inputs.get(&it.input).is_some_and(|input| Place::of(&input.item) == written.place)
            && project.sources()[it.object.file].path.is_some()
    })
}

pub fn with_key(project: &Project, key: &LeftOutKey, value: f64) -> Option<Edit> {
    let (sources, file) = (project.sources(), key.object.file);
    let root = json::parse(&sources[file].text, file, Dialect::Reldens, &mut Report::default())?;
    Some(json::appending(
        &root,
        [format!("{}: {}", json::quote(key.key), Shortest(value))],
        sources,
    ))
}

/// Whether it is in a mod that is not the last, and so is left as it is.
pub fn needs_patch(project: &Project, span: Span) -> bool {
    let (last, source) = (project.loaded.last_mod.as_ref(), project.sources().get(span.file));
    last.zip(source).is_some_and(|(last, source)| last.lies_over(source))
}

/// The edits to the last mod's patches, and the patches that it newly needs.
pub fn patches(
    project: &Project,
    origin: &Origin,
    numbers: &[(Span, f64)],
) -> Result<(Vec<Edit>, Vec<EditedFile>), Objections> {
    let (mut edits, mut files) = (Vec::new(), Vec::new());
    let Some(&(first, _)) = numbers.first() else { return Ok((edits, files)) };
    let Some(folder) = project.loaded.last_mod.as_ref().and_then(|it| it.folder.as_ref()) else {
        let file = &project.sources()[first.file].name;
        return Err(vec![format!(
            "`{file}` is changed by a patch, so name your own mod's folder last"
        )]);
    };
    let mut origin = origin.clone();
    origin.options.keeps_documents = true;
    for asset in &origin.load().loaded.assets {
        match new_patch::of(asset, numbers, folder, project.sources()) {
            Some(Patch::Added(more)) => edits.extend(more),
            Some(Patch::New(path, text)) => {
                let edits = text.matches("\"op\"").count();
                files.push(EditedFile { path, old: None, new: text.into(), edits });
            }
            None => {}
        }
    }
    Ok((edits, files))
}
