//! A pull parser: checks JSON's grammar, and reports each value as it begins.

use std::ops::Range;

use super::lexer::{Container, Lexer, Mode, Scalar, Token};
use crate::Fault;

/// A string's range leaves out its quotes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Open(Container),
    Close,
    Key(Range<usize>),
    String(Range<usize>),
    Scalar(Scalar, Range<usize>),
}

/// It stores one byte for each open bracket, and nothing else of the document.
pub struct Parser<'a> {
    lexer: Lexer<'a>,
    open: Vec<Container>,
    max_depth: usize,
    expected: Expected,
}

#[derive(Clone, Copy)]
enum Expected {
    Value,
    ValueOrClose,
    Key,
    KeyOrClose,
    Colon,
    CommaOrClose,
}

impl<'a> Parser<'a> {
    pub fn new(json: &'a [u8], mode: Mode) -> Self {
        Self {
            lexer: Lexer::new(json, mode),
            open: Vec::new(),
            max_depth: usize::MAX,
            expected: Expected::Value,
        }
    }

    /// With more brackets than this open at once, `read` fails with [`Fault::TooDeep`].
    pub fn with_max_depth(self, max_depth: usize) -> Self {
        Self { max_depth, ..self }
    }

    /// The next event, or `None` at the end of a complete document.
    pub fn read(&mut self) -> Result<Option<Event>, Fault> {
        use Expected::{Colon, CommaOrClose, Key, KeyOrClose, Value, ValueOrClose};
        while let Some((token, range)) = self.lexer.next() {
            let (event, expected) = match (token, self.expected) {
                (Token::Colon, Colon) => {
                    self.expected = Value;
                    continue;
                }
                (Token::Comma, CommaOrClose) => {
                    self.expected = match self.open.last().ok_or(Fault::NotJson)? {
                        Container::Object => Key,
                        Container::Array => Value,
                    };
                    continue;
                }
                (Token::String, Key | KeyOrClose) => (Event::Key(unquoted(range)), Colon),
                (Token::String, Value | ValueOrClose) => {
                    (Event::String(unquoted(range)), CommaOrClose)
                }
                (Token::Scalar(scalar), Value | ValueOrClose) => {
                    (Event::Scalar(scalar, range), CommaOrClose)
                }
                (Token::Open(container), Value | ValueOrClose) => self.enter(container)?,
                (Token::Close(container), KeyOrClose | ValueOrClose | CommaOrClose) => {
                    self.open.pop().filter(|open| *open == container).ok_or(Fault::NotJson)?;
                    (Event::Close, CommaOrClose)
                }
                _ => return Err(Fault::NotJson),
            };
            self.expected = expected;
            return Ok(Some(event));
        }
        let is_complete = self.open.is_empty() && matches!(self.expected, CommaOrClose);
        if is_complete { Ok(None) } else { Err(Fault::NotJson) }
    }

    /// The next event, where the document may not end.
    pub fn require(&mut self) -> Result<Event, Fault> {
        self.read()?.ok_or(Fault::NotJson)
    }

    /// Fails unless the document is complete and only white space is left.
    pub fn finish(mut self) -> Result<(), Fault> {
        self.read()?.map_or(Ok(()), |_| Err(Fault::NotJson))
    }

    /// Passes over the next value and returns its range, or `None` if its container closes instead.
    pub fn skip_value(&mut self) -> Result<Option<Range<usize>>, Fault> {
        let depth = self.open.len();
        let start = match self.require()? {
            Event::Close => return Ok(None),
            Event::Open(_) => self.lexer.offset() - 1,
            Event::String(body) => body.start - 1,
            Event::Scalar(_, range) => range.start,
            Event::Key(_) => return Err(Fault::NotJson),
        };
        while self.open.len() > depth {
            self.read()?;
        }
        Ok(Some(start..self.lexer.offset()))
    }

    fn enter(&mut self, container: Container) -> Result<(Event, Expected), Fault> {
        if self.open.len() >= self.max_depth {
            return Err(Fault::TooDeep);
        }
        self.open.push(container);
        let expected = match container {
            Container::Object => Expected::KeyOrClose,
            Container::Array => Expected::ValueOrClose,
        };
        Ok((Event::Open(container), expected))
    }
}

fn unquoted(string: Range<usize>) -> Range<usize> {
    string.start + 1..string.end - 1
}
