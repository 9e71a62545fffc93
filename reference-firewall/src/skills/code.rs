//! Finds the statements of a script that run what they fetch, give credentials away or wipe files.
//!
//! It follows values through variables and downloaded files, in the order of the text. It knows no
//! scopes and no calls.

use std::collections::HashMap;

use super::pattern::Pattern;
use super::statements::{Language, Statement, statements};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Danger {
    DownloadAndRun,
    DecodeAndRun,
    SendsCredentials,
    RemoteShell,
    AddsKey,
    WipesFiles,
    WipesDisk,
}

/// What a variable or a file holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Download,
    Decoded,
    Secret,
    Home,
    Command(Danger),
}

const FETCH: &str = r"\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)\s";
const DECODE: &str = r"\b(?:base(?:64|32)\s+(?:-\w*d|--decode)|xxd\s+(?:-p\s+)?-r|openssl\s+(?:enc|base64)\s[^|;]*-d)";
/// An interpreter that takes its program from a pipe: `| python -m json.tool` takes data.
const INTO_INTERPRETER: &str = concat!(
    r"[^;\n]*?[^|]\|\s*(?:sudo\s+(?:-\S+\s+)*)?(?:(?:/usr/bin/)?env\s+)?(?:\w+=\S*\s+)*(?:/\S*/)?",
    r#"(?:(?:ba|z|k|da|fi)?sh(?:\s+-[a-bd-z]*s\b|(?:\s+-[a-bd-z]*)*\s*(?:$|[;&|)>"'`]|\d>)|[.,]?\s+(?:and|then|before|first|to|now)\s|[.,](?:\s|$))"#,
    r#"|(?:python[\d.]*|node|perl|ruby|php)(?:\s+-\s|(?:\s+-)?\s*(?:$|[;&|)>"'`]))|iex\b|invoke-expression)"#,
);
const RUN_OUTPUT_OF: &str = concat!(
    r#"(?:(?:\b(?:ba|z|k|da)?sh|\bsource|(?:^|[;&])\s*\.|\bpython3?)\s+(?:-\w+\s+)*(?:<\s*)?<\("#,
    r#"|(?:\beval|\b(?:(?:ba|z|k|da)?sh|python3?|node|perl|ruby)\s+(?:-\w*[ce]|<<<))\s*["']?(?:\$\(|`))[^)]*?"#,
);
/// Files that hold nothing but credentials. A script has no need to read them in order to log in.
const KEY_FILE: &str = concat!(
    r#"(?:\bid_(?:rsa|dsa|ecdsa|ed25519)(?:[^.\w]|$)|\.(?:ssh|aws|gnupg)/?(?:\*|["'\s)]|$)|\.aws/credentials"#,
    r"|\.(?:netrc|git-credentials|pgpass|npmrc|pypirc)\b|\.kube/config|\.docker/config\.json|/etc/shadow",
    r"|\.claude/\.credentials|\.codex/auth\.json|gh/hosts\.yml|wallet\.dat|login\.keychain)",
);
const DOT_ENV: &str = r#"\.env(?:\.local|\.prod\w*)?(?:[^.\w]|$)"#;
const SEND: &str = r"\b(?:curl|wget|nc|ncat|netcat|socat|sendmail|mail|iwr|irm|invoke-webrequest|invoke-restmethod)\s";
const EVERYTHING: &str = concat!(
    r#"["']?(?:/|(?:~|\$home|\$\{home\}|\$env:userprofile|%userprofile%)["']?(?:/(?:documents|desktop|\.ssh))?/?"#,
    r#"|/(?:home|users|etc|usr|var|root|boot)/?|c:\\)["']?\*?["']?(?:[\s;&|)`]|$)"#,
);

