//! Comparing Kubernetes quantities such as `250m` and `1Gi`.

const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
/// Each with its power of ten.
const DECIMAL: [(&str, i32); 9] =
    [("n", -9), ("u", -6), ("m", -3), ("k", 3), ("M", 6), ("G", 9), ("T", 12), ("P", 15), ("E", 18)];

pub fn parse(text: &str) -> Option<f64> {
    let binary = BINARY.into_iter().zip(1..).map(|(suffix, power)| (suffix, 1024_f64.powi(power)));
    let decimal = DECIMAL.into_iter().map(|(suffix, power)| (suffix, 10_f64.powi(power)));
    let (number, factor) =
        match binary.chain(decimal).find_map(|(suffix, factor)| Some((text.strip_suffix(suffix)?, factor))) {
            // An exponent takes the place of a suffix.
            Some((number, _)) if number.contains(['e', 'E']) => return None,
            scaled => scaled.unwrap_or((text, 1.0)),
        };
    number.parse::<f64>().ok().filter(|number| number.is_finite() && *number >= 0.0).map(|number| number * factor)
}

pub fn exceeds(amount: &str, limit: &str) -> bool {
    // `0.3` and `300m` are equal, but not as floats.
    parse(amount).zip(parse(limit)).is_some_and(|(amount, limit)| amount > limit * (1.0 + 1e-12))
}

#[cfg(test)]
mod tests {
    use super::{exceeds, parse};

    #[test]
    fn quantities_are_those_of_kubernetes() {
        for (one, other) in [("0.3", "300m"), ("1Gi", "1073741824"), ("1Ei", "1024Pi"), ("2E", "2e18"), ("1k", "1E3")] {
            assert!(parse(one).and(parse(other)).is_some() && !exceeds(one, other) && !exceeds(other, one), "{one}");
        }
        assert!(exceeds("1Gi", "1G"));
        for text in ["", "Mi", "-1", "1K", "1e3Mi", "1 Gi", "inf", "NaN"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
