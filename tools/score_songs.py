#!/usr/bin/env python3
"""Measure learned songs, lead sheets and other keys, and check on playing that chose no constant.

usage: score_songs.py CORPUS [--bin PATH] [--each] [TASK...]

  discover    with no scores, pieces that recur become songs, and their rhythm comes from all their takes
  leads       pop arrangements get the song and bar of their lead sheets, and the accompaniment is no slip
  transposed  practice takes in other keys get their song and bar
  new_works   beats, downbeats and note values of the retakes of works that chose none of the detector's constants
  retakes     song and bar of each note of the other retakes, which chose none of the follower's constants

It shares its options and its helpers with score.py.
"""

import bisect
import shutil
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path

from score import Tally, Tracker, bar_lines_right, f_measure, first_onset, main, note_values_right, paired, table

Row = dict[str, str]

SEMITONES = (-2, 1, 3, -5, -12, 2)
# A note that comes this many seconds before a labelled downbeat belongs to its bar.
ANTICIPATION = 0.06
# The quarter notes in a beat and in a bar of the retaken works that are not among the recordings.
NEW_WORKS = {"chopin-op38": (1.5, 3.0), "mozart-k331-1st-mov": (1.5, 3.0)}


def labels_of(take: Path) -> list[Row]:
    rows: list[Row] = table(take.parent.parent / "labels" / take.parent.name / f"{take.stem}.csv")
    return rows


def takes_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.mid"))


def piece_of(take: Path) -> str:
    return take.stem.rpartition("-")[0]


class Page:
    """What `quantise` makes of a performance, on the clock of its labels."""

    def __init__(self, tracker: Tracker, performance: str, labels: Sequence[Row]) -> None:
        shift = first_onset(labels) - first_onset(tracker.notes(performance))
        written = tracker.rows("quantise", performance, "--format", "csv")
        beats = tracker.rows("export", "beats", "--performance", performance)
        self.values_right: float = note_values_right(paired(labels, written, shift))
        self.beats: list[float] = [float(beat["time_s"]) + shift for beat in beats]
        self.bar_lines: list[float] = [time for time, beat in zip(self.beats, beats) if beat["beat"] == "1"]


def import_daily(tracker: Tracker, takes: Sequence[Path]) -> dict[Path, str]:
    """Imports each take as played on a day of its own, and gives the ids of the performances."""
    folder = Path(tracker.folder.name, "daily")
    folder.mkdir()
    # Sorting by the reversed name mixes the pieces, as a year's practice would.
    mixed = sorted(takes, key=lambda take: take.stem[::-1])
    named = {f"{date(2025, 1, 1) + timedelta(days)} 18.00.00.mid": take for days, take in enumerate(mixed)}
    for name, take in named.items():
        shutil.copyfile(take, folder / name)
    tracker.run("import", folder)
    return {named[Path(row["source"]).name]: row["id"] for row in tracker.rows("export", "performances")}


def discover(binary: Path, corpus: Path, tally: Tally) -> None:
    learners, concerts = takes_in(corpus / "learners"), takes_in(corpus / "retakes")
    composers = {take.stem.partition("-")[0] for take in concerts}
    strangers = [take for take in takes_in(corpus / "recordings") if take.stem.partition("-")[0] not in composers][:20]
    tracker = Tracker(binary)
    ids = import_daily(tracker, learners + concerts + strangers)
    tracker.run("song", "discover", "--yes")

    for take in strangers:
        tally.count("strangers_left_unnamed", take.stem, (note["song"] == "" for note in tracker.notes(ids[take])))
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for take in learners + concerts:
        votes[piece_of(take)].update(note["song"] for note in tracker.notes(ids[take]))
        labels = labels_of(take)
        page = Page(tracker, ids[take], labels)
        if take in concerts:
            tally.add("learned_values", take.stem, page.values_right)
        else:
            worse = min(page.values_right, bar_lines_right(labels, page.bar_lines))
            tally.add("learned_pages", take.stem, worse >= 0.95)

    # A song stands for one piece only, so that joining two pieces is an error.
    unclaimed = {song for songs in votes.values() for song in songs if song}
    for piece, songs in votes.items():
        song = max(sorted(unclaimed & songs.keys()), key=songs.__getitem__, default=None)
        tally.add("found_songs", piece, songs[song] / songs.total() if song else 0)
        unclaimed -= {song}


