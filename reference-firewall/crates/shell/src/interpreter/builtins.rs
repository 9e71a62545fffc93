//! The commands that change the shell's own state.

use super::Interpreter;
use crate::effects::folders::change_folder;
use crate::options::Options;
use crate::state::scope::Scope;
use crate::state::streams::Status;
use crate::state::value::Value;
use crate::text::printf::printf;
use crate::text::{EMPTY, Taint, Text, text};

/// The builtins whose arguments may be assignments.
pub const DECLARATIONS: &[&str] = &["export", "declare", "typeset", "local", "readonly"];
const MAX_SHIFT: usize = 64;

impl Interpreter<'_> {
    /// False if it is no builtin.
    pub(super) fn builtin(&mut self, name: &str, arguments: &[Text], scope: &mut Scope) -> bool {
        let options = Options::leading(arguments, if name == "exec" { &["a"] } else { &[] });
        let first = options.operand(0);
        match name {
            "cd" | "pushd" => {
                if name == "pushd" {
                    scope.folder_stack.push(scope.cwd.clone());
                }
                let folder = match options.operands.first() {
                    None => scope.text("HOME"),
                    Some(folder) if folder == "-" => scope.text("OLDPWD"),
                    Some(folder) => folder.clone(),
                };
                change_folder(&mut self.world, &folder, scope);
            }
            "popd" => scope.folder_stack.pop().into_iter().for_each(|folder| scope.cwd = folder),
            _ if DECLARATIONS.contains(&name) => self.declare(name, &options, scope),
            "unset" => {
                for name in &options.operands {
                    scope.functions.remove(name);
                    scope.set(name.masked(), Text::new());
                }
            }
            "set" if arguments.is_empty() => self.world.print(&Taint::Secret.into()),
            "set" => set(arguments, scope),
            "shift" => shift(first, scope),
            "read" | "mapfile" | "readarray" => self.read_input(name, arguments, scope),
            "printf" if arguments.first().is_some_and(|first| first == "-v") => {
                let text = printf(arguments.get(2..).unwrap_or_default());
                self.set_variable(arguments.get(1).unwrap_or(&EMPTY).masked(), text.into(), scope);
            }
            "alias" => {
                let pairs = options.operands.iter().filter_map(|pair| pair.split_once("="));
                self.definitions.aliases.extend(pairs);
            }
            "eval" => self.eval(&Text::join(&options.operands, " "), scope),
            "trap" if options.operands.len() > 1 && first != "-" => {
                self.eval(first, &mut scope.clone())
            }
            "source" | "." => self.source(first, options.operands_from(1), scope),
            "command" if options.has(&["v", "V"]) => self.world.print(&path_of_program(first)),
            "type" if options.has(&["p", "P"]) => self.world.print(&path_of_program(first)),
            "hash" if options.has(&["p"]) => {
                let names = options.operands_from(1).iter();
                self.world
                    .fs
                    .renamed_programs
                    .extend(names.map(|it| (it.to_path(), first.file_name())));
            }
            "jobs" if options.has(&["x"]) => self.spawn(&options.operands, scope),
            "compgen" | "complete" => {
                let options =
                    Options::exact(arguments, &["A", "C", "F", "G", "P", "S", "W", "X", "o"]);
                options.values(&["C", "F"]).for_each(|code| self.eval(code, &mut scope.clone()));
                options.values(&["W"]).for_each(|words| self.expand_prompt(words, scope));
            }
            "command" | "builtin" | "exec" => {
                self.nested(|it| it.execute(&options.operands, scope))
            }
            "break" | "continue" | "return" => self.calls.early_exits.push(scope.clone()),
            ":" | "true" | "false" | "test" | "[" | "exit" | "sleep" | "wait" => {}
            _ => return false,
        }
        true
    }

    fn declare(&mut self, name: &str, options: &Options, scope: &mut Scope) {
        if options.operands.is_empty() && !options.has(&["f", "F"]) {
            self.world.print(&Taint::Secret.into());
        }
        for operand in &options.operands {
            let (variable, value) = operand.split_once("=").unzip();
            let variable = variable.as_ref().unwrap_or(operand).masked();
            if let Some(value) = value {
                self.set_variable(variable, value.into(), scope);
            }
            if options.has(&["n"]) {
                scope.set(variable, scope.value(scope.text(variable).masked()));
            }
            if name == "readonly" || options.has(&["r"]) {
                scope.read_only.insert(variable.into());
            }
            if name == "export" || options.has(&["x"]) {
                scope.exported.insert(variable.into());
            }
        }
        self.world.status = Status::Succeeds;
    }

    fn read_input(&mut self, name: &str, arguments: &[Text], scope: &mut Scope) {
        let valued: &[&str] = if name == "read" {
            &["d", "n", "N", "p", "t", "u"]
        } else {
            &["c", "C", "d", "n", "O", "s", "u"]
        };
        let options = Options::leading(arguments, valued);
        options.values(&["C"]).for_each(|callback| self.eval(callback, scope));
        let input = std::mem::take(&mut self.world.streams.input);
        let (line, rest) = input.split_once("\n").unwrap_or_else(|| (input.clone(), Text::new()));
        let value = match &*options.operands {
            _ if name != "read" => Value::array(input.slice(input.masked().trim_end()).split("\n")),
            _ if line.is_empty() => Text::unknown().into(),
            [] | [_] if !options.has(&["a"]) => line.clone().into(),
            _ => line.derived().into(),
        };
        // What is unknown may have any number of lines.
        self.world.streams.input = if line.is_known() || !rest.is_empty() { rest } else { input };
        for name in options.operands.iter().map(Text::masked).chain(["REPLY"]) {
            scope.set(name, value.clone());
        }
    }
}

fn set(arguments: &[Text], scope: &mut Scope) {
    let options = Options::leading(arguments, &["o"]);
    scope.exits_on_error |= options.has(&["e"]);
    if options.operand(0).starts_with("+") {
        scope.exits_on_error = false;
    } else if options.before_dashes.is_some() || !options.operands.is_empty() {
        scope.set_arguments(&options.operands);
    }
}

fn shift(count: &Text, scope: &mut Scope) {
    let all = scope.value("@");
    let count = count.known().and_then(|it| it.parse().ok()).unwrap_or(1_usize).min(MAX_SHIFT);
    match count.min(all.items().len() - 1) {
        _ if count == 0 => {}
        0 if all.is_known() => scope.set_arguments(&[]),
        // One unknown item may stand for any number of arguments.
        0 => scope.set("@", all),
        dropped => scope.set_arguments(all.items().get(dropped..).unwrap_or_default()),
    }
}

/// What a search for this program prints.
pub fn path_of_program(program: &Text) -> Text {
    text![if program.contains("/") { "" } else { "/usr/bin/" }, program, "\n"]
}
