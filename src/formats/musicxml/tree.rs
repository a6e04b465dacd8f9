//! An XML document as one flat list of elements that borrow from its text.
//!
//! The tree is our own, over `quick-xml`'s events, because a score may come from anywhere and the
//! tree crates do not bound depth, size and entity expansion together. Nothing here recurses,
//! external entities are never fetched, and internal ones are expanded only one level deep and only
//! when short. So the cost of any file is in line with its length.

use std::borrow::Cow;
use std::collections::HashMap;

use quick_xml::escape::{resolve_xml_entity, unescape_with};
use quick_xml::events::Event;
use quick_xml::events::attributes::Attributes;

use crate::formats::FormatError;
use crate::formats::decode::{LONGEST_NAME, one_line};

/// MusicXML itself needs about ten levels.
const DEEPEST: usize = 64;
const MOST_ELEMENTS: usize = 3_000_000;
/// In bytes.
const LONGEST_ENTITY: usize = 128;
/// Entities are not expanded in text of more bytes than this, which cannot be a value or a title.
const LONGEST_EXPANDED: usize = 4096;

pub struct Tree<'a> {
    source: &'a str,
    /// In document order, so an element's descendants follow it. Never empty.
    nodes: Vec<Node<'a>>,
    entities: HashMap<&'a str, &'a str>,
}

struct Node<'a> {
    name: &'a str,
    attributes: &'a str,
    /// Where the content starts and ends in the source.
    content: (u32, u32),
    /// The index after the last descendant.
    end: u32,
}

#[derive(Clone, Copy)]
pub struct Element<'a> {
    tree: &'a Tree<'a>,
    index: usize,
}

impl<'a> Tree<'a> {
    /// Parses a document, which must be shorter than 4 GiB.
    pub fn parse(source: &'a str) -> Result<Self, FormatError> {
        let source = source.trim_start_matches('\u{FEFF}');
        let mut tree = Self { source, nodes: Vec::new(), entities: HashMap::new() };
        let mut reader = quick_xml::Reader::from_str(source);
        reader.config_mut().allow_dangling_amp = true;
        reader.config_mut().trim_text_start = true;
        let mut open: Vec<usize> = Vec::new();
        while tree.nodes.is_empty() || !open.is_empty() {
            let before = reader.buffer_position() as usize;
            let event = reader.read_event().map_err(|fault| {
                let fault = one_line(&fault.to_string(), LONGEST_NAME);
                let cause = format!("the XML is damaged ({fault}); export the score again");
                tree.fault(reader.error_position() as usize, cause)
            })?;
            let after = reader.buffer_position() as usize;
            match &event {
                Event::Start(tag) | Event::Empty(tag) => {
                    if open.len() >= DEEPEST || tree.nodes.len() >= MOST_ELEMENTS {
                        let cause = format!(
                            "the XML is nested more than {DEEPEST} deep or has more than \
                             {MOST_ELEMENTS} elements, which no piano score needs; export it again"
                        );
                        return Err(tree.fault(after, cause));
                    }
                    // The event's text does not live as long as the source, so the tag is sliced
                    // from the source.
                    let has_content = matches!(event, Event::Start(_));
                    let tag_end = after - if has_content { ">".len() } else { "/>".len() };
                    let (name, attributes) =
                        source[tag_end - tag.len()..tag_end].split_at(tag.name().0.len());
                    let name = &name[name.len() - tag.local_name().into_inner().len()..];
                    if has_content {
                        open.push(tree.nodes.len());
                    }
                    let (content, end) =
                        ((after as u32, after as u32), tree.nodes.len() as u32 + 1);
                    tree.nodes.push(Node { name, attributes, content, end });
                }
                Event::End(_) => {
                    if let Some(index) = open.pop() {
                        tree.nodes[index].end = tree.nodes.len() as u32;
                        tree.nodes[index].content.1 = before as u32;
                    }
                }
                Event::DocType(_) => tree.entities.extend(short_entities(&source[before..after])),
                Event::Eof if tree.nodes.is_empty() => {
                    return Err(FormatError::new("this is not XML; export the score as MusicXML"));
                }
                Event::Eof => {
                    return Err(tree.fault(after, "the file is cut off; export the score again"));
                }
                _ => {}
            }
        }
        Ok(tree)
    }

