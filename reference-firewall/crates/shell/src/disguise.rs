//! Arguments that are not known, where that may be the command's own doing.

use firewall_protocol::analysis::Effect;

use crate::machine::Machine;
use crate::marks::{OBSCURED, UNKNOWN, among, is_mark};
use crate::scope::Scope;

/// One option makes the difference for these.
const SENSITIVE: &str = "git curl wget find tar dd sed npm npx pip pip3 python python3 sh bash";

impl Machine<'_> {
    pub fn disguises(&mut self, name: &str, words: &[String], scope: &Scope) {
        let operands = words.iter().skip(1).filter(|word| !word.starts_with('-')).count();
        let is_hidden = |(before, word): (&String, &String)| {
            // A branch's name and a message are often made so.
            word.starts_with(is_mark) && word.contains(OBSCURED) && !among(before, "-b -c -m")
        };
        let could_harm = among(name, SENSITIVE) || name == "rm" && operands > 1;
        self.note_if(
            could_harm && words.iter().zip(words.iter().skip(1)).any(is_hidden),
            Effect::Unclear,
        );

        let emptied = Vec::from_iter(words.iter().map(|word| emptied(word)));
        if emptied != words {
            self.perhaps(|machine| machine.start(&emptied, scope));
        }
    }
}

/// An unknown part that is joined to a name may be nothing at all, as in `--ha${unset}rd`.
fn emptied(word: &str) -> String {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '-' || c == '+';
    let mut parts = word.split(UNKNOWN).peekable();
    let mut text = String::new();
    while let Some(part) = parts.next() {
        text += part;
        let Some(next) = parts.peek() else { break };
        let is_joined = text.ends_with(is_in_name) || next.starts_with(is_in_name);
        text.extend((!is_joined || next.starts_with('/')).then_some(UNKNOWN));
    }
    text
}
