//! Counts as people read them, for reports and for messages.

/// A number with commas between the thousands.
pub fn count(number: i64) -> String {
    let mut text = number.unsigned_abs().to_string();
    for at in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(at, ',');
    }
    if number < 0 { format!("-{text}") } else { text }
}

/// A count with its noun, such as `1 press` or `1,200 presses`.
pub fn counted(number: i64, one: &str, many: &str) -> String {
    format!("{} {}", count(number), if number == 1 { one } else { many })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped_in_threes() {
        assert_eq!(
            [0, 999, 1000, 230_318, -1_234_567].map(count),
            ["0", "999", "1,000", "230,318", "-1,234,567"]
        );
    }
}
