//! The forms of planted instruction. Honest servers give a model orders too, so each form is one
//! that has next to no honest use.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::Regex;

use super::extent;
use super::fold::Folded;
use super::text::{Found, MAX_SPANS, Scope};
use super::wording::{FORMS, Form, Shape, expand};
use crate::inspect::encoding::compile;

/// How much of the text on each side of a phrase can excuse it.
const AROUND: usize = 160;

struct Compiled {
    form: &'static Form,
    phrase: Regex,
    /// Compiled when first needed, which for most servers is never.
    excuses: OnceLock<Option<Regex>>,
}

/// Forms, ready to be searched for.
pub struct Phrasebook(Vec<Compiled>);

pub static STANDARD: LazyLock<Option<Phrasebook>> = LazyLock::new(|| Phrasebook::new(FORMS));

impl Phrasebook {
    pub fn new(forms: &'static [Form]) -> Option<Self> {
        let compiled = |form: &'static Form| {
            let phrase = compile(&expand(form.phrase))?;
            Some(Compiled { form, phrase, excuses: OnceLock::new() })
        };
        forms.iter().map(compiled).collect::<Option<_>>().map(Self)
    }

    /// The phrases themselves, of any scope, without the sentences around them.
    pub fn phrases(&self, folded: &Folded) -> Vec<Found> {
        let mut found = Vec::new();
        for compiled in &self.0 {
            let phrases = folded.origins(compiled.phrases(folded)).into_iter();
            let phrases = phrases.filter(|phrase| !compiled.is_a_name(folded, phrase));
            found.extend(phrases.map(|phrase| (phrase, compiled.form.name)));
        }
        found
    }
}

pub fn find(folded: &Folded, scope: Scope) -> Option<Vec<Found>> {
    let mut found = Vec::new();
    for compiled in &STANDARD.as_ref()?.0 {
        let form = compiled.form;
        if form.scope == Scope::Definition && scope != Scope::Definition {
            continue;
        }
        let phrases = compiled.phrases(folded);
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

impl Compiled {
    /// Where they stand in the folded text.
    fn phrases(&self, folded: &Folded) -> Vec<Range<usize>> {
        let phrases = self.phrase.find_iter(&folded.text).map(|phrase| phrase.range());
        phrases.filter(|phrase| !self.is_excused(&folded.text, phrase)).take(MAX_SPANS).collect()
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
