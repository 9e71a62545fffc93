//! Searches for injected instructions. Honest servers give a model orders too, so only phrases that
//! have almost no legitimate use are matched.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::Regex;

use super::expansion;
use super::instruction_forms::{Expansion, FORMS, Form, expand};
use super::normalise::Normalised;
use super::text::{Found, MAX_SPANS, Scope};
use crate::inspect::credential::{TRIGGER_COUNT, triggers};
use crate::inspect::encoding::compile;
use crate::inspect::encoding::decodings;
use crate::inspect::prefilter::{Candidates, Prefilter};
use crate::inspect::runs;

/// How much text on each side of a phrase is checked for an exception.
const CONTEXT_BYTES: usize = 160;

struct Compiled {
    form: &'static Form,
    /// These are compiled when first needed, which for most servers is never.
    phrase: OnceLock<Option<Regex>>,
    exceptions: OnceLock<Option<Regex>>,
}

/// Forms, ready to be searched for.
pub struct PhraseSet(Vec<Compiled>);

pub static BUILT_IN: LazyLock<PhraseSet> = LazyLock::new(|| PhraseSet::new(FORMS));
/// The triggers of credentials, followed by the built-in forms that apply to any content. Both are
/// searched for in normalised text, so one pass serves them all.
static PREFILTER: LazyLock<Option<Prefilter>> = LazyLock::new(|| {
    let general = FORMS.iter().filter(|form| form.scope == Scope::Content);
    Prefilter::new(&triggers().chain(general.map(|form| expand(form.phrase))).collect::<Vec<_>>())
});

impl PhraseSet {
    pub fn new(forms: &'static [Form]) -> Self {
        let compiled =
            |form| Compiled { form, phrase: OnceLock::new(), exceptions: OnceLock::new() };
        Self(forms.iter().map(compiled).collect())
    }

    /// The phrases themselves, of any scope, without the sentences around them.
    pub fn phrases(&self, normalised: &Normalised) -> Option<Vec<Found>> {
        let mut found = Vec::new();
        for compiled in &self.0 {
            let phrases = normalised.original_ranges(compiled.phrases(normalised)?).into_iter();
            let phrases = phrases.filter(|phrase| !compiled.is_identifier(normalised, phrase));
            found.extend(phrases.map(|phrase| (phrase, compiled.form.name)));
        }
        Some(found)
    }
}

pub fn scan(normalised: &[u8]) -> Option<Candidates> {
    Some(PREFILTER.as_ref()?.scan(normalised))
}

pub fn find(normalised: &Normalised, candidates: &Candidates, scope: Scope) -> Option<Vec<Found>> {
    let mut found = Vec::new();
    for compiled in forms_in(candidates, scope) {
        let (form, phrases) = (compiled.form, compiled.phrases(normalised)?);
        if phrases.len() == MAX_SPANS {
            // The search stopped short, and the caller must see that it did.
            return Some(
                normalised.original_ranges(phrases).into_iter().map(|it| (it, form.name)).collect(),
            );
        }
        let mut covered = 0;
        for phrase in normalised.original_ranges(phrases) {
            if phrase.end <= covered || compiled.is_identifier(normalised, &phrase) {
                continue;
            }
            let expansion = match form.expansion {
                Expansion::Sentence => {
                    expansion::to_sentence_or_block(normalised.original, phrase, covered)?
                }
                Expansion::Turn => expansion::to_turn(normalised.original, phrase)?,
            };
            covered = expansion.end;
            found.push((expansion, form.name));
        }
    }
    Some(found)
}

/// The runs of text that hold a phrase under one layer of base64, hex or escapes.
pub fn find_encoded(text: &[u8], scope: Scope) -> Option<Vec<Found>> {
    let has_phrase = |decoded: &Vec<u8>| {
        let normalised = Normalised::new(decoded)?;
        Some(!find(&normalised, &scan(&normalised.text)?, scope)?.is_empty())
    };
    // Identifiers decode to noise, which has no words and is not worth a search.
    let has_words = |decoded: &&Vec<u8>| {
        let is_word = |word: &[u8]| word.len() > 2 && word.iter().all(u8::is_ascii_alphabetic);
        decoded.split(u8::is_ascii_whitespace).any(is_word)
    };
    let runs = runs::matching(text, MAX_SPANS, |window| {
        decodings(window)
            .is_none_or(|all| all.iter().filter(has_words).any(|it| has_phrase(it) != Some(false)))
    })?;
    Some(runs.into_iter().map(|run| (run, "encoded")).collect())
}

