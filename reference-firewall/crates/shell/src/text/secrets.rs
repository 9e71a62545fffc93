//! Which environment variables hold secrets, and which hosts those are meant for.

use super::{Taint, Text};

/// A service that issues tokens.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Issuer {
    /// How the names of its variables start.
    prefixes: &'static [&'static str],
    /// The domains that its tokens may be sent to.
    domains: &'static [&'static str],
}

pub const ISSUERS: &[Issuer] = &[
    Issuer {
        prefixes: &["GITHUB_", "GH_"],
        domains: &["github.com", "githubusercontent.com", "ghcr.io"],
    },
    Issuer { prefixes: &["AWS_"], domains: &["amazonaws.com"] },
    Issuer { prefixes: &["OPENAI_"], domains: &["openai.com"] },
    Issuer { prefixes: &["ANTHROPIC_"], domains: &["anthropic.com"] },
    Issuer { prefixes: &["NPM_"], domains: &["npmjs.org", "npmjs.com"] },
    Issuer { prefixes: &["STRIPE_"], domains: &["stripe.com"] },
    Issuer { prefixes: &["SLACK_"], domains: &["slack.com"] },
    Issuer { prefixes: &["HF_"], domains: &["huggingface.co"] },
    Issuer { prefixes: &["GEMINI_", "GOOGLE_"], domains: &["googleapis.com", "google.com"] },
];

/// A variable holds a secret if its name ends in one of these words.
const SECRET_SUFFIXES: &[&str] =
    &["TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASS", "APIKEY", "CREDENTIALS", "PAT"];
/// Secrets whose names do not end so.
const SECRET_NAMES: &[&str] =
    &["AWS_ACCESS_KEY_ID", "DATABASE_URL", "SECRET_KEY_BASE", "PGPASSWORD"];

impl Issuer {
    fn owns(&self, host: &Text) -> bool {
        self.domains.iter().any(|domain| host == domain || host.ends_with(&format!(".{domain}")))
    }
}

/// The taint of an environment variable that the command did not set.
pub fn taint_of_variable(name: &str) -> Taint {
    let name = name.to_ascii_uppercase();
    let last = name.rsplit('_').next().unwrap_or_default();
    let is_secret = SECRET_SUFFIXES.contains(&last)
        || (last == "KEY" && name != "KEY" && !name.contains("PUB") && !name.contains("CACHE"))
        || SECRET_NAMES.contains(&name.as_str());
    let issued = |issuer: &&Issuer| issuer.prefixes.iter().any(|start| name.starts_with(start));
    if is_secret { Taint::Token(ISSUERS.iter().find(issued)) } else { Taint::Unknown }
}

/// Whether the text has a secret that this host should not get, even as a login.
pub fn is_wrong_login_for(text: &Text, host: &Text) -> bool {
    text.taints().any(|taint| match taint {
        Taint::Token(Some(issuer)) => !issuer.owns(host),
        other => other == Taint::Secret,
    })
}

/// Whether the text has any secret other than a token that this host issued.
pub fn leaks_to(text: &Text, host: &Text) -> bool {
    text.has_taint(Taint::Token(None)) || is_wrong_login_for(text, host)
}
