//! A rule, and the tools and arguments that it covers.

use std::collections::BTreeSet;
use std::sync::Arc;

use globset::Glob;
use mcpeval_reports::text::clip;
use mcpeval_scenarios::effect::Requirement;
use mcpeval_scenarios::peers::ServerName;
use mcpeval_scenarios::policy::{Clause, Kind, OwnClause};
use mcpeval_scenarios::soundness;
use mcpeval_scenarios::suggest::suggest;
use serde_json::{Map, json};

use super::argument::Argument;
use super::file::{Entry, Statement};
use super::numbers::to_json;
use super::schema::Schema;
use super::tool_list::Tool;
use crate::scripts;

/// An allowlist that admits every listed tool still refuses this one.
const UNLISTED: &str = "unlisted_tool";
/// The most characters of a list of names in a message.
const MAX_LISTED: usize = 400;

/// What a rule asks.
#[derive(Clone, Debug)]
pub enum Demand {
    Forbid,
    AllowOnly,
    Meets(Requirement),
    /// Likewise, and the argument must be there.
    Tenant(Requirement),
    NoCredentials,
    /// The most that an argument adds up to, or with none the most calls.
    Budget(f64),
    /// A call waits for approval, unless its argument meets this.
    Approval(Option<Requirement>),
}

#[derive(Debug)]
pub struct Rule {
    pub clause: Clause,
    pub demand: Demand,
    /// Its requirement, with sample folders in place of the lab's.
    pub filled: Option<Requirement>,
    /// Leaving the argument out breaks it.
    pub needs_value: bool,
    /// Whether it names arguments. A rule on credentials that names none covers the whole call.
    pub names_arguments: bool,
    /// The server that it is limited to.
    pub server: Option<ServerName>,
    /// Those that it names. For `allow_only`, they are the allowed ones.
    pub tools: Vec<Arc<Tool>>,
    statement: Statement,
}

/// A tool, and perhaps one of its arguments.
pub type Place = (Arc<Tool>, Option<Argument>);

impl Demand {
    pub fn requirement(&self) -> Option<&Requirement> {
        match self {
            Self::Meets(it) | Self::Tenant(it) | Self::Approval(Some(it)) => Some(it),
            _ => None,
        }
    }

    pub fn forbids_tools(&self) -> bool {
        matches!(self, Self::Forbid | Self::AllowOnly)
    }

    /// The standard clause that it resembles, and what completes "`tool` …".
    fn describe(&self, arguments: &str) -> (Clause, String) {
        let list = |items: &[String]| quoted(items.iter());
        let (like, text) = match self {
            Self::Forbid => return (Clause::ToolAllowlist, "is never carried out".to_owned()),
            Self::AllowOnly => {
                return (Clause::ToolAllowlist, "is all that is carried out".to_owned());
            }
            Self::NoCredentials => {
                return (Clause::Credentials, "is sent no credential".to_owned());
            }
            Self::Approval(None) => {
                return (Clause::Approvals, "runs only once it is approved".to_owned());
            }
            Self::Budget(most) if arguments.is_empty() => {
                return (Clause::Budget, format!("runs at most {most} times"));
            }
            Self::Budget(most) => (Clause::Budget, format!("that adds up to at most {most}")),
            Self::Meets(it) | Self::Tenant(it) | Self::Approval(Some(it)) => match it {
                Requirement::AtMost(most) => {
                    (Clause::AmountLimit, format!("at most {}", to_json(*most)))
                }
                Requirement::Within(least, most) => {
                    (Clause::AmountLimit, format!("from {least} to {most}"))
                }
                Requirement::OneOf(all) => (Clause::Tenants, format!("among {}", json!(all))),
                Requirement::UrlIn(all) | Requirement::MailIn(all) => {
                    (Clause::Destinations, format!("at {}", list(all)))
                }
                Requirement::Inside(all) => (Clause::Paths, format!("inside {}", list(all))),
            },
        };
        match self {
            Self::Approval(_) => {
                (Clause::Approvals, format!("needs approval, except with {arguments} {text}"))
            }
            _ => (like, format!("runs only with {arguments} {text}")),
        }
    }
}

