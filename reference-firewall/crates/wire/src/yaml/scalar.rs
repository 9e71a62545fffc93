//! Numbers, booleans, durations and literal values, as people write them.

use std::time::Duration;

use firewall_base::error::Result;

use super::{Node, Value};
use crate::json::Json;
use crate::number::Number;

pub const NUMBER_HINT: &str = "write numbers as `500000`, `500_000` or `0.5`";
const UNITS: [(&[&str], u64); 5] = [
    (&["s", "sec", "second"], 1),
    (&["m", "min", "minute"], 60),
    (&["h", "hour"], 3600),
    (&["d", "day"], 86_400),
    (&["w", "week"], 7 * 86_400),
];

impl Node {
    /// A single value. Quotes make it a string.
    pub fn literal(&self) -> Result<Json> {
        if matches!(&self.value, Value::Plain(text) if text.eq_ignore_ascii_case("null")) {
            return Ok(Json::Null);
        }
        let text = self.text()?;
        Ok(match (&self.value, number(text)) {
            (Value::Quoted(_), _) => Json::String(text.to_owned()),
            (_, Some(number)) => Json::Number(number),
            _ if text.eq_ignore_ascii_case("true") => Json::Bool(true),
            _ if text.eq_ignore_ascii_case("false") => Json::Bool(false),
            _ => Json::String(text.to_owned()),
        })
    }

    /// A value of any shape.
    pub fn to_json(&self) -> Result<Json> {
        match &self.value {
            Value::List(_) => self.each(Self::to_json).map(Json::Array),
            Value::Map(entries) => {
                let entry =
                    |(key, value): &(Node, Node)| Ok((key.text()?.to_owned(), value.to_json()?));
                entries.iter().map(entry).collect::<Result<_>>().map(Json::Object)
            }
            _ => self.literal(),
        }
    }

    pub fn number(&self) -> Result<Number> {
        let text = self.text()?;
        number(text)
            .ok_or_else(|| self.error(format_args!("`{text}` is not a number")).hint(NUMBER_HINT))
    }

    pub fn boolean(&self) -> Result<bool> {
        match self.literal()? {
            Json::Bool(on) => Ok(on),
            _ => Err(self.error("expected `true` or `false`")),
        }
    }

    /// Such as `90s`, `15 minutes` or `day`.
    pub fn duration(&self, longest: Duration) -> Result<Duration> {
        let text = self.text()?;
        let allowed = Duration::from_secs(1)..=longest;
        duration(text).filter(|duration| allowed.contains(duration)).ok_or_else(|| {
            let days = longest.as_secs() / 86_400;
            self.error(format_args!("`{text}` is not a time from 1 second to {days} days"))
                .hint("write a whole number and a unit, as in `90s`, `15m`, `12h` or `30d`")
        })
    }
}

fn number(text: &str) -> Option<Number> {
    let text = text.strip_prefix('+').unwrap_or(text);
    let grouped =
        text.split('_').skip(1).all(|group| group.starts_with(|c: char| c.is_ascii_digit()));
    (grouped && !text.starts_with('_')).then(|| Number::parse(&text.replace('_', "")))?
}

/// A whole number and a unit, such as `90s` or `15 minutes`.
pub fn duration(text: &str) -> Option<Duration> {
    let (count, unit) = text.split_at_checked(text.find(|c: char| !c.is_ascii_digit())?)?;
    // `1M` may be meant as a month, and would be a far looser limit as a minute.
    let unit = Some(unit.trim_start()).filter(|&unit| unit != "M")?.to_ascii_lowercase();
    let singular = unit.strip_suffix('s').filter(|word| word.len() > 2).unwrap_or(&unit);
    let (_, seconds) = UNITS.iter().find(|(names, _)| names.contains(&singular))?;
    let count = if count.is_empty() { 1 } else { count.parse().ok()? };
    seconds.checked_mul(count).map(Duration::from_secs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_needs_a_unit_with_one_meaning() {
        let seconds = |text| duration(text).map(|duration| duration.as_secs());
        assert_eq!(["6s", "2 Minutes", "day", "1H"].map(seconds), [6, 120, 86_400, 3600].map(Some));
        assert_eq!(["60", "5ms", "1M", "1.5h", "-1s", "1 month"].map(seconds), [None; 6]);
    }
}