def leads(binary: Path, corpus: Path, tally: Tally) -> None:
    tracker = Tracker(binary)
    tracker.add_songs(corpus / "lead-sheets")
    ids = tracker.load(corpus / "pop")
    for song in sorted(sheet.stem for sheet in (corpus / "lead-sheets").iterdir()):
        beats = labels_of(corpus / "pop" / f"{song}.mid")
        bar_lines = [float(beat["time_s"]) for beat in beats if beat["downbeat"] == "1"]
        notes = tracker.notes(ids[song])
        tally.count("lead_songs", song, (note["song"] == song for note in notes))
        followed = [note for note in notes if note["song"] == song]
        true_bars = [bisect.bisect(bar_lines, float(note["onset_s"]) + ANTICIPATION) for note in followed]
        tally.count("lead_bars", song, (note["bar"] == str(bar) for note, bar in zip(followed, true_bars)))
        tally.count("lead_no_slips", song, (note["in_score"] != "0" for note in followed))


def in_right_bar(labels: Sequence[Row], notes: Sequence[Row]) -> list[bool]:
    """For each note that has a known song and bar, whether it was given both."""
    return [
        note.get("song") == label["song"] and note.get("bar") in label["bar"].split("|")
        for label, note in paired(labels, notes)
        if label["song"] != "-" and label["bar"]
    ]


def transposed(binary: Path, corpus: Path, tally: Tally) -> None:
    tracker = Tracker(binary)
    tracker.add_songs(corpus / "scores")
    for index, take in enumerate(takes_in(corpus / "takes")):
        semitones = SEMITONES[index % len(SEMITONES)]
        tracker.run("import", take, f"--transpose={semitones}")
        performance = next(row["id"] for row in tracker.rows("export", "performances") if row["source"] == str(take))
        moved = [label | {"key": str(int(label["key"]) + semitones)} for label in labels_of(take)]
        tally.count("transposed_bars", take.stem, in_right_bar(moved, tracker.notes(performance)))


def times_of_multiples(labels: Sequence[Row], quarters: float) -> list[float]:
    """When each written multiple of so many quarter notes came: at its chord, or in proportion between two."""
    chords: defaultdict[float, list[float]] = defaultdict(list)
    for label in labels:
        if label["score_quarter"]:
            chords[float(label["score_quarter"])].append(float(label["onset_s"]))
    line = [(place, sum(onsets) / len(onsets)) for place, onsets in sorted(chords.items())]
    times = []
    for (start, early), (end, late) in pairwise(line):
        for multiple in range(int(start // quarters) + 1, int(end // quarters) + 1):
            times.append(early + (late - early) * (multiple * quarters - start) / (end - start))
    return [line[0][1], *times] if line[0][0] % quarters == 0 else times


def new_works(binary: Path, corpus: Path, tally: Tally) -> None:
    takes = [take for take in takes_in(corpus / "retakes") if piece_of(take) in NEW_WORKS]
    tracker = Tracker(binary)
    for take, performance in import_daily(tracker, takes).items():
        labels = labels_of(take)
        page, (beat, bar) = Page(tracker, performance, labels), NEW_WORKS[piece_of(take)]
        tally.add("new_beats", take.stem, f_measure(times_of_multiples(labels, beat), page.beats))
        tally.add("new_downbeats", take.stem, f_measure(times_of_multiples(labels, bar), page.bar_lines))
        tally.add("new_note_values", take.stem, page.values_right)


def retakes(binary: Path, corpus: Path, tally: Tally) -> None:
    tracker = Tracker(binary)
    tracker.add_songs(corpus / "scores")
    takes = [take for take in takes_in(corpus / "retakes") if piece_of(take) not in NEW_WORKS]
    # The first take of each of these pieces is the one among the recordings.
    takes = [take for take in takes if not take.stem.endswith("-1")]
    for take, performance in import_daily(tracker, takes).items():
        tally.count("retake_bars", take.stem, in_right_bar(labels_of(take), tracker.notes(performance)))


if __name__ == "__main__":
    main({task.__name__: task for task in (discover, leads, transposed, new_works, retakes)}, __doc__)
