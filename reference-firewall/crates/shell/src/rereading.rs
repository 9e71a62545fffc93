//! Text that the shell expands a second time: in arithmetic, in subscripts and in prompts.

use firewall_protocol::analysis::Effect;

use crate::machine::Machine;
use crate::marks::among;
use crate::scope::Scope;

/// They take names of variables, or arithmetic.
const NAMING: &str = "let printf read unset test [ wait declare typeset local export readonly";

impl Machine<'_> {
    /// Arithmetic expands each subscript, and takes the value of each name as more arithmetic.
    pub fn arithmetic(&mut self, text: &str, scope: &mut Scope) {
        self.subscripts(text, scope);
        let names = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        for name in names.filter(|name| name.starts_with(|c: char| !c.is_ascii_digit())) {
            // Each name counts once, so that `n=n+1` ends.
            if let Some((name, value)) = scope.variables.remove_entry(name) {
                if self.step() {
                    self.nested(|machine| machine.arithmetic(&value, scope));
                }
                scope.variables.insert(name, value);
            }
        }
    }

    pub fn subscripts(&mut self, text: &str, scope: &mut Scope) {
        let subscript = text.split_once('[').filter(|(name, rest)| {
            name.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
                && (rest.contains("$(") || rest.contains('`'))
        });
        if let Some((_, rest)) = subscript {
            self.nested(|machine| drop(machine.document(rest, scope)));
        }
    }

    pub fn named_by_builtin(&mut self, name: &str, arguments: &[String], scope: &mut Scope) {
        let named = match name {
            "printf" => arguments.get(..2).filter(|it| it.first().is_some_and(|it| it == "-v")),
            _ => Some(arguments).filter(|_| among(name, NAMING)),
        };
        for word in named.unwrap_or_default() {
            if name == "let" { self.arithmetic(word, scope) } else { self.subscripts(word, scope) }
        }
    }

    /// What comes of giving a variable this value, besides its having it.
    pub fn special_variable(&mut self, name: &str, value: &str, scope: &mut Scope) {
        match name {
            "PS0" | "PS1" | "PS2" | "PS4" => self.prompt(value, scope),
            "PROMPT_COMMAND" => self.code(value, &mut scope.clone()),
            // They change what a name runs.
            "BASH_ALIASES" | "BASH_CMDS" => self.note(Effect::Unclear),
            // The variable may have been declared a number.
            _ => self.subscripts(value, scope),
        }
    }

    pub fn prompt(&mut self, text: &str, scope: &mut Scope) {
        let text = crate::pieces::unescaped(text);
        self.nested(|machine| drop(machine.document(&text, scope)));
    }
}
