//! Character data, written by `scripts/generate_tables.py`.

pub mod badness;
pub mod ftfy;
pub mod tokenizers;
pub mod unicode;

/// HTML's named references, sorted: a name, then its code points in hexadecimal.
pub const ENTITIES: &str = include_str!("entities.txt");
/// The upper-case spellings that ftfy accepts as well.
pub const UPPER_ENTITIES: &str = include_str!("entities_upper.txt");

/// Looks `code` up in runs of code points, each given by its first one.
pub fn in_runs<T: Copy>(runs: &[(u32, T)], code: u32) -> T {
    runs[runs.partition_point(|run| run.0 <= code) - 1].1
}

/// Spells out the first `N` code points of such runs, for a look-up in one step.
pub const fn spell_out<T: Copy, const N: usize>(runs: &[(u32, T)]) -> [T; N] {
    let mut values = [runs[0].1; N];
    let (mut code, mut run) = (0, 0);
    while code < N {
        if run + 1 < runs.len() && runs[run + 1].0 as usize == code {
            run += 1;
        }
        values[code] = runs[run].1;
        code += 1;
    }
    values
}
