//! Structured logs.

use std::str::FromStr;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LogFormat {
    /// Warnings and notes, for a person.
    #[default]
    Text,
    /// One JSON object a line, with an event for each call too.
    Json,
}

impl FromStr for LogFormat {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_ascii_lowercase().as_str() {
            "text" => Ok(Self::Text),
            "json" => Ok(Self::Json),
            _ => Err("expected `text` or `json`"),
        }
    }
}

/// Sets the format of all that this process logs from now on.
pub fn start(format: LogFormat) {
    if format == LogFormat::Text {
        return;
    }
    let format = tracing_subscriber::fmt().json().flatten_event(true).with_target(false);
    let subscriber = format.with_writer(std::io::stderr).log_internal_errors(false).finish();
    // The events of libraries can hold URLs and headers.
    let own = Targets::new().with_target("mcpeval", Level::INFO);
    let _ = tracing::subscriber::set_global_default(subscriber.with(own));
}
