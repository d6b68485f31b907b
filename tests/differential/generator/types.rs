//! The types of the language.

use std::fmt;
use std::sync::Arc;

use crate::primitive::Primitive;

#[derive(Clone, PartialEq)]
pub enum Type {
    Primitive(Primitive),
    Complex(Primitive),
    Option(Box<Type>),
    Array(Box<Type>, usize),
    Tuple(Vec<Type>),
    /// A name, and the fields. Those of a tuple struct have numbers for names.
    Struct(String, Arc<[(String, Type)]>),
    /// A name, and the variants.
    Enum(String, Arc<[String]>),
    /// An enum with fields: a name, and each variant as a struct that has the variant's path for a name.
    Variants(String, Arc<[Type]>),
}

pub const BOOL: Type = Type::Primitive(Primitive("bool"));
pub const USIZE: Type = Type::Primitive(Primitive("usize"));

impl Type {
    /// Reads a type that the table of operations names.
    pub fn parse(text: &str) -> Self {
        let primitive = |name| {
            Primitive::all().find(|it| it.0 == name).unwrap_or_else(|| panic!("no type is {text}"))
        };
        let words = text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
        match words.collect::<Vec<_>>()[..] {
            ["Option", item] => Self::Option(Self::parse(item).into()),
            ["Complex", part] => Self::Complex(primitive(part)),
            [first, second] => match second.parse() {
                Ok(len) => Self::Array(Self::parse(first).into(), len),
                Err(_) => Self::Tuple(vec![Self::parse(first), Self::parse(second)]),
            },
            _ => Self::Primitive(primitive(text)),
        }
    }

    /// What a `.` reaches.
    pub fn fields(&self) -> Vec<(String, Self)> {
        match self {
            Self::Complex(part) => {
                ["re", "im"].map(|it| (it.into(), Self::Primitive(*part))).into()
            }
            Self::Tuple(items) => (0..).map(|n: u8| n.to_string()).zip(items.clone()).collect(),
            Self::Struct(_, fields) => fields.to_vec(),
            _ => Vec::new(),
        }
    }

    /// This type, and those that fields and indices lead to.
    pub fn reachable(&self) -> Vec<Self> {
        let mut all = vec![self.clone()];
        all.extend(self.fields().iter().flat_map(|(_, field)| field.reachable()));
        if let Self::Array(item, _) = self {
            all.extend(item.reachable());
        }
        all
    }

    /// Whether `min` and `sort` take it.
    pub fn is_ordered(&self) -> bool {
        match self {
            Self::Primitive(it) => !it.is_float(),
            Self::Array(..) | Self::Tuple(_) => self.parts().iter().all(Self::is_ordered),
            _ => false,
        }
    }

    pub fn is_tuple_struct(&self) -> bool {
        matches!(self, Self::Struct(_, fields) if fields.first().is_some_and(|it| it.0 == "0"))
    }

    /// The value, the pattern or the declaration that has these fields or items.
    pub fn assemble(&self, parts: Vec<String>) -> String {
        let list = parts.join(", ");
        match self {
            Self::Array(..) => format!("[{list}]"),
            Self::Tuple(_) => format!("({list})"),
            Self::Struct(name, _) if self.is_tuple_struct() => format!("{name}({list})"),
            _ => {
                let named = self.fields().into_iter().zip(parts);
                let named: Vec<_> = named.map(|((name, _), it)| format!("{name}: {it}")).collect();
                format!("{} {{ {} }}", self.to_string().replace('<', "::<"), named.join(", "))
            }
        }
    }

    /// The types that [`Self::assemble`] takes.
    pub fn parts(&self) -> Vec<Self> {
        match self {
            Self::Array(item, len) => vec![(**item).clone(); *len],
            _ => self.fields().into_iter().map(|(_, field)| field).collect(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Primitive(it) => f.write_str(it.0),
            Self::Complex(part) => write!(f, "Complex<{}>", part.0),
            Self::Option(item) => write!(f, "Option<{item}>"),
            Self::Array(item, len) => write!(f, "[{item}; {len}]"),
            Self::Tuple(it) => {
                f.write_str(&self.assemble(it.iter().map(Self::to_string).collect()))
            }
            Self::Struct(name, _) | Self::Enum(name, _) | Self::Variants(name, _) => {
                f.write_str(name)
            }
        }
    }
}
