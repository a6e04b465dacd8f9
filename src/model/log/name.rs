//! Names as people type them from memory.

use crate::model::fold;

/// Up to three of `names` that `typed` may have meant, the likeliest first.
pub fn suggestions<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    const NEAR_ENOUGH: f64 = 0.6;
    let typed = fold(typed);
    let likeness = |name: &str| {
        let name = fold(name);
        let near = |part: &str| strsim::normalized_damerau_levenshtein(&typed, part);
        let of_part =
            if name.contains(&typed) { 1.0 } else { name.split(' ').map(near).fold(0.0, f64::max) };
        near(&name).max(0.9 * of_part)
    };
    let mut near: Vec<_> = names.map(|name| (likeness(name), name)).collect();
    near.retain(|&(likeness, _)| likeness >= NEAR_ENOUGH);
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    near.into_iter().take(3).map(|(_, name)| name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_or_a_part_of_a_title_brings_it_up() {
        let near = |typed| suggestions(typed, ["Für Elise", "Nocturne in E flat"].into_iter());
        assert_eq!(near("fur elsie"), ["Für Elise"]);
        assert_eq!(near("nocturn"), ["Nocturne in E flat"]);
        assert_eq!(near("nocturen"), ["Nocturne in E flat"]);
        assert!(near("Toccata").is_empty());
    }
}
