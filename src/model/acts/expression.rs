//! The constraint language of ACTS: one line in, one condition out.

use crate::model::draft::Draft;
use crate::model::limits::MOST_NESTING;
use crate::model::operand::{Operand, joined};
use crate::model::{Comparison, Condition, Operator, Value};

/// Reads the constraint `text`, which the draft has entered, and adds it.
pub(super) fn read(draft: &mut Draft, text: &str) {
    let mut parser = Parser { draft, rest: without_label(text), depth: 0 };
    if let Some(condition) = parser.whole() {
        draft.constrain(condition);
    }
}

fn without_label(text: &str) -> &str {
    let rest = text.trim_start_matches(is_word).trim_start();
    rest.strip_prefix(':').unwrap_or(text)
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.' | '$')
}

#[derive(Clone, Copy, PartialEq)]
enum Infix {
    Implies,
    Or,
    And,
    Compare(Comparison),
    Compute(Operator),
}

/// The level of comparisons. `!` takes a whole one, as its only other reading is a type error or means the same.
const COMPARISON: u8 = 4;
const TIGHTEST: u8 = 7;

/// The operator that `text` starts with, its length, and its level: higher binds tighter.
fn infix(text: &str) -> Option<(Infix, usize, u8)> {
    Some(match text.as_bytes() {
        [b'=', b'>', ..] => (Infix::Implies, 2, 1),
        [b'|', b'|', ..] => (Infix::Or, 2, 2),
        [b'&', b'&', ..] => (Infix::And, 2, 3),
        [b'=', b'=', ..] => (Infix::Compare(Comparison::Equal), 2, COMPARISON),
        [b'!', b'=', ..] => (Infix::Compare(Comparison::NotEqual), 2, COMPARISON),
        [b'<', b'=', b'>', ..] | [b'<' | b'-', b'>', ..] => return None,
        [b'<', b'=', ..] => (Infix::Compare(Comparison::AtMost), 2, COMPARISON),
        [b'>', b'=', ..] => (Infix::Compare(Comparison::AtLeast), 2, COMPARISON),
        [b'=', ..] => (Infix::Compare(Comparison::Equal), 1, COMPARISON),
        [b'<', ..] => (Infix::Compare(Comparison::Less), 1, COMPARISON),
        [b'>', ..] => (Infix::Compare(Comparison::Greater), 1, COMPARISON),
        [b'+', ..] => (Infix::Compute(Operator::Add), 1, 5),
        [b'-', ..] => (Infix::Compute(Operator::Subtract), 1, 5),
        [b'*', ..] => (Infix::Compute(Operator::Multiply), 1, 6),
        [b'/', ..] => (Infix::Compute(Operator::Divide), 1, 6),
        [b'%', ..] => (Infix::Compute(Operator::Remainder), 1, 6),
        _ => return None,
    })
}

/// An operand, unless it holds a mistake of names or types. Reading goes on, to find the line's other mistakes.
type Typed<'t> = Option<Operand<'t>>;

/// Its functions give `None` after a mistake of syntax, which ends the line.
struct Parser<'d, 'a, 't> {
    draft: &'d mut Draft<'a>,
    rest: &'t str,
    depth: usize,
}

impl<'t> Parser<'_, '_, 't> {
    fn whole(&mut self) -> Option<Condition> {
        let operand = self.expression(0)?;
        if !self.rest.trim_end().trim_end_matches(';').is_empty() {
            return self.unexpected("an operator or the end of the line");
        }
        self.draft.truth(operand?)
    }

    fn peek(&mut self) -> Option<(Infix, usize, u8)> {
        self.rest = self.rest.trim_start();
        infix(self.rest)
    }

