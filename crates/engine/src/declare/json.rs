//! Walking JSON that an author wrote, so that every complaint knows the keys that lead to it.

use std::rc::Rc;

use serde_json::Value;

/// The file that a [`DeclareError`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Game,
    Steps,
    Rules,
    Map,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeclareError {
    pub source: Source,
    /// The keys from the file's outermost object down to the fault.
    pub path: Vec<String>,
    /// The line and column of a JSON syntax error.
    pub position: Option<(usize, usize)>,
    pub message: String,
}

pub(super) type Result<T> = std::result::Result<T, DeclareError>;

/// A value, and the way to it. An absent key is a node whose value is null.
#[derive(Clone)]
pub(super) struct Node<'j> {
    pub value: &'j Value,
    source: Source,
    way: Option<Rc<Way>>,
}

/// The last key, and the way to its parent. A large map has millions, so they share their parents.
struct Way(Option<Rc<Way>>, Key);

enum Key {
    Name(String),
    Position(usize),
}

impl<'j> Node<'j> {
    pub fn root(value: &'j Value, source: Source) -> Node<'j> {
        Node { value, source, way: None }
    }

    fn child(&self, key: Key, value: &'j Value) -> Node<'j> {
        Node { value, source: self.source, way: Some(Rc::new(Way(self.way.clone(), key))) }
    }

    fn path(&self) -> Vec<String> {
        let ways = std::iter::successors(self.way.as_deref(), |way| way.0.as_deref());
        let key = |way: &Way| match &way.1 {
            Key::Name(name) => name.clone(),
            Key::Position(at) => at.to_string(),
        };
        let mut path: Vec<String> = ways.map(key).collect();
        path.reverse();
        path
    }

    pub fn get(&self, key: &str) -> Node<'j> {
        self.child(Key::Name(key.into()), &self.value[key])
    }

    /// The node that holds this one, but for its value, which is not kept.
    pub fn parent(&self) -> Node<'static> {
        let way = self.way.as_ref().and_then(|way| way.0.clone());
        Node { value: &Value::Null, source: self.source, way }
    }

    /// Another value, whose faults are blamed on this place.
    pub fn standing_for<'k>(&self, value: &'k Value) -> Node<'k> {
        Node { value, source: self.source, way: self.way.clone() }
    }

    /// The node, unless it is absent.
    pub fn given(self) -> Option<Node<'j>> {
        (!self.value.is_null()).then_some(self)
    }

    /// An error that continues a sentence whose subject is this node.
    pub fn error<T>(&self, complaint: impl AsRef<str>) -> Result<T> {
        let (source, path) = (self.source, self.path());
        let subject = match (path.is_empty(), source) {
            (false, _) => format!("`{}`", path.join(".")),
            (true, Source::Map) => "the map".into(),
            (true, _) => "the declaration".into(),
        };
        let message = format!("{subject} {}", complaint.as_ref());
        Err(DeclareError { source, path, position: None, message })
    }

    pub fn expected<T>(&self, what: impl AsRef<str>) -> Result<T> {
        let what = what.as_ref();
        match self.value {
            Value::Null => self.error(format!("is missing: it must be {what}")),
            Value::Array(_) | Value::Object(_) => self.error(format!("must be {what}")),
            other => self.error(format!("must be {what}, not {other}")),
        }
    }

    /// The members of an object; none if it is absent.
    pub fn members(&self) -> Result<Vec<(&'j str, Node<'j>)>> {
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::Object(members) => Ok(members
                .iter()
                .map(|(key, value)| (&**key, self.child(Key::Name(key.clone()), value)))
                .collect()),
            _ => self.expected("an object"),
        }
    }

    /// The items of an array; none if it is absent.
    pub fn items(&self) -> Result<Vec<Node<'j>>> {
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::Array(items) => Ok(items
                .iter()
                .enumerate()
                .map(|(at, item)| self.child(Key::Position(at), item))
                .collect()),
            _ => self.expected("an array"),
        }
    }

    /// Refuses any other key, since a misspelt one would be silently ignored.
    pub fn only(&self, known: &[&str]) -> Result<()> {
        match self.members()?.iter().find(|(key, _)| !known.contains(key)) {
            Some((_, stray)) => stray.unknown(known),
            None => Ok(()),
        }
    }

    pub fn unknown<T>(&self, known: &[&str]) -> Result<T> {
        let known = Vec::from_iter(known.iter().copied().filter(|key| !key.starts_with('$')));
        if known.is_empty() {
            return self.error("is not declared in game.ts");
        }
        self.error(format!("is not known here; choose from: {}", known.join(", ")))
    }

    pub fn number(&self, min: f64, max: f64) -> Result<f64> {
        match self.value.as_f64() {
            Some(number) if (min..=max).contains(&number) => Ok(number),
            _ => self.expected(format!("a number from {min} to {max}")),
        }
    }

    pub fn whole(&self, min: u32, max: u32) -> Result<u32> {
        match self.number(min.into(), max.into()) {
            Ok(number) if number.fract() == 0.0 => Ok(number as u32),
            _ => self.expected(format!("a whole number from {min} to {max}")),
        }
    }

    pub fn number_or(&self, default: f64, min: f64, max: f64) -> Result<f64> {
        if self.value.is_null() { Ok(default) } else { self.number(min, max) }
    }

    /// False if absent.
    pub fn flag(&self) -> Result<bool> {
        match self.value {
            Value::Null => Ok(false),
            Value::Bool(flag) => Ok(*flag),
            _ => self.expected("true or false"),
        }
    }

    /// A choice of two words, the first of which is the default.
    pub fn is_second_of(&self, [first, second]: [&str; 2]) -> Result<bool> {
        if self.value.is_null() || self.value == first || self.value == second {
            return Ok(self.value == second);
        }
        self.expected(format!("'{first}' or '{second}'"))
    }

    pub fn text(&self) -> Result<&'j str> {
        self.value.as_str().map_or_else(|| self.expected("a string"), Ok)
    }

    /// An array of strings, each different.
    pub fn names(&self) -> Result<Vec<&'j str>> {
        let mut names = Vec::new();
        for item in self.items()? {
            let name = item.text()?;
            if names.contains(&name) {
                return item.error(format!("repeats {}", item.value));
            }
            names.push(name);
        }
        Ok(names)
    }

    /// `[x, y]` or `{ x, y }`, with `z` in 3D.
    pub fn point(&self, dimensions: u8, min: f64) -> Result<glam::DVec3> {
        self.vector(&super::AXES[..dimensions.into()], min)
    }

    /// Up to three numbers, as an array or by these names.
    pub fn vector(&self, names: &[&str], min: f64) -> Result<glam::DVec3> {
        let axes = match self.value {
            Value::Array(axes) if axes.len() == names.len() => self.items()?,
            Value::Object(_) => {
                self.only(names)?;
                names.iter().map(|name| self.get(name)).collect()
            }
            _ => return self.expected(format!("[{0}] or {{ {0} }}", names.join(", "))),
        };
        let mut point = glam::DVec3::ZERO;
        for (at, axis) in axes.iter().enumerate() {
            point[at] = axis.number(min, crate::limits::COORDINATE)?;
        }
        Ok(point)
    }
}
