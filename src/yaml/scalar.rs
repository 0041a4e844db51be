//! What Kubernetes, a YAML 1.1 reader, makes of an unquoted scalar.

use serde_json::{Number, Value};

pub fn is_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

pub fn boolean(text: &str) -> Option<bool> {
    match text {
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "y" | "Y" | "on" | "On" | "ON" => Some(true),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "n" | "N" | "off" | "Off" | "OFF" => Some(false),
        _ => None,
    }
}

fn integer(text: &str) -> Option<Number> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o', ..] => (8, &unsigned[2..]),
        [b'0', b'b', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    if digits.starts_with('+') {
        return None;
    }
    let size = i128::from(u64::from_str_radix(digits, radix).ok()?);
    Number::from_i128(if text.starts_with('-') { -size } else { size })
}

fn number(text: &str) -> Option<Number> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
        return None;
    }
    let text = text.replace('_', "");
    integer(&text).or_else(|| Number::from_f64(text.parse().ok()?))
}

/// The typed value of an unquoted scalar that is not null.
pub fn resolve(text: &str) -> Value {
    boolean(text)
        .map(Value::Bool)
        .or_else(|| number(text).map(Value::Number))
        .unwrap_or_else(|| Value::String(text.to_owned()))
}

/// As `resolve`, but `0123`, `1.30` and `no` stay text.
pub fn resolve_exactly(text: &str) -> Value {
    let value = resolve(text);
    let written = value.to_string();
    if written == text { value } else { text.into() }
}

/// Whether some YAML 1.1 or 1.2 reader takes this text, unquoted, for anything but a string.
pub fn is_ambiguous(text: &str) -> bool {
    let unsigned = text.trim_start_matches(['+', '-']);
    let only = |others: &str| unsigned.chars().all(|c| c.is_ascii_digit() || others.contains(c));
    let starts_with_digit = unsigned.starts_with(|c: char| c.is_ascii_digit());
    let base_60 = starts_with_digit && only(":._") && text.contains(':') && text.matches('.').count() < 2;
    let date = starts_with_digit && text.get(4..5) == Some("-") && only("-:.+TtZ ");
    let huge = starts_with_digit && (unsigned.starts_with("0x") || (only("eE+-._") && text.matches('.').count() < 2));
    is_null(text)
        || boolean(text).is_some()
        || number(text).is_some()
        || base_60
        || date
        || huge
        || matches!(text, "<<" | "=" | ".")
        || [".inf", ".nan"].iter().any(|name| unsigned.eq_ignore_ascii_case(name))
}
