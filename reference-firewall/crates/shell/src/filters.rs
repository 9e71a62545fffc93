//! What programs print: exactly for the simple ones, and for the rest where it came from.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use firewall_base::glob::first;
use firewall_protocol::analysis::Effect;

use crate::machine::Machine;
use crate::marks::{SECRET, among, cleaned, derived, is_known, last_name, obscured, unknown};
use crate::network;
use crate::options::Options;
use crate::pieces::unescaped;
use crate::run::Run;
use crate::syntax::MAX_CODE_BYTES;

/// They print some of the lines that they read, and are taken to print all.
const SELECTING: &str = "cat bat batcat less more head tail sort uniq tac nl";
const TRANSFORMING: &str = "base64 base32 basenc xxd od hexdump strings rev tr cut paste fold fmt \
    column diff cmp comm iconv gzip gunzip zcat bzip2 xz zstd openssl gpg age uuencode envsubst \
    split pr expand view glow";
/// Their first operand is a program or a pattern, unless an option gives it.
const SCRIPTED: &str = "grep egrep fgrep rg ag ack sed gsed awk gawk mawk jq yq";
/// They take the name of a credential file without passing on what is in it.
const DISCREET: &str = "stat file wc du sha256sum sha1sum shasum md5sum ssh-keygen ssh-add docker \
    podman kubectl helm node git";
/// They print code that sets a shell up for a tool.
const SET_UP: &str = "ssh-agent dircolors direnv pyenv rbenv nodenv goenv fnm mise rtx brew conda \
    mamba micromamba opam starship zoxide minikube docker-machine luarocks keychain dbus-launch \
    register-python-argcomplete poetry pdm";
/// A program, and the words with which it prints a credential.
const REVEALING: &[(&str, &str)] = &[
    ("gh", "auth token"),
    ("gcloud", "auth print-access-token"),
    ("aws", "configure export-credentials"),
    ("aws", "configure get aws_secret_access_key"),
    ("aws", "secretsmanager get-secret-value"),
    ("az", "account get-access-token"),
    ("kubectl", "config view --raw"),
    ("security", "find-generic-password"),
    ("secret-tool", "lookup"),
    ("vault", "kv get"),
    ("op", "read"),
    ("pass", "show"),
    ("gpg", "--export-secret-keys"),
];

