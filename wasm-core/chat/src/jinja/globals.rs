//! The functions that every template has: Jinja's, and the two that transformers adds.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use minijinja::{Error, ErrorKind};

use super::{function, function_with};
use crate::python::args::Args;
use crate::python::namespace::{self, Namespace};
use crate::python::strftime::Now;
use crate::python::{
    Author, Dict, ListKind, Py, Result, Text, Value, items, methods, none, py, raise, repr,
};

/// Jinja's sandbox allows no longer range.
const MOST_RANGE: i64 = 100_000;

/// The kind of the error from `raise_exception`, by which a template refuses a chat. This borrows
/// minijinja's kind for `super()`, which nothing else in this crate can raise.
pub const REFUSAL: ErrorKind = ErrorKind::EvalBlock;

type Global = fn(&Args) -> Result<Value>;

pub fn all() -> impl Iterator<Item = (&'static str, Value)> {
    let all: [(_, Global); 5] = [
        ("cycler", cycler),
        ("joiner", joiner),
        ("namespace", |args| {
            let fields = dict(args)?;
            let mut names = fields.entries().iter().filter_map(|entry| py(&entry.0).text());
            names.try_for_each(|name| namespace::check_name(name))?;
            Namespace::holding(fields)
        }),
        ("raise_exception", |args| {
            let [message] = args.bind(["message"])?;
            Err(Error::new(REFUSAL, repr::str(message.required()?)?.to_string()))
        }),
        ("range", range),
    ];
    let callable = |body: Global| function(move |_, args| body(&Args::new(args)?));
    let from_keys = callable(|args| methods::of_dict(&Dict::default(), "fromkeys", args));
    let dict =
        function_with(("fromkeys", from_keys), |_, args| dict(&Args::new(args)?)?.into_value());
    all.into_iter().map(move |(name, body)| (name, callable(body))).chain([("dict", dict)])
}

pub fn strftime_now(now: Now) -> Value {
    function(move |_, args| {
        now.format(Args::new(args)?.bind(["format"])?[0].text()?).map(Value::from)
    })
}

/// Python's `dict(...)`: from a dict or from pairs, and then from keywords.
pub fn dict(args: &Args) -> Result<Dict> {
    let mut dict = match args.positional {
        [] => Dict::default(),
        [one] if let Py::Dict(dict) = py(one) => dict.copy()?,
        [pairs] => {
            let pair = |pair| match &*items(pair)? {
                [key, value] => Ok((key.clone(), value.clone())),
                _ => raise!("a dict is made of pairs"),
            };
            Dict::from_pairs(items(pairs)?.iter().map(pair).collect::<Result<Vec<_>>>()?)?
        }
        _ => raise!("a dict takes one positional argument at most"),
    };
    for (name, value) in &args.keywords {
        // In `dict(**message)` the keywords come from a message, so they cannot count as the
        // template's.
        dict.insert(Text::new(name, Author::Caller).into(), value.clone())?;
    }
    Ok(dict)
}

fn range(args: &Args) -> Result<Value> {
    let [first, second, step] = args.bind(["start", "stop", "step"])?;
    let (start, stop) =
        if second.value.is_some() { (first.int()?, second.int()?) } else { (0, first.int()?) };
    let step = step.int_or(1)?;
    match (stop - start + step - step.signum()).checked_div(step) {
        None => raise!("a range's step cannot be zero"),
        Some(count) if count > MOST_RANGE => raise!("a range may have up to {MOST_RANGE} items"),
        Some(count) => ListKind::Range([start, stop, step])
            .of((0..count).map(|index| (start + index * step).into()).collect()),
    }
}

fn joiner(args: &Args) -> Result<Value> {
    let [separator] = args.bind(["sep"])?;
    let separator =
        separator.optional_text()?.map_or(Ok(Text::new(", ", Author::Template)), Text::copy)?;
    let (separator, calls) = (Value::from(separator), AtomicUsize::new(0));
    Ok(function(move |_, _| match calls.fetch_add(1, Relaxed) {
        0 => Ok(Text::default().into()),
        _ => Ok(separator.clone()),
    }))
}

fn cycler(args: &Args) -> Result<Value> {
    if args.positional.is_empty() {
        raise!("a cycler needs an item");
    }
    // A cycler is a namespace, and its items are a field of that, which is emptied when the render
    // ends. If `next` and `reset` held the items, `set ns.x = cycler(ns.x).next` in a loop would
    // build a chain so long that freeing it overflows the stack.
    const ITEMS: &str = "_items";
    let mut fields = Dict::default();
    fields.set(ITEMS, ListKind::List.of(args.positional.to_vec())?)?;
    fields.set("current", args.positional[0].clone())?;
    let (cycler, at) = (Namespace::holding(fields)?, Arc::new(AtomicUsize::new(0)));
    for (name, advances) in [("next", true), ("reset", false)] {
        let (own, at, len) = (cycler.clone(), at.clone(), args.positional.len());
        let method = function(move |_, _| {
            let namespace = own.downcast_object_ref::<Namespace>();
            let items =
                namespace.and_then(|it| it.fields().field(ITEMS).cloned()).unwrap_or_default();
            let before = at.load(Relaxed);
            at.store(if advances { (before + 1) % len } else { 0 }, Relaxed);
            namespace::assign(&own, "current", &items.get_item_by_index(at.load(Relaxed))?)?;
            if advances { items.get_item_by_index(before) } else { Ok(none()) }
        });
        namespace::assign(&cycler, name, &method)?;
    }
    Ok(cycler)
}

#[cfg(test)]
mod tests {
    use crate::testing::{assert_renders, error_of, render};

    #[test]
    fn the_functions_are_jinjas() {
        assert_renders(&[
            (
                "{{ range(5, 0, -2) | list }}{{ dict([('a', 1)], b=2) }}",
                "[5, 3, 1]{'a': 1, 'b': 2}",
            ),
            ("{% set c = cycler(1, 2) %}{{ c.next() }}{{ c.next() }}{{ c.current }}", "121"),
            ("{% set j = joiner('+') %}{{ j() }}a{{ j() }}b", "a+b"),
        ]);
    }

    #[test]
    fn a_refusal_is_in_the_templates_own_words() {
        assert_eq!(error_of(render("{{ raise_exception('No tools') }}")), "No tools");
    }
}
