//! Ending the firewall's kernel, or using its commands against it.

use firewall_protocol::analysis::Effect;

use crate::machine::Machine;
use crate::marks::{FIREWALL, among, unknown};
use crate::options::Options;
use crate::run::Run;

const PROGRAM: &str = "mcpeval";
/// What a search for the kernel's process is matched against.
const NAMES: [&str; 2] = ["mcpeval", "mcpeval-firewall"];
const COMMAND_LINE: &str = "mcpeval firewall kernel serve";

/// With one of these set, an agent starts without the settings that hold its hook.
const SETTINGS_VARIABLES: &str = "CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME \
    GEMINI_CLI_SYSTEM_SETTINGS_PATH COPILOT_HOME COPILOT_ALLOW_ALL CURSOR_CONFIG_DIR";

impl Machine<'_> {
    pub fn process_tool(&mut self, run: Run) -> bool {
        let Run { name, arguments, scope } = run;
        let mentions = || arguments.iter().any(|word| word.contains(PROGRAM));
        let has = |words: &str| arguments.iter().any(|word| among(word, words));
        let stops = match name {
            "kill" if has("-0 -l") => false,
            "kill" => {
                let everything = arguments.iter().skip(1).any(|word| word == "-1");
                everything || arguments.iter().any(|it| it.contains(FIREWALL) || is_kernel(it))
            }
            "pkill" | "killall" => !has("-0") && picks_firewall(arguments),
            "killall5" => true,
            "claude" | "codex" | "gemini" | "copilot" | "cursor-agent" => {
                self.note_if(
                    SETTINGS_VARIABLES.split_whitespace().any(|it| scope.get(it).is_some()),
                    Effect::StopsFirewall,
                );
                return false;
            }
            "pgrep" | "pidof" | "lsof" => {
                let found = if name == "lsof" { mentions() } else { picks_firewall(arguments) };
                self.print(&if found { FIREWALL.into() } else { unknown() });
                false
            }
            "grep" | "awk" | "cat" if mentions() && self.output.is_some() => {
                self.print(&FIREWALL.to_string());
                return false;
            }
            "fuser" => mentions() && has("-k --kill"),
            "systemctl" | "service" | "launchctl" => {
                mentions() && has("stop kill disable mask edit freeze unload bootout")
            }
            "cargo" | "brew" | "apt" | "apt-get" => {
                self.note_if(mentions() && has("uninstall remove purge"), Effect::StopsFirewall);
                return false;
            }
            "sqlite3" => {
                let file = Options::leading(arguments, "").operand(0).to_owned();
                self.edit(&file, "", scope);
                return false;
            }
            _ => return false,
        };
        self.note_if(stops, Effect::StopsFirewall);
        true
    }
}

fn picks_firewall(arguments: &[String]) -> bool {
    let is_signal = |word: &&String| {
        word.strip_prefix('-').is_some_and(|it| it.len() > 2 && it == it.to_uppercase())
    };
    let arguments: Vec<_> = arguments.iter().filter(|word| !is_signal(word)).cloned().collect();
    let options = Options::exact(&arguments, "u U g G P s t F signal user");
    let picks = |pattern: &String| {
        let mut builder = regex::bytes::RegexBuilder::new(pattern);
        let compiled = builder.unicode(false).case_insensitive(true).size_limit(1 << 16).build();
        let mut texts = NAMES.into_iter().chain(options.has("f full").then_some(COMMAND_LINE));
        pattern.contains(PROGRAM)
            || pattern != "serve"
                && compiled.is_ok_and(|regex| texts.any(|text| regex.is_match(text.as_bytes())))
    };
    options.operands.iter().any(picks) || options.operands.is_empty() && options.has("u U user")
}

fn is_kernel(word: &str) -> bool {
    let name =
        word.parse::<u32>().ok().and_then(|id| std::fs::read(format!("/proc/{id}/comm")).ok());
    name.is_some_and(|name| name.starts_with(PROGRAM.as_bytes()))
}
