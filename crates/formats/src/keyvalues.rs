//! KeyValues text: materials, surface properties, population files and `gameinfo.txt`.

use crate::{
    Result,
    error::syntax,
    tokens::{Token, Tokens, leading_number},
};
use std::iter::Peekable;

const MAX_DEPTH: usize = 64;

/// Pairs in file order. Keys repeat and compare without case. A file is one block of all its roots.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Block(pub Vec<(String, Value)>);

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Text(String),
    Block(Block),
}

impl Block {
    pub fn parse(text: &str) -> Result<Self> {
        read_block(&mut Tokens::new(text).peekable(), 0)
    }

    /// How many blocks are still open where a text ends. Files in the wild leave one so.
    pub fn left_open(text: &str) -> usize {
        Tokens::new(text).fold(0, |open: usize, (_, token)| match token {
            Token::Open => open + 1,
            Token::Close => open.saturating_sub(1),
            _ => open,
        })
    }

    /// Every text value under `key`.
    pub fn texts<'a>(&'a self, key: &'a str) -> impl DoubleEndedIterator<Item = &'a str> {
        self.0.iter().filter_map(move |(name, value)| match value {
            Value::Text(text) if name.eq_ignore_ascii_case(key) => Some(text.as_str()),
            _ => None,
        })
    }

    /// The last text value under `key`.
    pub fn text<'a>(&'a self, key: &'a str) -> Option<&'a str> {
        self.texts(key).next_back()
    }

    pub fn number(&self, key: &str) -> Option<f32> {
        self.text(key).and_then(leading_number)
    }

    /// Every nested block, with its key.
    pub fn children(&self) -> impl Iterator<Item = (&str, &Block)> {
        self.0.iter().filter_map(|(name, value)| match value {
            Value::Block(block) => Some((name.as_str(), block)),
            Value::Text(_) => None,
        })
    }

    /// Every nested block under `key`.
    pub fn blocks<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a Block> {
        self.children().filter(move |(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, block)| block)
    }
}

fn read_block(tokens: &mut Peekable<Tokens>, depth: usize) -> Result<Block> {
    let mut block = Block::default();
    while let Some((line, token)) = tokens.next() {
        let key = match token {
            Token::Close if depth > 0 => break,
            // The engine passes over a spare closing brace, and files in the wild have them.
            Token::Close => continue,
            Token::Open => return Err(syntax(line, "a block has no name; put one before the {")),
            Token::Quoted(key) | Token::Bare(key) => key,
        };
        let wanted = condition_holds(tokens);
        let value = match tokens.next_if(|(_, token)| *token != Token::Close) {
            Some((_, Token::Open)) if depth == MAX_DEPTH => {
                return Err(syntax(line, format!("blocks are nested more than {MAX_DEPTH} deep; check the braces")));
            }
            Some((_, Token::Open)) => Value::Block(read_block(tokens, depth + 1)?),
            Some((_, Token::Quoted(text) | Token::Bare(text))) => Value::Text(text.to_owned()),
            Some((_, Token::Close)) | None => Value::Text(String::new()),
        };
        if condition_holds(tokens) && wanted {
            block.0.push((key.to_owned(), value));
        }
    }
    Ok(block)
}

/// Reads a condition such as `[$X360]`, if one comes next, as a Windows PC would.
fn condition_holds(tokens: &mut Peekable<Tokens>) -> bool {
    let is_condition = |text: &str| text.starts_with("[$") || text.starts_with("[!$");
    match tokens.next_if(|(_, token)| matches!(token, Token::Bare(text) if is_condition(text))) {
        Some((_, Token::Bare(text))) => text.to_ascii_uppercase().contains("$WIN") != text.starts_with("[!"),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_text_as_people_write_it() {
        let text = "Root // note\r\n{ \"A\"\"1\" a 2 b c:\\d\\ [$X360] b pc [!$X360] inner { x 1.5f }\nsecond { y 2";
        let file = Block::parse(text).unwrap();
        let root = file.blocks("root").next().unwrap();
        assert_eq!(root.texts("a").collect::<Vec<_>>(), ["1", "2"]);
        assert_eq!(root.texts("B").collect::<Vec<_>>(), ["pc"]);
        assert_eq!(root.blocks("inner").next().unwrap().number("x"), Some(1.5));
        assert_eq!(root.blocks("second").next().unwrap().number("y"), Some(2.0));
    }

    #[test]
    fn refuses_endless_nesting() {
        assert!(Block::parse(&"a {".repeat(100_000)).unwrap_err().to_string().contains("nested"));
    }
}
