//! Ctrl-C and SIGTERM. Work that has something to clean up watches for them itself; all other work is dropped.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use tokio::signal::unix::{Signal, SignalKind, signal};

static WATCHES: AtomicUsize = AtomicUsize::new(0);

#[derive(Debug, thiserror::Error)]
#[error("interrupted; run the same command to resume")]
pub struct Interrupted;

/// While one is alive, signals are its holder's to act on.
pub struct Watch(Signals);

impl Watch {
    pub fn start() -> Result<Self> {
        let signals = Signals::listen()?;
        WATCHES.fetch_add(1, Ordering::SeqCst);
        Ok(Self(signals))
    }

    pub async fn interrupted(&mut self) {
        self.0.next().await;
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        WATCHES.fetch_sub(1, Ordering::SeqCst);
    }
}

/// Ready at the first signal from now on for which there is no `Watch`.
pub fn unwatched() -> Result<impl Future<Output = ()>> {
    let mut signals = Signals::listen()?;
    Ok(async move {
        signals.next().await;
        while WATCHES.load(Ordering::SeqCst) > 0 {
            signals.next().await;
        }
    })
}

struct Signals {
    interrupt: Signal,
    terminate: Signal,
}

impl Signals {
    fn listen() -> Result<Self> {
        Ok(Self { interrupt: signal(SignalKind::interrupt())?, terminate: signal(SignalKind::terminate())? })
    }

    async fn next(&mut self) {
        tokio::select! {
            _ = self.interrupt.recv() => {}
            _ = self.terminate.recv() => {}
        }
    }
}
