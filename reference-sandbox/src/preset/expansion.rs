//! Fills in the `${VARIABLE}` or `${VARIABLE:-default}` with which a preset's path or host starts.

use std::env;
use std::path::{Component, Path, PathBuf};

use crate::error::{Error, Result};

/// `None` if the variable is unset or empty, and has no default.
pub fn on_host(text: &str) -> Option<String> {
    expand(text, |name| env::var(name).ok().filter(|value| !value.is_empty()))
}

pub fn path_on_host(text: &str) -> Result<Option<PathBuf>> {
    let Some(path) = on_host(text).map(PathBuf::from) else { return Ok(None) };
    match path.strip_prefix("~") {
        Ok(rest) => Ok(env::home_dir().map(|home| home.join(rest))),
        // A variable that holds a relative path is ignored, as its own program would be told to.
        Err(_) if path.is_absolute() || text.starts_with('$') => {
            Ok(path.is_absolute().then_some(path))
        }
        Err(_) => Err(Error::new(format!("`{text}` must start with `/`, `~` or a variable"))),
    }
}

/// The command does not get the variable, so it looks in the default place. `None` if that is not
/// within the home.
pub fn name_in_home(text: &str) -> Option<PathBuf> {
    let path = expand(text, |_| None)?;
    let name = Path::new(&path).strip_prefix("~").ok()?;
    let is_plain = name.components().all(|part| matches!(part, Component::Normal(_)));
    (is_plain && name.components().next().is_some()).then(|| name.into())
}

fn expand(text: &str, value_of: impl Fn(&str) -> Option<String>) -> Option<String> {
    let Some((inner, rest)) = text.strip_prefix("${").and_then(|it| it.split_once('}')) else {
        return Some(text.into());
    };
    let (name, default) = inner.split_once(":-").map_or((inner, None), |(a, b)| (a, Some(b)));
    Some(value_of(name).or_else(|| default.map(Into::into))? + rest)
}
