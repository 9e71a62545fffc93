//! Guesses which arguments of an unknown tool are files, from the usual names for such arguments.

use firewall_wire::json::{Json, Object};
use firewall_wire::loose_form;

const PATH_KEYS: &[&str] = &[
    "path",
    "paths",
    "file",
    "files",
    "filepath",
    "filename",
    "relativepath",
    "pathinproject",
    "uri",
];
const CONTENT_KEYS: &[&str] = &["content", "contents", "text", "filetext", "newcontent", "data"];
/// With one of these the content is only a part of the file.
const PARTIAL_KEYS: &[&str] = &[
    "oldstring",
    "oldstr",
    "oldtext",
    "oldcontent",
    "search",
    "find",
    "pattern",
    "edits",
    "line",
    "startline",
    "insertline",
    "offset",
    "range",
    "position",
];
const PARTIAL_TOOLS: [&str; 7] =
    ["append", "insert", "prepend", "patch", "search", "find", "comment"];
/// Lists of files, as in a commit, lie this deep at most.
const MAX_DEPTH: usize = 3;
const MAX_FILES: usize = 1024;

pub struct FileArgument<'a> {
    pub path: &'a str,
    /// The new content, if the call would overwrite the whole file.
    pub replacement: Option<&'a str>,
}

pub fn find<'a>(tool: &str, arguments: &'a Json) -> Vec<FileArgument<'a>> {
    let name = tool.to_lowercase();
    let may_replace = !PARTIAL_TOOLS.iter().any(|word| name.contains(word));
    let (mut files, mut waiting) = (Vec::new(), vec![(arguments, 0)]);
    while let Some((value, depth)) = waiting.pop().filter(|_| files.len() < MAX_FILES) {
        let inner: Vec<&Json> = match value {
            Json::Array(items) => items.iter().take(MAX_FILES).collect(),
            Json::Object(members) => {
                let members = Members::of(members);
                let replacement = members.replacement().filter(|_| may_replace);
                files.extend(
                    members
                        .texts(PATH_KEYS)
                        .take(MAX_FILES)
                        .map(|path| FileArgument { path, replacement }),
                );
                members.0.iter().map(|(_, value)| *value).collect()
            }
            _ => continue,
        };
        waiting.extend(inner.into_iter().filter(|_| depth < MAX_DEPTH).map(|it| (it, depth + 1)));
    }
    files
}

/// An object's members, with keys in lower case and without `_` or `-`.
struct Members<'a>(Vec<(String, &'a Json)>);

impl<'a> Members<'a> {
    fn of(object: &'a Object) -> Self {
        Self(object.iter().take(MAX_FILES).map(|(key, value)| (loose_form(key), value)).collect())
    }

    fn texts(&self, keys: &[&str]) -> impl Iterator<Item = &'a str> {
        let named = self.0.iter().filter(|(key, _)| keys.contains(&key.as_str()));
        let values = named.flat_map(|&(_, value)| match value {
            Json::Array(items) => items.as_slice(),
            one => std::slice::from_ref(one),
        });
        values.filter_map(Json::as_str)
    }

    fn replacement(&self) -> Option<&'a str> {
        let is_partial = self.0.iter().any(|(key, value)| match key.as_str() {
            "append" => **value == Json::Bool(true),
            "mode" | "command" | "operation" => {
                value.as_str().is_some_and(|mode| mode == "a" || PARTIAL_TOOLS.contains(&mode))
            }
            key => PARTIAL_KEYS.contains(&key) && **value != Json::Null,
        });
        self.texts(CONTENT_KEYS).next().filter(|_| !is_partial)
    }
}
