//! Arguments that are unknown, where the command itself may have hidden them.

use firewall_protocol::analysis::Effect;

use super::Interpreter;
use crate::state::scope::Scope;
use crate::text::{Piece, Taint, Text};

/// One hidden option can make these programs dangerous.
const SENSITIVE_PROGRAMS: &[&str] = &[
    "git", "curl", "wget", "find", "tar", "dd", "sed", "npm", "npx", "pip", "pip3", "python",
    "python3", "sh", "bash",
];
/// They take a branch's name or a message, which scripts often compute.
const FREE_TEXT_OPTIONS: &[&str] = &["-b", "-c", "-m"];

impl Interpreter<'_> {
    pub(super) fn check_obfuscation(&mut self, name: &str, words: &[Text], scope: &Scope) {
        let operands = words.iter().skip(1).filter(|word| !word.starts_with("-")).count();
        let is_hidden = |(before, word): (&Text, &Text)| {
            word.starts_unknown()
                && word.has_taint(Taint::Obfuscated)
                && !before.is_any(FREE_TEXT_OPTIONS)
        };
        let could_harm = SENSITIVE_PROGRAMS.contains(&name) || name == "rm" && operands > 1;
        let hides_one = words.iter().zip(words.iter().skip(1)).any(is_hidden);
        self.world.report_if(could_harm && hides_one, Effect::Unclear);

        let emptied = Vec::from_iter(words.iter().map(without_empty_variables));
        if emptied != words {
            self.speculate(|shell| shell.spawn(&emptied, scope));
        }
    }
}

/// An unknown part that is joined to a name may be nothing at all, as in `--ha${unset}rd`.
fn without_empty_variables(word: &Text) -> Text {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '-' || c == '+';
    let (mut pieces, mut kept) = (word.pieces().peekable(), Text::new());
    while let Some(piece) = pieces.next() {
        let next = if let Some(Piece::Known(next)) = pieces.peek() { next } else { "" };
        let is_joined = kept.masked().ends_with(is_in_name) || next.starts_with(is_in_name);
        if !matches!(piece, Piece::Unknown(Taint::Unknown)) || !is_joined || next.starts_with('/') {
            kept.push(&piece);
        }
    }
    kept
}
