//! The arrays in a UMB archive, each checked against the length that the index gives it.

use std::ops::Range;

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use rustc_hash::FxHashMap;

use super::Declared;
use super::umb_index::Type;
use crate::diagnostic::{Checked, Code, Diagnostic, counted};
use crate::number::Rational;

/// The longest value, in bits. A fraction of this size is within the limit on digits.
const MAX_BITS: u32 = 1 << 19;

pub struct Archive<'a> {
    members: FxHashMap<String, &'a [u8]>,
}

pub fn damaged(message: String) -> Box<Diagnostic> {
    Diagnostic::general(Code::Format, message)
}

impl<'a> Archive<'a> {
    pub fn open(bytes: &'a [u8]) -> Checked<Self> {
        let broken = |_| damaged("it is no tar archive, or a truncated one".into());
        let mut members = FxHashMap::default();
        let mut end = 0;
        for entry in tar::Archive::new(bytes).entries().map_err(broken)? {
            let entry = entry.map_err(broken)?;
            let name = String::from_utf8_lossy(&entry.path_bytes()).trim_start_matches(['.', '/']).to_string();
            let start = entry.raw_file_position() as usize;
            end = start.saturating_add(entry.size() as usize);
            let content = bytes.get(start..end).ok_or_else(|| damaged(format!("it is truncated within `{name}`")))?;
            if entry.header().entry_type().is_file() {
                members.insert(name, content);
            } else if !entry.header().entry_type().is_dir() && name.ends_with(".bin") {
                return Err(damaged(format!("`{name}` is no plain file")));
            }
        }
        // An absent array has a default, so a cut between two members would go unnoticed.
        if bytes.len() < end.next_multiple_of(512) + 512 {
            return Err(damaged("it is truncated: the archive has no end mark".into()));
        }
        Ok(Self { members })
    }

    pub fn get(&self, name: &str) -> Option<&'a [u8]> {
        self.members.get(name).copied()
    }

    /// A member of `count` values of `width` bytes, unless it is absent.
    pub fn array(&self, name: &str, count: usize, width: usize) -> Checked<Option<&'a [u8]>> {
        match self.get(name) {
            Some(bytes) if bytes.len() != count * width => Err(damaged(format!(
                "`{name}` has {}, but the counts in `index.json` call for {}",
                counted(bytes.len(), "byte"),
                count * width
            ))),
            bytes => Ok(bytes),
        }
    }

    /// The members of a bit set over the states.
    pub fn set(&self, name: &str, states: Declared) -> Checked<Vec<u32>> {
        let words = self.array(name, states.count.div_ceil(64), 8)?.unwrap_or_default().as_chunks().0;
        let members = (0..).zip(words).flat_map(|(index, &word): (u32, _)| {
            let nonzero = |bits: u64| Some(bits).filter(|&bits| bits != 0);
            std::iter::successors(nonzero(u64::from_le_bytes(word)), move |bits| nonzero(bits & (bits - 1)))
                .map(move |bits| index * 64 + bits.trailing_zeros())
        });
        Ok(members.filter(|&state| (state as usize) < states.count).collect())
    }

    /// A member that cuts `total` things into `count` runs.
    pub fn offsets(&self, name: &str, count: usize, total: usize) -> Checked<Offsets<'a>> {
        let offsets = Offsets(self.array(name, count + 1, 8)?.map(Wholes));
        match offsets.at(0) == 0 && offsets.at(count) == total {
            true if offsets.0.is_none() || (0..=count).map(|index| offsets.at(index)).is_sorted() => Ok(offsets),
            _ if offsets.0.is_none() => Err(damaged(format!("`{name}` is missing"))),
            _ => Err(damaged(format!("the offsets in `{name}` do not rise from 0 to {total}"))),
        }
    }

    pub fn numbers(&self, name: &str, count: usize, values: &Type) -> Checked<Option<Numbers<'a>>> {
        let (base, ends) = values.name.strip_suffix("-interval").map_or((&*values.name, 1), |base| (base, 2));
        let bits = match (base, values.size) {
            ("double", None) => 64 * ends,
            ("double", Some(bits)) if bits == 64 * ends => bits,
            ("rational", None) => 128 * ends,
            ("rational", Some(bits)) if bits > MAX_BITS => {
                let message = format!("the numbers of `{name}` are past the limit of {MAX_BITS} bits");
                return Err(Diagnostic::general(Code::Limit, message));
            }
            ("rational", Some(bits)) if bits > 0 && bits % (128 * ends) == 0 => bits,
            _ => {
                return Err(damaged(format!(
                    "`{name}` cannot hold values of the type `{}` and that size",
                    values.name
                )));
            }
        };
        let (name, width) = (name.to_string(), bits as usize / 8);
        let (is_interval, is_double) = (ends == 2, base == "double");
        Ok(self.array(&name, count, width)?.map(|bytes| Numbers { name, bytes, width, is_interval, is_double }))
    }
}

/// An array of `u64`.
#[derive(Clone, Copy)]
pub struct Wholes<'a>(pub &'a [u8]);

impl Wholes<'_> {
    #[inline]
    pub fn at(self, index: usize) -> u64 {
        u64::from_le_bytes(self.0.as_chunks().0[index])
    }
}

/// Where each run starts. Without an array, each run has one member.
pub struct Offsets<'a>(Option<Wholes<'a>>);

impl Offsets<'_> {
    #[inline]
    fn at(&self, index: usize) -> usize {
        self.0.map_or(index, |array| array.at(index) as usize)
    }

    #[inline]
    pub fn run(&self, index: usize) -> Range<usize> {
        self.at(index)..self.at(index + 1)
    }
}

pub struct Numbers<'a> {
    name: String,
    bytes: &'a [u8],
    width: usize,
    is_interval: bool,
    is_double: bool,
}

impl Numbers<'_> {
    #[inline]
    pub fn at(&self, index: usize) -> Checked<[Rational; 2]> {
        let bytes = &self.bytes[index * self.width..][..self.width];
        let bounds = match bytes.split_at(self.width / 2) {
            (lower, upper) if self.is_interval => self.number(lower).zip(self.number(upper)).map(Into::into),
            _ => self.number(bytes).map(|number| [number.clone(), number]),
        };
        bounds.ok_or_else(|| damaged(format!("value {index} of `{}` is no finite number", self.name)))
    }

    /// A double stands for the decimal that it was read from, so that a tenth is a tenth in every format.
    #[inline]
    fn number(&self, bytes: &[u8]) -> Option<Rational> {
        if self.is_double {
            return Rational::from_shortest(f64::from_le_bytes(bytes.try_into().ok()?));
        }
        let (numerator, denominator) = bytes.split_at(bytes.len() / 2);
        let denominator = Some(UBig::from_le_bytes(denominator)).filter(|whole| !whole.is_zero())?;
        Some(RBig::from_parts(IBig::from_le_bytes(numerator), denominator).into())
    }
}
