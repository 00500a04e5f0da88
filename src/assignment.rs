//! The assignment problem, for a few possible pairs among many.

use pathfinding::kuhn_munkres::kuhn_munkres;
use pathfinding::matrix::Matrix;

/// The solver takes whole numbers, so weights are counted in steps of one over this.
const RESOLUTION: f64 = 1e10;

/// A row and a column that may be paired, and what that is worth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Edge {
    pub row: usize,
    pub column: usize,
    pub weight: f64,
}

/// The indices of the edges with the greatest total weight of which no two share a row or a column. None has
/// a weight of 0 or less.
pub(crate) fn best_matching(edges: &[Edge]) -> Vec<usize> {
    let useful = || edges.iter().enumerate().filter(|(_, edge)| edge.weight > 0.0);
    let rows = distinct(useful().map(|(_, edge)| edge.row));
    let columns = distinct(useful().map(|(_, edge)| edge.column));
    // The solver wants no more rows than columns.
    let cell_of = |edge: &Edge| {
        let row = rows.partition_point(|&row| row < edge.row);
        let column = columns.partition_point(|&column| column < edge.column);
        if rows.len() <= columns.len() { (row, column) } else { (column, row) }
    };
    let mut weights = Matrix::new(rows.len().min(columns.len()), rows.len().max(columns.len()), 0);
    for (_, edge) in useful() {
        weights[cell_of(edge)] = (edge.weight * RESOLUTION) as i64;
    }
    let (_, chosen) = kuhn_munkres(&weights);
    let is_chosen = |(row, column): (usize, usize)| chosen[row] == column;
    useful().filter(|(_, edge)| is_chosen(cell_of(edge))).map(|(index, _)| index).collect()
}

fn distinct(values: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut values = Vec::from_iter(values);
    values.sort_unstable();
    values.dedup();
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The greatest total, by trying every subset.
    fn best_total(edges: &[Edge]) -> f64 {
        let Some((first, rest)) = edges.split_first() else { return 0.0 };
        let is_apart = |edge: &&Edge| edge.row != first.row && edge.column != first.column;
        let apart = Vec::from_iter(rest.iter().filter(is_apart).copied());
        best_total(rest).max(first.weight + best_total(&apart))
    }

    #[test]
    fn the_matching_is_as_good_as_the_best_of_all_subsets() {
        for seed in 0..200 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (rows, columns) = (rng.usize(0..5), rng.usize(0..5));
            let edges = Vec::from_iter((0..rows * columns).filter_map(|cell| {
                let (row, column) = (7 * (cell / columns), 3 * (cell % columns));
                rng.bool().then(|| Edge { row, column, weight: rng.f64() - 0.2 })
            }));
            let total: f64 = best_matching(&edges).iter().map(|&index| edges[index].weight).sum();
            assert!((total - best_total(&edges)).abs() < 1e-8, "{edges:?}");
        }
    }
}
