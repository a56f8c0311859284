//! Stripper:Source files, with which a server adds, removes and changes a map's entities.

use crate::{
    FormatError, Result,
    entity::Entity,
    error::syntax,
    numbered_lines,
    tokens::{Token, Tokens},
};
use regex::bytes::{Regex, RegexBuilder};

const MAX_BLOCKS: usize = 20_000;
const MAX_EXPRESSION_BYTES: usize = 64 << 10;
/// One block can write into every entity, so a small file could fill all memory.
const MAX_WRITTEN_BYTES: usize = 128 << 20;

#[derive(Debug, Clone, Default)]
pub struct Stripper {
    blocks: Vec<Block>,
}

/// How many entities a file touched.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize)]
pub struct Changes {
    pub added: usize,
    pub removed: usize,
    pub modified: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Mode {
    Filter,
    Add,
    Modify,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Section {
    Match,
    Replace,
    Delete,
    Insert,
}

#[derive(Debug, Clone)]
struct Block {
    mode: Mode,
    matches: Vec<Pattern>,
    replace: Vec<(String, String)>,
    delete: Vec<Pattern>,
    insert: Vec<(String, String)>,
}

#[derive(Debug, Clone)]
struct Pattern {
    key: String,
    value: String,
    expression: Option<Regex>,
}

impl Pattern {
    fn new(key: &str, value: &str, line: usize) -> Result<Self> {
        let source = value.strip_prefix('/').and_then(|rest| rest.strip_suffix('/'));
        let build = |source| {
            RegexBuilder::new(source).case_insensitive(true).unicode(false).size_limit(MAX_EXPRESSION_BYTES).build()
        };
        let expression = source.map(build).transpose();
        let unreadable =
            |_| syntax(line, format!("{value} is not a regular expression that Mapscope reads; simplify it"));
        Ok(Self { key: key.into(), value: value.into(), expression: expression.map_err(unreadable)? })
    }

    fn fits(&self, (key, value): &(String, String)) -> bool {
        key.eq_ignore_ascii_case(&self.key)
            && self
                .expression
                .as_ref()
                .map_or_else(|| value.eq_ignore_ascii_case(&self.value), |own| own.is_match(value.as_bytes()))
    }
}

impl Block {
    fn push(&mut self, section: Section, key: &str, value: &str, line: usize) -> Result<()> {
        match section {
            Section::Match => self.matches.push(Pattern::new(key, value, line)?),
            Section::Delete => self.delete.push(Pattern::new(key, value, line)?),
            Section::Replace => self.replace.push((key.into(), value.into())),
            Section::Insert => self.insert.push((key.into(), value.into())),
        }
        Ok(())
    }

    fn selects(&self, entity: &Entity) -> bool {
        !self.matches.is_empty()
            && self.matches.iter().all(|pattern| entity.pairs.iter().any(|pair| pattern.fits(pair)))
    }

    /// The most that modifying `entity` adds to it.
    fn growth(&self, entity: &Entity) -> usize {
        let size = |(key, value): &(String, String)| size_of::<(String, String)>() + key.len() + value.len();
        let replaced = entity.pairs.iter().filter_map(|(key, _)| self.replacement(key)).map(String::len);
        self.insert.iter().map(size).chain(replaced).sum()
    }

    fn replacement(&self, key: &str) -> Option<&String> {
        self.replace.iter().rfind(|(wanted, _)| wanted.eq_ignore_ascii_case(key)).map(|(_, new)| new)
    }

    fn modify(&self, entity: &mut Entity) {
        for (key, value) in &mut entity.pairs {
            if let Some(new) = self.replacement(key) {
                value.clone_from(new);
            }
        }
        entity.pairs.retain(|pair| !self.delete.iter().any(|pattern| pattern.fits(pair)));
        entity.pairs.extend_from_slice(&self.insert);
    }
}

impl Stripper {
    pub fn parse(text: &str) -> Result<Self> {
        let mut blocks: Vec<Block> = Vec::new();
        let (mut mode, mut section) = (Mode::Filter, Section::Match);
        let mut open_lines = Vec::new();
        for (line, text) in numbered_lines(text) {
            let is_comment = |token: &Token| matches!(token, Token::Bare(word) if word.starts_with([';', '#']));
            let mut tokens = Tokens::new(text).map(|(_, token)| token).take_while(|token| !is_comment(token));
            while let Some(token) = tokens.next() {
                match token {
                    Token::Open if open_lines.is_empty() && blocks.len() == MAX_BLOCKS => {
                        return Err(syntax(line, format!("the limit is {MAX_BLOCKS} blocks; split the file by map")));
                    }
                    Token::Open if open_lines.is_empty() => {
                        blocks.push(Block { mode, matches: vec![], replace: vec![], delete: vec![], insert: vec![] });
                        section = if mode == Mode::Add { Section::Insert } else { Section::Match };
                        open_lines.push(line);
                    }
                    Token::Open => open_lines.push(line),
                    Token::Close => drop(open_lines.pop()),
                    Token::Bare(word) => match word.to_ascii_lowercase().as_str() {
                        "filter:" | "remove:" | "add:" | "modify:" if !open_lines.is_empty() => {
                            return Err(syntax(open_lines[0], "this block is never closed; add its }"));
                        }
                        "filter:" | "remove:" => mode = Mode::Filter,
                        "add:" => mode = Mode::Add,
                        "modify:" => mode = Mode::Modify,
                        "match:" => section = Section::Match,
                        "replace:" => section = Section::Replace,
                        "delete:" => section = Section::Delete,
                        "insert:" => section = Section::Insert,
                        _ => {
                            return Err(syntax(
                                line,
                                format!("{word} is not a Stripper keyword; quote it or start the line with ;"),
                            ));
                        }
                    },
                    Token::Quoted(key) => {
                        let block = blocks.last_mut().filter(|_| !open_lines.is_empty());
                        let (Some(block), Some(Token::Quoted(value))) = (block, tokens.next()) else {
                            return Err(syntax(line, "write \"key\" \"value\" pairs between { and }"));
                        };
                        block.push(section, key, value, line)?;
                    }
                }
            }
        }
        match open_lines.first() {
            Some(&line) => Err(syntax(line, "this block is never closed; add its }")),
            None => Ok(Self { blocks }),
        }
    }

    /// Applies the blocks in file order.
    pub fn apply(&self, entities: &mut Vec<Entity>) -> Result<Changes> {
        let (mut changes, mut written) = (Changes::default(), 0);
        for block in &self.blocks {
            match block.mode {
                Mode::Add if block.insert.is_empty() => {}
                Mode::Add => {
                    entities.push(Entity { pairs: block.insert.clone() });
                    changes.added += 1;
                }
                Mode::Filter => changes.removed += entities.extract_if(.., |entity| block.selects(entity)).count(),
                Mode::Modify => {
                    for entity in entities.iter_mut().filter(|entity| block.selects(entity)) {
                        written += block.growth(entity);
                        if written > MAX_WRITTEN_BYTES {
                            let limit = MAX_WRITTEN_BYTES >> 20;
                            let problem =
                                format!("it writes over {limit} MiB into entities; make its matches narrower");
                            return Err(FormatError::Unsupported(problem));
                        }
                        block.modify(entity);
                        changes.modified += 1;
                    }
                }
            }
        }
        Ok(changes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filters_adds_and_modifies_in_file_order() {
        let text = r#"
            ; a comment with { and "quotes
            FILTER:
            { "classname" "/.*PROP_physics.*/" }
            add:
            { "classname" "func_door" "speed" "1" "OnOpen" "a,b,,0,-1" } ; trailing
            modify:
            {
                match: { "ClassName" "FUNC_DOOR" }
                replace: { "speed" "2" "absent" "3" }
                delete: { "OnOpen" "/^a,/" }
                insert: { "lip" "4" }
            }"#;
        let mut entities = vec![Entity::new([("classname", "prop_physics_override")])];
        let changes = Stripper::parse(text).unwrap().apply(&mut entities).unwrap();
        assert_eq!(changes, Changes { added: 1, removed: 1, modified: 1 });
        assert_eq!(entities, [Entity::new([("classname", "func_door"), ("speed", "2"), ("lip", "4")])]);
    }

    #[test]
    fn names_the_block_that_lacks_its_brace() {
        let error = Stripper::parse("add:\n{\n\"a\" \"b\"\nfilter:\n{}").unwrap_err();
        assert_eq!(error.to_string(), "line 2: this block is never closed; add its }");
    }
}
