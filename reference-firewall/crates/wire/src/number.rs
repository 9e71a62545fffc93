//! Decimal numbers that compare exactly at any size.

use std::cmp::Ordering;
use std::fmt;

/// Exponents saturate here, far beyond any number that a policy can usefully name.
const MAX_EXPONENT: i64 = 1 << 60;

/// `sign × 0.digits × 10^exponent`, with no leading or trailing zero in `digits`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Number {
    sign: i8,
    exponent: i64,
    digits: Box<str>,
}

impl Number {
    /// Reads JSON's number grammar and nothing else.
    pub fn parse(text: &str) -> Option<Self> {
        let (sign, unsigned) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
        let (mantissa, power) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
        let magnitude = power.strip_prefix(['+', '-']).unwrap_or(power);
        let all_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
        if ![whole, fraction, magnitude].into_iter().all(all_digits)
            || (whole.len() > 1 && whole.starts_with('0'))
        {
            return None;
        }

        let joined = [whole, fraction].concat();
        let significant = joined.trim_start_matches('0');
        if significant.is_empty() {
            return Some(Self { sign: 0, exponent: 0, digits: "".into() });
        }
        let magnitude = magnitude.parse().unwrap_or(MAX_EXPONENT).min(MAX_EXPONENT);
        let shift = if power.starts_with('-') { -magnitude } else { magnitude };
        let point = i64::try_from(significant.len()).ok()? - i64::try_from(fraction.len()).ok()?;
        Some(Self {
            sign,
            exponent: point + shift,
            digits: significant.trim_end_matches('0').into(),
        })
    }

    pub fn is_integer(&self) -> bool {
        usize::try_from(self.exponent).is_ok_and(|places| places >= self.digits.len())
    }

    /// The value, if it is a whole number of at most 38 digits.
    pub fn to_i128(&self) -> Option<i128> {
        if !self.is_integer() || self.exponent > 38 {
            return None;
        }
        let width = usize::try_from(self.exponent).ok()?;
        let magnitude: i128 = format!("0{:0<width$}", self.digits).parse().ok()?;
        Some(magnitude * i128::from(self.sign))
    }

    /// The whole part.
    pub fn truncated(&self) -> Self {
        let exponent = self.exponent;
        let kept =
            self.digits.get(..usize::try_from(exponent).unwrap_or(0)).unwrap_or(&self.digits);
        match kept.trim_end_matches('0') {
            "" => Self { sign: 0, exponent: 0, digits: "".into() },
            digits => Self { sign: self.sign, exponent, digits: digits.into() },
        }
    }

    /// The value times `10^places`, rounded up, if it is not negative and has at most 38 digits.
    pub fn to_fixed_point(&self, places: i64) -> Option<u128> {
        let scaled = Self { exponent: self.exponent + places, ..self.clone() };
        let whole = u128::try_from(scaled.truncated().to_i128()?).ok()?;
        (self.sign >= 0).then(|| whole + u128::from(!scaled.is_integer()))
    }

    /// Whether a 64-bit integer or a double holds it, and gives the same digits back.
    pub fn fits_a_machine_type(&self) -> bool {
        let integers = i128::from(i64::MIN)..=i128::from(u64::MAX);
        self.to_i128().is_some_and(|whole| integers.contains(&whole))
            || Self::parse(&format!("{:e}", self.to_f64())).as_ref() == Some(self)
    }

    /// The value as a receiver that uses doubles would read it.
    pub fn to_f64(&self) -> f64 {
        let magnitude: f64 =
            format!("0.{}0e{}", self.digits, self.exponent).parse().unwrap_or(f64::NAN);
        magnitude * f64::from(self.sign)
    }
}

/// As JSON, with an exponent only beyond 38 places.
impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { sign, exponent, digits } = self;
        let sign = if *sign < 0 { "-" } else { "" };
        let point = usize::try_from(exponent.unsigned_abs()).unwrap_or(usize::MAX);
        match digits.split_at_checked(point) {
            _ if digits.is_empty() => out.write_str("0"),
            _ if point > 38 => write!(out, "{sign}0.{digits}e{exponent}"),
            _ if *exponent <= 0 => write!(out, "{sign}0.{}{digits}", "0".repeat(point)),
            Some((whole, fraction)) if !fraction.is_empty() => {
                write!(out, "{sign}{whole}.{fraction}")
            }
            _ => write!(out, "{sign}{digits:0<point$}"),
        }
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        let magnitude = (self.exponent, &self.digits).cmp(&(other.exponent, &other.digits));
        self.sign.cmp(&other.sign).then(if self.sign < 0 { magnitude.reverse() } else { magnitude })
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Number {
        Number::parse(text).unwrap()
    }

    #[test]
    fn order_is_exact_beyond_any_machine_type() {
        let ascending = [
            "-1e999",
            "-10",
            "-9.5",
            "-0.001",
            "0",
            "1e-999",
            "0.05",
            "0.5",
            "500000",
            "500000.000000000000000001",
            "9007199254740992",
            "9007199254740993",
            "1e400",
            "1e99999999999999999999999",
        ];
        for pair in ascending.windows(2) {
            assert!(number(pair[0]) < number(pair[1]), "{pair:?}");
        }
    }

    #[test]
    fn spellings_of_one_value_are_equal() {
        for text in ["5e5", "500000.00", "0.5E+6", "5000000e-1"] {
            assert_eq!(number(text), number("500000"));
            assert_eq!(number(text).to_i128(), Some(500_000));
            assert_eq!(number(text).to_f64(), 500_000.0);
        }
        assert_eq!(number("-0.0"), number("0"));
        assert_eq!(number("0").to_i128(), Some(0));
    }

    #[test]
    fn a_number_is_written_as_it_reads() {
        for text in ["0", "-1", "100", "0.5", "-0.001", "12.25", "0.15e400", "0.1e-99"] {
            assert_eq!(number(text).to_string(), text);
        }
    }

    #[test]
    fn fixed_point_rounds_up_and_takes_no_negative() {
        let cents = |text| number(text).to_fixed_point(2);
        assert_eq!(["0", "1.5", "1.501", "1e-99"].map(cents), [0, 150, 151, 1].map(Some));
        assert_eq!(["-1", "-1e-99", "1e99"].map(cents), [None; 3]);
    }

    #[test]
    fn only_json_numbers_are_read() {
        for text in ["", "-", "+1", "01", "1.", ".5", "1e", "1e+-1", "0x10", "NaN", "1_0", "1.2.3"]
        {
            assert_eq!(Number::parse(text), None, "{text}");
        }
    }
}
