//! What each program does, as tables of [`Rule`]s.
//!
//! Each file holds one family of programs. To add a family, write its table and add it to
//! [`FAMILIES`]. The tests then run each rule's example, and check that it fails without the rule.

mod agents;
mod archives;
mod command_options;
mod copying;
mod deleting;
mod disks;
mod editing;
mod elsewhere;
mod executables;
pub mod git;
mod inline_code;
mod interpreters;
mod listing;
mod network;
mod others_processes;
mod package_managers;
mod printing;
mod processes;
mod project_scripts;
pub mod rule;
mod runners;
mod searching;
mod secret_stores;
pub mod services;
mod text_filters;
mod unlisted;
mod wrappers;
mod xargs;

use self::rule::{Rule, Then};
use crate::interpreter::{Interpreter, Invocation, ProgramModels};

/// Every rule that fits a command is applied, in this order, until one says to stop.
const FAMILIES: &[&[Rule]] = &[
    services::RULES,
    project_scripts::RULES,
    executables::RULES,
    package_managers::RULES,
    command_options::RULES,
    wrappers::RULES,
    runners::RULES,
    xargs::RULES,
    interpreters::RULES,
    git::RULES,
    listing::RULES,
    network::RULES,
    deleting::RULES,
    copying::RULES,
    editing::RULES,
    archives::RULES,
    disks::RULES,
    agents::RULES,
    others_processes::RULES,
    processes::RULES,
    secret_stores::RULES,
    printing::RULES,
    searching::RULES,
    text_filters::RULES,
    elsewhere::RULES,
    // It fits every program, so it comes last.
    unlisted::RULES,
];

pub struct Registry {
    pub rules: Vec<&'static Rule>,
}

impl Registry {
    pub fn standard() -> Self {
        Self { rules: FAMILIES.iter().copied().flatten().collect() }
    }
}

impl ProgramModels for Registry {
    fn run(&self, shell: &mut Interpreter, call: Invocation) {
        for rule in &self.rules {
            if rule.apply(shell, call) == Some(Then::Stop) {
                return;
            }
        }
    }
}
