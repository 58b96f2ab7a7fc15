//! Rewrites a template's statements so that they print to our output, and scope as Jinja's do.

use std::collections::BTreeSet;

use minijinja::machinery::Span;
use minijinja::machinery::ast::{self, Expr, Spanned, Stmt};

use super::MOST_RECURSION;
use super::bindings::Bindings;
use super::expressions::{apply, captured, constant, iterable, list, position, variable};
use super::prepare::refuse;
use crate::meter;
use crate::python::{Author, Result, Text, Value, namespace, passes};

/// A hidden variable: the offset in the output at which the current `set` or `filter` block
/// started. The space keeps any template from spelling the name.
const BLOCK_START: &str = "block start";

/// What a statement stands inside.
#[derive(Clone, Copy, Default)]
pub struct Enclosure {
    /// In a loop, a macro or a block that captures its output.
    pub is_nested: bool,
    /// In a scope such as `with` that was opened since the innermost loop. minijinja cannot `break`
    /// or `continue` out of one.
    pub is_scoped: bool,
}

/// The state of one walk over a template's syntax tree, which builds the rewritten tree.
pub struct Lowering<'a> {
    source: &'a str,
    pub enclosure: Enclosure,
    /// How many scopes minijinja may have to search for a name here.
    pub scopes: usize,
    /// Each reading of a variable so far, in order, so that a slice tells what a body reads.
    pub names_read: Vec<&'a str>,
    /// Likewise, the `ns` of each `{% set ns.x = ... %}`.
    namespaces_set: Vec<&'a str>,
    pub bindings: Bindings<'a>,
    /// How many statements and expressions have been written so far.
    pub nodes: usize,
    /// How many of the template's own statements that print have been read so far.
    prints: usize,
}

pub type Statements<'a> = Vec<Stmt<'a>>;

/// A whole template.
pub struct Lowered<'a> {
    pub body: Statements<'a>,
    /// The variables that it may take from its caller.
    pub variables: BTreeSet<&'a str>,
    /// See `ChatTemplate::has_fixed_prompt`.
    pub has_fixed_prompt: bool,
}

pub fn template<'a>(tree: &Stmt<'a>, source: &'a str) -> Result<Lowered<'a>> {
    let (enclosure, scopes, names_read, namespaces_set, bindings, nodes, prints) =
        Default::default();
    let mut lowering =
        Lowering { source, enclosure, scopes, names_read, namespaces_set, bindings, nodes, prints };
    let Stmt::Template(template) = tree else { unreachable!("the parser gives a template") };
    let (mut body, mut after_loop) = (Vec::new(), 0);
    for statement in &template.children {
        lowering.statement(statement, &mut body)?;
        if let Stmt::ForLoop(it) = statement
            && matches!(&it.iter, Expr::Var(list) if list.id.ends_with("messages"))
        {
            after_loop = lowering.names_read.len();
        }
    }
    let (Lowering { names_read, bindings, .. }, prompt) = (lowering, "add_generation_prompt");
    let (earlier, later) = names_read.split_at(after_loop);
    let has_fixed_prompt = !earlier.contains(&prompt)
        && later.iter().all(|name| *name != "messages" && !bindings.ever_bound.contains(name));
    Ok(Lowered { body, variables: bindings.free, has_fixed_prompt })
}

pub fn print(expr: Expr<'_>) -> Stmt<'_> {
    let span = expr.span();
    Stmt::EmitExpr(Spanned::new(ast::EmitExpr { expr }, span))
}

pub fn set<'a>(target: Expr<'a>, expr: Expr<'a>) -> Stmt<'a> {
    let span = expr.span();
    Stmt::Set(Spanned::new(ast::Set { target, expr }, span))
}

pub fn branch<'a>(
    expr: Expr<'a>,
    true_body: Statements<'a>,
    false_body: Statements<'a>,
) -> Stmt<'a> {
    let span = expr.span();
    Stmt::IfCond(Spanned::new(ast::IfCond { expr, true_body, false_body }, span))
}

