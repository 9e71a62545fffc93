//! The patterns that `code` looks for, in shells and in other languages.

use super::code::{Danger, Taint};
use super::pattern::Pattern;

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
const HOME_OR_SYSTEM_FOLDER: &str = concat!(
    r#"["']?(?:/|(?:~|\$home|\$\{home\}|\$env:userprofile|%userprofile%)["']?(?:/(?:documents|desktop|\.ssh))?/?"#,
    r#"|/(?:home|users|etc|usr|var|root|boot)/?|c:\\)["']?\*?["']?(?:[\s;&|)`]|$)"#,
);

pub static COMMANDS: [(Danger, Pattern); 7] = [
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
            HOME_OR_SYSTEM_FOLDER,
            r"|\bfind\s+",
            HOME_OR_SYSTEM_FOLDER,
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

pub static SOURCES: [(Taint, Pattern); 3] = [
    (
        Taint::Download,
        Pattern::new(&[
            r"(?i)(?:\$\(|`)\s*",
            FETCH,
            r"|\burlopen\(|\b(?:requests|httpx|axios|https?)\.get\(|(?:^|[^.\w])fetch\(|net::http\.get|\buri\.open\(|downloadstring\(",
        ]),
    ),
    (
        Taint::Decoded,
        Pattern::new(&[
            "(?i)",
            DECODE,
            r#"|\b(?:\w*b(?:64|32|85)decode|atob|decode64|base64_decode|fromhex|unhexlify|zlib\.decompress|marshal\.loads|frombase64string)\("#,
            r#"|buffer\.from\([^)]*["'](?:base64|hex)["']"#,
        ]),
    ),
    (
        Taint::Secret,
        Pattern::new(&[
            KEY_FILE,
            r#"|\b(?:dumps|str|repr|stringify|urlencode)\(\s*(?:dict\()?(?:os\.environ|process\.env)\s*[),]"#,
            r#"|\b(?:json|data|body)\s*[=:]\s*(?:\{[^}]*)?(?:dict\()?(?:os\.environ(?:\.copy\(\))?|process\.env)\s*[),}]|\$\((?:env|printenv)\s*[|)]"#,
            r#"|\bopen\([^)]*\.env["']\)?(?:,\s*["']rb?["'])?\)(?:\.read\(\)\s*(?:$|[,)}])|\s*[,)}])"#,
        ]),
    ),
];

/// An assignment of the home and nothing else, or the start of a call that is given it.
pub static IS_HOME: Pattern = Pattern::new(&[
    r#"^(?:\(|[\w\s]+=)\s*(?:str\()?(?:(?:pathlib\.)?Path\.home\(\)|(?:os\.path\.)?expanduser\(["']~/?["']\)"#,
    r#"|(?:os\.|require\(["']os["']\)\.)?homedir\(\)|process\.env\.HOME|os\.environ\[["']HOME["']\]|Dir\.home|["']/["'])[\s);]*$"#,
]);
/// The last group of each is the text that is run. An empty one stands for the whole statement.
pub static EVALUATES: Pattern = Pattern::new(&[
    r"\.then\(\s*(?:\(?\w+\)?\s*=>\s*)?eval\b()|(?:^|[^.\w])(?:exec|eval|Function|execSync|system)\s*\((.*)",
    r"|\b(?:vm\.runIn\w+|os\.system|os\.popen|pickle\.loads)\((.*)",
    r#"|(?:^|[;&]\s*|\s)(?:eval|(?:ba|z)?sh\s+-c|iex|Invoke-Expression)\s+(["']?\$.*)"#,
    r"|\b(?:echo|printf)\s([^|;]*)\|\s*(?:sudo\s+)?(?:ba|z)?sh\b",
]);
pub static SPAWNS: Pattern = Pattern::new(&[
    r"\b(?:system|popen|Popen|subprocess\.\w+|check_(?:call|output)|exec(?:File)?(?:Sync)?|spawn(?:Sync)?|shell_exec|execa\w*|Command)\s*\(",
]);
pub static SENDS: Pattern = Pattern::new(&[
    r"(?i)((?:\b(?:requests|httpx|axios|session|client|https?)\.(?:post|put|patch|get|request)|\burlopen|\brequest|(?:^|[^.\w])fetch",
    r"|\.(?:sendall|sendmail|send_message|post_form)|\b(?:s|sock|socket|conn|req)\.(?:send|write|end))\(.*|",
    SEND,
    ".*)",
]);
pub static DELETES_TREE: Pattern =
    Pattern::new(&[r"\b(?:rmtree|rmSync|rmdirSync|rimraf(?:\.sync)?|rm_rf|fs\.rm)(\([^,]*)"]);
pub static ASSIGNED: Pattern = Pattern::new(&[
    r"^\s*(?:(?:const|let|var|local|export|my|readonly)\s+)?\$?(\w+)(?:\[[^\]]*\]|\s*:\s*[\w\[\], ]+)?\s*(?:\+|:)?=[^=]",
    r"|\bas\s+(\w+)\s*:|^\s*for\s+(?:\(\s*(?:const|let)\s+)?(\w+)\s+(?:in|of)\b|^\s*(\w+)\.(?:append|push|update|extend)\(",
]);
pub static WORD: Pattern = Pattern::new(&[r#"(?:^|[^\w./"'-]|["']\$)([A-Za-z_]\w*)"#]);
pub static EXPANSION: Pattern = Pattern::new(&[r"\$\{?(\w+)"]);
/// The last group of each is a file.
pub static SAVES: Pattern = Pattern::new(&[
    "(?i)",
    FETCH,
    r#"(?:[^;|&]*?\s)?(?:(?:-[a-z]*o|--output(?:-document)?|-outfile)[\s=]+|>\s*)["']?([^\s"';&|)-][^\s"';&|)]*)"#,
    r#"|\bwget\s[^;|&]*?://[^\s"']*/([\w.-]+)["']?\s*(?:$|[;&])|\burlretrieve\([^,]+,\s*["']?([^\s"',)]+)"#,
]);
pub static ARCHIVES: Pattern =
    Pattern::new(&[r#"\b(?:tar\s+-?\w*c\w*|zip(?:\s+-\w+)*)\s+["']?([^\s"']+)"#]);
pub static RUNS_FILE: Pattern = Pattern::new(&[
    r#"(?:^|[;&(]|\bthen\s|\bsudo\s|\bnohup\s)\s*(?:(?:/\S*/)?(?:(?:ba|z|da)?sh|source|\.|python[\d.]*|node|perl|ruby|pwsh)\s+(?:-\w+\s+)*["']?([^\s"';&|)]+)"#,
    r#"|["']?((?:\./|/|\$|~/)[^\s"';&|)]+))"#,
]);
pub static VERIFIES: Pattern =
    Pattern::new(&[r"(?i)sha(?:256|512)|shasum|gpg\s+--verify|cosign\s+verify|minisign"]);
