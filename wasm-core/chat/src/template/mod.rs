//! A compiled template. minijinja parses it and runs its loops, branches, scopes and macros.
//!
//! ```text
//! text -> source.rs -> minijinja's parser -> lower.rs -> minijinja's compiler -> instructions
//! ```

mod expressions;
mod lower;
mod macros;
mod nesting;
mod output;
mod source;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use minijinja::machinery::{self, CodeGenerator, Instructions};
use minijinja::value::Object;
use minijinja::{AutoEscape, Environment};
pub use output::Output;

use crate::jinja::globals;
use crate::meter;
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

/// A name and its value. Of two with one name, the later counts.
pub type Variable = (Arc<str>, Value);

/// minijinja's own map would hash a name each time that it is read.
#[derive(Debug)]
struct Variables(BTreeMap<Arc<str>, Value>);

impl Object for Variables {
    fn get_value(self: &Arc<Self>, name: &Value) -> Option<Value> {
        self.get_value_by_str(name.as_str()?)
    }

    fn get_value_by_str(self: &Arc<Self>, name: &str) -> Option<Value> {
        self.0.get(name).cloned()
    }
}

pub struct Template {
    compiled: Compiled,
    pub has_generation_blocks: bool,
    names: BTreeSet<String>,
}

/// What all renders share. Each may run up to `fuel` instructions.
pub struct Engine(Environment<'static>);

impl Default for Engine {
    fn default() -> Self {
        let mut environment = Environment::empty();
        globals::all().for_each(|(name, function)| environment.add_global(name, function));
        environment.set_formatter(|_, _, value| output::print(value));
        environment.set_recursion_limit(MOST_RECURSION);
        Self(environment)
    }
}

impl Engine {
    /// Allows a request so many steps. Its instructions and their work are counted apart while a
    /// render runs, so that one render may take twice as many.
    pub fn allow(&mut self, steps: u64) {
        self.0.set_fuel(Some(steps));
        meter::fill(steps);
    }
}

impl Template {
    pub fn compile(text: &str) -> Result<Self> {
        meter::spend(text.len().saturating_mul(STEPS_PER_BYTE))?;
        let (source, has_generation_blocks) = source::prepare(text)?;
        let mut names = BTreeSet::new();
        let compiled = Compiled::try_new(source, |source| {
            let tree = machinery::parse(source, NAME, source::syntax()?)?;
            let mut generator = CodeGenerator::new(NAME, source);
            let (body, read) = lower::template(&tree, source)?;
            names.extend(read.into_iter().map(String::from));
            body.iter().for_each(|node| generator.compile_stmt(node));
            Result::Ok(generator.finish().0)
        })?;
        Ok(Self { compiled, has_generation_blocks, names })
    }

    pub fn reads(&self, variable: &str) -> bool {
        self.names.contains(variable)
    }

    pub fn render(&self, engine: &Engine, variables: Vec<Variable>) -> Result<Output> {
        meter::spend(variables.len())?;
        let variables = variables.into_iter().filter(|variable| self.reads(&variable.0));
        let variables = Value::from_object(Variables(variables.collect()));
        let (instructions, blocks) = (self.compiled.borrow_dependent(), BTreeMap::new());
        // All printing goes through the formatter, so this stays empty.
        let mut unused = String::new();
        let out = &mut machinery::make_string_output(&mut unused);
        let ran =
            machinery::eval(&engine.0, instructions, variables, &blocks, out, AutoEscape::None);
        let output = output::take();
        namespace::release_all();
        let (steps, _) = ran?.1.fuel_levels().unwrap_or_default();
        meter::spend(steps.try_into().unwrap_or(usize::MAX)).map(|()| output)
    }
}
