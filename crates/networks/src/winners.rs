//! The members of each set that won some maximum.

use tch::Tensor;

/// Keeps the rows of `members` (`[sets, members, features]`) that `winners` (each `[sets, n]`) name.
///
/// Sets with fewer winners than others are padded with losers, which change no maximum. The length
/// is rounded up, so that libtorch meets few shapes and can reuse the kernels it compiles for them.
pub(crate) fn gather(members: &Tensor, winners: &[Tensor]) -> Tensor {
    const ROUNDING: usize = 32;
    let size = members.size();
    let (sets, count) = (size[0] as usize, size[1] as usize);
    let indices = Vec::<i64>::try_from(Tensor::cat(winners, 1).view(-1))
        .expect("a maximum's indices are integers");

    let mut won = vec![false; sets * count];
    for (set, indices) in indices.chunks(indices.len() / sets).enumerate() {
        indices
            .iter()
            .for_each(|&index| won[set * count + index as usize] = true);
    }
    let wins = |set: &[bool]| set.iter().filter(|&&won| won).count();
    let most = won.chunks(count).map(wins).max().unwrap_or(0);
    let length = most.next_multiple_of(ROUNDING).min(count);

    let mut rows = Vec::with_capacity(sets * length);
    for (set, won) in won.chunks(count).enumerate() {
        let mut padding = length - wins(won);
        for (member, &won) in won.iter().enumerate() {
            if won || padding > 0 {
                padding -= usize::from(!won);
                rows.push((set * count + member) as i64);
            }
        }
    }
    let rows = Tensor::from_slice(&rows).to_device(members.device());
    members
        .flatten(0, 1)
        .index_select(0, &rows)
        .view([size[0], length as i64, size[2]])
}