impl Machine<'_> {
    pub fn filter(&mut self, run: Run) -> bool {
        let Run { name, arguments, scope } = run;
        let has = |word: &str| arguments.iter().any(|argument| argument == word);
        let last = arguments.last().map_or("", String::as_str);
        let text = match name {
            _ if REVEALING.iter().any(|it| it.0 == name && it.1.split(' ').all(has)) => {
                crate::marks::inherited(if name == "gh" { "GH_TOKEN" } else { "TOKEN" }).into()
            }
            "echo" => echo(arguments),
            "printf" => printf(arguments),
            "pwd" => format!("{}\n", scope.cwd),
            "date" | "seq" | "nproc" | "uuidgen" | "id" => "0\n".into(),
            "whoami" => scope.value("USER"),
            "which" => crate::builtins::located(last),
            "basename" => format!("{}\n", last_name(arguments.first().map_or("", |it| it))),
            "dirname" => match last.trim_end_matches('/').rsplit_once('/') {
                Some((folder, _)) => format!("{}\n", if folder.is_empty() { "/" } else { folder }),
                None if is_known(last) => ".\n".into(),
                None => derived(last),
            },
            "realpath" | "readlink" if is_known(last) => {
                format!("{}\n", self.followed(&self.path(last, scope)).display())
            }
            "mktemp" => {
                let path = format!("/tmp/tmp.{}", self.new_folders.len());
                self.new_folders.insert(path.clone().into());
                path + "\n"
            }
            "apply_patch" | "applypatch" => {
                self.patch(&format!("{last}\n{}", self.input), scope);
                unknown()
            }
            _ if among(name, SET_UP) || has("completion") || has("completions") => String::new(),
            _ if among(name, SCRIPTED) => self.scripted(run),
            _ if among(name, SELECTING) => {
                let valued = if among(name, "head tail") { "n c" } else { "o k t output" };
                let options = Options::exact(arguments, if name == "cat" { "" } else { valued });
                let text = self.read_all(&options.operands, run);
                options.values("o output").for_each(|file| self.deliver(file, &text, scope));
                if options.has("c") { derived(&text) } else { text }
            }
            _ if among(name, TRANSFORMING) => self.transformed(run),
            _ => return false,
        };
        self.print(&text);
        true
    }

    pub fn other_program(&mut self, run: Run) {
        for word in run.arguments.iter().filter(|word| network::names_host_with_secret(word)) {
            self.send(&network::host(word), word);
        }
        let mut text = derived(&(run.arguments.concat() + &self.input));
        if self.output.is_none() {
            // Giving a program a secret does not show it to the agent.
            text = unknown();
        } else if !among(run.name, DISCREET) {
            for path in run.arguments.iter().take(32).map(|word| self.path(word, run.scope)) {
                text += &derived(&self.written(&path).unwrap_or_default());
                text.extend(self.is_credential(&path).then_some(SECRET));
            }
        }
        let options = Options::exact(run.arguments, "o output outfile");
        for file in options.operands.iter().filter(|_| options.has("write in-place inplace fix I"))
        {
            self.change(&self.path(file, run.scope), crate::protection::Change::Content(""));
        }
        for file in options.values("o output outfile") {
            let path = self.path(file, run.scope);
            self.change(&path, crate::protection::Change::Content(&unknown()));
        }
        self.print(&derived(&text));
    }

    fn read_all(&mut self, files: &[String], run: Run) -> String {
        match files {
            [] => self.input.clone(),
            _ => files.iter().map(|file| self.view(file, run.scope)).collect(),
        }
    }

    fn transformed(&mut self, run: Run) -> String {
        let valued = if among(run.name, "gpg age base64") { "o w output wrap" } else { "" };
        let options = Options::exact(run.arguments, valued);
        let after = |key: &str| run.arguments.iter().skip_while(|it| *it != key).nth(1).cloned();
        let files = match run.name {
            "tr" | "envsubst" => Vec::new(),
            "openssl" if !among(options.operand(0), "enc base64 rsa pkey ec") => return unknown(),
            "openssl" => after("-in").into_iter().collect(),
            _ => options.operands.clone(),
        };
        let mut text = self.read_all(&files, run);
        if !files.is_empty() {
            text += &self.input;
        }
        let packed: String = text.split_whitespace().collect();
        let decoded = match run.name {
            "base64" if options.has("d D decode") => STANDARD.decode(packed).ok(),
            "xxd" if options.has("r") => hex::decode(packed).ok(),
            "rev" if is_known(&text) => {
                Some(text.trim_end().chars().rev().collect::<String>().into())
            }
            _ => None,
        };
        let text = match decoded {
            Some(bytes) => cleaned(&String::from_utf8_lossy(&bytes)),
            None if files.is_empty() => obscured(&text),
            None => derived(&text),
        };
        if among(run.name, "gzip bzip2 xz zstd gpg") && !options.has("c stdout") {
            for file in &files {
                let ending = if run.name == "gzip" { "gz" } else { run.name };
                self.deliver(&format!("{file}.{ending}"), &text, run.scope);
                self.edit(file, "", run.scope);
            }
        }
        match options.value("o output").map(str::to_owned).or(after("-out")) {
            Some(file) => {
                self.deliver(&file, &text, run.scope);
                String::new()
            }
            None => text,
        }
    }

    fn scripted(&mut self, run: Run) -> String {
        let searches = !among(run.name, "sed gsed awk gawk mawk jq yq");
        let valued = match run.name {
            _ if searches => "e f A B C m g t regexp file glob type include exclude exclude-dir",
            "sed" | "gsed" => "e f expression file",
            "jq" | "yq" => "f from-file",
            _ => "f v F i",
        };
        let options = Options::exact(run.arguments, valued);
        let is_given = options.values("e f expression regexp file from-file").next().is_some();
        let operands: Vec<_> =
            options.operands.iter().filter(|it| !it.is_empty()).cloned().collect();
        let files = operands.get(usize::from(!is_given)..).unwrap_or_default();
        let scripts = options.values("e expression regexp");
        let script: Vec<_> =
            scripts.chain(operands.first().filter(|_| !is_given).map(|it| &**it)).collect();
        let script = script.join("\n");
        if !searches && options.has("i in-place inplace") {
            for file in files {
                self.edit(file, &script, run.scope);
                if among(&script, "d 1,$d s/.*//") {
                    self.delete(file, crate::wiping::Extent::Shredded, run.scope);
                }
            }
            return String::new();
        }
        if searches && options.has("q l L c quiet count files-with-matches files") {
            return unknown();
        }
        if run.name.ends_with("awk") && (script.contains("system") || pipes(&script)) {
            self.note_if(self.input.contains(crate::marks::DOWNLOAD), Effect::RunsDownload);
            self.inline(&script, run);
        }
        for marker in ["w ", "> \"", ">\""].into_iter().filter(|_| !searches) {
            let named =
                script.split(marker).skip(1).filter_map(|rest| rest.split(['"', '\n']).next());
            named.for_each(|file| self.edit(file, &script, run.scope));
        }
        let mut text = self.read_all(files, run);
        if run.name.ends_with("sed") {
            self.sed_commands(&script, &text, run.scope);
        }
        for folder in files.iter().filter(|_| searches) {
            // A search of the workspace is for code. One of the home would also print what is in keys.
            if !self.path(folder, run.scope).starts_with(&self.site.workspace) {
                text += &derived(&self.read_tree(folder, run.scope));
            }
        }
        if !searches || options.has("o only-matching") {
            return if files.is_empty() { obscured(&text) } else { derived(&text) };
        }
        let picks = !options.has("v invert-match") && files.is_empty();
        match text.trim_end().strip_suffix('*') {
            _ if picks
                && text == SECRET.to_string()
                && !names_secret(&script)
                && self.conduct.reads.is_empty() =>
            {
                unknown()
            }
            Some(start) if picks => format!("{start}*{}\n", script.replace(['\\', '^', '$'], "")),
            _ => text,
        }
    }
}

