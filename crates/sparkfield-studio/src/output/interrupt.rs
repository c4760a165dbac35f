//! Defers Ctrl-C and other termination signals while named temporary files exist.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::{consts::TERM_SIGNALS, flag, low_level::emulate_default_handler};

static SIGNAL_STATE: LazyLock<io::Result<SignalState>> = LazyLock::new(SignalState::register_handlers);

struct SignalState {
    guard_count: Mutex<usize>,
    /// True while no guard exists, so that a signal terminates the process at once.
    is_unguarded: Arc<AtomicBool>,
    /// The number of the deferred signal, or 0.
    pending_signal: Arc<AtomicUsize>,
}

impl SignalState {
    fn register_handlers() -> io::Result<Self> {
        let state =
            Self { guard_count: Mutex::new(0), is_unguarded: Arc::new(true.into()), pending_signal: Arc::default() };
        for &signal in TERM_SIGNALS {
            flag::register_usize(signal, state.pending_signal.clone(), signal as usize)?;
            flag::register_conditional_default(signal, state.is_unguarded.clone())?;
        }
        Ok(state)
    }
}

/// While any guard exists, a termination signal is deferred. It terminates the process when the last one is dropped.
pub(super) struct InterruptGuard(&'static SignalState);

impl InterruptGuard {
    pub fn new() -> io::Result<Self> {
        let state = SIGNAL_STATE.as_ref().map_err(io::Error::other)?;
        let mut guard_count = state.guard_count.lock().unwrap_or_else(PoisonError::into_inner);
        *guard_count += 1;
        state.is_unguarded.store(false, SeqCst);
        Ok(Self(state))
    }

    pub fn is_interrupted(&self) -> bool {
        self.0.pending_signal.load(SeqCst) != 0
    }
}

impl Drop for InterruptGuard {
    fn drop(&mut self) {
        let mut guard_count = self.0.guard_count.lock().unwrap_or_else(PoisonError::into_inner);
        *guard_count -= 1;
        self.0.is_unguarded.store(*guard_count == 0, SeqCst);
        if *guard_count == 0 && self.is_interrupted() {
            _ = emulate_default_handler(self.0.pending_signal.load(SeqCst) as i32);
        }
    }
}
