//! Parses a program's options as `getopt` and git do.
//!
//! Options are named without dashes. A name of one letter is a short option, and any other a long
//! one.

use firewall_base::glob::first;

use crate::text::{EMPTY, Text, text};

#[derive(Default)]
pub struct Options {
    given: Vec<Given>,
    pub operands: Vec<Text>,
    /// How many operands stand before `--`, if there is one.
    pub before_dashes: Option<usize>,
    style: Style,
}

struct Given {
    name: String,
    is_long: bool,
    value: Option<Text>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Style {
    #[default]
    Gnu,
    Exact,
    Leading,
}

impl Options {
    /// Options may stand anywhere among the operands, and a long one may be abbreviated. Those in
    /// `valued` take a value.
    pub fn gnu(arguments: &[Text], valued: &[&str]) -> Self {
        Self::parse(arguments, valued, Style::Gnu)
    }

    /// As `gnu`, without abbreviations.
    pub fn exact(arguments: &[Text], valued: &[&str]) -> Self {
        Self::parse(arguments, valued, Style::Exact)
    }

    /// Options end at the first operand, as for a program that runs another.
    pub fn leading(arguments: &[Text], valued: &[&str]) -> Self {
        Self::parse(arguments, valued, Style::Leading)
    }

    fn parse(arguments: &[Text], valued: &[&str], style: Style) -> Self {
        let mut options = Self { style, ..Self::default() };
        let mut rest = arguments.iter();
        while let Some(argument) = rest.next() {
            let word = argument.masked();
            if word == "--" {
                options.before_dashes = Some(options.operands.len());
                break;
            } else if let Some(long) = word.strip_prefix("--") {
                let (name, value) = long.split_once('=').unzip();
                let (name, value) =
                    (name.unwrap_or(long).into(), value.map(|it| argument.slice(it)));
                let mut given = Given { name, is_long: true, value };
                if given.value.is_none() && given.is(valued, style) {
                    given.value = rest.next().cloned();
                }
                options.given.push(given);
            } else if let Some(mut cluster) = word.strip_prefix('-').filter(|it| !it.is_empty()) {
                while let Some((letter, after)) = first(cluster) {
                    let mut given = Given { name: letter.into(), is_long: false, value: None };
                    cluster = after;
                    if given.is(valued, style) {
                        given.value = match std::mem::take(&mut cluster) {
                            "" => rest.next().cloned(),
                            attached => Some(argument.slice(attached)),
                        };
                    }
                    options.given.push(given);
                }
            } else {
                options.operands.push(argument.clone());
                if style == Style::Leading {
                    break;
                }
            }
        }
        options.operands.extend(rest.cloned());
        options
    }

    /// Whether one of them is given, and no later `--no-NAME` takes it back.
    pub fn has(&self, names: &[&str]) -> bool {
        let negates = |given: &Given| {
            let name = given.name.strip_prefix("no-").unwrap_or_default().to_owned();
            Given { name, is_long: true, value: None }.is(names, self.style)
        };
        let last = self.given.iter().rfind(|given| given.is(names, self.style) || negates(given));
        last.is_some_and(|given| given.is(names, self.style))
    }

    pub fn values<'a>(&'a self, names: &'a [&str]) -> impl Iterator<Item = &'a Text> {
        let named = self.given.iter().filter(|given| given.is(names, self.style));
        named.filter_map(|given| given.value.as_ref())
    }

    /// The last value given.
    pub fn value<'a>(&'a self, names: &'a [&str]) -> Option<&'a Text> {
        self.values(names).last()
    }

    /// Empty if there is none.
    pub fn operand(&self, at: usize) -> &Text {
        self.operands.get(at).unwrap_or(&EMPTY)
    }

    pub fn operands_from(&self, at: usize) -> &[Text] {
        self.operands.get(at..).unwrap_or_default()
    }
}

/// Writes in full each long option that abbreviates one of `names`. Those in `complete` are options
/// of their own, though they look like abbreviations.
pub fn expand_abbreviations(arguments: &[Text], names: &[&str], complete: &[&str]) -> Vec<Text> {
    let in_full = |argument: &Text| {
        let word = argument.masked();
        let (given, value) = word.split_at_checked(word.find('=').unwrap_or(word.len()))?;
        let given = given
            .strip_prefix("--")
            .filter(|it| it.len() > 1 && !names.contains(it) && !complete.contains(it))?;
        Some(text!["--", names.iter().find(|it| it.starts_with(given))?, argument.slice(value)])
    };
    arguments.iter().map(|word| in_full(word).unwrap_or_else(|| word.clone())).collect()
}

impl Given {
    fn is(&self, names: &[&str], style: Style) -> bool {
        let may_abbreviate = self.is_long && style == Style::Gnu && !self.name.is_empty();
        let mut fitting = names.iter().filter(|it| (it.len() > 1) == self.is_long);
        fitting.any(|name| *name == self.name || (may_abbreviate && name.starts_with(&self.name)))
    }
}
