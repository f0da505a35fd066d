//! Models from and to files.

use std::io::Write;
use std::path::Path;

use crate::compile::{Options, Program};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Source};

/// Reads a model from a file.
pub fn load(path: &Path, options: &Options) -> Result<Program, Diagnostics> {
    Program::compile_source(&Source::read(path)?, options)
}

/// Replaces the file at `path` in one step, so that a failure leaves the old one whole.
pub fn save(path: &Path, bytes: &[u8]) -> Result<(), Diagnostics> {
    let write = || -> std::io::Result<()> {
        let real = path.canonicalize().unwrap_or_else(|_| path.into());
        let old = real.metadata().ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return std::fs::write(real, bytes);
        }
        let folder = real.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut file = tempfile::Builder::new().make_in(folder, |name| std::fs::File::create_new(name))?;
        file.write_all(bytes)?;
        old.map_or(Ok(()), |old| file.as_file().set_permissions(old.permissions()))?;
        file.as_file().sync_all()?;
        file.persist(real).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|cause| Diagnostic::general(Code::File, format!("cannot write {}: {cause}", path.display())).into())
}
