//! Patterns for a program's arguments, such as `compose down -v|--volumes`.
//!
//! They need no table of the program's options. A word after an option may be that option's value,
//! and [`Certainty`] says which way that doubt is settled.

use serde::{Deserialize, Serialize};

use firewall_base::glob::matches;

/// The values that switch an option off, as in `--dry-run=none`.
const OFF: &[&str] = &["false", "none", "no", "off", "0"];
/// How a part of an argument that cannot be determined is written.
const UNKNOWN: char = '…';

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct CommandPattern {
    operands: Vec<OperandPattern>,
    options: Vec<OptionPattern>,
    variables: Vec<(String, Globs)>,
}

/// Alternatives, of which one must match.
#[derive(Clone, Serialize, Deserialize)]
struct Globs(Vec<String>);

#[derive(Clone, Serialize, Deserialize)]
enum OperandPattern {
    One(Globs),
    /// `**`
    AnyNumber,
    /// `$`
    End,
}

#[derive(Clone, Serialize, Deserialize)]
struct OptionPattern {
    /// Without dashes.
    names: Globs,
    value: Option<Globs>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Certainty {
    /// Some reading of the arguments fits. This is enough to stop a command.
    Possibly,
    /// The doubtful words are not needed. Only this lets a command pass.
    Surely,
}

/// What a pattern is matched against.
#[derive(Default)]
pub struct Arguments<'a> {
    operands: Vec<Operand>,
    options: Vec<GivenOption<'a>>,
    /// The exported variables, and the operands of the form `NAME=VALUE`.
    variables: Vec<(&'a str, &'a str)>,
}

struct Operand {
    /// In lower case.
    text: String,
    follows_option: bool,
}

struct GivenOption<'a> {
    name: &'a str,
    has_one_dash: bool,
    /// What follows `=`.
    attached: Option<&'a str>,
    next_word: Option<&'a str>,
    follows_dashes: bool,
}

impl CommandPattern {
    /// The error completes "it is not a pattern: …".
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let mut pattern = Self::default();
        let is_value = |word: &&str| !is_option(word) && !matches!(*word, "**" | "$");
        let mut words = text.split_whitespace().peekable();
        while let Some(word) = words.next() {
            if is_option(word) || word.contains("|-") {
                let (names, attached) = word.split_once('=').unzip();
                let names = names.unwrap_or(word).split('|');
                if !names.clone().all(is_option) {
                    return Err("one word mixes options with other alternatives");
                }
                let value = attached.or_else(|| words.next_if(is_value));
                pattern.options.push(OptionPattern {
                    names: Globs::of(names.map(|name| name.trim_start_matches('-').to_owned()))?,
                    value: value.map(Globs::parse).transpose()?,
                });
            } else if let Some((name, value)) = as_variable(word) {
                pattern.variables.push((name.to_owned(), Globs::parse(value)?));
            } else if matches!(pattern.operands.last(), Some(OperandPattern::End)) {
                return Err("an operand follows `$`");
            } else {
                pattern.operands.push(match word {
                    "**" => OperandPattern::AnyNumber,
                    "$" => OperandPattern::End,
                    _ => OperandPattern::One(Globs::parse(word)?),
                });
            }
        }
        Ok(pattern)
    }

    pub fn fits(&self, given: &Arguments, certainty: Certainty) -> bool {
        let is_set = |(name, wanted): &(String, Globs)| {
            let last = given.variables.iter().rfind(|(its, _)| its == name);
            last.is_some_and(|(_, value)| wanted.cover(&value.to_lowercase()))
        };
        self.options.iter().all(|option| option.fits(&given.options, certainty))
            && self.variables.iter().all(is_set)
            && self.operands_fit(&given.operands, certainty)
    }

    /// It keeps every place that the next operand may be at, so it never goes back.
    fn operands_fit(&self, given: &[Operand], certainty: Certainty) -> bool {
        let is_doubtful = |at: usize| given.get(at).is_some_and(|it| it.follows_option);
        let mut places = vec![0];
        for pattern in &self.operands {
            let mut reached: Vec<usize> = Vec::new();
            for place in places {
                if reached.last().is_none_or(|last| *last < place) {
                    let furthest = (place..).find(|at| !is_doubtful(*at)).unwrap_or(place);
                    reached.extend(place..=furthest);
                }
            }
            places = match pattern {
                OperandPattern::AnyNumber => {
                    reached.first().map_or(Vec::new(), |first| (*first..=given.len()).collect())
                }
                OperandPattern::End => return reached.last() == Some(&given.len()),
                OperandPattern::One(globs) => {
                    let counts = |at: &usize| certainty == Certainty::Possibly || !is_doubtful(*at);
                    let fits = |at: &usize| given.get(*at).is_some_and(|it| globs.cover(&it.text));
                    reached.into_iter().filter(counts).filter(fits).map(|at| at + 1).collect()
                }
            };
        }
        !places.is_empty()
    }
}

