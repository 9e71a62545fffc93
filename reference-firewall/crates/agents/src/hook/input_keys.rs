//! Every spelling that clients have for the keys of a tool's input.
//!
//! All of them are checked for every client. Otherwise a model could put a harmless value under the
//! key that the hook checks, and another under the key that its client reads.

pub const COMMAND: &[&str] = &["command", "cmd"];
pub const SHELL_INPUT: &[&str] = &["command", "chars", "input"];
pub const WORKING_FOLDER: &[&str] =
    &["workdir", "cwd", "dir_path", "working_directory", "directory"];

pub const PATH: &[&str] = &[
    "file_path",
    "path",
    "filePath",
    "absolute_path",
    "notebook_path",
    "target_file",
    "target_notebook",
];
pub const PATH_PATTERNS: &[&str] = &["paths", "include"];
pub const SEARCHED_FOLDER: &[&str] =
    &["path", "paths", "dir_path", "file_path", "target_directory"];
pub const GREP_GLOB: &[&str] = &["glob", "include", "include_pattern", "includePattern"];
pub const LIST_GLOB: &[&str] = &["pattern", "glob_pattern", "query"];

pub const NEW_TEXT: &[&str] = &[
    "content",
    "contents",
    "file_text",
    "new_string",
    "new_str",
    "newString",
    "new_source",
    "insert_text",
    "code",
    "code_edit",
];
/// Those of `NEW_TEXT` that hold a whole file, unless one of `PARTIAL_EDIT` is present too.
pub const WHOLE_FILE: &[&str] = &["content", "contents", "file_text"];
pub const PARTIAL_EDIT: &[&str] = &["old_string", "old_str", "oldString", "edits", "insert_line"];
pub const PATCH: &[&str] = &["command", "input", "patch", "patchText"];

pub const URL: &[&str] = &["url", "urls"];
pub const QUERY: &[&str] = &["query", "search_term"];
pub const SKILL: &[&str] = &["skill", "name", "command"];
