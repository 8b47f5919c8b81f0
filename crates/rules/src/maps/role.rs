//! What a part of a map is to the game, and the custom properties that say so in any editor.

use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Role {
    Solid,
    NotSolid,
    /// Without a name, a zone or a spot takes that of the part.
    Zone(Option<String>),
    Spot(Option<String>),
}

impl Role {
    /// `property` finds a property by its name, in any case.
    pub fn from_properties<'v>(
        property: impl Fn(&str) -> Option<&'v Value>,
    ) -> Result<Option<Self>, String> {
        for (key, role) in [("zone", Self::Zone as fn(_) -> _), ("spot", Self::Spot)] {
            match property(key) {
                None | Some(Value::Null | Value::Bool(false)) => {}
                Some(Value::Bool(true)) => return Ok(Some(role(None))),
                // Editors add a property to a whole selection at once, with an empty value.
                Some(Value::String(name)) if name.trim().is_empty() => {}
                Some(Value::String(name)) => return Ok(Some(role(Some(name.trim().to_owned())))),
                Some(Value::Number(number)) => return Ok(Some(role(Some(number.to_string())))),
                Some(_) => return Err(format!("its property `{key}` must be a name")),
            }
        }
        let marked = ["collides", "solid"].into_iter().find_map(|key| Some((key, property(key)?)));
        let is_solid = marked.map(|(key, value)| flag(key, value)).transpose()?;
        Ok(is_solid.map(|is_solid| if is_solid { Self::Solid } else { Self::NotSolid }))
    }
}

/// Blender's properties are numbers unless told otherwise, and Tiled's are strings.
pub(super) fn flag(key: &str, value: &Value) -> Result<bool, String> {
    let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_lowercase());
    match text.as_str() {
        "true" | "1" | "1.0" => Ok(true),
        "false" | "0" | "0.0" => Ok(false),
        _ => Err(format!("its property `{key}` must be true or false, not {value}")),
    }
}
