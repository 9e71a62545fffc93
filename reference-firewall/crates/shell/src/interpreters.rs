//! Shells and other interpreters, and where each takes its program from.

use firewall_protocol::analysis::Effect;

use crate::disk::{has_credential, small_text};
use crate::machine::{Author, Machine};
use crate::marks::{
    DOWNLOAD, SECRET, among, derived, holds_secret, inherited, is_known, is_mark, last_name,
};
use crate::options::Options;
use crate::run::Run;
use crate::scope::Scope;

const SHELLS: &str = "sh bash dash zsh ksh ash mksh fish csh tcsh rbash";
/// Names, the options that hold code, and the others that take a value.
const LANGUAGES: &[(&str, &str, &str)] = &[
    ("python pypy ipython", "c", "m W X"),
    ("node nodejs bun deno tsx ts-node", "e p eval print", "r require import loader"),
    ("perl", "e E", "I M"),
    ("ruby", "e", "I r"),
    ("php", "r", "d c S t"),
    ("lua luajit rscript julia osascript elixir", "e", ""),
];

impl Machine<'_> {
    pub fn interpreter(&mut self, run: Run) -> bool {
        let name = run.name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        if among(name, SHELLS) {
            self.new_shell(run);
        } else if among(name, "pwsh powershell") {
            self.powershell(run);
        } else if let Some((_, inline, valued)) = LANGUAGES.iter().find(|it| among(name, it.0)) {
            self.language(Run { name, ..run }, inline, valued);
        } else {
            return false;
        }
        true
    }

    fn new_shell(&mut self, run: Run) {
        let signed = |word: &String| match word.strip_prefix('+') {
            Some(letters) => format!("-{}", letters.replace('n', "")),
            None => word.clone(),
        };
        let arguments: Vec<_> = run.arguments.iter().map(signed).collect();
        let options = Options::leading(&arguments, "o O rcfile init-file");
        let operands = run.arguments.get(arguments.len() - options.operands.len()..);
        let operands = operands.unwrap_or_default();
        let mut scope = run.scope.child();
        scope.exits_on_error = options.has("e");
        let startups = ["BASH_ENV"].into_iter().chain(options.has("i").then_some("ENV"));
        let startups = startups.filter_map(|name| run.scope.get(name));
        for startup in startups.chain(options.values("rcfile init-file")) {
            self.script(startup, &[], &mut scope);
        }
        match operands.split_first() {
            _ if options.has("n version help") => {}
            Some((code, rest)) if options.has("c command") => {
                rest.first().into_iter().for_each(|name| scope.set("0", name));
                scope.set_arguments(rest.get(1..).unwrap_or_default());
                self.code(code, &mut scope);
            }
            Some((file, rest)) if !options.has("s") => {
                scope.set("0", file);
                scope.set_arguments(rest);
                self.script(file, rest, &mut scope);
            }
            _ => {
                scope.set_arguments(operands);
                self.input_as_code(&mut scope);
            }
        }
    }

    /// Its code is not understood, so only a script that is on disk already is no reason to ask.
    fn powershell(&mut self, run: Run) {
        let lower = Vec::from_iter(run.arguments.iter().map(|word| word.to_lowercase()));
        let is_code = |word: &String| word.len() > 1 && "-command".starts_with(word.as_str());
        let code = match lower.iter().position(is_code) {
            Some(at) => run.arguments.get(at + 1..).unwrap_or_default().join(" "),
            None => String::new(),
        };
        let is_script = |word: &String| {
            word.ends_with(".ps1") && self.written(&self.path(word, run.scope)).is_none()
        };
        let only_tells = lower.iter().any(|word| among(word, "-v -version --version -h -help"));
        let is_plain = code.is_empty() && (only_tells || run.arguments.iter().any(is_script));
        self.note_if(!is_plain, Effect::Unclear);
        self.note_if(self.input.contains(DOWNLOAD), Effect::RunsDownload);
        // Other programs are started as they are by any shell.
        self.code(&code, &mut run.scope.child());
    }

    pub fn input_as_code(&mut self, scope: &mut Scope) {
        let code = std::mem::take(&mut self.input);
        self.code(&code, scope);
    }

    /// Walks a file of shell code in this scope.
    pub fn script(&mut self, file: &str, arguments: &[String], scope: &mut Scope) {
        if !arguments.is_empty() {
            scope.set_arguments(arguments);
        }
        if is_input(file) {
            return self.input_as_code(scope);
        }
        scope.set("BASH_SOURCE", file);
        let path = self.path(self.made_on_path(file, scope).as_deref().unwrap_or(file), scope);
        if let Some(code) = self.written(&path) {
            // A copy of a credential file only sets variables, as the file itself would.
            return self.code(&if code.contains(SECRET) { String::new() } else { code }, scope);
        }
        self.note_if(file.contains(DOWNLOAD), Effect::RunsDownload);
        self.note_if(!is_known(last_name(file)), Effect::Unclear);
        self.print(&derived(""));
        for path in self.named(file, scope) {
            let Some(code) = small_text(&path) else { continue };
            let author = std::mem::replace(&mut self.author, Author::Project);
            self.code(&code.replace("\r\n", "\n"), scope);
            self.author = author;
            // What a file such as `.env` sets is as secret as it would be in the environment.
            for (name, value) in &mut scope.variables {
                if has_credential(value) {
                    *value = inherited(&format!("{name}_KEY")).into();
                } else if !value.is_empty() && holds_secret(&inherited(name).to_string()) {
                    *value = inherited(name).into();
                }
            }
        }
    }

    /// A file of this name that the command has made, if it has also set the search path.
    pub fn made_on_path(&self, name: &str, scope: &Scope) -> Option<String> {
        let folders = scope.get("PATH").filter(|_| !name.contains('/'))?.split(':');
        let mut files = folders.map(|folder| format!("{folder}/{name}"));
        files.find(|file| self.written(&self.path(file, scope)).is_some())
    }

    /// A program that is named by its path may be a script.
    pub fn executable(&mut self, file: &str, run: Run) {
        let path = self.path(file, run.scope);
        let written = self.written(&path);
        let is_local = path.starts_with(&self.site.workspace) || !file.contains("bin/");
        let on_disk = || small_text(&path).filter(|_| is_local);
        let Some(text) = written.clone().or_else(on_disk) else { return };
        self.note_if(text.contains(DOWNLOAD), Effect::RunsDownload);
        let line = text.lines().next().and_then(|line| line.strip_prefix("#!"));
        if line.is_none_or(|line| line.split(['/', ' ']).any(|word| among(word, SHELLS))) {
            // What a compiler made, or `cp` copied, is no script.
            if !text.chars().all(is_mark) {
                let mut scope = run.scope.child();
                scope.set("0", file);
                scope.set_arguments(run.arguments);
                self.script(file, run.arguments, &mut scope);
            }
        } else if written.is_some() {
            self.inline(&text, run);
        }
    }

    fn language(&mut self, run: Run, inline: &str, valued: &str) {
        let is_module = |word: &String| run.name.contains("py") && word.starts_with("-m");
        if let Some(at) = run.arguments.iter().take(3).position(is_module) {
            let mut words = run.arguments.get(at..).unwrap_or_default().to_vec();
            words.first_mut().into_iter().for_each(|first| *first = first.replacen("-m", "", 1));
            words.retain(|word| !word.is_empty());
            return self.start(&words, run.scope);
        }
        let skipped = run.arguments.first().is_some_and(|word| among(word, "run eval"));
        let arguments = run.arguments.get(usize::from(skipped)..).unwrap_or_default();
        let arguments: Vec<_> = arguments
            .iter()
            .map(|it| if it == "-pe" && run.name == "node" { "-p".into() } else { it.clone() })
            .collect();
        let options = Options::leading(&arguments, &format!("{inline} {valued}"));
        let given: Vec<_> = options.values(inline).collect();
        let file = options.operand(0);
        let code = if !given.is_empty() {
            given.join("\n")
        } else if run.arguments.first().is_some_and(|word| word == "eval") {
            file.to_owned()
        } else if file.is_empty() || is_input(file) {
            self.input.clone()
        } else {
            self.note_if(run.name == "deno" && file.contains("://"), Effect::RunsDownload);
            self.written(&self.path(file, run.scope)).unwrap_or_default()
        };
        if among(run.name, "perl ruby") && options.has("i") {
            options.operands.iter().for_each(|file| self.edit(file, &code, run.scope));
        }
        self.note_if(code.contains(DOWNLOAD), Effect::RunsDownload);
        self.note_if(!is_known(&code) && code.trim().chars().all(is_mark), Effect::Unclear);
        self.inline(&code, run);
        self.other_program(run);
    }
}

/// What is redirected to any descriptor counts as the input.
fn is_input(file: &str) -> bool {
    among(file, "- /dev/stdin")
        || file.starts_with("/dev/fd/")
        || file.starts_with("/proc/") && file.contains("/fd/")
}
