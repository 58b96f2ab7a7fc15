//! Each part of the crate uses only those before it. Unit tests may use any.

use std::fs;
use std::path::Path;

const PARTS: [&str; 11] = [
    "meter", "python", "jinja", "template", "errors", "files", "chat", "turns", "runner",
    "training", "session",
];

/// The parts that `code` names. `depth` is how many modules down the file's own is.
fn uses(code: &str, depth: usize) -> Vec<&str> {
    let product = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let mut names = Vec::new();
    for top in ["crate::".to_string(), "super::".repeat(depth)] {
        for rest in product.split(&top).skip(1) {
            let paths = match rest.strip_prefix('{') {
                Some(group) => group.split(';').next().unwrap().split(',').collect(),
                None => vec![rest],
            };
            let heads =
                paths.iter().flat_map(|it| it.trim().split(|c| !char::is_alphabetic(c)).next());
            names.extend(heads.filter(|head| PARTS.contains(head)));
        }
    }
    names
}

fn check(path: &Path, allowed: &[&str], depth: usize) {
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap() {
            let inner = entry.unwrap().path();
            check(&inner, allowed, depth + usize::from(!inner.ends_with("mod.rs")));
        }
        return;
    }
    for name in uses(&fs::read_to_string(path).unwrap(), depth) {
        assert!(allowed.contains(&name), "{path:?} uses {name}");
    }
}

#[test]
fn each_part_uses_only_those_before_it() {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        match PARTS.iter().position(|&part| part == name) {
            Some(at) => check(&path, &PARTS[..=at], 1),
            None => assert!(matches!(name, "lib" | "testing"), "give {name} a place in PARTS"),
        }
    }
}

#[test]
fn each_way_to_name_another_part_is_seen() {
    let code =
        "use crate::files::X; use crate::{meter, turns}; use super::super::chat; use super::y;";
    assert_eq!(uses(code, 2), ["files", "meter", "turns", "chat"]);
}
