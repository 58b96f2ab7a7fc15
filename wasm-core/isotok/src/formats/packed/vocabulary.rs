//! A packed vocabulary. A token that a merge makes is not spelled out, so most of a BPE's vocabulary
//! is just its merges, as pairs of ids. The file has the other tokens first, and then the merges.

use super::field::{Column, Field, read_str, write_bytes};
use super::{Budget, damaged};
use crate::base::error::Result;
use crate::definition::model::Merge;
use crate::definition::vocab::Vocab;

type Numbers<'a> = Column<'a, 3>;

/// Ids mostly count up, so each is stored as its distance from the one after the last: mostly 0.
#[derive(Default)]
struct Counting {
    next: u32,
}

impl Counting {
    fn distance_to(&mut self, id: u32) -> u64 {
        id.wrapping_sub(std::mem::replace(&mut self.next, id + 1)).into()
    }

    fn id_at(&mut self, distance: u64) -> u32 {
        let id = (self.next + distance as u32) % (1 << 24);
        self.next = id + 1;
        id
    }
}

/// `prefix` is how many bytes of a merge's right token are left out of its result, as `##` is.
pub fn write(vocab: &Vocab, merges: &[Merge], prefix: usize, out: &mut Vec<u8>) {
    let mut is_spelled = vec![false; vocab.size() as usize];
    vocab.model_tokens().for_each(|(id, _)| is_spelled[id as usize] = true);
    // A merge stands for its result if that comes out right, and no earlier merge needs the token.
    let mut is_met = vec![false; is_spelled.len()];
    for &Merge { left, right, result } in merges {
        let name = |id| vocab.name(id).unwrap_or_default();
        (is_met[left as usize], is_met[right as usize]) = (true, true);
        if !std::mem::replace(&mut is_met[result as usize], true) {
            let joined = [name(left), name(right).get(prefix..).unwrap_or(name(right))].concat();
            is_spelled[result as usize] &= vocab.model_id(&joined) != Some(result);
        }
    }
    // Of two tokens with one name, the later one is found.
    let (mut spelled, mut found, mut added) = (Vec::new(), Vec::new(), Vec::new());
    for (id, name) in vocab.iter() {
        match (vocab.is_in_model(id), is_spelled[id as usize]) {
            (false, _) => added.push((id, name)),
            (true, false) => {}
            _ if vocab.model_id(name) == Some(id) => found.push((id, name)),
            _ => spelled.push((id, name)),
        }
    }
    spelled.append(&mut found);
    (vocab.size()).write(out);
    write_tokens(&spelled, out);
    let (mut columns, mut results) = ([const { Vec::new() }; 3], Counting::default());
    for merge in merges {
        let numbers = [merge.left.into(), merge.right.into(), results.distance_to(merge.result)];
        columns.iter_mut().zip(numbers).for_each(|(column, number)| column.push(number));
    }
    columns.iter().for_each(|column| Numbers::write(column, out));
    write_tokens(&added, out);
    vocab.has_renamed.write(out);
}

#[inline(never)]
fn write_tokens(tokens: &[(u32, &str)], out: &mut Vec<u8>) {
    let (mut ids, mut lens, mut names) = (Vec::new(), Vec::new(), String::new());
    let mut counting = Counting::default();
    for &(id, name) in tokens {
        ids.push(counting.distance_to(id));
        lens.push(name.len() as u64);
        names.push_str(name);
    }
    Numbers::write(&ids, out);
    Numbers::write(&lens, out);
    write_bytes(names.as_bytes(), out);
}

#[inline(never)]
pub fn read(input: &mut &[u8], prefix: usize, budget: &mut Budget) -> Result<(Vocab, Vec<Merge>)> {
    let size = u32::read(input).ok_or_else(damaged)? as usize;
    budget.limits.check_entries(size)?;
    let mut vocab = budget.new_vocab(size.min(input.len()));
    read_tokens(input, &mut |name, id| vocab.insert(name, id))?;
    let mut column = || Numbers::read(input).ok_or_else(damaged);
    let (lefts, rights, distances) = (column()?, column()?, column()?);
    budget.limits.check_entries(lefts.len())?;
    if lefts.len() != rights.len() || lefts.len() != distances.len() {
        return Err(damaged());
    }
    let mut results = Counting::default();
    let merges = Vec::from_iter((0..lefts.len()).map(|at| Merge {
        left: lefts.get(at) as u32,
        right: rights.get(at) as u32,
        result: results.id_at(distances.get(at)),
    }));
    vocab.insert_results(&merges, prefix, size)?;
    read_tokens(input, &mut |name, id| vocab.add(name, id))?;
    vocab.has_renamed = bool::read(input).ok_or_else(damaged)?;
    Ok((vocab, merges))
}

fn read_tokens(input: &mut &[u8], take: &mut dyn FnMut(&str, u32) -> Result<()>) -> Result<()> {
    let mut parts = || Some((Numbers::read(input)?, Numbers::read(input)?, read_str(input)?));
    let (ids, lens, mut names) =
        parts().filter(|it| it.0.len() == it.1.len()).ok_or_else(damaged)?;
    let mut counting = Counting::default();
    for at in 0..ids.len() {
        let name;
        (name, names) = names.split_at_checked(lens.get(at) as usize).ok_or_else(damaged)?;
        take(name, counting.id_at(ids.get(at)))?;
    }
    Ok(())
}
