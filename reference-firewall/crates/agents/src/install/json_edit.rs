//! Adds and removes one part of a JSON object or list. Removing what was added restores the text.

use std::ops::Range;

use super::splice::{SPACE, Splicer};
use crate::config_tree::{Node, Syntax};

const INDENT: &str = "  ";

/// `part` is an item, or a key with its value.
pub fn append(text: &str, container: &Node, part: &str) -> String {
    let mut splicer = Splicer::new(text, Syntax::Json);
    if let Some(last) = parts(container).last() {
        let prefix = splicer.line_break_before(last.start).unwrap_or(" ");
        splicer.replace(last.end..last.end, format!(",{prefix}{part}"));
        return splicer.finish();
    }
    let line = splicer.raw(splicer.line_start(container.range.start)..container.range.start);
    let indent: String = line.chars().take_while(|it| matches!(it, ' ' | '\t')).collect();
    let step = if indent.contains('\t') { "\t" } else { INDENT };
    let (newline, inside) = (splicer.newline(), inside(container));
    let added = format!("{newline}{indent}{step}{part}");
    if splicer.raw(inside.clone()).trim().is_empty() {
        splicer.replace(inside, format!("{added}{newline}{indent}"));
    } else {
        splicer.replace(inside.start..inside.start, added);
    }
    splicer.finish()
}

/// Removes the item or member whose value is `child`, with one comma. Comments beside it stay.
pub fn remove(text: &str, container: &Node, child: &Node) -> String {
    let mut splicer = Splicer::new(text, Syntax::Json);
    let (parts, inside) = (parts(container), inside(container));
    let Some(own) = parts.iter().find(|part| part.end == child.range.end).cloned() else {
        return text.to_owned();
    };
    let earlier = parts.iter().rfind(|part| part.end <= own.start).map(|part| part.end);
    let before = splicer.raw(earlier.unwrap_or(inside.start)..own.start);
    let after = splicer.raw(own.end..inside.end).trim_start_matches(SPACE);
    match (earlier, before.trim_matches(SPACE), after.strip_prefix(',')) {
        (None, "", _) if matches!(after.trim_end(), "" | ",") => {
            splicer.replace(inside, String::new())
        }
        (Some(earlier), ",", _) => splicer.replace(earlier..own.end, String::new()),
        (_, _, Some(rest)) => {
            let next = inside.end - rest.trim_start_matches(SPACE).len();
            splicer.replace(own.start..next, String::new());
        }
        _ => {
            if let Some(comma) = earlier.filter(|_| before.starts_with(',')) {
                splicer.replace(comma..comma + 1, String::new());
            }
            splicer.replace(own, String::new());
        }
    }
    splicer.finish()
}

fn parts(container: &Node) -> Vec<Range<usize>> {
    let members = container.members().iter().map(|it| it.key_range.start..it.node.range.end);
    members.chain(container.items().iter().map(|item| item.range.clone())).collect()
}

fn inside(container: &Node) -> Range<usize> {
    container.range.start + 1..container.range.end.saturating_sub(1)
}
