//! Requests as a host sends them. With the merges "a b", "a" is 64, "b" 65 and "ab" 256.

use serde_json::{Value, json};

use super::*;
use crate::base::error::{Error, error};

fn ask(session: &mut Session, op: u32, parts: &[&[u8]]) -> Result<Vec<Vec<u8>>> {
    let reply = session.send(Request { op, row: 1, ..Request::default() }, parts)?;
    Ok(reply.parts().map(Vec::from).collect())
}

fn ask_json(session: &mut Session, op: u32, request: Value, rest: &[&[u8]]) -> Result<Value> {
    let reply = ask(session, op, &[&[request.to_string().as_bytes()], rest].concat())?;
    Ok(serde_json::from_slice(&reply[0]).unwrap())
}

fn load(mut options: Value) -> Result<Session> {
    let mut session = Session::default();
    options["names"] = json!(["merges.txt"]);
    ask_json(&mut session, LOAD, options, &[b"a b\n"]).map(|_| session)
}

fn prepare(mut request: Value) -> Result<Value> {
    (request["limits"], request["seed"]) = (json!({}), json!(1));
    ask_json(&mut Session::default(), PREPARE, request, &[])
}

fn words(numbers: &[u32]) -> &[u8] {
    cast_slice(numbers)
}

#[test]
fn a_batch_gives_its_ids_and_where_each_text_ends() {
    let reply = ask(&mut load(json!({})).unwrap(), ENCODE, &[b"aab", b"", b"b"]).unwrap();
    assert_eq!(reply, [words(&[64, 256, 65]), words(&[2, 2, 3])]);
}

#[test]
fn a_token_may_stand_for_part_of_a_character() {
    // Id 127 is the byte 0xc3, and 257 the end of text.
    let reply = ask(&mut load(json!({})).unwrap(), TOKEN_BYTES, &[words(&[256, 127, 257])]);
    assert_eq!(reply.unwrap(), [b"ab\xc3<|endoftext|>", words(&[2, 3, 16])]);
}

#[test]
fn a_wrong_type_is_named_as_the_host_spelled_it() {
    let mut session = load(json!({})).unwrap();
    for key in ["max_length", "maxLength"] {
        let error = ask_json(&mut session, ROWS, json!({ key: "5" }), &[]).unwrap_err();
        assert_eq!(error, error!(Type, "{key} must be an integer"));
        let options = json!({ key: 1, "truncation": true });
        assert_eq!(ask_json(&mut session, ROWS, options, &[b"aa"]).unwrap()["width"], 1);
    }
}

#[test]
fn only_rows_of_unequal_length_need_a_pad() {
    let mut session = load(json!({})).unwrap();
    assert_eq!(ask_json(&mut session, ROWS, json!({}), &[b"a", b"ab"]).unwrap()["width"], 1);
    let error = ask_json(&mut session, ROWS, json!({}), &[b"a", b"aa"]).unwrap_err();
    assert_eq!(error, error!(Input + Argument, "{}", isotok_shared::messages::NO_PAD));
}

#[test]
fn every_option_that_hosts_offer_is_read() {
    let is_unread = |error: Error| error.to_string().contains("is not supported");
    assert!(load(json!({ "speed": true })).is_err_and(is_unread));
    for &name in OWN_LOAD_OPTIONS.iter().chain(CLASS_OPTIONS) {
        assert!(!load(json!({ name: true })).is_err_and(is_unread), "{name}");
    }
    let mut session = load(json!({})).unwrap();
    for &(name, kind) in ROW_OPTIONS {
        let value = match kind {
            OptionType::Integer => json!(1),
            OptionType::Flag | OptionType::Switch => json!(true),
            OptionType::Name => json!("left"),
        };
        let reply = ask_json(&mut session, ROWS, json!({ name: value }), &[]);
        assert!(!reply.is_err_and(is_unread), "{name}");
    }
}

#[test]
fn a_folder_gives_only_its_tokenizers_files() {
    let files = json!([["model.bin", 1u64 << 40], ["merges.txt", 4]]);
    let reply = prepare(json!({ "files": files, "folder": "model" })).unwrap();
    assert_eq!(reply["chosen"], json!([[1, "merges.txt", false]]));
    let error = prepare(json!({ "folder": "model" })).unwrap_err();
    assert!(error.to_string().starts_with("model: found no "));
}

#[test]
fn a_vocab_may_have_the_name_of_its_merges() {
    let reply = prepare(json!({ "files": [["a", 1], ["a", 1]], "has_vocab": true })).unwrap();
    assert_eq!(reply["chosen"], json!([[0, "a", false], [1, "vocab", false]]));
}