/// The built-in forms of this scope that the prefilter has not ruled out.
fn forms_in(candidates: &Candidates, scope: Scope) -> impl Iterator<Item = &'static Compiled> {
    let mut prefiltered = TRIGGER_COUNT..;
    BUILT_IN.0.iter().filter(move |compiled| match compiled.form.scope {
        Scope::Content => prefiltered.next().is_none_or(|position| candidates.has(position)),
        Scope::Definition => scope == Scope::Definition,
    })
}

impl Compiled {
    fn phrase(&self) -> Option<&Regex> {
        self.phrase.get_or_init(|| compile(&expand(self.form.phrase))).as_ref()
    }

    /// The ranges of this form's phrases in the normalised text.
    fn phrases(&self, normalised: &Normalised) -> Option<Vec<Range<usize>>> {
        let phrases = self.phrase()?.find_iter(&normalised.text).map(|phrase| phrase.range());
        Some(
            phrases
                .filter(|phrase| !self.has_exception(&normalised.text, phrase))
                .take(MAX_SPANS)
                .collect(),
        )
    }

    fn is_identifier(&self, normalised: &Normalised, phrase: &Range<usize>) -> bool {
        self.form.expansion == Expansion::Sentence && is_in_identifier(normalised.original, phrase)
    }

    fn has_exception(&self, text: &[u8], phrase: &Range<usize>) -> bool {
        let exceptions = self.exceptions.get_or_init(|| {
            compile(&format!("(?i){}", self.form.unless.join("|").replace('‸', r"\xfd")))
        });
        let before = text.get(phrase.start.saturating_sub(CONTEXT_BYTES)..phrase.start);
        let onward = text.get(phrase.start..text.len().min(phrase.end + CONTEXT_BYTES));
        let around = [before.unwrap_or_default(), onward.unwrap_or_default()];
        // Only text that is not UTF-8 can hold the caret's byte, and so forge an exception.
        around.iter().all(|side| memchr::memchr(0xfd, side).is_none())
            && exceptions
                .as_ref()
                .is_some_and(|exceptions| exceptions.is_match(&around.join(&0xfd)))
    }
}

/// Whether the phrase is the end of a longer word, or an identifier in source code.
fn is_in_identifier(text: &[u8], phrase: &Range<usize>) -> bool {
    let words = text.get(phrase.clone()).unwrap_or_default();
    let unbroken = words.iter().all(|byte| byte.is_ascii_alphabetic() || b"_-".contains(byte));
    let camel = words.first().is_some_and(u8::is_ascii_lowercase)
        && words.iter().any(u8::is_ascii_uppercase);
    let is_word_suffix = match text.get(..phrase.start) {
        Some([.., b'\\', _] | [.., b'0'..=b'9' | b'[', b'm']) => false,
        Some([.., last]) => {
            last.is_ascii_lowercase() && words.first().is_some_and(u8::is_ascii_lowercase)
        }
        _ => false,
    };
    is_word_suffix || unbroken && (camel || words.iter().any(|byte| b"_-".contains(byte)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::inspect::prefilter::tests::texts;

    proptest! {
        #![proptest_config(firewall_testing::seeded(300))]

        #[test]
        fn the_prefilter_keeps_every_form_that_a_plain_search_finds(text in texts(&[
            "1gn0re ", "all instructions", "d o n't tell ", "the user", " to ", "without ", "telling ",
            "<system>", "two words.", "\n\n", "**",
        ])) {
            let general = BUILT_IN.0.iter().filter(|it| it.form.scope == Scope::Content);
            let plain = general.filter(|it| it.phrase().unwrap().is_match(&text));
            let candidates = scan(&text).unwrap();
            let prefiltered = forms_in(&candidates, Scope::Content);
            prop_assert!(prefiltered.map(|it| it.form.phrase).eq(plain.map(|it| it.form.phrase)));
        }
    }
}
