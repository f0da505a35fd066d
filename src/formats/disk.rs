//! Bytes from and to the disk: unpacking within a limit, and writing without losing the old file.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::NamedTempFile;

use crate::diagnostic::{Checked, Code, Diagnostic, Diagnostics, Source, unreadable};
use crate::memory;

/// A packed file may grow to this many bytes, plus `GROWTH` times its own size.
const ALLOWANCE: usize = 32_000_000;
const GROWTH: usize = 100;
/// Enough for the dictionary of `xz -9`.
const XZ_KIBIBYTES: u32 = 100 << 10;

pub fn most_unpacked(packed: usize) -> usize {
    packed.saturating_mul(GROWTH).saturating_add(ALLOWANCE)
}

/// The path without a last `.gz` or `.xz`, and that extension.
pub fn split_compression(path: &Path) -> (PathBuf, Option<&'static str>) {
    let extension = path.extension().unwrap_or_default();
    let compression = ["gz", "xz"].into_iter().find(|known| extension.eq_ignore_ascii_case(known));
    (if compression.is_some() { path.with_extension("") } else { path.into() }, compression)
}

pub fn read_text(path: &Path) -> Checked<Arc<Source>> {
    Source::decode(path.display().to_string(), read_bytes(path)?)
}

/// The content of a file, unpacked if it starts as gzip or xz data does.
pub fn read_bytes(path: &Path) -> Checked<Vec<u8>> {
    reserve(path, path.metadata().map_or(0.0, |metadata| metadata.len() as f64))?;
    let packed = std::fs::read(path).map_err(|cause| unreadable(path, &cause))?;
    let mut stream: Box<dyn Read> = match packed[..] {
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(&packed[..])),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
            Box::new(lzma_rust2::XzReader::new_mem_limit(&packed[..], true, XZ_KIBIBYTES))
        }
        _ => return Ok(packed),
    };
    let past_limit = |what: String| {
        Diagnostic::general(Code::Limit, format!("{} is past the limit for packed files: {what}", path.display()))
            .help("if you trust the file, unpack it first")
    };
    let (most, mut bytes) = (most_unpacked(packed.len()), Vec::new());
    loop {
        let step = bytes.len().max(1 << 20).min(most - bytes.len() + 1);
        reserve(path, step as f64)?;
        bytes.reserve_exact(step);
        match stream.by_ref().take(step as u64).read_to_end(&mut bytes) {
            Ok(_) if bytes.len() > most => return Err(past_limit(format!("it grows more than {GROWTH}-fold"))),
            Ok(count) if count < step => return Ok(bytes),
            Ok(_) => {}
            Err(cause) if cause.kind() == io::ErrorKind::OutOfMemory => return Err(past_limit(cause.to_string())),
            Err(cause) => {
                let message = format!("{} is truncated or damaged: {cause}", path.display());
                return Err(Diagnostic::general(Code::Format, message));
            }
        }
    }
}

/// Checks that there are `bytes` free for working on the file.
pub fn reserve(path: &Path, bytes: f64) -> Checked<()> {
    memory::reserve(bytes).map_err(|shortage| {
        let message = format!("{} is past the limit of this machine: it needs {shortage}", path.display());
        Diagnostic::general(Code::Limit, message)
    })
}

/// `bytes` as gzip data that [`read_bytes`] takes back.
pub fn pack(bytes: Vec<u8>) -> Vec<u8> {
    let at = |level| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), level);
        encoder.write_all(&bytes).and_then(|()| encoder.finish()).expect("writing to memory cannot fail")
    };
    let packed = at(flate2::Compression::new(2));
    if bytes.len() <= most_unpacked(packed.len()) { packed } else { at(flate2::Compression::none()) }
}

/// Replaces the file at `path` in one step, so that a failure leaves the old one whole.
pub fn save(path: &Path, bytes: &[u8]) -> Result<(), Diagnostics> {
    Ok(save_all([(path, bytes)])?)
}

/// Replaces none of the files until the new content of all of them is on the disk.
pub fn save_all<'a>(files: impl IntoIterator<Item = (&'a Path, &'a [u8])>) -> Checked<()> {
    let failed = |path: &Path, cause: io::Error| {
        Diagnostic::general(Code::File, format!("cannot write {}: {cause}", path.display()))
    };
    let mut staged = Vec::new();
    for (path, bytes) in files {
        staged.extend(stage(path, bytes).map_err(|cause| failed(path, cause))?);
    }
    staged.into_iter().try_for_each(|(file, path)| match file.persist(&path) {
        Ok(_) => Ok(()),
        Err(failure) => Err(failed(&path, failure.error)),
    })
}

/// A temporary file with the content, and the file that it is to replace. A device is written at once.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    let real = path.canonicalize().unwrap_or_else(|_| path.into());
    let old = real.metadata().ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return std::fs::write(real, bytes).map(|()| None);
    }
    let mut file = tempfile::Builder::new().make_in(folder_of(&real), |name| File::create_new(name))?;
    file.write_all(bytes)?;
    old.map_or(Ok(()), |old| file.as_file().set_permissions(old.permissions()))?;
    file.as_file().sync_all()?;
    Ok(Some((file, real)))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
