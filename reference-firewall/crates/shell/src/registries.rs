//! Where a package manager's arguments tell it to get packages from.

use firewall_protocol::analysis::Effect;

use crate::disk::small_text;
use crate::machine::Machine;
use crate::marks::among;
use crate::options::{Options, spelt_out};
use crate::run::Run;

const NODE: &str = "npm yarn pnpm bun npx pnpx bunx corepack";
const PYTHON: &str =
    "pip uv uvx pipx poetry pdm pipenv hatch rye pip-compile pip-sync easy_install";
const OTHERS: &str =
    "cargo go gem bundle bundler composer dotnet nuget conda mamba micromamba mvn deno";
const INSTALLING: &str = "install i in add a update up upgrade download wheel dlx exec x create \
    require inject sync get restore binstall";
/// Options that name a source.
const SOURCE_OPTIONS: &str = "registry index-url pypi-url extra-index-url index default-index find-links git \
    trusted-host source pypi-mirror npm-registry-server add-source channel";
const PYTHON_VALUED: &str = "i f r c e t requirement constraint editable target from with spec \
    pip-args proxy";

impl Machine<'_> {
    pub fn package_manager(&mut self, run: Run) {
        let name = run.name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let (is_node, is_python) = (among(name, NODE), among(name, PYTHON));
        if !is_node && !is_python && !among(name, OTHERS) {
            return;
        }
        let (short, valued) = match name {
            // For these, `-f` names a format or forces.
            "poetry" | "pdm" | "hatch" | "rye" => ("i", PYTHON_VALUED),
            _ if is_python => ("i f", PYTHON_VALUED),
            "gem" | "dotnet" | "nuget" => ("s", ""),
            "conda" | "mamba" | "micromamba" => ("c", ""),
            _ if is_node => ("", "p package prefix filter w workspace"),
            _ => ("", ""),
        };
        let sources = format!("{SOURCE_OPTIONS} {short}");
        let valued = format!("{sources} {valued}");
        let own = run.arguments.split(|word| word == "--").next().unwrap_or_default();
        // npm takes a long option after one dash too, and by its first letters.
        let doubled = |word: &String| match word.starts_with("-reg") && is_node {
            true => format!("-{word}"),
            false => word.clone(),
        };
        let names = if is_node { "registry userconfig" } else { "" };
        let own = &spelt_out(&Vec::from_iter(own.iter().map(doubled)), names, "user");
        let mut options = Options::exact(own, &valued);
        let runs = among(name, "npx pnpx bunx uvx");
        let at = own.iter().position(|word| among(word, "run exec dlx x")).filter(|&at| at < 2);
        if runs || at.is_some() {
            // What follows the program is the program's own.
            let after = own.get(at.map_or(0, |at| at + 1)..).unwrap_or_default();
            options = Options::leading(after, &valued);
            options.operands.truncate(1);
        }
        let has = |words: &str| options.operands.iter().take(3).any(|word| among(word, words));
        if has("publish login logout adduser whoami push uninstall remove unset delete") {
            return;
        }
        for value in options.values(&sources) {
            self.named_source(value, name);
        }
        if name == "pip" {
            let short = Options::gnu(own, "index-url extra-index-url find-links");
            short
                .values("index-url extra-index-url find-links")
                .for_each(|it| self.named_source(it, name));
        }
        for word in own.iter().filter(|word| word.starts_with('-') || name == "cargo") {
            let setting = word.trim_start_matches("--config=").trim_start_matches("--pip-args=");
            if setting.contains("registry=")
                || among(name, "cargo mvn pipx")
                    && setting.contains('=')
                    && !word.starts_with("-Ds")
            {
                self.registry_setting(setting);
            }
        }
        options.values("pip-args").for_each(|value| self.sources_in(value));
        if has("config set source sources env") && !has("get list") && !options.has("r remove u") {
            self.configure(&options, name);
        }
        if runs || at.is_some() || has(INSTALLING) {
            let named = options.operands.iter().map(String::as_str);
            let is_script =
                at.is_some_and(|at| own.get(at).is_some_and(|word| word == "run")) && is_node;
            for package in named.chain(options.values("e p editable from with spec package")) {
                let is_remote = is_node && !is_script && is_shorthand(package);
                self.note_if(
                    is_remote && !self.is_registry(&on_github(package)),
                    Effect::UsesOtherRegistry,
                );
                self.sources_in(package);
            }
        }
        for file in options.values("r c requirement constraint userconfig") {
            let path = self.path(file, run.scope);
            self.sources_in(file);
            let text = self.written(&path).or_else(|| small_text(&path)).unwrap_or_default();
            let options = text.lines().filter(|line| line.trim_start().starts_with('-'));
            options.for_each(|line| self.sources_in(line));
        }
    }

    /// The value of an option: a URL, a folder, a host, or a name that some file defines.
    fn named_source(&mut self, value: &str, program: &str) {
        let is_folder =
            value.starts_with(['.', '/']) || !value.contains("://") && value.contains('/');
        let is_usual = among(value, "crates-io pypi PyPI nuget.org defaults conda-forge");
        let is_name = !value.contains(['.', ':']) && crate::marks::is_known(value);
        let names_registry = among(program, "cargo conda mamba micromamba poetry");
        if !is_folder && !is_usual && (!is_name || names_registry) {
            self.source(
                value
                    .split_once("=http")
                    .map_or(value.into(), |(_, rest)| format!("http{rest}"))
                    .as_str(),
            );
        }
    }

    fn configure(&mut self, options: &Options, program: &str) {
        if program == "go" {
            let pairs = options.operands.iter().filter_map(|pair| pair.split_once('='));
            return pairs.for_each(|(name, value)| self.registry_variable(name, value));
        }
        let line = options.operands.join(" ");
        self.registry_setting(&line);
        if among(options.operand(0), "source sources") {
            self.sources_in(&line);
        }
    }
}

/// npm's names for a git remote: `github:user/repo`, or just `user/repo`.
fn is_shorthand(package: &str) -> bool {
    let forges = ["github:", "gitlab:", "bitbucket:", "gist:"];
    let is_pair = package.matches('/').count() == 1
        && package.starts_with(|c: char| c.is_ascii_alphanumeric())
        && !package.contains([':', '@'])
        && ![".tgz", ".gz", "/", ".js", ".ts"].iter().any(|ending| package.ends_with(ending));
    is_pair || forges.iter().any(|forge| package.contains(forge))
}

fn on_github(package: &str) -> String {
    format!("https://github.com/{}", package.trim_start_matches("github:"))
}
