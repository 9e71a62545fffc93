//! Searching and splitting a [`Text`]. A plain string matches only known text, and the parts that
//! come back keep their taint.

use super::Text;

impl Text {
    /// Whether it is one of these words.
    pub fn is_any(&self, words: &[&str]) -> bool {
        self.known().is_some_and(|known| words.contains(&known))
    }

    pub fn contains(&self, part: &str) -> bool {
        self.masked.contains(part)
    }

    pub fn contains_any(&self, parts: &[&str]) -> bool {
        parts.iter().any(|part| self.contains(part))
    }

    pub fn starts_with(&self, start: &str) -> bool {
        self.masked.starts_with(start)
    }

    pub fn ends_with(&self, end: &str) -> bool {
        self.masked.ends_with(end)
    }

    /// Whether it has one of the shell's wildcards.
    pub fn is_glob(&self) -> bool {
        firewall_base::glob::is_pattern(&self.masked)
    }

    pub fn strip_prefix(&self, start: &str) -> Option<Self> {
        Some(self.slice(self.masked.strip_prefix(start)?))
    }

    pub fn trim(&self) -> Self {
        self.slice(self.masked.trim())
    }

    pub fn trim_end_matches(&self, end: &str) -> Self {
        self.slice(self.masked.trim_end_matches(end))
    }

    pub fn split_once(&self, separator: &str) -> Option<(Self, Self)> {
        let (before, after) = self.masked.split_once(separator)?;
        Some((self.slice(before), self.slice(after)))
    }

    pub fn rsplit_once(&self, separator: &str) -> Option<(Self, Self)> {
        let (before, after) = self.masked.rsplit_once(separator)?;
        Some((self.slice(before), self.slice(after)))
    }

    /// What comes before the first of these characters, or else all of it.
    pub fn before_first(&self, ends: &[char]) -> Self {
        self.slice(self.masked.split(ends).next().unwrap_or_default())
    }

    /// What comes after the last of this character, or else all of it.
    pub fn after_last(&self, start: char) -> Self {
        self.slice(self.masked.rsplit(start).next().unwrap_or_default())
    }

    /// The last name in a path.
    pub fn file_name(&self) -> Self {
        self.trim_end_matches("/").after_last('/')
    }

    pub fn split<'a>(&'a self, separator: &'a str) -> impl Iterator<Item = Self> {
        self.masked.split(separator).map(|part| self.slice(part))
    }

    pub fn split_whitespace(&self) -> impl Iterator<Item = Self> {
        self.masked.split_whitespace().map(|word| self.slice(word))
    }

    pub fn lines(&self) -> impl Iterator<Item = Self> {
        self.masked.lines().map(|line| self.slice(line))
    }

    /// An unknown part of `other` matches only one with the same taint, here and below.
    pub fn contains_text(&self, other: &Self) -> bool {
        self.occurrences(other).next().is_some()
    }

    pub fn ends_with_text(&self, other: &Self) -> bool {
        let end = self.len().checked_sub(other.len()).and_then(|at| self.masked.get(at..));
        end.is_some_and(|end| self.slice(end) == *other)
    }

    pub fn split_by(&self, separator: &Self) -> Vec<Self> {
        let (mut parts, mut start) = (Vec::new(), 0);
        for end in self.occurrences(separator).chain([self.len()]) {
            parts.push(self.slice(self.masked.get(start..end).unwrap_or_default()));
            start = end + separator.len();
        }
        parts
    }

    pub fn replace_text(&self, old: &Self, new: &Self) -> Self {
        let mut parts = self.split_by(old).into_iter();
        let mut replaced = parts.next().unwrap_or_default();
        for part in parts {
            replaced.push(new);
            replaced.push(&part);
        }
        replaced
    }

    fn occurrences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> {
        let alike = self.masked.match_indices(other.masked());
        alike.filter(|(_, part)| self.slice(part) == *other).map(|(at, _)| at)
    }
}
