//! Finds files that continue one another in time, and so belong to one session.

use super::LogClock;

/// Numbers each file's session, by the first of the files that it continues in time, or else by the
/// file itself.
pub fn sessions(clocks: &[Option<LogClock<'_>>]) -> Vec<usize> {
    let mut sessions: Vec<usize> = (0..clocks.len()).collect();
    let mut timed: Vec<_> = (clocks.iter().enumerate())
        .filter_map(|(file, clock)| Some((file, clock.as_ref()?)))
        .collect();
    timed.sort_by(|a, b| a.1.span().0.total_cmp(&b.1.span().0));
    for (index, (file, clock)) in timed.iter().enumerate() {
        // A logger may lose a moment while it opens the next file.
        let pause = (3.5 * clock.tick()).max(1.0 / clock.unit_seconds());
        let (_, end) = clock.span();
        let later = &timed[index + 1..];
        let next = later.get(later.partition_point(|(_, next)| next.span().0 < end));
        if let Some((next, _)) = next.filter(|(_, next)| next.span().0 - end <= pause) {
            sessions[*next] = sessions[*file];
        }
    }
    sessions
}
