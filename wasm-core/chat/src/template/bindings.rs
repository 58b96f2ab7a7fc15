//! Tells the variables that a template takes from its caller from those that it sets itself. In
//! `{% for tool in tools %}{{ tool }}{% endfor %}`, only `tools` is the caller's.

use std::collections::BTreeSet;

#[derive(Default)]
pub struct Bindings<'a> {
    /// The names that are surely set at this place, as a set and in the order of their setting.
    bound: BTreeSet<&'a str>,
    order: Vec<&'a str>,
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
        }
    }

    /// What `forget_since` takes at the end of a scope or a branch.
    pub fn checkpoint(&self) -> usize {
        self.order.len()
    }

    pub fn forget_since(&mut self, checkpoint: usize) {
        self.order.drain(checkpoint..).for_each(|name| _ = self.bound.remove(name));
    }
}
