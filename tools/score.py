#!/usr/bin/env python3
"""Measure pianolog's accuracy on labelled playing, through its command line alone.

usage: score.py CORPUS [--bin PATH] [--each] [TASK...]

  counts      presses per key of the concert recordings, against their labels
  hands       share of notes given to the correct hand
  fingers     share of printed fingers matched, with the hands given, in pieces, editions and scales
  rhythm      beats and downbeats (F-measure within 70 ms) and note values, with no score
  follow      song and bar of each note, and slips, with the scores in the repertoire
  learners    note values and bar lines of amateurs' takes with no score, then their bars with it
  pop         beats and downbeats of syncopated pop arrangements
  rehearsals  share of the notes of real practice sittings that get their song

docs/methods/corpus.md gives the layout of CORPUS and where its data comes from. This needs only Python 3.10.
"""
import argparse
import bisect
import csv
import io
import statistics
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path


class Tracker:
    """A fresh database and the binary under test."""

    def __init__(self, binary):
        self.folder = tempfile.TemporaryDirectory()
        self.db = Path(self.folder.name, "practice.db")
        self.command = [str(binary), "--db", str(self.db)]

    def run(self, *args):
        done = subprocess.run([*self.command, *map(str, args)], capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"pianolog {' '.join(map(str, args))}: exit {done.returncode}: {done.stderr.strip()[-160:]}")
        return done.stdout

    def rows(self, *args):
        return list(csv.DictReader(io.StringIO(self.run(*args))))

    def load(self, folder):
        """Import a folder; return each file's stem with the id of its performance."""
        self.run("import", folder, "--again", "--at", "2025-01-06T09:00:00Z")
        ids = {Path(row["source"]).stem: row["id"] for row in self.rows("export", "performances")}
        if missing := {path.stem for path in folder.glob("*.mid")} - set(ids):
            sys.exit(f"not imported: {sorted(missing)[:5]}")
        return ids

    def add_songs(self, folder):
        for score in sorted(folder.iterdir()):
            self.run("song", "add", score, "--title", score.stem)

    def notes(self, performance):
        return self.rows("export", "notes", "--performance", performance)


