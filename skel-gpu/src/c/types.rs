//! C types with the host's layout, and constants of them.

use std::collections::HashMap;

use skel_core::ty::{Field, Prim, Record, Space, Type};

#[derive(Default)]
pub struct Types {
    names: HashMap<Type, String>,
    /// Each type after those that it holds.
    pub definitions: String,
    pub uses_f64: bool,
}

/// A member of a C struct.
enum Member<'a> {
    Field(usize, &'a Field),
    Padding(usize),
}

pub fn prim_name(prim: Prim) -> String {
    match prim {
        Prim::Bool => "boolean".into(),
        Prim::Int { signed, bytes } => format!("{}{}", if signed { 'i' } else { 'u' }, 8 * bytes),
        Prim::F32 => "float".into(),
        Prim::F64 => "double".into(),
    }
}

/// The suffix that selects part `n` of a `whole`. A part of no size has none, as C lacks those.
pub fn selector(whole: Type, n: usize) -> Option<String> {
    match whole {
        Type::Record(record) => {
            let field = &record.fields[n];
            (field.ty.size() > 0).then(|| format!(".{}", field_name(n, field)))
        }
        _ => (whole.size() > 0).then(|| format!(".at[{n}]")),
    }
}

/// The underscore keeps a name clear of C's keywords and macros.
fn field_name(n: usize, field: &Field) -> String {
    if is_plain(field.name) { format!("{}_", field.name) } else { format!("f{n}") }
}

fn is_plain(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
}

/// The fields in memory order, with every gap filled. NVIDIA's OpenCL compiler keeps a struct
/// with gaps in memory, which made a scan 20 times slower.
fn members(record: &Record) -> Vec<Member<'_>> {
    let mut fields: Vec<_> =
        record.fields.iter().enumerate().filter(|(_, it)| it.ty.size() > 0).collect();
    fields.sort_by_key(|(_, field)| field.offset);
    let mut members = Vec::new();
    let mut end = 0;
    for (n, field) in fields {
        members.extend(padding(end, field.offset));
        members.push(Member::Field(n, field));
        end = field.offset + field.ty.size();
    }
    members.extend(padding(end, record.size));
    members
}

/// The widest aligned integers that fill `start..end`.
fn padding<'a>(mut start: usize, end: usize) -> impl Iterator<Item = Member<'a>> {
    std::iter::from_fn(move || {
        let bytes =
            [8, 4, 2, 1].into_iter().find(|&it| start.is_multiple_of(it) && start + it <= end)?;
        start += bytes;
        Some(Member::Padding(bytes))
    })
}

impl Types {
    /// The name of `ty`, which this defines if it is new.
    pub fn name(&mut self, ty: Type) -> String {
        let (stem, body) = match ty {
            _ if ty.size() == 0 => return "Unit".into(),
            _ if self.names.contains_key(&ty) => return self.names[&ty].clone(),
            Type::Prim(prim) => {
                self.uses_f64 |= prim == Prim::F64;
                return prim_name(prim);
            }
            Type::Pointer(item, Space::Global) => {
                return format!("GLOBAL const {}*", self.name(*item));
            }
            Type::Pointer(item, Space::Tile) => return format!("TILE const {}*", self.name(*item)),
            Type::Array(item, len) => ("Array", format!(" {} at[{len}];", self.name(*item))),
            Type::Record(record) => {
                let declare = |(at, member)| match member {
                    Member::Field(n, field) => {
                        format!(" {} {};", self.name(field.ty), field_name(n, field))
                    }
                    Member::Padding(bytes) => format!(" u{} padding{at};", 8 * bytes),
                };
                let stem = if is_plain(record.name) { record.name } else { "Struct" };
                (stem, members(record).into_iter().enumerate().map(declare).collect())
            }
        };
        let name = format!("{stem}_t{}", self.names.len());
        put!(self.definitions, "typedef struct ALIGN({}) {{{body} }} {name};", ty.align());
        self.names.insert(ty, name.clone());
        name
    }

    /// Declares `name` as a `ty` of these parts.
    pub fn aggregate(
        &mut self,
        name: &str,
        ty: Type,
        parts: impl Iterator<Item = String>,
    ) -> String {
        let assign = |(n, part)| Some(format!(" {name}{} = {part};", selector(ty, n)?));
        let assignments: String = parts.enumerate().filter_map(assign).collect();
        format!("{} {name} = {{0}};{assignments}", self.name(ty))
    }
}

/// An initialiser for the `ty` at the start of `bytes`.
pub fn initialiser(ty: Type, bytes: &[u8]) -> String {
    let list = |parts: Vec<String>| format!("{{{}}}", parts.join(", "));
    match ty {
        Type::Prim(prim) => literal(prim, bytes),
        Type::Array(..) if ty.size() > 0 => {
            let items =
                ty.parts().into_iter().map(|(offset, item)| initialiser(item, &bytes[offset..]));
            list(vec![list(items.collect())])
        }
        Type::Record(record) if ty.size() > 0 => {
            let member = |member| match member {
                Member::Field(_, field) => initialiser(field.ty, &bytes[field.offset..]),
                Member::Padding(_) => "0".into(),
            };
            list(members(record).into_iter().map(member).collect())
        }
        _ => "{0}".into(),
    }
}

fn literal(prim: Prim, bytes: &[u8]) -> String {
    let bits = Prim::Int { signed: false, bytes: prim.size() }.read(bytes) as u64;
    match (prim, f32::from_bits(bits as u32), f64::from_bits(bits)) {
        // Rust prints the fewest digits that read back as the same float.
        (Prim::F32, value, _) if value.is_finite() => format!("{value:?}f"),
        (Prim::F64, _, value) if value.is_finite() => format!("{value:?}"),
        (Prim::F32, ..) => format!("float_from_bits({bits:#x}u)"),
        (Prim::F64, ..) => format!("double_from_bits(U64({bits:#x}))"),
        _ if bits < 128 => bits.to_string(),
        _ => format!("({})U64({bits})", prim_name(prim)),
    }
}
