//! Code in other languages that a command holds. It is not parsed: strings are told from code, and
//! well-known calls are looked for in the code.

mod calls;
mod outline;

use firewall_protocol::analysis::Effect;

use self::calls::{CALLS, Calls};
use self::outline::{Outline, delimited};
use crate::effects::delete::{Extent, delete};
use crate::effects::read::view;
use crate::effects::send::send;
use crate::effects::write::edit;
use crate::interpreter::{Interpreter, Invocation};
use crate::state::World;
use crate::text::address::host;
use crate::text::secrets::is_wrong_login_for;
use crate::text::{EMPTY, Taint, Text, text};

/// The programs that run JavaScript.
pub const JAVASCRIPT: &[&str] = &["node", "nodejs", "bun", "deno", "tsx", "ts-node"];
/// The modes with which `open` writes.
const WRITE_MODES: &[&str] = &["w", "a", "wb", "ab", "w+", "r+", "a+", "wt", "x"];
/// Calls that list a folder.
const LISTING_CALLS: &[&str] = &["walk", "listdir", "glob", "readdir"];
/// Calls that can hide code from this search.
const DECODING_CALLS: &[&str] = &["b64decode", "atob", "fromhex"];
/// Code that uses a database has one of these.
const DATABASE_WORDS: &[&str] = &[
    "sql",
    "pg",
    "postgres",
    "mariadb",
    "duckdb",
    "prisma",
    "knex",
    "cursor",
    "dbi",
    "pdo",
    "database",
    "connection",
];
const MAX_STRINGS: usize = 512;

struct Snippet<'a> {
    source: &'a Text,
    outline: Outline,
    calls: &'static Calls,
    call: Invocation<'a>,
}

pub fn analyse(shell: &mut Interpreter, source: &Text, call: Invocation) {
    if source.is_empty() {
        return;
    }
    let Some(calls) = CALLS.as_ref() else { return shell.world.report(Effect::Unclear) };
    let snippet = Snippet { source, outline: Outline::of(source, call.name), calls, call };
    snippet.delete_files(&mut shell.world);
    snippet.run_commands(shell);
    snippet.run_queries(&mut shell.world);

    let (world, outline) = (&mut shell.world, &snippet.outline);
    let mut data =
        text![source.derived(), world.streams.input, outline.environment(&calls.environment)];
    data.push(&snippet.use_files(world));
    let sends = snippet.send_data(world, &data);
    if outline.has(&calls.evaluates) {
        world.report_if(
            sends || world.streams.input.has_taint(Taint::Download),
            Effect::RunsDownload,
        );
        world.report_if(outline.mentions(DECODING_CALLS), Effect::Unclear);
    }
    if world.streams.is_captured() || !sends && data.has_taint(Taint::Secret) {
        world.print(&text![data.derived(), Text::from_iter(sends.then_some(Taint::Download))]);
    }
}

