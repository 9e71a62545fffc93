//! Matches the shell's `*`, `?` and `[...]`. Most patterns are used once, so none is compiled.

/// Bounds the product of two lengths, which is what matching costs.
const MAX_PATTERN_BYTES: usize = 512;

pub fn is_pattern(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

pub fn matches(pattern: &str, text: &str) -> bool {
    if pattern == text || !is_pattern(pattern) || pattern.len() > MAX_PATTERN_BYTES {
        return pattern == text;
    }
    let (mut pattern, mut text) = (pattern, text);
    let mut last_star: Option<(&str, &str)> = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            pattern = rest;
            last_star = Some((pattern, text));
            continue;
        }
        let Some((c, after)) = first(text) else { return pattern.is_empty() };
        if let Some(rest) = take(pattern, c) {
            (pattern, text) = (rest, after);
        } else if let Some((rest, (_, later))) = last_star.and_then(|(p, t)| Some((p, first(t)?))) {
            (pattern, text) = (rest, later);
            last_star = Some((rest, later));
        } else {
            return false;
        }
    }
}

pub fn first(text: &str) -> Option<(char, &str)> {
    let mut chars = text.chars();
    Some((chars.next()?, chars.as_str()))
}

/// The rest of the pattern, if its first item takes this character.
fn take(pattern: &str, c: char) -> Option<&str> {
    let (head, rest) = first(pattern)?;
    let Some((set, after)) = rest.split_once(']').filter(|_| head == '[') else {
        return (head == '?' || head == c).then_some(rest);
    };
    let negated = set.strip_prefix(['!', '^']);
    let members: Vec<char> = negated.unwrap_or(set).chars().collect();
    let in_range =
        |three: &[char]| matches!(three, [low, '-', high] if (*low..=*high).contains(&c));
    let inside = members.contains(&c) || members.windows(3).any(in_range);
    (inside != negated.is_some()).then_some(after)
}
