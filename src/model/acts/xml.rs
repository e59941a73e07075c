//! The XML that the ACTS GUI saves.

use itertools::Itertools;
use roxmltree::{Document, Node};

use super::expression;
use super::values::{Declaration, Type};
use crate::model::draft::Draft;
use crate::model::limits::MOST_XML_NESTING;
use crate::model::{Listing, Record};

pub fn read_xml(draft: &mut Draft) {
    let text = draft.text.trim_start();
    let skipped = draft.text.len() - text.len();
    let ends = draft.text.match_indices('\n').map(|(at, _)| at).collect_vec();
    let line_at = |offset: usize| 1 + ends.partition_point(|&end| end < offset + skipped);
    if let Some(offset) = too_deep(text) {
        draft.enter(line_at(offset), "");
        return draft.report(format_args!("this is nested more than {MOST_XML_NESTING} levels deep"), SAVE_AGAIN);
    }
    match Document::parse(text) {
        Ok(document) => Reader { draft, line_at: &line_at }.system(document.root_element()),
        Err(error) => {
            let line = match error {
                roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => ends.len().max(1),
                _ => line_at(0) - 1 + error.pos().row as usize,
            };
            draft.enter(line, draft.text.lines().nth(line - 1).unwrap_or_default());
            draft.report(format_args!("this is not well-formed XML: {error}"), SAVE_AGAIN);
        }
    }
}

const SAVE_AGAIN: &str = "save the system again in ACTS, or write it as text";

/// Where elements are first nested too deeply. The tree's parser recurses, so this goes before it.
fn too_deep(text: &str) -> Option<usize> {
    use quick_xml::events::Event;
    let (mut reader, mut depth) = (quick_xml::Reader::from_str(text), 0usize);
    while depth <= MOST_XML_NESTING {
        match reader.read_event() {
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(Event::Eof) | Err(_) => return None,
            Ok(_) => {}
        }
    }
    Some(reader.buffer_position() as usize)
}

fn children<'d, 't>(node: Node<'d, 't>, name: &str) -> impl Iterator<Item = Node<'d, 't>> {
    node.children().filter(move |child| child.tag_name().name().eq_ignore_ascii_case(name))
}

fn listed<'d, 't>(node: Node<'d, 't>, list: &str, item: &str) -> impl Iterator<Item = Node<'d, 't>> {
    children(node, list).flat_map(move |list| children(list, item))
}

fn content<'d>(node: Node<'d, '_>) -> &'d str {
    node.text().unwrap_or_default().trim()
}

fn attribute<'d>(node: Node<'d, '_>, name: &str) -> &'d str {
    node.attributes().find(|found| found.name().eq_ignore_ascii_case(name)).map_or("", |found| found.value().trim())
}

struct Reader<'r, 'a> {
    draft: &'r mut Draft<'a>,
    line_at: &'r dyn Fn(usize) -> usize,
}

impl Reader<'_, '_> {
    fn enter(&mut self, node: Node) -> bool {
        let written = &node.document().input_text()[node.range()];
        let tag = written.split_inclusive('>').next().unwrap_or(written);
        self.draft.enter((self.line_at)(node.range().start), tag)
    }

    fn system(&mut self, system: Node) {
        self.draft.model.name = attribute(system, "name").to_owned();
        listed(system, "Parameters", "Parameter").for_each(|node| self.parameter(node));
        if self.draft.model.software().is_empty() && !self.draft.has_mistakes() {
            self.enter(system);
            return self.draft.report("this XML has no `System` with `Parameters`", SAVE_AGAIN);
        }
        if let Some(output) = listed(system, "OutputParameters", "Parameter").next() {
            self.enter(output);
            self.draft.warn("output parameters are left out of the suite", "add their columns to it afterwards");
        }
        listed(system, "Relations", "Relation").for_each(|node| _ = self.relation(node));
        for constraint in listed(system, "Constraints", "Constraint") {
            let text = attribute(constraint, "text");
            if self.draft.enter((self.line_at)(constraint.range().start), text) {
                expression::read(self.draft, text);
            }
        }
        self.test_set(system);
    }

    fn parameter(&mut self, node: Node) {
        if !self.enter(node) {
            return;
        }
        let name = attribute(node, "name");
        let kind = match attribute(node, "type") {
            "0" => Type::Integer,
            "1" => Type::Enum,
            "2" => Type::Boolean,
            other => {
                self.draft.spoil(name);
                let help = "use 0 for whole numbers, 1 for an enum or 2 for a boolean";
                return self.draft.report(format_args!("there is no type `{other}`"), help);
            }
        };
        let texts = |list, item| listed(node, list, item).map(content).filter(|text| !text.is_empty()).collect();
        let (valid, invalid) = (texts("values", "value"), texts("invalidValues", "invalidValue"));
        Declaration { name, kind, valid, invalid, base: texts("basechoices", "basechoice") }.add_to(self.draft);
    }

    fn relation(&mut self, node: Node) -> Option<()> {
        self.enter(node).then_some(())?;
        let strength = self.draft.strength(attribute(node, "Strength"))?;
        if attribute(node, "Default").eq_ignore_ascii_case("true") {
            self.draft.model.strength = Some(strength);
            return Some(());
        }
        let names = children(node, "Parameter").map(|member| attribute(member, "name")).collect_vec();
        let relation = self.draft.group(&names, Some(strength))?;
        self.draft.model.relations.push(relation);
        Some(())
    }

    fn test_set(&mut self, system: Node) {
        let model = &self.draft.model;
        let header = Record { line: 1, cells: model.software().iter().map(|found| found.name.clone()).collect() };
        let rows = listed(system, "Testset", "Testcase").map(|case| Record {
            line: (self.line_at)(case.range().start),
            // The first cell is the row's number.
            cells: children(case, "Value").skip(1).map(|cell| content(cell).to_owned()).collect(),
        });
        let lines = [header].into_iter().chain(rows).collect_vec();
        if lines.len() > 1 {
            self.draft.model.test_set = Listing::new(model, &model.file, &lines).unwrap_or_default();
        }
    }
}
