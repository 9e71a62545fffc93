//! The methods that the firewall governs.

use std::fmt;

use crate::loose_form;

pub const TOOLS_CALL: &str = "tools/call";
pub const SUBSCRIBE: &str = "resources/subscribe";
pub const LISTEN: &str = "subscriptions/listen";

/// The last two belong to the skills extension, and read by URI as well.
const CALLS: [(&str, Kind); 6] = [
    (TOOLS_CALL, Kind::Tool),
    ("prompts/get", Kind::Prompt),
    ("resources/read", Kind::Resource),
    (SUBSCRIBE, Kind::Resource),
    ("resources/directory/read", Kind::Resource),
    ("skills/get", Kind::Resource),
];
const LISTS: [(&str, List); 6] = [
    ("tools/list", List::Tools),
    ("prompts/list", List::Prompts),
    ("resources/list", List::Resources),
    ("resources/directory/read", List::Resources),
    ("resources/templates/list", List::Templates),
    ("skills/list", List::Skills),
];
const CLIENT_FEATURES: [(&str, ClientFeature); 3] = [
    ("sampling/createMessage", ClientFeature::Sampling),
    ("elicitation/create", ClientFeature::Elicitation),
    ("roots/list", ClientFeature::Roots),
];

/// What a call names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Tool,
    Prompt,
    Resource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    Tools,
    Prompts,
    Resources,
    Templates,
    Skills,
}

/// The client features of MCP: what a server may ask of a client.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClientFeature {
    Sampling,
    Elicitation,
    Roots,
}

/// Whether a lenient receiver could take this for a governed method that it is not.
pub fn is_look_alike(method: &str) -> bool {
    let letters = |name: &str| loose_form(name).replace(|c: char| !c.is_alphabetic(), "");
    let mut governed = (CALLS.iter().map(|(name, _)| *name))
        .chain(LISTS.iter().map(|(name, _)| *name))
        .chain(CLIENT_FEATURES.iter().map(|(name, _)| *name))
        .chain([LISTEN]);
    if governed.clone().any(|name| name == method) {
        return false;
    }
    let ours = letters(method);
    !method.bytes().all(|byte| byte.is_ascii_graphic())
        || governed.any(|name| letters(name) == ours)
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Tool, Self::Prompt, Self::Resource];

    pub fn from_method(method: &str) -> Option<Self> {
        value(&CALLS, method)
    }

    /// The usual method for a call of this kind.
    pub fn method(self) -> &'static str {
        method_for(&CALLS, self)
    }

    /// The parameter that says which one is called.
    pub fn key(self) -> &'static str {
        if self == Self::Resource { "uri" } else { "name" }
    }

    /// As a policy spells it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Tool => "tool",
            Self::Prompt => "prompt",
            Self::Resource => "resource",
        }
    }
}

impl List {
    pub fn from_method(method: &str) -> Option<Self> {
        value(&LISTS, method)
    }

    pub fn method(self) -> &'static str {
        method_for(&LISTS, self)
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::Tools => Kind::Tool,
            Self::Prompts => Kind::Prompt,
            Self::Resources | Self::Templates | Self::Skills => Kind::Resource,
        }
    }

    /// The field of a result that holds the entries, and the field that names each.
    pub fn keys(self) -> (&'static str, &'static str) {
        match self {
            Self::Tools => ("tools", "name"),
            Self::Prompts => ("prompts", "name"),
            Self::Resources => ("resources", "uri"),
            Self::Templates => ("resourceTemplates", "uriTemplate"),
            Self::Skills => ("skills", "uri"),
        }
    }
}

impl ClientFeature {
    pub fn from_method(method: &str) -> Option<Self> {
        value(&CLIENT_FEATURES, method)
    }

    pub fn method(self) -> &'static str {
        method_for(&CLIENT_FEATURES, self)
    }
}

impl fmt::Display for ClientFeature {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Sampling => "sampling",
            Self::Elicitation => "elicitation",
            Self::Roots => "roots",
        })
    }
}

fn value<T: Copy>(table: &[(&str, T)], method: &str) -> Option<T> {
    table.iter().find(|(name, _)| *name == method).map(|(_, value)| *value)
}

fn method_for<T: PartialEq>(table: &[(&'static str, T)], value: T) -> &'static str {
    table.iter().find(|(_, other)| *other == value).map_or("", |(name, _)| name)
}
