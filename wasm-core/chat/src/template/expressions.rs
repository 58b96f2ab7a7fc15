//! Rewrites each operation in an expression as a call of the function that does it Python's way.
//! Only names, `and`, `or`, `not` and `if` are left to minijinja.

use minijinja::State;
use minijinja::machinery::Span;
use minijinja::machinery::ast::{
    self, BinOpKind, CallArg, CompareOpKind, Expr, Spanned, UnaryOpKind,
};

use super::lower::Lowering;
use super::{output, prepare};
use crate::jinja::{filters, function, predicates};
use crate::meter;
use crate::python::args::Args;
use crate::python::compare::Comparison;
use crate::python::operators::{self, Operator};
use crate::python::{Author, Dict, ListKind, Py, Result, Text, Value};
use crate::python::{access, methods, none, py, raise, repr, to_list};

/// Searching this many scopes for a name takes about as long as one step.
pub const SCOPES_PER_STEP: usize = 4;

pub fn constant<'a>(value: Value, span: Span) -> Expr<'a> {
    Expr::Const(Spanned::new(ast::Const { value }, span))
}

pub fn variable(id: &str, span: Span) -> Expr<'_> {
    Expr::Var(Spanned::new(ast::Var { id }, span))
}

pub fn list<'a>(items: Vec<Expr<'a>>, span: Span) -> Expr<'a> {
    Expr::List(Spanned::new(ast::List { items }, span))
}

pub fn call<'a>(callee: Expr<'a>, args: Vec<CallArg<'a>>) -> Expr<'a> {
    let span = callee.span();
    Expr::Call(Spanned::new(ast::Call { expr: callee, args }, span))
}

/// An expression whose value is what `body` makes of the values of `operands`.
pub fn apply<'a>(
    span: Span,
    operands: impl IntoIterator<Item = Expr<'a>>,
    body: impl Fn(&[Value]) -> Result<Value> + Send + Sync + 'static,
) -> Expr<'a> {
    let callee = constant(function(move |_, values| body(values)), span);
    call(callee, operands.into_iter().map(CallArg::Pos).collect())
}

/// An expression whose value is the length of the output at the time when it runs.
pub fn position<'a>(span: Span) -> Expr<'a> {
    apply(span, [], |_| Ok(output::position().into()))
}

/// An expression that takes text back out of the output. The first operand gives the `position` at
/// which the text starts. Any further operands run only for what they print.
pub fn captured<'a>(span: Span, operands: Vec<Expr<'a>>) -> Expr<'a> {
    apply(span, operands, |values| output::capture(values[0].clone().try_into()?).map(Value::from))
}

