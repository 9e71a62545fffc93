//! Options as `getopt` and git read them. Names are given in lists that spaces part, where one
//! letter is a short option.

use firewall_base::glob::first;

use crate::marks::among;

#[derive(Default)]
pub struct Options {
    given: Vec<Given>,
    pub operands: Vec<String>,
    /// How many operands stand before `--`, if there is one.
    pub before_dashes: Option<usize>,
    style: Style,
}

struct Given {
    name: String,
    is_long: bool,
    value: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Style {
    #[default]
    Abbreviated,
    Exact,
    Leading,
}

impl Options {
    /// Anywhere among the operands, and a long one may be cut short. `valued` take a value.
    pub fn gnu(arguments: &[String], valued: &str) -> Self {
        Self::read(arguments, valued, Style::Abbreviated)
    }

    pub fn exact(arguments: &[String], valued: &str) -> Self {
        Self::read(arguments, valued, Style::Exact)
    }

    /// Up to the first operand, as for a program that runs another.
    pub fn leading(arguments: &[String], valued: &str) -> Self {
        Self::read(arguments, valued, Style::Leading)
    }

    fn read(arguments: &[String], valued: &str, style: Style) -> Self {
        let mut options = Self { style, ..Self::default() };
        let mut rest = arguments.iter();
        while let Some(argument) = rest.next() {
            if argument == "--" {
                options.before_dashes = Some(options.operands.len());
                break;
            } else if let Some(long) = argument.strip_prefix("--") {
                let (name, value) = long.split_once('=').unzip();
                let name = name.unwrap_or(long).into();
                let mut given = Given { name, is_long: true, value: value.map(str::to_owned) };
                if given.value.is_none() && given.is(valued, style) {
                    given.value = rest.next().cloned();
                }
                options.given.push(given);
            } else if let Some(mut cluster) = argument.strip_prefix('-').filter(|it| !it.is_empty())
            {
                while let Some((letter, after)) = first(cluster) {
                    let mut given = Given { name: letter.into(), is_long: false, value: None };
                    cluster = after;
                    if given.is(valued, style) {
                        let attached =
                            Some(std::mem::take(&mut cluster)).filter(|it| !it.is_empty());
                        given.value = attached.map(str::to_owned).or_else(|| rest.next().cloned());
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

    /// Whether it is given, and no later `--no-NAME` takes it back.
    pub fn has(&self, names: &str) -> bool {
        let negates = |given: &Given| {
            let name = given.name.strip_prefix("no-").unwrap_or_default().to_owned();
            Given { name, is_long: true, value: None }.is(names, self.style)
        };
        let last = self.given.iter().rfind(|given| given.is(names, self.style) || negates(given));
        last.is_some_and(|given| given.is(names, self.style))
    }

    pub fn values<'a>(&'a self, names: &'a str) -> impl Iterator<Item = &'a str> {
        let named = self.given.iter().filter(|given| given.is(names, self.style));
        named.filter_map(|given| given.value.as_deref())
    }

    pub fn value<'a>(&'a self, names: &'a str) -> Option<&'a str> {
        self.values(names).last()
    }

    /// Empty if there is none.
    pub fn operand(&self, at: usize) -> &str {
        self.operands.get(at).map_or("", String::as_str)
    }

    pub fn operands_from(&self, at: usize) -> &[String] {
        self.operands.get(at..).unwrap_or_default()
    }
}

/// With each long option that abbreviates one of `names` written in full, unless it is in `whole`.
pub fn spelt_out(arguments: &[String], names: &str, whole: &str) -> Vec<String> {
    let in_full = |word: &String| {
        let (given, value) = word.split_at_checked(word.find('=').unwrap_or(word.len()))?;
        let given = given
            .strip_prefix("--")
            .filter(|it| it.len() > 1 && !among(it, names) && !among(it, whole))?;
        Some(format!(
            "--{}{value}",
            names.split_ascii_whitespace().find(|it| it.starts_with(given))?
        ))
    };
    arguments.iter().map(|word| in_full(word).unwrap_or_else(|| word.clone())).collect()
}

impl Given {
    fn is(&self, names: &str, style: Style) -> bool {
        let may_be_short = self.is_long && style == Style::Abbreviated && !self.name.is_empty();
        let mut fitting =
            names.split_ascii_whitespace().filter(|it| (it.len() > 1) == self.is_long);
        fitting.any(|name| name == self.name || (may_be_short && name.starts_with(&self.name)))
    }
}
