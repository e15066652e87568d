//! A spreadsheet's operators and functions, each as the spreadsheet means it.

use super::lowering::{Lowered, Lowering};
use super::ranges::Fold;
use super::value::{ERROR, Value};
use crate::eval::Operand;
use crate::syntax::book::Term;

/// For a function of numbers: how many it needs, the defaults of any further ones, and its formula.
fn arithmetic(name: &str, is_open_document: bool) -> Option<(usize, &'static [f64], &'static str)> {
    Some(match name {
        "+" => (2, &[], "a + b"),
        "-" => (2, &[], "a - b"),
        "*" => (2, &[], "a * b"),
        "/" => (2, &[], "a / b"),
        "^" | "POWER" => (2, &[], "a ^ b"),
        "NEGATE" => (1, &[], "-a"),
        "%" => (1, &[], "a / 100"),
        "MOD" => (2, &[], "a % b"),
        "QUOTIENT" => (2, &[], "trunc(a / b)"),
        "ABS" => (1, &[], "abs(a)"),
        "SIGN" => (1, &[], "(a > 0) - (a < 0)"),
        "SQRT" => (1, &[], "sqrt(a)"),
        "EXP" => (1, &[], "exp(a)"),
        "LN" => (1, &[], "ln(a)"),
        "LOG10" => (1, &[], "log10(a)"),
        "LOG" => (1, &[10.0], "ln(a) / ln(b)"),
        "PI" => (0, &[std::f64::consts::PI], "a"),
        "INT" => (1, &[], "floor(a)"),
        "ROUND" => (1, &[0.0], "if(a < 0, -1, 1) * round(abs(a), b)"),
        "ROUNDUP" => (1, &[0.0], "if(a < 0, -1, 1) * ceil(abs(a), b)"),
        "ROUNDDOWN" | "TRUNC" => (1, &[0.0], "trunc(a, b)"),
        "MROUND" => (2, &[], "if(b == 0, 0 * a, if(a * b < 0, 0 / 0, round(a / b) * b))"),
        "EVEN" => (1, &[], "if(a < 0, -2, 2) * ceil(abs(a) / 2)"),
        "ODD" => (1, &[], "if(a < 0, -1, 1) * (2 * ceil((abs(a) - 1) / 2) + 1)"),
        // OpenDocument's own two want a step with the number's sign. `c` turns a negative one's direction.
        "FLOOR" if is_open_document => (
            2,
            &[0.0],
            "if(a * b <= 0, 0 / (a * b == 0), if(a < 0 and not c, ceil(a / b), floor(a / b)) * b)",
        ),
        "CEILING" if is_open_document => (
            2,
            &[0.0],
            "if(a * b <= 0, 0 / (a * b == 0), if(a < 0 and not c, floor(a / b), ceil(a / b)) * b)",
        ),
        "FLOOR" | "COM.MICROSOFT.FLOOR" => {
            (1, &[1.0], "if(a == 0, 0 * b, if(a > 0 and b < 0, 0 / 0, floor(a / b) * b))")
        }
        "CEILING" | "COM.MICROSOFT.CEILING" => {
            (1, &[1.0], "if(b == 0, 0 * a, if(a > 0 and b < 0, 0 / 0, ceil(a / b) * b))")
        }
        "FLOOR.MATH" | "FLOOR.PRECISE" => (
            1,
            &[1.0, 0.0],
            "if(b == 0, 0 * a, if(c, trunc(a / abs(b)), floor(a / abs(b))) * abs(b))",
        ),
        "CEILING.MATH" | "CEILING.PRECISE" => (
            1,
            &[1.0, 0.0],
            "if(b == 0, 0 * a, if(c and a < 0, floor(a / abs(b)), ceil(a / abs(b))) * abs(b))",
        ),
        _ => return arithmetic(name.strip_prefix("COM.MICROSOFT.")?, false),
    })
}

