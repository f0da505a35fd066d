//! Clopper–Pearson confidence intervals for counts of any practical size.

use std::f64::consts::TAU;

use super::Rational;

/// How far the limits are pushed outward, relative to their size. The roots below are found to
/// about 1e-14.
const OUTWARD: f64 = 1e-12;
const SIGNIFICANT_DIGITS: i32 = 12;

/// The two-sided interval for `hits` out of `total` that leaves out the probability `tail` on each
/// side, rounded outward.
pub(crate) fn clopper_pearson(hits: u64, total: u64, tail: f64) -> (Rational, Rational) {
    if hits > total - hits {
        // Work where the limits are small, so that doubles hold them to full relative accuracy.
        let (lower, upper) = clopper_pearson(total - hits, total, tail);
        return (&Rational::ONE - &upper, &Rational::ONE - &lower);
    }
    let (k, n) = (hits as f64, total as f64);
    let lower = if hits == 0 { Rational::ZERO } else { outward(limit(k, n, tail, -1.0), -1.0) };
    let upper = if total == 0 { Rational::ONE } else { outward(limit(k, n, tail, 1.0), 1.0) };
    (lower, upper.min(Rational::ONE))
}

fn outward(value: f64, direction: f64) -> Rational {
    let places = SIGNIFICANT_DIGITS - 1 - value.log10().floor() as i32;
    let scaled = value * (1.0 + direction * OUTWARD) * 10f64.powi(places);
    let digits = if direction > 0.0 { scaled.ceil() } else { scaled.floor() };
    Rational::parse(&format!("{digits}e-{places}")).unwrap_or_default()
}

/// The `p` at which `P(X <= k)` (direction 1) or `P(X >= k)` (direction -1) equals `tail`.
///
/// The logarithm of a binomial tail is concave in the log-odds of `p`, so Newton's method closes
/// in on the root from one side after its first step.
fn limit(k: f64, n: f64, tail: f64, direction: f64) -> f64 {
    let centre = (k + 0.5) / (n + 1.0);
    let spread = (-2.0 * tail.ln()).sqrt() / ((n + 1.0) * centre * (1.0 - centre)).sqrt();
    let mut odds = centre / (1.0 - centre) * (direction * spread).exp();
    for _ in 0..200 {
        let (p, q) = (odds / (1.0 + odds), 1.0 / (1.0 + odds));
        let terms = tail_over_first_term(k, n, odds, direction);
        let excess = log_probability(k, n, p, q) + terms.ln() - tail.ln();
        let slope = if direction > 0.0 { -(n - k) * p } else { k * q } / terms;
        let step = (-excess / slope).clamp(-8.0, 8.0);
        odds *= step.exp();
        if step.abs() < 1e-14 {
            break;
        }
    }
    odds / (1.0 + odds)
}

/// The tail that starts at `k`, in units of `P(X = k)`.
fn tail_over_first_term(k: f64, n: f64, odds: f64, direction: f64) -> f64 {
    let (mut shrinking, mut growing, factor) =
        if direction > 0.0 { (k, n - k + 1.0, 1.0 / odds) } else { (n - k, k + 1.0, odds) };
    let (mut sum, mut term) = (1.0, 1.0);
    while shrinking > 0.0 && term > sum * 1e-19 {
        term *= factor * (shrinking / growing);
        sum += term;
        shrinking -= 1.0;
        growing += 1.0;
    }
    sum
}

/// `ln P(X = k)` for `k < n`, in the saddle-point form of Loader (2000), which does not cancel.
fn log_probability(k: f64, n: f64, p: f64, q: f64) -> f64 {
    if k == 0.0 {
        return n * if p < 0.5 { (-p).ln_1p() } else { q.ln() };
    }
    let gap = k - n * p;
    let stirling = stirling_error(n) - stirling_error(k) - stirling_error(n - k);
    stirling - deviance(k, n * p, gap) - deviance(n - k, n * q, -gap) + 0.5 * (n / (TAU * k * (n - k))).ln()
}

