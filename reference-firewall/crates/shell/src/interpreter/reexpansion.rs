//! Text that the shell expands a second time: in arithmetic, in array subscripts and in prompts.

use firewall_protocol::analysis::Effect;

use super::Interpreter;
use crate::state::scope::Scope;
use crate::text::Text;
use crate::text::escapes::unescape;

/// The builtins that take names of variables, in which a subscript is expanded.
const TAKE_NAMES: &[&str] =
    &["read", "unset", "test", "[", "wait", "declare", "typeset", "local", "export", "readonly"];

impl Interpreter<'_> {
    /// For an arithmetic expression as it was written.
    pub(super) fn expand_arithmetic(&mut self, expression: &Text, scope: &mut Scope) {
        let text = self.expand_document(expression, scope);
        self.arithmetic(&text, scope);
    }

    /// Arithmetic expands each subscript, and takes the value of each name as more arithmetic.
    pub(super) fn arithmetic(&mut self, text: &Text, scope: &mut Scope) {
        self.expand_subscripts(text, scope);
        let names = text.masked().split(|c| !is_in_name(c));
        for name in names.filter(|name| name.starts_with(|c: char| !c.is_ascii_digit())) {
            // Each name counts once, so that `n=n+1` ends.
            if let Some((name, value)) = scope.variables.remove_entry(name) {
                if self.world.step() {
                    self.nested(|shell| shell.arithmetic(&value.joined(), scope));
                }
                scope.variables.insert(name, value);
            }
        }
    }

    pub(super) fn expand_subscripts(&mut self, text: &Text, scope: &mut Scope) {
        if let Some((name, subscript)) = text.split_once("[")
            && name.masked().ends_with(is_in_name)
            && subscript.contains_any(&["$(", "`"])
        {
            self.nested(|shell| drop(shell.expand_document(&subscript, scope)));
        }
    }

    pub(super) fn expand_prompt(&mut self, text: &Text, scope: &mut Scope) {
        self.nested(|shell| drop(shell.expand_document(&unescape(text), scope)));
    }

    pub(super) fn reexpand_arguments(&mut self, name: &str, arguments: &[Text], scope: &mut Scope) {
        match (name, arguments) {
            ("let", _) => arguments.iter().for_each(|word| self.arithmetic(word, scope)),
            ("printf", [option, variable, ..]) if option == "-v" => {
                self.expand_subscripts(variable, scope);
            }
            _ if TAKE_NAMES.contains(&name) => {
                arguments.iter().for_each(|word| self.expand_subscripts(word, scope));
            }
            _ => {}
        }
    }

    /// What the shell does with a value that is assigned to this variable, besides keeping it.
    pub(super) fn reexpand_value(&mut self, name: &str, value: &Text, scope: &mut Scope) {
        match name {
            "PS0" | "PS1" | "PS2" | "PS4" => self.expand_prompt(value, scope),
            "PROMPT_COMMAND" => self.eval(value, &mut scope.clone()),
            // They change what a name runs.
            "BASH_ALIASES" | "BASH_CMDS" => self.world.report(Effect::Unclear),
            // The variable may have been declared a number.
            _ => self.expand_subscripts(value, scope),
        }
    }
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
