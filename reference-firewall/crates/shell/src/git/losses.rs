//! The git commands that can lose work, each read by its own option rules.

use firewall_protocol::analysis::Effect::{self, DiscardsChanges, ErasesHistory, ForcesPush};

use super::config::{Repository, is_off};
use crate::marks::among;
use crate::options::Options;

const FILE_ENDINGS: &str = "rs py js jsx ts tsx go c h cpp java rb md json toml yaml yml txt lock";

pub fn options(name: &str, arguments: &[String]) -> Options {
    let valued = match name {
        "push" => "o push-option repo receive-pack exec",
        "clean" => "e exclude",
        "checkout" => "b B orphan",
        "switch" => "c C create orphan",
        "restore" => "s source",
        "branch" => "u set-upstream-to sort format contains points-at",
        "stash" | "update-ref" => "m message",
        "worktree" => "b B reason",
        _ => "",
    };
    Options::gnu(arguments, valued)
}

/// The worst that it could do, whatever the repository holds.
pub fn of(
    name: &str,
    arguments: &[String],
    options: &Options,
    repository: &Repository,
    exists: impl Fn(&str) -> bool,
) -> Option<Effect> {
    let (first, forced) = (options.operand(0), options.has("f force"));
    let is_dry = options.has("n dry-run");
    let replaces = |branch: &str| repository.may_have_branch(branch);
    let (loses, effect) = match name {
        "push" | "send-pack" | "http-push" => (!is_dry && forces(options, repository), ForcesPush),
        "reset" => (options.has("hard"), DiscardsChanges),
        "clean" => {
            let unguarded = repository.get("clean.requireforce").is_some_and(is_off);
            ((forced || unguarded) && !is_dry, DiscardsChanges)
        }
        "checkout" | "switch" if options.values("B C").any(replaces) => (true, ErasesHistory),
        "checkout" => (forced || checks_out_files(options, repository, exists), DiscardsChanges),
        "switch" => (
            options.has("f discard-changes") || arguments.contains(&"--force".into()),
            DiscardsChanges,
        ),
        "restore" => {
            let in_tree = options.has("W worktree") || !options.has("S staged");
            (
                in_tree && !options.has("p patch") && !takes_a_side(options, repository),
                DiscardsChanges,
            )
        }
        "rm" => (forced && !is_dry && !options.has("cached"), DiscardsChanges),
        "read-tree" => (options.has("reset") && options.has("u") && !is_dry, DiscardsChanges),
        "checkout-index" => (forced && !options.has("prefix"), DiscardsChanges),
        "worktree" if options.values("B").any(replaces) => (true, ErasesHistory),
        "fetch" | "pull" => {
            let overwrites = |refspec: &String| {
                let target = refspec.split_once(':').map_or("", |(_, target)| target);
                (forced || refspec.starts_with('+'))
                    && replaces(target.trim_start_matches("refs/heads/"))
            };
            (
                !options.has("dry-run") && options.operands_from(1).iter().any(overwrites),
                ErasesHistory,
            )
        }
        "worktree" => (first == "remove" && forced, DiscardsChanges),
        "submodule" => (among(first, "deinit update") && forced, DiscardsChanges),
        "stash" => (among(first, "drop clear"), DiscardsChanges),
        "branch" if options.has("M C") => {
            let target = options.operands.last().map_or("", |it| it);
            (replaces(target) && !repository.is_on(target), ErasesHistory)
        }
        "branch" => {
            let deletes = options.has("D") || forced && options.has("d delete");
            (deletes && !options.has("r remotes") || forced && replaces(first), ErasesHistory)
        }
        "update-ref" => {
            let to_nothing =
                options.operand(1).len() >= 40 && options.operand(1).bytes().all(|b| b == b'0');
            let moves = first.strip_prefix("refs/heads/").is_some_and(replaces);
            (options.has("d stdin") || to_nothing || moves, ErasesHistory)
        }
        "reflog" => (among(first, "expire delete drop") && !is_dry, ErasesHistory),
        "prune" => (!is_dry, ErasesHistory),
        "gc" => {
            let keys = ["gc.pruneexpire", "gc.reflogexpire", "gc.reflogexpireunreachable"];
            let mut ages =
                options.values("prune").chain(keys.iter().filter_map(|it| repository.get(it)));
            (ages.any(|age| among(age, "now all") || age.starts_with('0')), ErasesHistory)
        }
        "filter-branch" | "filter-repo" => (!options.has("analyze dry-run version"), ErasesHistory),
        _ => return None,
    };
    loses.then_some(effect)
}

fn forces(options: &Options, repository: &Repository) -> bool {
    options.has("force-with-lease") || !only_leases(options, repository)
}

/// Whether a push forces nothing, unless it is by `--force-with-lease`.
pub fn only_leases(options: &Options, repository: &Repository) -> bool {
    let rewrites = |refspec: &String| refspec.starts_with(['+', ':']) && refspec != ":";
    !["f force", "mirror", "d delete", "prune"].iter().any(|it| options.has(it))
        && !options.operands.iter().any(rewrites)
        && !repository.forces_pushes_to(options.operand(0))
}

/// With no conflict, either side is the committed version.
fn takes_a_side(options: &Options, repository: &Repository) -> bool {
    options.has("ours theirs") && repository.may_be_merging()
}

fn checks_out_files(
    options: &Options,
    repository: &Repository,
    exists: impl Fn(&str) -> bool,
) -> bool {
    let is_file = |name: &str| {
        let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
        let looks_so = name.contains('*') || name.starts_with([':', '.']) || name.ends_with('/');
        (looks_so || among(ending, FILE_ENDINGS) || exists(name)) && !repository.has_branch(name)
    };
    match (&*options.operands, options.before_dashes) {
        _ if options.has("b B orphan p patch") || takes_a_side(options, repository) => false,
        _ if options.has("pathspec-from-file") => true,
        (operands, Some(before)) => operands.len() > before,
        ([only], None) => is_file(only),
        (operands, None) => operands.len() > 1,
    }
}