/// Turns the value after `for x in` into a list, the only thing that minijinja loops over as Python
/// does.
pub fn iterable(value: Expr<'_>) -> Expr<'_> {
    apply(value.span(), [value], |values| match py(&values[0]) {
        Py::List(list) if list.kind != ListKind::Generator => Ok(values[0].clone()),
        _ => to_list(&values[0]),
    })
}

/// Turns the value in `f(*value)` into a list. minijinja charges nothing for spreading the items,
/// so even a list is copied, which is charged.
fn copied(value: Expr<'_>) -> Expr<'_> {
    apply(value.span(), [value], |values| to_list(&values[0]))
}

/// Turns the dict in `f(**value)` into a map of minijinja's, whose keys are its own strings.
fn keywords(value: Expr<'_>) -> Expr<'_> {
    apply(value.span(), [value], |values| {
        let Py::Dict(dict) = py(&values[0]) else { raise!("** needs a dict") };
        let keyword = |(key, value): &(Value, Value)| match py(key) {
            Py::Str(name) => {
                meter::spend(32 + name.len()).map(|()| (name.to_string(), value.clone()))
            }
            _ => raise!("** needs keys that are strings"),
        };
        if dict.entries().len() > 2000 {
            raise!("a call has too many arguments");
        }
        Ok(Value::from_pairs(dict.entries().iter().map(keyword).collect::<Result<Vec<_>>>()?))
    })
}

fn comparison(kind: CompareOpKind) -> Comparison {
    match kind {
        CompareOpKind::Eq => Comparison::Equal,
        CompareOpKind::Ne => Comparison::NotEqual,
        CompareOpKind::Lt => Comparison::Less,
        CompareOpKind::Lte => Comparison::LessOrEqual,
        CompareOpKind::Gt => Comparison::Greater,
        CompareOpKind::Gte => Comparison::GreaterOrEqual,
        CompareOpKind::In => Comparison::In,
        CompareOpKind::NotIn => Comparison::NotIn,
    }
}

fn compare<'a>(span: Span, operands: Vec<Expr<'a>>, comparisons: Vec<Comparison>) -> Expr<'a> {
    apply(span, operands, move |values| {
        for (comparison, pair) in comparisons.iter().zip(values.windows(2)) {
            if !comparison.holds(&pair[0], &pair[1])? {
                return Ok(false.into());
            }
        }
        Ok(true.into())
    })
}

impl<'a> Lowering<'a> {
    pub fn expression(&mut self, expression: &Expr<'a>) -> Result<Expr<'a>> {
        let span = expression.span();
        self.nodes += 1;
        match expression {
            Expr::Var(var) => Ok(self.name(var.id, span)),
            Expr::Const(literal) => Ok(constant(python_literal(&literal.value), span)),
            Expr::UnaryOp(unary) => self.unary(unary),
            Expr::BinOp(binary) => self.binary(binary),
            Expr::Compare(chain) => self.chain(chain),
            Expr::IfExpr(choice) => self.choice(choice),
            Expr::Filter(filter) => self.filter(filter),
            Expr::Test(test) => self.test(test),
            Expr::Call(it) => self.call(it, None),
            Expr::GetAttr(get) => {
                let name = get.name.into();
                Ok(apply(span, self.expressions([&get.expr])?, move |it| {
                    access::attribute(&it[0], &name)
                }))
            }
            Expr::GetItem(get) => {
                let operands = self.expressions([&get.expr, &get.subscript_expr])?;
                Ok(apply(span, operands, |values| access::item(&values[0], &values[1])))
            }
            Expr::Slice(slice) => self.slice(slice),
            Expr::List(it) => {
                self.collection(span, Vec::from_iter(&it.items), |items| ListKind::List.of(items))
            }
            Expr::Tuple(it) => {
                self.collection(span, Vec::from_iter(&it.items), |items| ListKind::Tuple.of(items))
            }
            Expr::Map(map) => self.dict(map),
        }
    }

    #[inline(never)]
    fn expressions<'b>(
        &mut self,
        all: impl IntoIterator<Item = &'b Expr<'a>>,
    ) -> Result<Vec<Expr<'a>>>
    where
        'a: 'b,
    {
        let mut lowered = Vec::new();
        for expression in all {
            lowered.push(self.expression(expression)?);
        }
        Ok(lowered)
    }

    /// Reads a variable. Deep inside scopes, the read also pays for searching them.
    fn name(&mut self, name: &'a str, span: Span) -> Expr<'a> {
        self.names_read.push(name);
        self.bindings.read(name);
        match self.scopes / SCOPES_PER_STEP {
            ..=1 => variable(name, span),
            steps => apply(span, [variable(name, span)], move |values| {
                meter::spend(steps).map(|()| values[0].clone())
            }),
        }
    }

    fn collection(
        &mut self,
        span: Span,
        items: Vec<&Expr<'a>>,
        build: fn(Vec<Value>) -> Result<Value>,
    ) -> Result<Expr<'a>> {
        Ok(apply(span, [list(self.expressions(items)?, span)], move |it| {
            build(it[0].try_iter()?.collect())
        }))
    }

    fn dict(&mut self, map: &Spanned<ast::Map<'a>>) -> Result<Expr<'a>> {
        let items = map.keys.iter().zip(&map.values).flat_map(|(key, value)| [key, value]);
        self.collection(map.span(), items.collect(), |items| {
            let pairs = items.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone()));
            Dict::from_pairs(pairs)?.into_value()
        })
    }

    fn slice(&mut self, slice: &Spanned<ast::Slice<'a>>) -> Result<Expr<'a>> {
        let nothing = constant(none(), slice.span());
        let bounds =
            [&slice.start, &slice.stop, &slice.step].map(|it| it.as_ref().unwrap_or(&nothing));
        let operands = self.expressions([&slice.expr].into_iter().chain(bounds))?;
        Ok(apply(slice.span(), operands, |values| access::slice(&values[0], &values[1..])))
    }

    fn unary(&mut self, unary: &Spanned<ast::UnaryOp<'a>>) -> Result<Expr<'a>> {
        let (expr, span) = (self.expression(&unary.expr)?, unary.span());
        Ok(match unary.op {
            UnaryOpKind::Not => {
                Expr::UnaryOp(Spanned::new(ast::UnaryOp { op: UnaryOpKind::Not, expr }, span))
            }
            UnaryOpKind::Neg => apply(span, [expr], |values| operators::negate(&values[0])),
        })
    }

    /// A chain of `+` or of `~` becomes one call, so that `a + b + c` copies each string once.
    fn binary(&mut self, binary: &Spanned<ast::BinOp<'a>>) -> Result<Expr<'a>> {
        let (span, op) = (binary.span(), binary.op);
        let (mut terms, mut first) = (vec![&binary.right], &binary.left);
        while let Expr::BinOp(inner) = first
            && let (BinOpKind::Add, BinOpKind::Add) | (BinOpKind::Concat, BinOpKind::Concat) =
                (op, inner.op)
        {
            terms.push(&inner.right);
            first = &inner.left;
        }
        terms.push(first);
        terms.reverse();
        self.expressions(terms).map(|operands| operation(span, op, operands))
    }

    fn chain(&mut self, chain: &Spanned<ast::Compare<'a>>) -> Result<Expr<'a>> {
        if chain.ops.len() > 100 {
            return prepare::refuse(chain.span(), "a comparison has too many parts");
        }
        let operands =
            self.expressions([&chain.expr].into_iter().chain(chain.ops.iter().map(|it| &it.expr)))?;
        Ok(compare(chain.span(), operands, chain.ops.iter().map(|it| comparison(it.op)).collect()))
    }

    fn choice(&mut self, choice: &Spanned<ast::IfExpr<'a>>) -> Result<Expr<'a>> {
        let lowered = ast::IfExpr {
            test_expr: self.expression(&choice.test_expr)?,
            true_expr: self.expression(&choice.true_expr)?,
            false_expr: choice.false_expr.as_ref().map(|it| self.expression(it)).transpose()?,
        };
        Ok(Expr::IfExpr(Spanned::new(lowered, choice.span())))
    }

    /// The callee and the arguments of a call that runs `body`. For `x | f(1)`, `first` is `x` and
    /// `args` is `1`, and `body` gets their values.
    fn with_arguments(
        &mut self,
        first: Expr<'a>,
        args: &[CallArg<'a>],
        span: Span,
        body: impl Fn(&mut State, &Value, &[Value]) -> Result<Value> + Send + Sync + 'static,
    ) -> Result<(Expr<'a>, Vec<CallArg<'a>>)> {
        let callee = function(move |state, values| body(state, &values[0], &values[1..]));
        Ok((constant(callee, span), self.arguments(first, args)?))
    }

    fn arguments(&mut self, first: Expr<'a>, args: &[CallArg<'a>]) -> Result<Vec<CallArg<'a>>> {
        let mut lowered = vec![CallArg::Pos(first)];
        for arg in args {
            lowered.push(match arg {
                CallArg::Pos(value) => CallArg::Pos(self.expression(value)?),
                CallArg::Kwarg(name, value) => CallArg::Kwarg(name, self.expression(value)?),
                CallArg::PosSplat(value) => CallArg::PosSplat(copied(self.expression(value)?)),
                CallArg::KwargSplat(value) => {
                    CallArg::KwargSplat(keywords(self.expression(value)?))
                }
            });
        }
        Ok(lowered)
    }

    /// In `{% filter trim %}` the filter has no value before it, and takes what the block printed.
    fn filter(&mut self, filter: &Spanned<ast::Filter<'a>>) -> Result<Expr<'a>> {
        let (span, name) = (filter.span(), filter.name.to_string());
        let value = match &filter.expr {
            Some(value) => self.expression(value)?,
            None => self.printed_by_block(span),
        };
        if name == prepare::GENERATION {
            return Ok(apply(span, [value], |values| {
                Ok(repr::str(&values[0])?.copy()?.into_generated().into())
            }));
        }
        // An unknown name is an error only in a branch that runs.
        let found = filters::find(&name);
        let (callee, args) =
            self.with_arguments(value, &filter.args, span, move |_, value, args| {
                found.map_or_else(|| filters::named(&name), Ok)?(value, &Args::new(args)?)
            })?;
        Ok(call(callee, args))
    }

    fn test(&mut self, test: &Spanned<ast::Test<'a>>) -> Result<Expr<'a>> {
        let (value, name) = (self.expression(&test.expr)?, test.name.to_string());
        let found = predicates::named(&name).ok();
        let (callee, args) =
            self.with_arguments(value, &test.args, test.span(), move |_, value, args| {
                found.map_or_else(|| predicates::named(&name), Ok)?(value, &Args::new(args)?)
                    .map(Value::from)
            })?;
        Ok(call(callee, args))
    }

    /// For `{% call f() %}...{% endcall %}`, `caller` is the name of the macro that holds the body.
    pub fn call(
        &mut self,
        it: &Spanned<ast::Call<'a>>,
        caller: Option<&'a str>,
    ) -> Result<Expr<'a>> {
        let span = it.span();
        let (callee, mut args) = match (&it.expr, &it.args[..]) {
            // `loop(items)` in a recursive loop. It prints, and Jinja gives that text as its value.
            (Expr::Var(var), [CallArg::Pos(items)]) if var.id == "loop" => {
                self.names_read.push("loop");
                let items = CallArg::Pos(iterable(self.expression(items)?));
                return Ok(captured(
                    span,
                    vec![position(span), call(variable("loop", span), vec![items])],
                ));
            }
            (Expr::GetAttr(get), args) => {
                let (receiver, name) = (self.expression(&get.expr)?, get.name.to_string());
                self.with_arguments(receiver, args, span, move |state, receiver, args| {
                    methods::call(state, receiver, &name, args)
                })?
            }
            (callee, args) => {
                let name =
                    if let Expr::Var(var) = callee { var.id } else { "this value" }.to_string();
                let callee = self.expression(callee)?;
                self.with_arguments(callee, args, span, move |state, callee, args| {
                    match py(callee) {
                        Py::Other => callee.call(state, args),
                        other => raise!("cannot call {name}, which is {}", other.type_name()),
                    }
                })?
            }
        };
        args.extend(caller.map(|name| CallArg::Kwarg("caller", variable(name, span))));
        Ok(call(callee, args))
    }
}

fn python_literal(value: &Value) -> Value {
    value.as_str().map_or_else(|| value.clone(), |text| Text::new(text, Author::Template).into())
}

#[inline(never)]
fn operation<'a>(span: Span, op: BinOpKind, mut operands: Vec<Expr<'a>>) -> Expr<'a> {
    let operator = match op {
        BinOpKind::ScAnd | BinOpKind::ScOr => {
            let (right, left) = (operands.remove(1), operands.remove(0));
            return Expr::BinOp(Spanned::new(ast::BinOp { op, left, right }, span));
        }
        BinOpKind::Add => return apply(span, operands, operators::sum),
        BinOpKind::Concat => return apply(span, operands, operators::concatenate),
        BinOpKind::Eq => return compare(span, operands, vec![Comparison::Equal]),
        BinOpKind::Ne => return compare(span, operands, vec![Comparison::NotEqual]),
        BinOpKind::Lt => return compare(span, operands, vec![Comparison::Less]),
        BinOpKind::Lte => return compare(span, operands, vec![Comparison::LessOrEqual]),
        BinOpKind::Gt => return compare(span, operands, vec![Comparison::Greater]),
        BinOpKind::Gte => return compare(span, operands, vec![Comparison::GreaterOrEqual]),
        BinOpKind::In => return compare(span, operands, vec![Comparison::In]),
        BinOpKind::Sub => Operator::Subtract,
        BinOpKind::Mul => Operator::Multiply,
        BinOpKind::Div => Operator::Divide,
        BinOpKind::FloorDiv => Operator::FloorDivide,
        BinOpKind::Rem => Operator::Modulo,
        BinOpKind::Pow => Operator::Power,
    };
    apply(span, operands, move |values| operator.apply(&values[0], &values[1]))
}
