//! Helpers for walking, editing and serializing JSON values.

use serde_json::Value;

/// A JSON value and all that it holds, in the order written.
pub fn parts(value: &Value) -> impl Iterator<Item = &Value> {
    let mut pending = vec![value];
    std::iter::from_fn(move || {
        let value = pending.pop()?;
        match value {
            Value::Array(items) => pending.extend(items.iter().rev()),
            Value::Object(fields) => pending.extend(fields.values().rev()),
            _ => {}
        }
        Some(value)
    })
}

/// Every string in a JSON value, keys included.
pub fn strings(value: &Value) -> Vec<&str> {
    let keys = |part| Value::as_object(part).into_iter().flat_map(|it| it.keys());
    parts(value).flat_map(|part| keys(part).map(String::as_str).chain(part.as_str())).collect()
}

/// What an object has under this name, or at this JSON pointer, in which `*` is each item of a list.
/// What is missing is null.
pub fn values_at<'a>(value: &'a Value, place: &str) -> Vec<&'a Value> {
    let Some(pointer) = place.strip_prefix('/') else {
        return vec![value.get(place).unwrap_or(&Value::Null)];
    };
    pointer.split('/').fold(vec![value], |reached, token| {
        let step = |value: &'a Value| match (token, value) {
            ("*", Value::Array(items)) => items.iter().collect(),
            ("*", value) => vec![value],
            _ => vec![value.pointer(&format!("/{token}")).unwrap_or(&Value::Null)],
        };
        reached.into_iter().flat_map(step).collect()
    })
}

/// Changes every string in a JSON value, keys aside.
pub fn edit_strings(value: &mut Value, mut edit: impl FnMut(&str) -> Option<Value>) {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        match value {
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => pending.extend(fields.values_mut()),
            _ => *value = value.as_str().and_then(&mut edit).unwrap_or_else(|| value.take()),
        }
    }
}

/// For `skip_serializing_if`.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
