//! Numbers, names and XML itself, as each engine takes them.

use std::collections::BTreeMap;
use std::fmt::Display;

use crate::base::number::{self, Shortest};
use crate::diagnostic::{Diagnostic, Name, Report, Span, codes};
use crate::ir::{Engine, Expr, Literal};
use crate::syntax::xml::{Document, Element, Oddity};

pub struct Reader<'a> {
    pub engine: Engine,
    pub report: &'a mut Report,
    /// Each number that has been read as the game reads it.
    pub literals: BTreeMap<Span, Literal>,
}

pub type Read<T> = Result<T, Box<Diagnostic>>;

impl<'a> Reader<'a> {
    pub fn new(engine: Engine, report: &'a mut Report) -> Self {
        Self { engine, report, literals: BTreeMap::new() }
    }

    pub fn game(&self) -> &'static str {
        match self.engine {
            Engine::Gae => "GAE",
            Engine::MegaGlest => "MegaGlest",
            _ => "Glest",
        }
    }

    pub fn is_game(&self) -> bool {
        self.engine != Engine::Exact
    }

    pub fn root(
        &mut self,
        Document { mut root, oddities }: Document,
        names: &[&str],
    ) -> Option<Element> {
        if self.engine == Engine::MegaGlest {
            let touching = oddities.iter().filter(|(oddity, _)| *oddity == Oddity::TouchesComment);
            self.lose_elements(&mut root, &Vec::from_iter(touching.map(|&(_, span)| span)));
        }
        for (oddity, span) in oddities {
            let (what, help, refuser) = match oddity {
                Oddity::UnquotedValue => {
                    ("a value without quotes", "put it in quotes", Engine::MegaGlest)
                }
                Oddity::TextAfterRoot => {
                    ("text after the root element", "remove it", Engine::MegaGlest)
                }
                Oddity::RepeatedAttribute => {
                    ("a repeated attribute", "remove one; the first counts", Engine::Gae)
                }
                Oddity::TouchesComment
                | Oddity::UndefinedReference
                | Oddity::DefaultValue
                | Oddity::UnknownMarkup => {
                    continue;
                }
            };
            let message =
                format!("{} refuses a file with {what}", Reader::new(refuser, self.report).game());
            if self.engine == refuser {
                self.report.add(codes::XML_DIALECT.recoverable(span, message).help(help));
            } else if !self.is_game() {
                self.report.add(codes::XML_DIALECT.warning(span, message).help(help));
            }
        }
        if names.contains(&root.name.text.as_str()) {
            return Some(root);
        }
        let message = format!("this file should hold `<{}>`, not `<{}>`", names[0], root.name);
        self.report.fail(
            codes::MISPLACED_ELEMENT
                .error(root.span(), message)
                .help("move it, or correct its root element"),
        )
    }

    /// MegaGlest deletes the character after each comment, and with it the `<` at each of `brackets`.
    fn lose_elements(&mut self, root: &mut Element, brackets: &[Span]) {
        fn remove(parent: &mut Element, brackets: &[Span]) {
            let is_lost = |child: &Element| {
                brackets
                    .binary_search_by_key(&child.span().range().start, |it| it.range().end)
                    .is_ok()
            };
            parent.children.retain(|child| !is_lost(child));
            parent.children.iter_mut().for_each(|child| remove(child, brackets));
        }
        remove(root, brackets);
        for &bracket in brackets {
            let warning = codes::XML_DIALECT
                .warning(bracket, "MegaGlest loses an element that touches the end of a comment");
            self.report.add(warning.help("put a space after the comment").fix(" <"));
        }
    }

    /// Warns of each child that is one of `misplaced`, or a typo for one of `known`. A game's file
    /// has many other children, which are none of levelmod's business.
    pub fn check_children(&mut self, parent: &Element, known: &[&str], misplaced: (&[&str], &str)) {
        for Element { name, .. } in parent
            .children
            .iter()
            .filter(|child| !known.contains(&&*child.name.text) && !child.is("light"))
        {
            let is_near = |known: &&&str| {
                strsim::osa_distance(known, &name.text.to_lowercase()) <= 1 + known.len() / 10
            };
            if misplaced.0.contains(&&*name.text) {
                self.not_read(name, misplaced.1);
            } else if let Some(meant) = known.iter().filter(|_| name.text.len() < 40).find(is_near)
            {
                self.not_read(name, format_args!("did you mean `<{meant}>`?"));
            }
        }
    }

    /// The first child of that name. Those after it are not read, which matters if they differ.
    pub fn first<'e>(&mut self, parent: &'e Element, name: &str) -> Option<&'e Element> {
        let first = parent.child(name)?;
        for repeat in parent.all(name).skip(1).filter(|repeat| !repeat.says_the_same_as(first)) {
            let warning = codes::NOT_READ
                .warning(repeat.span(), format_args!("only the first `<{name}>` is read"));
            self.report.add(warning.label(first.span(), "the first").help("merge the two"));
        }
        Some(first)
    }

    /// The first child of that name. Its lack is an error if it `is_required`.
    pub fn child<'e>(
        &mut self,
        parent: &'e Element,
        name: &str,
        is_required: bool,
    ) -> Option<&'e Element> {
        let child = self.first(parent, name);
        if child.is_none() && is_required {
            self.lacks(parent, format_args!("`<{name}>`"));
        }
        child
    }

    pub fn lacks(&mut self, element: &Element, what: impl Display) {
        let error = codes::MISSING_KEY
            .error(element.span(), format_args!("`<{}>` has no {what}", element.name));
        self.report.add(
            error.help(format_args!("{} does not load the file without it; add it", self.game())),
        );
    }

    pub fn not_read(&mut self, name: &Name, why: impl Display) {
        let message = format!("{} does not read `{name}` here", self.game());
        self.report.add(codes::NOT_READ.warning(name.span, message).help(why));
    }

    pub fn attribute<'e>(element: &'e Element, key: &str) -> Read<&'e Name> {
        element.get(key).ok_or_else(|| {
            let error = codes::MISSING_KEY
                .error(element.span(), format_args!("`<{}>` has no `{key}`", element.name));
            error.help(format_args!("add `{key}=\"…\"`")).into()
        })
    }

    /// The number in an attribute, or else an error.
    pub fn number_in(&mut self, element: &Element, key: &str) -> Option<Expr> {
        let number = Self::attribute(element, key).and_then(|text| self.number(text));
        self.report.take(number)
    }

    pub fn number(&mut self, text: &Name) -> Read<Expr> {
        if !self.is_game() {
            return Ok(Expr::number(self.decimal(text)?, text.span));
        }
        self.literals.insert(text.span, Literal::Whole);
        Ok(Expr::number(self.whole(text)?, text.span))
    }

    fn whole(&self, text: &Name) -> Read<f64> {
        match text.text.trim_start() {
            "" => Ok(0.0),
            digits => digits.parse::<i32>().map(f64::from).map_err(|_| {
                bad_number(text, &format!("no number that {} can read here", self.game()))
            }),
        }
    }

    pub fn decimal(&mut self, text: &Name) -> Read<f64> {
        let digits = text.text.trim();
        let is_decimal = digits.bytes().all(|byte| byte.is_ascii_digit() || b"+-.".contains(&byte));
        let number = number::parse(digits)
            .filter(|_| is_decimal)
            .ok_or_else(|| bad_number(text, "no number"))?;
        if text.text.ends_with(char::is_whitespace) {
            let fault =
                codes::BAD_NUMBER.recoverable(text.span, "the games refuse a space after a number");
            self.report.add(fault.help("remove it").fix(digits));
        }
        Ok(number)
    }

    /// GAE reads the parts before and after the point as two whole numbers.
    pub fn multiplier(&mut self, text: &Name) -> Read<Expr> {
        if self.engine != Engine::Gae {
            return self.number(text);
        }
        self.literals.insert(text.span, Literal::TwoParts);
        let Some((whole, fraction)) = text.text.trim_start().split_once('.') else {
            return Ok(Expr::number(self.whole(text)?, text.span));
        };
        let as_written = number::parse(text.text.trim_start())
            .filter(|_| fraction.bytes().all(|it| it.is_ascii_digit()));
        let (Some(as_written), Ok(whole)) = (as_written, self.whole(&Name::new(whole, text.span)))
        else {
            return Err(bad_number(text, "no number that GAE can read"));
        };
        if !Literal::holds_decimals(fraction) {
            let error = codes::INTEGER_RANGE
                .error(text.span, format_args!("GAE overflows on the digits of `{text}`"))
                .help("it then uses a quite different number; keep to 1 to 3 decimals");
            self.report.add(error.guess(Shortest(number::to_fixed(as_written, 3)).to_string()));
        }
        let as_read =
            number::round15(whole + number::parse(&format!("0.{fraction}")).unwrap_or_default());
        if as_written >= 0.0 || as_read == as_written {
            return Ok(Expr::number(as_written, text.span));
        }
        let message = format!("GAE reads the multiplier `{text}` as {}", Shortest(as_read));
        let help = "it gives the sign to the whole part alone; to lower a stat, use a multiplier from 0 to 1";
        self.report.add(codes::NEGATIVE_MULTIPLIER.warning(text.span, message).help(help));
        Ok(Expr::number(as_read, text.span))
    }

    pub fn boolean(text: &Name, key: &str) -> Read<bool> {
        text.text.parse().map_err(|_| {
            let error = codes::WRONG_TYPE
                .error(text.span, format_args!("`{key}` must be `true` or `false`, not `{text}`"));
            error.help("write one of those two, in lower case").into()
        })
    }

    /// The error for a name with a character that the games bar.
    pub fn barred(&self, name: &Name) -> Option<Diagnostic> {
        let is_allowed = |it: &char| matches!(it, 'a'..='z' | '0'..='9' | '.' | '_' | '-' | '/');
        let barred = name.text.chars().find(|it| !is_allowed(it)).filter(|_| self.is_game())?;
        let message = format!("{} allows no `{barred}` in the name `{name}`", self.game());
        let allowed = name.text.to_lowercase().replace(|it| !is_allowed(&it), "_");
        Some(
            codes::BARRED_CHARACTER
                .error(name.span, message)
                .help("use only a-z, 0-9 and `. _ - /`")
                .guess(allowed),
        )
    }
}

fn bad_number(text: &Name, what: &str) -> Box<Diagnostic> {
    let error = codes::BAD_NUMBER.error(text.span, format_args!("`{text}` is {what}"));
    let trimmed = text.text.trim();
    let error = match number::parse(trimmed) {
        Some(number) if number::is_whole(number) && number.abs() <= f64::from(i32::MAX) => error
            .help(format_args!("write it as `{}`", Shortest(number)))
            .fix(Shortest(number).to_string()),
        Some(_) => {
            error.help("the games hold everything but GAE's multipliers as 32-bit whole numbers")
        }
        None if trimmed.contains(',') => {
            error.help("write decimals with a point, and no thousands separators")
        }
        None => error.help("write only digits, with no unit or percent sign"),
    };
    error.into()
}
