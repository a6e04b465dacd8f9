#!/usr/bin/env python3
"""Measure pianolog's speed, memory and size, as ratios from one run on one machine.

usage: bench.py CORPUS [--bin PATH] [--work DIR] [PART...]

  import     a folder of recordings into a new log, against mido merely reading them
  follow     the same with the scores in the repertoire, and with ten times as many
  years      reports on a generated one-year and ten-year log (about 5 GB, kept in --work)

CORPUS has the folders recordings/ (MIDI) and scores/. Needs mido, and Linux for the memory figures.
Exits with 1 if a target is missed.
"""
import argparse
import csv
import datetime
import io
import itertools
import os
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import mido

NOTES_A_DAY = 26_000
missed = []


def report(what, value, at_least=None, at_most=None, detail=""):
    met = value >= at_least if at_least is not None else value <= at_most
    target = f">= {at_least}" if at_least is not None else f"<= {at_most}"
    print(f"{what:<66}{value:>9.2f}  {target:<9}{'met' if met else 'MISSED':<7}{detail}", flush=True)
    if not met:
        missed.append(what)


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def median(action, runs):
    return statistics.median(action() for _ in range(runs))


class Log:
    def __init__(self, binary, path):
        self.binary, self.path = binary, path

    def command(self, args):
        return [self.binary, "--db", self.path, *map(str, args)]

    def run(self, *args):
        done = subprocess.run(self.command(args), capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"pianolog {args}: {done.stderr}")
        return done.stdout

    def rows(self, *args):
        return list(csv.DictReader(io.StringIO(self.run(*args))))

    def time(self, *args):
        return seconds(lambda: self.run(*args))

    def peak_megabytes(self, *args):
        child = subprocess.Popen(self.command(args), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"pianolog {args} failed")
        return usage.ru_maxrss / 1000

    def presses(self):
        return sum(int(row["presses"]) for row in self.rows("export", "wear"))

    def reset(self, to=None):
        self.path.unlink(missing_ok=True)
        if to:
            shutil.copy(to.path, self.path)
            os.sync()
        return self


