//! The plain part of a Makefile: variables, explicit rules and their recipes.
//!
//! Every branch of a conditional counts. Includes, pattern rules and functions are not followed.

use std::collections::{BTreeMap, BTreeSet};

use crate::text::{Taint, Text};

const MAX_TARGETS: usize = 64;
/// Variables within variables, and the references that one line may resolve in all.
const MAX_DEPTH: usize = 6;
const MAX_REFERENCES: usize = 64;

#[derive(Default)]
pub struct Makefile {
    variables: BTreeMap<String, String>,
    rules: Vec<MakeRule>,
}

struct MakeRule {
    targets: Vec<String>,
    prerequisites: String,
    recipe: Vec<String>,
}

impl Makefile {
    pub fn parse(text: &str) -> Self {
        let mut file = Self::default();
        file.variables.insert("MAKE".into(), "make".into());
        for line in text.replace("\r\n", "\n").replace("\\\n", " ").lines() {
            if let Some(command) = line.strip_prefix('\t') {
                file.rules.last_mut().into_iter().for_each(|it| it.recipe.push(command.into()));
            } else {
                file.add_line(line.split('#').next().unwrap_or_default());
            }
        }
        file
    }

    fn add_line(&mut self, line: &str) {
        let assignment = line.split_once('=').map(|(name, value)| {
            (name.trim_start_matches("export ").trim_end_matches([':', '?', '+']).trim(), value)
        });
        if let Some((name, value)) = assignment.filter(|(name, _)| !name.contains([':', ' '])) {
            let known = self.variables.entry(name.into()).or_default();
            let earlier = if line.contains("+=") { known.as_str() } else { "" };
            *known = format!("{earlier} {}", value.trim()).trim().to_owned();
        } else if let Some((targets, rest)) = line.split_once(':') {
            let (prerequisites, command) = rest.split_once(';').unzip();
            self.rules.push(MakeRule {
                targets: targets.split_whitespace().map(str::to_owned).collect(),
                prerequisites: prerequisites.unwrap_or(rest).into(),
                recipe: command.into_iter().map(str::to_owned).collect(),
            });
        }
    }

    /// The lines of shell code for these operands of `make`, which are goals and `NAME=VALUE`.
    pub fn commands(mut self, operands: &[&str]) -> Vec<Text> {
        let mut pending = Vec::new();
        for operand in operands {
            match operand.split_once('=') {
                Some((name, value)) => drop(self.variables.insert(name.into(), value.into())),
                None if operand.parse::<u32>().is_ok() => {}
                None => pending.push((*operand).to_owned()),
            }
        }
        if pending.is_empty() {
            let mut targets = self.rules.iter().flat_map(|rule| &rule.targets);
            let first = targets.find(|it| !it.starts_with('.') && !it.contains('%'));
            pending.extend(self.variables.get(".DEFAULT_GOAL").or(first).cloned());
        }
        let (mut seen, mut commands) = (BTreeSet::new(), Vec::new());
        while let Some(target) = pending.pop().filter(|_| seen.len() < MAX_TARGETS) {
            let is_new = !seen.contains(&target);
            for rule in self.rules.iter().filter(|it| is_new && it.targets.contains(&target)) {
                seen.insert(target.clone());
                let needed = self.expanded(&rule.prerequisites);
                pending.extend(needed.masked().split_whitespace().map(str::to_owned));
                let lines = rule.recipe.iter().map(|line| self.expanded(line));
                commands.extend(lines.map(|line| {
                    line.slice(line.masked().trim_start_matches(['@', '-', '+', ' ']))
                }));
            }
        }
        commands
    }

    fn expanded(&self, line: &str) -> Text {
        let (mut text, mut references) = (Text::new(), 0);
        self.expand(line, 0, &mut references, &mut text);
        text
    }

    fn expand(&self, mut rest: &str, depth: usize, references: &mut usize, text: &mut Text) {
        while let Some((before, after)) = rest.split_once('$') {
            text.push(before);
            if let Some(after) = after.strip_prefix('$') {
                text.push("$");
                rest = after;
                continue;
            }
            let name;
            (name, rest) = reference(after);
            *references += 1;
            match self.variables.get(name) {
                Some(value) if depth < MAX_DEPTH && *references <= MAX_REFERENCES => {
                    self.expand(value, depth + 1, references, text);
                }
                _ => text.push(&Taint::Unknown),
            }
        }
        text.push(rest);
    }
}

/// The name that follows a `$`, and what follows the name.
fn reference(text: &str) -> (&str, &str) {
    let Some(body) = text.strip_prefix(['(', '{']) else {
        return text.split_at_checked(1).unwrap_or(("", text));
    };
    let mut open = 1;
    let closes = |c: char| {
        open += i32::from("({".contains(c)) - i32::from(")}".contains(c));
        open == 0
    };
    body.split_once(closes).unwrap_or((body, ""))
}
