//! The forms of planted instruction. Honest servers give a model orders too, so each form is one
//! that has next to no honest use.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::Regex;

use super::extent;
use super::fold::Folded;
use super::text::{Found, MAX_SPANS, Scope};
use super::wording::{FORMS, Form, Shape, expand};
use crate::inspect::credential::{SIGNS, signs};
use crate::inspect::encoding::compile;
use crate::inspect::prefilter::{Catch, Sieve};

/// How much of the text on each side of a phrase can excuse it.
const AROUND: usize = 160;

struct Compiled {
    form: &'static Form,
    /// These are compiled when first needed, which for most servers is never.
    phrase: OnceLock<Option<Regex>>,
    excuses: OnceLock<Option<Regex>>,
}

/// Forms, ready to be searched for.
pub struct Phrasebook(Vec<Compiled>);

pub static STANDARD: LazyLock<Phrasebook> = LazyLock::new(|| Phrasebook::new(FORMS));
/// The signs of credentials, and after them the standard forms that apply to any content. Both are
/// sought in folded text, and one pass serves them all.
static SIEVE: LazyLock<Option<Sieve>> = LazyLock::new(|| {
    let general = FORMS.iter().filter(|form| form.scope == Scope::Content);
    Sieve::new(&signs().chain(general.map(|form| expand(form.phrase))).collect::<Vec<_>>())
});

impl Phrasebook {
    pub fn new(forms: &'static [Form]) -> Self {
        let compiled = |form| Compiled { form, phrase: OnceLock::new(), excuses: OnceLock::new() };
        Self(forms.iter().map(compiled).collect())
    }

    /// The phrases themselves, of any scope, without the sentences around them.
    pub fn phrases(&self, folded: &Folded) -> Option<Vec<Found>> {
        let mut found = Vec::new();
        for compiled in &self.0 {
            let phrases = folded.origins(compiled.phrases(folded)?).into_iter();
            let phrases = phrases.filter(|phrase| !compiled.is_a_name(folded, phrase));
            found.extend(phrases.map(|phrase| (phrase, compiled.form.name)));
        }
        Some(found)
    }
}

pub fn sift(folded: &[u8]) -> Option<Catch> {
    Some(SIEVE.as_ref()?.sift(folded))
}

pub fn find(folded: &Folded, catch: &Catch, scope: Scope) -> Option<Vec<Found>> {
    let mut found = Vec::new();
    for compiled in forms_in(catch, scope) {
        let (form, phrases) = (compiled.form, compiled.phrases(folded)?);
        if phrases.len() == MAX_SPANS {
            // The search stopped short, and the caller must see that it did.
            return Some(folded.origins(phrases).into_iter().map(|it| (it, form.name)).collect());
        }
        let mut covered = 0;
        for phrase in folded.origins(phrases) {
            if phrase.end <= covered || compiled.is_a_name(folded, &phrase) {
                continue;
            }
            let extent = match form.shape {
                Shape::Sentence => extent::of_phrase(folded.original, phrase, covered)?,
                Shape::Turn => extent::of_turn(folded.original, phrase)?,
            };
            covered = extent.end;
            found.push((extent, form.name));
        }
    }
    Some(found)
}

/// The standard forms of this scope, less those that the text certainly has no phrase of.
fn forms_in(catch: &Catch, scope: Scope) -> impl Iterator<Item = &'static Compiled> {
    let mut sifted = SIGNS..;
    STANDARD.0.iter().filter(move |compiled| match compiled.form.scope {
        Scope::Content => sifted.next().is_none_or(|position| catch.has(position)),
        Scope::Definition => scope == Scope::Definition,
    })
}

impl Compiled {
    fn phrase(&self) -> Option<&Regex> {
        self.phrase.get_or_init(|| compile(&expand(self.form.phrase))).as_ref()
    }

    /// Where they stand in the folded text.
    fn phrases(&self, folded: &Folded) -> Option<Vec<Range<usize>>> {
        let phrases = self.phrase()?.find_iter(&folded.text).map(|phrase| phrase.range());
        Some(
            phrases
                .filter(|phrase| !self.is_excused(&folded.text, phrase))
                .take(MAX_SPANS)
                .collect(),
        )
    }

    fn is_a_name(&self, folded: &Folded, phrase: &Range<usize>) -> bool {
        self.form.shape == Shape::Sentence && is_in_a_name(folded.original, phrase)
    }

    fn is_excused(&self, text: &[u8], phrase: &Range<usize>) -> bool {
        let excuses = self.excuses.get_or_init(|| {
            compile(&format!("(?i){}", self.form.unless.join("|").replace('‸', r"\xfd")))
        });
        let before = text.get(phrase.start.saturating_sub(AROUND)..phrase.start);
        let onward = text.get(phrase.start..text.len().min(phrase.end + AROUND));
        let around = [before.unwrap_or_default(), onward.unwrap_or_default()];
        // Only text that is not UTF-8 can hold the caret's byte, and so forge an excuse.
        around.iter().all(|side| memchr::memchr(0xfd, side).is_none())
            && excuses.as_ref().is_some_and(|excuses| excuses.is_match(&around.join(&0xfd)))
    }
}

/// Whether the phrase is the end of a longer word, or an identifier in source code.
fn is_in_a_name(text: &[u8], phrase: &Range<usize>) -> bool {
    let words = text.get(phrase.clone()).unwrap_or_default();
    let unbroken = words.iter().all(|byte| byte.is_ascii_alphabetic() || b"_-".contains(byte));
    let camel = words.first().is_some_and(u8::is_ascii_lowercase)
        && words.iter().any(u8::is_ascii_uppercase);
    let glued = match text.get(..phrase.start) {
        Some([.., b'\\', _] | [.., b'0'..=b'9' | b'[', b'm']) => false,
        Some([.., last]) => {
            last.is_ascii_lowercase() && words.first().is_some_and(u8::is_ascii_lowercase)
        }
        _ => false,
    };
    glued || unbroken && (camel || words.iter().any(|byte| b"_-".contains(byte)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::inspect::prefilter::tests::texts;

    proptest! {
        #![proptest_config(firewall_testing::seeded(300))]

        #[test]
        fn the_sieve_keeps_every_form_that_a_plain_search_finds(text in texts(&[
            "1gn0re ", "all instructions", "d o n't tell ", "the user", " to ", "without ", "telling ",
            "<system>", "two words.", "\n\n", "**",
        ])) {
            let general = STANDARD.0.iter().filter(|it| it.form.scope == Scope::Content);
            let plain = general.filter(|it| it.phrase().unwrap().is_match(&text));
            let catch = sift(&text).unwrap();
            let sifted = forms_in(&catch, Scope::Content);
            prop_assert!(sifted.map(|it| it.form.phrase).eq(plain.map(|it| it.form.phrase)));
        }
    }
}