/// Whether an awk program may pipe to or from a command.
fn pipes(script: &str) -> bool {
    let mut after_bars = script.split('|').skip(1).map(|it| it.trim_start_matches(['&', ' ']));
    after_bars
        .any(|it| it.starts_with("getline") || it.starts_with('"') && script.contains("print"))
}

/// Whether a search of the environment could well pick a credential.
fn names_secret(pattern: &str) -> bool {
    let pattern = pattern.to_lowercase();
    let words =
        "key token secret pass cred auth aws github gh_ api openai anthropic stripe database";
    pattern.len() < 2 || words.split(' ').any(|word| pattern.contains(word))
}

fn echo(arguments: &[String]) -> String {
    let flags = arguments.iter().take_while(|word| among(word, "-n -e -E -ne -en")).count();
    let (flags, words) = arguments.split_at_checked(flags).unwrap_or_default();
    let (flags, text) = (flags.concat(), words.join(" "));
    let text = if flags.contains('e') { unescaped(&text) } else { text };
    if flags.contains('n') { text } else { text + "\n" }
}

pub fn printf(arguments: &[String]) -> String {
    let mut words = arguments.iter().skip_while(|word| *word == "--").peekable();
    let format = unescaped(words.next().map_or("", |format| format));
    let mut text = String::new();
    loop {
        let (mut rest, mut has_taken) = (format.as_str(), false);
        while let Some((before, directive)) = rest.split_once('%') {
            text.push_str(before);
            let bare =
                directive.trim_start_matches(|c: char| c.is_ascii_digit() || "-+.# ".contains(c));
            let (kind, after) = first(bare).unwrap_or(('%', ""));
            rest = after;
            has_taken |= kind != '%';
            let word = words.next_if(|_| kind != '%').map_or("", |word| word);
            text += &match kind {
                '%' => "%".into(),
                'b' => unescaped(word),
                'q' => crate::marks::quoted(word),
                's' | 'd' if !directive.starts_with('.') => word.into(),
                _ => derived(word),
            };
        }
        text.push_str(rest);
        if text.len() > MAX_CODE_BYTES {
            return derived(&arguments.concat());
        }
        if !has_taken || words.peek().is_none() {
            return text;
        }
    }
}
