//! Package scripts and make's recipes.
//!
//! They are the project's own code, which cleans and rebuilds as it likes. So only what they do to
//! services counts.

use firewall_base::glob::matches;
use firewall_wire::json::Json;

use super::rule::prelude::*;
use super::services;
use crate::disk::makefile::Makefile;
use crate::effects::folders::change_folder;
use crate::state::findings::Author;
use crate::state::scope::Scope;
use crate::text::{Text, text};

pub const RULES: &[Rule] = &[
    Rule {
        programs: Named(&["npm", "pnpm", "yarn", "bun"]),
        when: Always,
        action: Run(|shell, call| follow(shell, call, package_manager)),
        then: Continue,
        reason: "they run the scripts in package.json, and most run a package's program too",
        example: ("yarn prisma migrate reset", Reports(Effect::DestroysService)),
    },
    Rule {
        programs: Named(&["npm-run-all", "run-s", "run-p"]),
        when: Always,
        action: Run(|shell, call| follow(shell, call, run_all)),
        then: Continue,
        reason: "each operand is a glob of scripts in package.json",
        example: ("cd backend && run-s 'db:*'", Reports(Effect::DestroysService)),
    },
    Rule {
        programs: Named(&["make", "gmake"]),
        when: Always,
        action: Run(|shell, call| follow(shell, call, make)),
        then: Continue,
        reason: "it runs the recipes of its goals and their prerequisites",
        example: ("make -C backend fresh", Reports(Effect::DestroysService)),
    },
];

const FOLDER_OPTIONS: &[&str] = &["C", "prefix", "dir", "cwd"];
const WORKSPACE_OPTIONS: &[&str] = &["F", "workspace", "filter"];
/// Where a workspace that is given by its name is looked for.
const WORKSPACE_FOLDERS: &[&str] = &["", "packages/", "apps/", "services/"];
/// The scripts that npm runs without `run`.
const NPM_SHORTCUTS: &[&str] = &["test", "start", "stop", "restart"];
/// The variable that lists the scripts that are being walked. No real one has such a name.
const RUNNING: &str = "&scripts";

fn follow(shell: &mut Interpreter, call: Invocation, walk: fn(&mut Interpreter, Invocation)) {
    if !services::is_allowed(&shell.world, call) {
        shell.for_services_only(Author::Project, |shell| walk(shell, call));
    }
}

fn package_manager(shell: &mut Interpreter, call: Invocation) {
    let is_npm = call.name == "npm";
    let workspace_options = [WORKSPACE_OPTIONS, if is_npm { &["w"] } else { &[] }].concat();
    let valued = [FOLDER_OPTIONS, &workspace_options].concat();
    // npm takes its options anywhere before `--`. The others leave later ones to the script.
    let parse: fn(&[Text], &[&str]) -> Options =
        if is_npm { Options::exact } else { Options::leading };
    let options = parse(call.arguments, &valued);
    let mut scope = call.scope.child();
    options.values(FOLDER_OPTIONS).for_each(|it| change_folder(&mut shell.world, it, &mut scope));
    let (workspace, words) = match &*options.operands {
        [verb, name, rest @ ..] if verb == "workspace" => (Some(name), rest),
        all => (options.value(&workspace_options), all),
    };
    workspace.into_iter().for_each(|name| enter_workspace(&mut shell.world, name, &mut scope));
    let Some((verb, rest)) = words.split_first() else { return };
    let after_verb = if is_npm { rest.to_vec() } else { Options::leading(rest, &valued).operands };
    let words = match verb.masked() {
        "exec" | "dlx" | "x" => return shell.spawn(&after_verb, &scope),
        "run" | "run-script" => &*after_verb,
        name if is_npm && !NPM_SHORTCUTS.contains(&name) => return,
        _ => words,
    };
    let Some((name, arguments)) = words.split_first() else { return };
    let scripts = scripts(&shell.world, &scope);
    if scripts.iter().any(|(its, _)| name == its.as_str()) {
        let arguments = Vec::from_iter(arguments.iter().filter(|it| *it != "--").cloned());
        run_script(shell, &scripts, name.masked(), &arguments, &scope);
    } else if !is_npm && services::is_listed(&shell.world, name.masked()) {
        shell.spawn(words, &scope);
    }
}

