//! Backslash escapes, such as `\n` and `\x41`.

use firewall_base::glob::first;

use super::Text;

/// As `printf` and `echo -e` read them. A NUL separates items there, so it becomes a newline.
pub fn unescape(text: &Text) -> Text {
    unescape_ansi_c(text).replace("\0", "\n")
}

/// As the shell reads `$'…'`.
pub fn unescape_ansi_c(text: &Text) -> Text {
    let (mut plain, mut rest) = (Text::new(), text.masked());
    while let Some((before, escape)) = rest.split_once('\\') {
        plain.push(&text.slice(before));
        let Some((c, after)) = first(escape) else { return plain };
        let (digits, radix, most) = match c {
            'x' => (after, 16, 2),
            'u' => (after, 16, 4),
            'U' => (after, 16, 8),
            '0' if after.starts_with('1') => (after, 8, 3),
            _ => (escape, 8, 3),
        };
        let length = digits.chars().take(most).take_while(|c| c.is_digit(radix)).count();
        let (number, beyond) = digits.split_at_checked(length).unwrap_or_default();
        let coded = u32::from_str_radix(number, radix).ok().and_then(char::from_u32);
        let (plain_char, remaining) = match (coded, c) {
            (Some(coded), _) => (coded, beyond),
            (None, 'n') => ('\n', after),
            (None, 't') => ('\t', after),
            (None, '\\' | '\'' | '"') => (c, after),
            // It is no escape, so the backslash and what follows it both stay.
            (None, _) => ('\\', escape),
        };
        plain.push(&plain_char);
        rest = remaining;
    }
    plain.push(&text.slice(rest));
    plain
}
