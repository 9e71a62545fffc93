//! Finds which program a command runs, and hands it to a builtin or to the program's model.

use std::collections::BTreeSet;

use firewall_base::glob::is_pattern;
use firewall_base::paths::without_dots;
use firewall_protocol::analysis::Effect;

use super::Interpreter;
use crate::disk::glob::{self, MAX_MATCHES};
use crate::state::scope::Scope;
use crate::state::streams::Status;
use crate::text::{EMPTY, Taint, Text};

/// How many of a program's arguments are taken for files that it may read.
const MAX_POSSIBLY_READ: usize = 32;

/// A program that is about to run.
#[derive(Clone, Copy)]
pub struct Invocation<'a> {
    /// In lower case, and without its folder.
    pub name: &'a str,
    /// The program as the command wrote it.
    pub program: &'a Text,
    pub arguments: &'a [Text],
    pub scope: &'a Scope,
}

impl<'a> Invocation<'a> {
    /// Empty if there is none.
    pub fn first_argument(self) -> &'a Text {
        self.arguments.first().unwrap_or(&EMPTY)
    }

    /// Empty if there is none.
    pub fn last_argument(self) -> &'a Text {
        self.arguments.last().unwrap_or(&EMPTY)
    }

    pub fn arguments_from(self, at: usize) -> &'a [Text] {
        self.arguments.get(at..).unwrap_or_default()
    }

    /// Whether one of the arguments is one of these words.
    pub fn has_any(self, words: &[&str]) -> bool {
        self.arguments.iter().any(|argument| argument.is_any(words))
    }
}

/// Knows what the programs that are not builtins do.
pub trait ProgramModels {
    fn run(&self, shell: &mut Interpreter, call: Invocation);
}

impl Interpreter<'_> {
    /// Runs a program as a child process, which cannot change the scope.
    pub fn spawn(&mut self, words: &[Text], scope: &Scope) {
        self.nested(|shell| shell.execute(words, &mut scope.clone()));
    }

    /// Runs a builtin or a program, without looking for an alias or a function.
    pub(super) fn execute(&mut self, words: &[Text], scope: &mut Scope) {
        let Some(program) = words.first().filter(|_| self.world.step()) else { return };
        let file_name = program.file_name();
        let renamed = self.world.fs.renamed_programs.iter();
        let renamed = renamed.filter(|(path, _)| path.ends_with(file_name.to_path()));
        // A copy or a link may have given another program this name. But that may have happened on
        // another branch or in another folder, so the name may also still mean what it says.
        let originals = BTreeSet::from_iter(renamed.map(|(_, name)| name.to_lowercase()));
        let own_name = file_name.to_lowercase();
        for original in originals.iter().filter(|original| **original != own_name) {
            if self.world.step() {
                let input = self.world.streams.input.clone();
                self.with_input(input, |shell| {
                    shell.execute_as(original, words, &mut scope.clone())
                });
            }
        }
        self.execute_as(&own_name, words, scope);
    }

    fn execute_as(&mut self, file_name: &Text, words: &[Text], scope: &mut Scope) {
        let Some((program, arguments)) = words.split_first() else { return };
        let name = match file_name.masked() {
            "exe" if program.starts_with("/proc/") => "sh",
            name => name.strip_suffix(".exe").unwrap_or(name),
        };
        self.world.status = Status::Unknown;
        if is_pattern(name) && !matches!(name, "[" | "[[") {
            return self.execute_glob(program, arguments, scope);
        }
        self.world.report_if(program.has_taint(Taint::Download), Effect::RunsDownload);
        self.world.report_if(!file_name.is_known(), Effect::Unclear);
        self.world.findings.record_run(name, arguments);
        if self.world.streams.is_captured() && !matches!(name, "echo" | "printf") {
            let cwd = scope.cwd.to_path();
            let named = arguments.iter().take(MAX_POSSIBLY_READ).map(|it| cwd.join(it.to_path()));
            self.world.fs.possibly_read.extend(named.map(|path| without_dots(&path)));
        }
        self.check_obfuscation(name, words, scope);
        self.reexpand_arguments(name, arguments, scope);
        if !self.builtin(name, arguments, scope) {
            let programs = self.programs;
            programs.run(self, Invocation { name, program, arguments, scope });
        }
    }

    /// For a program that is named by a glob, such as `/usr/bin/g?t`.
    fn execute_glob(&mut self, program: &Text, arguments: &[Text], scope: &Scope) {
        let found = glob::expand(&self.world.fs.path(program, scope));
        self.world.report_if(!(1..=MAX_MATCHES).contains(&found.len()), Effect::Unclear);
        let found = found.iter().take(MAX_MATCHES).map(|path| Text::from_path(path));
        for path in found.filter(|path| !path.is_glob()) {
            self.spawn(&[&[path], arguments].concat(), scope);
        }
    }
}
