//! The core with no sandbox around it: no fuel, no cap on memory, and a panic ends the process.

use std::sync::Mutex;

use isotok::{Request, Session};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

const RESERVE: u32 = 0;
/// What the core keeps after the data in its buffer.
const SLACK: usize = 64;

/// The status and the message of an error, or else the address and length of each part.
type Answer = (u32, String, [(usize, usize); 6]);

#[pyclass(frozen)]
#[derive(Default)]
struct Core(Mutex<Session>);

fn answer(
    session: &mut Session,
    request: Request,
    parts: &[PyBackedBytes],
) -> Result<Answer, isotok::Error> {
    if session.buffer().len() < request.len as usize + SLACK {
        session.call(Request { op: RESERVE, len: request.len + request.len / 8, ..request })?;
    }
    let lengths: Vec<_> = parts.iter().map(|part| (part.len() as u32).to_le_bytes()).collect();
    let but_last = lengths[..parts.len().saturating_sub(1)].as_flattened();
    let mut rest = session.buffer();
    for bytes in parts.iter().map(AsRef::as_ref).chain([but_last]) {
        rest.split_off_mut(..bytes.len()).expect("it was reserved").copy_from_slice(bytes);
    }
    let reply = session.call(request)?;
    Ok((0, String::new(), reply.map(|part| (part.as_ptr() as usize, part.len()))))
}

#[pymethods]
impl Core {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// The addresses are valid until the next call.
    fn call(&self, py: Python, op: u32, parts: Vec<PyBackedBytes>, flags: u32, row: u32) -> Answer {
        let len = parts.iter().map(|part| part.len() as u32 + 4).sum::<u32>().saturating_sub(4);
        let request = Request { op, flags, row, parts: parts.len() as u32, len };
        py.detach(|| answer(&mut self.0.lock().expect("panics abort"), request, &parts))
            .unwrap_or_else(|error| (error.status(), error.to_string(), Default::default()))
    }
}

#[pymodule]
fn _core(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Core>()
}