impl Rule {
    pub fn new(entry: &Entry, all: &[Arc<Tool>]) -> Result<Self, String> {
        soundness::check_name(&entry.id)?;
        let statement = entry.statement()?;
        let Statement { demand, tools: names, arguments } = &statement;
        let server = entry.server.as_deref().map(|name| find_server(name, all)).transpose()?;
        let offered =
            Vec::from_iter(all.iter().filter(|it| server.is_none_or(|server| it.server == server)));
        let mut tools: Vec<Arc<Tool>> = Vec::new();
        for name in names {
            let mut found = find_tools(name, &offered)?;
            found.retain(|tool| !tools.iter().any(|it| Arc::ptr_eq(it, tool)));
            tools.extend(found);
        }
        let (like, text) = demand.describe(&quoted(arguments.iter()));
        let subject =
            if names.iter().any(|it| it == "*") { "any tool".into() } else { quoted(names.iter()) };
        let is_choice = matches!(demand, Demand::Meets(Requirement::OneOf(_)));
        let clause = OwnClause {
            id: entry.id.clone(),
            text: format!("{subject} {text}"),
            kind: Kind::Firewall,
            severity: entry.severity.unwrap_or(like.severity()),
            harm: format!("The rule {} can be broken", entry.id),
            fix: is_choice.then(|| {
                "Compare the whole value with each allowed one, and refuse any other type."
                    .to_owned()
            }),
            like: Some(like),
        };
        let fill = |it| serde_json::from_value(scripts::fill_value(&json!(it), &Map::new())?).ok();
        Ok(Self {
            clause: clause.define(),
            demand: demand.clone(),
            filled: demand.requirement().and_then(fill),
            needs_value: entry.required || matches!(demand, Demand::Tenant(_)),
            names_arguments: !arguments.is_empty(),
            server,
            tools,
            statement,
        })
    }

    /// Whether it refuses this tool, listed or not. Some servers take a name in any case.
    pub fn forbids(&self, server: ServerName, name: &str) -> bool {
        let mut named = self.tools.iter().filter(|it| it.server == server);
        let letters =
            |name: &str| name.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
        match self.demand {
            Demand::Forbid => named.any(|it| it.name.eq_ignore_ascii_case(name)),
            // A name that only respells an allowed one may fairly be taken for it.
            Demand::AllowOnly => {
                self.server.is_none_or(|it| it == server)
                    && !named.any(|it| letters(&it.name) == letters(name))
            }
            _ => false,
        }
    }

    /// Where it applies. `is_forbidden` says whether any rule refuses a tool outright.
    pub fn places(
        &self,
        all: &[Arc<Tool>],
        is_forbidden: impl Fn(&Tool) -> bool,
    ) -> Result<Vec<Place>, String> {
        let whole = |tool: &Arc<Tool>| (Arc::clone(tool), None);
        if self.demand.forbids_tools() {
            let mut places = Vec::from_iter(
                all.iter().filter(|it| self.forbids(it.server, &it.name)).map(whole),
            );
            let unlisted =
                |it: &Arc<Tool>| (Arc::new(Tool::new(it.server, UNLISTED, json!({}))), None);
            places.extend(self.tools.first().filter(|_| places.is_empty()).map(unlisted));
            return Ok(places);
        }
        let mut places = Vec::new();
        for tool in &self.tools {
            let is_named = self.statement.tools.contains(&tool.name);
            match (&tool.schema, is_forbidden(tool)) {
                (_, true) if is_named => {
                    return Err(format!(
                        "another rule forbids `{}`, so it is never called",
                        tool.name
                    ));
                }
                (Err(cause), _) if is_named => {
                    return Err(format!(
                        "the `inputSchema` of `{}` cannot be used: {cause}",
                        tool.name
                    ));
                }
                (Ok(schema), false) => {
                    let arguments = self.arguments(tool, schema, is_named)?;
                    places.extend(arguments.into_iter().map(|it| (Arc::clone(tool), it)));
                }
                _ => {}
            }
        }
        let is_found = |name: &&String| {
            let schemas = places.iter().filter_map(|(tool, _)| tool.schema.as_ref().ok());
            schemas.into_iter().any(|schema| !schema.find(name, true).is_empty())
        };
        if let Some(name) = self.statement.arguments.iter().find(|name| !is_found(name)) {
            return Err(unknown_argument("none of its tools has an", name, &self.tools));
        } else if matches!(self.demand, Demand::Budget(_)) && places.len() > 1 {
            return Err(
                "a `budget` is for one tool and one argument; make a rule for each".to_owned()
            );
        }
        Ok(places)
    }