impl Globs {
    fn parse(word: &str) -> Result<Self, &'static str> {
        Self::of(word.split('|').map(str::to_lowercase))
    }

    fn of(alternatives: impl Iterator<Item = String>) -> Result<Self, &'static str> {
        let all = Vec::from_iter(alternatives);
        if all.iter().any(String::is_empty) {
            return Err("a value, or one side of a `|`, is empty");
        }
        Ok(Self(all))
    }

    fn cover(&self, text: &str) -> bool {
        self.0.iter().any(|glob| matches(glob, text))
    }
}

impl OptionPattern {
    fn fits(&self, given: &[GivenOption], certainty: Certainty) -> bool {
        let is_negation = |it: &GivenOption| {
            it.name.strip_prefix("no-").is_some_and(|name| self.names.cover(name))
        };
        let mut named = given.iter().filter(|it| self.names_it(it) || is_negation(it));
        let holds = |it: &GivenOption| {
            self.names_it(it)
                && match &self.value {
                    Some(wanted) => {
                        self.value_of(it).is_some_and(|value| wanted.cover(&value.to_lowercase()))
                    }
                    None => it.is_on(certainty),
                }
        };
        match certainty {
            Certainty::Possibly => named.any(holds),
            Certainty::Surely => named.rfind(|it| !it.follows_dashes).is_some_and(holds),
        }
    }

    /// A letter may stand in a cluster, as in `-fv`, or before its value, as in `-XDELETE`.
    fn names_it(&self, given: &GivenOption) -> bool {
        let is_cluster = given.name.bytes().all(|it| it.is_ascii_alphabetic());
        let has_letter = |letter: &String| match self.value {
            Some(_) => given.name.starts_with(letter),
            None => is_cluster && given.name.contains(letter),
        };
        self.names.cover(given.name)
            || given.has_one_dash && self.names.0.iter().filter(|it| it.len() == 1).any(has_letter)
    }

    fn value_of<'a>(&self, given: &GivenOption<'a>) -> Option<&'a str> {
        if self.names.cover(given.name) {
            given.attached.or(given.next_word)
        } else {
            given.name.get(1..)
        }
    }
}

impl GivenOption<'_> {
    fn is_on(&self, certainty: Certainty) -> bool {
        let is_off = self.attached.is_some_and(|it| OFF.contains(&it.to_lowercase().as_str()));
        let may_be_off = self.attached.is_some_and(|it| it.contains(UNKNOWN))
            || self.attached.is_none() && self.next_word == Some("false");
        !is_off && (certainty == Certainty::Possibly || !may_be_off)
    }
}

impl<'a> Arguments<'a> {
    pub fn of_command(words: &[&'a str], exported: Vec<(&'a str, &'a str)>) -> Self {
        let mut parsed = Self { variables: exported, ..Self::default() };
        let (mut follows_option, mut follows_dashes) = (false, false);
        for (at, word) in words.iter().copied().enumerate() {
            if word == "--" {
                (follows_option, follows_dashes) = (false, true);
            } else if is_option(word) {
                let (name, attached) = word.split_once('=').unzip();
                parsed.options.push(GivenOption {
                    name: name.unwrap_or(word).trim_start_matches('-'),
                    has_one_dash: !word.starts_with("--"),
                    attached,
                    next_word: words.get(at + 1).copied(),
                    follows_dashes,
                });
                follows_option = attached.is_none();
            } else {
                parsed.variables.extend(as_variable(word));
                parsed.operands.push(Operand { text: word.to_lowercase(), follows_option });
                follows_option = false;
            }
        }
        parsed
    }

    /// A statement has no options.
    pub fn of_statement(words: &[String]) -> Self {
        let operand = |word: &String| Operand { text: word.to_lowercase(), follows_option: false };
        Self { operands: words.iter().map(operand).collect(), ..Self::default() }
    }

    /// `-h` often names a host, so it counts only as the last word and the only option.
    pub fn asks_for_help(&self) -> bool {
        matches!(&*self.options, [only] if only.name == "h" && only.next_word.is_none())
            || self
                .options
                .iter()
                .any(|it| it.name == "help" && !it.follows_dashes && it.is_on(Certainty::Surely))
    }
}

fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

fn as_variable(word: &str) -> Option<(&str, &str)> {
    let is_in_name = |it: u8| it.is_ascii_uppercase() || it.is_ascii_digit() || it == b'_';
    word.split_once('=').filter(|(name, _)| {
        name.starts_with(|it: char| it.is_ascii_uppercase()) && name.bytes().all(is_in_name)
    })
}
