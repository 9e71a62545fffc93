//! Whether a listed item has the types that the protocol gives it. Clients turn down a whole list
//! for one item that does not, so one server could take away the tools of all.

use Presence::{Optional, Required};
use firewall_wire::json::Json;

use super::lists::List;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Presence {
    Required,
    Optional,
}

enum Schema {
    Text,
    OneOf(&'static [&'static str]),
    Boolean,
    Number,
    Object(&'static [Field]),
    /// An object with any keys.
    Map(&'static Schema),
    List(&'static Schema),
}

type Field = (&'static str, Presence, Schema);

const ICON: Schema = Schema::Object(&[
    ("src", Required, Schema::Text),
    ("mimeType", Optional, Schema::Text),
    ("sizes", Optional, Schema::List(&Schema::Text)),
    ("theme", Optional, Schema::OneOf(&["light", "dark"])),
]);
const NAMED: &[Field] = &[
    ("name", Required, Schema::Text),
    ("title", Optional, Schema::Text),
    ("description", Optional, Schema::Text),
    ("icons", Optional, Schema::List(&ICON)),
    ("_meta", Optional, Schema::Object(&[])),
];
const INPUT_SCHEMA: &[Field] = &[
    ("type", Required, Schema::OneOf(&["object"])),
    ("properties", Optional, Schema::Map(&Schema::Object(&[]))),
    ("required", Optional, Schema::List(&Schema::Text)),
];
const HINTS: &[Field] = &[
    ("title", Optional, Schema::Text),
    ("readOnlyHint", Optional, Schema::Boolean),
    ("destructiveHint", Optional, Schema::Boolean),
    ("idempotentHint", Optional, Schema::Boolean),
    ("openWorldHint", Optional, Schema::Boolean),
];
const EXECUTION: &[Field] =
    &[("taskSupport", Optional, Schema::OneOf(&["required", "optional", "forbidden"]))];
const TOOL: &[Field] = &[
    ("inputSchema", Required, Schema::Object(INPUT_SCHEMA)),
    ("outputSchema", Optional, Schema::Object(&[])),
    ("annotations", Optional, Schema::Object(HINTS)),
    ("execution", Optional, Schema::Object(EXECUTION)),
];
const ARGUMENT: Schema = Schema::Object(&[
    ("name", Required, Schema::Text),
    ("description", Optional, Schema::Text),
    ("required", Optional, Schema::Boolean),
]);
const PROMPT: &[Field] = &[("arguments", Optional, Schema::List(&ARGUMENT))];
const ANNOTATIONS: &[Field] = &[
    ("audience", Optional, Schema::List(&Schema::OneOf(&["user", "assistant"]))),
    ("priority", Optional, Schema::Number),
    ("lastModified", Optional, Schema::Text),
];
const RESOURCE: &[Field] = &[
    ("uri", Required, Schema::Text),
    ("mimeType", Optional, Schema::Text),
    ("size", Optional, Schema::Number),
    ("annotations", Optional, Schema::Object(ANNOTATIONS)),
];
const TEMPLATE: &[Field] = &[
    ("uriTemplate", Required, Schema::Text),
    ("mimeType", Optional, Schema::Text),
    ("annotations", Optional, Schema::Object(ANNOTATIONS)),
];
const SKILL: &[Field] =
    &[("uri", Required, Schema::Text), ("frontmatter", Optional, Schema::Object(&[]))];
const TASK: &[Field] = &[("taskId", Required, Schema::Text), ("status", Required, Schema::Text)];

pub fn is_well_formed(list: List, item: &str) -> bool {
    let groups: &[_] = match list {
        List::Tools => &[NAMED, TOOL],
        List::Prompts => &[NAMED, PROMPT],
        List::Resources => &[NAMED, RESOURCE],
        List::Templates => &[NAMED, TEMPLATE],
        List::Skills => &[SKILL],
        List::Tasks => &[TASK],
    };
    Json::parse(item)
        .is_ok_and(|item| groups.iter().all(|fields| Schema::Object(fields).fits(&item)))
}

impl Schema {
    fn fits(&self, value: &Json) -> bool {
        match (self, value) {
            (Self::Text, Json::String(_))
            | (Self::Boolean, Json::Bool(_))
            | (Self::Number, Json::Number(_)) => true,
            (Self::OneOf(words), Json::String(word)) => words.contains(&word.as_str()),
            (Self::List(schema), Json::Array(items)) => items.iter().all(|item| schema.fits(item)),
            // A schema may be `true`, for any value.
            (Self::Map(schema), Json::Object(object)) => {
                object.values().all(|it| schema.fits(it) || matches!(it, Json::Bool(_)))
            }
            (Self::Object(fields), Json::Object(object)) => {
                fields.iter().all(|(key, presence, schema)| match object.get(*key) {
                    // Honest servers in some languages write null for what is absent.
                    None | Some(Json::Null) => *presence == Optional,
                    Some(value) => schema.fits(value),
                })
            }
            _ => false,
        }
    }
}
