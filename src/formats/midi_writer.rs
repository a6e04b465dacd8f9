//! A performance as a standard MIDI file: a conductor track, then a track for each hand.

use midly::num::{u4, u7, u15, u24, u28};
use midly::{Format, Header, MetaMessage, MidiMessage, Smf, Timing, TrackEvent, TrackEventKind};

use crate::model::{
    BeatSource, Fingering, Hand, Key, Metre, Micros, Note, PedalMove, Quantisation, QuantisedNote,
    Quarters, Take, TempoMap, Ticks, Velocity,
};

/// The division that most programs expect. It is used whenever it keeps every note exact.
const USUAL_DIVISION: i64 = 480;
/// The velocity of notes that have none.
const PLAIN_VELOCITY: u8 = 80;
/// Presses of one key any closer would be read back as one.
const DISTINCT_PRESSES: Micros = Micros::from_millis(11);
/// By `Hand::index`.
const HAND_NAMES: [&str; 2] = ["Left hand", "Right hand"];
/// The longest title, in bytes.
const LONGEST_TITLE: usize = 1000;

/// An event at a place counted from the start of the file. At one place, lower ranks come first.
struct Event<'a> {
    place: Quarters,
    rank: u8,
    kind: TrackEventKind<'a>,
}

/// `notes` and `fingering` are those of the performance that was quantised.
pub fn write(
    notes: &[Note],
    fingering: &[Fingering],
    pedalling: &[PedalMove],
    quantisation: &Quantisation,
    title: &str,
) -> Vec<u8> {
    let origin = origin(quantisation);
    let tempos = tempos(quantisation, origin);
    let cut = (0..=LONGEST_TITLE.min(title.len())).rfind(|&at| title.is_char_boundary(at));
    let mut conductor = vec![name(&title[..cut.unwrap_or(0)])];
    conductor.extend(metres(quantisation, origin));
    conductor.extend(tempos.iter().map(|&(place, quarter)| tempo(place, quarter)));

    // MIDI has no swing mark, so swung eighths are written as the triplets that they sound like.
    let as_played = |&note: &QuantisedNote| {
        let [start, end] =
            [note.start, note.start + note.length].map(|at| quantisation.swung(at, 2.0 / 3.0));
        QuantisedNote { start, length: (end - start).max(Quarters(1)), ..note }
    };
    let mut order: Vec<_> = quantisation.notes.iter().map(as_played).collect();
    let edges = order.iter().flat_map(|note| [note.start - origin, note.length]);
    let usual = Quarters::ratio(1, USUAL_DIVISION);
    let tick =
        edges.chain(conductor.iter().map(|event| event.place)).fold(usual, Quarters::common_step);

    let ticks = tempos.iter().map(|&(place, quarter)| (Ticks(place.0), quarter)).collect();
    let clock = TempoMap::new(Quarters::PARTS, ticks, Vec::new());
    let mut hands = HAND_NAMES.map(|hand| vec![name(hand)]);
    order.sort_by_key(|placed| (notes[placed.note].key, placed.start, placed.length));
    let mut free_from = [Quarters::ZERO; Key::COUNT];
    for (at, placed) in order.iter().enumerate() {
        let (note, hand) = (notes[placed.note], fingering[placed.note].finger.hand());
        let start = (placed.start - origin).max(free_from[note.key.index()]);
        // Events of two tracks at one tick have no order, and a late release would cut the new note.
        let changes_hands = order.get(at + 1).is_some_and(|next| {
            (notes[next.note].key, next.start) == (note.key, placed.start + placed.length)
                && fingering[next.note].finger.hand() != hand
        });
        let early = if changes_hands { tick } else { Quarters::ZERO };
        let end = (placed.start + placed.length - origin - early).max(start + tick);
        let distinct = clock.tick_at(clock.time_at(Ticks(start.0)) + DISTINCT_PRESSES).0;
        free_from[note.key.index()] = Quarters((distinct / tick.0 + 1) * tick.0);
        let key = u7::new(note.key.number());
        let vel = u7::new(note.velocity.map_or(PLAIN_VELOCITY, Velocity::value));
        hands[hand.index()].extend([
            message(start, 2, MidiMessage::NoteOn { key, vel }),
            message(end, 1, MidiMessage::NoteOff { key, vel: u7::new(0) }),
        ]);
    }
    for (change, place) in pedalling.iter().zip(pedal_places(pedalling, quantisation)) {
        hands[Hand::Left.index()].push(pedal((place - origin).max(Quarters::ZERO), change));
    }

    let [left, right] = hands;
    file([conductor, right, left], tick, Quarters::ONE.0 / tick.0)
}

