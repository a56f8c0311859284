//! A game server's `.cfg` files.

use crate::{numbered_lines, tokens::is_blank};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    Set {
        name: String,
        value: String,
    },
    /// Run another file, named relative to the `cfg` folder.
    Exec {
        path: String,
    },
}

/// The commands that set a cvar or run a file, each with its line number.
pub fn parse_cfg(text: &str) -> Vec<(usize, Command)> {
    let commands = |(line, text)| statements(text).into_iter().filter_map(move |words| Some((line, command(&words)?)));
    numbered_lines(text).flat_map(commands).collect()
}

fn command(words: &[String]) -> Option<Command> {
    let (first, rest) = words.split_first()?;
    match (first.to_lowercase().as_str(), rest) {
        (word, _) if word.starts_with('#') => None,
        ("exec", [path, ..]) => Some(Command::Exec { path: path.clone() }),
        ("sm_cvar" | "confogl_addcvar", [name, value @ ..]) if !value.is_empty() => {
            Some(Command::Set { name: name.clone(), value: value.join(" ") })
        }
        ("sm_cvar" | "confogl_addcvar", _) | (_, []) => None,
        (_, value) => Some(Command::Set { name: first.clone(), value: value.join(" ") }),
    }
}

/// Splits a line into statements at `;`, and those into words. Quotes protect `;` and `//`.
fn statements(line: &str) -> Vec<Vec<String>> {
    let mut statements = vec![Vec::new()];
    for (index, stretch) in line.split('"').enumerate() {
        if index % 2 == 1 {
            statements.last_mut().into_iter().for_each(|words| words.push(stretch.to_owned()));
            continue;
        }
        let (code, comment) = stretch.split_once("//").map_or((stretch, false), |(code, _)| (code, true));
        for (index, statement) in code.split(';').enumerate() {
            statements.extend((index > 0).then(Vec::new));
            statements.last_mut().into_iter().for_each(|words| {
                words.extend(statement.split(is_blank).filter(|word| !word.is_empty()).map(String::from))
            });
        }
        if comment {
            break;
        }
    }
    statements
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_all_three_ways_to_set_a_cvar() {
        let set = |name: &str, value: &str| Command::Set { name: name.into(), value: value.into() };
        let text =
            "a 1; SM_CVAR b \"2 // 3\" // \"note\"\r\n\r\n//c 4\rconfogl_addcvar\td\t5\nexec x/y\nsm_cvar e\nstatus";
        let exec = Command::Exec { path: "x/y".into() };
        assert_eq!(parse_cfg(text), [(1, set("a", "1")), (1, set("b", "2 // 3")), (4, set("d", "5")), (5, exec)]);
    }

    #[test]
    fn marks_that_cannot_be_seen_do_not_hide_a_cvar() {
        assert_eq!(parse_cfg("# a note\n\u{feff}a\u{a0}1\u{200b}\n\x1a"), parse_cfg("\na 1"));
    }
}
