//! Values as Go's libraries parse them.

use std::net::IpAddr;

use ipnet::IpNet;

/// With any of Go's prefixes: `0x10`, `0o20`, `020` and `1_6` are all 16.
pub fn integer(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text).to_lowercase();
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x', ..] => (16, &unsigned[2..]),
        [b'0', b'o', ..] => (8, &unsigned[2..]),
        [b'0', b'b', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, &*unsigned),
        _ => (10, &*unsigned),
    };
    if unsigned.split('_').any(str::is_empty) || digits.contains(['+', '-']) {
        return None;
    }
    let number = i128::from_str_radix(&digits.replace('_', ""), radix).ok()?;
    Some(if text.starts_with('-') { -number } else { number })
}

/// In seconds.
pub fn duration(text: &str) -> Option<f64> {
    let is_digit = |c: char| c.is_ascii_digit() || c == '.';
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    let mut seconds = 0.0;
    while rest != "0" || seconds != 0.0 {
        let (number, after) = rest.split_at(rest.find(|c| !is_digit(c))?);
        let (unit, after) = after.split_at(after.find(is_digit).unwrap_or(after.len()));
        let factor = match unit {
            "ns" => 1e-9,
            "us" | "µs" | "μs" => 1e-6,
            "ms" => 1e-3,
            "s" => 1.0,
            "m" => 60.0,
            "h" => 3600.0,
            _ => return None,
        };
        seconds += number.parse::<f64>().ok()? * factor;
        rest = after;
        if rest.is_empty() {
            break;
        }
    }
    (seconds * 1e9 <= i64::MAX as f64).then_some(if text.starts_with('-') { -seconds } else { seconds })
}

pub fn is_address(text: &str) -> bool {
    text.trim().parse::<IpAddr>().is_ok()
}

/// Host bits are dropped.
pub fn range(text: &str) -> Option<IpNet> {
    Some(text.trim().parse::<IpNet>().ok()?.trunc())
}

/// `30000-32767`, `30000+2767` or one port.
pub fn ports(text: &str) -> Option<(u16, u16)> {
    let (first, last): (u16, u16) = match (text.trim().split_once('-'), text.trim().split_once('+')) {
        (Some((first, last)), _) => (first.parse().ok()?, last.parse().ok()?),
        (_, Some((first, more))) => (first.parse().ok()?, first.parse::<u16>().ok()?.checked_add(more.parse().ok()?)?),
        _ => (text.trim().parse().ok()?, text.trim().parse().ok()?),
    };
    (first <= last).then_some((first, last))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_take_prefixes_and_underscores() {
        for text in ["16", "+16", "0x10", "0X_10", "0o20", "020", "0b10000", "1_6"] {
            assert_eq!(integer(text), Some(16), "{text}");
        }
        for text in ["", "-", "08", "1__6", "_16", "16_", "1.0", " 1", "0x", "--1", "0x-1", "1e3"] {
            assert_eq!(integer(text), None, "{text}");
        }
    }

    #[test]
    fn durations_take_fractions_and_signs_but_no_days() {
        for (text, seconds) in [("0", 0.0), ("-0", 0.0), ("1.5h", 5400.0), (".5s", 0.5), ("-1m30s", -90.0), ("0s", 0.0)]
        {
            assert_eq!(duration(text), Some(seconds), "{text}");
        }
        for text in ["", "5", "2d", "1h 30m", "s", "1h30", "1H", ".s", "3000000h"] {
            assert_eq!(duration(text), None, "{text}");
        }
    }
}
