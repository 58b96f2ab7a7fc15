//! Each folder of the core uses only those before it, and only `lib.rs` stands beside them.

use std::fs;
use std::path::{Path, PathBuf};

const FOLDERS: [&str; 11] = [
    "base",
    "definition",
    "formats",
    "normalize",
    "split",
    "model",
    "decode",
    "pipeline",
    "rows",
    "train",
    "session",
];

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// What a file names at the crate's top. `depth` is how many modules down the file's own is.
fn uses(code: &str, depth: usize) -> Vec<&str> {
    let (product, tests) = code.split_once("#[cfg(test)]\nmod tests {").unwrap_or((code, ""));
    let mut names = Vec::new();
    for (code, depth) in [(product, depth), (tests, depth + 1)] {
        for top in ["crate::".to_string(), "super::".repeat(depth)] {
            for (at, _) in code.match_indices(&top) {
                let rest = &code[at + top.len()..];
                names.extend(rest.split(|char: char| !char.is_alphanumeric()).next());
            }
        }
    }
    names
}

#[test]
fn each_folder_uses_only_those_before_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let place = |name: &str| FOLDERS.iter().position(|&folder| folder == name);
    for file in files_in(&source).iter().filter(|&file| *file != source.join("lib.rs")) {
        let path = file.strip_prefix(&source).unwrap();
        let own = place(path.iter().next().unwrap().to_str().unwrap());
        assert!(own.is_some(), "{path:?} is in no stage's folder");
        let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
        for name in uses(&fs::read_to_string(file).unwrap(), depth) {
            assert!(place(name).is_some_and(|used| Some(used) <= own), "{path:?} uses {name:?}");
        }
    }
}

#[test]
fn both_ways_to_name_another_folder_are_seen() {
    let code = "use crate::rows::Rows; use super::super::model::Sink; use super::sibling;";
    assert_eq!(uses(code, 2), ["rows", "model"]);
}
