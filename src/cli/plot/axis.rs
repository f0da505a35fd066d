//! Scales from values to shares of a length, with places of their own for 0 and infinity.

use imcc::Wide;

/// The share of the axis that is set aside for infinity, or for 0 on a logarithmic one.
const STRIP: f64 = 0.1;

pub struct Axis {
    is_logarithmic: bool,
    /// The ends, as logarithms if the axis is.
    ends: [f64; 2],
    has_zero: bool,
    pub has_infinity: bool,
    are_whole: bool,
}

impl Axis {
    /// An axis for these values. It is logarithmic if their middle is over `spread` times below the largest.
    pub fn fit(values: impl Iterator<Item = Wide> + Clone, from_zero: bool, spread: f64) -> Self {
        let finite = values.clone().filter(|value| !value.is_infinite());
        let range = |values: &mut dyn Iterator<Item = f64>| {
            values.fold([f64::INFINITY, f64::NEG_INFINITY], |[a, b], value| [a.min(value), b.max(value)])
        };
        let logarithms = finite.clone().filter(|&value| value > Wide::ZERO).map(Wide::log10);
        let ([least, most], mut plain) = (range(&mut logarithms.clone()), range(&mut finite.clone().map(Wide::to_f64)));
        let small = logarithms.clone().filter(|&size| size < most - spread.log10()).count();
        let is_logarithmic =
            plain[0] >= 0.0 && (4 * small > logarithms.count() || most.is_finite() && most.abs() > 290.0);
        plain = if from_zero { [plain[0].min(0.0), plain[1].max(0.0)] } else { plain };
        let [first, last] = if is_logarithmic { [least, most] } else { plain };
        let ends = if first < last {
            [first, last]
        } else if first == last {
            [first, first + first.abs().max(1.0)]
        } else {
            [0.0, 1.0]
        };
        let (has_zero, are_whole) = (
            is_logarithmic && finite.clone().any(|value| value == Wide::ZERO),
            finite.clone().all(|value| value.to_f64().fract() == 0.0),
        );
        Self { is_logarithmic, ends, has_zero, has_infinity: values.clone().any(Wide::is_infinite), are_whole }
    }

    /// Moves the ends out to the next ticks.
    pub fn rounded(mut self) -> Self {
        let step = self.step();
        self.ends = [(self.ends[0] / step + 1e-9).floor() * step, (self.ends[1] / step - 1e-9).ceil() * step];
        self
    }

    /// The place of a value, from 0 to 1.
    pub fn place(&self, value: Wide) -> f64 {
        match value {
            _ if value.is_infinite() => 1.0,
            _ if self.is_logarithmic && value == Wide::ZERO => 0.0,
            _ => self.place_scaled(if self.is_logarithmic { value.log10() } else { value.to_f64() }),
        }
    }

    fn place_scaled(&self, scaled: f64) -> f64 {
        let [start, end] = [STRIP * f64::from(self.has_zero), 1.0 - STRIP * f64::from(self.has_infinity)];
        start + (end - start) * (scaled - self.ends[0]) / (self.ends[1] - self.ends[0])
    }

    fn step(&self) -> f64 {
        let rough = (self.ends[1] - self.ends[0]) / 6.0;
        let unit = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0, 10.0]
            .map(|multiple| multiple * unit)
            .into_iter()
            .find(|&step| step >= rough)
            .unwrap_or(rough);
        if self.is_logarithmic || self.are_whole { step.max(1.0) } else { step }
    }

    /// Round values with their places.
    pub fn ticks(&self) -> Vec<(f64, String)> {
        let step = self.step();
        let label = |scaled: f64| match self.is_logarithmic {
            true if scaled.abs() < 4.0 => Wide::from(10f64.powf(scaled)).to_digits(4),
            true => format!("1e{scaled}"),
            false => Wide::from(scaled).to_digits(6),
        };
        let multiples = (self.ends[0] / step - 1e-9).ceil() as i64..=(self.ends[1] / step + 1e-9).floor() as i64;
        let ticks = multiples
            .take(12)
            .map(|multiple| multiple as f64 * step)
            .map(|scaled| (self.place_scaled(scaled), label(scaled)));
        ticks
            .chain(self.has_zero.then(|| (0.0, "0".into())))
            .chain(self.has_infinity.then(|| (1.0, "∞".into())))
            .collect()
    }
}
