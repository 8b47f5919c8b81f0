//! Arguments and picks in JSON: their schemas, and their values both ways.

use serde_json::{Map, Value, json};
use tickroom_engine::schema::ai::{Argument, Phrase, Vocabulary, Word};
use tickroom_engine::{Layout, Scalar};

use crate::values::{number_json, word_json};

/// A range of up to so many whole numbers is listed.
const MOST_LISTED: f64 = 32.0;

/// An object with just these members, all of which must be there. Structured output asks for that.
pub(crate) fn closed_object(properties: Map<String, Value>) -> Value {
    let required = Vec::from_iter(properties.keys().cloned());
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

pub(crate) fn arguments_schema(arguments: &[Argument], layout: &Layout) -> Value {
    closed_object(
        arguments.iter().map(|it| (it.name.clone(), argument_schema(it, layout))).collect(),
    )
}

/// It has no `minimum` or `maximum`, which not every provider takes.
fn argument_schema(argument: &Argument, layout: &Layout) -> Value {
    let (column, is_whole) = (&layout.words[argument.column], argument.is_whole(layout));
    let mut about = vec![argument.about.clone()];
    let mut schema = match column.scalar {
        Scalar::Bit => json!({ "type": "boolean" }),
        Scalar::Choice(_) => json!({ "type": "string", "enum": column.choices }),
        _ if is_whole && argument.most - argument.least < MOST_LISTED => {
            json!({ "type": "integer", "enum": Vec::from_iter(argument.least as i64..=argument.most as i64) })
        }
        _ => {
            about.extend(
                argument.from.is_none().then(|| format!("It is {}.", expected(argument, layout))),
            );
            json!({ "type": if is_whole { "integer" } else { "number" } })
        }
    };
    about.extend(argument.from.iter().map(|key| format!("One of those in the view's `{key}`.")));
    about.retain(|sentence| !sentence.is_empty());
    if !about.is_empty() {
        schema["description"] = about.join(" ").into();
    }
    schema
}

/// `{ name, args }` for one word.
pub(crate) fn phrase_schema(of: &Vocabulary, word: &Word) -> Value {
    let name = json!({ "type": "string", "enum": [word.name] });
    let members = [("name".into(), name), ("args".into(), arguments_schema(&word.args, &of.args))];
    closed_object(Map::from_iter(members))
}

/// By name, what each word means and the schema of its arguments.
pub(crate) fn describe(of: &Vocabulary) -> Value {
    let describe = |word: &Word| json!({ "about": word.about, "args": arguments_schema(&word.args, &of.args) });
    Value::Object(of.words.iter().map(|word| (word.name.clone(), describe(word))).collect())
}

pub(super) fn phrase_json(of: &Vocabulary, phrase: &Phrase) -> Value {
    let word = &of.words[phrase.word];
    let value = |it: &Argument| word_json(&of.args.words[it.column], phrase.args[it.column]);
    let args = Map::from_iter(word.args.iter().map(|it| (it.name.clone(), value(it))));
    json!({ "name": word.name, "args": args })
}

/// What an argument has to be, to finish a sentence.
pub(super) fn expected(argument: &Argument, layout: &Layout) -> String {
    let column = &layout.words[argument.column];
    let (least, most) = (number_json(argument.least), number_json(argument.most));
    match column.scalar {
        Scalar::Bit => "true or false".into(),
        Scalar::Choice(_) => format!("one of {}", json!(column.choices)),
        Scalar::Ref => "the id of an entity".into(),
        _ if argument.is_whole(layout) => format!("a whole number from {least} to {most}"),
        _ => format!("a number from {least} to {most}"),
    }
}

/// A number for each argument, as the engine takes them. It checks their ranges itself.
pub(crate) fn read_arguments(
    arguments: &[Argument],
    layout: &Layout,
    given: &Map<String, Value>,
) -> Result<Vec<f64>, String> {
    if let Some(stray) = given.keys().find(|key| arguments.iter().all(|it| it.name != **key)) {
        return Err(format!("There is no argument {:.40}.", json!(stray).to_string()));
    }
    let read = |argument: &Argument| {
        let (column, value) = (&layout.words[argument.column], given.get(&argument.name));
        let number = value.and_then(|value| match column.scalar {
            Scalar::Bit => value.as_bool().map(f64::from),
            Scalar::Choice(_) => {
                column.choices.iter().position(|it| value == it).map(|at| at as f64)
            }
            _ => value.as_f64(),
        });
        number.ok_or_else(|| format!("`{}` must be {}.", argument.name, expected(argument, layout)))
    };
    arguments.iter().map(read).collect()
}
