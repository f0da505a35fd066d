//! How much memory a large allocation can count on, and how to wait less for it.

use std::fs::read_to_string;

use crate::diagnostic::{Code, Diagnostic, Span};

/// Requests up to this size are granted without asking the system.
const SMALL: f64 = 64e6;

/// A job that needs more memory than there is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shortage {
    /// Bytes that the job would take.
    pub needed: f64,
    /// Bytes that are free.
    pub available: f64,
}

impl std::fmt::Display for Shortage {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "about {:.1} GB of memory, and {:.1} GB are free", self.needed / 1e9, self.available / 1e9)
    }
}

impl Shortage {
    /// The error for a model that needs this much at `span`.
    pub(crate) fn at(self, span: Span) -> Box<Diagnostic> {
        Diagnostic::new(Code::Limit, span, format!("the model is past the limit of this machine: it needs {self}"))
            .help("use smaller ranges, or a machine with more memory")
    }
}

/// Checks that `needed` bytes are free. Where the system does not say, they are taken to be.
pub(crate) fn reserve(needed: f64) -> Result<(), Shortage> {
    match (needed > SMALL).then(available).flatten() {
        Some(available) if needed > available => Err(Shortage { needed, available }),
        _ => Ok(()),
    }
}

/// The least of the machine's free memory, the container's and the process's own limits.
fn available() -> Option<f64> {
    let field = |file: &str, key: &str| -> Option<f64> {
        read_to_string(file)
            .ok()?
            .lines()
            .find_map(|line| line.strip_prefix(key))?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    };
    let used = field("/proc/self/status", "VmRSS:").unwrap_or(0.0) * 1024.0;
    let machine = field("/proc/meminfo", "MemAvailable:").map(|kilobytes| kilobytes * 1024.0);
    let container = field("/sys/fs/cgroup/memory.max", "").map(|limit| limit - used);
    // The allocator takes more addresses than it fills.
    let addresses = field("/proc/self/limits", "Max address space").map(|limit| 0.6 * limit - used);
    [machine, container, addresses].into_iter().flatten().reduce(f64::min).map(|free| free.max(0.0))
}

/// How many states before its use a value is asked for.
pub(crate) const AHEAD: usize = 8;

/// Starts loading the items at these places, if there are such, without waiting for them.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], places: &[u32]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        for &at in places {
            sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(items.as_ptr().wrapping_add(at as usize).cast());
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (items, places);
}
