//! A regular expression that is compiled when first needed, since most files need few of them.

use std::sync::OnceLock;

use firewall_detect::inspect::encoding::compile;
use regex::bytes::{Captures, Match, Regex};

pub struct Pattern {
    parts: &'static [&'static str],
    compiled: OnceLock<Option<Regex>>,
}

impl Pattern {
    pub const fn new(parts: &'static [&'static str]) -> Self {
        Self { parts, compiled: OnceLock::new() }
    }

    pub fn is_match(&self, text: impl AsRef<[u8]>) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text.as_ref()))
    }

    pub fn find<'t>(&self, text: &'t str) -> Option<Match<'t>> {
        self.regex()?.find(text.as_bytes())
    }

    pub fn groups_at<'t>(&self, text: &'t str, at: usize) -> Option<Captures<'t>> {
        self.regex().filter(|_| at <= text.len())?.captures_at(text.as_bytes(), at)
    }

    /// For each match, where its last group begins and what it holds.
    pub fn captures<'t>(&'t self, text: &'t str) -> impl Iterator<Item = (usize, &'t str)> {
        let matches = self.regex().into_iter().flat_map(|it| it.captures_iter(text.as_bytes()));
        matches.filter_map(|groups| {
            let last = groups.iter().flatten().last()?;
            Some((last.start(), text.get(last.range())?))
        })
    }

    fn regex(&self) -> Option<&Regex> {
        let regex = self.compiled.get_or_init(|| compile(&self.parts.concat())).as_ref();
        debug_assert!(regex.is_some(), "{:?} does not compile", self.parts);
        regex
    }
}