/// A take on the ticks of its own file, so that its times and its bar lines stay exact.
pub fn as_played(take: &Take) -> Vec<u8> {
    let plain = TempoMap::new(Quarters::PARTS, Vec::new(), Vec::new());
    let clock = take.tempo_map.as_deref().unwrap_or(&plain);
    // Here a place counts ticks.
    let place = |time| Quarters(clock.tick_at(take.offset + time).0.max(0));
    let times =
        || take.pedalling.iter().map(|moved| moved.time).chain([Micros::ZERO, take.length()]);
    let [first, last] = [times().min(), times().max()].map(|time| place(time.unwrap_or_default()));
    let tempos: Vec<_> = clock.tempos().filter(|(tick, _)| tick.0 <= last.0).collect();
    let held = tempos.partition_point(|(tick, _)| tick.0 <= first.0).saturating_sub(1);
    let metres = clock.metres().iter().filter(|(tick, _)| tick.0 <= last.0);
    let mut tracks = vec![Vec::from_iter(
        (tempos[held..].iter().map(|&(tick, quarter)| tempo(Quarters(tick.0), quarter)))
            .chain(metres.map(|&(tick, metre)| signature((Quarters(tick.0), metre)))),
    )];
    // A reader orders the notes of a chord by their tracks, so the hand that leads comes first.
    let leading = take.notes.windows(2).filter(|pair| pair[0].onset == pair[1].onset);
    let leading = leading.filter(|pair| pair[0].hand != pair[1].hand).find_map(|pair| pair[0].hand);
    let mut hands = [Some(Hand::Right), Some(Hand::Left), None];
    hands.sort_by_key(|&hand| hand != leading.or(Some(Hand::Right)));
    for hand in hands {
        let mut events = Vec::from_iter(hand.map(|hand| name(HAND_NAMES[hand.index()])));
        for note in take.notes.iter().filter(|note| note.hand == hand) {
            let (key, start) = (u7::new(note.key.number()), place(note.onset));
            let vel = u7::new(note.velocity.map_or(PLAIN_VELOCITY, Velocity::value));
            let bounces = std::iter::repeat_n(start, note.bounces.into());
            for end in bounces.chain([place(note.release)]) {
                events.push(message(start, 0, MidiMessage::NoteOn { key, vel }));
                events.push(message(end, 0, MidiMessage::NoteOff { key, vel: u7::new(0) }));
            }
        }
        tracks.extend((events.len() > 1).then_some(events));
    }
    if let Some(events) = tracks.last_mut() {
        events.extend(take.pedalling.iter().map(|moved| pedal(place(moved.time), moved)));
    }
    file(tracks, Quarters(1), clock.ticks_per_quarter())
}

fn file<'a>(
    tracks: impl IntoIterator<Item = Vec<Event<'a>>>,
    tick: Quarters,
    division: i64,
) -> Vec<u8> {
    let file = Smf {
        header: Header::new(Format::Parallel, Timing::Metrical(u15::new(division as u16))),
        tracks: tracks.into_iter().map(|events| track(events, tick)).collect(),
    };
    let mut bytes = Vec::new();
    // Writing to memory fails only for a track of 4 GiB.
    let _ = file.write(&mut bytes);
    bytes
}

/// The position at which the file starts. An upbeat is filled out to a bar with silence, which
/// every program understands.
fn origin(quantisation: &Quantisation) -> Quarters {
    quantisation.bars.first().map_or(Quarters::ZERO, |bar| bar.downbeat())
}

fn metres(quantisation: &Quantisation, origin: Quarters) -> Vec<Event<'static>> {
    let mut metres: Vec<(Quarters, Metre)> = quantisation
        .printed_bars()
        .iter()
        .map(|bar| (bar.downbeat() - origin, bar.printed_metre()))
        .collect();
    metres.dedup_by_key(|&mut (_, metre)| metre);
    metres.into_iter().map(signature).collect()
}

