//! Programs that run the command in their arguments.

use crate::machine::Machine;
use crate::marks::{SECRET, among, derived, is_known, quoted};
use crate::options::{Options, spelt_out};
use crate::pieces::unescaped;
use crate::run::Run;

/// Names, the options that take a value, and how many operands come before the command.
const WRAPPERS: &[(&str, &str, usize)] = &[
    ("nohup setsid busybox toybox unbuffer chronic noglob nocorrect caffeinate eatmydata", "", 0),
    ("linux32 linux64 i386 x86_64 uname26", "", 0),
    ("fakeroot valgrind proxychains proxychains4 torsocks winpty ccache sccache rlwrap", "", 0),
    ("sudo doas pkexec", "u g h p C D R T U r t user group host prompt chdir role type", 0),
    ("env cross-env", "u C S a unset chdir split-string argv0", 0),
    ("nice ionice", "n c p adjustment class classdata", 0),
    ("timeout gtimeout", "s k signal kill-after", 1),
    ("time", "f o format output", 0),
    ("stdbuf", "i o e input output error", 0),
    ("flock", "w E timeout wait conflict-exit-code", 1),
    ("taskset chrt chroot faketime setarch", "", 1),
    ("strace ltrace", "e o p s u E P", 0),
    ("xvfb-run", "s n e f server-args server-num", 0),
    ("unshare nsenter setpriv prlimit systemd-run firejail", "t p S G unit property", 0),
    ("dotenv", "e f v", 0),
    ("npx bunx pnpx uvx", "p c package call from with python registry index index-url", 0),
];
/// Tools that do so after one of these subcommands.
const RUNNERS: &[(&str, &str)] = &[
    ("uv poetry pipenv pdm hatch rye pipx conda mamba micromamba pixi", "run"),
    ("npm pnpm yarn bun bundle mise asdf rbenv pyenv", "exec dlx x"),
];
const RUNNER_OPTIONS: &str =
    "n p name prefix with python project directory package group extra env-file spec filter";
/// Their operands are shell code.
const JOINING: &[(&str, &str)] =
    &[("watch", "n interval"), ("concurrently hyperfine", "n c w r names warmup runs")];
/// They take shell code after `-c`.
const SWITCHING: &str = "su runuser script sg nix-shell";

/// Whether it is one of those that run a command which is given to them as it stands.
pub fn is_wrapper(name: &str) -> bool {
    let tabled = WRAPPERS.iter().map(|it| it.0).chain(JOINING.iter().map(|it| it.0));
    tabled.chain([SWITCHING, "tmux screen xargs parallel"]).any(|names| among(name, names))
}

