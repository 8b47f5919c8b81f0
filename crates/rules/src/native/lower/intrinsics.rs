//! The functions that have no source: built-ins, and those that `intrinsics.ts` in the runtime's
//! `native` folder describes.

use std::rc::Rc;

use tickroom_engine::Op;

use super::calls::Arguments;
use super::notes::{Mark, Numbers, Typed};
use super::value::{Case, Cursor, Int, Number, Place, Value};
use super::{Flow, Lowerer, Shared};
use crate::native::helpers;
use crate::native::ir::{Binary, Code, Reg, Ty, Unary};
use crate::native::snapshot::{Item, Sort};

fn typed_named(name: &str) -> Option<Typed> {
    Some(match name {
        "Int8Array" => Typed::Signed(8),
        "Int16Array" => Typed::Signed(16),
        "Int32Array" => Typed::Signed(32),
        "Uint8Array" => Typed::Unsigned(8),
        "Uint16Array" => Typed::Unsigned(16),
        "Uint32Array" => Typed::Unsigned(32),
        "Float32Array" => Typed::Single,
        "Float64Array" => Typed::Double,
        _ => return None,
    })
}

impl Lowerer<'_, '_> {
    pub fn intrinsic(&mut self, name: &str, arguments: Arguments) -> Flow<Value> {
        if arguments.more.is_some() {
            return self.unsupported(format!("a spread in a call of `{name}`"));
        }
        if crate::lists(
            "abs ceil clz32 floor fround imul round sqrt trunc larger smaller whole",
            name,
        ) {
            return self.math(name, &arguments).map(Value::from);
        }
        match typed_named(name) {
            // Without `new`, it throws.
            Some(_) => self.give_up(),
            None => self.on_values(name, arguments),
        }
    }

    pub fn construct_intrinsic(&mut self, name: &str, arguments: Arguments) -> Flow<Value> {
        match typed_named(name) {
            Some(typed) if arguments.more.is_none() => {
                self.dispatch(&arguments.get(0), |this, contents| this.typed_array(typed, contents))
            }
            None if name == "Array" => self.intrinsic(name, arguments),
            _ => self.unsupported(format!("this use of `new {name}`")),
        }
    }

    fn math(&mut self, name: &str, arguments: &Arguments) -> Flow<Number> {
        if let "larger" | "smaller" = name {
            let (op, none) = if name == "larger" {
                (Binary::Max, f64::NEG_INFINITY)
            } else {
                (Binary::Min, f64::INFINITY)
            };
            let mut best = None;
            for argument in &arguments.known {
                let next = self.numeric(argument)?;
                best = Some(best.map_or(Ok(next), |best| self.arithmetic(op, best, next))?);
            }
            return Ok(best.unwrap_or_else(|| self.number(none)));
        }
        let number = self.numeric(&arguments.get(0))?;
        if let Some(quotient) = self
            .whole_quotient(number, name == "floor")
            .filter(|_| matches!(name, "floor" | "trunc"))
        {
            return Ok(Number { int: Some(quotient), float: None });
        }
        let rounding = match (name, number.int) {
            ("floor" | "ceil" | "trunc" | "round", Some(_)) => return Ok(number),
            ("whole", _) => return Ok(Number { int: Some(self.int_of(number)?), float: None }),
            ("abs", Some(Int { reg, least, most })) => {
                let negative = self.code.with(Binary::Mul, reg, -1);
                return Ok(Number::int(
                    self.code.binary(Binary::Max, reg, negative),
                    0,
                    most.max(-least),
                ));
            }
            ("imul", _) => {
                return self
                    .numeric(&arguments.get(1))
                    .and_then(|other| self.bitwise(Binary::Mul, true, number, other));
            }
            ("clz32", _) => {
                return self
                    .wrapped(number, 32, false)
                    .map(|int| Number::int(self.code.unary(Unary::LeadingZeros, int.reg), 0, 32));
            }
            ("floor", _) => Unary::Floor,
            ("ceil" | "round", _) => Unary::Ceil,
            ("trunc", _) => Unary::Trunc,
            ("abs", _) => Unary::Abs,
            ("sqrt", _) => Unary::Sqrt,
            _ => Unary::Single,
        };
        let float = self.float_of(number);
        let mut result = self.code.unary(rounding, float);
        if name == "round" {
            // Adding a half and rounding down would lose -0, and be wrong just below a half.
            let [half, one] = [0.5, 1.0].map(|by| self.code.float(by));
            let (middle, lower) = (
                self.code.binary(Binary::Sub, result, half),
                self.code.binary(Binary::Sub, result, one),
            );
            let is_below = self.code.binary(Binary::Less, float, middle);
            result = self.code.select(is_below, lower, result);
        }
        match rounding {
            Unary::Floor | Unary::Ceil | Unary::Trunc => self.rounded(result),
            _ => Ok(self.settled(Number::float(result))),
        }
    }

