//! The `mcpServers` JSON that clients keep their servers in. Variables are left as written.

use std::path::Path;

use firewall_base::error::{Error, Result};
use firewall_wire::outline::Fields;
use firewall_wire::yaml::Position;
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

const MAX_SERVERS: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    pub position: Position,
    pub is_disabled: bool,
    pub connection: Connection,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Connection {
    Stdio {
        command: String,
        args: Vec<String>,
        env: Vec<(String, String)>,
        cwd: Option<String>,
    },
    Http {
        url: String,
        headers: Vec<(String, String)>,
        is_sse: bool,
    },
    /// A transport that the firewall does not speak, or something that it cannot honour.
    Unsupported {
        what: String,
    },
}

/// The entries in their order, disabled ones included.
pub fn read(path: &Path) -> Result<Vec<Entry>> {
    firewall_base::text_file::read_with(path, |text, _| parse(text))
}

pub fn parse(text: &str) -> Result<Vec<Entry>> {
    let json = without_extensions(text);
    if let Err(error) = serde_json::from_str::<serde::de::IgnoredAny>(&json) {
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        let position = Position { line: error.line().max(1), column: error.column().max(1) };
        return Err(Error::new(format!("{position}: invalid JSON: {cause}"))
            .hint("look for a missing comma, quote or brace, and write `\\` as `\\\\`"));
    }
    let document = Document(&json);
    let root = document.object(json.trim())?;
    // VS Code says `servers`, under `mcp` if it is in its settings.
    let nested = root.object("mcp").and_then(|mcp| mcp.get("servers"));
    let Some(servers) = root.get("mcpServers").or(root.get("servers")).or(nested) else {
        return Err(Error::new("1:1: there is no `mcpServers` here")
            .hint(r#"write {"mcpServers": {"NAME": {"command": "..."}}}"#));
    };
    let entries = document.object(servers)?;
    if entries.iter().count() > MAX_SERVERS {
        return Err(document.error(servers, &format!("there are more than {MAX_SERVERS} servers")));
    }
    entries.iter().map(|(name, entry)| document.entry(name, entry)).collect()
}

struct Document<'a>(&'a str);

impl<'a> Document<'a> {
    fn entry(&self, name: &str, json: &'a str) -> Result<Entry> {
        let fields = self.object(json)?;
        let is_disabled = self.boolean(fields.get("disabled"))? == Some(true)
            || self.boolean(fields.get("enabled"))? == Some(false);
        let connection = match self.connection(json, &fields) {
            Err(_) if is_disabled => Connection::Unsupported { what: "an incomplete entry".into() },
            connection => connection?,
        };
        Ok(Entry { name: name.to_owned(), position: self.position(json), is_disabled, connection })
    }

    fn connection(&self, json: &'a str, fields: &Fields<'a>) -> Result<Connection> {
        let text = |key| fields.get(key).map(|json| self.text(json)).transpose();
        let kind = text("type")?.map(|kind| firewall_wire::loose_form(&kind));
        let url = text("url")?.or(text("httpUrl")?).or(text("serverUrl")?);
        let unsupported = |what: String| Ok(Connection::Unsupported { what });
        match (kind.as_deref(), text("command")?, url) {
            _ if fields.get("envFile").is_some() => unsupported("`envFile`".into()),
            (None, Some(_), Some(_)) => Err(self
                .error(json, "this server has both a `command` and a `url`")
                .hint("remove one, or say which with `type`")),
            (None | Some("stdio" | "local"), Some(command), _) => {
                let args = self.list(fields.get("args"))?;
                Ok(Connection::Stdio {
                    command,
                    args,
                    env: self.map(fields.get("env"))?,
                    cwd: text("cwd")?,
                })
            }
            (kind @ (None | Some("http" | "streamablehttp" | "remote" | "sse")), _, Some(url)) => {
                let headers = self.map(fields.get("headers"))?;
                Ok(Connection::Http { url, headers, is_sse: kind == Some("sse") })
            }
            (None | Some("stdio" | "local" | "http" | "streamablehttp" | "remote" | "sse"), ..) => {
                Err(self
                    .error(json, "this server lacks its `command` or its `url`")
                    .hint("check the spelling of its keys, and its `type`"))
            }
            (Some(kind), ..) => unsupported(format!("the transport `{kind}`")),
        }
    }

    fn object(&self, json: &'a str) -> Result<Fields<'a>> {
        Fields::parse(json).ok_or_else(|| match json.starts_with('{') {
            true => self.error(json, "a key is given twice in this object").hint("merge the two"),
            false => self.error(json, "expected an object in braces"),
        })
    }

    /// People write a port or a boolean without quotes.
    fn text(&self, json: &'a str) -> Result<String> {
        if !json.starts_with(['"', '{', '[', 'n']) {
            return Ok(json.to_owned());
        }
        serde_json::from_str(json).map_err(|_| self.error(json, "expected a string"))
    }

    fn boolean(&self, json: Option<&'a str>) -> Result<Option<bool>> {
        let read = |json: &'a str| {
            let word = self.text(json)?.to_ascii_lowercase();
            word.parse().map_err(|_| self.error(json, "expected `true` or `false`"))
        };
        json.map(read).transpose()
    }

    fn list(&self, json: Option<&'a str>) -> Result<Vec<String>> {
        let Some(json) = json else { return Ok(Vec::new()) };
        let items = firewall_wire::raw::items(json).map_err(|_| {
            self.error(json, "expected a list")
                .hint(r#"write one string for each word: ["-y", "x"]"#)
        })?;
        items.into_iter().map(|item| self.text(item)).collect()
    }

    fn map(&self, json: Option<&'a str>) -> Result<Vec<(String, String)>> {
        let fields = json.map(|json| self.object(json)).transpose()?.unwrap_or_default();
        let given = fields.iter().filter(|(_, value)| *value != "null");
        given.map(|(key, value)| Ok((key.to_owned(), self.text(value)?))).collect()
    }

    fn error(&self, part: &str, cause: &str) -> Error {
        Error::new(format!("{}: {cause}", self.position(part)))
    }

    fn position(&self, part: &str) -> Position {
        let offset = part.as_ptr().addr().saturating_sub(self.0.as_ptr().addr());
        let before = self.0.get(..offset).unwrap_or_default();
        let line = before.rsplit('\n').next().unwrap_or_default();
        Position { line: before.matches('\n').count() + 1, column: line.chars().count() + 1 }
    }
}

/// Blanks comments and trailing commas, which leaves all else on its line and in its column.
fn without_extensions(text: &str) -> String {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let (mut blanks, mut comma) = (Vec::new(), None);
    // What cannot be scanned is left for the parser to explain.
    while let Ok(Some(token)) = scanner.scan() {
        let range = scanner.token_start()..scanner.token_end();
        match token {
            Token::CommentLine(_) | Token::CommentBlock(_) => blanks.push(range),
            Token::CloseBrace | Token::CloseBracket => blanks.extend(comma.take()),
            token => comma = (token == Token::Comma).then_some(range),
        }
    }
    blanks.sort_by_key(|range| range.start);
    let mut blanks = blanks.into_iter().peekable();
    let blanked = text.char_indices().map(|(offset, character)| {
        blanks.next_if(|range| range.end <= offset);
        let is_blank = blanks.peek().is_some_and(|range| range.contains(&offset));
        if is_blank && character != '\n' { ' ' } else { character }
    });
    blanked.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_trailing_commas_are_not_looked_for_in_strings() {
        let text = r#"{ // first
            "servers": { /* a "quote", * / */ "web": {"type": "Streamable-HTTP",
                "url": "https://a.test/*,}\"//", "headers": {"N": 1,}, }, /**/
            "off": {"disabled": true}, }, }"#;
        let entries = parse(text).unwrap();
        let (url, headers) = (r#"https://a.test/*,}"//"#.into(), vec![("N".into(), "1".into())]);
        assert_eq!(entries[0].connection, Connection::Http { url, headers, is_sse: false });
        assert_eq!(entries[0].position, Position { line: 2, column: 54 });
        assert!(!entries[0].is_disabled && entries[1].is_disabled);
    }
}
