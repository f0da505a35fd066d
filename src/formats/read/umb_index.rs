//! The parts of a UMB archive's `index.json` that bear on the answers.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::unsupported;
use crate::diagnostic::{Checked, Code, Diagnostic, Span};

const MAX_BYTES: usize = 16_000_000;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Index {
    pub transition_system: System,
    #[serde(default)]
    pub annotations: Annotations,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct System {
    time: String,
    #[serde(rename = "#players")]
    pub players: u64,
    #[serde(rename = "#states")]
    pub states: u64,
    #[serde(rename = "#initial-states")]
    pub initial_states: Option<u64>,
    #[serde(rename = "#choices")]
    pub choices: u64,
    #[serde(rename = "#choice-actions", default)]
    pub actions: u64,
    #[serde(rename = "#branches")]
    pub branches: u64,
    #[serde(rename = "#observations", default)]
    observations: u64,
    branch_probability_type: Option<Type>,
}

/// Maps of [`Annotation`]s, which keep the order of the file.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Annotations {
    pub aps: Map<String, Value>,
    pub rewards: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Annotation {
    pub alias: Option<String>,
    pub applies_to: Vec<String>,
    #[serde(rename = "type")]
    pub values: Type,
    probability_type: Option<Type>,
}

#[derive(Deserialize)]
pub struct Type {
    #[serde(rename = "type")]
    pub name: String,
    /// In bits.
    pub size: Option<u32>,
}

fn malformed(cause: impl std::fmt::Display) -> Box<Diagnostic> {
    Diagnostic::general(Code::Format, format!("`index.json` does not follow the format: {cause}"))
}

impl Index {
    pub fn parse(bytes: &[u8]) -> Checked<Self> {
        #[derive(Deserialize)]
        struct Version {
            #[serde(rename = "format-version")]
            major: u64,
        }
        if bytes.len() > MAX_BYTES {
            return Err(Diagnostic::general(Code::Limit, "`index.json` is past the limit of 16 MB"));
        }
        match serde_json::from_slice(bytes).map_err(malformed)? {
            Version { major: 1 } => serde_json::from_slice(bytes).map_err(malformed),
            Version { major } => {
                Err(Diagnostic::general(Code::Unsupported, format!("this is version {major} of UMB, and imcc reads 1")))
            }
        }
    }
}

impl System {
    /// The type of the probabilities, if this is a chain or an MDP in discrete time.
    pub fn probabilities(&self) -> Checked<&Type> {
        let name = match (self.time.as_str(), self.players, &self.branch_probability_type) {
            ("stochastic", 0, _) => "CTMC",
            ("stochastic", ..) => "CTMDP",
            ("urgent-stochastic", ..) => "Markov automaton",
            ("discrete", 2.., _) => "stochastic game",
            ("discrete", _, None) => "LTS",
            ("discrete", ..) if self.observations > 0 => "POMDP",
            ("discrete", _, Some(probabilities)) => return Ok(probabilities),
            (time, ..) => return Err(malformed(format!("`{time}` is no kind of time"))),
        };
        Err(unsupported(name, Span::default()))
    }
}

impl Annotation {
    pub fn parse(key: &str, value: &Value) -> Checked<Self> {
        let annotation = Self::deserialize(value).map_err(|cause| malformed(format!("in `{key}`, {cause}")))?;
        match annotation.probability_type {
            Some(_) => Err(Diagnostic::general(Code::Unsupported, format!("the values of `{key}` are random"))),
            None => Ok(annotation),
        }
    }
}