    fn numbers(&mut self, values: &[Value]) -> Flow<Vec<Number>> {
        values.iter().map(|value| self.converted(value, Some(0.0))).collect()
    }

    fn on_values(&mut self, name: &str, arguments: Arguments) -> Flow<Value> {
        let [first, second, third] = [0, 1, 2].map(|at| arguments.get(at));
        let known = |this: &Self, value: &Value| match this.as_item(value) {
            Some(Item::Number(number)) => Some(number as usize),
            _ => None,
        };
        let done = |()| Value::UNDEFINED;
        match name {
            "interpret" => self.give_up(),
            "uncompiled" => self
                .known_key(&first)
                .and_then(|what| self.unsupported(self.texts.text(what).to_owned())),
            "seldom" => self.rarely().map(done),
            "halt" => self.finish(),
            "call" => {
                let Some(op) = known(self, &first).and_then(|op| Op::ALL.get(op)) else {
                    return self.unsupported("an engine call that is not known");
                };
                let numbers = self.numbers(&arguments.known[1..])?;
                self.engine_call(*op, &numbers).map(Value::from)
            }
            "callForVector" => {
                self.numbers(&arguments.known[1..]).and_then(|numbers| self.read_vector(&numbers))
            }
            "handleOf" => {
                let numbers = self.numbers(&[first, second])?;
                Ok(Case::Entity(self.locate(numbers[0], numbers[1])?).into())
            }
            "foundAtOnce" => {
                known(self, &first).map_or(Ok(Value::UNDEFINED), |kind| self.found(kind as u16))
            }
            "placeOf" => {
                let (id, room) = (self.numeric(&first)?, self.number(0.0));
                let place = match id.int.and_then(|id| self.places.get(&id.reg)) {
                    Some(place) => place.clone(),
                    None => Place { entity: self.locate(id, room)?, path: [].into() },
                };
                Ok(Case::Place(place).into())
            }
            "isWithin" => {
                let numbers = self.numbers(&[first, second])?;
                let (index, length) = (self.int_of(numbers[0])?, self.int_of(numbers[1])?);
                Ok(Value::bool(self.code.binary(Binary::Below, index.reg, length.reg)))
            }
            "hasArguments" => {
                let Arguments { known: given, more } = self.activation().arguments.clone();
                match known(self, &first) {
                    Some(count) if count <= given.len() || more.is_none() => {
                        Ok(self.truth(count <= given.len()))
                    }
                    _ => self.unsupported("a spread in a call of this method"),
                }
            }
            "times" => {
                let Some(count) = known(self, &first) else {
                    return self.unsupported("a count that is not known");
                };
                let (outer, position) = (self.context, self.position);
                let make = |at: usize| {
                    self.context = self.notes.context(outer, position, usize::MAX - 1 - at);
                    let index = self.number(at as f64);
                    self.call(&second, Value::UNDEFINED, Arguments::of([index.into()]))
                };
                let items: Flow<Vec<Value>> = (0..count).map(make).collect();
                self.context = outer;
                self.tuple(items?)
            }
            "knownIndex" => {
                let items = self.node_of(&first).map(|node| &self.game.snapshot.node(node).items);
                let wanted = self
                    .as_item(&second)
                    .filter(|item| !matches!(item, Item::Number(number) if number.is_nan()));
                let index = items
                    .zip(wanted)
                    .map(|(items, wanted)| items.iter().position(|item| *item == wanted));
                Ok(index.map_or(Value::UNDEFINED, |index| {
                    self.number(index.map_or(-1.0, |at| at as f64)).into()
                }))
            }
            "cursor" => {
                let (is_spent, no) = (self.code.var(Ty::Int, false), self.code.int(0));
                self.code.set(is_spent, no);
                let keeps = arguments.known.get(2).cloned();
                Ok(Case::Cursor(Rc::new(Cursor { count: first, at: second, keeps, is_spent }))
                    .into())
            }
            "noteCopy" => {
                let yes = self.code.int(1);
                self.set_shared(Shared::Copied, yes);
                Ok(Value::UNDEFINED)
            }
            "anyCopied" => Ok(Value::bool(self.get_shared(Shared::Copied))),
            "isArray" => {
                Ok(Value::bool(self.test_cases(&first, |this, case| {
                    this.is_sequence(case) && !this.is_typed(case)
                })))
            }
            "isView" => Ok(Value::bool(self.test_cases(&first, |this, case| this.is_typed(case)))),
            "isLive" => {
                Ok(Value::bool(self.test_cases(&first, |_, case| matches!(case, Case::Live(_)))))
            }
            "isSpeltOut" => Ok(self.truth(matches!(first.only(), Some(Case::Tuple(..))))),
            "Array" if arguments.known.len() != 1 => self.tuple(arguments.known),
            "freeze" => self
                .dispatch(&first, |this, case| this.freeze(case).map(done))
                .map(|_| first.clone()),
            _ => self.dispatch(&first, |this, case| this.on_case(name, case, &second, &third)),
        }
    }

