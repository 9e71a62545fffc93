//! Programs that list files. What they would print stands as a glob, such as `src/**/*.rs`.

use super::rule::prelude::*;
use super::xargs::fill_slots;
use crate::effects::delete::{Extent, delete};
use crate::effects::paths::matches_or_self;
use crate::effects::write::write_output;
use crate::text::{Text, text};

pub const RULES: &[Rule] = &[
    Rule {
        programs: Named(&["find", "gfind"]),
        when: Always,
        action: Run(find),
        then: Stop,
        reason: "it lists, deletes, or runs a command on what it finds",
        example: ("find . -name '*.rs' -delete", Reports(Effect::DeletesSource)),
    },
    Rule {
        programs: Named(&["fd", "fdfind"]),
        when: Always,
        action: Run(fd),
        then: Stop,
        reason: "it lists, or runs a command on what it finds",
        example: ("fd -e rs -x rm", Reports(Effect::DeletesSource)),
    },
    Rule {
        programs: Named(&["ls"]),
        when: Always,
        action: Model(ls),
        then: Stop,
        reason: "its output often becomes another command's operands",
        example: ("wc $(ls src)", Runs("wc src/*")),
    },
];

/// Stands for empty files and folders, and for links: deleting them loses nothing.
const EMPTY_ENTRY: &str = "hollow.entry";
/// This is more than a call may take steps, so a list that is cut short is unclear.
const MAX_FOUND: usize = 20_000;

/// The names that pass the tests within one pair of `find`'s brackets.
#[derive(Default)]
struct Group {
    /// Those of the alternatives before the last `-o`.
    earlier: Vec<Text>,
    /// Those of this alternative. `None` if it passes any name.
    current: Option<Vec<Text>>,
    is_negated: bool,
}

fn any_name() -> Vec<Text> {
    vec!["*".into()]
}

fn find(shell: &mut Interpreter, call: Invocation) {
    let mut words =
        call.arguments.iter().skip_while(|it| it.is_any(&["-H", "-L", "-P", "-E"])).peekable();
    let mut roots = Vec::new();
    while let Some(root) = words.next_if(|it| !it.starts_with("-") && !it.is_any(&["(", "!"])) {
        let root = root.trim_end_matches("/");
        if root.is_glob() {
            roots.extend(matches_or_self(&mut shell.world, &root, call.scope));
        } else {
            roots.push(root);
        }
    }
    let mut groups = vec![Group::default()];
    let (mut is_negated, mut has_acted) = (false, false);
    while let Some(word) = words.next() {
        let found = |groups: &[Group]| {
            let narrowed = groups.iter().rev().find_map(|group| group.current.clone());
            globs(&roots, &narrowed.unwrap_or_else(any_name))
        };
        let mut names = None;
        match word.masked() {
            "!" | "-not" => {
                is_negated = !is_negated;
                continue;
            }
            "(" => groups.push(Group { is_negated, ..Group::default() }),
            ")" if groups.len() > 1 => {
                let closed = groups.pop().unwrap_or_default();
                is_negated = closed.is_negated;
                names = closed.current.map(|current| [closed.earlier, current].concat());
            }
            "-o" | "-or" | "," => groups.last_mut().into_iter().for_each(|group| {
                group.earlier.extend(group.current.take().unwrap_or_else(any_name));
            }),
            "-prune" if words.peek().is_some_and(|next| *next == "-o") => names = Some(Vec::new()),
            "-name" | "-iname" => names = words.next().map(|name| vec![name.clone()]),
            "-path" | "-ipath" | "-wholename" => {
                let path = words.next().map(|it| {
                    it.slice(it.masked().trim_start_matches(['*', '.']).trim_start_matches('/'))
                });
                names = path.filter(|path| !path.is_empty()).map(|path| vec![path]);
            }
            "-empty" | "-xtype" => names = Some(vec![EMPTY_ENTRY.into()]),
            "-type" if words.next().is_some_and(|kind| kind == "l") => {
                names = Some(vec![EMPTY_ENTRY.into()]);
            }
            "-delete" => {
                has_acted = true;
                for path in found(&groups) {
                    delete(&mut shell.world, &path, Extent::Files, call.scope);
                }
            }
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                has_acted = true;
                let command = words.by_ref().take_while(|it| !it.is_any(&[";", "+"])).cloned();
                run_on_each(shell, &Vec::from_iter(command), &found(&groups), call);
            }
            "-fprint" | "-fprintf" | "-fls" => {
                if let Some(file) = words.next() {
                    write_output(&mut shell.world, file, &Text::unknown(), call.scope);
                }
            }
            _ => {}
        }
        let narrower = names.filter(|names| !is_negated && !names.iter().any(|name| name == "*"));
        if let Some((group, names)) = groups.last_mut().zip(narrower) {
            group.current = Some(names);
        }
        is_negated = false;
    }
    if let Some(outermost) = groups.into_iter().next().filter(|_| !has_acted) {
        let names = [outermost.earlier, outermost.current.unwrap_or_else(any_name)].concat();
        shell.world.print(&text![Text::join(globs(&roots, &names), "\n"), "\n"]);
    }
}

fn fd(shell: &mut Interpreter, call: Invocation) {
    let mut halves =
        call.arguments.splitn(2, |it| it.is_any(&["-x", "-X", "--exec", "--exec-batch"]));
    let options = Options::exact(
        halves.next().unwrap_or_default(),
        &["e", "t", "E", "d", "extension", "type", "exclude", "max-depth"],
    );
    let pattern = options.operand(0);
    let name = match (options.value(&["e", "extension"]), pattern.masked().trim_matches(['^', '$']))
    {
        (Some(extension), _) => text!["*.", extension],
        (None, "" | ".") => "*".into(),
        (None, bare) => pattern.slice(bare).replace("\\.", "*."),
    };
    let found = globs(options.operands_from(1), &[name]);
    match halves.next() {
        Some(command) => run_on_each(shell, &[command, &["{}".into()]].concat(), &found, call),
        None => shell.world.print(&text![Text::join(found, "\n"), "\n"]),
    }
}

fn ls(world: &mut World, call: Invocation) {
    let options = Options::gnu(call.arguments, &["I", "w", "ignore"]);
    let listed = |path: &Text| {
        let lists_content = world.fs.path(path, call.scope).is_dir() && !options.has(&["d"]);
        text![path, if lists_content { "/*\n" } else { "\n" }]
    };
    let listing: Text = options.operands.iter().map(listed).collect();
    world.print(&if listing.is_empty() { "*\n".into() } else { listing });
}

fn run_on_each(shell: &mut Interpreter, command: &[Text], found: &[Text], call: Invocation) {
    let slot = Text::from("{}");
    for path in found {
        let Some(words) = fill_slots(&mut shell.world, command, &slot, path) else { return };
        shell.spawn(&words, call.scope);
    }
}

/// With no root, the search starts in the working folder.
fn globs(roots: &[Text], names: &[Text]) -> Vec<Text> {
    let here = [Text::from(".")];
    let roots = if roots.is_empty() { &here } else { roots };
    let beneath = |root| names.iter().map(move |name| text![root, "/**/", name]);
    roots.iter().flat_map(beneath).take(MAX_FOUND).collect()
}
