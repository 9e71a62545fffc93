//! One simple command: its assignments, redirections and arguments, and who judges its program.

use std::path::Path;

use brush_parser::ast::{
    Assignment, AssignmentName, AssignmentValue, CommandPrefixOrSuffixItem as Item, CompoundList,
    FunctionBody, IoFileRedirectKind as Kind, IoFileRedirectTarget as Target, IoRedirect,
    ProcessSubstitutionKind as Direction, SimpleCommand,
};
use firewall_base::glob::is_pattern;
use firewall_base::paths::without_dots;
use firewall_protocol::analysis::Effect;

use crate::disk::Writing;
use crate::machine::{Machine, Status};
use crate::marks::{BREAK, DOWNLOAD, among, derived, is_known, last_name, quoted};
use crate::scope::Scope;
use crate::wildcard;

/// Of a program's arguments, how many are taken for files that it may read.
const MAX_MENTIONED: usize = 32;

/// A program about to run.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    /// Without its folder.
    pub name: &'a str,
    pub arguments: &'a [String],
    pub scope: &'a Scope,
}

/// Where a command's input comes from, and its output goes.
#[derive(Default)]
pub struct Plumbing {
    input: Option<String>,
    files: Vec<(String, Writing)>,
    /// Each `>(…)`.
    readers: Vec<CompoundList>,
    is_diverted: bool,
}

