//! Tracks how fast a search raises its lower bound.

use std::time::Duration;

use crate::base::cost::Cost;

/// The gain is measured over at least this ratio of running times, which spans a layer of most searches.
const WINDOW_RATIO: u32 = 8;
/// Samples are at least this ratio of times apart, so there are few of them.
const MIN_SAMPLE_RATIO: f64 = 1.2;
/// Shorter times are noise, and count as this one.
const MIN_TIME: Duration = Duration::from_micros(50);

/// Running times at which a search reached a new lower bound, in ascending order.
pub struct BoundHistory {
    samples: Vec<(Duration, Cost)>,
}

impl BoundHistory {
    pub fn new(initial_bound: Cost) -> Self {
        Self { samples: vec![(MIN_TIME, initial_bound)] }
    }

    pub fn record(&mut self, time: Duration, lower_bound: Cost) {
        let last_index = self.samples.len() - 1;
        let (last_time, last_bound) = self.samples[last_index];
        if lower_bound > last_bound && time >= last_time.mul_f64(MIN_SAMPLE_RATIO) {
            self.samples.push((time, lower_bound));
        }
    }

    /// Returns the recent increase of the bound per doubling of the running time, given their current values.
    pub fn compute_gain_per_doubling(&self, time: Duration, lower_bound: Cost) -> f64 {
        let is_before_window = |(sample_time, _): &&(Duration, Cost)| *sample_time <= time / WINDOW_RATIO;
        let &(old_time, old_bound) = self.samples.iter().rfind(is_before_window).unwrap_or(&self.samples[0]);
        (lower_bound - old_bound) as f64 / time.div_duration_f64(old_time).log2().max(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gain_follows_the_recent_samples_and_decays_in_a_stall() {
        let mut history = BoundHistory::new(30);
        for doubling_count in 0..6 {
            history.record(Duration::from_millis(1 << doubling_count), 40 + 2 * doubling_count);
        }
        assert_eq!(history.compute_gain_per_doubling(Duration::from_millis(32), 50), 2.0);
        assert_eq!(history.compute_gain_per_doubling(Duration::from_millis(256), 50), 0.0);
    }
}
