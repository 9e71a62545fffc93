//! A policy's table of the commands that destroy a service, publish, or end other people's processes.

use serde::{Deserialize, Serialize};

use firewall_base::glob::matches;

use super::Effect;
use super::command_pattern::CommandPattern;

/// One entry of `coding.services`.
#[derive(Clone, Serialize, Deserialize)]
pub struct ServiceEntry {
    pub subject: Subject,
    pub meaning: Meaning,
    pub reason: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Subject {
    Programs(Vec<Program>),
    /// The statements of a language, whichever client runs them.
    Statements(Language),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Program {
    /// A glob, in lower case.
    pub name: String,
    /// Empty, unless only a subcommand is a client, as in `prisma db execute`.
    pub subcommand: CommandPattern,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Meaning {
    Stops(Stop),
    /// An exception to every other entry.
    Allows(Vec<CommandPattern>),
    /// The programs run statements from their arguments, their input and files.
    Runs(Language),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Stop {
    pub patterns: Vec<CommandPattern>,
    pub unless: Vec<CommandPattern>,
    /// It passes if the same call has already run the program so.
    pub unless_after: Vec<CommandPattern>,
    pub effect: Effect,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    Sql,
    /// A command to a line.
    Redis,
    /// Method calls, as in JavaScript, Python, Ruby and PHP.
    Script,
}

impl Language {
    pub const ALL: [Self; 3] = [Self::Sql, Self::Redis, Self::Script];

    pub fn word(self) -> &'static str {
        match self {
            Self::Sql => "sql",
            Self::Redis => "redis",
            Self::Script => "script",
        }
    }
}

impl ServiceEntry {
    /// Those of its programs that have this name.
    pub fn programs_named(&self, name: &str) -> impl Iterator<Item = &Program> {
        let programs = match &self.subject {
            Subject::Programs(programs) => programs.as_slice(),
            Subject::Statements(_) => &[],
        };
        programs.iter().filter(move |program| matches(&program.name, name))
    }

    pub fn is_about(&self, language: Language) -> bool {
        matches!(self.subject, Subject::Statements(its) if its == language)
    }

    pub fn effect(&self) -> Option<Effect> {
        match &self.meaning {
            Meaning::Stops(stop) => Some(stop.effect),
            Meaning::Allows(_) | Meaning::Runs(_) => None,
        }
    }
}
