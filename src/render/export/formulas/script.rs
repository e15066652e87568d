//! Spells a [listing](crate::eval::Listing)'s notation in a programming language.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use crate::base::number::Shortest;
use crate::render::export::literals::one_line;

/// How one language spells the notation. `@` stands for what the line has after its first word.
pub struct Spelling {
    pub step: &'static str,
    pub comment: &'static str,
    /// A function's name, and one of its parameters.
    pub name: fn(&str) -> String,
    pub parameter: fn(&str) -> String,
    /// The lines that open a block, by its first word. A `case` has `$` for what its `switch` tests.
    pub openings: &'static [(&'static str, &'static str)],
    /// What stands between the two blocks of an `if`.
    pub otherwise: &'static str,
    pub closing: &'static str,
    pub declaration: &'static str,
    pub terminator: &'static str,
    /// The brackets around an index that is computed, and around a literal one.
    pub index: [[&'static str; 2]; 2],
    /// What follows a whole number to make it a floating-point one.
    pub point: &'static str,
    /// The words and the operators that it spells in another way.
    pub words: &'static [(&'static str, &'static str)],
    /// How many variables a function can have. Further ones are kept in a table.
    pub most_variables: usize,
}

/// What a parameter holds, by its name.
pub enum Parameter {
    Outfit,
    List,
    Index,
    Number,
}

impl Parameter {
    pub fn of(name: &str) -> Self {
        match name {
            "outfit" => Self::Outfit,
            "own" | "list" | "chart" => Self::List,
            "effect" | "stat" | "id" => Self::Index,
            _ => Self::Number,
        }
    }
}

impl Spelling {
    pub fn number(&self, value: f64) -> String {
        let word = |word| self.word(word).to_owned();
        match value {
            f64::INFINITY => word("INF"),
            f64::NEG_INFINITY => format!("-{}", word("INF")),
            _ if value.is_nan() => word("NAN"),
            _ => self.with_point(&Shortest(value).to_string()),
        }
    }

    fn with_point(&self, digits: &str) -> String {
        if digits.contains(['.', 'e']) { digits.into() } else { format!("{digits}{}", self.point) }
    }

    fn word<'a>(&self, word: &'a str) -> &'a str {
        self.words.iter().find(|(it, _)| *it == word).map_or(word, |(_, spelt)| spelt)
    }

    /// The code, with each function `depth` steps in.
    pub fn print(&self, code: &str, depth: usize) -> String {
        let declared = code.lines().filter_map(|line| line.strip_prefix("fn ")?.split('(').next());
        let mut printer =
            Printer { spelling: self, functions: declared.collect(), ..Printer::new(self, depth) };
        code.lines().for_each(|line| printer.line(line));
        printer.text
    }
}

struct Printer<'a> {
    spelling: &'a Spelling,
    functions: HashSet<&'a str>,
    text: String,
    depth: usize,
    /// For each open block, whether it was written, and how many variables there were before it.
    blocks: Vec<(bool, usize)>,
    tested: String,
    variables: usize,
    /// The variables of this function that there is no room for.
    overflow: HashMap<&'a str, String>,
}

impl<'a> Printer<'a> {
    fn new(spelling: &'a Spelling, depth: usize) -> Self {
        let (functions, text, blocks, tested, overflow) = Default::default();
        Self { spelling, functions, text, depth, blocks, tested, variables: 0, overflow }
    }

    fn write(&mut self, lines: &str) {
        for line in lines.split('\n') {
            self.text += &format!("{}{line}\n", self.spelling.step.repeat(self.depth));
        }
    }

