//! The rules by which two values of one key become one.

use serde_json::{Map, Number, Value};
use tickroom_engine::schema::MergeRule;

/// The pattern that is the key itself, or else the longest prefix of it.
pub(super) fn rule_for<'r>(
    rules: &'r [(String, MergeRule)],
    key: &str,
) -> Option<&'r (String, MergeRule)> {
    let rank = |pattern: &str| match pattern.strip_suffix('*') {
        Some(prefix) => key.starts_with(prefix).then_some(prefix.len()),
        None => (pattern == key).then_some(usize::MAX),
    };
    rules
        .iter()
        .filter_map(|rule| Some((rank(&rule.0)?, rule)))
        .max_by_key(|(rank, _)| *rank)
        .map(|(_, rule)| rule)
}

/// `None` if the rule has no meaning for these values.
pub(super) fn combine(
    rule: MergeRule,
    account: &Value,
    guest: &Value,
    guest_is_newer: bool,
) -> Option<Value> {
    use MergeRule::*;
    match (rule, account, guest) {
        (Account, ..) => Some(account.clone()),
        (Guest, ..) => Some(guest.clone()),
        (Newer, ..) => Some(if guest_is_newer { guest } else { account }.clone()),
        (Sum, Value::Number(a), Value::Number(b)) => {
            let whole = a.as_i64().zip(b.as_i64()).and_then(|(a, b)| a.checked_add(b));
            whole
                .map(Number::from)
                .or_else(|| Number::from_f64(a.as_f64()? + b.as_f64()?))
                .map(Value::Number)
        }
        (Larger | Smaller, Value::Number(a), Value::Number(b)) => {
            let takes_guests =
                if rule == Larger { b.as_f64() > a.as_f64() } else { b.as_f64() < a.as_f64() };
            Some(if takes_guests { guest } else { account }.clone())
        }
        (Union, Value::Array(ours), Value::Array(theirs)) => {
            let identity = |item: &Value| item.get("id").unwrap_or(item).to_string();
            let known: std::collections::HashSet<String> = ours.iter().map(identity).collect();
            Some(
                ours.iter()
                    .chain(theirs.iter().filter(|item| !known.contains(&identity(item))))
                    .cloned()
                    .collect(),
            )
        }
        (Sum | Larger | Smaller | Union, Value::Object(ours), Value::Object(theirs)) => {
            let mut both: Map<String, Value> = ours.clone();
            for (name, theirs) in theirs {
                let value = match ours.get(name) {
                    Some(_) if rule == Union => continue,
                    Some(ours) => combine(rule, ours, theirs, guest_is_newer)?,
                    None => theirs.clone(),
                };
                both.insert(name.clone(), value);
            }
            Some(both.into())
        }
        _ => (account == guest && rule != Function).then(|| account.clone()),
    }
}

#[cfg(test)]
mod tests {
    use MergeRule::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn each_rule_combines_what_it_can_and_leaves_the_rest_in_conflict() {
        let item = |id: u32, by: &str| json!({ "id": id, "by": by });
        for (rule, account, guest, expected) in [
            (Account, json!(1), json!(2), Some(json!(1))),
            (Guest, json!(1), json!(2), Some(json!(2))),
            (Newer, json!(1), json!(2), Some(json!(2))),
            (Larger, json!(1), json!(2.5), Some(json!(2.5))),
            (Smaller, json!(1), json!(2), Some(json!(1))),
            (Sum, json!(2), json!(2), Some(json!(4))),
            (Sum, json!(1e308), json!(1e308), None),
            (
                Sum,
                json!({ "a": 1, "n": "x" }),
                json!({ "a": 2, "b": 5, "n": "x" }),
                Some(json!({ "a": 3, "n": "x", "b": 5 })),
            ),
            (Larger, json!("a"), json!("b"), None),
            (Union, json!([1, 2]), json!([2, 3]), Some(json!([1, 2, 3]))),
            (
                Union,
                json!([item(1, "a")]),
                json!([item(1, "g"), item(2, "g")]),
                Some(json!([item(1, "a"), item(2, "g")])),
            ),
            (Union, json!({ "a": 1 }), json!({ "a": 2, "b": 3 }), Some(json!({ "a": 1, "b": 3 }))),
            (Union, json!([1]), json!(1), None),
        ] {
            assert_eq!(
                combine(rule, &account, &guest, true),
                expected,
                "{rule:?} {account} {guest}"
            );
        }
    }

    #[test]
    fn the_most_particular_pattern_wins() {
        let rules = [("level:1", Sum), ("level:*", Larger), ("*", Guest)]
            .map(|(key, rule)| (key.to_owned(), rule));
        let found = ["level:1", "level:10", "other"].map(|key| rule_for(&rules, key).unwrap().1);
        assert_eq!(found, [Sum, Larger, Guest]);
    }
}
