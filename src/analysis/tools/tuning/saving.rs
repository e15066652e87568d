//! Which changes can go into the files, and the files with them in.

use super::Tuner;
use crate::analysis::{InputChange, Mended};
use crate::base::number::Shortest;
use crate::base::parallel::Workers;
use crate::eval::Target;

pub struct Change {
    pub id: String,
    /// What the input was when it was first changed.
    pub old: Option<f64>,
    pub new: f64,
}

#[derive(Default)]
pub struct Saving {
    pub files: Vec<Mended>,
    /// Why some changes are in none of them, in a sentence each.
    pub left: Vec<String>,
}

impl Tuner {
    /// Nothing is to be written if that would leave an error, or if an input was edited elsewhere
    /// since it was changed here.
    pub fn saving(&mut self, changes: &[Change], workers: Workers) -> Saving {
        self.set(changes.iter().map(|change| (&*change.id, change.new)));
        let errors = self.view(workers).errors;
        self.set([]);
        if let Some(error) = errors.first() {
            return Saving {
                files: Vec::new(),
                left: vec![format!("the files would have an error, at {error}")],
            };
        }
        let (mut wanted, mut left, mut has_conflict) = (Vec::new(), Vec::new(), false);
        for Change { id, old, new } in changes {
            let Some(input) = self.inputs.get(id) else { continue };
            let name = input.full_name();
            if input.value != *old && input.value != Some(*new) {
                let now =
                    input.value.map_or("a formula".into(), |value| Shortest(value).to_string());
                left.push(format!(
                    "`{name}` was changed to {now} at {}, so nothing is saved",
                    input.place
                ));
                has_conflict = true;
            }
            let target = self.project.model().target(&name).ok().and_then(|target| {
                let own = *target.written.iter().find(|written| written.span == input.span)?;
                Some(Target { written: vec![own], inherited: None, ..target })
            });
            match target {
                Some(target) => {
                    wanted.push(InputChange { name, target, new: *new, is_at_an_end: false })
                }
                None => {
                    left.push(format!("for `{name}`, put {} at {}", Shortest(*new), input.place))
                }
            }
        }
        if has_conflict {
            return Saving { files: Vec::new(), left };
        }
        let rewrite = self.project.rewrite(&wanted, &self.origin);
        left.extend(rewrite.by_hand);
        Saving { files: rewrite.files, left }
    }
}
