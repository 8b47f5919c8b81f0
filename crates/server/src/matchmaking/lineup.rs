//! Making even teams out of parties, none of which is split.

/// A party as a line-up needs it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pick {
    pub party: u64,
    pub size: usize,
    /// Its members' mean.
    pub rating: i32,
}

/// Bounds the search among parties that cannot be made to fit.
const MOST_STEPS: usize = 512;

/// Fills every team to exactly `size`. The first candidate is always in, and earlier ones are
/// preferred to later.
pub(super) fn fill(candidates: &[Pick], teams: usize, size: usize) -> Option<Vec<Vec<Pick>>> {
    let is_enough = candidates.iter().map(|pick| pick.size).sum::<usize>() >= teams * size;
    let first = candidates.first().filter(|first| is_enough && first.size <= size)?;
    let mut search = Search { candidates, size, taken: vec![0], steps: 0 };
    search.extend(first.size, teams * size).then(|| {
        let (mut lineup, mut seated) = (vec![Vec::new(); teams], 0);
        for at in search.taken {
            lineup[seated / size].push(candidates[at]);
            seated += candidates[at].size;
        }
        balance(lineup)
    })
}

struct Search<'a> {
    candidates: &'a [Pick],
    size: usize,
    /// Team by team.
    taken: Vec<usize>,
    steps: usize,
}

impl Search<'_> {
    fn extend(&mut self, seated: usize, seats: usize) -> bool {
        if seated == seats {
            return true;
        }
        // Parties of one size fit alike, so only the first of each is tried.
        let mut tried = Vec::new();
        for (at, pick) in self.candidates.iter().enumerate() {
            let fits = seated % self.size + pick.size <= self.size;
            if !fits || tried.contains(&pick.size) || self.taken.contains(&at) {
                continue;
            }
            self.steps += 1;
            if self.steps > MOST_STEPS {
                return false;
            }
            tried.push(pick.size);
            self.taken.push(at);
            if self.extend(seated + pick.size, seats) {
                return true;
            }
            self.taken.pop();
        }
        false
    }
}

/// Puts each candidate in the emptiest team that it fits, for a match that need not be full.
pub(super) fn spread(candidates: &[Pick], teams: usize, size: usize) -> Vec<Vec<Pick>> {
    let mut lineup = vec![Vec::new(); teams];
    for pick in candidates {
        let team = lineup.iter_mut().min_by_key(|team| headcount(team)).expect("there is a team");
        if headcount(team) + pick.size <= size {
            team.push(*pick);
        }
    }
    balance(lineup)
}

pub(super) fn headcount(team: &[Pick]) -> usize {
    team.iter().map(|pick| pick.size).sum()
}

/// Swaps parties of equal size for as long as that brings two teams' ratings closer.
fn balance(mut lineup: Vec<Vec<Pick>>) -> Vec<Vec<Pick>> {
    let weight = |pick: &Pick| i64::from(pick.rating) * pick.size as i64;
    let places: Vec<(usize, usize)> = (0..lineup.len())
        .flat_map(|team| (0..lineup[team].len()).map(move |at| (team, at)))
        .collect();
    // Each swap lowers the sum of the squares of the teams' totals, so this ends.
    loop {
        let totals: Vec<i64> = lineup.iter().map(|team| team.iter().map(weight).sum()).collect();
        let pairs = places.iter().flat_map(|a| places.iter().map(move |b| (*a, *b)));
        let gain = |(a, b): &((usize, usize), (usize, usize))| {
            let (stronger, weaker) = (lineup[a.0][a.1], lineup[b.0][b.1]);
            let moved = weight(&stronger) - weight(&weaker);
            let gain = moved * (totals[a.0] - totals[b.0] - moved);
            if stronger.size == weaker.size { gain } else { 0 }
        };
        let Some((a, b)) = pairs.max_by_key(gain).filter(|pair| gain(pair) > 0) else {
            return lineup;
        };
        (lineup[a.0][a.1], lineup[b.0][b.1]) = (lineup[b.0][b.1], lineup[a.0][a.1]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn picks(parties: &[(usize, i32)]) -> Vec<Pick> {
        (0..).zip(parties).map(|(party, &(size, rating))| Pick { party, size, rating }).collect()
    }

    fn teams_of(sizes: &[usize], size: usize) -> Option<Vec<Vec<u64>>> {
        let parties: Vec<_> = sizes.iter().map(|size| (*size, 0)).collect();
        let ids = |team: &Vec<Pick>| team.iter().map(|pick| pick.party).collect();
        fill(&picks(&parties), 2, size).map(|lineup| lineup.iter().map(ids).collect())
    }

    #[test]
    fn parties_are_fitted_where_taking_them_in_order_would_fail() {
        assert_eq!(teams_of(&[1, 1, 2, 2], 3), Some(vec![vec![0, 2], vec![1, 3]]));
        assert_eq!(teams_of(&[2, 1, 2], 2), Some(vec![vec![0], vec![2]]));
        assert_eq!(teams_of(&[3, 3, 2, 2, 2, 2], 7), Some(vec![vec![0, 2, 3], vec![1, 4, 5]]));
        assert_eq!(teams_of(&[1, 2, 2], 2), None);
        assert_eq!(teams_of(&[2, 2, 2, 2], 3), None);
    }

    #[test]
    fn the_strong_are_parted_but_a_party_is_not() {
        let totals = |parties: &[(usize, i32)], size| {
            let total = |team: &Vec<Pick>| team.iter().map(|it| it.rating * it.size as i32).sum();
            fill(&picks(parties), 2, size).unwrap().iter().map(total).collect::<Vec<i32>>()
        };
        assert_eq!(totals(&[(1, 1400), (1, 1300), (1, 1000), (1, 900)], 2), [2300, 2300]);
        assert_eq!(totals(&[(2, 1400), (1, 1000), (1, 900)], 2), [2800, 1900]);
    }
}
