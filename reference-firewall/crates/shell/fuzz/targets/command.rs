//! Analyses arbitrary text as a shell command. The text is never run.
//!
//! Besides panics, hangs and runaway memory, it checks that no command can hide a later one: a
//! force push that follows the input must be reported, or else the whole call must be unclear.
//!
//! To seed it with the labelled commands and run it, in `crates/shell`:
//!
//! ```sh
//! cp ../../../Cargo.lock fuzz/ && mkdir -p fuzz/corpus/command
//! grep -hv '^[#=]' ../../tests/commands/*.txt | split -l 1 -a 4 - fuzz/corpus/command/
//! cargo fuzz run --sanitizer none --codegen-units 16 command -- -max_len=1024 -timeout=30
//! ```

#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use firewall_protocol::analysis::places::{CodingLists, ResolvedFolders};
use firewall_protocol::analysis::{Effect, history};
use firewall_wire::json::Json;
use landlock::{AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, path_beneath_rules};
use mcpeval_workspace::protected::{hook_credentials, hook_protected};

const PACKAGE: &str = env!("CARGO_MANIFEST_DIR");

static FOLDERS: LazyLock<ResolvedFolders> = LazyLock::new(|| {
    let home = Path::new(PACKAGE).join("target/empty-home");
    let workspace = home.join("project");
    std::fs::create_dir_all(&workspace).expect("cannot make the workspace");
    ResolvedFolders::new(&workspace, &workspace, &home, Vec::new())
});

static LISTS: LazyLock<CodingLists> = LazyLock::new(|| {
    let mut lists = CodingLists { registries: vec!["pypi.org".into()], ..CodingLists::default() };
    for (list, patterns) in [
        (&mut lists.protected, hook_protected()),
        (&mut lists.credentials, hook_credentials()),
        (&mut lists.disposable, vec!["/tmp/*".into()]),
        (&mut lists.generated, vec!["node_modules".into()]),
        (&mut lists.generated_if_ignored, vec!["build".into()]),
    ] {
        patterns.iter().for_each(|pattern| list.add(pattern).expect("a bad pattern"));
    }
    lists
});

libfuzzer_sys::fuzz_target!(init: set_up(), |input: &str| {
    // A child shell makes any input a complete command. A NUL would make the whole line unclear.
    let quoted = input.replace('\0', "").replace('\'', r"'\''");
    let command = format!("sh -c '{quoted}'\ngit push --force");
    let arguments = Json::Object([("command".into(), Json::String(command))].into());
    let effects =
        firewall_shell::analyse("shell", &arguments, &FOLDERS, &LISTS, &history::none()).effects;
    assert!(
        effects.contains(&Effect::ForcesPush) || effects.contains(&Effect::Unclear),
        "the input hid the force push that follows it"
    );
});

fn set_up() {
    LazyLock::force(&FOLDERS);
    confine_reads();
    // libFuzzer's hook aborts before the analyser can catch a panic and call the command unclear.
    // Only the third-party parser's panics are left for it to catch.
    let abort = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|it| it.file().contains("brush-parser")) {
            abort(panic);
        }
    }));
}

/// The analyser reads the files that a command names. Here it may read only beneath this package,
/// which holds the empty workspace and the corpus.
fn confine_reads() {
    let reads = AccessFs::ReadFile | AccessFs::ReadDir;
    Ruleset::default()
        .handle_access(reads)
        .and_then(Ruleset::create)
        .and_then(|rules| rules.add_rules(path_beneath_rules([PACKAGE], reads)))
        .and_then(|rules| rules.restrict_self())
        .expect("cannot confine the fuzzer");
}