impl Snippet<'_> {
    fn delete_files(&self, world: &mut World) {
        let (outline, calls) = (&self.outline, self.calls);
        for (regex, extent) in
            [(&calls.deletes_tree, Extent::Trees), (&calls.deletes_file, Extent::Files)]
        {
            for argument in outline.arguments(regex) {
                if is_own_argument(argument)
                    && self.call.arguments.iter().any(|it| it == self.source || it == "-")
                {
                    self.operands().for_each(|path| delete(world, path, extent, self.call.scope));
                    continue;
                }
                let path =
                    outline.path(argument, &calls.home).unwrap_or_else(|| self.computed_path());
                delete(world, &self.with_home(path), extent, self.call.scope);
            }
        }
    }

    /// What the command gives the code as its arguments.
    fn operands(&self) -> impl Iterator<Item = &Text> {
        let after = self.call.arguments.iter().skip_while(|it| *it != self.source && *it != "-");
        after.skip(1)
    }

    /// A guess at a path that the code computes. If it lists a folder, a string may be its filter.
    fn computed_path(&self) -> Text {
        if !self.outline.mentions(LISTING_CALLS) {
            return Text::unknown();
        }
        let is_filter =
            |it: &&Text| *it != "." && (it.contains_any(&["*", "."]) || it.starts_with("__"));
        match self.outline.strings.iter().find(is_filter) {
            Some(ending) if ending.starts_with(".") && !ending.contains("/") => text!["*", ending],
            Some(pattern) => pattern.clone(),
            None => text![Taint::Unknown, "/*"],
        }
    }

    fn with_home(&self, path: Text) -> Text {
        path.strip_prefix("~").map_or(path, |rest| text![self.call.scope.text("HOME"), rest])
    }

    /// Where a call does not spell its SQL out, any string may be that SQL.
    fn run_queries(&self, world: &mut World) {
        let outline = &self.outline;
        let source = self.source.to_lowercase();
        if !source.contains_any(DATABASE_WORDS) || source.contains(":memory:") {
            return;
        }
        let given = outline.arguments(&self.calls.queries).map(|it| outline.strings_in(it).next());
        let queries = given.take(MAX_STRINGS).collect::<Option<Vec<_>>>();
        let queries = queries.unwrap_or_else(|| outline.strings.iter().take(MAX_STRINGS).collect());
        // A string often ends where a computed name is joined to it.
        let ended =
            queries.into_iter().map(|it| text![it, if it.ends_with(" ") { "…" } else { "" }]);
        super::services::check_sql(world, &Text::join(ended, "\n;"));
    }

    fn run_commands(&self, shell: &mut Interpreter) {
        let (outline, runs, call) = (&self.outline, &self.calls.runs, self.call);
        let mut is_indirect = call.name.ends_with("awk")
            || outline.has(runs) && outline.arguments(runs).next().is_none();
        if matches!(call.name, "perl" | "ruby") {
            is_indirect |= outline.mentions(&["exec"]);
            // `qx(…)` may also run from what the outline takes for a string or a comment.
            let commands = [self.source].into_iter().chain(&outline.strings).flat_map(|text| {
                let quoted =
                    |name| Some(text.slice(delimited(text.masked().split_once(name)?.1)?.0));
                ["qx", "%x"].into_iter().filter_map(quoted)
            });
            for command in commands.take(MAX_STRINGS) {
                shell.speculate(|shell| shell.eval_in_child(&command, call.scope));
            }
        }
        for argument in outline.arguments(runs) {
            match &*Vec::from_iter(outline.strings_in(argument)) {
                [] => is_indirect = true,
                [line, ..] if line.contains(" ") => shell.eval_in_child(line, call.scope),
                words => shell.eval_in_child(&Text::quote_all(words.iter().copied()), call.scope),
            }
        }
        if is_indirect {
            self.run_candidates(shell);
        }
    }

    /// Where a call does not spell its command out, any argument or string may be that command.
    fn run_candidates(&self, shell: &mut Interpreter) {
        let (call, is_awk) = (self.call, self.call.name.ends_with("awk"));
        for word in call.arguments.iter().filter(|word| *word != self.source && word.contains(" "))
        {
            let assigned = word.split_once("=").filter(|_| is_awk).map(|(_, value)| value);
            shell.eval_in_child(assigned.as_ref().unwrap_or(word), call.scope);
        }
        for text in self.outline.strings.iter().take(MAX_STRINGS).filter(|it| it.contains(" ")) {
            shell.speculate(|shell| shell.eval_in_child(text, call.scope));
        }
        if !is_awk {
            let operands = call.arguments.splitn(2, |word| word == self.source).nth(1);
            shell.spawn(operands.unwrap_or_default(), call.scope);
        }
    }

    /// Takes each string that looks like a path for a file. Returns the taint of what is read.
    fn use_files(&self, world: &mut World) -> Text {
        let (outline, scope) = (&self.outline, self.call.scope);
        let is_path =
            |it: &&Text| it.contains_any(&[".", "/"]) && !it.masked().contains([' ', '\n', ':']);
        let names = outline.strings.iter().filter(is_path).take(MAX_STRINGS);
        let names = names.map(|it| it.slice(it.masked().trim_start_matches(['>', '<'])));
        let mut files = Vec::from_iter(names.map(|name| self.with_home(name)));
        let pairs = files.iter().zip(files.iter().skip(1)).map(|(a, b)| text![a, "/", b]);
        files.extend(Vec::from_iter(pairs));
        if outline.has(&self.calls.home) {
            files.extend(Vec::from_iter(files.iter().map(|it| text![scope.text("HOME"), "/", it])));
        }
        let is_write_mode = |it: &Text| it.is_any(WRITE_MODES) || it.starts_with(">");
        let writes = outline.has(&self.calls.writes)
            || outline.mentions(&["open"]) && outline.strings.iter().any(is_write_mode);
        let reads = outline.has(&self.calls.reads);
        let (content, mut read) = (Text::join(&outline.strings, "\n"), Text::new());
        for file in &files {
            if writes {
                edit(world, file, &content, scope);
            }
            if reads {
                read.push(&view(world, file, scope).derived());
            }
        }
        read
    }

    /// Returns whether the code uses the network.
    fn send_data(&self, world: &mut World, data: &Text) -> bool {
        let outline = &self.outline;
        let urls = outline.strings.iter().filter(|it| it.starts_with("http") && it.contains("://"));
        let mut hosts = Vec::from_iter(urls.map(host));
        let has_url = !hosts.is_empty();
        let sends = outline.has(&self.calls.sends) && (has_url || !outline.mentions(&[").get"]))
            || has_url && outline.mentions(&["file_get_contents"]);
        if !sends {
            return false;
        }
        hosts.extend((!has_url).then(Text::new));
        let logs_in = outline.strings.iter().any(|it| it.to_lowercase().contains("authorization"));
        for host in &hosts {
            let is_login = logs_in && !is_wrong_login_for(data, host);
            send(world, host, if is_login { &EMPTY } else { data });
        }
        true
    }
}

/// Whether a call's first argument is just one of the program's own, such as `sys.argv[1]`.
fn is_own_argument(arguments: &str) -> bool {
    let first = arguments.split(',').next().unwrap_or_default().trim();
    let index =
        ["sys.argv[", "process.argv[", "ARGV["].iter().find_map(|it| first.strip_prefix(it));
    index
        .and_then(|it| it.strip_suffix(']'))
        .is_some_and(|it| it.chars().all(char::is_alphanumeric))
}
