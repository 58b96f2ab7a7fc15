//! A compiled template. minijinja parses it and runs its loops, branches, scopes and macros.
//!
//! ```text
//! text -> prepare.rs -> minijinja's parser -> lower.rs -> minijinja's compiler -> instructions
//! ```
//!
//! minijinja's own values print, compare and fail in other ways than Python's, and its strings
//! cannot say who wrote them. So the syntax tree is "lowered": `a + b` becomes a call of our own
//! function.

mod bindings;
mod expressions;
mod lower;
mod macros;
mod nesting;
mod output;
mod prepare;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use minijinja::machinery::{self, CodeGenerator, Instructions};
use minijinja::value::Object;
use minijinja::{AutoEscape, Environment};
pub use output::RenderOutput;
pub use prepare::LONGEST_NAME;

use crate::jinja::globals;
use crate::meter;
use crate::python::trail::{self, Missing};
use crate::python::{Result, Value, namespace};

const NAME: &str = "template";

/// minijinja counts each scope as one level, and a macro's call as six.
const MOST_RECURSION: usize = 500;

/// What compiling costs. With the default limits, a template may have up to 512 KiB.
const STEPS_PER_BYTE: usize = 8;

self_cell::self_cell!(
    struct Compiled {
        owner: String,
        #[covariant]
        dependent: Instructions,
    }
);

/// A name and its value.
pub type Variable = (Arc<str>, Value);
pub type Variables = BTreeMap<Arc<str>, Value>;

/// The variables of one render. minijinja's own map would hash a name each time that it is read.
#[derive(Debug)]
struct Context(Variables);

impl Object for Context {
    fn get_value(self: &Arc<Self>, name: &Value) -> Option<Value> {
        self.get_value_by_str(name.as_str()?)
    }

    fn get_value_by_str(self: &Arc<Self>, name: &str) -> Option<Value> {
        self.0.get(name).cloned()
    }
}

pub struct ChatTemplate {
    compiled: Compiled,
    pub has_generation_blocks: bool,
    /// The generation prompt is printed after the loop over the messages, and nothing there reads
    /// those or a name that the template sets. So it is the same for all chats with the same options.
    pub has_fixed_prompt: bool,
    /// The template's string literals and the text between its tags, with a line break after each.
    /// The tokenizer takes an added token that occurs here for a marker.
    pub literals: String,
    /// The names that the template may read without having set them, such as `messages`.
    variables: BTreeSet<Arc<str>>,
}

/// What all renders share.
pub struct Engine {
    environment: Environment<'static>,
    globals: BTreeMap<&'static str, Value>,
}

impl Default for Engine {
    fn default() -> Self {
        let mut environment = Environment::empty();
        environment.set_formatter(|_, _, value| output::print(value));
        environment.set_recursion_limit(MOST_RECURSION);
        Self { environment, globals: globals::all().collect() }
    }
}

impl Engine {
    /// Sets a request's budget. minijinja gets it too, as fuel, because the meter is only asked in
    /// our own functions, and a loop may call none of them.
    pub fn allow(&mut self, steps: u64) {
        self.environment.set_fuel(Some(steps));
        meter::fill(steps);
    }
}

impl ChatTemplate {
    pub fn compile(text: &str) -> Result<Self> {
        meter::spend(text.len().saturating_mul(STEPS_PER_BYTE))?;
        let prepare::Prepared { source, has_generation_blocks, literals } = prepare::prepare(text)?;
        let (mut variables, mut has_fixed_prompt) = (BTreeSet::new(), false);
        let compiled = Compiled::try_new(source, |source| {
            let tree = machinery::parse(source, NAME, prepare::syntax()?)?;
            let mut generator = CodeGenerator::new(NAME, source);
            let lowered = lower::template(&tree, source)?;
            variables.extend(lowered.variables.into_iter().map(Arc::from));
            has_fixed_prompt = lowered.has_fixed_prompt;
            lowered.body.iter().for_each(|node| generator.compile_stmt(node));
            Result::Ok(generator.finish().0)
        })?;
        Ok(Self { compiled, has_generation_blocks, has_fixed_prompt, literals, variables })
    }

    pub fn reads(&self, variable: &str) -> bool {
        self.variables.contains(variable)
    }

    pub fn source(&self) -> &str {
        self.compiled.borrow_owner()
    }

    /// `look_up` gives the value of a variable. After an error, `trail::take` tells which values
    /// the template failed on.
    pub fn render(
        &self,
        engine: &Engine,
        look_up: impl Fn(&str) -> Option<Value>,
    ) -> Result<RenderOutput> {
        meter::spend(64 + 16 * self.variables.len())?;
        let variable = |name: &Arc<str>| {
            let value = look_up(name).or_else(|| engine.globals.get(&**name).cloned());
            (name.clone(), value.unwrap_or_else(|| Missing::variable(name.clone())))
        };
        let context = Value::from_object(Context(self.variables.iter().map(variable).collect()));
        let (instructions, blocks) = (self.compiled.borrow_dependent(), BTreeMap::new());
        // All printing goes through the formatter, so this stays empty.
        let mut unused = String::new();
        let out = &mut machinery::make_string_output(&mut unused);
        trail::take();
        meter::start_render();
        let environment = &engine.environment;
        let ran =
            machinery::eval(environment, instructions, context, &blocks, out, AutoEscape::None);
        let output = output::take();
        namespace::release_all();
        if ran.is_err() && !trail::has_failure() {
            // If minijinja itself fails, it does not say how many instructions it ran. Charge the
            // whole budget, or each of the further renders that a mask needs could run unpaid.
            meter::fill(0);
        }
        meter::spend_on_instructions(&ran?.1).map(|()| output)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{error_of, fill_meter, render};

    #[test]
    fn a_template_reads_the_names_that_it_may_not_have_set() {
        fill_meter();
        let source =
            "{% for a in b %}{{ a }}{% endfor %}{% if c %}{% set d = 1 %}{% endif %}{{ d }}";
        let variables = ChatTemplate::compile(source).unwrap().variables;
        assert_eq!(variables, ["b", "c", "d"].map(Arc::from).into());
    }

    #[test]
    fn loops_that_print_nothing_still_run_out_of_work() {
        let source =
            "{% set r = range(9999) %}{% for a in r %}{% for b in r %}{% endfor %}{% endfor %}";
        assert!(error_of(render(source)).contains("too much work"));
    }
}
