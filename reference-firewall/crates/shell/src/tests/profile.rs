//! Keeps the coding profile's lists of paths equal to the table that the sandbox reads too.

use mcpeval_workspace::protected::{hook_credentials, hook_protected};

const PROFILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../policy/src/coding.yaml");
const REGENERATE: &str = "UPDATE_PROFILE=1 cargo test -p mcpeval-firewall-shell profile";

/// The profile with the items of one list under `coding` replaced.
fn with_list(profile: &str, key: &str, patterns: &[String]) -> String {
    let head = format!("\n  {key}:\n");
    let (before, rest) = profile.split_once(&head).unwrap();
    let (_, after) = rest.split_once("\n\n").unwrap();
    let item = |pattern: &String| match pattern.starts_with(['*', '!', '#']) {
        true => format!("    - \"{pattern}\"\n"),
        false => format!("    - {pattern}\n"),
    };
    format!("{before}{head}{}\n{after}", patterns.iter().map(item).collect::<String>())
}

#[test]
fn the_profiles_paths_are_those_of_the_shared_table() {
    let profile = std::fs::read_to_string(PROFILE).unwrap();
    let generated = with_list(&profile, "protected", &hook_protected());
    let generated = with_list(&generated, "credentials", &hook_credentials());
    if std::env::var_os("UPDATE_PROFILE").is_some() {
        std::fs::write(PROFILE, &generated).unwrap();
    }
    assert!(
        std::fs::read_to_string(PROFILE).unwrap() == generated,
        "coding.yaml differs from the table in mcpeval-workspace. To regenerate it: {REGENERATE}"
    );
}
