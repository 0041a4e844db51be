//! The spellings of "this node's address", and their replacement.

use std::borrow::Cow;
use std::net::IpAddr;
use std::ops::Range;

use itertools::Itertools;
use serde_json::Value;

pub const NODE_ADDRESS: &str = "$NODE_IP_ADDRESS";

/// Replaces the placeholders in every string of a document.
pub fn substitute_all(value: &mut Value, address: IpAddr) {
    match value {
        Value::String(text) => {
            if let Cow::Owned(replaced) = substitute(text, address) {
                *text = replaced;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| substitute_all(item, address)),
        Value::Object(map) => map.values_mut().for_each(|item| substitute_all(item, address)),
        _ => {}
    }
}

/// Where the placeholder is a URL's host or stands before a port, IPv6 gets brackets and IPv4 gets none.
pub fn substitute(text: &str, address: IpAddr) -> Cow<'_, str> {
    if find(text).is_none() {
        return text.into();
    }
    let (mut done, mut rest) = (String::new(), text);
    while let Some(found) = find(rest) {
        let (before, after) = (&rest[..found.start], &rest[found.end..]);
        let unbracketed = before.strip_suffix('[').zip(after.strip_prefix(']'));
        let host = [unbracketed, Some((before, after))].into_iter().flatten().find(is_host_position);
        let (before, after) = host.unwrap_or((before, after));
        done.push_str(before);
        match address {
            IpAddr::V6(address) if host.is_some() => done.push_str(&format!("[{address}]")),
            _ => done.push_str(&address.to_string()),
        }
        rest = after;
    }
    (done + rest).into()
}

/// Whether the text is a placeholder and nothing else.
pub fn is_placeholder(text: &str) -> bool {
    find(text) == Some(0..text.len())
}

pub fn occurs_in(value: &Value) -> bool {
    find(&value.to_string()).is_some()
}

fn is_host_position((before, after): &(&str, &str)) -> bool {
    let port_follows =
        after.strip_prefix(':').is_some_and(|port| port.starts_with(|c: char| c.is_ascii_digit() || c == '$'));
    before.ends_with("://") || port_follows
}

fn find(text: &str) -> Option<Range<usize>> {
    text.bytes().positions(|byte| matches!(byte, b'$' | b'{')).find_map(|start| {
        let rest = after_placeholder(&text[start..])?;
        Some(start..text.len() - rest.len())
    })
}

fn after_placeholder(text: &str) -> Option<&str> {
    if let Some(rest) = text.strip_prefix(NODE_ADDRESS) {
        // `$NODE_IP_ADDRESSES` is some other word.
        return (!rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')).then_some(rest);
    }
    if let Some(inner) = text.strip_prefix("{{") {
        return inner.trim_start().strip_prefix("nodeIPAddress")?.trim_start().strip_prefix("}}");
    }
    text.strip_prefix("${NODE_IP_ADDRESS}")
}

#[cfg(test)]
mod tests {
    use super::substitute;

    #[test]
    fn addresses_are_bracketed_only_where_ipv6_needs_it() {
        for (text, v4, v6) in [
            ("$NODE_IP_ADDRESS", "192.0.2.1", "2001:db8::1"),
            ("a=${NODE_IP_ADDRESS},{{ nodeIPAddress }}", "a=192.0.2.1,192.0.2.1", "a=2001:db8::1,2001:db8::1"),
            ("https://{{nodeIPAddress}}/x", "https://192.0.2.1/x", "https://[2001:db8::1]/x"),
            ("$NODE_IP_ADDRESS:80", "192.0.2.1:80", "[2001:db8::1]:80"),
            ("http://[$NODE_IP_ADDRESS]:80", "http://192.0.2.1:80", "http://[2001:db8::1]:80"),
            ("[$NODE_IP_ADDRESS]", "[192.0.2.1]", "[2001:db8::1]"),
            ("$NODE_IP_ADDRESS: up", "192.0.2.1: up", "2001:db8::1: up"),
        ] {
            assert_eq!(substitute(text, "192.0.2.1".parse().unwrap()), v4);
            assert_eq!(substitute(text, "2001:db8::1".parse().unwrap()), v6);
        }
    }

    #[test]
    fn other_text_stays() {
        for text in ["$NODE_IP_ADDRESSES", "{{ 7 * 7 }}", "{% raw %}", "$HOME é ${", "{{ nodeIPAddress"] {
            assert_eq!(substitute(text, "192.0.2.1".parse().unwrap()), text);
        }
    }
}
