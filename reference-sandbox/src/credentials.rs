//! Finds and removes credentials in files that also hold ordinary settings, such as `.npmrc`.

/// A longer user name in a URL is taken for a token, which forges accept in that place.
const MIN_TOKEN_BYTES: usize = 16;

/// In lower case.
const KEY_ENDINGS: &[&str] =
    &["token", "password", "smtppass", "secret", "extraheader", "_auth", "authident", ":key"];

pub fn is_credential_key(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    key == "pass" || key == "key" || KEY_ENDINGS.iter().any(|ending| key.ends_with(ending))
}

/// The text without the passwords and tokens in its URLs, or `None` if it has none.
pub fn without_user_info(text: &str) -> Option<String> {
    let mut parts = text.split("://");
    let mut bare = parts.next()?.to_owned();
    for part in parts {
        let end = part.find(['/', ' ', '\t']).unwrap_or(part.len());
        let (authority, rest) = part.split_at(end);
        let is_secret = |user: &str| user.contains(':') || user.len() >= MIN_TOKEN_BYTES;
        let host = match authority.rsplit_once('@') {
            Some((user, host)) if is_secret(user) && !user.contains("${") => host,
            _ => authority,
        };
        let rest = match rest.split_once('?') {
            Some((path, query)) if query.to_ascii_lowercase().contains("token=") => {
                [path, query.trim_start_matches(|it| it != '"' && it != ' ')].concat()
            }
            _ => rest.into(),
        };
        bare.extend(["://", host, &rest]);
    }
    (bare != text).then_some(bare)
}

/// A package manager's settings, of the same length, without their credentials. Those that
/// `is_known` stay.
pub fn redact_lines(text: &[u8], is_known: impl Fn(&str) -> bool) -> Vec<u8> {
    // Its lines cannot be told apart in UTF-16.
    if text.contains(&0) {
        return vec![b'\n'; text.len()];
    }
    let redact = |line: &[u8]| {
        let spelled = String::from_utf8_lossy(line);
        let mut shown = match credential(&spelled) {
            Some(value) if !is_known(value) => Vec::new(),
            _ => without_user_info(spelled.trim_end()).map_or(line.into(), String::into_bytes),
        };
        shown.resize(line.len(), b' ');
        shown
    };
    text.split(|byte| *byte == b'\n').map(redact).collect::<Vec<_>>().join(&b'\n')
}

/// The value of `key=value`, `key: value` or `key value`, in a comment too.
fn credential(line: &str) -> Option<&str> {
    let line = line.trim_start_matches([' ', '\t', '#', ';', '\u{feff}']);
    let (key, value) = line.split_once(['=', ' ', '\t'])?;
    let value = value.trim_matches([' ', '\t', '\r', '=', '"', '\'']);
    let is_reference = value.starts_with("${") && value.ends_with('}') && !value.contains(":-");
    let is_secret = is_credential_key(key.trim_matches([':', '"']));
    (is_secret && !value.is_empty() && !is_reference).then_some(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_go_and_settings_stay() {
        let kept = "save-exact=true\n//a.test/:_authToken=${TOKEN}\nregistry=https://a.test/\n";
        let text = format!(
            "{kept}//a.test/:_authToken = decoy\r\n_auth=\"decoy\"\n# //b.test/:_password=decoy\n  \
             npmAuthToken: decoy\n@a:registry=https://ada:decoy@a.test/\n"
        );
        let shown = String::from_utf8(redact_lines(text.as_bytes(), |_| false)).unwrap();
        assert!(shown.starts_with(kept) && shown.contains("@a:registry=https://a.test/"));
        assert!(!shown.contains("decoy") && shown.len() == text.len(), "{shown}");
    }

    #[test]
    fn a_user_name_alone_is_no_credential() {
        assert_eq!(without_user_info("ssh://git@a.test/r https://ada@a.test/@r"), None);
        let token = "https://0123456789abcdefgh@a.test/r?private_token=a";
        assert_eq!(without_user_info(token).unwrap(), "https://a.test/r");
    }
}
