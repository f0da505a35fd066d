//! A spinner for runs that take long enough to wonder about.

use std::io::IsTerminal;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use imcc::Monitor;

/// Runs `work`; on a terminal, shows that it is getting on.
pub fn showing<T>(monitor: &Monitor, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    let (running, ended) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let (started, spinner) = (Instant::now(), indicatif::ProgressBar::new_spinner());
            while ended.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
                let seconds = started.elapsed().as_secs();
                match monitor.work() / 1_000_000 {
                    _ if seconds == 0 => {}
                    0 => spinner.set_message(format!("reading the model, {seconds} s")),
                    millions => {
                        spinner.set_message(format!("solving, {seconds} s, {millions} million entries visited"))
                    }
                }
            }
            spinner.finish_and_clear();
        });
        let result = work();
        drop(running);
        result
    })
}
