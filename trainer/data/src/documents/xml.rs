//! Elements of an XML file with their places in it, read one small tree at a time.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use quick_xml::{
    Reader,
    escape::unescape,
    events::{BytesStart, Event},
};

use super::placed::Edit;

const MAX_DEPTH: usize = 100;

/// Its ranges are bytes of the file.
pub struct Element {
    /// Without its namespace's prefix, as are the names of its attributes.
    pub name: String,
    attributes: Vec<Attribute>,
    pub start_tag: Range<usize>,
    /// It is empty for an element such as `<target/>`.
    pub end_tag: Range<usize>,
    pub children: Vec<Node>,
}

struct Attribute {
    name: String,
    value: String,
    span: Range<usize>,
}

pub enum Node {
    Element(Element),
    /// Unescaped. An entity is a node of its own.
    Text {
        text: String,
        span: Range<usize>,
    },
}

impl Element {
    fn new(tag: &BytesStart, span: Range<usize>, file: &str) -> Result<Self> {
        let mut attributes = Vec::new();
        for attribute in tag.attributes() {
            let attribute = attribute?;
            // The value is a slice of the file.
            let start = attribute.value.as_ptr().addr() - file.as_ptr().addr();
            attributes.push(Attribute {
                name: String::from_utf8_lossy(attribute.key.local_name().as_ref()).into(),
                value: attribute.unescape_value()?.into(),
                span: start..start + attribute.value.len(),
            });
        }
        Ok(Self {
            name: String::from_utf8_lossy(tag.local_name().as_ref()).into(),
            attributes,
            end_tag: span.end..span.end,
            start_tag: span,
            children: Vec::new(),
        })
    }

    pub fn span(&self) -> Range<usize> {
        self.start_tag.start..self.end_tag.end
    }

    pub fn content(&self) -> Range<usize> {
        self.start_tag.end..self.end_tag.start
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        let attribute = self
            .attributes
            .iter()
            .find(|attribute| attribute.name == name)?;
        Some(&attribute.value)
    }

    /// `value` must need no escaping.
    pub fn set_attribute(&self, file: &str, name: &str, value: &str) -> Edit {
        match self
            .attributes
            .iter()
            .find(|attribute| attribute.name == name)
        {
            Some(attribute) => Edit::new(attribute.span.clone(), value),
            None => {
                let tag = file[self.start_tag.clone()]
                    .trim_end_matches('>')
                    .trim_end_matches('/');
                Edit::insertion(
                    self.start_tag.start + tag.trim_end().len(),
                    format!(" {name}=\"{value}\""),
                )
            }
        }
    }

    /// The prefix of its namespace with the colon, such as "x:". Mostly it is empty.
    pub fn prefix<'a>(&self, file: &'a str) -> &'a str {
        let tag = &file[self.start_tag.start + 1..self.start_tag.end];
        let name = tag
            .split([' ', '\t', '\r', '\n', '/', '>'])
            .next()
            .unwrap_or_default();
        &name[..name.len() - self.name.len()]
    }

    pub fn elements(&self) -> impl Iterator<Item = &Element> {
        self.children.iter().filter_map(|child| match child {
            Node::Element(element) => Some(element),
            Node::Text { .. } => None,
        })
    }

    pub fn child(&self, name: &str) -> Option<&Element> {
        self.elements().find(|element| element.name == name)
    }
}

/// Gives `take` each element that has one of `names`, whole, with the elements that it lies in,
/// which have no children.
pub fn for_each(
    file: &str,
    names: &[&str],
    mut take: impl FnMut(&Element, &[Element]) -> Result<()>,
) -> Result<()> {
    let mut reader = Reader::from_str(file);
    let mut open: Vec<Element> = Vec::new();
    let is_wanted = |element: &Element| names.contains(&element.name.as_str());
    loop {
        let start = reader.buffer_position() as usize;
        let broken = || {
            format!(
                "line {}: broken XML",
                file[..start].matches('\n').count() + 1
            )
        };
        let event = reader.read_event().with_context(broken)?;
        let span = start..reader.buffer_position() as usize;
        let node = match event {
            Event::Start(tag) => {
                ensure!(
                    open.len() < MAX_DEPTH,
                    "its elements are nested over {MAX_DEPTH} deep"
                );
                open.push(Element::new(&tag, span, file).with_context(broken)?);
                continue;
            }
            Event::End(_) => Node::Element(Element {
                end_tag: span,
                ..open.pop().with_context(broken)?
            }),
            Event::Empty(tag) => {
                Node::Element(Element::new(&tag, span, file).with_context(broken)?)
            }
            Event::Text(_) => Node::Text {
                text: file[span.clone()].into(),
                span,
            },
            Event::CData(_) => {
                let span = span.start + "<![CDATA[".len()..span.end - "]]>".len();
                Node::Text {
                    text: file[span.clone()].into(),
                    span,
                }
            }
            Event::GeneralRef(_) => Node::Text {
                text: unescape(&file[span.clone()]).with_context(broken)?.into(),
                span,
            },
            Event::Eof if open.is_empty() => return Ok(()),
            Event::Eof => bail!("the file is cut short"),
            _ => continue,
        };
        if open.iter().any(is_wanted) {
            open.last_mut().expect("one is open").children.push(node);
        } else if let Node::Element(element) = node
            && is_wanted(&element)
        {
            take(&element, &open)?;
        }
    }
}
