//! Entities, as the entity lump lists them.

use crate::{
    Result,
    error::syntax,
    is_sane,
    tokens::{Token, Tokens, leading_number},
};
use glam::Vec3;

/// Pairs in file order. Keys repeat and compare without case.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Entity {
    pub pairs: Vec<(String, String)>,
}

/// One wire of the entity I/O system: on `event`, send `input` to `target`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Output<'a> {
    pub event: &'a str,
    pub target: &'a str,
    pub input: &'a str,
    pub parameter: &'a str,
    pub delay: f32,
}

impl Entity {
    pub fn new<K: ToString, V: ToString>(pairs: impl IntoIterator<Item = (K, V)>) -> Self {
        Self { pairs: pairs.into_iter().map(|(key, value)| (key.to_string(), value.to_string())).collect() }
    }

    /// The last value under `key`, which is the one the engine ends up with.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.pairs.iter().rfind(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value.as_str())
    }

    pub fn class(&self) -> &str {
        self.get("classname").unwrap_or_default()
    }

    pub fn is(&self, class: &str) -> bool {
        self.class().eq_ignore_ascii_case(class)
    }

    pub fn is_any(&self, classes: &[&str]) -> bool {
        let own = self.class();
        classes.iter().any(|class| own.eq_ignore_ascii_case(class))
    }

    pub fn name(&self) -> Option<&str> {
        self.get("targetname").filter(|name| !name.is_empty())
    }

    /// Whether an output's target, which may end in `*`, names this entity.
    pub fn answers_to(&self, target: &str) -> bool {
        let Some(name) = self.name() else { return false };
        match target.strip_suffix('*') {
            Some(prefix) => name.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix)),
            None => name.eq_ignore_ascii_case(target),
        }
    }

    pub fn number(&self, key: &str) -> Option<f32> {
        self.get(key).and_then(leading_number)
    }

    /// A whole number; missing or unreadable is 0, as in the engine.
    pub fn integer(&self, key: &str) -> i64 {
        let exact = self.get(key).and_then(|text| text.trim().parse().ok());
        exact.unwrap_or_else(|| self.number(key).unwrap_or(0.0) as i64)
    }

    pub fn has_spawnflag(&self, flag: i64) -> bool {
        self.integer("spawnflags") & flag != 0
    }

    /// Three numbers; missing ones are 0, as in the engine.
    pub fn vector(&self, key: &str) -> Option<Vec3> {
        let mut numbers = self.get(key)?.split_whitespace().map(|word| leading_number(word).unwrap_or(0.0));
        Some(Vec3::from_array(std::array::from_fn(|_| numbers.next().unwrap_or(0.0)))).filter(|&vector| is_sane(vector))
    }

    pub fn origin(&self) -> Vec3 {
        self.vector("origin").unwrap_or_default()
    }

    /// Pitch, yaw and roll in degrees.
    pub fn angles(&self) -> Vec3 {
        self.vector("angles").unwrap_or_default()
    }

    /// N, for an entity whose model is `*N`.
    pub fn brush_model(&self) -> Option<usize> {
        self.get("model")?.strip_prefix('*')?.trim().parse().ok()
    }

    pub fn outputs(&self) -> impl Iterator<Item = Output<'_>> {
        self.pairs.iter().filter_map(|(event, value)| {
            let separator = if value.contains('\x1b') { '\x1b' } else { ',' };
            let [target, input, parameter, delay, _count] = value.split(separator).collect::<Vec<_>>()[..] else {
                return None;
            };
            Some(Output { event, target, input, parameter, delay: leading_number(delay).unwrap_or(0.0) })
        })
    }
}

/// Reads an entity lump, which is often not UTF-8.
pub fn parse_entities(bytes: &[u8]) -> Result<Vec<Entity>> {
    let text = crate::text(bytes);
    let mut tokens = Tokens::new(text.split('\0').next().unwrap_or_default());
    let mut entities = Vec::new();
    while let Some((start, token)) = tokens.next() {
        if token != Token::Open {
            return Err(syntax(start, "an entity must begin with {; check the quotes and braces before it"));
        }
        let mut pairs = Vec::new();
        loop {
            match tokens.next() {
                Some((_, Token::Close)) => break,
                Some((line, Token::Quoted(key) | Token::Bare(key))) => match tokens.next() {
                    Some((_, Token::Quoted(value) | Token::Bare(value))) => pairs.push((key.into(), value.into())),
                    _ => return Err(syntax(line, format!("the key {key:?} has no value; add one"))),
                },
                _ => return Err(syntax(start, "this entity is never closed; add its }")),
            }
        }
        entities.push(Entity { pairs });
    }
    Ok(entities)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_repeated_keys_odd_bytes_and_both_output_separators() {
        let lump = b"{\n\"ClassName\" \"logic_auto\" \"note\" \"caf\xe9\\\" \"origin\" \"1 -2.5\"\n\
            \"OnMapSpawn\" \"door,Open,,0.5,-1\" \"OnMapSpawn\" \"a\x1bRun\x1bf(1,2)\x1b0\x1b1\"}\0junk";
        let [entity] = &parse_entities(lump).unwrap()[..] else { panic!("one entity") };
        assert!(entity.is("LOGIC_AUTO"));
        assert_eq!(entity.origin(), Vec3::new(1.0, -2.5, 0.0));
        let outputs: Vec<_> = entity.outputs().map(|output| (output.target, output.parameter, output.delay)).collect();
        assert_eq!(outputs, [("door", "", 0.5), ("a", "f(1,2)", 0.0)]);
    }

    #[test]
    fn names_the_line_of_an_unclosed_entity() {
        assert!(parse_entities(b"{}\n{ \"a\" \"b\"").unwrap_err().to_string().starts_with("line 2"));
    }
}