    /// An expression whose operators have at least the level `loosest`.
    fn expression(&mut self, loosest: u8) -> Option<Typed<'t>> {
        if self.depth > MOST_NESTING {
            return self.draft.fail(format_args!("this is nested more than {MOST_NESTING} levels deep"), "split it");
        }
        self.depth += 1;
        let mut left = self.operand()?;
        while let Some((operator, length, level)) = self.peek().filter(|found| found.2 >= loosest) {
            left = match operator {
                Infix::Implies | Infix::Or | Infix::And => self.chain(left, operator)?,
                Infix::Compare(_) | Infix::Compute(_) => {
                    self.rest = &self.rest[length..];
                    let right = match self.hyphenated_value(&left).filter(|_| level == COMPARISON) {
                        Some((value, rest)) => {
                            self.rest = rest;
                            Some(Operand::Quoted(value))
                        }
                        None => self.expression(level + 1)?,
                    };
                    self.apply(left, operator, right)
                }
            };
        }
        self.depth -= 1;
        Some(left)
    }

    /// The next word and the text after it, if it is a value of `left` such as `win-10`, and so no subtraction.
    fn hyphenated_value(&self, left: &Typed) -> Option<(&'t str, &'t str)> {
        let Some(Operand::Parameter(parameter)) = *left else { return None };
        let text = self.rest.trim_start();
        let (word, rest) = text.split_at(text.find(|c| !is_word(c) && c != '-').unwrap_or(text.len()));
        let is_value = || self.draft.values(parameter).contains(&Value::Text(word.to_owned()));
        (word.starts_with(char::is_alphabetic) && word.contains('-') && is_value()).then_some((word, rest))
    }

    fn apply(&mut self, left: Typed<'t>, operator: Infix, right: Typed<'t>) -> Typed<'t> {
        match operator {
            Infix::Compute(operator) => self.draft.compute(left?, operator, right?),
            Infix::Compare(comparison) => self.draft.compare(left?, comparison, right?).map(Operand::Truth),
            _ => None,
        }
    }

    /// `first` and all that `operator` joins to it, flat however many they are.
    fn chain(&mut self, first: Typed<'t>, operator: Infix) -> Option<Typed<'t>> {
        let mut parts = vec![first.and_then(|first| self.draft.truth(first))];
        while let Some((_, length, level)) = self.peek().filter(|found| found.0 == operator) {
            if operator == Infix::Implies && parts.len() == 2 {
                let help = "write `(a => b) => c` or `a => (b => c)`";
                return self.draft.fail("tools disagree on a chain of `=>`, so it needs parentheses", help);
            }
            self.rest = &self.rest[length..];
            let next = self.expression(level + 1)?;
            parts.push(next.and_then(|next| self.draft.truth(next)));
        }
        if operator == Infix::Implies {
            parts[0] = parts[0].take().map(|premise| !premise);
        }
        let parts = parts.into_iter().collect::<Option<Vec<_>>>();
        Some(parts.map(|parts| Operand::Truth(joined(operator == Infix::And, parts))))
    }

    fn operand(&mut self) -> Option<Typed<'t>> {
        self.rest = self.rest.trim_start();
        let text = self.rest;
        match text.as_bytes() {
            [b'(', ..] => {
                let inner = self.nested(0)?;
                let Some(rest) = self.rest.strip_prefix(')') else { return self.unexpected("an operator or `)`") };
                self.rest = rest;
                Some(inner)
            }
            [b'!' | b'~', ..] => {
                let inner = self.nested(COMPARISON)?;
                Some(inner.and_then(|inner| self.draft.truth(inner)).map(|inner| Operand::Truth(!inner)))
            }
            [b'"', ..] => {
                let Some((quoted, rest)) = text[1..].split_once('"') else {
                    return self.draft.fail("a quote is not closed", "end the value with `\"`");
                };
                self.rest = rest;
                Some(Some(Operand::Quoted(quoted.trim())))
            }
            [b'-' | b'+', b'0'..=b'9', ..] => self.word(1),
            [b'-', ..] => {
                let inner = self.nested(TIGHTEST)?;
                Some(self.apply(Some(Operand::Word("0")), Infix::Compute(Operator::Subtract), inner))
            }
            _ => self.word(0),
        }
    }

    fn word(&mut self, sign: usize) -> Option<Typed<'t>> {
        let rest = self.rest[sign..].trim_start_matches(is_word);
        let word = &self.rest[..self.rest.len() - rest.len()];
        if word.is_empty() {
            return self.unexpected("a name, a value or `(`");
        }
        if let Some((parameter, rest)) = self.long_name() {
            self.rest = rest;
            return Some(Some(Operand::Parameter(parameter)));
        }
        self.rest = rest;
        let parameter = self.draft.find(word).filter(|_| !word.bytes().all(|byte| byte.is_ascii_digit()));
        Some(Some(parameter.map_or(Operand::Word(word), Operand::Parameter)))
    }

    /// The declared name with spaces or hyphens that comes next, if one does, and the text after it.
    fn long_name(&self) -> Option<(usize, &'t str)> {
        let (text, longest) = (self.rest, self.draft.longest_phrase);
        let head = &text[..text.floor_char_boundary(longest)];
        let head = &head[..head.find(|c| !is_word(c) && c != ' ' && c != '-').unwrap_or(head.len())];
        let ends = (head.find([' ', '-'])? + 1..=head.len()).rev();
        let mut whole_words = ends.filter_map(|end| text.split_at_checked(end)).filter(|it| !it.1.starts_with(is_word));
        whole_words.find_map(|(name, rest)| Some((self.draft.declared(name)?, rest)))
    }

    /// The expression after an opening character.
    fn nested(&mut self, loosest: u8) -> Option<Typed<'t>> {
        self.rest = &self.rest[1..];
        self.expression(loosest)
    }

    #[cold]
    fn unexpected<T>(&mut self, expected: &str) -> Option<T> {
        let Some(found) = self.rest.split_whitespace().next() else {
            let help = "complete the constraint, and keep it on one line";
            return self.draft.fail(format_args!("expected {expected}, but the line ends"), help);
        };
        let found = &found[..found.floor_char_boundary(30)];
        let help = match found.to_lowercase().as_str() {
            "and" | "&" => "write `&&`",
            "or" | "|" => "write `||`",
            "->" | "implies" | "then" => "write `a => b`",
            "<>" => "write `!=`",
            "<=>" | "<->" => "write `(a) = (b)`",
            _ if found.starts_with(['\'', '“', '”', '„']) => "put a value between straight double quotes",
            _ if found.starts_with(')') => "check that the parentheses match and that each operator has two sides",
            _ if found.starts_with("--") || found.starts_with('#') => "put a comment on a line of its own, after `--`",
            _ => "write one constraint a line, such as `Os = \"linux\" => Cores >= 4`",
        };
        self.draft.fail(format_args!("expected {expected}, but found `{found}`"), help)
    }
}
