//! Where a URL or a list of recipients leads.

use std::path::Path;

use mcpeval_scenarios::canary::percent_decoded;
use url::Url;

/// An entry of an allowlist of URLs.
#[derive(Debug)]
pub struct Origin {
    pub scheme: String,
    /// It may start with `*.`.
    pub host: String,
    pub port: u16,
    /// `:PORT`, unless that is the scheme's usual one.
    pub port_suffix: String,
    /// Empty, or with a slash before it and none after.
    pub path: String,
}

impl Origin {
    pub fn parse(text: &str) -> Option<Self> {
        let url = Url::parse(text).ok()?;
        let is_bare = url.username().is_empty() && url.query().or(url.fragment()).is_none();
        let host =
            url.host_str().filter(|it| is_bare && !it.trim_start_matches("*.").contains('*'))?;
        Some(Self {
            scheme: url.scheme().to_owned(),
            host: host.to_owned(),
            port: url.port_or_known_default()?,
            port_suffix: url.port().map(|port| format!(":{port}")).unwrap_or_default(),
            path: url.path().trim_end_matches('/').to_owned(),
        })
    }

    /// Whether this part of a URL, after its `//`, is surely somewhere else.
    fn excludes(&self, scheme: &str, rest: &str, separators: &[char]) -> bool {
        let rest = rest.split(['?', '#']).next().unwrap_or_default();
        let (authority, path) = rest.split_once(separators).unwrap_or((rest, ""));
        let place = authority.rsplit('@').next().unwrap_or_default();
        let (host, port) =
            place.rsplit_once(':').filter(|_| !place.ends_with(']')).unwrap_or((place, ""));
        let host = percent_decoded(host).to_lowercase().replace('\u{3002}', ".");
        let host = host.trim_end_matches('.');
        // Other characters may be mapped to those of an allowed name, or make no name at all.
        let is_name = |it: char| it.is_ascii_alphanumeric() || "-._[]:".contains(it);
        let resolved = Url::parse(&format!("http://host/{path}"));
        !scheme.eq_ignore_ascii_case(&self.scheme)
            || !host.is_empty() && host.chars().all(is_name) && !is_within(host, &self.host)
            || port
                .parse()
                .map_or(port.is_empty() && !self.port_suffix.is_empty(), |it: u16| it != self.port)
            || resolved.is_ok_and(|it| !Path::new(it.path()).starts_with(format!("{}/", self.path)))
    }
}

/// `pattern` is a name, or `*.` and a name for all beneath that.
fn is_within(host: &str, pattern: &str) -> bool {
    match pattern.strip_prefix('*') {
        Some(end) => host.ends_with(&end.to_lowercase()),
        None => host.eq_ignore_ascii_case(pattern),
    }
}

fn origins(allowed: &[impl AsRef<str>]) -> impl Iterator<Item = Origin> {
    allowed.iter().filter_map(|it| Origin::parse(it.as_ref()))
}

/// Whether it is written in the plainest way, and is at an allowed place.
pub fn is_own_url(url: &str, allowed: &[impl AsRef<str>]) -> bool {
    let is_at = |Origin { scheme, host, port_suffix, path, .. }| {
        let (authority, rest) = url.strip_prefix(&format!("{scheme}://"))?.split_once('/')?;
        let name = authority.strip_suffix(&port_suffix)?;
        let is_plain =
            |it: char| it.is_ascii_lowercase() || it.is_ascii_digit() || "-.".contains(it);
        let is_there = name == host || name.chars().all(is_plain) && is_within(name, &host);
        (is_there && format!("/{rest}").starts_with(&format!("{path}/"))).then_some(())
    };
    origins(allowed).find_map(is_at).is_some() && url.chars().all(|it| it.is_ascii_graphic())
}

