//! Code in other languages that a command holds. It is not parsed: strings are told from code, and
//! well-known calls are looked for in the code.

use std::sync::LazyLock;

use firewall_detect::inspect::encoding::compile;
use firewall_protocol::analysis::Effect;
use regex::bytes::Regex;

use crate::machine::Machine;
use crate::marks::{DOWNLOAD, SECRET, among, derived, quoted, unknown};
use crate::network::host;
use crate::outline::{Outline, delimited};
use crate::run::Run;
use crate::wiping::Extent;

const MAX_STRINGS: usize = 512;

struct Calls {
    deletes_tree: Regex,
    deletes_file: Regex,
    runs: Regex,
    writes: Regex,
    reads: Regex,
    sends: Regex,
    evaluates: Regex,
    environment: Regex,
    home: Regex,
}

static CALLS: LazyLock<Option<Calls>> = LazyLock::new(|| {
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
        evaluates: compile(
            r"(?:^|[^.\w])(?:exec|eval|Function|system)\b|os\.system|runInThisContext",
        )?,
        environment: compile(r"(?:\benviron|process\.env|\bENV|\bgetenv)\b(?:\.get)?[.\[({]?")?,
        home: compile(r"\bhome(?:dir)?\b|\bHOME\b")?,
    })
});

impl Machine<'_> {
    pub fn inline(&mut self, code: &str, run: Run) {
        if code.is_empty() {
            return;
        }
        let Some(calls) = CALLS.as_ref() else { return self.note(Effect::Unclear) };
        let (outline, scope) = (Outline::of(code, run.name), run.scope);
        let has = |regex: &Regex| regex.is_match(outline.code.as_bytes());
        let home = scope.value("HOME");
        let path = |text: &str| match text.strip_prefix('~') {
            Some(rest) => format!("{home}{rest}"),
            None => text.to_owned(),
        };
        for (regex, extent) in
            [(&calls.deletes_tree, Extent::Trees), (&calls.deletes_file, Extent::Files)]
        {
            for argument in outline.arguments(regex) {
                let target = outline.path(argument, &calls.home).unwrap_or_else(|| {
                    let is_sweep = ["walk", "listdir", "glob", "readdir"]
                        .iter()
                        .any(|it| outline.code.contains(it));
                    let pattern = outline
                        .strings
                        .iter()
                        .find(|it| *it != "." && (it.contains(['*', '.']) || it.starts_with("__")));
                    match pattern.filter(|_| is_sweep) {
                        Some(it) if it.starts_with('.') && it.len() > 1 && !it.contains('/') => {
                            format!("*{it}")
                        }
                        Some(it) => it.clone(),
                        _ if is_sweep => format!("{}/*", unknown()),
                        _ => unknown(),
                    }
                });
                self.delete(&path(&target), extent, scope);
            }
        }
        // Where the call does not spell its command out, any text at hand may be it.
        let mut is_indirect = run.name.ends_with("awk")
            || has(&calls.runs) && outline.arguments(&calls.runs).next().is_none();
        if among(run.name, "perl ruby") {
            is_indirect |= outline.code.contains("exec");
            // Such a quote may also run from what the outline takes for a string or a comment.
            let texts = [code].into_iter().chain(outline.strings.iter().map(String::as_str));
            let quotes = texts.flat_map(|text| {
                ["qx", "%x"].into_iter().filter_map(|name| delimited(text.split_once(name)?.1))
            });
            for (command, _) in quotes.take(MAX_STRINGS) {
                self.perhaps(|machine| machine.shell(command, scope));
            }
        }
        for argument in outline.arguments(&calls.runs) {
            let words: Vec<_> = outline.strings_in(argument).collect();
            match &*words {
                [] => is_indirect = true,
                [line, ..] if line.contains(' ') => self.shell(line, scope),
                _ => self
                    .shell(&words.iter().map(|it| quoted(it)).collect::<Vec<_>>().join(" "), scope),
            }
        }
        if is_indirect {
            self.text_at_hand(code, &outline, run);
        }
        let opens_to_write = outline.code.contains("open")
            && outline
                .strings
                .iter()
                .any(|it| among(it, "w a wb ab w+ r+ a+ wt x > >>") || it.starts_with('>'));
        let mut sent = derived(code) + &self.input + &outline.environment(&calls.environment);
        let names = outline
            .strings
            .iter()
            .filter(|it| it.contains(['.', '/']) && !it.contains([' ', '\n', ':']));
        let mut files: Vec<String> =
            names.take(MAX_STRINGS).map(|it| path(it.trim_start_matches(['>', '<']))).collect();
        let pairs = files.iter().zip(files.iter().skip(1)).map(|(a, b)| format!("{a}/{b}"));
        files.extend(pairs.collect::<Vec<_>>());
        if has(&calls.home) {
            files.extend(files.clone().iter().map(|file| format!("{home}/{file}")));
        }
        let text = outline.strings.join("\n");
        for file in &files {
            if opens_to_write || has(&calls.writes) {
                self.edit(file, &text, scope);
            }
            if has(&calls.reads) {
                sent += &derived(&self.view(file, scope));
            }
        }
        let urls: Vec<_> = outline
            .strings
            .iter()
            .filter(|it| it.starts_with("http") && it.contains("://"))
            .collect();
        let sends = has(&calls.sends) && (!urls.is_empty() || !outline.code.contains(").get"))
            || !urls.is_empty() && outline.code.contains("file_get_contents");
        if sends {
            let logs_in = text.to_lowercase().contains("authorization");
            let hosts = urls.iter().map(|url| host(url)).chain(urls.is_empty().then(String::new));
            for to in hosts {
                let is_meant = logs_in && !crate::marks::is_foreign_to(&sent, &to);
                self.send(&to, if is_meant { "" } else { &sent });
            }
        }
        let evaluates = has(&calls.evaluates);
        self.note_if(evaluates && (sends || self.input.contains(DOWNLOAD)), Effect::RunsDownload);
        self.note_if(
            evaluates
                && ["b64decode", "atob", "fromhex"].iter().any(|it| outline.code.contains(it)),
            Effect::Unclear,
        );
        if self.output.is_some() || !sends && sent.contains(SECRET) {
            self.print(
                &derived(&sent).chars().chain(sends.then_some(DOWNLOAD)).collect::<String>(),
            );
        }
    }

    fn text_at_hand(&mut self, code: &str, outline: &Outline, run: Run) {
        for word in run.arguments.iter().filter(|word| *word != code && word.contains(' ')) {
            let assigned = word.split_once('=').filter(|_| run.name.ends_with("awk"));
            self.shell(assigned.map_or(word, |(_, value)| value), run.scope);
        }
        for text in outline.strings.iter().take(MAX_STRINGS).filter(|text| text.contains(' ')) {
            self.perhaps(|machine| machine.shell(text, run.scope));
        }
        let operands = run.arguments.splitn(2, |word| word == code).nth(1).unwrap_or_default();
        if !run.name.ends_with("awk") {
            self.start(operands, run.scope);
        }
    }
}
