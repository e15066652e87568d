//! Runs the examples in the README and the manual, each page in a folder of its own.
//!
//! A block marked `file=NAME` is saved, or applied if it is a diff. In a `console` block, each `$`
//! line is run, and must print what follows it; `? 1` is an exit status other than 0.

use std::fs;
use std::io::Read;
use std::path::Path;

use crate::common::{Folder, project};
use crate::live;

#[test]
fn the_examples_print_what_the_pages_show() {
    let manual = fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages: Vec<_> = manual
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
        .chain([project("README.md").into()])
        .collect();
    assert!(pages.len() > 10);
    for page in pages {
        keep_fresh(&page, &rerun(&fs::read_to_string(&page).unwrap()));
    }
}

#[test]
fn the_chart_in_the_readme_is_the_programs_own() {
    let chart =
        with_examples().run("plot rules/game/emberfall.ron --stat hp --format svg").succeeds();
    keep_fresh(project("docs/emberfall.svg").as_ref(), &chart.stdout);
}

fn keep_fresh(path: &Path, fresh: &str) {
    if std::env::var_os("LEVELMOD_BLESS").is_some() {
        fs::write(path, fresh).unwrap();
    }
    let kept = fs::read_to_string(path).unwrap();
    let difference = kept.lines().zip(fresh.lines()).find(|(kept, fresh)| kept != fresh);
    assert!(
        kept == fresh,
        "{} is stale at {difference:?}; `LEVELMOD_BLESS=1 cargo test` rewrites it",
        path.display()
    );
}

fn with_examples() -> Folder {
    fn copy(name: &str, folder: &Folder) {
        match fs::read_dir(project(name)) {
            Ok(entries) => entries.for_each(|entry| {
                copy(&format!("{name}/{}", entry.unwrap().file_name().display()), folder)
            }),
            Err(_) => folder.write(name, fs::read(project(name)).unwrap()),
        }
    }
    let folder = Folder::empty();
    copy("rules", &folder);
    folder
}

/// The page, with what its commands print now.
fn rerun(page: &str) -> String {
    let folder = with_examples();
    let part = |(place, part): (usize, &str)| {
        let Some((info, body)) = part.split_once('\n').filter(|_| place % 2 == 1) else {
            return part.to_owned();
        };
        match info.split_once(" file=") {
            Some(("diff", file)) => {
                let [old, new] = ['-', '+']
                    .map(|sign| body.lines().find_map(|line| line.strip_prefix(sign)).unwrap());
                assert!(folder.read(file).contains(old));
                folder.write(file, folder.read(file).replace(old, new));
            }
            Some(("workbook", file)) => {
                let tabs = body.split('[').filter_map(|tab| tab.split_once("]\n"));
                live::workbook(&Vec::from_iter(tabs)).save(folder.path(file)).unwrap();
            }
            Some((_, file)) => folder.write(file, body),
            None if info == "console" => {
                let commands = body.lines().filter_map(|line| line.strip_prefix("$ "));
                return commands.fold("console\n".into(), |block: String, command| {
                    block + &transcript(command, &folder)
                });
            }
            None => {}
        }
        part.to_owned()
    };
    Vec::from_iter(page.split("```").enumerate().map(part)).join("```")
}

fn transcript(line: &str, folder: &Folder) -> String {
    let words: Vec<_> = line.split(' ').map(|word| word.trim_matches('\'')).collect();
    let mut printed = String::new();
    match words[..] {
        ["cp", from, to] => folder.write(to, folder.read(from)),
        ["levelmod", ref arguments @ ..] | ["cargo", "run", "--", ref arguments @ ..] => {
            // Both streams share one pipe, as they share a terminal.
            let (mut reader, writer) = std::io::pipe().unwrap();
            let mut child = folder
                .command(arguments)
                .env("COLUMNS", "80")
                .stderr(writer.try_clone().unwrap())
                .stdout(writer)
                .spawn()
                .unwrap();
            reader.read_to_string(&mut printed).unwrap();
            printed.extend(
                child
                    .wait()
                    .unwrap()
                    .code()
                    .filter(|&status| status != 0)
                    .map(|status| format!("? {status}\n")),
            );
        }
        _ => panic!("no such command: {line}"),
    }
    format!("$ {line}\n{printed}")
}
