//! A target's command lines. No shell runs them.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use schemars::JsonSchema;
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::placeholders::{Placeholders, check_spelling};

/// The words of a command. Written as one string with shell quoting, or as a list.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Line", extend("type" = ["string", "array"]))]
pub struct CommandLine(Vec<String>);

/// A line that starts `{command}`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "CommandLine")]
pub struct Wrapper(pub CommandLine);

impl CommandLine {
    pub fn parse(text: &str) -> Result<Self, String> {
        let words = shell_words::split(text).map_err(|error| format!("{error} in the command"))?;
        Self::new(words)
    }

    pub fn new(words: Vec<String>) -> Result<Self, String> {
        if words.is_empty() {
            return Err("the command is empty".to_owned());
        }
        if let Some(word) = words.iter().find(|word| ["|", "&&", "||", "2>&1"].contains(&&***word))
        {
            return Err(format!(
                "no shell runs the command, so `{word}` needs `sh -c '…'` around it"
            ));
        }
        words.iter().try_for_each(|word| check_spelling(word))?;
        Ok(Self(words))
    }

    pub fn words(&self) -> &[String] {
        &self.0
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.0.iter().any(|word| word.contains(text))
    }

    /// The same command, started with these variables.
    pub fn with_variables(&self, variables: &BTreeMap<String, String>) -> Self {
        let assignments = variables.iter().map(|(name, value)| format!("{name}={value}"));
        Self(assignments.chain(self.0.clone()).collect())
    }

    /// The words to run. Inside a longer word, `{command}` is quoted for a shell.
    pub fn expand(&self, placeholders: &Placeholders, command: &[String]) -> Vec<String> {
        let expand = |word: &String| match word.as_str() {
            "{command}" => command.to_vec(),
            word => vec![placeholders.fill_with(word, Some(command))],
        };
        self.0.iter().flat_map(expand).collect()
    }

    /// Makes the relative paths that exist under `folder` absolute, since the lab starts the
    /// command elsewhere.
    pub fn anchor(&mut self, folder: &Path) {
        for word in &mut self.0 {
            let option = word
                .split_once('=')
                .and_then(|(name, value)| Some(format!("{name}={}", anchored(value, folder)?)));
            *word = anchored(word, folder).or(option).unwrap_or_else(|| {
                // A script for `sh -c`: only what is plainly a path is touched.
                let piece = |piece: &str| {
                    let plain = piece.starts_with("./") || piece.starts_with("../");
                    let path = anchored(piece, folder).filter(|_| plain);
                    path.map_or(piece.to_owned(), |path| shell_words::quote(&path).into_owned())
                };
                Vec::from_iter(word.split(' ').map(piece)).join(" ")
            });
        }
    }
}

/// A bare word such as `run` is more likely a subcommand than a file.
fn anchored(word: &str, folder: &Path) -> Option<String> {
    let path = folder.join(word);
    let named = word.contains(['/', '.']) && Path::new(word).is_relative() && path.exists();
    std::path::absolute(path).ok().filter(|_| named)?.to_str().map(str::to_owned)
}

impl Wrapper {
    /// Starts the command and nothing else.
    pub fn bare() -> Self {
        Self(CommandLine(vec!["{command}".to_owned()]))
    }
}

impl TryFrom<CommandLine> for Wrapper {
    type Error = String;

    fn try_from(line: CommandLine) -> Result<Self, String> {
        if line.mentions("{command}") {
            Ok(Self(line))
        } else {
            Err("the command lacks `{command}`; put it where the server or probe goes".to_owned())
        }
    }
}

impl<'de> Deserialize<'de> for CommandLine {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(CommandLineVisitor)
    }
}

struct CommandLineVisitor;

impl<'de> Visitor<'de> for CommandLineVisitor {
    type Value = CommandLine;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a command, as a string or a list of words")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<CommandLine, E> {
        CommandLine::parse(text).map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<CommandLine, A::Error> {
        let words = std::iter::from_fn(|| list.next_element().transpose());
        CommandLine::new(words.collect::<Result<_, _>>()?).map_err(A::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lab::layout::Layout;

    #[test]
    fn the_command_is_words_alone_and_quoted_inside_a_script() {
        let placeholders = Placeholders::new(&Layout::new(Path::new("/"), 0), 7);
        let line = CommandLine::parse("w -p {port} {command} 'exec {command}' '{print}'").unwrap();
        let words = line.expand(&placeholders, &["a b".into(), "c".into()]);
        assert_eq!(words, ["w", "-p", "7", "a b", "c", "exec 'a b' c", "{print}"]);
    }

    #[test]
    fn only_words_that_name_files_are_anchored() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["p.py", "run"] {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        let mut line =
            CommandLine::parse("py ./p.py run -c=p.py gone.py / 'exec ./p.py p.py'").unwrap();
        line.anchor(folder.path());
        let words = line.0.join("|").replace(folder.path().to_str().unwrap(), "@");
        assert_eq!(words, "py|@/p.py|run|-c=@/p.py|gone.py|/|exec @/p.py p.py");
    }

    #[test]
    fn a_misspelt_placeholder_is_an_error() {
        assert!(
            CommandLine::parse("x {workspce}").unwrap_err().contains("did you mean `{workspace}`")
        );
    }
}
