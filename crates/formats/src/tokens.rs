//! The tokens shared by KeyValues, entity lumps and Stripper files.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Token<'a> {
    Open,
    Close,
    Quoted(&'a str),
    Bare(&'a str),
}

/// Yields each token with its line number. Backslash is an ordinary character.
pub(crate) struct Tokens<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    fn take_until(&mut self, stop: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(stop).unwrap_or(self.rest.len()));
        self.line += line_ends(taken);
        self.rest = rest;
        taken
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }
}

fn line_ends(text: &str) -> usize {
    let bytes = text.as_bytes();
    (0..bytes.len())
        .filter(|&at| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n')))
        .count()
}

/// Files that were joined keep a byte-order mark inside, and text from a web page has spaces of no width.
pub(crate) fn is_blank(symbol: char) -> bool {
    symbol.is_whitespace() || symbol.is_control() || matches!(symbol, '\u{feff}' | '\u{200b}')
}

impl<'a> Iterator for Tokens<'a> {
    type Item = (usize, Token<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        self.take_until(|symbol| !is_blank(symbol));
        while self.rest.starts_with("//") {
            self.take_until(|symbol| matches!(symbol, '\n' | '\r'));
            self.take_until(|symbol| !is_blank(symbol));
        }
        let line = self.line;
        let token = if self.rest.is_empty() {
            return None;
        } else if self.eat('{') {
            Token::Open
        } else if self.eat('}') {
            Token::Close
        } else if self.eat('"') {
            let text = self.take_until(|symbol| symbol == '"');
            self.eat('"');
            Token::Quoted(text)
        } else {
            let ends = |symbol| is_blank(symbol) || matches!(symbol, '{' | '}' | '"');
            Token::Bare(self.take_until(ends))
        };
        Some((line, token))
    }
}

/// The lines of a text whatever its line ends, numbered from 1.
pub fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}

/// The number at the start of a value, as the engine reads it: `"12 apples"` is 12.
pub(crate) fn leading_number(text: &str) -> Option<f32> {
    let text = text.trim_start();
    let length = text.bytes().take(48).take_while(|byte| b"0123456789+-.eE".contains(byte)).count();
    (1..=length).rev().find_map(|end| text[..end].parse().ok()).filter(|number: &f32| number.is_finite())
}
