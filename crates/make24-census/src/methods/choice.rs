//! Every way to share a job among the methods, with what each way takes.

use make24_core::{Demand, SearchDemand, Tuning, Wanted};

use super::{Job, Method, Offer};

/// A method leaves what it cannot give to later ones. The solver gives everything, so it is last.
/// The sweep is one tuning of the solver.
const SEQUENCE: [Method; 3] = [Method::Bits, Method::Join, Method::Search];

/// Which method is asked for which results.
#[derive(Clone, Copy, Default)]
pub(crate) struct Assignment([Option<Wanted>; SEQUENCE.len()]);

impl Assignment {
    /// What `method` is asked for, if it has a part.
    pub fn of(&self, method: Method) -> Option<Wanted> {
        self.0[method as usize]
    }

    /// The methods that have a part, in turn. The first decides every row.
    pub fn iter(&self) -> impl Iterator<Item = (Method, Wanted)> {
        SEQUENCE.into_iter().filter_map(|method| Some((method, self.of(method)?)))
    }

    /// Whether the solver does all of the job.
    pub fn is_search_alone(&self) -> bool {
        self.iter().all(|(method, _)| method == Method::Search)
    }
}

/// One assignment, with one tuning of each of its methods.
#[derive(Clone, Copy, Default)]
pub(crate) struct Choice {
    pub assignment: Assignment,
    /// What all but the searches take.
    pub own: Demand,
    pub search: SearchDemand,
    /// The whole time, on one thread.
    pub nanoseconds: f64,
}

impl Choice {
    /// The method that names this choice in `--method`.
    pub fn method(&self) -> Method {
        let (first, _) = self.assignment.iter().next().expect("some method decides the rows");
        if self.search.sweep { Method::Sweep } else { first }
    }

    fn with(mut self, method: Method, job: &Job<'_>, offer: Offer) -> Self {
        let hands = job.deck().map_or(1, |deck| deck.dealt);
        self.assignment.0[method as usize] = Some(job.wanted);
        let ample_search_bytes =
            self.search.ample_search_bytes.max(offer.search.ample_search_bytes);
        Self {
            own: self.own.and(offer.own),
            search: SearchDemand { ample_search_bytes, ..offer.search },
            nanoseconds: self.nanoseconds
                + offer.own.nanoseconds(hands as f64)
                + offer.search.nanoseconds,
            ..self
        }
    }

    pub fn own_bytes(&self, threads: usize) -> f64 {
        self.own.shared_bytes + threads as f64 * (self.own.thread_bytes + self.own.cache_bytes)
    }

    /// The budget that [`Tuning::within`] needs for this many searches of `search_bytes` each.
    pub fn solver_bytes(&self, searches: usize, search_bytes: f64) -> f64 {
        let for_searches = searches as f64 * search_bytes / Tuning::SEARCHES;
        for_searches.max(self.search.shared_bytes / Tuning::SHARED)
    }
}

/// Every choice that does the whole of `job`, the fastest first.
pub(crate) fn choices(job: Job<'_>) -> Vec<Choice> {
    let mut choices = Vec::new();
    complete(Choice::default(), job, &SEQUENCE, &mut choices);
    choices.sort_by(|a, b| a.nanoseconds.total_cmp(&b.nanoseconds));
    choices
}

/// Adds each way in which `methods` can do the `job` that `begun` has left.
fn complete(begun: Choice, job: Job<'_>, methods: &[Method], choices: &mut Vec<Choice>) {
    for (at, &method) in methods.iter().enumerate() {
        let gives = method.algorithm().gives(&job);
        if gives == Wanted::NONE && !job.undecided {
            continue;
        }
        let rest = Job { wanted: job.wanted.without(gives), undecided: false, ..job };
        for offer in method.algorithm().offers(&job) {
            let choice = begun.with(method, &job, offer);
            match rest.wanted {
                Wanted::NONE => choices.push(choice),
                _ => complete(choice, rest, &methods[at + 1..], choices),
            }
        }
    }
}