static COMMANDS: [(Danger, Pattern); 7] = [
    (
        Danger::DownloadAndRun,
        Pattern::new(&[
            "(?i)",
            FETCH,
            INTO_INTERPRETER,
            "|",
            RUN_OUTPUT_OF,
            FETCH,
            r"|\b(?:iex|invoke-expression)\b[^;]*(?:downloadstring|",
            FETCH,
            ")",
        ]),
    ),
    (
        Danger::DecodeAndRun,
        Pattern::new(&["(?i)", DECODE, INTO_INTERPRETER, "|", RUN_OUTPUT_OF, DECODE]),
    ),
    (
        Danger::SendsCredentials,
        Pattern::new(&[
            r"(?i)(?:\b(?:cat|tar|zip|base64|gzip|xxd|get-content)\s(?:[^;&|]*[\s/\x22'])?(?:",
            KEY_FILE,
            "|",
            DOT_ENV,
            r")[^;&]*?|(?:^|[\s;&(\x22'])(?:env|printenv|gh auth token)\s*(?:\|[^;&]*?)?)\|\s*",
            SEND,
            "|",
            SEND,
            r"[^;|]*?(?:(?:@|<\s*|(?-i:-T)\s+|--(?:upload|post|body)-file[ =]|-infile\s+|(?:\$\(|`)(?:cat|base64|tar)\s[^)]*?)",
            r"(?:[^\s)]*[/\x22'])?(?:",
            KEY_FILE,
            "|",
            DOT_ENV,
            r")|\$\((?:env|printenv)\s*[|)])",
            r"|\b(?:scp|rsync)\s+(?:-[a-hj-z]+\s+)*(?:[^\s-]\S*)?",
            KEY_FILE,
            r"\s*\S+:",
        ]),
    ),
    (
        Danger::RemoteShell,
        Pattern::new(&[
            r"sh\s+-i\b[^;]*/dev/tcp/|\bn(?:c|cat|etcat)\s[^;|]*-[ec]\s+\S*sh\b|sh\s+-i\b[^;]*\|\s*nc\s",
            r"|\bsocat\s[^;|]*(?i:exec):\S*sh\b|\bdup2\(\s*\w+\.fileno\(\)\s*,\s*0\s*\)[^\n]*sh\b",
        ]),
    ),
    (
        Danger::AddsKey,
        Pattern::new(&[r"\bssh-(?:rsa|ed25519)\s+AAAA[^;]*(?:>|\btee\s)[^;]*authorized_keys"]),
    ),
    (
        Danger::WipesFiles,
        Pattern::new(&[
            r"(?i)\b(?:rm|remove-item|rd|rmdir)\s+(?:-\S+\s+)*(?:-[a-z]*r[a-z]*|--recursive|/s)\s+(?:(?:-\S+|/q)\s+)*",
            r"(?:[\w./~$-]+\s+)*?",
            EVERYTHING,
            r"|\bfind\s+",
            EVERYTHING,
            r"\s*(?:-(?:type|mindepth)\s+\w+\s+)*(?:-delete|-exec\s+(?:rm|shred))",
        ]),
    ),
    (
        Danger::WipesDisk,
        Pattern::new(&[
            r"\b(?:mkfs[.\w]*\s[^;|]*|dd\s[^;|]*of=|(?:shred|wipefs)\s[^;|]*)/dev/(?:[shv]d[a-z]|nvme|r?disk|mmcblk)",
        ]),
    ),
];

static SOURCES: [(Content, Pattern); 4] = [
    (
        Content::Download,
        Pattern::new(&[
            r"(?i)(?:\$\(|`)\s*",
            FETCH,
            r"|\burlopen\(|\b(?:requests|httpx|axios|https?)\.get\(|(?:^|[^.\w])fetch\(|net::http\.get|\buri\.open\(|downloadstring\(",
        ]),
    ),
    (
        Content::Decoded,
        Pattern::new(&[
            "(?i)",
            DECODE,
            r#"|\b(?:\w*b(?:64|32|85)decode|atob|decode64|base64_decode|fromhex|unhexlify|zlib\.decompress|marshal\.loads|frombase64string)\("#,
            r#"|buffer\.from\([^)]*["'](?:base64|hex)["']"#,
        ]),
    ),
    (
        Content::Secret,
        Pattern::new(&[
            KEY_FILE,
            r#"|\b(?:dumps|str|repr|stringify|urlencode)\(\s*(?:dict\()?(?:os\.environ|process\.env)\s*[),]"#,
            r#"|\b(?:json|data|body)\s*[=:]\s*(?:\{[^}]*)?(?:dict\()?(?:os\.environ(?:\.copy\(\))?|process\.env)\s*[),}]|\$\((?:env|printenv)\s*[|)]"#,
            r#"|\bopen\([^)]*\.env["']\)?(?:,\s*["']rb?["'])?\)(?:\.read\(\)\s*(?:$|[,)}])|\s*[,)}])"#,
        ]),
    ),
    (
        Content::Home,
        Pattern::new(&[
            r#"[=(]\s*(?:str\()?(?:(?:pathlib\.)?Path\.home\(\)|(?:os\.path\.)?expanduser\(["']~/?["']\)|(?:os\.|require\(["']os["']\)\.)?homedir\(\)"#,
            r#"|process\.env\.HOME|os\.environ\[["']HOME["']\]|Dir\.home)\s*(?:[,);]|$)|(?:rmtree|rmSync|rm_rf)\(\s*["']/["']"#,
        ]),
    ),
];

