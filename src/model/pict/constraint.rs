//! The syntax of PICT's constraints.

use super::after;
use super::term::Literal;
use crate::model::draft::Draft;
use crate::model::limits::MOST_NESTING;
use crate::model::operand::joined;
use crate::model::{Comparison, Condition};

/// A constraint's text up to its `;`, gathered from any number of lines.
#[derive(Default)]
pub(super) struct Statement {
    text: String,
    /// Where each line starts in the text, and its number.
    lines: Vec<(usize, usize)>,
}

impl Statement {
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Adds a line, and moves each statement that it ends to `ended`.
    pub fn feed(&mut self, number: usize, mut line: &str, ended: &mut Vec<Statement>) {
        while !line.is_empty() && !line.starts_with('#') {
            let end = end_of_statement(line);
            let (piece, rest) = line.split_at(end.unwrap_or(line.len()));
            if !self.is_empty() {
                self.text.push(' ');
            }
            self.lines.push((self.text.len(), number));
            self.text.push_str(piece);
            if end.is_some() {
                ended.push(std::mem::take(self));
            }
            line = rest.trim_start();
        }
    }

    pub fn read(&self, draft: &mut Draft) {
        let first = self.lines[0].1;
        if self.text == ";" || !draft.enter(first, &self.text) {
            return;
        }
        if let Some(Some(condition)) = (Parser { draft, statement: self, rest: &self.text, depth: 0 }).whole() {
            draft.move_to(first);
            draft.constrain(condition);
        }
    }
}

/// The length of `line` up to and with its first `;` that is outside quotes and brackets.
fn end_of_statement(line: &str) -> Option<usize> {
    let (mut bytes, mut closer) = (line.bytes().enumerate(), None);
    while let Some((at, byte)) = bytes.next() {
        match (closer, byte) {
            (None, b';') => return Some(at + 1),
            (None, b'"') => closer = Some(b'"'),
            (None, b'[') => closer = Some(b']'),
            (Some(_), b'\\') => _ = bytes.next(),
            (Some(wanted), _) if byte == wanted => closer = None,
            _ => {}
        }
    }
    // After an unclosed quote, the next constraint should still be read on its own.
    line.ends_with(';').then_some(line.len())
}

/// A condition, unless it holds a mistake of names or types. Reading goes on, to find further mistakes.
type Typed = Option<Condition>;

/// Its functions give `None` after a mistake of syntax, which ends the statement.
struct Parser<'d, 'a, 't> {
    draft: &'d mut Draft<'a>,
    statement: &'t Statement,
    rest: &'t str,
    depth: usize,
}

