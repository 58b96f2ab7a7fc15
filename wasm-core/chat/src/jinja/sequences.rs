//! The filters on lists and dicts.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::filters::{self, Filter};
use super::predicates;
use crate::meter;
use crate::python::args::{Arg, Args, size};
use crate::python::compare::{self, Comparison};
use crate::python::operators::Operator;
use crate::python::{DictKey, ListKind, Py, Result, Text, Value};
use crate::python::{access, items, py, raise, repr, strings, to_list};

pub fn find(name: &str) -> Option<Filter> {
    Some(match name {
        "batch" => batch,
        "dictsort" => dictsort,
        "first" => |value, _| match py(value) {
            Py::List(list) => Ok(list.take(1).first().cloned().unwrap_or_default()),
            Py::Str(_) => access::item(value, &0.into()),
            _ => Ok(items(value)?.first().cloned().unwrap_or_default()),
        },
        "groupby" => group,
        "items" => |value, _| match py(value) {
            Py::Dict(dict) => ListKind::Generator.of(dict.pairs()?),
            Py::Undefined => ListKind::Generator.of(Vec::new()),
            other => raise!("items needs a dict, not {}", other.type_name()),
        },
        "join" => join,
        "last" => |value, _| match py(value) {
            Py::List(list) if list.kind == ListKind::Generator => {
                raise!("a generator has no last item")
            }
            Py::List(list) => Ok(list.items.last().cloned().unwrap_or_default()),
            Py::Str(_) => access::item(value, &(-1).into()),
            _ => Ok(items(value)?.last().cloned().unwrap_or_default()),
        },
        "list" => |value, _| to_list(value),
        "map" => map,
        "max" => |value, args| extreme(value, args, Comparison::Greater),
        "min" => |value, args| extreme(value, args, Comparison::Less),
        "reject" => |value, args| select(value, AttributePath::default(), args, false),
        "rejectattr" => |value, args| select_by_attribute(value, args, false),
        "reverse" => reverse,
        "select" => |value, args| select(value, AttributePath::default(), args, true),
        "selectattr" => |value, args| select_by_attribute(value, args, true),
        "slice" => slice,
        "sort" => sort,
        "sum" => sum,
        "unique" => unique,
        _ => return None,
    })
}

/// The way from an item to the part of it that a filter looks at. In
/// `map(attribute="function.name")` the keys are `function` and `name`. With no keys, the filter
/// looks at the item itself.
#[derive(Default)]
struct AttributePath {
    keys: Vec<Value>,
    default: Option<Value>,
    ignores_case: bool,
}

impl AttributePath {
    fn parse(dotted: &str) -> Result<Self> {
        meter::spend(4 * dotted.len())?;
        Ok(Self { keys: dotted.split('.').map(access::key_of).collect(), ..Self::default() })
    }

    fn new(attribute: Arg) -> Result<Self> {
        match attribute.given().map(py) {
            Some(Py::Str(dotted)) => Self::parse(dotted),
            _ => Ok(Self { keys: Vec::from_iter(attribute.given().cloned()), ..Self::default() }),
        }
    }

    fn with_case(self, is_case_sensitive: Arg) -> Self {
        Self { ignores_case: !is_case_sensitive.flag(), ..self }
    }

    fn with_default(self, default: Arg) -> Self {
        Self { default: default.given().cloned(), ..self }
    }

    fn follow(&self, item: &Value) -> Result<Value> {
        meter::spend(1 + 2 * self.keys.len())?;
        let found = self.keys.iter().try_fold(item.clone(), |value, key| {
            let found = access::item(&value, key)?;
            Result::Ok(self.default.clone().filter(|_| py(&found).is_undefined()).unwrap_or(found))
        })?;
        match py(&found) {
            Py::Str(text) if self.ignores_case => strings::lower(text).map(Value::from),
            _ => Ok(found),
        }
    }
}

/// `map` and `select` take a false value, such as `None`, for an empty list.
fn items_if_true(value: &Value) -> Result<Cow<'_, [Value]>> {
    if value.is_true() { items(value) } else { Ok(Cow::Borrowed(&[])) }
}

fn map(value: &Value, args: &Args) -> Result<Value> {
    let items = items_if_true(value)?;
    meter::spend(4 * items.len())?;
    if args.positional.is_empty() {
        let [attribute, default] = args.bind(["attribute", "default"])?;
        let path = AttributePath::new(attribute)?.with_default(default);
        return ListKind::Generator
            .of(items.iter().map(|item| path.follow(item)).collect::<Result<_>>()?);
    }
    let (name, args) = args.split_first("filter")?;
    if args.positional.len() > 8 {
        raise!("map has too many arguments");
    }
    let filter = filters::named(name.text()?)?;
    ListKind::Generator.of(items.iter().map(|item| filter(item, &args)).collect::<Result<_>>()?)
}