def table(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def first_onset(notes):
    return min((float(note["onset_s"]) for note in notes), default=0.0)


def paired(labels, notes, shift=None):
    """Each label with the note of the same key and onset (within 6 ms), or with {}."""
    if shift is None:
        shift = first_onset(labels) - first_onset(notes)
    by_key = defaultdict(list)
    for note in sorted(notes, key=lambda note: float(note["onset_s"])):
        by_key[int(note["key"])].append(note)
    for label in labels:
        same, time = by_key[int(label["key"])], float(label["onset_s"]) - shift
        i = bisect.bisect_left(same, time - 0.006, key=lambda note: float(note["onset_s"]))
        yield label, same[i] if i < len(same) and float(same[i]["onset_s"]) <= time + 0.006 else {}


def f_measure(truth, found, window=0.07):
    truth, found, hits, i = sorted(truth), sorted(found), 0, 0
    for time in truth:
        while i < len(found) and found[i] < time - window:
            i += 1
        if i < len(found) and found[i] <= time + window:
            hits, i = hits + 1, i + 1
    return 2 * hits / (len(truth) + len(found))


def note_values_right(pairs):
    """Share of steps between successive score onsets that have their written length.

    One factor may scale the whole piece: writing it in quavers for crotchets is no error.
    """
    places = defaultdict(list)
    for label, note in pairs:
        if label["score_quarter"]:
            places[float(label["score_quarter"])] += [float(note["start_quarter"])] if note else []
    line = [(written, statistics.median_low(found) if found else None) for written, found in sorted(places.items())]
    steps = [(b - a, y - x) for (a, x), (b, y) in zip(line, line[1:]) if None not in (x, y)]
    factors = (1, 2, 1 / 2, 3, 1 / 3, 3 / 2, 2 / 3, 4, 1 / 4, 4 / 3, 3 / 4)
    return max(sum(abs(found * f - written) < 0.01 for written, found in steps) for f in factors) / (len(line) - 1)


class Tally:
    """Figures as part over whole, summed across files."""

    def __init__(self, each):
        self.each, self.parts, self.wholes = each, Counter(), Counter()

    def add(self, figure, file, part, whole=1):
        self.parts[figure] += part
        self.wholes[figure] += whole
        if self.each and whole:
            print(f"  {file}: {figure} {part / whole:.3f}")

    def count(self, figure, file, verdicts):
        verdicts = list(verdicts)
        self.add(figure, file, sum(verdicts), len(verdicts))

    def figures(self):
        return {figure: self.parts[figure] / (whole or 1) for figure, whole in self.wholes.items()}


def counts(binary, corpus, tally):
    tracker, expected = Tracker(binary), Counter()
    for name in tracker.load(corpus / "recordings"):
        expected.update(int(row["key"]) for row in table(corpus / "labels/recordings" / f"{name}.csv"))
    found = {int(row["key"]): int(row["presses"]) for row in tracker.rows("report", "wear", "--format", "csv")}
    tally.count("keys_exact", "all", (found.get(key) == expected[key] for key in range(21, 109)))


def labelled_notes(tracker, corpus, folder):
    for name, performance in tracker.load(corpus / folder).items():
        yield name, list(paired(table(corpus / "labels" / folder / f"{name}.csv"), tracker.notes(performance)))


def hands(binary, corpus, tally):
    for name, pairs in labelled_notes(Tracker(binary), corpus, "hands"):
        tally.count("hands", name, (note.get("hand") == label["hand"] for label, note in pairs))


def fingers(binary, corpus, tally):
    for folder in ("fingers", "editions", "scales"):
        if (corpus / folder).is_dir():
            for name, pairs in labelled_notes(Tracker(binary), corpus, folder):
                same = lambda label, note: all(note.get(column) == label[column] for column in ("hand", "finger"))
                tally.count(folder, name, (same(label, note) for label, note in pairs if label["finger"]))


def rhythm(binary, corpus, tally):
    tracker = Tracker(binary)
    for name, performance in tracker.load(corpus / "recordings").items():
        labels, marks = (table(corpus / "labels" / folder / f"{name}.csv") for folder in ("recordings", "beats"))
        shift = first_onset(labels) - first_onset(tracker.notes(performance))
        quantised = tracker.rows("quantise", performance, "--format", "csv")
        beats = tracker.rows("export", "beats", "--performance", performance)
        times = lambda rows, shift=0.0: [float(row["time_s"]) + shift for row in rows]
        tally.add("beats", name, f_measure(times(marks), times(beats, shift)))
        downbeats = times([m for m in marks if m["downbeat"] == "1"]), times([b for b in beats if b["beat"] == "1"], shift)
        tally.add("downbeats", name, f_measure(*downbeats))
        tally.add("note_values", name, note_values_right(paired(labels, quantised, shift)))


def follow(binary, corpus, tally):
    tracker = Tracker(binary)
    tracker.add_songs(corpus / "scores")
    for name, pairs in labelled_notes(tracker, corpus, "takes"):
        known = [(label, note) for label, note in pairs if label["song"] != "-"]
        placed = lambda label, note: note.get("song") == label["song"] and note.get("bar") in label["bar"].split("|")
        tally.count("songs", name, (note.get("song") == label["song"] for label, note in known))
        tally.count("bars", name, (placed(label, note) for label, note in known if label["bar"]))
        tally.count("unknown_left_unnamed", name, (note.get("song") == "" for label, note in pairs if label["song"] == "-"))
        slips = [(label["in_score"] == "0", note.get("in_score") == "0") for label, note in known if label["in_score"]]
        tally.add("slips_f", name, 2 * sum(true and found for true, found in slips), sum(map(sum, slips)))


def bar_lines_right(labels, found):
    """F-measure of the bar lines that fall on a labelled chord. Two written bars to one is no error."""
    chords = {label["score_quarter"]: label for label in reversed(labels) if label["score_quarter"]}.values()
    marked = {c["score_quarter"] for c in chords if any(abs(float(c["onset_s"]) - time) <= 0.1 for time in found)}
    readings = [{c["score_quarter"] for c in chords if c["bar_line"] and int(c["bar_line"]) % 2 in kept} for kept in ((0, 1), (0,), (1,))]
    return max(2 * len(marked & true) / (len(marked) + len(true)) for true in readings)


def learners(binary, corpus, tally):
    tracker = Tracker(binary)
    for name, performance in tracker.load(corpus / "learners").items():
        labels = table(corpus / "labels/learners" / f"{name}.csv")
        shift = first_onset(labels) - first_onset(tracker.notes(performance))
        values = note_values_right(paired(labels, tracker.rows("quantise", performance, "--format", "csv"), shift))
        beats = tracker.rows("export", "beats", "--performance", performance)
        lines = bar_lines_right(labels, [float(b["time_s"]) + shift for b in beats if b["beat"] == "1"])
        tally.add("learner_values", name, values)
        tally.add("learner_bar_lines", name, lines)
        tally.add("learner_pages", name, min(values, lines) >= 0.95)
    tracker = Tracker(binary)
    tracker.add_songs(corpus / "learner-scores")
    for name, pairs in labelled_notes(tracker, corpus, "learners"):
        placed = lambda label, note: (note.get("song"), note.get("bar")) == (label["song"], label["bar"])
        tally.count("learner_bars", name, (placed(label, note) for label, note in pairs if label["bar"]))


def pop(binary, corpus, tally):
    tracker = Tracker(binary)
    for index, (name, performance) in enumerate(sorted(tracker.load(corpus / "pop").items())):
        marks = table(corpus / "labels/pop" / f"{name}.csv")
        tracker.run("quantise", performance)
        beats = tracker.rows("export", "beats", "--performance", performance)
        times = lambda rows: [float(row["time_s"]) for row in rows]
        downbeats = times(m for m in marks if m["downbeat"] == "1"), times(b for b in beats if b["beat"] == "1")
        # The shipped model was fitted on the songs at odd indices.
        songs = "fitted" if index % 2 else "held_out"
        tally.add(f"pop_beats_{songs}", name, f_measure(times(marks), times(beats)))
        tally.add(f"pop_downbeats_{songs}", name, f_measure(*downbeats))


def rehearsals(binary, corpus, tally):
    tracker = Tracker(binary)
    tracker.add_songs(corpus / "rehearsal-scores")
    tracker.run("import", corpus / "rehearsals")
    for row in tracker.rows("export", "performances"):
        name = Path(row["source"]).stem
        tally.count("rehearsal_songs", name, (note["song"] == name.lstrip("0123456789_-") for note in tracker.notes(row["id"])))


TASKS = {task.__name__: task for task in (counts, hands, fingers, rhythm, follow, learners, pop, rehearsals)}


def main(tasks=TASKS, description=__doc__):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("tasks", nargs="*", default=list(tasks), metavar="TASK")
    parser.add_argument("--bin", type=Path, default=Path("target/release/pianolog"))
    parser.add_argument("--each", action="store_true", help="print each file's figures too")
    options = parser.parse_intermixed_args()
    if unknown := set(options.tasks) - set(tasks):
        parser.error(f"there is no task {unknown.pop()!r}")
    for task in options.tasks:
        tally = Tally(options.each)
        tasks[task](options.bin.resolve(), options.corpus.resolve(), tally)
        for figure, value in tally.figures().items():
            print(f"{figure} {value:.4f}", flush=True)


if __name__ == "__main__":
    main()
