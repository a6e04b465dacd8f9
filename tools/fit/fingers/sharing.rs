//! Lets related weights learn from each other's labels: there are more weights than labels.

use pianolog::internals::analysis::fingering::digits::table::{COSTS, DIGITS, Table, WIDTH};

use crate::descent::blur;

/// How much of a row goes to each of the rows for the nearest distances or times.
const BETWEEN_ROWS: f32 = 0.19;
/// How much is shared among the output layers of one choice, whatever the kind of move.
const BETWEEN_LAYERS: f32 = 0.15;
/// How much is shared among pairs of digits that start alike, end alike, or are equally far apart.
const BETWEEN_PAIRS: f32 = 0.7;

/// Mixes the values of related weights, by a symmetric matrix.
pub fn share(values: &mut [f32]) {
    for &table in Table::ALL {
        let mut width = table.width();
        for &rows in table.sizes().iter().rev().take(measures(table)) {
            blur(&mut values[table.range()], rows, width, BETWEEN_ROWS);
            width *= rows;
        }
    }
    let outputs = &mut values[Table::PairOutput.range()];
    outputs.chunks_mut(outputs.len() / Table::PairOutput.sizes()[0]).for_each(share_layers);
    outputs.chunks_mut(COSTS).for_each(share_pairs);
}

/// How many of a table's last indices are measures, whose neighbouring values are alike.
fn measures(table: Table) -> usize {
    use Table::*;
    match table {
        Around | TwoMoves | Rank | Position | Rhythm => 2,
        Step | Shift | Skip | Spread | Span | Gap | Outer | Inner | Across | Move => 1,
        RoomOut | RoomIn | Run | Link | UnderHeld | Holding => 1,
        _ => 0,
    }
}

fn share_layers(layers: &mut [f32]) {
    let mut sums = [0.0; WIDTH * COSTS];
    for layer in layers.chunks(sums.len()) {
        sums.iter_mut().zip(layer).for_each(|(sum, value)| *sum += value);
    }
    for layer in layers.chunks_mut(sums.len()) {
        for (value, sum) in layer.iter_mut().zip(&sums) {
            *value += BETWEEN_LAYERS * (0.4 * sum - *value);
        }
    }
}

fn share_pairs(row: &mut [f32]) {
    let pairs = (0..DIGITS * DIGITS).map(|pair| (pair, pair / DIGITS, pair % DIGITS));
    let (mut firsts, mut seconds, mut gaps) = ([0.0; DIGITS], [0.0; DIGITS], [0.0; 2 * DIGITS]);
    for (pair, from, to) in pairs.clone() {
        firsts[from] += row[pair];
        seconds[to] += row[pair];
        gaps[DIGITS + to - from] += row[pair];
    }
    for (pair, from, to) in pairs {
        let related = firsts[from] + seconds[to] + gaps[DIGITS + to - from];
        row[pair] += BETWEEN_PAIRS * (related / 4.0 - row[pair]);
    }
}
