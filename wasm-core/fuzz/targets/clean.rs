//! OpenAI's clean-up and CLIP's encoding. The whole input is the text.

#![no_main]

use std::cell::RefCell;

use isotok_fuzz::Host;
use serde_json::json;

const MERGES: &[u8] = b"t h\nth e</w>\na a\naa aa\ni n\nin g</w>\n";

thread_local! {
    static CLIP: RefCell<Host> = RefCell::new(
        Host::load(&json!({"names": ["merges.txt"]}), &[MERGES]).expect("the merges are valid"),
    );
}

libfuzzer_sys::fuzz_target!(|text: &[u8]| CLIP.with_borrow_mut(|clip| clip.exercise(text)));
