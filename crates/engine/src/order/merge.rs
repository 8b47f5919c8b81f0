//! A stable merge sort that works on positions, so that one copy of it serves every type.

use std::cmp::Ordering;

pub fn sort<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let sources = sorted_positions(items.len(), &|a, b| compare(&items[a], &items[b]).is_lt());
    arrange(sources, &mut |a, b| items.swap(a, b));
}

/// Empty if the items are in order already, as they mostly are.
#[inline(never)]
fn sorted_positions(len: usize, is_less: &dyn Fn(usize, usize) -> bool) -> Vec<usize> {
    if !(1..len).any(|at| is_less(at, at - 1)) {
        return Vec::new();
    }
    let (mut runs, mut merged): (Vec<usize>, _) = ((0..len).collect(), vec![0; len]);
    let mut width = 1;
    while width < len {
        for start in (0..len).step_by(2 * width) {
            let (middle, end) = (len.min(start + width), len.min(start + 2 * width));
            let (mut left, mut right) = (start, middle);
            for place in &mut merged[start..end] {
                let from_right =
                    left == middle || (right < end && is_less(runs[right], runs[left]));
                let next = if from_right { &mut right } else { &mut left };
                *place = runs[*next];
                *next += 1;
            }
        }
        std::mem::swap(&mut runs, &mut merged);
        width *= 2;
    }
    runs
}

/// Brings to each place the item that was at its source, one cycle after another.
#[inline(never)]
fn arrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut at = start;
        loop {
            let source = std::mem::replace(&mut sources[at], at);
            if source == start {
                break;
            }
            swap(at, source);
            at = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh64::xxh64;

    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        for len in 0..200u8 {
            for keys in [1, 3, 1000] {
                let key = |at| xxh64(&[len, at], 0) % keys;
                let mut ours: Vec<_> = (0..len).map(|at| (key(at), at)).collect();
                let mut standard = ours.clone();
                super::sort(&mut ours, |a, b| a.0.cmp(&b.0));
                standard.sort_by_key(|item| item.0);
                assert_eq!(ours, standard, "{len} items with {keys} keys");
            }
        }
    }
}