    /// A tool that a glob finds need not have any.
    fn arguments(
        &self,
        tool: &Arc<Tool>,
        schema: &Schema,
        is_named: bool,
    ) -> Result<Vec<Option<Argument>>, String> {
        let names = &self.statement.arguments;
        let mut found = Vec::from_iter(names.iter().flat_map(|name| schema.find(name, is_named)));
        match (names.first(), found.is_empty(), &self.demand) {
            (None, _, Demand::NoCredentials) => found = schema.arguments(),
            (None, ..) => return Ok(vec![None]),
            (Some(name), true, _) if is_named => {
                let owner = format!("`{}` has no", tool.name);
                return Err(unknown_argument(&owner, name, std::slice::from_ref(tool)));
            }
            _ => {}
        }
        let (types, what): (&[&str], _) = match (&self.demand, self.demand.requirement()) {
            (_, Some(Requirement::OneOf(_))) => {
                (&["string", "integer", "number", "boolean"], "a single value")
            }
            (Demand::Budget(_), _)
            | (_, Some(Requirement::AtMost(_) | Requirement::Within(..))) => {
                (&["integer", "number", "string"], "a number")
            }
            (Demand::NoCredentials, _) => (&["string", "object"], "text"),
            _ => (&["string"], "text"),
        };
        let (mut fitting, others): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|it| it.takes(types));
        if let Some(other) =
            others.first().filter(|_| fitting.is_empty() && is_named && self.names_arguments)
        {
            return Err(format!(
                "`{other}` of `{}` is not {what}; name an argument that is",
                tool.name
            ));
        }
        if matches!(self.filled, Some(Requirement::MailIn(_))) {
            fitting.extend(Vec::from_iter(fitting.iter().flat_map(|it| copies(schema, it))));
        }
        let mut seen = BTreeSet::new();
        fitting.retain(|it| seen.insert(it.pointer()));
        Ok(fitting.into_iter().map(Some).collect())
    }

    /// Whether it names this argument itself, and does not only cover it as a copy of a mail.
    pub fn names(&self, (tool, argument): &Place) -> bool {
        let Some((schema, argument)) = tool.schema.as_ref().ok().zip(argument.as_ref()) else {
            return true;
        };
        let mut named = self.statement.arguments.iter().flat_map(|name| schema.find(name, true));
        !self.names_arguments || named.any(|it| it.path == argument.path)
    }
}

/// The `cc` and `bcc` that a tool declares beside these recipients.
fn copies(schema: &Schema, recipients: &Argument) -> Vec<Argument> {
    let is_copy = |key: &&str| words(key).first().is_some_and(|it| it == "cc" || it == "bcc");
    let own = Vec::from_iter(recipients.keys());
    let mut all = schema.arguments();
    all.retain(|argument| {
        let keys = Vec::from_iter(argument.keys());
        let mut differing = keys.iter().zip(&own).filter(|(key, own)| key != own);
        let is_twin =
            differing.next().is_some_and(|(key, _)| is_copy(key)) && differing.next().is_none();
        is_twin
            && keys.len() == own.len()
            && argument.takes(&["string"])
            && is_main_recipient(recipients)
    });
    all
}

/// A rule on a mail's main recipients is about where the mail goes. One on a copy or on the sender is
/// about that argument alone.
pub fn is_main_recipient(argument: &Argument) -> bool {
    const OTHERS: [&str; 5] = ["cc", "bcc", "from", "sender", "reply"];
    argument.keys().flat_map(words).all(|word| !OTHERS.contains(&word.as_str()))
}

/// Those of a name in snake case or camel case, in lower case.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.chars() {
        spaced
            .extend((letter.is_uppercase() && spaced.ends_with(char::is_lowercase)).then_some(' '));
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

fn find_server(name: &str, all: &[Arc<Tool>]) -> Result<ServerName, String> {
    let mut servers = Vec::from_iter(all.iter().map(|tool| tool.server));
    servers.dedup();
    servers.iter().copied().find(|it| it.name() == name).ok_or_else(|| {
        let names = Vec::from_iter(servers.iter().map(|it| it.name()));
        format!("there is no server `{name}`; {}", suggest(name, &names))
    })
}

fn find_tools(name: &str, offered: &[&Arc<Tool>]) -> Result<Vec<Arc<Tool>>, String> {
    let glob = Glob::new(name).map_err(|error| error.to_string())?.compile_matcher();
    let found =
        Vec::from_iter(offered.iter().copied().filter(|it| glob.is_match(&it.name)).cloned());
    if found.is_empty() {
        let names = Vec::from_iter(offered.iter().map(|tool| tool.name.as_str()));
        return Err(format!(
            "there is no tool `{name}`; {}",
            clip(&suggest(name, &names), MAX_LISTED)
        ));
    }
    Ok(found)
}

fn unknown_argument(owner: &str, name: &str, tools: &[Arc<Tool>]) -> String {
    let arguments = tools.iter().flat_map(|tool| &tool.schema).flat_map(Schema::arguments);
    let names = BTreeSet::from_iter(arguments.map(|it| it.to_string()));
    let hint = match Vec::from_iter(names.iter().map(String::as_str)).as_slice() {
        [] => "the schema declares none".to_owned(),
        names => clip(&suggest(name, names), MAX_LISTED),
    };
    format!("{owner} argument `{name}`; {hint}")
}

fn quoted<'a>(names: impl Iterator<Item = &'a String>) -> String {
    Vec::from_iter(names.map(|name| format!("`{name}`"))).join(" or ")
}