fn select_by_attribute(value: &Value, args: &Args, wanted: bool) -> Result<Value> {
    let (attribute, args) = args.split_first("attribute")?;
    select(value, AttributePath::new(attribute)?, &args, wanted)
}

/// The items for which the test's result is `wanted`: true for `select`, and false for `reject`.
fn select(value: &Value, path: AttributePath, args: &Args, wanted: bool) -> Result<Value> {
    let test = args.split_first("test").ok();
    let mut kept = Vec::new();
    for item in items_if_true(value)?.iter() {
        let tested = path.follow(item)?;
        let passes = match &test {
            Some((name, args)) => predicates::named(name.text()?)?(&tested, args)?,
            None => tested.is_true(),
        };
        kept.extend((passes == wanted).then(|| item.clone()));
    }
    ListKind::Generator.of(kept)
}

fn join(value: &Value, args: &Args) -> Result<Value> {
    let [separator, attribute] = args.bind(["d", "attribute"])?;
    let (path, mut joined) = (AttributePath::new(attribute)?, Text::default());
    for (at, item) in items(value)?.iter().enumerate() {
        if let Some(separator) = separator.value.filter(|_| at > 0) {
            repr::write_str(&mut joined, separator)?;
        }
        repr::write_str(&mut joined, &path.follow(item)?)?;
    }
    Ok(joined.into())
}

fn reverse(value: &Value, _: &Args) -> Result<Value> {
    let kind = match py(value) {
        Py::Str(text) => return access::slice_text(text, [None, None, Some(-1)]).map(Value::from),
        Py::List(list) if list.kind == ListKind::Generator => ListKind::List,
        _ => ListKind::Generator,
    };
    kind.of(items(value)?.iter().rev().cloned().collect())
}

/// Pairs of `key(item)` and the item, sorted by the first.
fn sorted_by(
    items: &[Value],
    key: &dyn Fn(&Value) -> Result<Value>,
    is_reversed: bool,
) -> Result<Vec<(Value, Value)>> {
    let keyed = items.iter().map(|item| Ok((key(item)?, item.clone())));
    compare::sorted(keyed.collect::<Result<_>>()?, is_reversed)
}

fn without_keys(keyed: Vec<(Value, Value)>) -> Result<Value> {
    ListKind::List.of(keyed.into_iter().map(|pair| pair.1).collect())
}

fn sort(value: &Value, args: &Args) -> Result<Value> {
    let [is_reversed, case, attribute] = args.bind(["reverse", "case_sensitive", "attribute"])?;
    let paths: Vec<_> = match attribute.given().map(py) {
        Some(Py::Str(list)) => {
            meter::spend(4 * list.len())?;
            list.split(',')
                .map(|dotted| Ok(AttributePath::parse(dotted)?.with_case(case)))
                .collect::<Result<_>>()?
        }
        _ => vec![AttributePath::new(attribute)?.with_case(case)],
    };
    let key = |item: &Value| {
        ListKind::List.of(paths.iter().map(|path| path.follow(item)).collect::<Result<_>>()?)
    };
    without_keys(sorted_by(&items(value)?, &key, is_reversed.flag())?)
}

fn dictsort(value: &Value, args: &Args) -> Result<Value> {
    let [case, by, is_reversed] = args.bind(["case_sensitive", "by", "reverse"])?;
    let Py::Dict(dict) = py(value) else {
        raise!("dictsort needs a dict, not {}", py(value).type_name())
    };
    let path = match by.optional_text()?.map_or("key", |text| text) {
        "key" => AttributePath::parse("0")?.with_case(case),
        "value" => AttributePath::parse("1")?.with_case(case),
        _ => raise!("dictsort sorts by key or by value"),
    };
    without_keys(sorted_by(&dict.pairs()?, &|pair| path.follow(pair), is_reversed.flag())?)
}

