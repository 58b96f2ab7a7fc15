//! The core with no sandbox around it: no fuel, no cap on memory, and a panic ends the process.

use std::sync::Mutex;

use isotok::{Request, Session};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

/// The status and the message of an error, or else the address and length of each part.
type Answer = (u32, String, Vec<(usize, usize)>);

#[pyclass(frozen)]
#[derive(Default)]
struct Core(Mutex<Session>);

#[pymethods]
impl Core {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// The addresses are valid until the next call.
    fn call(&self, py: Python, op: u32, parts: Vec<PyBackedBytes>, flags: u32, row: u32) -> Answer {
        let request = Request { op, flags, row, ..Request::default() };
        let parts: Vec<&[u8]> = parts.iter().map(AsRef::as_ref).collect();
        let place = |part: &[u8]| (part.as_ptr() as usize, part.len());
        py.detach(|| match self.0.lock().expect("panics abort").send(request, &parts) {
            Ok(reply) => (0, String::new(), reply.parts().map(place).collect()),
            Err(error) => (error.kind() as u32, error.to_string(), Vec::new()),
        })
    }
}

#[pymodule]
fn _core(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Core>()
}
