//! The values that `--sweep` gives to constants.

use imcc::{Code, Diagnostic, Rational};

/// The most runs in one sweep.
const MAX_RUNS: usize = 100_000;

#[derive(Clone)]
pub struct Sweep {
    pub name: String,
    values: Vec<String>,
}

impl std::str::FromStr for Sweep {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, list) = super::input::assignment(text)?;
        let (mut values, mut depth) = (Vec::new(), 0);
        let is_separator = |c: char| {
            depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
            c == ',' && depth == 0
        };
        for item in list.split(is_separator).map(str::trim).collect::<Vec<_>>() {
            match item.split_once("..") {
                Some((first, rest)) => values.extend(range(first, rest)?),
                None if item.is_empty() => return Err("a value is missing".into()),
                None => values.push(item.into()),
            }
        }
        Ok(Self { name, values })
    }
}

/// `first..last` in steps of 1, or `first..last:step`.
fn range(first: &str, rest: &str) -> Result<Vec<String>, String> {
    let number = |text: &str| Rational::parse(text.trim()).ok_or_else(|| format!("`{text}` is no number"));
    let (last, step) = rest.split_once(':').unwrap_or((rest, "1"));
    let (first, last, step) = (number(first)?, number(last)?, number(step)?);
    if first > last || step.sign().is_le() {
        return Err("a range goes upward, by a step above 0".into());
    } else if !rest.contains(':') && (&last - &first).to_i64().is_none() {
        return Err("steps of 1 do not reach the end of this range; give a step, as in 0.1..0.5:0.05".into());
    } else if (&(&last - &first) / &step).to_f64() >= MAX_RUNS as f64 {
        return Err(format!("this is past the limit of {MAX_RUNS} runs"));
    }
    Ok(std::iter::successors(Some(first), |value| Some(value + &step))
        .take_while(|value| *value <= last)
        .map(|value| value.to_literal())
        .collect())
}

/// Every combination of the values, the last sweep's changing fastest. Without sweeps, that is one.
pub fn combinations(sweeps: &[Sweep]) -> Result<Vec<Vec<(String, String)>>, Box<Diagnostic>> {
    if sweeps.iter().map(|sweep| sweep.values.len() as f64).product::<f64>() > MAX_RUNS as f64 {
        return Err(Diagnostic::general(Code::Limit, format!("the sweep is past the limit of {MAX_RUNS} runs")));
    }
    if let Some(twice) = sweeps.iter().find(|sweep| sweeps.iter().filter(|other| other.name == sweep.name).count() > 1)
    {
        return Err(Diagnostic::general(Code::DuplicateName, format!("`{}` is swept twice", twice.name))
            .help("list all its values in one `--sweep`"));
    }
    Ok(sweeps.iter().fold(vec![Vec::new()], |earlier, sweep| {
        earlier
            .iter()
            .flat_map(|set| {
                sweep.values.iter().map(move |value| [&set[..], &[(sweep.name.clone(), value.clone())]].concat())
            })
            .collect()
    }))
}
