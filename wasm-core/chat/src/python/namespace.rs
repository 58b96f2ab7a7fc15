//! Jinja's `namespace`, the one value that a template can change.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, MutexGuard};

use minijinja::value::{Object, ObjectRepr};

use super::{Dict, Result, Value, raise};
use crate::meter;

thread_local! {
    /// Every namespace that the running render has made, for `release_all`.
    static ALL: RefCell<Vec<Arc<Namespace>>> = const { RefCell::new(Vec::new()) };
}

#[derive(Debug)]
pub struct Namespace(Mutex<Dict>);

impl Namespace {
    pub fn holding(fields: Dict) -> Result<Value> {
        meter::spend(32)?;
        let namespace = Arc::new(Self(Mutex::new(fields)));
        ALL.with_borrow_mut(|all| all.push(namespace.clone()));
        Ok(Value::from_dyn_object(namespace))
    }

    pub fn fields(&self) -> MutexGuard<'_, Dict> {
        self.0.lock().expect("panics abort")
    }
}

impl Object for Namespace {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }
}

/// Refuses names like `__class__`, as transformers does to keep a template from Python's internals.
pub fn check_name(name: &str) -> Result<()> {
    if name.starts_with('_') {
        raise!("the name {name} in a namespace cannot start with an underscore");
    }
    Ok(())
}

pub fn assign(target: &Value, name: &str, value: &Value) -> Result<()> {
    check_name(name)?;
    match target.downcast_object_ref::<Namespace>() {
        Some(namespace) => namespace.fields().set(name, value.clone()),
        None => raise!("cannot set {name} on something that is no namespace"),
    }
}

/// Namespaces can form a cycle, which would never be freed, or a chain too long to free by
/// recursion. So all are kept until a render ends, and emptied then.
pub fn release_all() {
    let all = ALL.take();
    all.iter().for_each(|namespace| *namespace.fields() = Dict::default());
}
