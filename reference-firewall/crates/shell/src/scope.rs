//! The state of one shell, along one way through its branches.

use std::collections::{BTreeMap, BTreeSet};

use crate::marks::{BREAK, among, derived, inherited, unknown};

/// Beyond this many, the ways are merged, and what differs between them becomes unknown.
const MAX_WAYS: usize = 6;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Scope {
    pub cwd: String,
    pub variables: BTreeMap<String, String>,
    pub exported: BTreeSet<String>,
    /// Which definition of each function is sure to be in force.
    pub functions: BTreeMap<String, usize>,
    /// The read-only variables.
    pub fixed: BTreeSet<String>,
    /// What the variables that this function has made its own held before.
    pub shadowed: BTreeMap<String, Option<String>>,
    pub folders: Vec<String>,
    pub exits_on_error: bool,
}

impl Scope {
    pub fn get(&self, name: &str) -> Option<&str> {
        match name {
            "*" => self.get("@"),
            "PWD" if !self.variables.contains_key(name) => Some(&self.cwd),
            _ => self.variables.get(name).map(String::as_str),
        }
    }

    /// Its value, or what a variable of that name usually holds.
    pub fn value(&self, name: &str) -> String {
        let position = name.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        if let Some((at, all)) = position.zip(self.get("@")) {
            let is_open = !crate::marks::is_known(all) && !all.contains(BREAK);
            let fallback = if is_open { unknown() } else { String::new() };
            return all.split(BREAK).nth(at).map_or(fallback, str::to_owned);
        }
        let usual = match name {
            "IFS" => " ",
            "TMPDIR" | "TMP" | "TEMP" | "RUNNER_TEMP" => "/tmp",
            "$" | "!" | "?" | "#" | "RANDOM" | "BASHPID" | "UID" => "0",
            "SHELL" | "BASH" | "0" => "sh",
            "PYTHON" => "python",
            "EDITOR" | "VISUAL" | "PAGER" | "BROWSER" | "CC" | "CXX" | "MAKE" | "CARGO" => name,
            _ => "",
        };
        let beneath_home = |rest| format!("{}/{rest}", self.value("HOME"));
        match (self.get(name), name) {
            (Some(value), _) => value.into(),
            (None, "XDG_CONFIG_HOME") => beneath_home(".config"),
            (None, "XDG_CACHE_HOME") => beneath_home(".cache"),
            (None, "XDG_STATE_HOME") => beneath_home(".local/state"),
            (None, "CARGO_HOME") => beneath_home(".cargo"),
            (None, "CODEX_HOME") => beneath_home(".codex"),
            (None, "CLAUDE_CONFIG_DIR") => beneath_home(".claude"),
            _ if usual.is_empty() => inherited(name).into(),
            _ => usual.into(),
        }
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        let (value, is_fixed) = (value.into(), self.fixed.contains(name));
        // Whether it is read-only may hang on a branch.
        let kept = self.variables.get(name).filter(|kept| is_fixed && **kept != value);
        let value = kept.map(|kept| derived(&format!("{kept}{value}"))).unwrap_or(value);
        self.variables.insert(name.into(), value);
    }

    pub fn set_arguments(&mut self, arguments: &[String]) {
        self.set("@", arguments.join(&BREAK.to_string()));
    }

    /// Takes note of the variables that a function declares with these words.
    pub fn shadow(&mut self, words: &[String], outer: &Self) {
        let is_global = |word: &String| {
            among(word, "export readonly") || word.starts_with('-') && word.contains('g')
        };
        for name in words.iter().skip(1).filter(|_| !words.iter().any(is_global)) {
            let name = name.split('=').next().unwrap_or_default();
            self.shadowed.entry(name.into()).or_insert_with(|| outer.variables.get(name).cloned());
        }
    }

    /// As the function returns to its caller.
    pub fn unshadow(&mut self, caller: &Self) {
        for (name, value) in std::mem::replace(&mut self.shadowed, caller.shadowed.clone()) {
            self.fixed.remove(&name);
            self.variables.remove(&name);
            self.variables.extend(value.map(|value| (name, value)));
        }
    }

    /// What a program that it starts inherits.
    pub fn child(&self) -> Self {
        let mut child = Self { folders: Vec::new(), exits_on_error: false, ..self.clone() };
        child.functions.clear();
        child.variables.retain(|name, _| self.exported.contains(name));
        child
    }

    pub fn merged(ways: Vec<Self>) -> Option<Self> {
        ways.into_iter().reduce(|mut kept, other| {
            if kept.cwd != other.cwd {
                kept.cwd = format!("{}/{}", kept.cwd, unknown());
            }
            let names: BTreeSet<_> =
                kept.variables.keys().chain(other.variables.keys()).cloned().collect();
            for name in names {
                if kept.get(&name) != other.get(&name) {
                    kept.set(&name, derived(&(kept.value(&name) + &other.value(&name))));
                }
            }
            kept.exported.extend(other.exported);
            kept.functions.retain(|name, at| other.functions.get(name) == Some(at));
            kept.fixed.extend(other.fixed);
            kept.shadowed.extend(other.shadowed);
            kept.exits_on_error &= other.exits_on_error;
            kept
        })
    }
}

pub fn distinct(ways: impl IntoIterator<Item = Scope>) -> Vec<Scope> {
    let mut kept = Vec::new();
    for way in ways {
        if !kept.contains(&way) {
            kept.push(way);
        }
    }
    if kept.len() > MAX_WAYS { Scope::merged(kept).into_iter().collect() } else { kept }
}