fn signature((place, metre): (Quarters, Metre)) -> Event<'static> {
    const CLOCKS_PER_QUARTER: f64 = 24.0;
    const THIRTY_SECONDS_PER_QUARTER: u8 = 8;
    let click = (metre.beat_length().as_f64() * CLOCKS_PER_QUARTER) as u8;
    let unit = metre.unit().ilog2() as u8;
    meta(place, MetaMessage::TimeSignature(metre.count(), unit, click, THIRTY_SECONDS_PER_QUARTER))
}

fn tempo(place: Quarters, quarter: Micros) -> Event<'static> {
    meta(place, MetaMessage::Tempo(u24::new(quarter.0 as u32)))
}

fn pedal(place: Quarters, moved: &PedalMove) -> Event<'static> {
    let (controller, value) = (moved.pedal.controller(), if moved.down { 127 } else { 0 });
    message(
        place,
        3,
        MidiMessage::Controller { controller: controller.into(), value: value.into() },
    )
}

/// A file's own tempo changes are kept; free playing gets the steady tempo of its tempo marks.
fn tempos(quantisation: &Quantisation, origin: Quarters) -> Vec<(Quarters, Micros)> {
    /// Beats are timed to the microsecond, so equal tempos differ by a few.
    const JITTER: i64 = 20;
    let mut tempos: Vec<_> = quantisation.beat_tempos().collect();
    if quantisation.source != BeatSource::File || tempos.is_empty() {
        tempos = quantisation.tempo_marks();
    }
    tempos.dedup_by(|next, kept| (next.1 - kept.1).0.abs() <= JITTER);
    tempos[0].0 = origin;
    let slowest = Micros(u24::max_value().as_int().into());
    tempos.into_iter().map(|(place, quarter)| (place - origin, quarter.min(slowest))).collect()
}

/// The pedal keeps its place between the beats, because it is meant to lag behind the hands.
fn pedal_places(
    pedalling: &[PedalMove],
    quantisation: &Quantisation,
) -> impl Iterator<Item = Quarters> {
    let beats = &quantisation.beats;
    let end = quantisation.bars.last().map_or(Quarters::ZERO, |bar| bar.start + bar.length);
    let tempos: Vec<_> = quantisation.beat_tempos().collect();
    let mut latest = Quarters(i64::MIN);
    pedalling.iter().map(move |change| {
        let at = beats.partition_point(|beat| beat.time <= change.time).saturating_sub(1);
        let quarter =
            tempos.get(at).or(tempos.last()).map_or(TempoMap::DEFAULT_QUARTER, |tempo| tempo.1);
        let place = beats.get(at).map_or(0.0, |beat| {
            beat.position.as_f64() + (change.time - beat.time).seconds() / quarter.seconds()
        });
        latest = latest.max(Quarters::from_f64(place.max(-end.as_f64())).min(end));
        latest
    })
}

fn meta(place: Quarters, message: MetaMessage<'_>) -> Event<'_> {
    Event { place, rank: 0, kind: TrackEventKind::Meta(message) }
}

fn name(text: &str) -> Event<'_> {
    meta(Quarters::ZERO, MetaMessage::TrackName(text.as_bytes()))
}

/// Both hands play on one channel, as on a piano, so that one pedal serves them.
fn message(place: Quarters, rank: u8, message: MidiMessage) -> Event<'static> {
    Event { place, rank, kind: TrackEventKind::Midi { channel: u4::new(0), message } }
}

fn track(mut events: Vec<Event<'_>>, tick: Quarters) -> Vec<TrackEvent<'_>> {
    let longest = i64::from(u28::max_value().as_int());
    events.sort_by_key(|event| (event.place, event.rank));
    let mut track = Vec::with_capacity(events.len() + 1);
    let mut now = 0;
    for event in events {
        let due = event.place.0 / tick.0;
        // A wait too long for one event is bridged with empty text.
        while due - now > longest {
            track.push(TrackEvent {
                delta: u28::max_value(),
                kind: TrackEventKind::Meta(MetaMessage::Text(b"")),
            });
            now += longest;
        }
        track.push(TrackEvent { delta: u28::new((due - now) as u32), kind: event.kind });
        now = due;
    }
    track.push(TrackEvent {
        delta: u28::new(0),
        kind: TrackEventKind::Meta(MetaMessage::EndOfTrack),
    });
    track
}
