//! Strings. Compiled code holds one as a number, and equal strings have equal numbers.

use std::rc::Rc;

use foldhash::HashMap;
use oxc_syntax::number::ToJsString;

pub(super) type TextId = u32;

pub(super) const EMPTY: TextId = 0;

/// What every object inherits. They come right after the empty string, so one comparison tells.
const INHERITED: &str = "constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString \
    toString valueOf __proto__ __defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__";
pub(super) const LAST_INHERITED: TextId = 12;

/// The most UTF-16 units in all the strings that one run makes.
const MADE_UNITS: usize = 4 << 20;

/// The strings that the compiler has met.
pub(super) struct Texts {
    all: Vec<(Box<str>, Box<[u16]>)>,
    by_text: HashMap<Box<str>, TextId>,
    by_units: HashMap<Box<[u16]>, TextId>,
}

impl Texts {
    pub fn new() -> Texts {
        let mut texts =
            Texts { all: Vec::new(), by_text: HashMap::default(), by_units: HashMap::default() };
        for text in [""].into_iter().chain(INHERITED.split_ascii_whitespace()) {
            texts.id(text);
        }
        assert_eq!(texts.all.len() as TextId, LAST_INHERITED + 1);
        texts
    }

    pub fn id(&mut self, text: &str) -> TextId {
        if let Some(id) = self.by_text.get(text) {
            return *id;
        }
        let (id, units): (_, Box<[u16]>) =
            (self.all.len() as TextId, text.encode_utf16().collect());
        self.by_text.insert(text.into(), id);
        self.by_units.insert(units.clone(), id);
        self.all.push((text.into(), units));
        id
    }

    pub fn text(&self, id: TextId) -> &str {
        self.all.get(id as usize).map_or("", |(text, _)| text)
    }
}

/// The strings that a run has made, numbered on from the compiler's.
#[derive(Default)]
pub(super) struct MadeTexts {
    all: Vec<Rc<[u16]>>,
    ids: HashMap<Rc<[u16]>, TextId>,
    units: usize,
}

impl MadeTexts {
    #[inline]
    pub fn clear(&mut self) {
        if self.units > 0 {
            *self = MadeTexts::default();
        }
    }

    pub fn units<'t>(&'t self, known: &'t Texts, id: usize) -> &'t [u16] {
        match id.checked_sub(known.all.len()) {
            Some(made) => &self.all[made],
            None => &known.all[id].1,
        }
    }

    /// `None` once the run has made too much. A string that it makes again counts again, since
    /// that is work which no unit pays for.
    pub fn id(&mut self, known: &Texts, units: &[u16]) -> Option<TextId> {
        self.units += units.len();
        if self.units > MADE_UNITS {
            return None;
        }
        if let Some(id) = known.by_units.get(units).or_else(|| self.ids.get(units)) {
            return Some(*id);
        }
        let (id, units) = ((known.all.len() + self.all.len()) as TextId, Rc::from(units));
        self.ids.insert(Rc::clone(&units), id);
        self.all.push(units);
        Some(id)
    }
}

/// `String(number)`, unless the interpreter may spell it otherwise. QuickJS gives some powers of two a
/// seventeenth digit that they do not need.
pub(super) fn numeral(number: f64) -> Option<String> {
    let (text, is_power_of_two) = (number.to_js_string(), number.to_bits() << 12 == 0);
    (!is_power_of_two || text.len() < 16).then_some(text)
}
