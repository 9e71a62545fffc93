//! The AppArmor profile that lets this program make user namespaces.

use std::path::Path;

use crate::error::{Error, Result};

const PROFILE: &str = include_str!("../apparmor/mcpeval-sandbox");
const USUAL_HEAD: &str = r#"mcpeval-sandbox "/usr/local/bin/mcpeval-sandbox""#;

/// The sandbox is part of three programs, and each needs a profile of its own name.
pub fn profile(program: &Path) -> Result<String> {
    let is_plain =
        |path: &&str| path.chars().all(|it| it.is_alphanumeric() || " /._+-".contains(it));
    let path = program.to_str().filter(is_plain).ok_or_else(|| {
        Error::new(format!("AppArmor would read {} as a pattern", program.display()))
            .hint("install the program under a plain path, such as /usr/local/bin")
    })?;
    let name = path.rsplit('/').next().unwrap_or(path).replace(' ', "-");
    Ok(PROFILE.replace(USUAL_HEAD, &format!("{name} \"{path}\"")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_profile_names_the_program_and_takes_no_rules_from_its_path() {
        let text = profile("/opt/my tools/mcpeval".as_ref()).unwrap();
        assert!(text.contains("profile mcpeval \"/opt/my tools/mcpeval\" flags"), "{text}");
        assert!(profile("/opt/*\" {}".as_ref()).is_err());
    }
}
