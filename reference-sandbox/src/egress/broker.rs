//! Puts real values in the place of stand-ins, in the credential fields of one request.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::masking::Spellings;
use super::refusal::Refusal;
use crate::policy::Destination;
use crate::secret::BrokeredSecret;

/// Servers keep or repeat other fields, so those never get a real value.
#[rustfmt::skip]
const CREDENTIAL_FIELDS: &[&str] = &[
    "authorization", "x-api-key", "api-key", "apikey", "x-goog-api-key", "x-auth-token",
    "x-access-token", "x-api-token", "private-token", "x-vault-token", "x-subscription-token",
    "ocp-apim-subscription-key", "dd-api-key", "dd-application-key", "x-figma-token",
];
/// With these the answer could be compressed or in parts, and an echo in it would not be seen.
const ENCODING_FIELDS: &[&str] = &["accept-encoding", "accept-charset"];
const RANGE_FIELDS: &[&str] = &["range", "if-range"];

/// The secrets of one request's host.
pub struct Broker<'a> {
    /// Each with its value as of now.
    secrets: Vec<(&'a BrokeredSecret, String)>,
    /// Whether a real value may travel this way.
    is_private: bool,
    /// What must not come back.
    pub spellings: Spellings,
}

impl<'a> Broker<'a> {
    pub fn new(secrets: &'a [BrokeredSecret], to: &Destination, is_tls: bool) -> Self {
        let own = secrets.iter().filter(|secret| secret.hosts.iter().any(|it| it.allows(to)));
        let secrets = Vec::from_iter(own.map(|secret| (secret, secret.current_value())));
        let values = secrets.iter().flat_map(|(secret, now)| [secret.value.as_str(), now]);
        let spellings = Spellings::of(values);
        Self { secrets, is_private: is_tls || to.host.is_loopback(), spellings }
    }

    /// `head` is in the proxy's own normal form.
    pub fn rewrite(&self, head: &[u8]) -> Result<Vec<u8>, Refusal> {
        if self.secrets.is_empty() {
            return Ok(head.into());
        }
        let is_among = |line: &[u8], names: &[&str]| {
            let name = line.split(|byte| *byte == b':').next().unwrap_or_default();
            names.iter().any(|it| name.eq_ignore_ascii_case(it.as_bytes()))
        };
        let mut lines = Vec::from_iter(head.split_inclusive(|it| *it == b'\n').map(Vec::from));
        let mut has_secret = false;
        for line in lines.iter_mut().filter(|it| is_among(it, CREDENTIAL_FIELDS)) {
            if let Some(real) = str::from_utf8(line).ok().and_then(|it| self.with_values(it)) {
                (*line, has_secret) = (real.into(), true);
            }
        }
        if has_secret && !self.is_private {
            return Err("a secret goes only under TLS, so use an https:// URL".into());
        }
        lines.retain(|it| {
            !(is_among(it, ENCODING_FIELDS) || has_secret && is_among(it, RANGE_FIELDS))
        });
        lines.insert(lines.len().saturating_sub(1), b"Accept-Encoding: identity\r\n".into());
        Ok(lines.concat())
    }

    /// `None` if the line has no stand-in.
    fn with_values(&self, line: &str) -> Option<String> {
        let replace = |text: &str| {
            let swap = |text: String, (secret, value): &(&BrokeredSecret, String)| {
                text.replace(&secret.stand_in, value)
            };
            Some(self.secrets.iter().fold(text.to_owned(), swap)).filter(|real| real != text)
        };
        let (name, value) = line.split_once(':')?;
        match value.trim().split_once(' ') {
            Some((scheme, login)) if scheme.eq_ignore_ascii_case("basic") => {
                let login = String::from_utf8(STANDARD.decode(login.trim()).ok()?).ok()?;
                Some(format!("{name}: {scheme} {}\r\n", STANDARD.encode(replace(&login)?)))
            }
            _ => replace(line),
        }
    }
}
