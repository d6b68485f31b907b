//! The notes of a Standard MIDI File.

use std::collections::{HashMap, VecDeque};

use midly::{Format, Fps, MetaMessage, MidiMessage, Smf, Timing, TrackEvent, TrackEventKind};

use crate::{Error, Note};

const DRUMS: u8 = 9;
/// Microseconds in a beat, until a file says otherwise.
const DEFAULT_TEMPO: u32 = 500_000;

pub fn notes(bytes: &[u8]) -> Result<Vec<Note>, Error> {
    let file = Smf::parse(whole_chunks(bytes)?)
        .map_err(|why| Error::BadMidi(why.kind().message().into()))?;
    if file.header.format == Format::Sequential {
        return Err(Error::BadMidi("it is of format 2, which holds separate pieces".into()));
    }
    let (clock, mut notes) = (Clock::of(&file)?, Vec::new());
    for track in &file.tracks {
        let mut held = HashMap::<_, VecDeque<f64>>::new();
        for (tick, event) in timed(track) {
            let TrackEventKind::Midi { channel, message } = event else { continue };
            let (key, starts) = match message {
                _ if channel == DRUMS => continue,
                MidiMessage::NoteOn { key, vel } => (key, vel > 0),
                MidiMessage::NoteOff { key, .. } => (key, false),
                _ => continue,
            };
            let (onsets, now) = (held.entry((channel, key)).or_default(), clock.seconds(tick));
            if starts {
                onsets.push_back(now);
            } else if let Some(on) = onsets.pop_front() {
                notes.push(Note { on, off: now, pitch: key.as_int() });
            }
        }
    }
    Ok(notes)
}

/// The file up to the end of its last track. The parser cannot tell a short file from a damaged one.
fn whole_chunks(bytes: &[u8]) -> Result<&[u8], Error> {
    if !bytes.starts_with(b"MThd") {
        return Err(Error::NotMidi);
    }
    let up_to = |needed: u64| {
        let front = usize::try_from(needed).ok().and_then(|needed| bytes.get(..needed));
        front.ok_or(Error::CutShort { len: bytes.len(), needed })
    };
    let header = up_to(14)?;
    // The parser negates this byte, which overflows.
    if header[12] == 0x80 {
        return Err(Error::BadMidi("invalid smpte fps".into()));
    }
    let (mut tracks, mut end) = (u16::from_be_bytes([header[10], header[11]]), 0);
    while end == 0 || tracks > 0 {
        let head = &up_to(end as u64 + 8)?[end..];
        let len = u32::from_be_bytes([head[4], head[5], head[6], head[7]]);
        end = up_to(end as u64 + 8 + u64::from(len))?.len();
        tracks -= u16::from(head.starts_with(b"MTrk"));
    }
    Ok(&bytes[..end])
}

/// A track's events, each with its tick.
fn timed<'a>(track: &[TrackEvent<'a>]) -> impl Iterator<Item = (u64, TrackEventKind<'a>)> {
    track.iter().scan(0, |tick, event| {
        *tick += u64::from(event.delta.as_int());
        Some((*tick, event.kind))
    })
}

/// Turns ticks into seconds. It counts in whole units, so that no rounding builds up.
struct Clock {
    tempos: Vec<Tempo>,
    units_per_second: f64,
}

#[derive(Clone, Copy)]
struct Tempo {
    from_tick: u64,
    units_before: u128,
    units_per_tick: u32,
}

impl Tempo {
    fn units(self, tick: u64) -> u128 {
        self.units_before + u128::from(tick - self.from_tick) * u128::from(self.units_per_tick)
    }
}

impl Clock {
    fn of(file: &Smf) -> Result<Self, Error> {
        let (units_per_tick, units_per_second, changes) = match file.header.timing {
            Timing::Metrical(ticks) => {
                (DEFAULT_TEMPO, 1e6 * f64::from(ticks.as_int()), tempo_changes(file))
            }
            Timing::Timecode(Fps::Fps29, ticks) => (1001, 30_000.0 * f64::from(ticks), Vec::new()),
            Timing::Timecode(fps, ticks) => {
                (1, f64::from(fps.as_int()) * f64::from(ticks), Vec::new())
            }
        };
        if units_per_second == 0.0 {
            return Err(Error::BadMidi("its header gives no ticks to a beat or a frame".into()));
        }
        let mut tempos = vec![Tempo { from_tick: 0, units_before: 0, units_per_tick }];
        for (from_tick, units_per_tick) in changes {
            let units_before = tempos[tempos.len() - 1].units(from_tick);
            tempos.push(Tempo { from_tick, units_before, units_per_tick });
        }
        Ok(Self { tempos, units_per_second })
    }

    fn seconds(&self, tick: u64) -> f64 {
        let tempo = self.tempos[self.tempos.partition_point(|it| it.from_tick <= tick) - 1];
        tempo.units(tick) as f64 / self.units_per_second
    }
}

/// The tick of each change in any track, in order, and the microseconds in a beat from then on.
fn tempo_changes(file: &Smf) -> Vec<(u64, u32)> {
    let change = |(tick, event)| match event {
        TrackEventKind::Meta(MetaMessage::Tempo(tempo)) => Some((tick, tempo.as_int())),
        _ => None,
    };
    let mut changes: Vec<_> =
        file.tracks.iter().flat_map(|it| timed(it)).filter_map(change).collect();
    changes.sort_by_key(|&(tick, _)| tick);
    changes
}