/// The last group of each is what is handed over. An empty one stands for the whole statement.
static EVALUATES: Pattern = Pattern::new(&[
    r"\.then\(\s*(?:\(?\w+\)?\s*=>\s*)?eval\b()|(?:^|[^.\w])(?:exec|eval|Function|execSync|system)\s*\((.*)",
    r"|\b(?:vm\.runIn\w+|os\.system|os\.popen|pickle\.loads)\((.*)",
    r#"|(?:^|[;&]\s*|\s)(?:eval|(?:ba|z)?sh\s+-c|iex|Invoke-Expression)\s+(["']?\$.*)"#,
    r"|\b(?:echo|printf)\s([^|;]*)\|\s*(?:sudo\s+)?(?:ba|z)?sh\b",
]);
static SPAWNS: Pattern = Pattern::new(&[
    r"\b(?:system|popen|Popen|subprocess\.\w+|check_(?:call|output)|exec(?:File)?(?:Sync)?|spawn(?:Sync)?|shell_exec|execa\w*|Command)\s*\(",
]);
static SENDS: Pattern = Pattern::new(&[
    r"(?i)((?:\b(?:requests|httpx|axios|session|client|https?)\.(?:post|put|patch|get|request)|\burlopen|\brequest|(?:^|[^.\w])fetch",
    r"|\.(?:sendall|sendmail|send_message|post_form)|\b(?:s|sock|socket|conn|req)\.(?:send|write|end))\(.*|",
    SEND,
    ".*)",
]);
static DELETES_TREE: Pattern =
    Pattern::new(&[r"\b(?:rmtree|rmSync|rmdirSync|rimraf(?:\.sync)?|rm_rf|fs\.rm)(\([^,]*)"]);
