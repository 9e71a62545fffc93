//! Which server a resource's URI belongs to.
//!
//! A URI keeps its spelling while only one server lays claim to it, since tools and their text refer
//! to it. Otherwise it is qualified with the server's name. One that the client has been shown keeps
//! its meaning, whoever claims it later.

use std::collections::{BTreeMap, HashMap};

/// What a qualified URI starts with, and what that stands for. Clients know an app's page and a skill
/// by their schemes, so those stay.
const QUALIFIERS: [(&str, &str); 3] =
    [("ui://gateway/", "ui://"), ("skill://gateway/", "skill://"), ("gateway:", "")];
/// What is remembered for one server. Beyond it, that server's URIs are qualified.
const MAX_URIS: usize = 100_000;
const MAX_TEMPLATES: usize = 1000;
const MAX_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ClaimKind {
    Uri,
    Template,
}

#[derive(Default)]
pub struct Resources(BTreeMap<String, ServerClaims>);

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
struct ServerClaims {
    uris: HashMap<String, bool>,
    templates: HashMap<String, bool>,
    bytes: usize,
}

impl Resources {
    pub fn claim(&mut self, server: &str, kind: ClaimKind, text: &str) {
        let server_claims = self.0.entry(server.to_owned()).or_default();
        let (claims, most) = match kind {
            ClaimKind::Uri => (&mut server_claims.uris, MAX_URIS),
            ClaimKind::Template => (&mut server_claims.templates, MAX_TEMPLATES),
        };
        let fits = claims.len() < most && server_claims.bytes + text.len() <= MAX_BYTES;
        if fits && !claims.contains_key(text) {
            server_claims.bytes += text.len();
            claims.insert(text.to_owned(), false);
        }
    }

    /// How the client is to know something that `server` has named.
    pub fn show(&mut self, server: &str, kind: ClaimKind, text: &str) -> String {
        self.claim(server, kind, text);
        let mut others = self.0.iter().filter(|(name, _)| *name != server);
        let is_contested = others.any(|(_, other)| other.overlaps(kind, text));
        let is_own = kind == ClaimKind::Uri && self.shown_by(text) == [server];
        let server_claims = self
            .0
            .get_mut(server)
            .filter(|_| !QUALIFIERS.iter().any(|(start, _)| text.starts_with(start)));
        let shown = server_claims.and_then(|server_claims| match kind {
            ClaimKind::Uri => server_claims.uris.get_mut(text),
            ClaimKind::Template => server_claims.templates.get_mut(text),
        });
        match shown {
            Some(shown) if *shown || is_own || !is_contested => {
                *shown = true;
                text.to_owned()
            }
            _ => qualified(server, text),
        }
    }

    /// The owner of a URI, or of a template as a completion names it.
    pub fn owner(&self, uri: &str) -> Owner {
        for (start, scheme) in QUALIFIERS {
            if let Some((server, own)) = uri.strip_prefix(start).and_then(|it| it.split_once('/')) {
                return Owner::Known(server.to_owned(), format!("{scheme}{own}"));
            }
        }
        if let [server] = self.shown_by(uri).as_slice() {
            return Owner::Known((*server).to_owned(), uri.to_owned());
        }
        let claiming =
            self.0.iter().filter(|(_, server_claims)| server_claims.overlaps(ClaimKind::Uri, uri));
        let mut claimants: Vec<_> = claiming.map(|(server, _)| server.clone()).collect();
        match claimants.len() {
            0 => Owner::Unknown,
            1 => Owner::Likely(claimants.remove(0)),
            _ => Owner::Contested(claimants),
        }
    }

    fn shown_by(&self, uri: &str) -> Vec<&str> {
        let shows = |server_claims: &ServerClaims| {
            let mut templates = server_claims.templates.iter();
            server_claims.uris.get(uri) == Some(&true)
                || templates
                    .any(|(template, &shown)| shown && uri.starts_with(template_prefix(template)))
        };
        self.0.iter().filter(|(_, it)| shows(it)).map(|(server, _)| server.as_str()).collect()
    }
}

impl ServerClaims {
    fn overlaps(&self, kind: ClaimKind, text: &str) -> bool {
        let mut prefixes = self.templates.keys().map(|template| template_prefix(template));
        match kind {
            ClaimKind::Uri => {
                self.uris.contains_key(text) || prefixes.any(|it| text.starts_with(it))
            }
            ClaimKind::Template => {
                let own = template_prefix(text);
                self.uris.keys().any(|uri| uri.starts_with(own))
                    || prefixes.any(|other| other.starts_with(own) || own.starts_with(other))
            }
        }
    }
}

pub fn qualified(server: &str, uri: &str) -> String {
    let mut spellings = QUALIFIERS.iter().filter_map(|(start, scheme)| {
        Some(format!("{start}{server}/{}", uri.strip_prefix(scheme)?))
    });
    spellings.next().unwrap_or_default()
}

/// What every URI of a template starts with.
fn template_prefix(template: &str) -> &str {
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
        assert_eq!(resources.show("a", ClaimKind::Uri, "file:///x"), "file:///x");
        assert_eq!(resources.show("a", ClaimKind::Template, "db://users/{id}"), "db://users/{id}");
        for (kind, text) in [
            (ClaimKind::Uri, "file:///x"),
            (ClaimKind::Uri, "db://users/1"),
            (ClaimKind::Template, "{+anything}"),
            (ClaimKind::Uri, "gateway:a/file:///y"),
        ] {
            assert_eq!(resources.show("b", kind, text), format!("gateway:b/{text}"));
        }
        for uri in ["file:///x", "db://users/1"] {
            assert_eq!(resources.owner(uri), known("a", uri));
            assert_eq!(resources.show("a", ClaimKind::Uri, uri), uri);
            assert_eq!(resources.owner(&format!("gateway:b/{uri}")), known("b", uri));
        }
    }

    #[test]
    fn neither_of_two_claimants_wins_by_coming_first() {
        let mut resources = Resources::default();
        resources.claim("a", ClaimKind::Uri, "file:///x");
        assert_eq!(resources.owner("file:///x"), Owner::Likely("a".into()));
        resources.claim("b", ClaimKind::Uri, "file:///x");
        assert_eq!(resources.show("a", ClaimKind::Uri, "file:///x"), "gateway:a/file:///x");
        assert_eq!(resources.owner("file:///x"), Owner::Contested(vec!["a".into(), "b".into()]));
    }
}
