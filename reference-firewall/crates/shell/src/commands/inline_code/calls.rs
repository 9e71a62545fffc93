//! Patterns for the well-known calls of Python, JavaScript, Perl, Ruby and PHP.

use std::sync::LazyLock;

use firewall_detect::inspect::encoding::compile;
use regex::bytes::Regex;

pub struct Calls {
    pub deletes_tree: Regex,
    pub deletes_file: Regex,
    pub runs: Regex,
    pub writes: Regex,
    pub reads: Regex,
    pub sends: Regex,
    pub queries: Regex,
    pub evaluates: Regex,
    pub environment: Regex,
    pub home: Regex,
}

pub static CALLS: LazyLock<Option<Calls>> = LazyLock::new(|| {
    Some(Calls {
        deletes_tree: compile(
            r"\b(?:rmtree|remove_tree|rm_rf|rm_r|remove_dir|remove_entry|rmSync|rmdirSync|removeSync|emptyDirSync|rimraf(?:\.sync)?|(?:fs|promises|\))\.rm|Deno\.remove)\b *\(?",
        )?,
        deletes_file: compile(r"\b(?:os\.remove|unlink|unlinkSync|File\.delete)\b *\(?")?,
        runs: compile(
            r"\b(?:system|popen|Popen|execSync|execFileSync|spawnSync|spawn|shell_exec|passthru|check_output|check_call|getoutput|subprocess\.(?:run|call)|(?:child_process|cp|\))\.exec)\b *\(?",
        )?,
        writes: compile(
            r"\b(?:write_text|write_bytes|(?:write|append|copy)File(?:Sync)?|writeTextFile|File\.write|file_put_contents|rename(?:Sync)?|os\.replace|shutil\.(?:copy\w*|move)|symlink\w*|chmod\w*|truncate\w*|unlink)\b",
        )?,
        reads: compile(r"\b(?:open|read\w*|file_get_contents|copy\w*)\b")?,
        sends: compile(
            r"\b(?:urlopen|urlretrieve|(?:requests|httpx|axios)\.(?:get|post|put|patch|request|Session)|fetch *\(|HTTPS?Connection|create_connection|sendto|sendall|smtplib|Net::HTTP|LWP|HTTP::Tiny|URI\.open|TCPSocket|IO::Socket|curl_exec|(?:https?|net)\.(?:get|request|connect))|\)\.(?:request|get) *\(\x01",
        )?,
        queries: compile(
            r"(?:\.\$?|->)(?:execute\w*|exec|query\w*|prepare|run|raw|sql|unsafe)\b *\(?",
        )?,
        evaluates: compile(
            r"(?:^|[^.\w])(?:exec|eval|Function|system)\b|os\.system|runInThisContext",
        )?,
        environment: compile(r"(?:\benviron|process\.env|\bENV|\bgetenv)\b(?:\.get)?[.\[({]?")?,
        home: compile(r"\bhome(?:dir)?\b|\bHOME\b")?,
    })
});