    fn on_case(&mut self, name: &str, first: &Case, second: &Value, third: &Value) -> Flow<Value> {
        let done = |()| Value::UNDEFINED;
        match (name, first, second.only()) {
            ("Array", Case::Number(length), _) => self.sparse_array(*length),
            ("closeHoles", ..) => self.close_holes(first, second).map(done),
            ("append", ..) => self.append(first, second).map(done),
            ("keys" | "values" | "entries", Case::Undefined | Case::Null, _) => self.give_up(),
            ("keys", Case::Entity(_), _) => self
                .own_keys(first)
                .map(|keys| self.text_value(keys[0]))
                .and_then(|id| self.tuple(vec![id])),
            ("keys", ..) => self.by_keys(first, Self::key_list),
            ("values", ..) => self.by_keys(first, Self::value_list),
            ("entries", ..) => self.by_keys(first, Self::entry_list),
            ("fromEntries", Case::Tuple(_, pairs), _) => {
                let [key, value] = [0.0, 1.0].map(|at| Value::from(self.number(at)));
                let mut members = Vec::new();
                for pair in pairs.iter() {
                    let key = self.get(pair, &key)?;
                    members.push((self.known_key(&key)?, self.get(pair, &value)?));
                }
                self.object(members, None)
            }
            ("noted" | "note", ..) => {
                let Some((_, owner)) = self.pinned(first)? else { return self.give_up() };
                let (tag, bits) = (self.tag_in(second), self.key_bits(second)?);
                if name == "noted" {
                    return Ok(Number::int(
                        self.code.call(helpers::NOTED, &[Code::FRAME, owner, tag, bits]),
                        -1,
                        1 << 25,
                    )
                    .into());
                }
                let value = self.whole(third)?;
                self.attempt(helpers::NOTE, &[owner, tag, bits, value]).map(|_| Value::UNDEFINED)
            }
            ("codePoints", Case::Text(text), _) => {
                let (array, address) =
                    self.number_array(None, Numbers::between(0, char::MAX as i64))?;
                self.attempt(helpers::CODE_POINTS, &[address, *text]).map(|_| array.into())
            }
            ("fromCodePoints", ..) => {
                let Some((site, address)) = self.pinned(first)? else { return self.give_up() };
                // The helper reads one float for each item.
                self.hold_numbers(site, Numbers::Any);
                if self.notes.site(site).members[0].0.len() > 1 {
                    return self.unsupported("code points that are not numbers");
                }
                Ok(Case::Text(self.attempt(helpers::FROM_CODE_POINTS, &[address])?).into())
            }
            ("unitAt", Case::Text(text), _) => {
                let index = self.whole(second)?;
                Ok(Number::int(self.attempt(helpers::TEXT_UNIT, &[*text, index])?, 0, 0xffff)
                    .into())
            }
            ("part", Case::Text(text), _) => {
                let arguments = [*text, self.whole(second)?, self.whole(third)?];
                Ok(Case::Text(self.attempt(helpers::TEXT_PART, &arguments)?).into())
            }
            ("fixedPoint", Case::Number(number), _) => {
                let arguments = [self.float_of(*number), self.whole(second)?];
                Ok(Case::Text(self.attempt(helpers::FIXED_POINT, &arguments)?).into())
            }
            ("print", Case::Text(text), _) => {
                self.attempt(helpers::PRINT, &[*text]).map(|_| Value::UNDEFINED)
            }
            ("enter", Case::Place(place), _) => Ok(self.id_of(place.clone())),
            ("handleAt" | "outdate", Case::Fixed(Sort::Object, shapes, _), place)
                if shapes.len() == 1 =>
            {
                let shape = *shapes.first().expect("there is one");
                match place {
                    Some(Case::Place(place)) => Ok(self.live(shape, place.clone())),
                    _ => {
                        self.outdate(shape);
                        Ok(Value::UNDEFINED)
                    }
                }
            }
            ("shapeOf", Case::Live(live), _) => self.constant(Item::Node(live.shape)),
            ("placeIn", Case::Live(live), _) => Ok(Case::Place(self.place_of(live)?).into()),
            ("itemPlace", Case::Live(live), _) => {
                let Some(Item::Number(list)) = self.member_of(live.shape, "list") else {
                    return self.give_up();
                };
                let (Place { entity, path }, index) = (self.place_of(live)?, self.numeric(second)?);
                let step = (list as u16, self.int_of(index)?.reg);
                Ok(Case::Place(Place {
                    entity,
                    path: path.iter().copied().chain([step]).collect(),
                })
                .into())
            }
            ("loosen", ..) => {
                let Some((site, _)) = self.pinned(first)? else { return self.give_up() };
                self.notes.mark(site, Mark::Loose);
                Ok(Value::UNDEFINED)
            }
            _ => self.mismatch(format!("`{name}` with {}", first.noun())),
        }
    }

    /// With its tag, these tell a key of a Map from every other.
    fn key_bits(&mut self, key: &Value) -> Flow<Reg> {
        let bits = self.dispatch(key, |this, case| {
            let bits = match case {
                Case::Undefined | Case::Null => this.code.int(0),
                Case::Bool(reg) | Case::Text(reg) | Case::Fixed(.., reg) => *reg,
                Case::Entity(entity) => entity.id,
                Case::Number(number) => {
                    let float = this.float_of(*number);
                    this.code.call(helpers::KEY_BITS, &[float])
                }
                _ => match this.pinned(case)? {
                    Some((_, address)) => address,
                    None => return this.mismatch(format!("{} as a key", case.noun())),
                },
            };
            Ok(Case::Bool(bits).into())
        })?;
        match bits.only() {
            Some(Case::Bool(bits)) => Ok(*bits),
            _ => self.give_up(),
        }
    }
}
