//! The windows that recordings are cut into.

use super::Dataset;

/// How recordings are cut into windows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Windowing {
    /// Samples in a window.
    pub window: usize,
    /// Samples from one window's start to the next's.
    pub hop: usize,
}

/// Where a window lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WindowIndex {
    /// The index of its recording.
    pub recording: usize,
    /// Its first sample in that recording.
    pub start: usize,
}

impl Windowing {
    /// The first sample of each window in a recording of `length` samples.
    pub fn starts(self, length: usize) -> impl ExactSizeIterator<Item = usize> {
        (0..(length + 1).saturating_sub(self.window)).step_by(self.hop)
    }
}

impl Dataset {
    /// Every window, in order.
    pub fn windows(&self, windowing: Windowing) -> Vec<WindowIndex> {
        let places = self.recordings.iter().enumerate().flat_map(|(index, r)| {
            windowing
                .starts(self.length(r))
                .map(move |start| WindowIndex {
                    recording: index,
                    start,
                })
        });
        places.collect()
    }

    /// The values of `length` samples from `place` on.
    pub fn values(&self, place: WindowIndex, length: usize) -> &[f32] {
        let width = self.channels.len();
        &self.recordings[place.recording].values[place.start * width..][..length * width]
    }

    /// As much as holds the first `windows` windows, which are at least one.
    pub fn first(mut self, windows: usize, windowing: Windowing) -> Self {
        if let Some(last) = self.windows(windowing).get(windows - 1) {
            self.recordings.truncate(last.recording + 1);
            let values = (last.start + windowing.window) * self.channels.len();
            self.recordings[last.recording].values.truncate(values);
        }
        self
    }
}
