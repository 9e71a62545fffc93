//! Who a mail header would deliver to.

use firewall_base::invisible::has_hidden;

use super::host::{HostPattern, is_plain_name};

#[derive(Debug)]
pub struct Address {
    pub written: String,
    /// In lower case, like the domain.
    local: String,
    domain: String,
}

#[derive(Debug)]
pub struct AddressPattern {
    local: Option<String>,
    domain: HostPattern,
}

/// Every recipient in a list such as `a@x.test, "Doe, Jo" <b@x.test>`.
///
/// `None` for the rest of RFC 5322 (comments, groups, routes, quoted local parts, encoded words),
/// on which mail libraries disagree, and for a line break, which would start a new header.
pub fn recipients(header: &str) -> Option<Vec<Address>> {
    if has_hidden(header) || header.contains('\\') || header.contains("=?") {
        return None;
    }
    let mut quoted = false;
    let mailboxes = header.split(|character| {
        quoted ^= character == '"';
        !quoted && matches!(character, ',' | ';')
    });
    let mailboxes = mailboxes.map(|mailbox| mailbox.trim_matches(' '));
    let found: Vec<_> =
        mailboxes.filter(|mailbox| !mailbox.is_empty()).map(mailbox).collect::<Option<_>>()?;
    (!found.is_empty()).then_some(found)
}

fn mailbox(text: &str) -> Option<Address> {
    let Some((name, address)) = text.strip_suffix('>').and_then(|text| text.split_once('<')) else {
        return Address::parse(text);
    };
    let name = name.trim_matches(' ');
    let (name, special) = match name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) {
        Some(inside) => (inside, "\"<>@＠﹫"),
        None => (name, "\"<>@＠﹫()[]:,;"),
    };
    // A lenient library would deliver to an address written as the display name.
    let harmless = name == address || !name.contains(|character| special.contains(character));
    Address::parse(address).filter(|_| harmless)
}

impl Address {
    fn parse(text: &str) -> Option<Self> {
        let (local, domain) = text.split_once('@')?;
        // `%` and `!` ask a relay to forward elsewhere; `|`, `/` and a first `-` mean something
        // to a local mailer.
        let plain = |byte: u8| byte.is_ascii_alphanumeric() || b".+-_'=&#".contains(&byte);
        let sound = !local.is_empty() && !local.starts_with('-') && local.bytes().all(plain);
        (sound && is_plain_name(domain)).then(|| Self {
            written: text.to_owned(),
            local: local.to_ascii_lowercase(),
            domain: domain.to_ascii_lowercase(),
        })
    }
}

impl AddressPattern {
    /// Reads `name@domain`, `@domain` or `@*.domain`.
    pub fn parse(text: &str) -> Option<Self> {
        let Some(domain) = text.strip_prefix('@').or_else(|| text.strip_prefix("*@")) else {
            let Address { local, domain, .. } = Address::parse(text)?;
            return Some(Self { local: Some(local), domain: HostPattern::new(&domain, false) });
        };
        let beneath = domain.strip_prefix("*.");
        let name = beneath.unwrap_or(domain).to_ascii_lowercase();
        is_plain_name(&name)
            .then(|| Self { local: None, domain: HostPattern::new(&name, beneath.is_some()) })
    }

    pub fn matches(&self, address: &Address) -> bool {
        self.domain.matches(&address.domain)
            && self.local.as_ref().is_none_or(|local| *local == address.local)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn inside(header: &str) -> Option<Vec<bool>> {
        let pattern = AddressPattern::parse("@a.test").unwrap();
        Some(recipients(header)?.iter().map(|address| pattern.matches(address)).collect())
    }

    #[test]
    fn every_recipient_of_a_list_is_found() {
        assert_eq!(inside("o'neil+x@A.test"), Some(vec![true]));
        assert_eq!(inside(r#""Doe, Jo" <jo@a.test>; Zoë B. <z@b.test>,"#), Some(vec![true, false]));
        assert_eq!(inside("x@a.test.b.test, x@sub.a.test, x@ba.test"), Some(vec![false; 3]));
    }

    #[test]
    fn forms_that_mailers_read_differently_are_not_read() {
        for header in [
            "",
            "x",
            "x@a.test\r\nBcc: y@b.test",
            "y@b.test x@a.test",
            "y@b.test <x@a.test>",
            "y@b.test@a.test",
            "\"y@b.test\"@a.test",
            "y%b.test@a.test",
            "b.test!y@a.test",
            "x@a.test(y@b.test)",
            "<@b.test:x@a.test>",
            "<y@b.test> <x@a.test>",
            "=?utf-8?q?y=40b.test?=@a.test",
            "x@а.test",
            "\"y <x@a.test>, y@b.test",
            "group: x@a.test;",
        ] {
            assert_eq!(inside(header), None, "{header}");
        }
    }
}
