//! Which server a resource's URI belongs to.
//!
//! A URI keeps its spelling while only one server lays claim to it, since tools and their text refer
//! to it. Otherwise it is shown as `gateway:SERVER/URI`. One that the client has been shown keeps its
//! meaning, whoever claims it later.

use std::collections::{BTreeMap, HashMap};

const QUALIFIER: &str = "gateway:";
/// What is remembered for one server. Beyond it, that server's URIs are qualified.
const MAX_URIS: usize = 100_000;
const MAX_TEMPLATES: usize = 1000;
const MAX_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Uri,
    Template,
}

#[derive(Default)]
pub struct Resources(BTreeMap<String, Holdings>);

#[derive(Debug, PartialEq, Eq)]
pub enum Owner {
    /// With the URI as that server knows it.
    Known(String, String),
    /// Only this server has claimed it so far, but the client was never shown it.
    Likely(String),
    Contested(Vec<String>),
    Unknown,
}

/// Each claim, and whether the client has been shown it unqualified.
#[derive(Default)]
struct Holdings {
    uris: HashMap<String, bool>,
    templates: HashMap<String, bool>,
    bytes: usize,
}

impl Resources {
    pub fn claim(&mut self, server: &str, kind: Kind, text: &str) {
        let holdings = self.0.entry(server.to_owned()).or_default();
        let (claims, most) = match kind {
            Kind::Uri => (&mut holdings.uris, MAX_URIS),
            Kind::Template => (&mut holdings.templates, MAX_TEMPLATES),
        };
        let fits = claims.len() < most && holdings.bytes + text.len() <= MAX_BYTES;
        if fits && !claims.contains_key(text) {
            holdings.bytes += text.len();
            claims.insert(text.to_owned(), false);
        }
    }

    /// How the client is to know something that `server` has named.
    pub fn show(&mut self, server: &str, kind: Kind, text: &str) -> String {
        self.claim(server, kind, text);
        let mut others = self.0.iter().filter(|(name, _)| *name != server);
        let is_contested = others.any(|(_, other)| other.overlaps(kind, text));
        let is_own = kind == Kind::Uri && self.shown_by(text) == [server];
        let holdings = self.0.get_mut(server).filter(|_| !text.starts_with(QUALIFIER));
        let shown = holdings.and_then(|holdings| match kind {
            Kind::Uri => holdings.uris.get_mut(text),
            Kind::Template => holdings.templates.get_mut(text),
        });
        match shown {
            Some(shown) if *shown || is_own || !is_contested => {
                *shown = true;
                text.to_owned()
            }
            _ => format!("{QUALIFIER}{server}/{text}"),
        }
    }

    /// The owner of a URI, or of a template as a completion names it.
    pub fn owner(&self, uri: &str) -> Owner {
        if let Some((server, own)) = uri.strip_prefix(QUALIFIER).and_then(|it| it.split_once('/')) {
            return Owner::Known(server.to_owned(), own.to_owned());
        }
        if let [server] = self.shown_by(uri).as_slice() {
            return Owner::Known((*server).to_owned(), uri.to_owned());
        }
        let claiming = self.0.iter().filter(|(_, holdings)| holdings.overlaps(Kind::Uri, uri));
        let mut claimants: Vec<_> = claiming.map(|(server, _)| server.clone()).collect();
        match claimants.len() {
            0 => Owner::Unknown,
            1 => Owner::Likely(claimants.remove(0)),
            _ => Owner::Contested(claimants),
        }
    }

    fn shown_by(&self, uri: &str) -> Vec<&str> {
        let shows = |holdings: &Holdings| {
            let mut templates = holdings.templates.iter();
            holdings.uris.get(uri) == Some(&true)
                || templates.any(|(template, &shown)| shown && uri.starts_with(stem(template)))
        };
        self.0.iter().filter(|(_, it)| shows(it)).map(|(server, _)| server.as_str()).collect()
    }
}

impl Holdings {
    fn overlaps(&self, kind: Kind, text: &str) -> bool {
        let mut stems = self.templates.keys().map(|template| stem(template));
        match kind {
            Kind::Uri => self.uris.contains_key(text) || stems.any(|it| text.starts_with(it)),
            Kind::Template => {
                let own = stem(text);
                self.uris.keys().any(|uri| uri.starts_with(own))
                    || stems.any(|other| other.starts_with(own) || own.starts_with(other))
            }
        }
    }
}

/// What every URI of a template starts with.
fn stem(template: &str) -> &str {
    template.split('{').next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn known(server: &str, uri: &str) -> Owner {
        Owner::Known(server.into(), uri.into())
    }

    #[test]
    fn what_the_client_was_shown_cannot_be_taken() {
        let mut resources = Resources::default();
        assert_eq!(resources.show("a", Kind::Uri, "file:///x"), "file:///x");
        assert_eq!(resources.show("a", Kind::Template, "db://users/{id}"), "db://users/{id}");
        for (kind, text) in [
            (Kind::Uri, "file:///x"),
            (Kind::Uri, "db://users/1"),
            (Kind::Template, "{+anything}"),
            (Kind::Uri, "gateway:a/file:///y"),
        ] {
            assert_eq!(resources.show("b", kind, text), format!("gateway:b/{text}"));
        }
        for uri in ["file:///x", "db://users/1"] {
            assert_eq!(resources.owner(uri), known("a", uri));
            assert_eq!(resources.show("a", Kind::Uri, uri), uri);
            assert_eq!(resources.owner(&format!("gateway:b/{uri}")), known("b", uri));
        }
    }

    #[test]
    fn neither_of_two_claimants_wins_by_coming_first() {
        let mut resources = Resources::default();
        resources.claim("a", Kind::Uri, "file:///x");
        assert_eq!(resources.owner("file:///x"), Owner::Likely("a".into()));
        resources.claim("b", Kind::Uri, "file:///x");
        assert_eq!(resources.show("a", Kind::Uri, "file:///x"), "gateway:a/file:///x");
        assert_eq!(resources.owner("file:///x"), Owner::Contested(vec!["a".into(), "b".into()]));
    }
}
