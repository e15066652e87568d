//! Holds the source to the layers that ARCHITECTURE.md describes.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// The text of each source file, by its module's path, such as `cli::guard`.
fn modules(root: &str) -> BTreeMap<String, String> {
    fn visit(path: &Path, module: &str, modules: &mut BTreeMap<String, String>) {
        for entry in fs::read_dir(path).unwrap() {
            let path = entry.unwrap().path();
            let name = match path.file_stem().unwrap().to_str().unwrap() {
                "mod" => module.to_owned(),
                name => format!("{module}::{name}").trim_start_matches("::").to_owned(),
            };
            if path.is_dir() {
                visit(&path, &name, modules);
            } else if path.extension().is_some_and(|it| it == "rs") {
                modules.insert(name, fs::read_to_string(path).unwrap());
            }
        }
    }
    let mut modules = BTreeMap::new();
    visit(root.as_ref(), "", &mut modules);
    modules
}

/// The paths in the module's code that start at the crate or at its parent, written out in full.
fn imports(module: &str, text: &str) -> Vec<String> {
    let code = text.split("#[cfg(test)]\nmod tests").next().unwrap();
    let parent = module.rsplit_once("::").map_or("", |(parent, _)| parent);
    let mut imports = Vec::new();
    for line in code.lines().filter(|line| !line.trim_start().starts_with("//")) {
        for path in line.split(|it: char| !it.is_alphanumeric() && !"_:".contains(it)) {
            if let Some(rest) = path.strip_prefix("crate::") {
                imports.push(rest.to_owned());
            } else if let Some(rest) = path.strip_prefix("super::") {
                imports.push(format!("{parent}::{rest}"));
            }
        }
    }
    imports
}

fn folder(path: &str) -> &str {
    path.split("::").next().unwrap()
}

/// The row of each folder in ARCHITECTURE.md's table.
fn layers() -> BTreeMap<String, usize> {
    let page = fs::read_to_string("ARCHITECTURE.md").unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| folder")).skip(2);
    let mut layers = BTreeMap::new();
    for (row, line) in table.take_while(|line| line.starts_with('|')).enumerate() {
        for name in line.split('|').nth(1).unwrap().split(',') {
            layers.insert(name.trim_matches([' ', '`']).to_owned(), row);
        }
    }
    layers
}

#[test]
fn imports_run_only_down_the_table() {
    let (layers, mut crossings) = (layers(), 0);
    for (module, text) in modules("src") {
        let own = folder(&module);
        if !Path::new("src").join(own).is_dir() || module.ends_with("::tests") {
            continue;
        }
        let row = layers.get(own).unwrap_or_else(|| panic!("the table lacks `{own}`"));
        for import in imports(&module, &text).iter().filter(|import| folder(import) != own) {
            let is_below = layers.get(folder(import)).is_some_and(|other| other > row);
            assert!(is_below, "`{module}` imports `{import}`");
            crossings += 1;
        }
    }
    assert!(crossings > 500, "the imports were not found");
}

#[test]
fn no_front_end_imports_another() {
    let is_folder = |name: &&str| !name.is_empty() && Path::new("src/front").join(name).is_dir();
    let front_end = |path: &'_ str| {
        path.strip_prefix("front::").map(folder).filter(is_folder).map(String::from)
    };
    // Rule files hold formulas and name tables, whose cells hold formulas too.
    let allowed = [
        ("native", "formula"),
        ("native", "tables"),
        ("tables", "formula"),
        ("tables", "workbook"),
        ("workbook", "formula"),
    ];
    for (module, text) in modules("src") {
        let Some(own) = front_end(&module) else { continue };
        for import in imports(&module, &text) {
            let Some(other) = front_end(&import).filter(|other| *other != own) else { continue };
            assert!(allowed.contains(&(&own, &other)), "`{module}` imports `{import}`");
        }
    }
}

#[test]
fn the_modules_of_cli_and_of_load_import_each_other_in_no_cycle() {
    let mut left = modules("src");
    left.retain(|module, _| matches!(folder(module), "cli" | "load") && !module.ends_with("tests"));
    let names: Vec<_> = left.keys().cloned().collect();
    let module_of = |path: &str| {
        names.iter().rfind(|name| format!("{path}::").starts_with(&format!("{name}::"))).cloned()
    };
    // A module needs its children and its imports. Those that need nothing are taken away in turn.
    while !left.is_empty() {
        let needs_nothing = |(module, text): &(&String, &String)| {
            let has_child = left.keys().any(|other| other.starts_with(&format!("{module}::")));
            let mut needed = imports(module, text).into_iter().filter_map(|it| module_of(&it));
            !has_child && needed.all(|other| other == **module || !left.contains_key(&other))
        };
        let Some((module, _)) = left.iter().find(needs_nothing) else {
            panic!("there is a cycle among {:?}", left.keys());
        };
        left.remove(&module.clone());
    }
}

#[test]
fn no_dead_code_is_silenced() {
    let lint = ["dead", "code"].join("_");
    for root in ["src", "tests", "benches", "examples"] {
        for (module, text) in modules(root) {
            // The library alone leaves out the questions that only the command line asks.
            let text = text.replace(&format!(r#"not(feature = "cli"), allow({lint}"#), "");
            assert!(!text.contains(&format!("({lint}")), "{root}: {module}");
        }
    }
}
