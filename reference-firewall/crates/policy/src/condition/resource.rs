//! The `resource` condition: globs, and the path and URL operators, over a URI.

use firewall_base::error::Result;
use firewall_wire::json::Json;
use firewall_wire::yaml::{Node, Value};

use super::names::{Names, fold};
use super::operator;
use super::operator::Test;
use super::uri;
use super::uri::Readings;
use crate::selector::Found;
use crate::truth::Truth;

const MATCHES: &str = "matches";
pub const RESOURCE_OPERATORS: &[&str] =
    &[MATCHES, "path_in", "path_not_in", "url_in", "url_not_in"];

/// All its parts must hold.
pub struct Resources {
    globs: Option<Globs>,
    tests: Vec<Test>,
}

struct Globs {
    names: Names,
    /// What each pattern starts with, up to its first wildcard, folded.
    stems: Vec<String>,
    /// The patterns that have no wildcard but `?`, which also starts a query.
    whole: Vec<String>,
}

impl Resources {
    pub fn load(node: &Node) -> Result<Self> {
        let Value::Map(entries) = &node.value else {
            return Ok(Self { globs: Some(Globs::load(node)?), tests: Vec::new() });
        };
        let globs = node.fields(RESOURCE_OPERATORS)?.read(MATCHES, Globs::load)?;
        let mut others = entries.clone();
        others.retain(|(key, _)| !key.text().is_ok_and(|key| key == MATCHES));
        if globs.is_some() && others.is_empty() {
            return Ok(Self { globs, tests: Vec::new() });
        }
        let tests = operator::load(&Node { position: node.position, value: Value::Map(others) })?;
        Ok(Self { globs, tests })
    }

    pub fn contain(&self, uri: &str) -> Truth {
        let globs = self.globs.iter().map(|globs| globs.contain(uri));
        Truth::all(globs.chain(self.tests.iter().map(|test| passes(test, uri))))
    }

    pub fn reads_the_disk(&self) -> bool {
        self.tests.iter().any(Test::reads_the_disk)
    }

    /// What holds of every URI that a template expands to, if that is known.
    pub fn contain_expansions(&self, template: &str) -> Option<Truth> {
        let stem = fold(template.split('{').next().unwrap_or_default());
        let elsewhere = uri::scheme(&stem).is_some_and(|scheme| scheme != "file");
        if elsewhere && self.tests.iter().any(|test| matches!(test, Test::PathIn(_))) {
            return Some(Truth::No);
        }
        let globs = self.globs.as_ref()?;
        if !globs.stems.iter().any(|ours| ours.starts_with(&stem) || stem.starts_with(ours)) {
            return Some(Truth::No);
        }
        // Only a pattern that takes anything after the stem is sure to take every expansion.
        let open = globs.names.contain(&format!("{stem}\0")) == Truth::Yes;
        (open && self.tests.is_empty()).then_some(Truth::Yes)
    }
}

impl Globs {
    fn load(node: &Node) -> Result<Self> {
        let mut whole = node.each(|pattern| Ok(pattern.text()?.to_owned()))?;
        let stem =
            |text: &String| fold(text.split(['*', '?', '[', '{']).next().unwrap_or_default());
        let stems = whole.iter().map(stem).collect();
        whole.retain(|text| !text.contains(['*', '[', '{']));
        Ok(Self { names: Names::load(node)?, stems, whole })
    }

    fn contain(&self, uri: &str) -> Truth {
        if self.whole.iter().any(|text| text == uri) {
            return Truth::Yes;
        }
        let Some(Readings { written, without_query, others }) = uri::readings(uri) else {
            // It could lead anywhere within its scheme.
            let scheme = uri::scheme(uri).map_or(String::new(), |scheme| scheme + ":");
            let near = |stem: &String| stem.starts_with(&scheme) || scheme.starts_with(stem);
            return if self.stems.iter().any(near) { Truth::Unclear } else { Truth::No };
        };
        let plain = [written, without_query].into_iter().map(|text| self.names.contain(text));
        match Truth::unanimous(plain) {
            Truth::No if others.iter().any(|text| self.names.contain(text) != Truth::No) => {
                Truth::Unclear
            }
            truth => truth,
        }
    }
}

fn passes(test: &Test, uri: &str) -> Truth {
    match test {
        Test::Not(inner) => passes(inner, uri).opposite(),
        Test::PathIn(_) if uri::scheme(uri).is_some_and(|scheme| scheme != "file") => Truth::No,
        Test::PathIn(folders) => uri::paths(uri).map_or(Truth::Unclear, |paths| {
            Truth::unanimous(paths.iter().map(|path| Truth::of(folders.contain(path))))
        }),
        other => other.holds(Found::Value(&Json::String(uri.to_owned()))),
    }
}
