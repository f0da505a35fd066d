//! The files that belong to a `.tra` file.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::disk::{folder_of, split_compression};
use crate::diagnostic::{Checked, unreadable};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Labels,
    States,
    StateRewards,
    TransitionRewards,
}

impl Role {
    const ALL: [Self; 4] = [Self::Labels, Self::States, Self::StateRewards, Self::TransitionRewards];

    fn extension(self) -> &'static str {
        ["lab", "sta", "srew", "trew"][self as usize]
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Companion {
    /// The 2 of `m2.srew`.
    pub number: Option<usize>,
    pub role: Role,
    pub path: PathBuf,
}

fn stem(tra: &Path) -> OsString {
    split_compression(tra).0.file_stem().unwrap_or_default().into()
}

fn beside(tra: &Path, number: Option<usize>, extension: &str) -> PathBuf {
    let mut name = stem(tra);
    name.push(format!("{}.{extension}", number.map_or(String::new(), |number| number.to_string())));
    tra.with_file_name(name)
}

impl Companion {
    pub fn new(tra: &Path, number: Option<usize>, role: Role) -> Self {
        Self { number, role, path: beside(tra, number, role.extension()) }
    }

    /// The companions that exist, in the order of their numbers.
    pub fn find(tra: &Path) -> Checked<Vec<Self>> {
        let (folder, stem) = (folder_of(tra), stem(tra));
        let recognise = |name: OsString| {
            let plain = split_compression(Path::new(&name)).0;
            let extension = plain.extension()?;
            let role = Role::ALL.into_iter().find(|role| extension.eq_ignore_ascii_case(role.extension()))?;
            let number = match plain.file_stem()?.as_encoded_bytes().strip_prefix(stem.as_encoded_bytes())? {
                [] => None,
                digits @ [b'1'..=b'9', ..] if role >= Role::StateRewards => {
                    Some(str::from_utf8(digits).ok()?.parse().ok()?)
                }
                _ => return None,
            };
            Some(Self { number, role, path: tra.with_file_name(name) }).filter(|found| found.rival(tra).is_none())
        };
        let entries = folder.read_dir().map_err(|cause| unreadable(folder, &cause))?;
        let mut found: Vec<Self> = entries.flatten().filter_map(|entry| recognise(entry.file_name())).collect();
        found.sort();
        found.dedup_by_key(|companion| (companion.number, companion.role));
        Ok(found)
    }

    /// The model with a better claim: `m1.srew` belongs to `m1.tra`, if there is one, and not to `m.tra`.
    pub fn rival(&self, tra: &Path) -> Option<PathBuf> {
        // Of `m12.srew`, `m1.tra` takes the 2 and `m12.tra` the whole name.
        let mut prefixes = std::iter::successors(self.number, |number| Some(number / 10).filter(|&rest| rest > 0));
        prefixes.find_map(|prefix| {
            ["tra", "tra.gz"].into_iter().map(|ending| beside(tra, Some(prefix), ending)).find(|path| path.exists())
        })
    }
}
