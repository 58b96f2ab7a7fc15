//! Where a chat may lose its oldest messages. A turn starts with what a user says, and goes on
//! through the assistant's calls, their results and its reply.

use super::messages::{has_role, is_system, is_tool};
use crate::python::{Py, Value, field, py, text_field};

const USER_ROLES: [&str; 2] = ["user", "human"];

/// The index of each turn's first message. The system's messages at the start belong to no turn, and
/// the first turn has all that comes before a user speaks.
pub fn turn_starts(messages: &[Value]) -> Vec<u32> {
    let first = messages.iter().take_while(|message| is_system(message)).count();
    let (mut starts, mut last_call) = (vec![first as u32], None);
    for (index, message) in (0..).zip(messages).skip(first) {
        // Some programs give a result the user's role, with nothing to tell it by but its place.
        let follows_call = last_call.is_some_and(|call| call + 1 == index);
        if is_result(message) {
            // A user may have spoken while the tool ran.
            while starts.pop_if(|start| last_call.is_some_and(|call| *start > call)).is_some() {}
        } else if has_role(message, &USER_ROLES) && !follows_call && index as usize > first {
            starts.push(index);
        }
        last_call = has_calls(message).then_some(index).or(last_call);
    }
    starts
}

fn has_part(message: &Value, types: &[&str]) -> bool {
    let Some(Py::List(parts)) = field(message, "content").map(py) else { return false };
    parts.items.iter().any(|part| text_field(part, "type").is_some_and(|it| types.contains(&it)))
}

fn has_calls(message: &Value) -> bool {
    let has = |name| field(message, name).is_some_and(Value::is_true);
    has("tool_calls") || has("function_call") || has_part(message, &["tool_use", "tool_call"])
}

/// Anthropic's format and Qwen's put a result into a user's message.
fn is_result(message: &Value) -> bool {
    is_tool(message)
        || has_part(message, &["tool_result", "tool_response"])
        || text_field(message, "content").is_some_and(|text| text.starts_with("<tool_response>"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::json;

    /// Each letter is a message: system, user, assistant, a call, or a tool's result.
    fn starts(letters: &str) -> Vec<u32> {
        let message = |letter| match letter {
            's' => r#"{"role": "system"}"#,
            'u' => r#"{"role": "user"}"#,
            'a' => r#"{"role": "assistant"}"#,
            'c' => r#"{"role": "assistant", "tool_calls": [{}]}"#,
            _ => r#"{"role": "tool"}"#,
        };
        turn_starts(&Vec::from_iter(letters.chars().map(message).map(json)))
    }

    #[test]
    fn a_turn_starts_where_a_user_speaks() {
        assert_eq!(starts("ssuauau"), [2, 4, 6]);
        assert_eq!(starts("sauau"), [1, 2, 4]);
        assert_eq!(starts("s"), [1]);
    }

    #[test]
    fn no_turn_starts_between_a_call_and_its_results() {
        assert_eq!(starts("ucttau"), [0, 5]);
        assert_eq!(starts("uctutau"), [0, 6]);
        assert_eq!(starts("ucuau"), [0, 4]);
    }
}