    fn line(&mut self, line: &'a str) {
        let spelling = self.spelling;
        let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
        match first {
            "" => self.text.push('\n'),
            "#" => self.write(&format!("{} {}", spelling.comment, one_line(rest))),
            "end" => {
                let is_written;
                (is_written, self.variables) = self.blocks.pop().unwrap_or_default();
                self.depth -= usize::from(is_written);
                if is_written && !spelling.closing.is_empty() {
                    self.write(spelling.closing);
                }
            }
            "else" => {
                self.depth -= 1;
                self.write(spelling.otherwise);
                self.depth += 1;
            }
            "fn" | "if" | "while" | "for" | "switch" | "case" => self.open(first, rest),
            "let" => self.declare(rest),
            _ => self.write(&(self.expression(line) + spelling.terminator)),
        }
    }

    fn open(&mut self, kind: &str, rest: &str) {
        let spelling = self.spelling;
        let head = match kind {
            "fn" => {
                let (name, parameters) =
                    rest.trim_end_matches(')').split_once('(').unwrap_or_default();
                let parameters = parameters.split(", ").map(spelling.parameter).join(", ");
                self.overflow.clear();
                format!("{}({parameters})", (spelling.name)(name))
            }
            "for" => rest.trim_start_matches("effect in ").into(),
            "case" => rest.into(),
            _ => self.expression(rest),
        };
        if kind == "switch" {
            self.tested.clone_from(&head);
        }
        let opening = spelling.openings.iter().find(|(it, _)| *it == kind);
        self.blocks.push((opening.is_some(), self.variables));
        if let Some((_, opening)) = opening {
            self.write(&opening.replace('$', &self.tested).replace('@', &head));
            self.depth += 1;
        }
    }

    fn declare(&mut self, assignment: &'a str) {
        let Spelling { declaration, terminator, most_variables, .. } = *self.spelling;
        let name = assignment.split(' ').next().unwrap_or_default();
        self.variables += 1;
        if self.variables - 1 == most_variables {
            self.write(&format!("{declaration} more = {{}}"));
        }
        if self.variables > most_variables {
            self.overflow.insert(name, format!("more.{name}"));
            return self.write(&self.expression(assignment));
        }
        self.overflow.remove(name);
        self.write(&format!("{declaration} {}{terminator}", self.expression(assignment)));
    }

    fn expression(&self, mut rest: &str) -> String {
        let (spelling, mut text, mut brackets) = (self.spelling, String::new(), Vec::new());
        while !rest.is_empty() {
            let token;
            (token, rest) = rest.split_at(token_length(rest));
            match token {
                "[" => {
                    let is_literal = rest.starts_with("effect]")
                        || rest.starts_with("id]")
                        || rest.trim_start_matches(|it: char| it.is_ascii_digit()).starts_with(']');
                    let [open, close] = spelling.index[usize::from(is_literal)];
                    text += open;
                    brackets.push((close, is_literal));
                }
                "]" => text += brackets.pop().unwrap_or_default().0,
                _ if let Some(index) = token.strip_prefix('#') => text += index,
                _ if token.starts_with(|it: char| it.is_ascii_digit()) => {
                    let is_index = brackets.last().is_some_and(|it| it.1);
                    text += &if is_index { token.into() } else { spelling.with_point(token) };
                }
                _ if rest.starts_with('(') && self.functions.contains(token) => {
                    text += &(spelling.name)(token)
                }
                _ => text += self.overflow.get(token).map_or(spelling.word(token), String::as_str),
            }
        }
        text
    }
}

/// The length of the name, the number or the sign that the text starts with.
fn token_length(text: &str) -> usize {
    let is_number = text.starts_with(|it: char| it.is_ascii_digit());
    let is_part = |(index, it): (usize, char)| {
        it.is_ascii_alphanumeric()
            || it == '_'
            || it == '#'
            || is_number && (it == '.' || "+-".contains(it) && text[..index].ends_with('e'))
    };
    let length = text.char_indices().take_while(|&it| is_part(it)).count();
    let is_pair = ["&&", "||", "!="].iter().any(|pair| text.starts_with(pair));
    if is_pair { 2 } else { length.max(1) }
}
