//! Writes `schemas/rules.xsd` from the shape of a rule file.

use std::fmt::Write;

use indexmap::IndexMap;

use crate::front::native::shape::{self, Attribute, GAE_LEVELS, Item, Scalar, Shape, Xml};

const PREAMBLE: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<!-- levelmod's rule files, version 1. Generated: `LEVELMOD_BLESS=1 cargo test` writes it anew. -->
<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">
  <xs:element name="rules" type="rules"/>
  <xs:simpleType name="numbers">
    <xs:list itemType="xs:double"/>
  </xs:simpleType>
  <!-- A GAE block. Here it may name any of its entity's stats; gae-levels.xsd is stricter. -->
  <xs:complexType name="gae-levels">
    <xs:sequence>
      <xs:element name="level" minOccurs="0" maxOccurs="unbounded">
        <xs:complexType>
          <xs:all>
            <xs:element name="static-modifiers" type="gae-block" minOccurs="0"/>
            <xs:element name="multipliers" type="gae-block" minOccurs="0"/>
            <xs:element name="point-boosts" type="gae-block" minOccurs="0"/>
            <xs:element name="cost-modifiers" type="gae-block" minOccurs="0"/>
            <xs:element name="store-modifiers" type="gae-block" minOccurs="0"/>
          </xs:all>
          <xs:attribute name="name" type="xs:string" use="required"/>
          <xs:attribute name="kills" type="xs:decimal" use="required"/>
          <xs:attribute name="defaults" type="flag"/>
        </xs:complexType>
      </xs:element>
    </xs:sequence>
  </xs:complexType>
  <xs:complexType name="gae-block">
    <xs:sequence>
      <xs:any processContents="skip" minOccurs="0" maxOccurs="unbounded"/>
    </xs:sequence>
  </xs:complexType>
"#;

pub fn rules() -> String {
    let mut schema = Schema::default();
    schema.words("flag", &["true", "false"]);
    schema.complex("rules", Item::Record(&shape::RULES), None);
    format!("{PREAMBLE}{}</xs:schema>\n", schema.types.into_values().collect::<String>())
}

#[derive(Default)]
struct Schema {
    /// Each type's text, by its name.
    types: IndexMap<String, String>,
}

impl Schema {
    fn words(&mut self, name: &str, words: &[&str]) {
        let mut text =
            format!("  <xs:simpleType name=\"{name}\">\n    <xs:restriction base=\"xs:token\">\n");
        words
            .iter()
            .for_each(|word| _ = writeln!(text, "      <xs:enumeration value=\"{word}\"/>"));
        self.types.insert(name.into(), text + "    </xs:restriction>\n  </xs:simpleType>\n");
    }

    fn attribute(&mut self, Attribute { name, kind }: Attribute, is_required: bool) -> String {
        let kind = match kind {
            Scalar::Text => "xs:string",
            Scalar::Number => "xs:double",
            Scalar::Flag => "flag",
            Scalar::Numbers => "numbers",
            Scalar::Word(words) => {
                self.words(name, words);
                name
            }
        };
        format!(
            "    <xs:attribute name=\"{name}\" type=\"{kind}\"{}/>\n",
            if is_required { " use=\"required\"" } else { "" }
        )
    }

    /// Defines the type of the element `name`, which has one meaning wherever it stands.
    fn complex(&mut self, name: &str, item: Item, key: Option<&'static str>) {
        let text = |name| Attribute { name, kind: Scalar::Text };
        let mut attributes = key.map(|key| self.attribute(text(key), true)).unwrap_or_default();
        let mut elements = String::new();
        match item {
            Item::OneOf(choices) => {
                choices.iter().for_each(|it| attributes += &self.attribute(*it, choices.len() == 1))
            }
            Item::Tuple(parts) => {
                parts.iter().for_each(|it| attributes += &self.attribute(*it, true))
            }
            Item::Record(shape) => self.fields(shape, &mut attributes, &mut elements),
        }
        if !elements.is_empty() {
            elements = format!(
                "    <xs:choice minOccurs=\"0\" maxOccurs=\"unbounded\">\n{elements}    </xs:choice>\n"
            );
        }
        self.types.insert(
            name.into(),
            format!(
                "  <xs:complexType name=\"{name}\">\n{elements}{attributes}  </xs:complexType>\n"
            ),
        );
    }

    fn fields(&mut self, shape: &Shape, attributes: &mut String, elements: &mut String) {
        let mut element = |name: &str, kind: &str| {
            _ = writeln!(elements, "      <xs:element name=\"{name}\" type=\"{kind}\"/>")
        };
        for field in shape.fields() {
            let (name, item, key) = match field.xml {
                Xml::Attribute(attribute) => {
                    *attributes += &self.attribute(
                        attribute,
                        ["version", "that", "from"].contains(&attribute.name),
                    );
                    continue;
                }
                Xml::Names(name) => {
                    *attributes += &self.attribute(Attribute { name, kind: Scalar::Text }, false);
                    (name, Item::OneOf(&[]), Some("name"))
                }
                Xml::Record(name, shape) => (name, Item::Record(shape), None),
                Xml::List(name, item) => (name, item, None),
                Xml::Map(name, key, item) => (name, item, Some(key)),
            };
            self.complex(name, item, key);
            element(name, name);
        }
        if shape.name == shape::ENTITY.name {
            element(GAE_LEVELS, "gae-levels");
        }
    }
}
