#!/usr/bin/env python3
"""Measure pianolog's speed, memory and size, as ratios from one run on one machine.

usage: bench.py CORPUS [--bin PATH] [--old-bin PATH] [--work DIR] [PART...]

  import     a folder of recordings into a new log, against mido merely reading them
  follow     the same with the scores in the repertoire, and with ten times as many
  merge      twelve rooms' logs into one, against importing their recordings
  locks      how long a writer waits during an import, a dry run, a long diary, a merge and a reanalysis
  edits      moving and removing 1,000 takes of one file, against 100
  discover   finding the pieces in a year's log that has no songs, against importing it
  years      reports on a generated one-year and ten-year log (about 5 GB, kept in --work)
  stand      a note's time to the screen with ten times the scores, and pages on those two logs (needs `npm ci`
             and `pianolog setup engraver`)

CORPUS has the folders recordings/ and scores/ of docs/methods/corpus.md. Needs mido, and Linux for the memory figures.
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
import urllib.request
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
    def __init__(self, binary, old_binary, corpus, work):
        self.old_binary = old_binary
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
        report("import, times faster than mido reads", reading / importing, at_least=13,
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

    def room_logs(self):
        """A folder of twelve logs that share out the recordings, each with a service in their midst."""
        folder, files = self.work / "rooms", sorted(self.recordings.iterdir())
        shutil.rmtree(folder, ignore_errors=True)
        rooms = [Log(self.old_binary, folder / f"Room {number}.db") for number in range(1, 13)]
        for number, room in enumerate(rooms):
            own = files[number::len(rooms)]
            room.run("import", *own[:4], "--at", "2025-01-06T09:00:00Z")
            room.run("piano", "service", "--work", "regulated", "--keys", "C3-C5", "--at", "2025-01-07")
            room.run("import", *own[4:], "--at", "2025-01-08T09:00:00Z")
        return folder, rooms

    def part_merge(self):
        (folder, rooms), log = self.room_logs(), self.log("fleet")
        merge = ["merge", folder, "--as", "piano"]
        importing = lambda: log.reset().time("import", self.recordings, "--at", "2025-01-06T09:00:00Z")
        rounds = [(importing(), log.reset().time(*merge), log.time(*merge)) for _ in range(7)]
        imported, merged, again = map(statistics.median, zip(*rounds))
        wear = lambda rows: [(row["presses"], row["since_service"]) for row in rows]
        differs = lambda room: wear(room.rows("export", "wear")) != wear(log.rows("export", "wear", "--piano", room.path.stem))
        report("rooms whose wear differs after merging", sum(map(differs, rooms)), at_most=0)
        report("merge, against importing the same recordings", merged / imported, at_most=2,
               detail=f"{merged:.3f} s against {imported:.3f} s")
        report("merging again, against the first time", again / merged, at_most=0.2, detail=f"{again:.3f} s")

        def after_a_change():
            for room in rooms:
                room.run("log", "--minutes", 1, "--at", "2025-01-09")
            return log.time(*merge)

        changed = median(after_a_change, 5)
        report("the same with a new entry in each log", changed / merged, at_most=0.5, detail=f"{changed:.3f} s")
        report("peak MB of a merge", log.reset().peak_megabytes(*merge), at_most=200)

    def part_locks(self):
        diary, first = self.work / "diary.csv", datetime.datetime(1990, 1, 1, 9)
        starts = (first + datetime.timedelta(hours=3 * row) for row in range(100_000))
        diary.write_text("date,minutes\n" + "".join(f"{start:%Y-%m-%d %H:%M},20\n" for start in starts))
        days = self.diary_of(range(60))
        full = self.log("full").reset()
        full.run("import", days, "--again")
        full.run("song", "add", self.scores)
        for what, start, args in [
            ("an import", None, ["import", days, "--again"]),
            ("a dry run", None, ["import", days, "--again", "--dry-run"]),
            ("a diary of 100,000 rows", None, ["import", diary]),
            ("a merge", None, ["merge", full.path, "--player", "Pupil"]),
            ("a reanalysis", full, ["reanalyse"]),
        ]:
            log, waits = self.log("locks").reset(start), []
            log.run("log", "--minutes", 1)
            with subprocess.Popen(log.command(args), stdout=subprocess.DEVNULL) as working:
                while working.poll() is None:
                    waits.append(log.time("log", "--minutes", 1, "--at", "1980-01-01"))
                    time.sleep(0.1)
            if working.returncode:
                sys.exit(f"{what} failed")
            report(f"longest wait of a writer during {what}, s", max(waits), at_most=1, detail=f"{len(waits)} tries")

    def part_edits(self):
        def cost(takes):
            """The seconds that it takes to move a text file's takes to another player, and to remove them."""
            log, text = self.log("edits").reset(), self.work / "takes.txt"
            text.write_text("".join(f"{100 + take} 1 6 C4\n100 1 7 D4\n0\n" for take in range(takes)) + "-1\n")
            log.run("player", "add", "Pupil")
            log.run("import", text, "--at", "2025-01-06T09:00:00Z")
            ids = [row["id"] for row in log.rows("export", "performances")]
            assert len(ids) == takes
            return log.time("session", "edit", "last", "--player", "Pupil"), log.time("performance", "rm", *ids, "--yes")

        few, many = (map(statistics.median, zip(*(cost(takes) for _ in range(5)))) for takes in (100, 1000))
        for what, small, large in zip(["session edit --player", "performance rm"], few, many):
            report(f"{what}, 1,000 takes against 100", large / small, at_most=15, detail=f"{large:.2f} s")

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

    def part_discover(self):
        def cost(log, *args):
            """The seconds of CPU, the peak MB and the output of a command."""
            with subprocess.Popen(log.command(args), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                  stderr=subprocess.DEVNULL, text=True) as child:
                output = child.stdout.read()
                _, status, usage = os.wait4(child.pid, 0)
            if status:
                sys.exit(f"pianolog {args} failed")
            return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000, output

        # In the second year no recording comes twice in one key, so that all of its music has to be kept.
        shifts = range(-20, 21)
        in_other_keys = [[self.recordings, "--transpose", shift, "--at", f"{9 * (shift + 21)} days ago"] for shift in shifts]
        for year, imports in [("the same pieces", [[self.diary_of(range(365))]]), ("ever new music", in_other_keys)]:
            log = self.log("discover").reset()
            importing = sum(cost(log, "import", *args, "--again")[0] for args in imports)
            taken, megabytes, listed = cost(log, "song", "discover")
            report(f"discover in a year of {year}, CPU against its import", taken / importing, at_most=1,
                   detail=f"{listed.count('Hear it')} pieces, {taken:.1f} s against {importing:.1f} s")
            report("peak MB of that", megabytes, at_most=500)

    def generate(self):
        """The ten-year log is the one-year log with nine earlier years, all through `import`."""
        one, ten, peak = self.log("one-year"), self.log("ten-years"), self.work / "import-peak.txt"
        if not peak.exists():
            one.reset(self.repertoire(1))
            one.run("piano", "edit", 1, "--service-interval", 500_000)
            one.run("piano", "service", "--kind", "regulation", "--work", "regulated", "--at", "200 days ago")
            one.run("import", self.diary_of(range(365)), "--again")
            one.run("goal", "add", "--song", 1, "--tempo", 200)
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
        reports = [["wear"], ["pedals"], ["travel"], ["practice"], ["songs"], ["bars", "--song", 1], ["scales"],
                   ["html", "-o", page]]
        of_today = [["next"], ["studio"], ["fleet"], ["service"], ["html", "--for", "technician", "-o", page]]
        name = lambda args: " ".join(str(arg) for arg in args if arg not in (page, "-o")) or "bare pianolog"
        recent = [["report", *args, "--since", "29 days ago"] for args in reports]
        for args in [[], *(["report", *args] for args in [["wear"], ["travel"], ["scales"], *of_today]), *recent]:
            young, old = in_turns(lambda log: log.time(*args))
            report(f"{name(args)}, ten years against one", old / young, at_most=2, detail=f"{old * 1000:.0f} ms")

        with sqlite3.connect(ten.path) as db:
            scan = seconds(lambda: db.execute("SELECT key, count(*) FROM notes GROUP BY key").fetchall())
        db.close()
        print(f"counting the ten-year notes by key in SQL takes {scan:.1f} s")
        by = [[kind, "--by", period] for kind in ("wear", "travel", "practice") for period in ("session", "month")]
        for args in [[], *(["report", *args] for args in reports + of_today + by)]:
            taken = median(lambda: ten.time(*args), 5)
            report(f"{name(args)}, times faster than that", scan / taken, at_least=100, detail=f"{taken * 1000:.0f} ms")

        # This one has 88 rows for each session, so its time is that of writing them.
        long_csv = ["report", "wear", "--by", "session", "--format", "csv"]
        rows, taken = len(ten.rows(*long_csv)), median(lambda: ten.time(*long_csv), 5)
        report(f"{name(long_csv)}, thousand rows a second", rows / taken / 1000, at_least=300, detail=f"{rows:,} rows")

        def add_a_take(log):
            taken = log.time("import", min(self.recordings.iterdir()), "--again", "--at", "today 23:00")
            newest = log.rows("query", "SELECT max(id) AS id FROM performances", "--format", "csv")[0]["id"]
            log.run("performance", "rm", newest, "--yes")
            return taken

        young, old = in_turns(add_a_take)
        report("one more take, ten years against one", old / young, at_most=1.25, detail=f"{old * 1000:.0f} ms")

    def part_stand(self) -> None:
        log = self.repertoire(10)
        songs = len(log.rows("song", "list", "--format", "csv"))
        log.run("import", *sorted(self.recordings.iterdir())[::20], "--at", "2025-01-06T09:00:00Z")
        takes = [row["id"] for row in log.rows("export", "performances")]
        script = Path(__file__).with_name("latency.js")
        delays = sorted(map(float, subprocess.check_output(["node", script, log.binary, log.path, *takes]).split()))
        report(f"ms from a press to the screen, 95th percentile, {songs} songs", delays[len(delays) * 95 // 100],
               at_most=100, detail=f"{len(delays):,} presses, median {statistics.median(delays):.0f} ms")

        serve = ["serve", "--device", "-", "--listen", "127.0.0.1:0"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        servers = [subprocess.Popen(log.command(serve), text=True, **pipes) for log in self.generate()[:2]]
        addresses = [server.stdout.readline().strip() for server in servers]
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def fetch(address: str, page: str) -> float:
            path, _, query = page.partition("?")
            return seconds(lambda: direct.open(address.replace("/?", f"{path}?{query}&")).read())

        month = datetime.date.today() - datetime.timedelta(29)
        for page in ["/", "/live", "/practise", "/practise?song=1", "/songs", "/songs/1", "/part/score?song=1",
                     "/takes", "/takes/1", "/discover", "/piano", f"/piano?since={month}", "/add"]:
            young, old = map(statistics.median, zip(*([fetch(it, page) for it in addresses] for _ in range(11))))
            report(f"page {page}, ten years against one", old / young, at_most=2, detail=f"{old * 1000:.0f} ms")
        for server in servers:
            server.terminate()
            server.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("parts", nargs="*", default=["import", "follow", "merge", "locks", "edits", "discover", "years", "stand"], metavar="PART")
    parser.add_argument("--bin", type=Path, default=Path("target/release/pianolog"))
    parser.add_argument("--old-bin", type=Path, help="an earlier release, to make the logs that are merged")
    parser.add_argument("--work", type=Path, help="keeps the generated logs for the next run")
    options = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = (options.work or Path(temporary)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        bench = Bench(options.bin.resolve(), (options.old_bin or options.bin).resolve(), options.corpus.resolve(), work)
        for part in options.parts:
            getattr(bench, f"part_{part}", lambda: parser.error(f"there is no part {part!r}"))()
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main()
