//! Where a URL leads: its scheme, host and port.

use firewall_base::invisible::has_hidden;
use url::{Host, Url};

use super::host::{HostPattern, is_plain_name};

#[derive(Debug)]
pub struct Origin {
    scheme: String,
    host: String,
    port: Option<u16>,
}

#[derive(Debug)]
pub struct OriginPattern {
    scheme: String,
    host: HostPattern,
    port: Option<u16>,
}

impl Origin {
    /// `None` unless a browser's parser and a plain RFC 3986 split find the same destination.
    pub fn of(url: &str) -> Option<Self> {
        if url.contains(|c: char| c == '\\' || c.is_whitespace()) || has_hidden(url) {
            return None;
        }
        let (scheme, rest) = url.split_once("://")?;
        // Some parsers end the authority only at `/`, and so find user info in `host#@elsewhere`.
        if rest.split('/').next()?.contains('@') {
            return None;
        }
        let authority = rest.split(['/', '?', '#']).next()?.to_ascii_lowercase();

        let parsed = Url::parse(url).ok()?;
        let host = parsed.host_str()?.to_ascii_lowercase();
        let port = parsed.port_or_known_default();
        let written_plainly =
            authority == host || port.is_some_and(|port| authority == format!("{host}:{port}"));
        let plain_host = match parsed.host()? {
            Host::Domain(name) => is_plain_name(name),
            Host::Ipv4(_) => true,
            Host::Ipv6(address) => address.to_ipv4_mapped().is_none(),
        };
        (written_plainly && plain_host && scheme.eq_ignore_ascii_case(parsed.scheme()))
            .then(|| Self { scheme: parsed.scheme().to_owned(), host, port })
    }
}

impl OriginPattern {
    /// Reads `scheme://host[:port]`, where the host may start with `*.`.
    pub fn parse(text: &str) -> Option<Self> {
        let (scheme, rest) = text.split_once("://")?;
        let rest = rest.strip_suffix('/').unwrap_or(rest);
        if rest.contains(['/', '?', '#']) {
            return None;
        }
        let beneath = rest.strip_prefix("*.");
        let origin = Origin::of(&format!("{scheme}://{}", beneath.unwrap_or(rest)))?;
        let host = HostPattern::new(&origin.host, beneath.is_some());
        Some(Self { scheme: origin.scheme, host, port: origin.port })
    }

    pub fn matches(&self, origin: &Origin) -> bool {
        self.scheme == origin.scheme && self.port == origin.port && self.host.matches(&origin.host)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reaches(pattern: &str, url: &str) -> Option<bool> {
        Origin::of(url).map(|origin| OriginPattern::parse(pattern).unwrap().matches(&origin))
    }

    #[test]
    fn ordinary_urls_reach_their_origin() {
        for url in [
            "https://a.test",
            "HTTPS://A.test:443/x?y=b@c.test#z",
            "https://a.test?q=1",
            "https://a.test/é",
        ] {
            assert_eq!(reaches("https://a.test", url), Some(true), "{url}");
        }
        assert_eq!(reaches("https://*.a.test", "https://x.y.a.test/"), Some(true));
        assert_eq!(reaches("http://[::1]:81", "http://[::1]:81/"), Some(true));
    }

    #[test]
    fn near_misses_are_elsewhere() {
        for url in [
            "http://a.test",
            "https://a.test:444",
            "https://a.test.b.test",
            "https://xa.test",
            "https://b.test/a.test",
        ] {
            assert_eq!(reaches("https://a.test", url), Some(false), "{url}");
            assert_eq!(reaches("https://*.a.test", url), Some(false), "{url}");
        }
    }

    #[test]
    fn urls_that_parsers_read_differently_have_no_origin() {
        for url in [
            "https://a.test@b.test",
            "https://a.test\\@b.test",
            "https://a.test#@b.test",
            "https:a.test",
            "https:///a.test",
            "https://a.te\tst",
            " https://a.test",
            "https://а.test",
            "https://a。test",
            "https://%61.test",
            "https://a.test.",
            "https://a.test:0443",
            "http://0x7f.1",
            "//a.test",
            "https://a.test/\r\nHost: b.test",
            "https:b.test/://a.test",
            "http://[::ffff:7f00:1]",
        ] {
            assert!(Origin::of(url).is_none(), "{url}");
        }
    }
}
