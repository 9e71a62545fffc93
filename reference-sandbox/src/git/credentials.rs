//! Takes the credentials out of a git configuration, and puts them back into an edited copy.

use std::collections::HashSet;

use super::config::{self, Item};
use crate::credentials::{is_credential_key, without_user_info};

/// Redacts configurations. It remembers the credentials that the command wrote itself, and so may
/// read again.
#[derive(Default)]
pub struct Redactor(HashSet<Vec<u8>>);

struct Redaction<'a> {
    item: Item,
    original: &'a [u8],
    shown: Vec<u8>,
}

impl Redactor {
    /// `None` if the text has no credentials. It keeps its length, since programs copy by size.
    pub fn redact(&self, text: &[u8]) -> Option<Vec<u8>> {
        let document = config::parse(text);
        // Past a mistake, nothing says where the credentials are.
        let end = document.items.last().map_or(0, |item| item.span.end);
        let unread = (!document.is_valid).then(|| (end..text.len(), vec![b'\n'; text.len() - end]));
        let padded = |Redaction { item, mut shown, .. }| {
            shown.resize(shown.len().max(item.span.len()), b' ');
            (item.span, shown)
        };
        let changes: Vec<_> = self.redactions(text).into_iter().map(padded).chain(unread).collect();
        (!changes.is_empty()).then(|| config::splice(text, changes))
    }

    /// A credential returns only to an item that still reads as it was shown, so it cannot be moved
    /// to another address.
    pub fn restore(&mut self, old: &[u8], edited: &[u8]) -> Vec<u8> {
        let mut taken = self.redactions(old);
        let written: Vec<_> = self.redactions(edited).iter().map(|it| it.original.into()).collect();
        let key = |item: &Item| item.setting.as_ref().map(super::Setting::key);
        let items = config::parse(edited).items;
        let mut changes = Vec::new();
        // By key first, for two remotes at one address. Then by text alone, for a renamed one.
        for by_key in [true, false] {
            for item in &items {
                let shown = edited.get(item.span.clone()).unwrap_or_default().trim_ascii_end();
                let is_same = |it: &Redaction<'_>| {
                    it.shown.trim_ascii_end() == shown && (!by_key || key(&it.item) == key(item))
                };
                let is_done = changes.iter().any(|(span, _)| *span == item.span);
                if let Some(index) = taken.iter().position(is_same).filter(|_| !is_done) {
                    changes.push((item.span.clone(), taken.remove(index).original.to_vec()));
                }
            }
        }
        self.0.extend(written);
        changes.sort_by_key(|(span, _)| span.start);
        config::splice(edited, changes)
    }

    fn redactions<'a>(&self, text: &'a [u8]) -> Vec<Redaction<'a>> {
        let redaction = |item: Item| {
            let original = text.get(item.span.clone()).filter(|it| !self.0.contains(*it))?;
            let spelled = String::from_utf8_lossy(original);
            let bare = without_user_info(&spelled);
            let shown = match &item.setting {
                Some(it) if it.value.is_empty() => return None,
                Some(it) if is_credential_key(&it.name) || it.value.contains("password=") => {
                    format!("{} =", it.name)
                }
                // Quotes or a continued line hid it.
                Some(it) if bare.is_none() => format!("{} = {}", it.name, {
                    without_user_info(&it.value)?.replace(['"', '\\', '\n'], "")
                }),
                _ => bare?,
            };
            Some(Redaction { item, original, shown: shown.into() })
        };
        config::parse(text).items.into_iter().filter_map(redaction).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTS: &str = "[remote \"a\"]\n\turl = https://ada:decoy@a.test/r\n\
        # url = https://ada:decoy@old.test/r\n[http \"https://a.test/\"]\n\
        \textraheader = AUTHORIZATION: basic decoy\n[url \"https://x:decoy@b.test/\"]\n\tinsteadOf = b:\n";

    fn shown() -> String {
        String::from_utf8(Redactor::default().redact(HOSTS.as_bytes()).unwrap()).unwrap()
    }

    fn restored(edited: &str) -> String {
        String::from_utf8(Redactor::default().restore(HOSTS.as_bytes(), edited.as_bytes())).unwrap()
    }

    #[test]
    fn credentials_are_taken_out_and_come_back() {
        assert!(!shown().contains("decoy") && shown().contains("url = https://a.test/r "));
        assert_eq!(shown().len(), HOSTS.len());
        let renamed = restored(&shown().replace("\"a\"", "\"b\""));
        let settings = |text: &str| config::parse(text.as_bytes()).settings();
        assert_eq!(settings(&renamed), settings(&HOSTS.replace("\"a\"", "\"b\"")));
        assert_eq!(renamed.matches("decoy").count(), 4);
    }

    #[test]
    fn a_credential_does_not_follow_its_remote_to_another_address() {
        let moved = restored(&shown().replace("a.test/r", "c.test/r"));
        assert!(moved.contains("url = https://c.test/r"), "{moved}");
    }

    #[test]
    fn the_command_can_read_what_it_wrote_itself() {
        let mut known = Redactor::default();
        assert_eq!(known.restore(b"", HOSTS.as_bytes()), HOSTS.as_bytes());
        assert_eq!(known.redact(HOSTS.as_bytes()), None);
    }
}
