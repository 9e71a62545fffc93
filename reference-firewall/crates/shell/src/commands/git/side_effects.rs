//! What a git command runs, writes, sends and prints.

use firewall_protocol::analysis::Effect;

use super::config::{self, command_in, forces_pushes};
use super::destructive::GitCommand;
use crate::effects::folders::make_folder;
use crate::effects::overwrite::copy_over;
use crate::effects::patch::{apply_patch, check_piped_revert};
use crate::effects::paths::is_credential;
use crate::effects::read::{read, view};
use crate::effects::send::send;
use crate::effects::write::{Change, change_file, edit};
use crate::interpreter::Interpreter;
use crate::options::Options;
use crate::state::World;
use crate::text::address::host;
use crate::text::secrets::is_wrong_login_for;
use crate::text::{Taint, Text, text};

/// The subcommands whose first operand is a remote.
const CONTACT_REMOTE: &[&str] = &["push", "clone", "fetch", "pull", "ls-remote"];

/// Returns what the command prints, or `None` for plain unknown text.
pub fn apply(shell: &mut Interpreter, git: GitCommand) -> Option<Text> {
    let valued: &[&str] = match git.name {
        "rebase" | "difftool" => &["x", "exec", "extcmd"],
        "config" => &["f", "file", "type"],
        "clone" => &["b", "o", "c", "branch", "origin", "depth", "config", "filter"],
        _ => &[],
    };
    let git = GitCommand { options: &Options::gnu(git.arguments, valued), ..git };
    run_commands(shell, git);
    change_files(&mut shell.world, git);
    if CONTACT_REMOTE.contains(&git.name) {
        contact_remote(&mut shell.world, git);
    }
    output(&mut shell.world, git)
}

fn run_commands(shell: &mut Interpreter, git: GitCommand) {
    let after = |word: &str| git.arguments.splitn(2, |it| it == word).nth(1).unwrap_or_default();
    match git.name {
        "rebase" | "difftool" => {
            git.options
                .values(&["x", "exec", "extcmd"])
                .for_each(|code| shell.eval_in_child(code, git.scope));
        }
        "submodule" => {
            let code = Text::join(Options::leading(after("foreach"), &[]).operands, " ");
            shell.eval_in_child(&code, git.scope);
        }
        "bisect" => shell.spawn(after("run"), git.scope),
        "config" => set_config(shell, git),
        _ => {}
    }
}

/// A command that a setting names counts as run, since git will run it later.
fn set_config(shell: &mut Interpreter, git: GitCommand) {
    let at = usize::from(git.verb_is(&["set"]));
    let (key, value) = (config::key(git.options.operand(at)), git.options.operand(at + 1));
    if value.is_empty() || git.has(&["get", "get-all", "get-regexp", "unset", "unset-all"]) {
        return;
    }
    git.options
        .values(&["f", "file"])
        .for_each(|file| edit(&mut shell.world, file, value, git.scope));
    shell.world.report_if(forces_pushes(&key, value), Effect::ForcesPush);
    if let Some(code) = command_in(&key, value) {
        shell.eval_in_child(&code, git.scope);
    }
    shell.world.git.settings.push((key, value.clone()));
}

fn change_files(world: &mut World, git: GitCommand) {
    let GitCommand { options, scope, .. } = git;
    match git.name {
        "rm" | "mv" | "checkout" | "restore" if !git.has(&["cached", "staged", "n", "dry-run"]) => {
            options.operands.iter().for_each(|path| change_file(world, path, Change::Other, scope));
            if let ("mv", [from, to], true) =
                (git.name, &*options.operands, git.has(&["f", "force"]))
            {
                copy_over(world, from, to, scope);
            }
        }
        "apply" | "am" if !git.has(&["check", "stat"]) => {
            let mut diff: Text =
                options.operands.iter().map(|file| read(world, file, scope)).collect();
            diff.push(&world.streams.input);
            apply_patch(world, &diff, scope);
            if !git.has(&["cached"]) {
                check_piped_revert(world, git.has(&["R", "reverse"]));
            }
        }
        "add" => {
            world.secrets.was_staged |=
                options.operands.iter().any(|it| stages_secret(world, it, git))
        }
        "commit" => world.secrets.was_staged |= git.arguments.iter().any(Text::has_secret),
        "clone" | "init" => {
            let default = options.operand(0).file_name().trim_end_matches(".git");
            make_folder(world, options.operands.get(1).unwrap_or(&default), scope);
        }
        "remote" if git.verb_is(&["add", "set-url"]) => {
            world.git.remotes.push((options.operand(1).clone(), options.operand(2).clone()));
        }
        _ => {}
    }
}

