//! Each folder of the core uses only those before it, and only `lib.rs` stands beside them. Inside a
//! folder, the same holds for its subfolders.

use std::fs;
use std::path::{Path, PathBuf};

/// Each folder comes after its own subfolders, which it may use. They may also use its files.
const FOLDERS: &str = "base/tables base/json base/regex base definition formats/tokenizer_json \
    formats/gguf formats/packed formats transformers load normalize/clip normalize split model/cache model/bpe model/sentencepiece model \
    decode loops pipeline/plan pipeline/chat pipeline rows/chunks rows save train session";

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// The paths from the crate's top that the code of a `module` names with `crate::` or `super::`. Each
/// name in a list such as `super::{a, b}` counts.
fn uses(code: &str, module: &[&str]) -> Vec<String> {
    let mut paths = Vec::new();
    let starts = code.match_indices("crate::").chain(code.match_indices("super::"));
    for (at, _) in starts.filter(|&(at, _)| !code[..at].ends_with("::")) {
        let len = code[at..].find(|it: char| !it.is_alphanumeric() && !"_:".contains(it)).unwrap();
        let (path, rest) = code[at..].split_at(len);
        let ups = path.matches("super::").count();
        let top = if ups == 0 { &[] } else { &module[..module.len() - ups] };
        let stem = format!(
            "{}::{}",
            top.join("::"),
            path.rsplit_once(if ups == 0 { "crate::" } else { "super::" }).unwrap().1
        );
        let names = rest.strip_prefix('{').map_or("", |list| list.split('}').next().unwrap());
        paths.extend(names.split(',').map(|name| format!("{stem}{}", name.trim())));
    }
    paths
}

/// The place in `FOLDERS` of the innermost folder on a path, and that folder.
fn folder_of(path: &str) -> Option<(usize, &'static str)> {
    let names = Vec::from_iter(
        path.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty()),
    );
    FOLDERS
        .split_whitespace()
        .enumerate()
        .find(|it| names.starts_with(&Vec::from_iter(it.1.split('/'))))
}

#[test]
fn each_folder_uses_only_those_before_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for file in files_in(&source).iter().filter(|&file| *file != source.join("lib.rs")) {
        let path = file.strip_prefix(&source).unwrap().with_extension("");
        let (place, own) = folder_of(path.to_str().unwrap()).expect("the folder is listed");
        assert_eq!(Path::new(own), path.parent().unwrap(), "the subfolder is listed");
        let module =
            Vec::from_iter(path.iter().map(|it| it.to_str().unwrap()).filter(|&it| it != "mod"));
        let code = fs::read_to_string(file).unwrap();
        let (product, tests) = code.split_once("#[cfg(test)]\nmod tests {").unwrap_or((&code, ""));
        for used in
            [uses(product, &module), uses(tests, &[&module[..], &["tests"]].concat())].concat()
        {
            let is_allowed = |(at, folder): (usize, &str)| at <= place || own.starts_with(folder);
            assert!(folder_of(&used).is_some_and(is_allowed), "{path:?} uses {used}");
        }
    }
}

#[test]
fn every_way_to_name_another_folder_is_seen() {
    let code = "use crate::rows::Rows; use super::super::{cache, Sink}; fn f(a: &super::Pairs)";
    let used = uses(code, &["model", "bpe", "bytes"]);
    let folders = Vec::from_iter(used.iter().map(|path| folder_of(path).unwrap().1));
    assert_eq!(folders, ["rows", "model/cache", "model", "model/bpe"]);
}
