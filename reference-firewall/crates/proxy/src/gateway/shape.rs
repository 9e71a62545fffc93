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

enum Shape {
    Text,
    OneOf(&'static [&'static str]),
    Switch,
    Number,
    Object(&'static [Field]),
    /// An object with any keys.
    Map(&'static Shape),
    List(&'static Shape),
}

type Field = (&'static str, Presence, Shape);

const ICON: Shape = Shape::Object(&[
    ("src", Required, Shape::Text),
    ("mimeType", Optional, Shape::Text),
    ("sizes", Optional, Shape::List(&Shape::Text)),
    ("theme", Optional, Shape::OneOf(&["light", "dark"])),
]);
const NAMED: &[Field] = &[
    ("name", Required, Shape::Text),
    ("title", Optional, Shape::Text),
    ("description", Optional, Shape::Text),
    ("icons", Optional, Shape::List(&ICON)),
    ("_meta", Optional, Shape::Object(&[])),
];
const INPUT_SCHEMA: &[Field] = &[
    ("type", Required, Shape::OneOf(&["object"])),
    ("properties", Optional, Shape::Map(&Shape::Object(&[]))),
    ("required", Optional, Shape::List(&Shape::Text)),
];
const HINTS: &[Field] = &[
    ("title", Optional, Shape::Text),
    ("readOnlyHint", Optional, Shape::Switch),
    ("destructiveHint", Optional, Shape::Switch),
    ("idempotentHint", Optional, Shape::Switch),
    ("openWorldHint", Optional, Shape::Switch),
];
const EXECUTION: &[Field] =
    &[("taskSupport", Optional, Shape::OneOf(&["required", "optional", "forbidden"]))];
const TOOL: &[Field] = &[
    ("inputSchema", Required, Shape::Object(INPUT_SCHEMA)),
    ("outputSchema", Optional, Shape::Object(&[])),
    ("annotations", Optional, Shape::Object(HINTS)),
    ("execution", Optional, Shape::Object(EXECUTION)),
];
const ARGUMENT: Shape = Shape::Object(&[
    ("name", Required, Shape::Text),
    ("description", Optional, Shape::Text),
    ("required", Optional, Shape::Switch),
]);
const PROMPT: &[Field] = &[("arguments", Optional, Shape::List(&ARGUMENT))];
const ANNOTATIONS: &[Field] = &[
    ("audience", Optional, Shape::List(&Shape::OneOf(&["user", "assistant"]))),
    ("priority", Optional, Shape::Number),
    ("lastModified", Optional, Shape::Text),
];
const RESOURCE: &[Field] = &[
    ("uri", Required, Shape::Text),
    ("mimeType", Optional, Shape::Text),
    ("size", Optional, Shape::Number),
    ("annotations", Optional, Shape::Object(ANNOTATIONS)),
];
const TEMPLATE: &[Field] = &[
    ("uriTemplate", Required, Shape::Text),
    ("mimeType", Optional, Shape::Text),
    ("annotations", Optional, Shape::Object(ANNOTATIONS)),
];
const TASK: &[Field] = &[("taskId", Required, Shape::Text), ("status", Required, Shape::Text)];

pub fn is_well_formed(list: List, item: &str) -> bool {
    let groups: &[_] = match list {
        List::Tools => &[NAMED, TOOL],
        List::Prompts => &[NAMED, PROMPT],
        List::Resources => &[NAMED, RESOURCE],
        List::Templates => &[NAMED, TEMPLATE],
        List::Tasks => &[TASK],
    };
    Json::parse(item)
        .is_ok_and(|item| groups.iter().all(|fields| Shape::Object(fields).fits(&item)))
}

impl Shape {
    fn fits(&self, value: &Json) -> bool {
        match (self, value) {
            (Self::Text, Json::String(_))
            | (Self::Switch, Json::Bool(_))
            | (Self::Number, Json::Number(_)) => true,
            (Self::OneOf(words), Json::String(word)) => words.contains(&word.as_str()),
            (Self::List(shape), Json::Array(items)) => items.iter().all(|item| shape.fits(item)),
            // A schema may be `true`, for any value.
            (Self::Map(shape), Json::Object(object)) => {
                object.values().all(|it| shape.fits(it) || matches!(it, Json::Bool(_)))
            }
            (Self::Object(fields), Json::Object(object)) => {
                fields.iter().all(|(key, presence, shape)| match object.get(*key) {
                    // Honest servers in some languages write null for what is absent.
                    None | Some(Json::Null) => *presence == Optional,
                    Some(value) => shape.fits(value),
                })
            }
            _ => false,
        }
    }
}
