use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use tempfile::TempDir;

use super::{CLOCK_TICK, Changes, PAUSE};

/// A folder of files, some of which are followed. The output is `mod/out.json`.
struct Scene {
    /// Dropped first, since Windows may not remove a folder that is watched.
    changes: Changes,
    folder: TempDir,
    paths: Vec<PathBuf>,
}

impl Scene {
    /// The first reading is under way.
    fn reading(files: &[&str], followed: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        let paths = followed.iter().map(|name| folder.path().join(name)).collect();
        let mut scene = Self { folder, paths, changes: Changes::new(None) };
        for name in files {
            scene.write(name);
        }
        scene.changes = Changes::new(Some(&scene.path("mod/out.json")));
        scene
    }

    fn watching(files: &[&str], followed: &[&str]) -> Self {
        let mut scene = Self::reading(files, followed);
        scene.follow();
        scene
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), name).unwrap();
    }

    fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap();
    }

    #[cfg(unix)]
    fn link(&self, name: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.path(".link")).unwrap();
        self.rename(".link", name);
    }

    fn follow(&mut self) {
        self.changes.follow(&self.paths).unwrap();
    }

    #[track_caller]
    fn runs_once(&mut self) {
        // The limit only keeps a failure from hanging.
        let limit = Duration::from_secs(60);
        assert!(self.changes.was_saved_during_reading || self.changes.changes_within(limit));
        self.changes.was_saved_during_reading = true;
        self.changes.wait();
        self.follow();
        self.stays_still();
    }

    #[track_caller]
    fn stays_still(&self) {
        assert!(!self.changes.was_saved_during_reading);
        while self.changes.changes_within(PAUSE) {
            // macOS may tell of a change late, and calls a write to a recent file its creation.
            if !cfg!(target_os = "macos") {
                panic!("it would run again");
            }
        }
    }
}

#[test]
fn a_file_is_followed_through_being_written_deleted_and_replaced() {
    let mut scene = Scene::watching(&["a.ron"], &["a.ron"]);
    scene.write("a.ron");
    scene.runs_once();
    scene.remove("a.ron");
    scene.runs_once();
    for _ in 0..2 {
        scene.write("new");
        scene.rename("new", "a.ron");
        scene.runs_once();
    }
}

#[cfg(any(windows, target_os = "macos"))]
#[test]
fn a_file_may_be_named_in_another_case() {
    let mut scene = Scene::watching(&["Game.ron", "new"], &["game.ron"]);
    scene.rename("new", "Game.ron");
    scene.runs_once();
}

#[test]
fn a_file_is_awaited_in_a_folder_that_does_not_exist() {
    let mut scene = Scene::watching(&[], &["x/y/a.ron"]);
    fs::create_dir(scene.path("x")).unwrap();
    scene.runs_once();
    fs::create_dir(scene.path("x/y")).unwrap();
    scene.runs_once();
    scene.write("x/y/a.ron");
    scene.runs_once();
}

// Windows refuses to rename a folder while one under it is watched.
#[cfg(unix)]
#[test]
fn a_folder_on_the_way_may_be_replaced() {
    let mut scene = Scene::watching(&["x/y/a.ron", "new/y/a.ron"], &["x/y/a.ron"]);
    scene.rename("x", "old");
    scene.rename("new", "x");
    scene.runs_once();
    scene.write("old/y/a.ron");
    scene.stays_still();
    scene.write("x/y/a.ron");
    scene.runs_once();
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_may_be_pointed_elsewhere() {
    let mut scene = Scene::reading(&["one/b.ron", "two/b.ron"], &["a.ron"]);
    scene.link("a.ron", "current/b.ron");
    scene.link("current", "one");
    scene.follow();
    scene.write("one/b.ron");
    scene.runs_once();
    for target in ["two", "current", "three"] {
        scene.link("current", target);
        scene.runs_once();
    }
    scene.write("three/b.ron");
    scene.runs_once();
}

#[test]
fn a_new_or_lost_name_in_a_mod_counts() {
    let mut scene = Scene::watching(&["mod/items/a.item"], &["mod", "mod/items"]);
    scene.write("mod/items/b.item");
    scene.runs_once();
    scene.remove("mod/items/a.item");
    scene.runs_once();
    scene.write("mod/monsters/c.monstertype");
    scene.runs_once();
}

#[test]
fn a_save_during_any_reading_counts() {
    for saved in ["mod/a.ron", "mod/new.ron"] {
        let mut scene = Scene::reading(&["mod/a.ron"], &["mod", "mod/a.ron"]);
        std::thread::sleep(CLOCK_TICK);
        scene.write(saved);
        scene.follow();
        scene.runs_once();
        scene.remove(saved);
        scene.follow();
        scene.runs_once();
    }
}

#[test]
fn reads_the_output_and_other_files_do_not_count() {
    let files = ["mod/a.ron", "mod/log.txt", "mod/.git/index"];
    let mut scene = Scene::watching(&files, &["mod", "mod/a.ron", "mod/out.json"]);
    fs::read(scene.path("mod/a.ron")).unwrap();
    for name in ["beside.ron", "mod/log.txt", "mod/.git/new", "mod/.a.ron.swp", "mod/.draft"] {
        scene.write(name);
    }
    scene.rename("mod/.draft", "mod/out.json");
    scene.stays_still();
    scene.write("mod/out.json");
    scene.follow();
    scene.stays_still();
}

#[test]
fn a_spreadsheet_program_causes_one_run_for_a_save_and_none_for_its_lock() {
    for (lock, draft) in [("mod/~$x.xlsx", "mod/5F3A09C1"), ("mod/.~lock.x.xlsx#", "mod/lu41.tmp")]
    {
        let mut scene = Scene::watching(&["mod/x.xlsx"], &["mod", "mod/x.xlsx"]);
        scene.write(lock);
        scene.write(draft);
        scene.stays_still();
        scene.rename("mod/x.xlsx", "mod/7B20E4D6.tmp");
        scene.rename(draft, "mod/x.xlsx");
        scene.remove("mod/7B20E4D6.tmp");
        scene.runs_once();
        scene.remove(lock);
        scene.stays_still();
    }
}