/// A statement that calls `note` with the value of `operand`, if passes are being recorded.
fn noting<'a>(span: Span, operand: Option<Expr<'a>>, note: fn(&[Value])) -> Stmt<'a> {
    let call = apply(span, operand, move |values| {
        note(values);
        Ok(Value::UNDEFINED)
    });
    branch(constant(Value::from_object(passes::IsRecording), span), vec![print(call)], Vec::new())
}

impl<'a> Lowering<'a> {
    pub fn body(&mut self, statements: &[Stmt<'a>]) -> Result<Statements<'a>> {
        let (mut out, checkpoint) = (Vec::new(), self.bindings.checkpoint());
        for statement in statements {
            self.statement(statement, &mut out)?;
        }
        self.nodes += out.len();
        self.bindings.forget_since(checkpoint);
        Ok(out)
    }

    pub fn body_in(
        &mut self,
        enclosure: Enclosure,
        statements: &[Stmt<'a>],
    ) -> Result<Statements<'a>> {
        let outer = std::mem::replace(&mut self.enclosure, enclosure);
        self.scopes += 1;
        let body = self.body(statements);
        self.scopes -= 1;
        self.enclosure = outer;
        body
    }

    fn statement(&mut self, statement: &Stmt<'a>, out: &mut Statements<'a>) -> Result<()> {
        self.prints += usize::from(matches!(
            statement,
            Stmt::EmitRaw(_) | Stmt::EmitExpr(_) | Stmt::CallBlock(_)
        ));
        match statement {
            Stmt::Template(template) => out.extend(self.body(&template.children)?),
            Stmt::EmitRaw(raw) => {
                out.push(print(constant(Text::new(raw.raw, Author::Template).into(), raw.span())));
            }
            Stmt::EmitExpr(emit) => out.push(print(self.expression(&emit.expr)?)),
            Stmt::IfCond(it) => {
                let test = self.expression(&it.expr)?;
                out.push(branch(test, self.body(&it.true_body)?, self.body(&it.false_body)?));
            }
            Stmt::ForLoop(it) => self.for_loop(it, out)?,
            Stmt::WithBlock(it) => self.with(it, out)?,
            Stmt::Set(it) => {
                self.expression(&it.expr).map(|value| self.assign(&it.target, value, out))?
            }
            Stmt::SetBlock(it) => {
                let value = self.block(it.span(), &it.body, it.filter.as_ref(), out)?;
                self.assign(&it.target, value, out);
            }
            Stmt::FilterBlock(it) => {
                let value = self.block(it.span(), &it.body, Some(&it.filter), out)?;
                out.push(print(value));
            }
            Stmt::Macro(it) => self.define_macro(it.name, it, out)?,
            Stmt::CallBlock(it) => {
                self.define_macro("call body", &it.macro_decl, out)?;
                out.push(print(self.call(&it.call, Some("call body"))?));
            }
            Stmt::AutoEscape(it) if matches!(&it.enabled, Expr::Const(on) if !on.value.is_true()) =>
            {
                out.extend(self.body(&it.body)?);
            }
            Stmt::AutoEscape(it) => return refuse(it.span(), "autoescape is not supported"),
            Stmt::Break(it) => {
                out.push(self.jump(Stmt::Break(Spanned::new(ast::Break, it.span())), it.span())?)
            }
            Stmt::Continue(it) => {
                out.push(
                    self.jump(Stmt::Continue(Spanned::new(ast::Continue, it.span())), it.span())?,
                );
            }
            Stmt::Do(it) => return refuse(it.span(), "unknown statement do"),
        }
        Ok(())
    }

    fn jump(&self, jump: Stmt<'a>, span: Span) -> Result<Stmt<'a>> {
        if self.enclosure.is_scoped {
            return refuse(span, "break and continue are not supported inside this block");
        }
        Ok(jump)
    }

    fn assign(&mut self, target: &Expr<'a>, value: Expr<'a>, out: &mut Statements<'a>) {
        let mut stores = Vec::new();
        out.push(set(self.target(target, &mut stores), value));
        out.append(&mut stores);
        self.bind(target);
    }

    fn bind(&mut self, target: &Expr<'a>) {
        self.nodes += 1;
        match target {
            Expr::List(all) => all.items.iter().for_each(|one| self.bind(one)),
            Expr::Var(var) => self.bindings.bind(var.id),
            _ => {}
        }
    }

    /// Lowers the left side of an assignment. minijinja cannot set a field of our namespaces, so
    /// `set ns.x = 1` sets a variable that is named "ns.x". A statement is added to `stores` that
    /// then copies the variable into the namespace.
    fn target(&mut self, target: &Expr<'a>, stores: &mut Statements<'a>) -> Expr<'a> {
        let span = target.span();
        match target {
            Expr::List(all) => {
                list(all.items.iter().map(|one| self.target(one, stores)).collect(), span)
            }
            Expr::GetAttr(field) => {
                let owner = if let Expr::Var(var) = &field.expr { var.id } else { "" };
                let start = field.expr.span().start_offset as usize;
                let (spelling, name) =
                    (&self.source[start..span.end_offset as usize], field.name.to_string());
                self.names_read.push(owner);
                self.bindings.read(owner);
                self.namespaces_set.push(owner);
                let operands = [variable(owner, span), variable(spelling, span)];
                stores.push(print(apply(span, operands, move |values| {
                    namespace::assign(&values[0], &name, &values[1]).map(|()| Value::UNDEFINED)
                })));
                variable(spelling, span)
            }
            Expr::Var(var) => variable(var.id, span),
            _ => unreachable!("the parser allows no other target"),
        }
    }

    fn scope(
        &mut self,
        span: Span,
        assignments: Vec<(Expr<'a>, Expr<'a>)>,
        is_nested: bool,
        body: &[Stmt<'a>],
    ) -> Result<Stmt<'a>> {
        let body = self.body_in(Enclosure { is_nested, is_scoped: true }, body)?;
        Ok(Stmt::WithBlock(Spanned::new(ast::WithBlock { assignments, body }, span)))
    }

    /// In Jinja, `b` in `{% with a = 1, b = a %}` gets the outer `a`. So this becomes one
    /// assignment, `[a, b] = [1, a]`.
    fn with(&mut self, with: &Spanned<ast::WithBlock<'a>>, out: &mut Statements<'a>) -> Result<()> {
        let (span, mut targets, mut values) = (with.span(), Vec::new(), Vec::new());
        for (target, value) in &with.assignments {
            targets.push(self.target(target, out));
            values.push(self.expression(value)?);
        }
        let assignment = (list(targets, span), list(values, span));
        let checkpoint = self.bindings.checkpoint();
        with.assignments.iter().for_each(|(target, _)| self.bind(target));
        out.push(self.scope(span, vec![assignment], self.enclosure.is_nested, &with.body)?);
        self.bindings.forget_since(checkpoint);
        Ok(())
    }

    /// Appends the body of a `set` or `filter` block, which prints as usual. Returns an expression
    /// that takes the printed text back out of the output, and applies `filter` to it.
    fn block(
        &mut self,
        span: Span,
        body: &[Stmt<'a>],
        filter: Option<&Expr<'a>>,
        out: &mut Statements<'a>,
    ) -> Result<Expr<'a>> {
        out.push(set(variable(BLOCK_START, span), position(span)));
        out.push(self.scope(span, Vec::new(), true, body)?);
        filter.map_or(Ok(self.printed_by_block(span)), |filter| self.expression(filter))
    }

    pub fn printed_by_block(&self, span: Span) -> Expr<'a> {
        captured(span, vec![variable(BLOCK_START, span)])
    }

    fn for_loop(&mut self, it: &Spanned<ast::ForLoop<'a>>, out: &mut Statements<'a>) -> Result<()> {
        let (span, earlier_prints) = (it.span(), self.prints);
        let iter = iterable(self.expression(&it.iter)?);
        let (before_filter, checkpoint) = (self.names_read.len(), self.bindings.checkpoint());
        self.bind(&it.target);
        let possible_scopes = if it.recursive { MOST_RECURSION } else { 0 };
        self.scopes += possible_scopes;
        let mut filter_expr = it.filter_expr.as_ref().map(|it| self.expression(it)).transpose()?;
        let (before_body, assigned) = (self.names_read.len(), self.namespaces_set.len());
        let mut body = self.body_in(Enclosure { is_nested: true, is_scoped: false }, &it.body)?;
        // An inner loop that prints nothing is a search, often through all messages for each
        // message. To tell `passes` of it would only cost time.
        let is_noted = !self.enclosure.is_nested || self.prints > earlier_prints;
        if is_noted {
            let item =
                if let Expr::Var(it) = &it.target { Some(variable(it.id, span)) } else { None };
            let note =
                |item: &[Value]| passes::next_item(item.first().unwrap_or(&Value::UNDEFINED));
            body.insert(0, noting(span, item, note));
            out.push(noting(span, None, |_| passes::enter_loop()));
            self.nodes += 1;
        }
        self.bindings.forget_since(checkpoint);
        // The check below reads the names in the whole loop, so an inner loop's once for each
        // outer.
        meter::spend(
            self.names_read.len() - before_filter + 8 * (self.namespaces_set.len() - assigned),
        )?;
        // In `{% for x in xs if not ns.done %}`, Jinja tests each item just before its pass, and
        // minijinja tests all items first. If the body sets a namespace that the test reads, the
        // test moves into the body. `loop` and `else` would then count the skipped items.
        let changed = BTreeSet::from_iter(&self.namespaces_set[assigned..]);
        let tested = &self.names_read[before_filter..before_body];
        if let Some(test) =
            filter_expr.take_if(|_| tested.iter().any(|name| changed.contains(name)))
        {
            if self.names_read[before_body..].contains(&"loop") || !it.else_body.is_empty() {
                return refuse(
                    span,
                    "a loop that changes what its own if reads cannot use loop or else",
                );
            }
            body = vec![branch(test, body, Vec::new())];
        }
        let else_body =
            self.body_in(Enclosure { is_nested: true, is_scoped: true }, &it.else_body)?;
        self.scopes -= possible_scopes;
        let (target, recursive) = (self.target(&it.target, out), it.recursive);
        let lowered = ast::ForLoop { target, iter, filter_expr, recursive, body, else_body };
        out.push(Stmt::ForLoop(Spanned::new(lowered, span)));
        out.extend(is_noted.then(|| noting(span, None, |_| passes::leave_loop())));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::python::Author::{Content, Template};
    use crate::testing::{assert_renders, authors, render};

    #[test]
    fn scopes_are_jinjas() {
        assert_renders(&[
            ("{% set a = 1 %}{% for b in [2] %}{% set a = b %}{% endfor %}{{ a }}", "1"),
            ("{% set a = 1 %}{% with a = 2, b = a %}{{ a }}{{ b }}{% endwith %}", "21"),
        ]);
    }

    #[test]
    fn a_loops_test_sees_what_earlier_passes_set() {
        assert_renders(&[(
            "{% set ns = namespace(done=false) %}{% for a in [1, 2, 3] if not ns.done %}\
             {{ a }}{% set ns.done = a == 2 %}{% endfor %}",
            "12",
        )]);
    }

    #[test]
    fn a_block_keeps_the_authors() {
        let output = render("{% set a %}[{{ said }}{% endset %}>{{ a }}").unwrap();
        assert_eq!(authors(&output.text), [(">[", Template), (" <b> ", Content(0))]);
    }
}
