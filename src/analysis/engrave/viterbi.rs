//! Chooses a state for each bar, such as a key or a clef, where each change of state has a cost.

/// One of `N` states for each row of `costs`, by the Viterbi algorithm. Ties go to the lower state.
/// `change` is given the row that is entered, the old state and the new.
pub fn cheapest<const N: usize>(
    costs: impl Iterator<Item = [f32; N]>,
    change: impl Fn(usize, usize, usize) -> f32,
) -> Vec<usize> {
    let mut totals = [0.0; N];
    let mut origins: Vec<[u8; N]> = Vec::new();
    for (at, row) in costs.enumerate() {
        let step = |from, to| if from == to { 0.0 } else { change(at, from, to) };
        let best: [_; N] =
            std::array::from_fn(|to| least((0..N).map(|from| totals[from] + step(from, to))));
        // Keeping the totals near zero keeps them exact over hours of music.
        let (_, floor) = least(totals.into_iter());
        totals = std::array::from_fn(|state| best[state].1 + row[state] - floor);
        origins.push(best.map(|(from, _)| from as u8));
    }
    let (mut state, _) = least(totals.into_iter());
    let mut path = vec![0; origins.len()];
    for (chosen, origin) in path.iter_mut().zip(origins).rev() {
        *chosen = state;
        state = usize::from(origin[state]);
    }
    path
}

/// The first of the smallest values, with its index.
pub fn least(values: impl Iterator<Item = f32>) -> (usize, f32) {
    values
        .enumerate()
        .fold((0, f32::INFINITY), |best, next| if next.1 < best.1 { next } else { best })
}