fn group(value: &Value, args: &Args) -> Result<Value> {
    let [attribute, default, case] = args.bind(["attribute", "default", "case_sensitive"])?;
    let name_path = AttributePath::new(attribute)?.with_default(default);
    let key_path = AttributePath::new(attribute)?.with_default(default).with_case(case);
    let mut groups: Vec<(Value, Vec<Value>)> = Vec::new();
    for (key, item) in sorted_by(&items(value)?, &|item| key_path.follow(item), false)? {
        match groups.last_mut() {
            Some(group) if compare::equal(&group.0, &key)? => group.1.push(item),
            _ => groups.push((key, vec![item])),
        }
    }
    let group = |(_, members): (_, Vec<Value>)| {
        ListKind::Group.of(vec![name_path.follow(&members[0])?, ListKind::List.of(members)?])
    };
    ListKind::List.of(groups.into_iter().map(group).collect::<Result<_>>()?)
}

fn unique(value: &Value, args: &Args) -> Result<Value> {
    let [case, attribute] = args.bind(["case_sensitive", "attribute"])?;
    let (path, mut seen, mut kept) =
        (AttributePath::new(attribute)?.with_case(case), BTreeSet::new(), Vec::new());
    for item in items(value)?.iter() {
        kept.extend(seen.insert(DictKey::of(&path.follow(item)?)?).then(|| item.clone()));
    }
    ListKind::Generator.of(kept)
}

fn extreme(value: &Value, args: &Args, beats: Comparison) -> Result<Value> {
    let [case, attribute] = args.bind(["case_sensitive", "attribute"])?;
    let (path, mut best) = (AttributePath::new(attribute)?.with_case(case), None::<(Value, Value)>);
    for item in items(value)?.iter() {
        let key = path.follow(item)?;
        if best.as_ref().map_or(Ok(true), |best| beats.holds(&key, &best.0))? {
            best = Some((key, item.clone()));
        }
    }
    Ok(best.unwrap_or_default().1)
}

fn sum(value: &Value, args: &Args) -> Result<Value> {
    let [attribute, start] = args.bind(["attribute", "start"])?;
    let (path, start) = (AttributePath::new(attribute)?, start.value.cloned().unwrap_or(0.into()));
    items(value)?.iter().try_fold(start, |sum, item| Operator::Add.apply(&sum, &path.follow(item)?))
}

/// A list of `items`, which `filler` pads to `len` if the template gave one.
fn filled(items: &[Value], len: usize, filler: Arg) -> Result<Value> {
    let mut items = items.to_vec();
    if let Some(filler) = filler.given() {
        meter::spend(len)?;
        items.resize(len, filler.clone());
    }
    ListKind::List.of(items)
}

fn positive(count: Arg) -> Result<usize> {
    match size(count.int()?) {
        0 => raise!("batch and slice need a count above zero"),
        count => Ok(count),
    }
}

fn batch(value: &Value, args: &Args) -> Result<Value> {
    let [count, filler] = args.bind(["linecount", "fill_with"])?;
    let (count, items) = (positive(count)?, items(value)?);
    ListKind::Generator
        .of(items.chunks(count).map(|row| filled(row, count, filler)).collect::<Result<_>>()?)
}

fn slice(value: &Value, args: &Args) -> Result<Value> {
    let [count, filler] = args.bind(["slices", "fill_with"])?;
    let (count, items) = (positive(count)?, items(value)?);
    let (each, longer) = (items.len() / count, items.len() % count);
    let start = |index: usize| index * each + index.min(longer);
    let column = |index| filled(&items[start(index)..start(index + 1)], each + 1, filler);
    ListKind::Generator.of((0..count).map(column).collect::<Result<_>>()?)
}

#[cfg(test)]
mod tests {
    use crate::testing::{assert_prints, assert_renders};

    #[test]
    fn filters_select_sort_and_group() {
        assert_prints(&[
            ("[{'a': 1}, {'a': 2}, {}] | selectattr('a', 'eq', 2) | list", "[{'a': 2}]"),
            ("[{'f': {'n': 'x'}}] | map(attribute='f.n') | join", "x"),
            ("['b', 'A', 'B', 'a'] | sort", "['A', 'a', 'b', 'B']"),
            ("['ax', 'b', 'ay'] | groupby(0)", "[('a', ['ax', 'ay']), ('b', ['b'])]"),
            ("[1, 2, 3] | batch(2, 0) | list", "[[1, 2], [3, 0]]"),
        ]);
    }

    #[test]
    fn a_generator_is_true_and_gives_each_item_once() {
        assert_renders(&[
            ("{{ 'yes' if [0] | select }}", "yes"),
            ("{% set g = [1, 2] | select %}{{ g | first }}{{ g | list }}{{ g | list }}", "1[2][]"),
        ]);
    }
}
