//! Macros. minijinja runs the body; the arguments are bound here, by Jinja's rules, which know
//! `varargs` and `kwargs` and let a default read the arguments before it.

use std::collections::BTreeSet;
use std::sync::Arc;

use minijinja::machinery::ast::{self, Expr, Spanned, Stmt};

use super::expressions::{SCOPES_PER_STEP, apply, constant, list, variable};
use super::lower::{Enclosure, Lowering, Statements, branch, print, set};
use super::output;
use super::prepare::refuse;
use crate::jinja::{function, globals};
use crate::meter;
use crate::python::args::Args;
use crate::python::{ListKind, Result, Value, raise};

const MOST_PARAMETERS: usize = 64;

/// What each statement and expression in a macro adds to the cost of compiling.
const STEPS_PER_NODE: usize = 32;

/// A hidden parameter of every macro. Its bit n is set if the call left out parameter n, so that
/// the body computes that default. The space keeps any template from spelling the name.
const MISSING: &str = "missing arguments";

/// Parameters that a macro has without declaring them, if its body reads them.
const IMPLICIT: [&str; 3] = ["varargs", "kwargs", "caller"];

struct Signature {
    name: String,
    parameters: Vec<String>,
    /// For each name in `IMPLICIT`, whether the macro has it.
    implicit: [bool; 3],
}

impl Signature {
    /// Turns a call's arguments into those of the lowered macro, which are all positional: one for
    /// each parameter, then `MISSING`, then the implicit parameters that the macro has.
    fn bind(&self, values: &[Value]) -> Result<Vec<Value>> {
        let Args { positional, mut keywords } = Args::new(values)?;
        meter::spend(24 + self.parameters.len() * (2 + keywords.len()))?;
        let mut take = |name: &str| {
            keywords.iter().position(|keyword| keyword.0 == name).map(|at| keywords.remove(at).1)
        };
        let (mut bound, mut missing) = (Vec::new(), 0u64);
        for (at, name) in self.parameters.iter().enumerate() {
            let value = positional.get(at).cloned().or_else(|| take(name));
            missing |= u64::from(value.is_none()) << at;
            bound.push(value.unwrap_or_default());
        }
        bound.push(missing.into());
        let [has_varargs, has_kwargs, has_caller] = self.implicit;
        let caller = has_caller.then(|| take("caller").unwrap_or_default());
        match positional.get(self.parameters.len()..).unwrap_or_default() {
            extra if has_varargs => bound.push(ListKind::Tuple.of(extra.to_vec())?),
            [] => {}
            _ => raise!("the macro {} takes up to {} arguments", self.name, self.parameters.len()),
        }
        match keywords.first() {
            _ if has_kwargs => {
                bound.push(globals::dict(&Args { positional: &[], keywords })?.into_value()?)
            }
            Some((name, _)) => raise!("the macro {} takes no argument {name}", self.name),
            None => {}
        }
        bound.extend(caller);
        Ok(bound)
    }

    /// Wraps minijinja's macro in a function that returns what it prints.
    fn wrap(self: Arc<Self>, body: Value) -> Value {
        function(move |state, values| {
            let start = output::position();
            body.call(state, &self.bind(values)?)?;
            output::capture(start).map(Value::from)
        })
    }
}

impl<'a> Lowering<'a> {
    /// Appends the lowered macro, and a `set` that replaces it by its wrapper under the same name.
    pub fn define_macro(
        &mut self,
        name: &'a str,
        it: &Spanned<ast::Macro<'a>>,
        out: &mut Statements<'a>,
    ) -> Result<()> {
        let (span, first_name, first_node) = (it.span(), self.names_read.len(), self.nodes);
        if it.args.len() > MOST_PARAMETERS {
            return refuse(span, "a macro has too many parameters");
        }
        let id = |arg: &Expr<'a>| if let Expr::Var(var) = arg { var.id } else { "" };
        let (parameters, mut body) = (Vec::from_iter(it.args.iter().map(id)), Vec::new());
        for (at, default) in (it.args.len() - it.defaults.len()..).zip(&it.defaults) {
            let is_missing = apply(span, [variable(MISSING, span)], move |values| {
                Ok((u64::try_from(values[0].clone())? >> at & 1).into())
            });
            let fill = set(variable(parameters[at], span), self.expression(default)?);
            body.push(branch(is_missing, vec![fill], Vec::new()));
        }
        self.bindings.bind(name);
        let checkpoint = self.bindings.checkpoint();
        parameters.iter().for_each(|name| self.bindings.bind(name));
        body.extend(self.body_in(Enclosure { is_nested: true, is_scoped: true }, &it.body)?);
        self.bindings.forget_since(checkpoint);
        // To compile a macro, minijinja walks all of it, and so an inner macro once for each outer.
        meter::spend((self.nodes - first_node).saturating_mul(STEPS_PER_NODE))?;

        // minijinja misses some of the outer variables that a macro reads, as in `set x = x + 1`.
        // So the body starts with `{% if false %}{{ [x, ...] }}{% endif %}`, which names them all.
        let read = BTreeSet::from_iter(self.names_read[first_name..].iter().copied());
        self.nodes += read.len();
        let all = list(read.iter().map(|name| variable(name, span)).collect(), span);
        body.insert(0, branch(constant(false.into(), span), vec![print(all)], Vec::new()));

        let implicit = IMPLICIT.map(|name| read.contains(name) && !parameters.contains(&name));
        let extra =
            IMPLICIT.into_iter().zip(implicit).filter_map(|(name, has)| has.then_some(name));
        let args = parameters.iter().copied().chain([MISSING]).chain(extra);
        let args = args.map(|name| variable(name, span)).collect();
        out.push(Stmt::Macro(Spanned::new(
            ast::Macro { name, args, defaults: Vec::new(), body },
            span,
        )));

        let parameters = parameters.into_iter().map(String::from).collect();
        let signature = Arc::new(Signature { name: name.into(), parameters, implicit });
        // Each definition looks up the variables that the macro reads, and keeps them.
        let for_names: usize = read.iter().map(|name| 16 + name.len() / 2).sum();
        let steps = 32 + for_names + read.len() * (self.scopes / SCOPES_PER_STEP);
        let wrapped = apply(span, [variable(name, span)], move |values| {
            meter::spend(steps).map(|()| signature.clone().wrap(values[0].clone()))
        });
        out.push(set(variable(name, span), wrapped));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{assert_renders, error_of, render};

    #[test]
    fn arguments_are_bound_by_jinjas_rules() {
        assert_renders(&[
            ("{% macro m(a, b=a + 1) %}{{ b }}{% endmacro %}{{ m(1) }} {{ m(1, none) }}", "2 None"),
            (
                "{% macro m(a) %}{{ varargs }}{{ kwargs }}{% endmacro %}{{ m(1, 2, c=3) }}",
                "(2,){'c': 3}",
            ),
            (
                "{% macro m() %}<{{ caller(1) }}>{% endmacro %}{% call(a) m() %}{{ a }}{% endcall %}",
                "<1>",
            ),
        ]);
        let error = error_of(render("{% macro m() %}{% endmacro %}{{ m(a=1) }}"));
        assert!(error.ends_with("the macro m takes no argument a"), "{error}");
    }
}
