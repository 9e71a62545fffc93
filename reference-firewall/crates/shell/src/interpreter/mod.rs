//! An abstract interpreter for the shell language. It walks every branch that might be taken.
//!
//! Its files call each other recursively, as the shell's grammar does. It knows the shell's
//! builtins, and hands every other program to a [`ProgramModels`].

mod builtins;
mod control_flow;
mod execution;
mod existence_tests;
mod expansion;
mod fields;
mod functions;
mod obfuscation;
mod parameters;
mod redirection;
mod reexpansion;
mod scripts;
mod services_only;
mod simple_command;

use firewall_protocol::analysis::Effect;
use firewall_protocol::analysis::history::Fact;

pub use self::builtins::path_of_program;
pub use self::execution::{Invocation, ProgramModels};
use self::functions::{CallStack, Definitions};
pub use self::scripts::{is_standard_input, written_on_path};
use crate::state::World;
use crate::state::budget::Budget;
use crate::state::findings::Author;
use crate::state::scope::Scope;
use crate::syntax::Parser;
use crate::text::{Taint, Text};

pub struct Interpreter<'a> {
    pub world: World<'a>,
    programs: &'a dyn ProgramModels,
    parser: Parser,
    definitions: Definitions,
    calls: CallStack,
    /// For [`Self::for_services_only`], which holds it while it is at work.
    spare_budget: Option<Budget>,
}

impl<'a> Interpreter<'a> {
    pub fn new(world: World<'a>, programs: &'a dyn ProgramModels) -> Self {
        Self {
            spare_budget: Some(Budget::start(world.context.disk_time)),
            world,
            programs,
            parser: Parser::default(),
            definitions: Definitions::default(),
            calls: CallStack::default(),
        }
    }

    /// Walks a command that the agent gave.
    pub fn run_command_line(&mut self, command: &Text) {
        let scope = Scope::initial(self.world.context.folders);
        self.world.findings.record_fact(Fact::FirstCommand);
        self.eval(command, &mut scope.clone());
        // A client may turn Windows line ends into plain ones before it runs the command.
        if command.contains("\r\n") {
            self.world.findings.author = Author::Project;
            self.eval(&command.replace("\r\n", "\n"), &mut scope.clone());
        }
    }

    /// Walks shell code in this scope.
    pub fn eval(&mut self, code: &Text, scope: &mut Scope) {
        self.world.report_if(code.has_taint(Taint::Download), Effect::RunsDownload);
        let Some(program) = self.parser.parse(code).filter(|_| !code.contains("\0")) else {
            return self.eval_invalid(code, scope);
        };
        self.nested(|shell| {
            let lists = program.complete_commands.iter();
            let branches = lists.fold(vec![scope.clone()], |before, list| shell.list(list, before));
            Scope::merge(branches).into_iter().for_each(|merged| *scope = merged);
        });
    }

    /// A shell runs the lines that come before a syntax error.
    fn eval_invalid(&mut self, code: &Text, scope: &mut Scope) {
        let valid = Text::join(code.lines().take_while(|it| self.parser.parse(it).is_some()), "\n");
        if !self.world.findings.is_agents_code() && !valid.is_empty() && !valid.contains("\0") {
            self.nested(|shell| shell.eval(&valid, scope));
        }
        self.world.print(&code.derived());
        self.world.report(Effect::Unclear);
    }

    /// Gives code to a new shell process.
    pub fn eval_in_child(&mut self, code: &Text, scope: &Scope) {
        self.eval(code, &mut scope.child());
    }

    /// Takes the standard input for shell code.
    pub fn eval_input(&mut self, scope: &mut Scope) {
        let code = std::mem::take(&mut self.world.streams.input);
        self.eval(&code, scope);
    }

    /// Does the work one level deeper, unless the budget forbids it.
    pub fn nested(&mut self, work: impl FnOnce(&mut Self)) {
        if !self.world.budget.descend() {
            return self.world.report(Effect::Unclear);
        }
        work(self);
        self.world.budget.ascend();
    }

    /// Walks what may not be code at all, so a failure to follow it is not reported.
    pub fn speculate(&mut self, work: impl FnOnce(&mut Self)) {
        let input = self.world.streams.input.clone();
        let printed = self.with_author(Author::Project, |shell| shell.capture(work));
        self.world.print(&printed.derived());
        self.world.streams.input = input;
    }

    pub fn with_input(&mut self, input: Text, work: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.world.streams.input, input);
        work(self);
        self.world.streams.input = outer;
    }

    /// Returns what the work prints.
    fn capture(&mut self, work: impl FnOnce(&mut Self)) -> Text {
        let outer = self.world.streams.captured.replace(Text::new());
        work(self);
        std::mem::replace(&mut self.world.streams.captured, outer).unwrap_or_default()
    }

    fn with_author<T>(&mut self, author: Author, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.world.findings.author, author);
        let outcome = work(self);
        self.world.findings.author = outer;
        outcome
    }
}
