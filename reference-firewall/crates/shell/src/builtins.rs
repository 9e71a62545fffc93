//! The commands that change the shell's own state.

use firewall_base::glob::is_pattern;

use crate::machine::{Machine, Status};
use crate::marks::{BREAK, SECRET, UNKNOWN, among, derived, is_known, is_mark, last_name};
use crate::options::Options;
use crate::scope::Scope;

pub const DECLARING: &str = "export declare typeset local readonly";

impl Machine<'_> {
    /// False if it is no such command.
    pub fn builtin(&mut self, name: &str, arguments: &[String], scope: &mut Scope) -> bool {
        let options = Options::leading(arguments, if name == "exec" { "a" } else { "" });
        match name {
            "cd" | "pushd" => {
                if name == "pushd" {
                    scope.folders.push(scope.cwd.clone());
                }
                let folder = match options.operands.first().map(String::as_str) {
                    None => scope.value("HOME"),
                    Some("-") => scope.value("OLDPWD"),
                    Some(folder) => folder.to_owned(),
                };
                self.enter(&folder, scope);
            }
            "popd" => scope.folders.pop().into_iter().for_each(|folder| scope.cwd = folder),
            _ if among(name, DECLARING) => self.declare(name, &options, scope),
            "unset" => {
                for name in &options.operands {
                    scope.functions.remove(name);
                    scope.set(name, "");
                }
            }
            "set" if arguments.is_empty() => self.print(&SECRET.to_string()),
            "set" => {
                let options = Options::leading(arguments, "o");
                scope.exits_on_error |= options.has("e");
                if options.operand(0).starts_with('+') {
                    scope.exits_on_error = false;
                } else if options.before_dashes.is_some() || !options.operands.is_empty() {
                    scope.set_arguments(&options.operands);
                }
            }
            "shift" => {
                let all = scope.value("@");
                let rest =
                    all.splitn(options.operand(0).parse().unwrap_or(1_usize).min(64) + 1, BREAK);
                let rest = rest.skip(1).last().unwrap_or(if is_known(&all) { "" } else { &all });
                scope.set("@", rest);
            }
            "read" | "mapfile" | "readarray" => self.read_line(name, arguments, scope),
            "printf" if arguments.first().is_some_and(|first| first == "-v") => {
                let text = crate::filters::printf(arguments.get(2..).unwrap_or_default());
                self.set_variable(arguments.get(1).map_or("", |name| name), text, scope);
            }
            "alias" => {
                let pairs = options.operands.iter().filter_map(|pair| pair.split_once('='));
                self.aliases.extend(pairs.map(|(name, code)| (name.into(), code.into())));
            }
            "eval" => self.code(&options.operands.join(" "), scope),
            "trap" if options.operands.len() > 1 && options.operand(0) != "-" => {
                self.code(options.operand(0), &mut scope.clone());
            }
            "source" | "." => self.script(options.operand(0), options.operands_from(1), scope),
            "command" if options.has("v V") => self.print(&located(options.operand(0))),
            "type" if options.has("p P") => self.print(&located(options.operand(0))),
            "hash" if options.has("p") => {
                let program = last_name(options.operand(0));
                self.programs
                    .extend(options.operands_from(1).iter().map(|it| (it.into(), program.into())));
            }
            "jobs" if options.has("x") => self.start(&options.operands, scope),
            "compgen" | "complete" => {
                let options = Options::exact(arguments, "A C F G P S W X o");
                options.values("C F").for_each(|code| self.code(code, &mut scope.clone()));
                options.values("W").for_each(|words| self.prompt(words, scope));
            }
            "command" | "builtin" | "exec" => {
                self.nested(|machine| machine.execute(&options.operands, scope));
            }
            "break" | "continue" | "return" => self.departures.push(scope.clone()),
            ":" | "true" | "false" | "test" | "[" | "exit" | "sleep" | "wait" => {}
            _ => return false,
        }
        true
    }

    pub fn enter(&mut self, folder: &str, scope: &mut Scope) {
        // Nothing says where an unknown folder is, so it counts as one that holds source.
        let is_anywhere = folder.starts_with(is_mark);
        let folder = if is_anywhere { format!("./{folder}") } else { folder.to_owned() };
        let path = self.path(&folder, scope);
        let text = path.to_string_lossy();
        let is_there = path.is_dir() || self.new_folders.iter().any(|new| new.starts_with(&path));
        let is_lost = !is_there && is_known(&text) && !is_pattern(&text);
        self.status = if is_lost { Status::Lost } else { Status::Succeeds };
        let left = std::mem::replace(&mut scope.cwd, text.into());
        scope.set("OLDPWD", left);
    }

    fn declare(&mut self, name: &str, options: &Options, scope: &mut Scope) {
        if options.operands.is_empty() && !options.has("f F") {
            self.print(&SECRET.to_string());
        }
        for operand in &options.operands {
            let (variable, value) = operand.split_once('=').unzip();
            let variable = variable.unwrap_or(operand);
            if let Some(value) = value {
                self.set_variable(variable, value.into(), scope);
            }
            if options.has("n") {
                scope.set(variable, scope.value(&scope.value(variable)));
            }
            if name == "readonly" || options.has("r") {
                scope.fixed.insert(variable.into());
            }
            if name == "export" || options.has("x") {
                scope.exported.insert(variable.into());
            }
        }
        self.status = Status::Succeeds;
    }

    fn read_line(&mut self, name: &str, arguments: &[String], scope: &mut Scope) {
        let valued = if name == "read" { "d n N p t u" } else { "c C d n O s u" };
        let options = Options::leading(arguments, valued);
        options.values("C").for_each(|callback| self.code(callback, scope));
        let input = std::mem::take(&mut self.input);
        let (line, rest) = input.split_once('\n').unwrap_or((&input, ""));
        let value = match &*options.operands {
            _ if name != "read" => input.trim_end().replace('\n', &BREAK.to_string()),
            _ if line.is_empty() => UNKNOWN.into(),
            [] | [_] if !options.has("a") => line.to_owned(),
            _ => derived(line),
        };
        // What is unknown may have any number of lines.
        self.input = if is_known(line) || !rest.is_empty() { rest.into() } else { input.clone() };
        for name in options.operands.iter().map(String::as_str).chain(["REPLY"]) {
            scope.set(name, value.clone());
        }
    }
}

/// What a search for this program prints.
pub fn located(program: &str) -> String {
    if program.contains('/') { format!("{program}\n") } else { format!("/usr/bin/{program}\n") }
}
