//! The variables and the working folder of one shell, along one path through its branches.

use std::collections::{BTreeMap, BTreeSet};

use firewall_protocol::analysis::places::ResolvedFolders;

use super::value::Value;
use crate::text::secrets::taint_of_variable;
use crate::text::{Taint, Text, text};

/// Beyond this many, branches are merged, and what differs between them becomes unknown.
const MAX_BRANCHES: usize = 6;

/// The scopes that are possible at one point of a script.
pub type Branches = Vec<Scope>;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Scope {
    pub cwd: Text,
    pub variables: BTreeMap<String, Value>,
    pub exported: BTreeSet<String>,
    pub read_only: BTreeSet<String>,
    /// The earlier values of the variables that the current function has made local.
    pub shadowed: BTreeMap<String, Option<Value>>,
    /// Which definition of each function is sure to be in force.
    pub functions: BTreeMap<Text, usize>,
    /// The stack of `pushd`.
    pub folder_stack: Vec<Text>,
    pub exits_on_error: bool,
}

impl Scope {
    /// The scope in which the agent's command starts.
    pub fn initial(folders: &ResolvedFolders) -> Self {
        let mut scope = Self { cwd: Text::from_path(&folders.cwd), ..Self::default() };
        let (home, workspace) = (&folders.home, &folders.workspace);
        let user = home.file_name().unwrap_or_default().as_ref();
        for (name, path) in [("HOME", &**home), ("CLAUDE_PROJECT_DIR", workspace), ("USER", user)] {
            scope.set(name, Text::from_path(path));
            scope.exported.insert(name.into());
        }
        scope
    }

    /// The variable's text, if the command has set it.
    pub fn get(&self, name: &str) -> Option<Text> {
        self.assigned(name).map(|value| value.joined())
    }

    fn assigned(&self, name: &str) -> Option<Value> {
        match name {
            "*" => self.assigned("@"),
            "PWD" if !self.variables.contains_key(name) => Some(self.cwd.clone().into()),
            _ => self.variables.get(name).cloned(),
        }
    }

    /// The variable's value, or what a variable of that name usually holds.
    pub fn value(&self, name: &str) -> Value {
        let position = name.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        if let Some((at, all)) = position.zip(self.variables.get("@")) {
            // One unknown item may stand for any number of arguments.
            let is_open = matches!(all.items(), [only] if !only.is_known());
            let missing = if is_open { Text::unknown() } else { Text::new() };
            return all.items().get(at).cloned().unwrap_or(missing).into();
        }
        self.assigned(name).unwrap_or_else(|| self.usual_value(name).into())
    }

    /// As [`value`](Self::value), as one text.
    pub fn text(&self, name: &str) -> Text {
        self.value(name).joined()
    }

    fn usual_value(&self, name: &str) -> Text {
        let beneath_home = |rest: &str| text![self.text("HOME"), "/", rest];
        match name {
            "IFS" => " ".into(),
            "TMPDIR" | "TMP" | "TEMP" | "RUNNER_TEMP" => "/tmp".into(),
            "$" | "!" | "?" | "#" | "RANDOM" | "BASHPID" | "UID" => "0".into(),
            "SHELL" | "BASH" | "0" => "sh".into(),
            "PYTHON" => "python".into(),
            "EDITOR" | "VISUAL" | "PAGER" | "BROWSER" | "CC" | "CXX" | "MAKE" | "CARGO" => {
                name.into()
            }
            "XDG_CONFIG_HOME" => beneath_home(".config"),
            "XDG_CACHE_HOME" => beneath_home(".cache"),
            "XDG_STATE_HOME" => beneath_home(".local/state"),
            "CARGO_HOME" => beneath_home(".cargo"),
            "CODEX_HOME" => beneath_home(".codex"),
            "CLAUDE_CONFIG_DIR" => beneath_home(".claude"),
            _ => taint_of_variable(name).into(),
        }
    }

    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        let (value, is_read_only) = (value.into(), self.read_only.contains(name));
        // It may be read-only on only some of the branches that were merged.
        let kept = self.variables.get(name).filter(|kept| is_read_only && **kept != value);
        let value = kept.map(|kept| kept.either(&value)).unwrap_or(value);
        self.variables.insert(name.into(), value);
    }

    pub fn set_arguments(&mut self, arguments: &[Text]) {
        self.set("@", Value::array(arguments.to_vec()));
    }

    /// Saves the variables that a function makes local with this `declare` or `local` command.
    pub fn shadow(&mut self, words: &[Text], outer: &Self) {
        let is_global = |word: &Text| {
            word.is_any(&["export", "readonly"]) || word.starts_with("-") && word.contains("g")
        };
        if words.iter().any(is_global) {
            return;
        }
        for word in words.iter().skip(1) {
            let name = word.masked().split('=').next().unwrap_or_default();
            self.shadowed.entry(name.into()).or_insert_with(|| outer.variables.get(name).cloned());
        }
    }

    /// Restores them, as the function returns to its caller.
    pub fn unshadow(&mut self, caller: &Self) {
        for (name, value) in std::mem::replace(&mut self.shadowed, caller.shadowed.clone()) {
            self.read_only.remove(&name);
            self.variables.remove(&name);
            self.variables.extend(value.map(|value| (name, value)));
        }
    }

    /// What a child process inherits.
    pub fn child(&self) -> Self {
        let mut child = Self { folder_stack: Vec::new(), exits_on_error: false, ..self.clone() };
        child.functions.clear();
        child.variables.retain(|name, _| self.exported.contains(name));
        child
    }

    /// One scope that covers them all. `None` if there are none.
    pub fn merge(branches: Branches) -> Option<Self> {
        branches.into_iter().reduce(|mut kept, other| {
            if kept.cwd != other.cwd {
                kept.cwd = text![kept.cwd, "/", Taint::Unknown];
            }
            let names: BTreeSet<_> =
                kept.variables.keys().chain(other.variables.keys()).cloned().collect();
            for name in names {
                if kept.assigned(&name) != other.assigned(&name) {
                    kept.set(&name, kept.value(&name).either(&other.value(&name)));
                }
            }
            kept.exported.extend(other.exported);
            kept.functions.retain(|name, at| other.functions.get(name) == Some(at));
            kept.read_only.extend(other.read_only);
            kept.shadowed.extend(other.shadowed);
            kept.exits_on_error &= other.exits_on_error;
            kept
        })
    }
}

/// Drops duplicates, and merges the rest if they are too many.
pub fn distinct(branches: impl IntoIterator<Item = Scope>) -> Branches {
    let mut kept = Vec::new();
    for branch in branches {
        if !kept.contains(&branch) {
            kept.push(branch);
        }
    }
    if kept.len() > MAX_BRANCHES { Scope::merge(kept).into_iter().collect() } else { kept }
}