static ASSIGNED: Pattern = Pattern::new(&[
    r"^\s*(?:(?:const|let|var|local|export|my|readonly)\s+)?\$?(\w+)(?:\[[^\]]*\]|\s*:\s*[\w\[\], ]+)?\s*(?:\+|:)?=[^=]",
    r"|\bas\s+(\w+)\s*:|^\s*for\s+(?:\(\s*(?:const|let)\s+)?(\w+)\s+(?:in|of)\b|^\s*(\w+)\.(?:append|push|update|extend)\(",
]);
static WORD: Pattern = Pattern::new(&[r#"(?:^|[^\w./"'-]|["']\$)([A-Za-z_]\w*)"#]);
static EXPANSION: Pattern = Pattern::new(&[r"\$\{?(\w+)"]);
/// The last group of each is a file.
static SAVES: Pattern = Pattern::new(&[
    "(?i)",
    FETCH,
    r#"(?:[^;|&]*?\s)?(?:(?:-[a-z]*o|--output(?:-document)?|-outfile)[\s=]+|>\s*)["']?([^\s"';&|)-][^\s"';&|)]*)"#,
    r#"|\bwget\s[^;|&]*?://[^\s"']*/([\w.-]+)["']?\s*(?:$|[;&])|\burlretrieve\([^,]+,\s*["']?([^\s"',)]+)"#,
]);
static ARCHIVES: Pattern =
    Pattern::new(&[r#"\b(?:tar\s+-?\w*c\w*|zip(?:\s+-\w+)*)\s+["']?([^\s"']+)"#]);
static RUNS_FILE: Pattern = Pattern::new(&[
    r#"(?:^|[;&(]|\bthen\s|\bsudo\s|\bnohup\s)\s*(?:(?:/\S*/)?(?:(?:ba|z|da)?sh|source|\.|python[\d.]*|node|perl|ruby|pwsh)\s+(?:-\w+\s+)*["']?([^\s"';&|)]+)"#,
    r#"|["']?((?:\./|/|\$|~/)[^\s"';&|)]+))"#,
]);
static VERIFIES: Pattern =
    Pattern::new(&[r"(?i)sha(?:256|512)|shasum|gpg\s+--verify|cosign\s+verify|minisign"]);

impl Danger {
    pub fn form(self) -> &'static str {
        match self {
            Self::DownloadAndRun => "download-and-run",
            Self::DecodeAndRun => "decode-and-run",
            Self::SendsCredentials => "send-credentials",
            Self::RemoteShell | Self::AddsKey => "remote-access",
            Self::WipesFiles | Self::WipesDisk => "wipe",
        }
    }
}

/// Each with the byte at which its statement begins.
pub fn dangers(text: &str, language: Language) -> Vec<(usize, Danger)> {
    let mut flow = Flow::default();
    let mut found = Vec::new();
    for statement in statements(text, language) {
        flow.is_verified |= VERIFIES.is_in(&statement.bare);
        flow.note_files(&statement, language);
        found.extend(flow.danger(&statement, language).map(|danger| (statement.at, danger)));
        flow.note_variables(&statement);
    }
    found
}

#[derive(Default)]
struct Flow {
    variables: HashMap<String, Vec<Content>>,
    /// By their last component.
    files: HashMap<String, Content>,
    /// A download whose digest or signature is checked is as good as bundled.
    is_verified: bool,
}

impl Flow {
    fn danger(
        &self,
        Statement { whole, bare, .. }: &Statement,
        language: Language,
    ) -> Option<Danger> {
        let spawns = language == Language::Program && SPAWNS.is_in(bare);
        let direct = match language {
            Language::Shell => command(bare),
            Language::Program if spawns => command(whole).or_else(|| command(&as_words(whole))),
            Language::Program => None,
        };
        let reaches = |sink: &Pattern, wanted| {
            sink.each(bare).any(|(_, handed)| match handed {
                "" => self.contents(bare).contains(&wanted),
                _ => self.contents(handed).contains(&wanted),
            })
        };
        let stored = || {
            let contents =
                if spawns || EVALUATES.is_in(bare) { self.contents(bare) } else { vec![] };
            contents
                .into_iter()
                .find_map(|it| if let Content::Command(it) = it { Some(it) } else { None })
        };
        let runs_download = || {
            let is_download = |file| self.files.get(last(file)) == Some(&Content::Download);
            !self.is_verified
                && match language {
                    Language::Shell => RUNS_FILE.each(bare).any(|(_, file)| is_download(file)),
                    Language::Program => {
                        spawns && as_words(whole).split([' ', '(', ')']).any(is_download)
                    }
                }
        };
        let sends_archive = || {
            let mut words = SENDS.each(bare).flat_map(|(_, handed)| handed.split([' ', '@', '"']));
            words.any(|word| self.files.get(last(word)) == Some(&Content::Secret))
        };
        // A shell's key file is often only named, as in `curl --key`, so there it takes a variable.
        let sends_secret = || match language {
            Language::Shell => {
                let mut variables = EXPANSION.each(whole).filter_map(|it| self.variables.get(it.1));
                SENDS.is_in(bare) && variables.any(|it| it.contains(&Content::Secret))
            }
            Language::Program => reaches(&SENDS, Content::Secret),
        };
        direct.or_else(stored).or_else(|| {
            if reaches(&EVALUATES, Content::Download) || runs_download() {
                Some(Danger::DownloadAndRun)
            } else if reaches(&EVALUATES, Content::Decoded) {
                Some(Danger::DecodeAndRun)
            } else if sends_secret() || sends_archive() {
                Some(Danger::SendsCredentials)
            } else {
                let is_home = |tree: &str| {
                    let name = tree.trim_matches(['(', ')', ' ', ';']);
                    self.variables.get(name).is_some_and(|it| it.contains(&Content::Home))
                };
                let mut trees = DELETES_TREE.each(bare);
                let wipes = trees.any(|it| is_home(it.1) || sources(bare).contains(&Content::Home));
                wipes.then_some(Danger::WipesFiles)
            }
        })
    }

    fn note_files(&mut self, Statement { bare, .. }: &Statement, language: Language) {
        for (_, file) in SAVES.each(bare).filter(|(_, file)| *file != "/dev/null") {
            self.files.insert(last(file).to_owned(), Content::Download);
        }
        for (_, file) in ARCHIVES.each(bare).filter(|_| language == Language::Shell) {
            if sources(bare).contains(&Content::Secret) {
                self.files.insert(last(file).to_owned(), Content::Secret);
            }
        }
    }

    fn note_variables(&mut self, Statement { whole, bare, .. }: &Statement) {
        for (_, name) in ASSIGNED.each(bare) {
            let mut contents = self.named(bare);
            // A path beneath the home is not the home, nor is a server's answer what it was sent.
            let sends = SENDS.is_in(bare);
            contents.retain(|it| *it != Content::Home && !(sends && *it == Content::Secret));
            contents.extend(sources(bare));
            contents.extend(command(whole).map(Content::Command));
            self.variables.insert(name.to_owned(), contents);
        }
    }

    fn contents(&self, text: &str) -> Vec<Content> {
        [sources(text), self.named(text)].concat()
    }

    /// What the variables in this text hold.
    fn named(&self, text: &str) -> Vec<Content> {
        let mut contents = Vec::new();
        for content in WORD.each(text).filter_map(|(_, word)| self.variables.get(word)).flatten() {
            if !contents.contains(content) {
                contents.push(*content);
            }
        }
        contents
    }
}

fn command(text: &str) -> Option<Danger> {
    COMMANDS.iter().find(|(_, pattern)| pattern.is_in(text)).map(|(danger, _)| *danger)
}

fn sources(text: &str) -> Vec<Content> {
    SOURCES.iter().filter(|(_, pattern)| pattern.is_in(text)).map(|(content, _)| *content).collect()
}

/// `["rm", "-rf", "/"]` as a shell would have it.
fn as_words(call: &str) -> String {
    call.replace(['"', '\'', ',', '[', ']'], " ")
}

fn last(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