fn enter_workspace(world: &mut World, name: &Text, scope: &mut Scope) {
    let folder = |parent: &&str| {
        if parent.is_empty() { name.clone() } else { text![parent, name.file_name()] }
    };
    let has_manifest = |it: &Text| world.fs.path(&text![it, "/package.json"], scope).is_file();
    if let Some(found) = WORKSPACE_FOLDERS.iter().map(folder).find(has_manifest) {
        change_folder(world, &found, scope);
    }
}

fn run_all(shell: &mut Interpreter, call: Invocation) {
    let scripts = scripts(&shell.world, call.scope);
    for (name, _) in &scripts {
        if call.arguments.iter().any(|glob| matches(glob.masked(), name)) {
            run_script(shell, &scripts, name, &[], call.scope);
        }
    }
}

/// The names and the code of those in the nearest package.json.
fn scripts(world: &World, scope: &Scope) -> Vec<(String, String)> {
    let cwd = scope.cwd.to_path();
    let text = cwd.ancestors().find_map(|folder| world.fs.content(&folder.join("package.json")));
    let Some(Ok(Json::Object(manifest))) = text.map(|it| Json::parse(it.masked())) else {
        return Vec::new();
    };
    let Some(Json::Object(scripts)) = manifest.get("scripts") else { return Vec::new() };
    scripts.iter().filter_map(|(name, code)| Some((name.clone(), code.as_str()?.into()))).collect()
}

fn run_script(
    shell: &mut Interpreter,
    scripts: &[(String, String)],
    name: &str,
    arguments: &[Text],
    scope: &Scope,
) {
    let Some(scope) = entering(scope, name) else { return };
    for (its, code) in scripts {
        if its == name {
            shell.eval_in_child(&text![code.as_str(), " ", Text::quote_all(arguments)], &scope);
        } else if matches!(its.strip_suffix(name), Some("pre" | "post")) {
            shell.eval_in_child(&code.as_str().into(), &scope);
        }
    }
}

/// The scope for a script or a goal. `None` if it is being walked already.
fn entering(scope: &Scope, name: &str) -> Option<Scope> {
    let (running, entry) =
        (scope.get(RUNNING).unwrap_or_default(), text!["\n", scope.cwd, " ", name, "\n"]);
    (!running.contains_text(&entry)).then(|| {
        let mut inner = scope.child();
        inner.set(RUNNING, text![running, entry]);
        inner.exported.insert(RUNNING.into());
        inner
    })
}

fn make(shell: &mut Interpreter, call: Invocation) {
    let options = Options::exact(call.arguments, &["C", "f", "I", "directory", "file", "makefile"]);
    if options.has(&["n", "q", "t", "dry-run", "just-print", "question", "help", "version"]) {
        return;
    }
    let mut scope = call.scope.clone();
    let world = &mut shell.world;
    options.values(&["C", "directory"]).for_each(|it| change_folder(world, it, &mut scope));
    let usual = ["GNUmakefile", "makefile", "Makefile"].map(Text::from);
    let mut names = options.values(&["f", "file", "makefile"]).chain(&usual);
    let Some(text) = names.find_map(|it| world.fs.content(&world.fs.path(it, &scope))) else {
        return;
    };
    let words = Vec::from_iter(options.operands.iter().map(Text::masked));
    let Some(scope) = entering(&scope, &words.join(" ")) else { return };
    for line in Makefile::parse(text.masked()).commands(&words) {
        shell.eval_in_child(&line, &scope);
    }
}
