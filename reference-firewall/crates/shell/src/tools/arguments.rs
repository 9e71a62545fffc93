//! Finds a tool's arguments by name, whatever the names' letter case, underscores and hyphens.

use firewall_wire::json::Json;

use crate::text::Text;

/// How far below the arguments an object is still looked at.
const MAX_DEPTH: usize = 4;

/// The values under these keys, which are in lower case and without `_` or `-`.
pub fn values<'a>(object: &'a Json, keys: &[&str]) -> Vec<&'a Json> {
    let Json::Object(members) = object else { return Vec::new() };
    let is_wanted = |key: &str| keys.contains(&key.to_lowercase().replace(['_', '-'], "").as_str());
    members.iter().filter(|(key, _)| is_wanted(key)).map(|(_, value)| value).collect()
}

/// The strings under these keys, alone or in lists.
pub fn strings(object: &Json, keys: &[&str]) -> Vec<Text> {
    values(object, keys).into_iter().flat_map(strings_in).collect()
}

pub fn strings_in(value: &Json) -> Vec<Text> {
    let items = match value {
        Json::Array(items) => items.as_slice(),
        one => std::slice::from_ref(one),
    };
    items.iter().filter_map(Json::as_str).map(Text::from).collect()
}

/// The arguments themselves, and then the objects inside them.
pub fn objects(arguments: &Json) -> Vec<&Json> {
    let (mut found, mut level) = (Vec::new(), vec![arguments]);
    for _ in 0..=MAX_DEPTH {
        found.extend(level.iter().filter(|it| matches!(it, Json::Object(_))));
        let inside = level.into_iter().flat_map(|value| match value {
            Json::Object(members) => Vec::from_iter(members.values()),
            Json::Array(items) => Vec::from_iter(items),
            _ => Vec::new(),
        });
        level = inside.collect();
    }
    found
}