    pub fn root(&self) -> Element<'_> {
        Element { tree: self, index: 0 }
    }

    fn fault(&self, offset: usize, cause: impl Into<String>) -> FormatError {
        let breaks = self.source.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        FormatError::at_line(breaks + 1, cause.into())
    }

    /// Expands entities. Text with one that cannot be resolved stays as it is written.
    fn unescape(&self, raw: &'a str) -> Cow<'a, str> {
        let declared =
            |name: &str| self.entities.get(name).filter(|_| raw.len() <= LONGEST_EXPANDED);
        unescape_with(raw, |name| resolve_xml_entity(name).or_else(|| declared(name).copied()))
            .unwrap_or(Cow::Borrowed(raw))
    }
}

/// The entities of a document type that stand for a little plain text.
fn short_entities(doctype: &str) -> impl Iterator<Item = (&str, &str)> {
    doctype.split("<!ENTITY").skip(1).filter_map(|declaration| {
        let (name, rest) = declaration.trim_start().split_once(char::is_whitespace)?;
        let rest = rest.trim_start();
        let quote = rest.chars().next().filter(|c| matches!(c, '"' | '\''))?;
        let (value, _) = rest[1..].split_once(quote)?;
        (value.len() <= LONGEST_ENTITY && !value.contains(['&', '<'])).then_some((name, value))
    })
}

impl<'a> Element<'a> {
    fn node(self) -> &'a Node<'a> {
        &self.tree.nodes[self.index]
    }

    /// The element's name, without any namespace prefix.
    pub fn name(self) -> &'a str {
        self.node().name
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let end = self.node().end as usize;
        let at = move |index: usize| (index < end).then_some(Self { index, ..self });
        std::iter::successors(at(self.index + 1), move |child| at(child.node().end as usize))
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.node().end as usize).map(move |index| Self { index, ..self })
    }

    /// The children of this name.
    pub fn all(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.name() == name)
    }

    pub fn child(self, name: &'static str) -> Option<Self> {
        self.all(name).next()
    }

    pub fn attribute(self, name: &str) -> Option<Cow<'a, str>> {
        let raw = self.node().attributes;
        if !raw.contains(name) {
            return None;
        }
        let mut attributes = Attributes::new(raw, 0);
        let found =
            attributes.with_checks(false).map_while(Result::ok).find(|a| a.key.0 == name)?;
        Some(match found.value {
            Cow::Borrowed(value) => self.tree.unescape(value.trim()),
            owned => owned,
        })
    }

    /// Whether an attribute has this value.
    pub fn is(self, attribute: &str, value: &str) -> bool {
        self.attribute(attribute).is_some_and(|found| found == value)
    }

    /// The text within, trimmed.
    pub fn text(self) -> Cow<'a, str> {
        let (from, to) = self.node().content;
        let raw = self.tree.source[from as usize..to as usize].trim();
        if !raw.contains('<') {
            return self.tree.unescape(raw);
        }
        let (mut text, mut rest) = (String::new(), raw);
        while let Some((plain, markup)) = rest.split_once('<') {
            text += &self.tree.unescape(plain);
            let literal = markup.strip_prefix("![CDATA[").and_then(|data| data.split_once("]]>"));
            let close = if markup.starts_with("!--") { "-->" } else { ">" };
            let skipped = || ("", markup.split_once(close).map_or("", |(_, after)| after));
            let (data, after) = literal.unwrap_or_else(skipped);
            text += data;
            rest = after;
        }
        Cow::Owned((text + &self.tree.unescape(rest)).trim().to_owned())
    }

    /// The text as a finite number.
    pub fn number(self) -> Option<f64> {
        self.text().parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// Where its content starts in the source.
    pub fn offset(self) -> u32 {
        self.node().content.0
    }

    /// An error that points at this element.
    pub fn fault(self, cause: impl Into<String>) -> FormatError {
        self.tree.fault(self.offset() as usize, cause)
    }
}
