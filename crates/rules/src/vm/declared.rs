//! Calls a function in a game's declarations, outside any room.

use std::cell::Cell;
use std::sync::{Arc, Weak};

use serde_json::{Value, json};

use super::{Image, Thrown, Vm};

thread_local! {
    /// The VM of this thread's last call, since calls come in runs. It is never started, so it
    /// knows no world, and `Math.random` refuses as it does while modules load.
    static LAST: Cell<Option<(Weak<Image>, Vm)>> = const { Cell::new(None) };
}

pub(crate) fn call_declared(
    image: &Arc<Image>,
    path: &[&str],
    args: &[Value],
    units: u32,
) -> Result<Value, Thrown> {
    let wanted = Arc::downgrade(image);
    let vm = match LAST.take().filter(|(last, _)| last.ptr_eq(&wanted)) {
        Some((_, vm)) => vm,
        None => {
            let vm = Vm::load(&image.compiled)?;
            vm.harden()?;
            vm
        }
    };
    let result = vm.call_declared(&json!([path, args]).to_string(), units);
    if !result.as_ref().is_err_and(|thrown| thrown.fatal) {
        LAST.set(Some((wanted, vm)));
    }
    serde_json::from_str(&result?).map_err(|error| {
        Thrown::fatal(format!("{} returned what is not plain JSON: {error}", path.join(".")))
    })
}
