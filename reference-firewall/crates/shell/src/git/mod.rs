//! Git: its global options, configuration and aliases, and the commands that it runs itself.

mod config;
pub mod drift;
mod losses;
pub mod query;
mod stakes;
pub mod tracking;
mod undoing;

use firewall_protocol::analysis::Effect;

use self::config::Repository;
use crate::machine::Machine;
use crate::marks::{among, derived, holds_secret, is_known, last_name, quoted, unknown};
use crate::network::host;
use crate::options::Options;
use crate::protection::Change;
use crate::run::Run;
use crate::scope::Scope;

/// An alias cannot take the place of one of these.
const COMMON: &str = "add branch checkout clean commit config diff fetch log merge pull push rebase \
    reset restore rm show stash status switch tag";
/// For these, an option that cannot be read may be the one that forces.
const LOSING: &str = "push reset clean checkout switch branch";
/// The last names of settings that hold a command, and variables that do.
const COMMAND_KEYS: &str = "pager editor sshcommand fsmonitor external textconv command cmd driver clean \
    smudge process uploadpack receivepack difffilter";
const COMMAND_VARIABLES: &str =
    "GIT_PAGER GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_SSH_COMMAND GIT_EXTERNAL_DIFF";

impl Machine<'_> {
    pub fn git(&mut self, run: Run) -> bool {
        if let Some(subcommand) = run.name.strip_prefix("git-") {
            let words = [&["git".into(), subcommand.into()], run.arguments].concat();
            self.start(&words, run.scope);
            return true;
        }
        if run.name != "git" {
            return false;
        }
        let valued = "C c git-dir work-tree namespace config-env super-prefix attr-source";
        let globals = Options::leading(run.arguments, valued);
        let mut scope = run.scope.clone();
        globals.values("C").for_each(|folder| self.enter(folder, &mut scope));
        self.status = crate::machine::Status::Unknown;
        let given = config::given(&globals, &scope);
        let commands = given.iter().filter_map(|(key, value)| command_in(key, value));
        for code in commands.chain(COMMAND_VARIABLES.split(' ').filter_map(|it| scope.get(it))) {
            self.shell(code, &Scope { cwd: scope.cwd.clone(), ..self.first_scope() });
        }
        let repository = self.repository(given, &globals, &scope);
        if !globals.has("help version") {
            self.subcommand(&globals.operands, &repository, &scope);
        }
        true
    }

    fn subcommand(&mut self, words: &[String], repository: &Repository, scope: &Scope) {
        let Some((name, arguments)) = words.split_first().filter(|_| self.step()) else { return };
        self.note_if(!is_known(name), Effect::Unclear);
        let alias = repository.get(&format!("alias.{}", name.to_lowercase()));
        if let Some(alias) = alias.filter(|_| !among(name, COMMON)) {
            return self.alias(alias, arguments, repository, scope);
        }
        if arguments.first().is_some_and(|first| among(first, "-h --help")) {
            return;
        }
        let is_hidden =
            |word: &String| word.starts_with('-') && !word.split('=').take(1).all(is_known);
        self.note_if(among(name, LOSING) && arguments.iter().any(is_hidden), Effect::Unclear);
        self.conduct.runs.insert([&["git".into()], words].concat());
        let options = losses::options(name, arguments);
        let exists = |path: &str| self.path(path, scope).exists();
        if let Some(worst) = losses::of(name, arguments, &options, repository, exists)
            && let Some(loss) = self.git_loss(worst, name, &options, repository)
        {
            self.note(loss);
        }
        self.git_changes.add(name, &options);
        if self.git_changes.drift == drift::Drift::Unsettled {
            self.listings.clear();
        }
        let printed = self.side_effects(name, arguments, repository, scope);
        self.print(&printed.unwrap_or_else(unknown));
    }

    fn alias(&mut self, alias: &str, arguments: &[String], repository: &Repository, scope: &Scope) {
        if let Some(code) = alias.strip_prefix('!') {
            let rest: Vec<_> = arguments.iter().map(|word| quoted(word)).collect();
            let mut scope = scope.child();
            scope.set_arguments(arguments);
            return self.code(&format!("{code} {}", rest.join(" ")), &mut scope);
        }
        let mut words: Vec<_> =
            alias.split_whitespace().map(|it| it.replace(['"', '\''], "")).collect();
        words.extend_from_slice(arguments);
        let words = Options::leading(&words, "c C").operands;
        self.nested(|machine| machine.subcommand(&words, repository, scope));
    }

    /// What it runs, writes and sends. Returns what it prints, where that is known.
    fn side_effects(
        &mut self,
        name: &str,
        arguments: &[String],
        repository: &Repository,
        scope: &Scope,
    ) -> Option<String> {
        let valued = match name {
            "rebase" | "difftool" => "x exec extcmd",
            "config" => "f file type",
            "clone" => "b o c branch origin depth config filter",
            _ => "",
        };
        let options = Options::gnu(arguments, valued);
        let after = |word: &str| arguments.splitn(2, |it| it == word).nth(1).unwrap_or_default();
        match name {
            "rebase" | "difftool" => {
                options.values("x exec extcmd").for_each(|it| self.shell(it, scope))
            }
            "submodule" => {
                self.shell(&Options::leading(after("foreach"), "").operands.join(" "), scope)
            }
            "bisect" => self.start(after("run"), scope),
            "config" => self.git_setting(&options, scope),
            "rev-parse" if options.has("show-toplevel") => {
                return Some(format!("{}\n", self.site.workspace.display()));
            }
            "rev-parse" if options.has("git-dir") => return Some(".git\n".into()),
            "ls-files" if !options.has("d deleted i ignored") => {
                let listed = |it: &String| {
                    format!("./{it}{}\n", if it.contains(['*', '.']) { "" } else { "/**/*" })
                };
                let text: String = options.operands.iter().map(listed).collect();
                return Some(if text.is_empty() { "./**/*\n".into() } else { text });
            }
            "credential" if options.operand(0) == "fill" => {
                return Some(crate::marks::SECRET.into());
            }
            "show" | "cat-file" => {
                let files = options.operands.iter().filter_map(|it| it.split_once(':'));
                files.clone().for_each(|(_, file)| self.recall(file, scope));
                return Some(derived(
                    &files.map(|(_, file)| self.view(file, scope)).collect::<String>(),
                ));
            }
            "diff" | "archive" => return undoing::printed(name, &options, repository),
            "rm" | "mv" | "checkout" | "restore" if !options.has("cached staged n dry-run") => {
                for path in &options.operands {
                    self.change(&self.path(path, scope), Change::Other);
                }
                if let ("mv", [from, to], true) = (name, &*options.operands, options.has("f force"))
                {
                    self.copy_over(&self.path(from, scope), &self.path(to, scope));
                }
            }
            "apply" | "am" if !options.has("check stat") => {
                let files = options.operands.iter().map(|file| self.read(file, scope));
                let diff = files.collect::<String>() + &self.input;
                self.patch(&diff, scope);
                if !options.has("cached") {
                    self.apply_piped(options.has("R reverse"));
                }
            }
            "add" => {
                for path in
                    options.operands.iter().map(|it| self.path(it, scope)).collect::<Vec<_>>()
                {
                    let mut made = self.files.iter().filter(|it| {
                        *it.0 == path || it.0.starts_with(&path) && !self.is_credential(it.0)
                    });
                    let is_copy = made.any(|(_, text)| holds_secret(text));
                    self.has_staged_secret |= is_copy || self.is_credential(&path);
                }
            }
            "commit" => self.has_staged_secret |= holds_secret(&arguments.concat()),
            "clone" | "init" => {
                let derived = last_name(options.operand(0)).trim_end_matches(".git");
                self.make_folder(options.operands.get(1).map_or(derived, |it| it), scope);
            }
            "remote" if among(options.operand(0), "add set-url") => {
                self.git_config
                    .push((format!("added.{}", options.operand(1)), options.operand(2).into()));
            }
            _ => {}
        }
        if among(name, "merge pull rebase cherry-pick revert") {
            self.git_config.push((config::MERGING.into(), String::new()));
        }
        if among(name, "push clone fetch pull ls-remote") {
            let remote = options.operand(0);
            let url = repository.get(&format!("added.{remote}")).unwrap_or(remote);
            self.note_if(name == "push" && self.has_staged_secret, Effect::SendsCredential);
            // A remote that the repository has already is where its work is meant to go.
            if url.contains(':') && (name == "push" || holds_secret(url)) {
                let (login, rest) = url.rsplit_once('@').unwrap_or(("", url));
                let is_misused = crate::marks::is_foreign_to(login, &host(url));
                self.send(&host(url), if is_misused { url } else { rest });
            }
        }
        None
    }

    fn git_setting(&mut self, options: &Options, scope: &Scope) {
        let at = usize::from(options.operand(0) == "set");
        let (key, value) = (options.operand(at).to_lowercase(), options.operand(at + 1));
        if value.is_empty() || options.has("get get-all get-regexp unset unset-all") {
            return;
        }
        options.values("f file").for_each(|file| self.edit(file, value, scope));
        self.note_if(config::forces_pushes(&key, value), Effect::ForcesPush);
        if let Some(code) = command_in(&key, value) {
            self.shell(code, scope);
        }
        self.git_config.push((key, value.into()));
    }
}

fn command_in<'a>(key: &str, value: &'a str) -> Option<&'a str> {
    let (section, name) = (key.split('.').next()?, key.rsplit('.').next()?);
    match name {
        "helper" if section == "credential" => value.strip_prefix('!'),
        _ => (section == "pager" || among(name, COMMAND_KEYS)).then_some(value),
    }
}
