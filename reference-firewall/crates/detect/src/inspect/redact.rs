//! Makes a command or a path fit for a log, by withholding what is or may be a secret.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::credential;
use super::encoding::compile;

const WITHHELD: &str = "[withheld]";
const NAME: &str = r"(?:pass(?:w(?:or)?d|phrase)?|pwd|secret|token|key|credential|auth(?:orization)?|cookie|sig(?:nature)?)s?";
const VALUE: &str = r#"("[^"]*"?|'[^']*'?|[^\s"'&;|]+)"#;

/// Where a secret of no known shape stands. The first group of each is the secret.
static PLACES: LazyLock<Option<Vec<Regex>>> = LazyLock::new(|| {
    let places = [
        // `PGPASSWORD=x`, `?token=x`, `"secret": "x"` and `Authorization: Bearer x`
        format!(r#"(?i){NAME}\\?["']?\s*[=:]\s*\\?(?:(?:bearer|basic|token)\s+)?{VALUE}"#),
        // `--api-key x`, `configure set aws_secret_access_key x` and `IDENTIFIED BY 'x'`
        format!(r"(?i)(?:(?:\s-[\w-]*|\w_){NAME}|\bpassword|\bidentified\s+by)\s+{VALUE}"),
        r"://[^/\s:@]*:([^/\s]+)@".to_owned(),
        format!(r#"\s(?:-u|--user)[\s=]?["']?[^\s:]+:{VALUE}"#),
        format!(r"\b(?:mysql\w*|mariadb\w*|sshpass|login|redis-cli)\b[^|;&\n]*?\s-[pa]\s?{VALUE}"),
    ];
    places.iter().map(|place| compile(place)).collect()
});

/// The text's first `limit` characters, with its secrets withheld.
pub fn without_secrets(text: &str, limit: usize) -> String {
    // Cutting first could leave most of a credential, and no shape to know it by.
    let searched: String = text.chars().take(2 * limit).collect();
    let Some(mut secrets) = secrets_in(searched.as_bytes()) else { return WITHHELD.into() };
    secrets.sort_by_key(|secret| secret.start);
    let end = searched.char_indices().nth(limit).map_or(searched.len(), |(at, _)| at);
    let (mut kept, mut copied) = (String::new(), 0);
    for secret in secrets.into_iter().filter(|secret| secret.start < end) {
        if let Some(before) = searched.get(copied..secret.start) {
            kept.extend([before, WITHHELD]);
        }
        copied = copied.max(secret.end);
    }
    kept += searched.get(copied..end).unwrap_or_default();
    kept.extend((end < text.len()).then_some('…'));
    kept
}

fn secrets_in(text: &[u8]) -> Option<Vec<Range<usize>>> {
    let mut secrets = credential::plain_spans(text, usize::MAX)?;
    secrets.extend(credential::encoded_spans(text, usize::MAX)?);
    let placed = PLACES.as_ref()?.iter().flat_map(|place| place.captures_iter(text));
    secrets.extend(placed.filter_map(|found| Some(found.get(1)?.range())));
    Some(secrets)
}

#[cfg(test)]
mod tests {
    use super::without_secrets;

    #[test]
    fn secrets_go_and_the_rest_of_a_command_stays() {
        let token = format!("ghp_{}", "q7Zk2Lw9Xb4R".repeat(3));
        for (command, secret) in [
            ("git commit --author 'Jo' -m 'fix the parser'", ""),
            ("PGPASSWORD=§ psql -h db", "plain"),
            ("deploy --api-key § --now", "'two words'"),
            ("curl -H 'Authorization: Bearer §' https://a.test", "plain"),
            ("curl -u jo:§ 'https://a.test/?page=2&token=§&x=1'", "plain"),
            ("git clone https://jo:§@a.test/r.git", "plain"),
            ("mysql -u root -p§ shop", "plain"),
            ("echo § | gh auth login", &token),
        ] {
            let shown = without_secrets(&command.replace('§', secret), 200);
            assert_eq!(shown, command.replace('§', "[withheld]"));
        }
        assert_eq!(
            without_secrets(&format!("0123456789012345678 {token}"), 30),
            "0123456789012345678 [withheld]…"
        );
    }
}
