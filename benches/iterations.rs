//! The experiment of Krak and De Bock: iterations on random credal sets.
//!
//! Each row is the hull of ten distributions drawn uniformly from the simplex, and one state is the target.

use imcc::{Builder, Method, Program, Rational, Settings};

const VERTICES: usize = 10;
const TRIALS: u64 = 10;
const MOST_SWEEPS: u64 = 5000;
const UNITS: i64 = 1_000_000_000;

fn model(size: usize, seed: u64) -> Result<Program, imcc::Diagnostics> {
    let (mut random, mut builder) = (fastrand::Rng::with_seed(seed), Builder::numbered(size)?);
    let unit = Rational::parse("1e-9").unwrap_or_default();
    for state in (1..size as u32).flat_map(|state| [state; VERTICES]) {
        let mut cuts: Vec<i64> = (1..size).map(|_| random.i64(0..UNITS)).chain([0, UNITS]).collect();
        cuts.sort_unstable();
        let weights = cuts.windows(2).map(|pair| &Rational::integer(pair[1] - pair[0]) * &unit);
        builder.intervals(state, None, (0..).zip(weights.map(|weight| (weight.clone(), weight))))?;
    }
    builder.target("goal", [0])?;
    builder.build()
}

/// The iterations for each bound.
fn count(program: &Program, method: Method) -> Result<[u64; 2], imcc::Diagnostics> {
    let settings = Settings { method, max_iterations: Some(MOST_SWEEPS), ..Settings::default() };
    let answer = imcc::solve(program.model(), &program.queries()[0], &settings)?.remove(0);
    Ok([answer.lower.iterations(), answer.upper.iterations()])
}

fn main() -> Result<(), imcc::Diagnostics> {
    println!(
        "\n| States | 1 or fewer | 2 | 3 | 4 | 5 or more | Value iteration, lower | upper |\n|---|---|---|---|---|---|---|---|"
    );
    for size in std::iter::once(10).chain((100..=1000).step_by(100)) {
        let mut histogram = [0; 5];
        for seed in 0..TRIALS {
            count(&model(size, seed)?, Method::PolicyIteration)?
                .into_iter()
                .for_each(|count| histogram[count.clamp(1, 5) as usize - 1] += 1);
        }
        let sweeps = count(&model(size, 0)?, Method::ValueIteration)?
            .map(|sweeps| format!("{}{sweeps}", if sweeps == MOST_SWEEPS { "over " } else { "" }));
        println!("| {size} | {} | {} |", histogram.map(|runs| runs.to_string()).join(" | "), sweeps.join(" | "));
    }
    Ok(())
}