class Bench:
    def __init__(self, binary, corpus, work):
        self.recordings, self.scores, self.work = corpus / "recordings", corpus / "scores", work
        self.log = lambda name: Log(binary, work / f"{name}.db")

    def mido_reads(self):
        for path in self.recordings.iterdir():
            mido.MidiFile(path)

    def race(self, *starts):
        """The median times of mido and of an import into each of these logs (None is a new one).

        They take turns, so that a machine whose speed wanders slows them alike.
        """
        log = self.log("import")
        imports = lambda start: log.reset(start).time("import", self.recordings, "--at", "2025-01-06T09:00:00Z")
        rounds = [[seconds(self.mido_reads), *(median(lambda: imports(start), 3) for start in starts)] for _ in range(5)]
        return map(statistics.median, zip(*rounds))

    def part_import(self):
        (reading, importing), log = self.race(None), self.log("import")
        again = median(lambda: log.time("import", self.recordings), 7)
        notes = log.presses()
        report("import, times faster than mido reads", reading / importing, at_least=10,
               detail=f"{notes:,} notes, {importing:.3f} s against {reading:.2f} s")
        report("unchanged folder, times faster than import", importing / again, at_least=5, detail=f"{again:.3f} s")
        report("bytes a note, kept files included", log.path.stat().st_size / notes, at_most=60)

    def repertoire(self, copies):
        """Each further copy of the scores is in another key, which makes it other music to the index."""
        log = self.log(f"repertoire-{copies}").reset()
        for semitones in [0, 1, -1, 2, -2, 3, -3, 4, -4, 5][:copies]:
            log.run("song", "add", self.scores, "--transpose", semitones)
        return log

    def part_follow(self):
        few, many = self.repertoire(1), self.repertoire(10)
        reading, with_few, with_many = self.race(few, many)
        songs = [len(log.rows("song", "list", "--format", "csv")) for log in (few, many)]
        report(f"import with {songs[0]} scores, times faster than mido reads", reading / with_few, at_least=1,
               detail=f"{with_few:.2f} s against {reading:.2f} s")
        report(f"import with {songs[1]} scores, against {songs[0]}", with_many / with_few, at_most=2, detail=f"{with_many:.2f} s")

    def diary_of(self, days_ago):
        """A folder with an hour of recordings for each of these days, as links with dated names."""
        index = self.log("index").reset()
        index.run("import", self.recordings, "--at", "2025-01-06T09:00:00Z")
        takes = itertools.cycle(index.rows("export", "performances"))
        folder = self.work / "days"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        owed = 0
        for ago in sorted(days_ago, reverse=True):
            clock = datetime.datetime.combine(datetime.date.today() - datetime.timedelta(ago), datetime.time(9))
            owed += NOTES_A_DAY
            while owed > 0:
                take = next(takes)
                (folder / f"{clock:%Y-%m-%d %H.%M.%S}.mid").symlink_to(take["source"])
                clock += datetime.timedelta(seconds=float(take["length_s"]) + 5)
                owed -= int(take["presses"])
        return folder

    def generate(self):
        """The ten-year log is the one-year log with nine earlier years, all through `import`."""
        one, ten, peak = self.log("one-year"), self.log("ten-years"), self.work / "import-peak.txt"
        if not peak.exists():
            one.reset(self.repertoire(1))
            one.run("piano", "edit", 1, "--service-interval", 500_000)
            one.run("piano", "service", "--work", "regulated", "--at", "200 days ago")
            one.run("import", self.diary_of(range(365)), "--again")
            megabytes = ten.reset(one).peak_megabytes("import", self.diary_of(range(365, 3650)), "--again")
            peak.write_text(f"{megabytes} {len(os.listdir(self.work / 'days'))}")
        return one, ten, peak.read_text().split()

    def part_years(self):
        one, ten, (import_peak, files) = self.generate()
        print(f"logs of {one.presses():,} and {ten.presses():,} notes")
        report("peak MB of an import", float(import_peak), at_most=200, detail=f"{int(files):,} files")
        report("peak MB of export notes, ten years", ten.peak_megabytes("export", "notes"), at_most=200)

        in_turns = lambda timed: map(statistics.median, zip(*((timed(one), timed(ten)) for _ in range(21))))
        page = self.work / "report.html"
        reports = [["wear"], ["pedals"], ["travel"], ["practice"], ["songs"], ["bars", "--song", 1], ["html", "-o", page]]
        name = lambda args: " ".join(str(arg) for arg in args if arg not in (page, "-o")) or "bare pianolog"
        recent = [["report", *args, "--since", "29 days ago"] for args in reports]
        for args in [[], ["report", "wear"], ["report", "travel"], *recent]:
            young, old = in_turns(lambda log: log.time(*args))
            report(f"{name(args)}, ten years against one", old / young, at_most=2, detail=f"{old * 1000:.0f} ms")

        with sqlite3.connect(ten.path) as db:
            scan = seconds(lambda: db.execute("SELECT key, count(*) FROM notes GROUP BY key").fetchall())
        db.close()
        print(f"counting the ten-year notes by key in SQL takes {scan:.1f} s")
        by = [[kind, "--by", period] for kind in ("wear", "travel", "practice") for period in ("session", "month")]
        by.append(["wear", "--by", "session", "--format", "csv"])
        for args in [[], *(["report", *args] for args in reports + [["service"]] + by)]:
            taken = median(lambda: ten.time(*args), 5)
            report(f"{name(args)}, times faster than that", scan / taken, at_least=100, detail=f"{taken * 1000:.0f} ms")

        def add_a_take(log):
            taken = log.time("import", min(self.recordings.iterdir()), "--again", "--at", "today 23:00")
            newest = log.rows("query", "SELECT max(id) AS id FROM performances", "--format", "csv")[0]["id"]
            log.run("performance", "rm", newest, "--yes")
            return taken

        young, old = in_turns(add_a_take)
        report("one more take, ten years against one", old / young, at_most=1.25, detail=f"{old * 1000:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("parts", nargs="*", default=["import", "follow", "years"], metavar="PART")
    parser.add_argument("--bin", type=Path, default=Path("target/release/pianolog"))
    parser.add_argument("--work", type=Path, help="keeps the generated logs for the next run")
    options = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = (options.work or Path(temporary)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        bench = Bench(options.bin.resolve(), options.corpus.resolve(), work)
        for part in options.parts:
            getattr(bench, f"part_{part}", lambda: parser.error(f"there is no part {part!r}"))()
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main()
