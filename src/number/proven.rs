//! Shows only the digits that an error bound vouches for.

use super::Wide;

impl Wide {
    /// The value in as many digits as its relative `error` allows and the `precision` asks for.
    /// `~` marks a guess, and a probability is never rounded up to 1.
    pub fn to_proven(self, error: f64, precision: f64, is_probability: bool) -> String {
        let proven = |error: f64| (-(1.2 * error).log10()).floor().clamp(0.0, 17.0) as usize;
        let count = proven(error).min(if error == 0.0 { 17 } else { ((-precision.log10()).round() as usize).max(6) });
        let text = self.to_digits(if count == 0 { 3 } else { count });
        let gap = 1.0 - self.to_f64();
        match proven(error.max(f64::EPSILON) / gap).min(count) {
            _ if !is_probability || text != "1" || gap == 0.0 => {
                format!("{}{text}", if count == 0 && !self.is_infinite() { "~" } else { "" })
            }
            0 if count == 0 => "~0.999".into(),
            0 => format!("> 0.{}", "9".repeat(count.max(2) - 1)),
            count => format!("1 - {}", Self::from(gap).to_digits(count.min(3))),
        }
    }
}