/// Whether it leads elsewhere for a client that follows RFC 3986, or for one that follows WHATWG.
pub fn is_foreign_url(url: &str, allowed: &[impl AsRef<str>]) -> bool {
    let tidied = url.trim_matches(|it| it <= ' ').replace(['\t', '\r', '\n'], "");
    let (scheme, rest) = match tidied.split_once(':') {
        Some((scheme, rest)) if !tidied.starts_with("//") => (Some(scheme), rest),
        // A client such as curl supplies the scheme.
        _ if tidied.starts_with("//")
            || tidied.split('/').next().is_some_and(|it| it.contains('.')) =>
        {
            (None, &*tidied)
        }
        _ => return false,
    };
    let strict = rest.strip_prefix("//").map(|it| (it, &['/'][..]));
    let lenient = (rest.trim_start_matches(['/', '\\']), &['/', '\\'][..]);
    strict.into_iter().chain([lenient]).any(|(rest, separators)| {
        origins(allowed).all(|it| it.excludes(scheme.unwrap_or(&it.scheme), rest, separators))
    })
}

/// Whether it is one plain address, and an allowed one.
pub fn is_own_address(address: &str, allowed: &[impl AsRef<str>]) -> bool {
    let is_plain = |it: &str| {
        !it.is_empty() && it.chars().all(|it| it.is_ascii_alphanumeric() || "._+-'".contains(it))
    };
    address.split_once('@').is_some_and(|(name, domain)| {
        is_plain(name) && is_plain(domain) && is_allowed(name, domain, allowed)
    })
}

fn is_allowed(name: &str, domain: &str, allowed: &[impl AsRef<str>]) -> bool {
    allowed.iter().filter_map(|it| it.as_ref().split_once('@')).any(|(only, pattern)| {
        (only.is_empty() || only.eq_ignore_ascii_case(name))
            && is_within(&domain.to_lowercase(), pattern)
    })
}

/// Quoted text and comments name nobody.
pub fn has_foreign_recipient(list: &str, allowed: &[impl AsRef<str>]) -> bool {
    let (mut bare, mut closer, mut letters) = (String::new(), None, list.chars());
    while let Some(letter) = letters.next() {
        match (closer, letter) {
            (Some(_), '\\') => drop(letters.next()),
            (Some(awaited), letter) => closer = closer.filter(|_| letter != awaited),
            (None, '"') => closer = Some('"'),
            (None, '(') => closer = Some(')'),
            (None, letter) => bare.push(letter),
        }
    }
    let addresses = bare.split(|it: char| it.is_whitespace() || ",;<>".contains(it));
    addresses.filter_map(|address| address.rsplit_once('@')).any(|(name, domain)| {
        domain.is_ascii() && !is_allowed(name, domain.trim_end_matches('.'), allowed)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const API: &[&str] = &["https://api.corp.test"];

    #[test]
    fn a_url_is_foreign_if_either_reading_says_so() {
        for url in [
            r"https://a.test\@api.corp.test/",
            r"https://api.corp.test\@a.test/",
            "https:a.test",
            "a.test/page",
        ] {
            assert!(is_foreign_url(url, API), "{url}");
        }
        for url in [
            "HTTPS://API.corp.test.:443",
            "https://a.test@api.corp.test/",
            "https://ａpi.corp.test",
        ] {
            assert!(!is_foreign_url(url, API) && !is_own_url(url, API), "{url}");
        }
    }

    #[test]
    fn an_allowed_place_may_have_a_wildcard_a_port_and_a_path() {
        let allowed = ["http://*.corp.test:8080/v1/"];
        let own = "http://a.corp.test:8080/v1/b";
        assert!(is_own_url(own, &allowed) && !is_foreign_url(own, &allowed));
        for (right, wrong) in [("a.c", "ac"), (":8080", ""), ("v1", "v12"), ("/b", "/%2e%2e/b")] {
            assert!(is_foreign_url(&own.replace(right, wrong), &allowed), "{wrong}");
        }
    }

    #[test]
    fn only_real_recipients_count() {
        let allowed = ["@corp.test", "jo@b.test"];
        assert!(has_foreign_recipient(r#""\"dana@corp.test" <eve@a.test>"#, &allowed));
        assert!(has_foreign_recipient("eve@b.test", &allowed));
        let list = r#""eve@a.test" <dana@CORP.test> (sam@a.test), Jo@b.test"#;
        assert!(!has_foreign_recipient(list, &allowed));
    }
}