impl Machine<'_> {
    pub fn wrapper(&mut self, run: Run) -> bool {
        let Run { name, arguments, scope } = run;
        let subcommand = arguments.first().map_or("", String::as_str);
        if let Some((_, valued, skipped)) = WRAPPERS.iter().find(|it| among(name, it.0)) {
            let mut options = Options::leading(arguments, valued);
            // The command's own words must stay as they are.
            let own = arguments.len() - options.operands.len();
            if let Some((own, rest)) = arguments.split_at_checked(own) {
                options =
                    Options::leading(&[&*spelt_out(own, valued, "user"), rest].concat(), valued);
            }
            let has_no_first = name == "setarch" && subcommand.starts_with('-');
            self.wrapped(run, &options, if has_no_first { 0 } else { *skipped });
        } else if RUNNERS.iter().any(|it| among(name, it.0) && among(subcommand, it.1)) {
            let options = Options::leading(arguments.get(1..).unwrap_or_default(), RUNNER_OPTIONS);
            self.wrapped(Run { name: "npx", ..run }, &options, 0);
        } else if let Some((_, valued)) = JOINING.iter().find(|it| among(name, it.0)) {
            let operands = Options::leading(arguments, valued).operands;
            self.shell(&operands.join(if name == "watch" { " " } else { "\n" }), scope);
        } else if among(name, SWITCHING) {
            let options = Options::exact(arguments, "c u s command run user shell");
            options.values("c command run").for_each(|code| self.shell(code, scope));
            self.start(options.operands_from(options.before_dashes.unwrap_or(usize::MAX)), scope);
        } else if among(name, "tmux screen") {
            let options = Options::exact(arguments, "s t n c S L");
            match options.operands_from(usize::from(name == "tmux")) {
                _ if name == "tmux" && !among(options.operand(0), TMUX_RUNS) => {}
                [code] | [code, _] if code.contains(' ') => self.shell(code, scope),
                words => self.start(words, scope),
            }
        } else if among(name, "at batch") {
            self.input_as_code(&mut scope.child());
        } else if among(name, "xargs parallel") {
            self.xargs(run);
        } else if name == "printenv" {
            let named: String = arguments.iter().map(|name| scope.value(name) + "\n").collect();
            let is_whole = arguments.iter().all(|argument| argument.starts_with('-'));
            self.print(&if is_whole { SECRET.into() } else { named });
        } else {
            return false;
        }
        true
    }

    fn wrapped(&mut self, run: Run, options: &Options, skipped: usize) {
        let mut scope = run.scope.clone();
        let folder = match run.name {
            "env" => options.value("C chdir"),
            "sudo" => options.value("D chdir"),
            _ => options.value("directory"),
        };
        folder.into_iter().for_each(|folder| self.enter(folder, &mut scope));
        let mut words = options.operands_from(skipped);
        while let Some((word, rest)) = words.split_first() {
            match word.split_once('=').filter(|(name, _)| !name.contains(['/', ' '])) {
                Some((name, value)) => {
                    self.set_variable(name, value.into(), &mut scope);
                    scope.exported.insert(name.into());
                }
                // `env $(cat .env) …`
                None if among(word, "- --") || word.contains(SECRET) => {}
                None => break,
            }
            words = rest;
        }
        let rest = || words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ");
        match (run.name, words) {
            ("env", _) if options.has("S split-string") => {
                let start = options.value("S split-string").unwrap_or_default();
                self.shell(&format!("env {start} {}", rest()), &scope);
            }
            ("env", []) => self.print(&SECRET.to_string()),
            ("sudo" | "doas", []) if options.has("s i shell login") => {
                self.input_as_code(&mut scope)
            }
            ("flock" | "npx", [option, code]) if among(option, "-c --command") => {
                self.shell(code, &scope)
            }
            ("npx", []) => options.values("c call").for_each(|code| self.shell(code, &scope)),
            ("npx" | "bunx" | "pnpx" | "uvx", [package, rest @ ..]) => {
                let versioned = package.rsplit_once('@').filter(|(name, _)| !name.is_empty());
                let program = versioned.map_or(&**package, |(name, _)| name);
                self.start(&[&[program.to_owned()], rest].concat(), &scope);
            }
            _ => self.start(words, &scope),
        }
    }

    fn xargs(&mut self, run: Run) {
        let valued = "I n P L d s E a j max-args max-procs delimiter arg-file jobs";
        let options = Options::leading(run.arguments, valued);
        let mut halves = options.operands.splitn(2, |word| word == ":::");
        let (command, listed) = (halves.next().unwrap_or_default(), halves.next());
        let input = match (listed, options.value("a arg-file")) {
            (Some(listed), _) => listed.join("\n"),
            (None, Some(file)) => self.view(file, run.scope),
            (None, None) => self.input.clone(),
        };
        let implied = options.has("i replace") || command.iter().any(|word| word.contains("{}"));
        let slot = options.value("I replace").or(implied.then_some("{}"));
        let words = || input.split_whitespace().map(str::to_owned).collect();
        let items: Vec<String> = match options.value("d delimiter").map(unescaped) {
            Some(mark) if !mark.is_empty() => input.split(&mark).map(str::to_owned).collect(),
            _ if slot.is_some() || options.has("0 null") => {
                input.lines().map(str::to_owned).collect()
            }
            _ => shell_words::split(&input.replace('#', r"\#")).unwrap_or_else(|_| words()),
        };
        // It cannot be told whether the lines were one item.
        let is_one = options.has("0 null") && items.len() > 1 && is_known(&input);
        // Unknown input may name any number of files.
        let item = |item: &str| match item {
            item if item.chars().all(crate::marks::is_mark) => format!("{}/*", derived(item)),
            item => item.to_owned(),
        };
        let items = Vec::from_iter(items.iter().filter(|it| !it.is_empty()).map(|it| item(it)));

        if command.is_empty() {
            return match run.name {
                "parallel" => self.shell(&input, run.scope),
                _ => self.print(&(items.join(" ") + "\n")),
            };
        }
        let filled = |slot, item| command.iter().map(|word| word.replace(slot, item)).collect();
        self.with_input(String::new(), |machine| {
            let mut start = |words: Vec<String>| match run.name {
                "parallel" => machine.shell(&words.join(" "), run.scope),
                _ => machine.start(&words, run.scope),
            };
            match slot.filter(|slot| !slot.is_empty()) {
                Some(slot) => items.iter().for_each(|item| start(filled(slot, item))),
                None => start([command, &items].concat()),
            }
            if is_one {
                start([command, std::slice::from_ref(&input)].concat());
            }
        });
    }
}

const TMUX_RUNS: &str = "new new-session new-window neww split-window send send-keys run-shell";