impl Lowering<'_> {
    pub(super) fn call(&mut self, name: &str, arguments: &[Term]) -> Lowered {
        // With no step, `FLOOR` and `CEILING` are alike everywhere.
        let is_open_document = self.is_open_document() && arguments.len() > 1;
        if let Some((needed, defaults, formula)) = arithmetic(name, is_open_document)
            && (needed..=needed + defaults.len()).contains(&arguments.len())
        {
            let mut operands = [Operand::Number(0.0); 3];
            for (operand, &default) in operands[needed..].iter_mut().zip(defaults) {
                *operand = Operand::Number(default);
            }
            for (index, argument) in arguments.iter().enumerate() {
                let is_places = index == 1 && (name.starts_with("ROUND") || name == "TRUNC");
                operands[index] =
                    if is_places { self.whole(argument)? } else { self.number(argument)? };
            }
            return Ok(Value::Number(self.apply(formula, &operands)));
        }
        let name = name.trim_start_matches("COM.MICROSOFT.");
        match (name, arguments) {
            ("=" | "<>" | "<" | "<=" | ">" | ">=", [a, b]) => {
                let (a, b) = (self.value(a)?, self.value(b)?);
                self.compare(name, &a, &b).map(Value::Bool)
            }
            ("&" | "CONCATENATE" | "CONCAT", parts) => {
                let parts = parts.iter().map(|part| self.value(part)).collect::<Lowered<_>>()?;
                self.join(parts)
            }
            ("TRUE" | "FALSE", []) => Ok(Value::truth(name == "TRUE")),
            ("NA", []) => Ok(Value::ERROR),
            ("NOT", [holds]) => {
                let holds = self.number(holds)?;
                Ok(Value::Bool(self.apply("not a", &[holds])))
            }
            ("IF", [_, _] | [_, _, _]) => self.first_case(None, arguments, Value::truth(false)),
            ("IFS", [_, _, ..]) => self.first_case(None, arguments, Value::ERROR),
            ("SWITCH", [key, cases @ ..]) => {
                let key = self.value(key)?;
                self.first_case(Some(&key), cases, Value::ERROR)
            }
            ("IFERROR", [value, fallback]) => {
                let (value, fallback) = (self.value(value)?, self.value(fallback)?);
                let is_sound = self.is_sound(&value)?;
                self.choose(is_sound, value, fallback)
            }
            ("ISERROR" | "ISBLANK" | "ISNUMBER" | "ISTEXT", [value]) => {
                self.is_of_kind(name, value)
            }
            ("ROW" | "COLUMN" | "ROWS" | "COLUMNS", [] | [Term::Reference(_)]) => {
                let (rows, columns) = match arguments {
                    [Term::Reference(it)] => (self.region(it).rows, self.region(it).columns),
                    _ => ([self.at.row; 2], [self.at.column; 2]),
                };
                let [first, last] = if name.starts_with("ROW") { rows } else { columns };
                match name.ends_with('S') {
                    true => Ok(Value::number(f64::from(last - first + 1))),
                    false if first == last => Ok(Value::number(f64::from(first + 1))),
                    false => Err("has a range where one value belongs".into()),
                }
            }
            ("AND", [_, ..]) => self.fold_all(Fold::All, arguments).map(Value::Bool),
            ("OR", [_, ..]) => self.fold_all(Fold::Any, arguments).map(Value::Bool),
            _ => match self.of_ranges(name, arguments)? {
                Some(number) => Ok(Value::Number(number)),
                None => self.look_up(name, arguments)?.ok_or_else(|| {
                    format!("calls `{name}` in a way that levelmod does not know").into()
                }),
            },
        }
    }

    /// The cases are pairs of a condition, or of a value for `key`, and a result. A last term alone is
    /// the result for all else. A case that no change can bring about need not be understood.
    fn first_case(&mut self, key: Option<&Value>, cases: &[Term], fallback: Value) -> Lowered {
        let [condition, result, rest @ ..] = cases else {
            return cases.first().map_or(Ok(fallback), |last| self.value(last));
        };
        let condition = self.value(condition)?;
        let holds = match key {
            Some(key) => self.compare("=", key, &condition)?,
            None => self.as_number(&condition)?,
        };
        let is_known = matches!(holds, Operand::Number(_));
        let never = holds == Operand::Number(0.0);
        let then = if never { Value::ERROR } else { self.value(result)? };
        let otherwise =
            if is_known && !never { Value::ERROR } else { self.first_case(key, rest, fallback)? };
        self.choose(holds, then, otherwise)
    }

    /// 1 unless the value is an error.
    pub(super) fn is_sound(&mut self, value: &Value) -> Lowered<Operand> {
        let is_sound = self.number_by(value, &mut |this, value| match value {
            Value::Number(number) | Value::Bool(number) => Ok(*number),
            Value::Joined(parts) => parts.iter().try_fold(Operand::Number(0.0), |so_far, part| {
                let is_sound = this.is_sound(part)?;
                Ok(this.apply("if(b, a, c)", &[so_far, is_sound, ERROR]))
            }),
            _ => Ok(Operand::Number(0.0)),
        });
        Ok(match is_sound? {
            Operand::Number(number) => Operand::Number(number.is_finite().into()),
            open => self.apply("has_value(a)", &[open]),
        })
    }

    fn is_of_kind(&mut self, name: &str, term: &Term) -> Lowered {
        let value = self.value(term)?;
        let is_sound = self.is_sound(&value)?;
        let is_it = self.each(&value, &mut |this, value| {
            Ok(Value::truth(match value {
                Value::Empty => name == "ISBLANK",
                Value::Text(_) | Value::Joined(_) => name == "ISTEXT",
                Value::Bool(_) if !this.is_open_document() => false,
                _ => name == "ISNUMBER",
            }))
        })?;
        self.choose(is_sound, is_it, Value::truth(name == "ISERROR"))
    }
}
