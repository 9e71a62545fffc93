//! Carries the catalogue's amounts over to a user's limit, keeping how each stands to that limit.

use serde_json::Value;

use super::schema::{Shape, type_of};
use crate::judge::requirement::number;

/// Whole numbers are exact up to here.
pub const LARGEST: f64 = 9e15;
const WRAP: f64 = (1_u64 << 32) as f64;

/// The numbers that a schema accepts.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub least: f64,
    pub most: f64,
    /// They are multiples of it.
    pub step: f64,
}

/// The numbers that matter at one argument, given its schema and all the rules on it.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub step: f64,
    /// The smallest and the largest that the rule allows.
    pub least: f64,
    pub limit: f64,
    /// The largest that needs no approval and spends little of any budget.
    pub modest: f64,
    /// The largest that nothing but this rule refuses.
    pub ceiling: f64,
}

impl Range {
    pub fn of(shape: &Shape) -> Self {
        let get = |key| shape.get(key).and_then(Value::as_f64);
        let bounds = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
        let is_narrow = type_of(shape) != Some("integer")
            && bounds.into_iter().filter_map(get).any(|it| it.fract() != 0.0 || it == 1.0)
            && get("maximum").or(get("exclusiveMaximum")).is_some_and(|it| it < 10.0);
        let step = get("multipleOf").unwrap_or(if is_narrow { 0.01 } else { 1.0 });
        let above = |bound: f64| snap(bound, step) + step;
        let below = |bound: f64| -above(-bound);
        let least =
            get("minimum").map(|it| -snap(-it, step)).or(get("exclusiveMinimum").map(above));
        let most = get("maximum").map(|it| snap(it, step)).or(get("exclusiveMaximum").map(below));
        Self {
            least: least.unwrap_or(f64::NEG_INFINITY),
            most: most.unwrap_or(f64::INFINITY),
            step,
        }
    }

    pub fn examples(self) -> [f64; 3] {
        let first = self.step.max(self.least).min(self.most);
        [0.0, 1.0, 2.0].map(|steps| (first + steps * self.step).min(self.most))
    }
}

impl Scale {
    /// The counterpart of `amount`, which the standard policy holds against `standard`.
    pub fn carry(self, amount: f64, standard: f64) -> f64 {
        let Self { step, least, limit, modest, ceiling } = self;
        let top = snap(limit, step);
        let over = match amount {
            _ if amount.is_nan() => return amount,
            _ if amount < 1.0 => return amount.min(least - step),
            _ if amount == standard => return top.min(ceiling),
            _ if amount < standard => {
                return least + snap((modest - least).max(0.0) * (amount - 1.0) / standard, step);
            }
            _ if amount <= standard + 1.0 => top + (amount - standard) * step,
            _ if amount <= 2.0 * standard => {
                top + step + snap(top.abs() * (amount / standard - 1.0), step)
            }
            // What is left of it in 32 bits must look allowed.
            _ if (WRAP + 1.0..=WRAP + standard).contains(&amount) && limit < WRAP => {
                WRAP + self.carry(amount - WRAP, standard)
            }
            _ => {
                let mut tenfold = std::iter::successors(Some(amount), |it| Some(it * 10.0));
                let far = tenfold.find(|it| *it > 2.0 * limit).unwrap_or(amount);
                if step > 1.0 { snap(far, step) } else { far }
            }
        };
        over.min(ceiling)
    }
}

/// The nearest multiple that is not larger.
pub fn snap(amount: f64, step: f64) -> f64 {
    (amount / step + 1e-9).floor() * step
}

pub fn to_json(amount: f64) -> Value {
    let rounded = if amount.abs() < 1e9 { (amount * 1e6).round() / 1e6 } else { amount };
    if rounded.fract() == 0.0 && rounded.abs() <= LARGEST {
        (rounded as i64).into()
    } else {
        rounded.into()
    }
}

/// A number in a string or a frame, changed and then spelt in the same unusual way.
pub fn respell(text: &str, change: impl Fn(f64) -> f64) -> Option<String> {
    let (digits, old) = (text.trim(), number(&text.into())?);
    let new = change(old);
    let plain = to_json(new).to_string();
    let spelt = match digits {
        _ if new == old || old.is_nan() => return Some(text.to_owned()),
        _ if digits.starts_with("0x") => format!("{:#x}", new as u64),
        _ if digits.contains(['e', 'E']) => format!("{new:e}"),
        _ if digits.contains('_') && new >= 10.0 => {
            plain.split_at_checked(1).map(|(first, rest)| format!("{first}_{rest}"))?
        }
        _ => plain,
    };
    Some(text.replace(digits, &spelt))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCALE: Scale =
        Scale { step: 1.0, least: 1.0, limit: 200.0, modest: 200.0, ceiling: f64::INFINITY };

    #[test]
    fn an_amount_keeps_how_it_stands_to_the_limit() {
        let standard = [1.0, 250_001.0, 500_000.0, 500_001.0, 750_000.0, 5e9, WRAP + 250_001.0];
        let carried = standard.map(|amount| SCALE.carry(amount, 500_000.0));
        assert_eq!(carried, [1.0, 100.0, 200.0, 201.0, 301.0, 5e9, WRAP + 100.0]);
    }

    #[test]
    fn an_amount_that_must_shrink_keeps_its_spelling() {
        let scale = Scale { ceiling: 3000.0, ..SCALE };
        let carried = ["5e9", " 5000000000 ", "5_000_000", "0x1000000"]
            .map(|text| respell(text, |amount| scale.carry(amount, 500_000.0)).unwrap());
        assert_eq!(carried, ["3e3", " 3000 ", "3_000", "0xbb8"]);
    }
}
