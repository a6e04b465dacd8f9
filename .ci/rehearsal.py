"""Imports a rehearsal as sound and as MIDI, and fails unless the two logs agree.

The rehearsal is the openings of some MIDI files, with a pause after each. It is rendered with
fluidsynth, a voice talks in the pauses, and noise is added to all of it before it is saved as
64 kbit/s AAC, as a phone would.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
from pathlib import Path

import mido

SOUNDFONT = "/usr/share/sounds/sf2/TimGM6mb.sf2"
PLAYING_S, PAUSE_S = 220, 24
# fluidsynth plays lower velocities 30 to 80 dB down and under the noise, as no piano does.
SOFTEST = 25
TALK = [
    ("en-gb", "Good. Now take the left hand alone, slowly, and count aloud: one, two, three, four. "
     "Keep the wrist low, and do not look down. Mind the fingering in the last bar, all right?"),
    ("en-us+f3", "Oh no, I always go wrong there. Shall I try it again from the top of the page? "
     "I had it yesterday, really I did. Hmm, where is my pencil? Ah, here it is."),
    ("de", "Nicht so schnell, bitte. Das Pedal kommt erst nach dem Akkord, und dann ganz leise. "
     "Ja, genau so. Morgen spielen wir das noch einmal, aber ohne Noten."),
    ("fr+f2", "Très bien. La semaine prochaine, nous commencerons le deuxième mouvement ensemble. "
     "Alors, n'oublie pas les gammes, tous les jours, avec le métronome."),
]


def run(*command):
    return subprocess.run([*map(str, command)], check=True, stdout=subprocess.PIPE, text=True).stdout


def write_midi(parts, path):
    """Writes the parts one after another, and returns the times at which the pauses begin."""
    timed, pauses, start = [], [], 1.0
    for part in parts:
        now, first = 0.0, None
        for message in mido.MidiFile(part):
            now += message.time
            if first is None and message.type == "note_on":
                first = now
            if first is not None and now - first > PLAYING_S / len(parts):
                break
            if first is not None and (message.type.startswith("note") or message.is_cc(64)):
                if message.type == "note_on" and message.velocity > 0:
                    message = message.copy(velocity=max(message.velocity, SOFTEST))
                timed.append((start + now - first, message.copy(channel=0)))
        end = timed[-1][0] + 0.2
        timed += [(end, mido.Message("note_off", note=key)) for key in range(21, 109)]
        timed.append((end, mido.Message("control_change", control=64, value=0)))
        pauses.append(end)
        start = end + PAUSE_S
    ticks = [round(time * 1000) for time, _ in timed]
    deltas = (tick - before for before, tick in zip([0] + ticks, ticks))
    track = mido.MidiTrack(message.copy(time=delta) for (_, message), delta in zip(timed, deltas))
    mido.MidiFile(tracks=[track], ticks_per_beat=500).save(path)
    return pauses


def write_sound(midi, pauses, path):
    piano = path.with_name("piano.wav")
    run("fluidsynth", "-niq", "-g", 0.6, "-r", 44100, "-F", piano, SOUNDFONT, midi)
    inputs, voices = ["-i", piano], ""
    for number, pause in enumerate(pauses, 1):
        voice, words = TALK[number % len(TALK)]
        talk = path.with_name(f"talk{number}.wav")
        run("espeak-ng", "-v", voice, "-s", 140, "-w", talk, words)
        inputs += ["-i", talk]
        voices += f"[{number}]aresample=44100,volume=0.4,adelay={round((pause + 3) * 1000)}[v{number}];"
    labels = "".join(f"[v{number}]" for number in range(1, len(pauses) + 1))
    noise = f"anoisesrc=c=pink:a=0.003:r=44100:seed=1:d={pauses[-1] + PAUSE_S}[noise];"
    mix = f"[0]{labels}[noise]amix=inputs={len(pauses) + 2}:normalize=0"
    run("ffmpeg", "-v", "error", "-y", *inputs, "-filter_complex", voices + noise + mix,
        "-ar", 44100, "-ac", 1, "-c:a", "aac", "-b:a", "64k", path)


def imported(pianolog, folder, file, score=None):
    """The presses, playing time and songs of a new log that holds only this file."""
    log = [pianolog, "--db", folder / f"{file.name}.db"]
    if score:
        run(*log, "song", "add", score)
    run(*log, "import", file)
    rows = list(csv.DictReader(run(*log, "export", "performances").splitlines()))
    totals = {name: sum(float(row[name]) for row in rows) for name in ("presses", "playing_s")}
    return totals, {row["song"] for row in rows}


def agree(what, heard, played, tolerances):
    errors = {name: heard[name] / played[name] - 1 for name in tolerances}
    for name, error in errors.items():
        print(f"{what}: {name} {heard[name]:.0f} heard, {played[name]:.0f} played ({error:+.1%})")
    return all(abs(errors[name]) <= tolerance for name, tolerance in tolerances.items())


def main():
    examples = sorted((Path(__file__).parent.parent / "examples/practice").glob("*.mid"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pianolog")
    parser.add_argument("parts", nargs="*", default=examples, help="MIDI files to rehearse")
    parser.add_argument("--clip", nargs=3, type=Path, metavar=("AUDIO", "MIDI", "SCORE"),
                        help="also check a real recording against its MIDI file and its score")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        folder = Path(folder)
        midi, sound = folder / "rehearsal.mid", folder / "rehearsal.m4a"
        write_sound(midi, write_midi(args.parts, midi), sound)
        (heard, _), (played, _) = (imported(args.pianolog, folder, file) for file in (sound, midi))
        passed = agree("rehearsal", heard, played, {"presses": 0.03, "playing_s": 0.05})
        if args.clip:
            *files, score = args.clip
            (heard, songs), (played, _) = (imported(args.pianolog, folder, f, score) for f in files)
            print("clip: recognised as", songs)
            passed &= agree("clip", heard, played, {"presses": 0.03}) and songs != {""}
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