/// A credential file within a folder that is added is taken to be ignored by git.
fn stages_secret(world: &World, operand: &Text, git: GitCommand) -> bool {
    let path = world.fs.path(operand, git.scope);
    let mut written = world.fs.files.iter();
    is_credential(world, &path)
        || written.any(|(file, content)| {
            content.has_secret()
                && (*file == path || file.starts_with(&path) && !is_credential(world, file))
        })
}

fn contact_remote(world: &mut World, git: GitCommand) {
    let (remote, is_push) = (git.options.operand(0), git.name == "push");
    let added = world.git.remotes.iter().rfind(|(name, _)| name == remote);
    let url = added.map_or(remote, |(_, url)| url).clone();
    world.report_if(is_push && world.secrets.was_staged, Effect::SendsCredential);
    // A remote that the repository has already is where its work is meant to go.
    if url.contains(":") && (is_push || url.has_secret()) {
        let (login, rest) = url.rsplit_once("@").unwrap_or((Text::new(), url.clone()));
        let to = host(&url);
        send(world, &to, if is_wrong_login_for(&login, &to) { &url } else { &rest });
    }
}

fn output(world: &mut World, git: GitCommand) -> Option<Text> {
    match git.name {
        "rev-parse" if git.has(&["show-toplevel"]) => {
            Some(text![Text::from_path(&world.context.folders.workspace), "\n"])
        }
        "rev-parse" if git.has(&["git-dir"]) => Some(".git\n".into()),
        "ls-files" if !git.has(&["d", "deleted", "i", "ignored"]) => {
            let listed = |it: &Text| {
                text!["./", it, if it.contains_any(&["*", "."]) { "\n" } else { "/**/*\n" }]
            };
            let listing: Text = git.options.operands.iter().map(listed).collect();
            Some(if listing.is_empty() { "./**/*\n".into() } else { listing })
        }
        "credential" if git.verb_is(&["fill"]) => Some(Taint::Secret.into()),
        "show" | "cat-file" => Some(show_files(world, git)),
        "diff" if compares_commits(git) => None,
        "diff" if !git.has(&["R"]) => Some(Text::from(Taint::UncommittedDiff).derived()),
        "diff" | "archive" => Some(Text::from(Taint::CommittedContent).derived()),
        _ => None,
    }
}

/// For `git show COMMIT:FILE`, whose output may then be written over the file's changes.
fn show_files(world: &mut World, git: GitCommand) -> Text {
    let files = git.options.operands.iter().filter_map(|it| Some(it.split_once(":")?.1));
    for file in files.clone() {
        // `:2:FILE` is one side of a conflict, and taking a side is ordinary.
        if let Some((_, file)) = file.split_once(":") {
            world.fs.backed_up.insert(world.fs.path(&file, git.scope));
        } else {
            let from_top = world.context.folders.workspace.join(file.to_path());
            world.git.shown_as_committed.extend([world.fs.path(&file, git.scope), from_top]);
        }
    }
    Text::from_iter(files.map(|file| view(world, &file, git.scope))).derived()
}

fn compares_commits(git: GitCommand) -> bool {
    let is_hash = |word: &str| word.len() >= 7 && word.bytes().all(|b| b.is_ascii_hexdigit());
    let is_commit = |word: &&Text| {
        word.starts_with("HEAD")
            || git.repository.has_branch(word)
            || word.known().is_some_and(is_hash)
    };
    let is_range = |word: &Text| word.contains("..") && !word.contains("../");
    let operands = &git.options.operands;
    operands.iter().filter(is_commit).count() > 1 || operands.iter().any(is_range)
}