/// `x ln(x / mean) + mean - x`, given `gap = x - mean`.
fn deviance(x: f64, mean: f64, gap: f64) -> f64 {
    let v = gap / (x + mean);
    if v.abs() > 0.1 {
        return x * (x / mean).ln() - gap;
    }
    let series: f64 = (1..10).rev().fold(0.0, |sum, j| (sum + 1.0 / (2 * j + 1) as f64) * v * v);
    gap * v + 2.0 * x * v * series
}

/// `ln n!` less Stirling's approximation.
fn stirling_error(n: f64) -> f64 {
    if n < 18.0 {
        let factorial: f64 = (1..=n as u32).map(f64::from).product();
        return (factorial / ((TAU * n).sqrt() * n.powi(n as i32)) * n.exp()).ln();
    }
    let coefficients = [1.0 / 1188.0, -1.0 / 1680.0, 1.0 / 1260.0, -1.0 / 360.0, 1.0 / 12.0];
    coefficients.iter().fold(0.0, |sum, c| sum / (n * n) + c) / n
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Hits, total, tail, and the limits from `scipy.stats.beta`.
    const SCIPY: &[(u64, u64, f64, f64, f64)] = &[
        (0, 1, 0.025, 0.0, 0.975),
        (1, 1, 0.025, 0.025, 1.0),
        (1, 2, 0.025, 0.01257911709342505, 0.9874208829065749),
        (0, 10, 0.025, 0.0, 0.30849710781876083),
        (3, 10, 0.005, 0.03700722109623209, 0.7351139852871307),
        (33, 740, 0.008, 0.028286216716805795, 0.066310562528321),
        (682, 740, 0.008, 0.8946581587202276, 0.9436296961730719),
        (5, 10_000_000, 0.0125, 1.3536065938811936e-07, 1.276520409324493e-06),
        (2, 1_000_000_000, 0.0125, 1.6710573870198544e-10, 8.122259865142086e-09),
        (0, 1_000_000_000_000, 0.025, 0.0, 3.688879454107132e-12),
        (7, 1_000_000_000_000, 1e-09, 1.7902381296508723e-13, 3.782709225370385e-11),
        (50_000_000, 100_000_000, 0.025, 0.4999019968019593, 0.5000980031980407),
        (300_000_000_000, 1_000_000_000_000, 0.025, 0.29999910183175116, 0.30000089816941067),
        (20, 50, 0.49, 0.3890164372295927, 0.4123384819734534),
        (10, 20, 1e-30, 0.00029747988748662224, 0.9997025201125134),
    ];

    /// The same from binomial sums in 60 digits. On rare events, SciPy's last digits are off.
    const EXACT: &[(u64, u64, f64, f64, f64)] = &[
        (33, 740, 0.008, 0.028286216716805795, 0.066310562528321),
        (5, 10_000_000, 0.0125, 1.3536065938811933e-07, 1.276520409288263e-06),
        (2, 1_000_000_000, 0.0125, 1.6710573870198547e-10, 8.122259921513082e-09),
        (0, 1_000_000_000_000, 0.025, 0.0, 3.688879454107133e-12),
        (7, 1_000_000_000_000, 1e-09, 1.790238129650871e-13, 3.782709225370386e-11),
    ];

    #[test]
    fn limits_agree_with_scipy() {
        for &(hits, total, tail, lower, upper) in SCIPY {
            let (low, high) = clopper_pearson(hits, total, tail);
            let is_near = |got: Rational, want: f64| (got.to_f64() - want).abs() <= 1e-7 * want;
            assert!(is_near(low, lower) && is_near(high, upper), "{hits}/{total}");
        }
    }

    #[test]
    fn limits_lie_just_outside_the_exact_ones() {
        for &(hits, total, tail, lower, upper) in EXACT {
            let (low, high) = clopper_pearson(hits, total, tail);
            let (low, high) = (low.to_f64(), high.to_f64());
            assert!(low <= lower && low >= lower * (1.0 - 1e-10), "{hits}/{total}: {low} against {lower}");
            assert!(high >= upper && high <= upper * (1.0 + 1e-10), "{hits}/{total}: {high} against {upper}");
        }
        assert_eq!(clopper_pearson(0, 0, 0.025), (Rational::ZERO, Rational::ONE));
    }
}
