//! A company's own policies, which a rule can ask about a call: a service that speaks OPA's REST API,
//! or a file of Cedar policies. Their "yes" only spares the call from that rule, and grants nothing.

#[cfg(feature = "cedar")]
mod cedar;
mod opa;

use std::fmt;
use std::path::PathBuf;

use firewall_base::error::Result;
use firewall_base::text_file::read_text;
use firewall_wire::yaml::Node;

use self::opa::Opa;
use crate::request::Request;

pub const DECIDER_KEYS: &[&str] = &["opa", "token_file", "ca", "timeout_ms", "cedar", "entities"];

pub struct Decider {
    engine: Engine,
    files: Files,
}

enum Engine {
    Opa(Opa),
    #[cfg(feature = "cedar")]
    Cedar(Box<cedar::Cedar>),
}

/// The files that were read for a decider, with their text.
#[derive(Default)]
struct Files(Vec<(PathBuf, String)>);

/// Why a decider gave no answer, as the end of a sentence. It quotes neither the call nor a URL.
pub type Failure = &'static str;

impl Decider {
    pub fn load(node: &Node) -> Result<Self> {
        let (fields, mut files) = (node.fields(DECIDER_KEYS)?, Files::default());
        let engine = match (fields.get("opa"), fields.get("cedar")) {
            (Some(_), None) => Engine::Opa(Opa::load(node, &mut files)?),
            #[cfg(feature = "cedar")]
            (None, Some(_)) => Engine::Cedar(cedar::Cedar::load(node, &mut files)?.into()),
            #[cfg(not(feature = "cedar"))]
            (None, Some(file)) => {
                return Err(file
                    .error("this build cannot evaluate Cedar")
                    .hint("build mcpeval-firewall with `--features cedar`"));
            }
            _ => return Err(node.error("expected exactly one of `opa` and `cedar`")),
        };
        Ok(Self { engine, files })
    }

    pub fn allows(&self, request: Request) -> std::result::Result<bool, Failure> {
        match &self.engine {
            Engine::Opa(opa) => opa.allows(request),
            #[cfg(feature = "cedar")]
            Engine::Cedar(cedar) => cedar.allows(request),
        }
    }

    /// The text that it decides by, which belongs in the policy's digest. A token does not.
    pub fn source(&self) -> impl Iterator<Item = &str> {
        let is_local = !matches!(self.engine, Engine::Opa(_));
        self.files.0.iter().filter(move |_| is_local).map(|(_, text)| text.as_str())
    }

    pub fn has_current_files(&self) -> bool {
        self.files.0.iter().all(|(path, text)| read_text(path).is_ok_and(|now| now == *text))
    }
}

impl fmt::Display for Decider {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self.engine {
            Engine::Opa(_) => "the outside decider",
            #[cfg(feature = "cedar")]
            Engine::Cedar(_) => "Cedar",
        })
    }
}

impl Files {
    fn read(&mut self, node: &Node) -> Result<String> {
        let path = PathBuf::from(node.text()?);
        if path.is_relative() {
            return Err(node
                .error("this path must be absolute")
                .hint("a kernel does not run in the policy's folder"));
        }
        let text = read_text(&path).map_err(|error| node.error(error))?;
        self.0.push((path, text.clone()));
        Ok(text)
    }
}
