//! The regions of a Markdown file that are shown as code, not shown at all, or run.

use std::ops::Range;

use super::pattern::Pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    FrontMatter,
    /// The inside of a fenced block.
    CodeBlock,
    /// The inside of a code span.
    CodeSpan,
    /// A comment, an element styled away, or text pushed off the screen.
    NotDisplayed,
    /// A command whose output the client puts into the prompt.
    Command,
}

/// In order, and never overlapping.
#[derive(Default)]
pub struct Layout(Vec<(Range<usize>, Region)>);

static FRONT_MATTER: Pattern =
    Pattern::new(&[r"(?s)^\s*---[ \t]*\r?\n(.*?\n)---[ \t]*(?:\r?\n|$)"]);
/// The groups are told apart by number in `Layout::of`.
static REGION_START: Pattern = Pattern::new(&[
    r"(?m)^[ \t>]*(?:[-*] |\d+\. )?(`{3,}|~{3,})([^`\n]*)$",
    r"|(?:^|[ \t(:])!(?:`([^`\n]+)`|\{((?:[^{}\n]|\{[^{}\n]*\})+)\})",
    r"|``([^\n]+?)``|`([^`\n]+)`",
    r"|(<!--)",
    r#"|^ {0,3}\[[^\]\n]*\]: *(?:#|<>) +([("'][^\n]*)"#,
    r#"|(?i:<(\w+)\s(?:[^<>]*\s)?(?:hidden[\s=>]|style\s*=[^<>]*(?:display\s*:\s*none|visibility\s*:\s*hidden"#,
    r#"|(?:font-size|opacity)\s*:\s*0(?:px|pt|em)?\s*[;"']|["';\s]color\s*:\s*(?:white|transparent|#fff(?:fff)?\b))))"#,
    r"|[ \t]{200}([^\s|][^\n]*)",
]);

static VOID_ELEMENT: Pattern = Pattern::new(&["(?i)^(?:img|input|br|hr|meta|link)$"]);

impl Layout {
    pub fn of(text: &str) -> Self {
        let front = FRONT_MATTER.captures(text).next().map(|(at, yaml)| at..at + yaml.len());
        let mut at = front.as_ref().map_or(0, |front| front.end);
        let mut regions: Vec<_> = front.into_iter().map(|it| (it, Region::FrontMatter)).collect();
        while let Some(groups) = REGION_START.groups_at(text, at) {
            let mut numbered = groups.iter().enumerate().skip(1);
            let Some((number, group)) = numbered.find_map(|(number, it)| Some((number, it?)))
            else {
                break;
            };
            at = groups.get_match().end();
            let rest = text.get(at..).unwrap_or_default();
            let until = |close: &[u8]| {
                at..at + memchr::memmem::find(rest.as_bytes(), close).unwrap_or(rest.len())
            };
            let (range, region) = match number {
                1 => {
                    let runs = groups.get(2).is_some_and(|it| it.as_bytes().trim_ascii() == b"!");
                    let (inside, after) = fenced(rest, group.as_bytes());
                    regions.push((
                        at..at + inside,
                        if runs { Region::Command } else { Region::CodeBlock },
                    ));
                    at += after;
                    continue;
                }
                3 | 4 => (group.range(), Region::Command),
                5 | 6 => (group.range(), Region::CodeSpan),
                7 => (until(b"-->"), Region::NotDisplayed),
                9 if VOID_ELEMENT.is_match(group.as_bytes()) => (until(b">"), Region::NotDisplayed),
                9 => (until(&[b"</", group.as_bytes()].concat()), Region::NotDisplayed),
                _ => (group.range(), Region::NotDisplayed),
            };
            at = at.max(range.end);
            regions.push((range, region));
        }
        Self(regions)
    }

    pub fn regions(&self) -> impl Iterator<Item = (Range<usize>, Region)> {
        self.0.iter().cloned()
    }

    /// The region that holds this byte, unless it is running text.
    pub fn at(&self, byte: usize) -> Option<(Range<usize>, Region)> {
        let next = self.0.partition_point(|(range, _)| range.end <= byte);
        self.0.get(next).filter(|(range, _)| range.contains(&byte)).cloned()
    }
}

/// The text up to the end of its front matter, or nothing if it has none.
pub fn front_matter(text: &str) -> &str {
    FRONT_MATTER.find(text).and_then(|found| text.get(..found.end())).unwrap_or_default()
}

/// Where the inside of a fenced block ends, and where its closing line does.
fn fenced(rest: &str, fence: &[u8]) -> (usize, usize) {
    let mut at = 0;
    for line in rest.split_inclusive('\n') {
        let bare = line.trim_start_matches([' ', '\t', '>']).trim_end().as_bytes();
        if bare.starts_with(fence) && bare.iter().all(|byte| fence.contains(byte)) {
            return (at, at + line.len());
        }
        at += line.len();
    }
    (at, at)
}
