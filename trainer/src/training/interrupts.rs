//! Ctrl-C, which waits for a checkpoint while a model is being trained.

use std::sync::{
    Arc, LazyLock, Once,
    atomic::{AtomicBool, Ordering},
};

use anyhow::Result;
use signal_hook::{consts, flag};

/// A signal ends the program if this is set, and otherwise sets it. Handlers cannot be taken back, so
/// all trainings of an experiment share it.
static IS_FATAL: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// While it lives, only a second signal ends the program.
pub struct Interrupts(());

impl Interrupts {
    pub fn defer() -> Result<Self> {
        static REGISTER: Once = Once::new();
        IS_FATAL.store(false, Ordering::Relaxed);
        let mut outcome = Ok(());
        REGISTER.call_once(|| {
            outcome = [consts::SIGINT, consts::SIGTERM].into_iter().try_for_each(|signal| {
                flag::register_conditional_shutdown(signal, 1, IS_FATAL.clone())?;
                flag::register(signal, IS_FATAL.clone()).map(drop)
            });
        });
        outcome?;
        Ok(Self(()))
    }

    pub fn has_come(&self) -> bool {
        IS_FATAL.load(Ordering::Relaxed)
    }
}

impl Drop for Interrupts {
    fn drop(&mut self) {
        IS_FATAL.store(true, Ordering::Relaxed);
    }
}