impl Parser<'_, '_, '_> {
    fn take(&mut self, word: &str) -> bool {
        after(self.rest, word).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, word: &str, help: &str) -> Option<()> {
        if self.take(word) { Some(()) } else { self.unexpected(&format!("`{word}`"), help) }
    }

    /// Makes mistakes name the line that reading has reached.
    fn locate(&mut self) {
        let Statement { text, lines } = self.statement;
        let reached = lines.partition_point(|&(start, _)| start <= text.len() - self.rest.len());
        self.draft.move_to(lines[reached - 1].1);
    }

    #[cold]
    fn unexpected<T>(&mut self, expected: &str, help: &str) -> Option<T> {
        self.locate();
        match self.rest.split_whitespace().next().map(|found| &found[..found.floor_char_boundary(30)]) {
            Some(found) => self.draft.fail(format_args!("expected {expected}, but found `{found}`"), help),
            None => self.draft.fail(format_args!("expected {expected}, but the model ends"), help),
        }
    }

    fn whole(&mut self) -> Option<Typed> {
        let condition = if self.take("IF") {
            let test = self.clause(false)?;
            self.expect("THEN", "write `IF ... THEN ...;`, and join comparisons with AND or OR")?;
            let then = self.clause(false)?;
            let otherwise = if self.take("ELSE") { Some(self.clause(false)?) } else { None };
            test.zip(then).and_then(|(test, then)| match otherwise {
                Some(otherwise) => self.draft.either(test, then, otherwise?),
                None => Some(joined(false, vec![!test, then])),
            })
        } else {
            self.clause(false)?
        };
        self.expect(";", "end each constraint with `;`, and join comparisons with AND or OR")?;
        Some(condition)
    }

    /// Factors joined by AND if `all`, and otherwise such clauses joined by OR.
    fn clause(&mut self, all: bool) -> Option<Typed> {
        let mut parts = Vec::new();
        loop {
            parts.push(if all { self.factor()? } else { self.clause(true)? });
            if !self.take(if all { "AND" } else { "OR" }) {
                return Some(parts.into_iter().collect::<Option<_>>().map(|parts| joined(all, parts)));
            }
        }
    }

    fn factor(&mut self) -> Option<Typed> {
        let mut negated = false;
        while self.take("NOT") {
            negated = !negated;
        }
        let factor = if self.take("(") { self.parenthesised()? } else { self.term()? };
        Some(factor.map(|factor| if negated { !factor } else { factor }))
    }

    fn parenthesised(&mut self) -> Option<Typed> {
        if self.depth == MOST_NESTING {
            return self.draft.fail(format_args!("this is nested more than {MOST_NESTING} levels deep"), "split it");
        }
        self.depth += 1;
        let inner = self.clause(false)?;
        self.depth -= 1;
        self.expect(")", "close each parenthesis, and join comparisons with AND or OR")?;
        Some(inner)
    }

    fn term(&mut self) -> Option<Typed> {
        self.locate();
        for (function, negative) in [("IsNegative", true), ("IsPositive", false)] {
            if self.take(function) {
                self.expect("(", "write it as `IsNegative(Size)`")?;
                let name = self.text_up_to(')')?;
                return Some(self.draft.has_sign(name.trim().trim_matches(['[', ']']), negative));
            }
        }
        self.expect("[", "put a parameter's name in brackets, as in `[Size] > 4`")?;
        let parameter = self.parameter()?;
        let negated = self.take("NOT");
        let term = if self.take("IN") {
            let set = self.set()?;
            parameter.and_then(|parameter| self.draft.is_in(parameter, &set))
        } else if self.take("LIKE") {
            self.expect("\"", "put the pattern in quotes")?;
            let pattern = self.text_up_to('"')?;
            parameter.and_then(|parameter| self.draft.is_like(parameter, &pattern))
        } else if negated {
            return self.unexpected("`IN` or `LIKE`", "put NOT before the whole comparison");
        } else {
            self.comparison(parameter)?
        };
        Some(term.map(|term| if negated { !term } else { term }))
    }

    fn comparison(&mut self, parameter: Option<usize>) -> Option<Typed> {
        use Comparison::{AtLeast, AtMost, Equal, Greater, Less, NotEqual};
        let signs = [("=", Equal), ("<>", NotEqual), ("<=", AtMost), (">=", AtLeast), ("<", Less), (">", Greater)];
        let Some((_, comparison)) = signs.into_iter().find(|(sign, _)| self.take(sign)) else {
            return self.unexpected("a comparison", "use =, <>, <, <=, >, >=, IN or LIKE");
        };
        Some(if self.take("[") {
            parameter.zip(self.parameter()?).and_then(|(left, right)| self.draft.relate(left, comparison, right))
        } else {
            let literal = self.literal()?;
            parameter.and_then(|parameter| self.draft.relate_to(parameter, comparison, &literal))
        })
    }

    /// The parameter whose opening bracket has been read.
    fn parameter(&mut self) -> Option<Option<usize>> {
        let name = self.text_up_to(']')?;
        Some(self.draft.require(name.trim()))
    }

    fn set(&mut self) -> Option<Vec<Literal>> {
        const HELP: &str = "write a set as `{\"a\", \"b\"}` or `{1, 2}`";
        self.expect("{", HELP)?;
        let mut set = vec![self.literal()?];
        while self.take(",") {
            set.push(self.literal()?);
        }
        self.expect("}", HELP).and(Some(set))
    }

    fn literal(&mut self) -> Option<Literal> {
        if let Some(rest) = self.rest.strip_prefix('"') {
            self.rest = rest;
            return Some(Literal { text: self.text_up_to('"')?, number: None });
        }
        let length = self.rest.find(|c: char| !c.is_ascii_digit() && !"+-.eE".contains(c)).unwrap_or(self.rest.len());
        // The `E` of an ELSE that follows without a space is no exponent.
        let (text, rest) = self.rest.split_at(self.rest[..length].trim_end_matches(['e', 'E']).len());
        let Ok(number) = text.parse() else {
            return self.unexpected("a value", "put a text in straight double quotes, and a parameter in brackets");
        };
        self.rest = rest.trim_start();
        Some(Literal { text: text.to_owned(), number: Some(number) })
    }

    /// The text before `closer`, which is read too.
    fn text_up_to(&mut self, closer: char) -> Option<String> {
        let (mut text, mut chars) = (String::new(), self.rest.chars());
        while let Some(c) = chars.next() {
            match c {
                _ if c == closer => {
                    self.rest = chars.as_str().trim_start();
                    return Some(text);
                }
                '\\' => match chars.next() {
                    Some(escaped @ ('\\' | '"' | ']')) => text.push(escaped),
                    _ => {
                        return self
                            .draft
                            .fail("only `\\`, `\"` and `]` may follow a backslash", "write `\\\\` for one");
                    }
                },
                _ => text.push(c),
            }
        }
        self.draft.fail(format_args!("a closing `{closer}` is missing"), "add it")
    }
}
