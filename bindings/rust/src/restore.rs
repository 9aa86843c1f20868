use std::sync::Once;
use std::{panic, thread};

use crate::sys;

/// Puts back the machine-wide state that this process has changed.
///
/// macOS keeps that state after a crash, so call this from your handlers of fatal signals, Ctrl-C
/// included: it is async-signal-safe. Dropping a handle, a panic and `std::process::exit` need no
/// call. Handles that were running fail as disturbed until they are stopped and started again.
/// Linux has nothing to put back.
pub fn restore() {
    sys::hwtally_restore()
}

/// A panic that aborts drops nothing, so there the panic hook restores the machine.
pub(crate) fn restore_before_abort() {
    static HOOK: Once = Once::new();
    if cfg!(panic = "abort") && !thread::panicking() {
        HOOK.call_once(|| {
            let earlier = panic::take_hook();
            panic::set_hook(Box::new(move |about| {
                restore();
                earlier(about);
            }));
        });
    }
}