impl Machine<'_> {
    pub fn simple(&mut self, command: &SimpleCommand, scope: &mut Scope) {
        let (mut plumbing, mut words, mut assigned) = (Plumbing::default(), Vec::new(), Vec::new());
        if let Some(name) = &command.word_or_name {
            words = self.fields(&name.value, scope);
        }
        let declares = words.first().is_some_and(|it| among(it, crate::builtins::DECLARING));
        let outer = (declares && !self.calling.is_empty()).then(|| scope.clone());
        for item in command.suffix.iter().flat_map(|suffix| &suffix.0) {
            match item {
                Item::AssignmentWord(assignment, _) if declares => {
                    words.push(self.assign(assignment, scope));
                }
                _ => words.extend(self.item(item, &mut plumbing, scope)),
            }
        }
        outer.into_iter().for_each(|outer| scope.shadow(&words, &outer));
        let before = scope.clone();
        for item in command.prefix.iter().flat_map(|prefix| &prefix.0) {
            match item {
                Item::AssignmentWord(assignment, _) => {
                    assigned.push(self.assign(assignment, scope))
                }
                _ => drop(self.item(item, &mut plumbing, scope)),
            }
        }
        self.status = Status::Succeeds;
        if words.is_empty() {
            return self.plumbed(plumbing, scope, |_| {});
        }
        if let Some(input) = plumbing.input.as_ref().filter(|_| words == ["exec"]) {
            self.input.clone_from(input);
        }
        scope.exported.extend(assigned.iter().cloned());
        self.plumbed(plumbing, &before, |machine| machine.call(&words, scope));
        for name in assigned {
            scope.variables.remove(&name);
            scope
                .variables
                .extend(before.variables.get(&name).map(|it| (name.clone(), it.clone())));
            if !before.exported.contains(&name) {
                scope.exported.remove(&name);
            }
        }
    }

    fn item(&mut self, item: &Item, plumbing: &mut Plumbing, scope: &mut Scope) -> Vec<String> {
        match item {
            Item::Word(word) | Item::AssignmentWord(_, word) => self.fields(&word.value, scope),
            Item::IoRedirect(redirect) => {
                self.redirect(redirect, plumbing, scope);
                Vec::new()
            }
            Item::ProcessSubstitution(direction, inner) => {
                vec![self.process(direction, &inner.list, plumbing, scope)]
            }
        }
    }

    /// The name of the file that stands for `<(…)` or `>(…)`.
    fn process(
        &mut self,
        direction: &Direction,
        list: &CompoundList,
        plumbing: &mut Plumbing,
        scope: &Scope,
    ) -> String {
        if matches!(direction, Direction::Write) {
            plumbing.readers.push(list.clone());
            return "/dev/stdout".into();
        }
        let printed = self.capture(|machine| drop(machine.list(list, vec![scope.clone()])));
        let name = format!("/dev/pipe{}", self.files.len());
        self.files.insert(name.clone().into(), printed);
        name
    }

    /// Returns the variable's name.
    fn assign(&mut self, assignment: &Assignment, scope: &mut Scope) -> String {
        let (mut value, mut joint) = (String::new(), BREAK.to_string());
        match &assignment.value {
            AssignmentValue::Scalar(word) => {
                (value, joint) = (self.whole(&word.value, scope), String::new());
            }
            AssignmentValue::Array(items) => {
                for (index, _) in items {
                    let index = self.document(index.as_ref().map_or("", |it| &it.value), scope);
                    self.arithmetic(&index, scope);
                }
                let fields = items.iter().flat_map(|(_, word)| self.fields(&word.value, scope));
                value += &fields.collect::<Vec<_>>().join(&joint);
            }
        }
        let name = match &assignment.name {
            AssignmentName::VariableName(name) => name,
            AssignmentName::ArrayElementName(name, index) => {
                value = derived(&(self.document(index, scope) + &value + &scope.value(name)));
                name
            }
        };
        if assignment.append {
            value = self.bounded(format!("{}{joint}{value}", scope.value(name)));
        }
        self.set_variable(name, value, scope);
        name.clone()
    }

    pub fn set_variable(&mut self, name: &str, value: String, scope: &mut Scope) {
        self.registry_variable(name, &value);
        self.special_variable(name, &value, scope);
        scope.set(name, value);
    }

    pub fn redirect(&mut self, redirect: &IoRedirect, plumbing: &mut Plumbing, scope: &mut Scope) {
        let (descriptor, path, writing) = match redirect {
            IoRedirect::HereDocument(_, here) => {
                let text = &here.doc.value;
                let expands = here.requires_expansion;
                plumbing.input =
                    Some(if expands { self.document(text, scope) } else { text.clone() });
                return;
            }
            IoRedirect::HereString(_, word) => {
                plumbing.input = Some(self.whole(&word.value, scope) + "\n");
                return;
            }
            IoRedirect::OutputAndError(word, appends) => {
                let writing = if *appends { Writing::Append } else { Writing::Replace };
                (1, self.whole(&word.value, scope), writing)
            }
            IoRedirect::File(descriptor, kind, target) => {
                let path = match target {
                    Target::Filename(word) => self.whole(&word.value, scope),
                    Target::Duplicate(word) => match self.whole(&word.value, scope) {
                        name if name.bytes().all(|b| b.is_ascii_digit() || b == b'-') => {
                            scope.get(&format!("&{name}")).unwrap_or_default().to_owned()
                        }
                        path => path,
                    },
                    Target::Fd(number) => {
                        scope.get(&format!("&{number}")).unwrap_or_default().into()
                    }
                    Target::ProcessSubstitution(direction, inner) => {
                        self.process(direction, &inner.list, plumbing, scope)
                    }
                };
                if path.is_empty() {
                    return;
                }
                if let Some(number) = descriptor.filter(|&number| number > 2) {
                    scope.set(&format!("&{number}"), path.clone());
                }
                match kind {
                    Kind::Read | Kind::DuplicateInput => {
                        plumbing.input = Some(self.view(&path, scope));
                        return;
                    }
                    Kind::Write | Kind::Clobber => {
                        (descriptor.unwrap_or(1), path, Writing::Replace)
                    }
                    _ => (descriptor.unwrap_or(1), path, Writing::Append),
                }
            }
        };
        if descriptor == 1 {
            plumbing.is_diverted |= !among(&path, "/dev/stdout /dev/stderr /dev/tty");
            plumbing.files.push((path, writing));
        } else {
            self.write(&path, &derived(""), writing, scope);
        }
    }

    pub fn plumbed(&mut self, plumbing: Plumbing, scope: &Scope, act: impl FnOnce(&mut Self)) {
        let Plumbing { input, files, readers, is_diverted } = plumbing;
        let fed = |machine: &mut Self| match input {
            Some(input) => machine.with_input(input, act),
            None => act(machine),
        };
        if files.is_empty() && readers.is_empty() {
            return fed(self);
        }
        let targets =
            Vec::from_iter(files.iter().map(|(path, _)| self.followed(&self.path(path, scope))));
        let were_consulted = Vec::from_iter(targets.iter().map(|it| self.has_consulted(it)));
        let printed = self.capture(fed);
        for (((path, mut writing), target), was_consulted) in
            files.into_iter().zip(targets).zip(were_consulted)
        {
            if writing == Writing::Replace && was_consulted {
                writing = Writing::Filter;
            } else if writing == Writing::Replace && self.conduct.reads.contains(&target) {
                // The shell empties it before the command can read it.
                self.overwrite(&target);
            }
            self.write(&path, &printed, writing, scope);
        }
        for list in readers {
            self.with_input(printed.clone(), |machine| {
                drop(machine.list(&list, vec![scope.clone()]))
            });
        }
        if !is_diverted {
            self.print(&printed);
        }
    }

    /// As the shell looks a command up: aliases, functions, and then the rest.
    fn call(&mut self, words: &[String], scope: &mut Scope) {
        let Some((name, arguments)) = words.split_first() else { return };
        if let Some(alias) = self.aliases.remove(name) {
            let rest: Vec<_> = arguments.iter().map(|word| quoted(word)).collect();
            self.code(&format!("{alias} {}", rest.join(" ")), scope);
            self.aliases.insert(name.clone(), alias);
        }
        if self.calling.contains(name) {
            return self.note(Effect::Unclear);
        }
        let mut bodies = self.functions.get(name).cloned().unwrap_or_default();
        let in_force = scope.functions.get(name).and_then(|at| bodies.get(*at)).cloned();
        // Otherwise each definition was in a branch or a subshell, and may or may not hold.
        bodies = in_force.clone().map_or(bodies, |body| vec![body]);
        let mut ways = Vec::from_iter(in_force.is_none().then(|| scope.clone()));
        for body in &bodies {
            ways.extend(self.function(name, body, arguments, scope));
        }
        Scope::merged(ways).into_iter().for_each(|after| *scope = after);
        if in_force.is_none() {
            self.execute(words, scope);
        }
    }

    /// The caller's state afterwards.
    fn function(
        &mut self,
        name: &str,
        body: &FunctionBody,
        arguments: &[String],
        scope: &Scope,
    ) -> Option<Scope> {
        let (mut inner, mut ways, earlier) = (scope.clone(), Vec::new(), self.departures.len());
        inner.shadowed.clear();
        inner.set_arguments(arguments);
        self.calling.push(name.into());
        self.nested(|machine| {
            ways = machine.body(|machine| machine.redirected(&body.0, body.1.as_ref(), inner))
        });
        self.calling.pop();
        self.departures.truncate(earlier);
        let mut after = Scope::merged(ways)?;
        after.unshadow(scope);
        after.set("@", scope.value("@"));
        Some(after)
    }

    pub fn execute(&mut self, words: &[String], scope: &mut Scope) {
        let Some((program, arguments)) = words.split_first().filter(|_| self.step()) else {
            return;
        };
        let renamed = self.programs.iter().find(|(path, _)| path.ends_with(last_name(program)));
        let name = renamed.map_or(last_name(program), |(_, name)| name).to_lowercase();
        let is_own_shell = program.starts_with("/proc/") && name == "exe";
        let name = if is_own_shell { "sh" } else { name.strip_suffix(".exe").unwrap_or(&name) };
        self.status = Status::Unknown;
        if is_pattern(name) && !among(name, "[ [[") {
            let found = wildcard::on_disk(&self.path(program, scope));
            self.note_if(!(1..=wildcard::MAX_MATCHES).contains(&found.len()), Effect::Unclear);
            let found = found.iter().take(wildcard::MAX_MATCHES);
            for path in found.filter(|path| !is_pattern(&path.to_string_lossy())) {
                self.start(&[&[path.to_string_lossy().into()], arguments].concat(), scope);
            }
            return;
        }
        self.note_if(program.contains(DOWNLOAD), Effect::RunsDownload);
        self.note_if(!is_known(name), Effect::Unclear);
        self.conduct.runs.insert([&[name.to_owned()], arguments].concat());
        if self.output.is_some() && !among(name, "echo printf") {
            let named =
                arguments.iter().take(MAX_MENTIONED).map(|it| Path::new(&scope.cwd).join(it));
            self.mentioned.extend(named.map(|path| without_dots(&path)));
        }
        self.disguises(name, words, scope);
        self.named_by_builtin(name, arguments, scope);
        if self.builtin(name, arguments, scope) {
            return;
        }
        let run = Run { name, arguments, scope };
        if program.contains('/') {
            self.executable(program, run);
        } else if let Some(file) = self.made_on_path(program, scope) {
            self.executable(&file, run);
        }
        self.package_manager(run);
        self.commands_in_options(run);
        let judges = [
            Self::wrapper,
            Self::interpreter,
            Self::git,
            Self::finder,
            Self::network,
            Self::file_tool,
            Self::process_tool,
            Self::filter,
        ];
        if !judges.iter().any(|judge| judge(self, run)) {
            self.unknown_wrapper(run);
            self.other_program(run);
        }
    }

    /// Runs it as a child, which cannot change the scope.
    pub fn start(&mut self, words: &[String], scope: &Scope) {
        self.nested(|machine| machine.execute(words, &mut scope.clone()));
    }

    /// Gives code to a new shell.
    pub fn shell(&mut self, code: &str, scope: &Scope) {
        self.code(code, &mut scope.child());
    }
}
