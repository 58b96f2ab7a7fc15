//! Tells the variables that a template takes from its caller from those that it sets itself. In
//! `{% for tool in tools %}{{ tool }}{% endfor %}`, only `tools` is the caller's.

use std::collections::BTreeSet;

#[derive(Default)]
pub struct Bindings<'a> {
    /// The names that are surely set at the statement that is being lowered.
    bound: BTreeSet<&'a str>,
    /// The same names, in the order in which they were set.
    order: Vec<&'a str>,
    /// The names that are set anywhere.
    pub ever_bound: BTreeSet<&'a str>,
    /// The names that were read where they may not be set.
    pub free: BTreeSet<&'a str>,
}

impl<'a> Bindings<'a> {
    pub fn read(&mut self, name: &'a str) {
        if !self.bound.contains(name) {
            self.free.insert(name);
        }
    }

    pub fn bind(&mut self, name: &'a str) {
        if self.bound.insert(name) {
            self.order.push(name);
            self.ever_bound.insert(name);
        }
    }

    /// Take one at the start of a scope or a branch, and give it to `forget_since` at the end.
    pub fn checkpoint(&self) -> usize {
        self.order.len()
    }

    pub fn forget_since(&mut self, checkpoint: usize) {
        self.order.drain(checkpoint..).for_each(|name| _ = self.bound.remove(name));
    }
}
