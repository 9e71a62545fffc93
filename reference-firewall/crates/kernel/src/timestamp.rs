//! Times as records and commands spell them, in RFC 3339.

use firewall_base::clock::Time;
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

const NANOS_PER_MILLI: i128 = 1_000_000;

/// Also takes a date, which means its start in UTC.
pub fn parse(text: &str) -> Result<Time, &'static str> {
    let read = |text: &str| OffsetDateTime::parse(text, &Rfc3339);
    let time = read(text)
        .or_else(|_| read(&format!("{text}T00:00:00Z")))
        .map_err(|_| "expected a time such as 2030-01-31 or 2030-01-31T09:00:00Z")?;
    Ok(Time((time.unix_timestamp_nanos() / NANOS_PER_MILLI).try_into().unwrap_or(i64::MAX)))
}

pub fn format(time: Time) -> String {
    let time = OffsetDateTime::from_unix_timestamp_nanos(i128::from(time.0) * NANOS_PER_MILLI);
    time.ok().and_then(|time| time.format(&Rfc3339).ok()).unwrap_or_default()
}
