import json
import os
import signal
import subprocess
import sys
import time
import tomllib
from html import unescape

import pytest

from support.commands import MAIN, run, undercroft
from support.specs import HOPELESS, ROOT, dungeon

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")

SMALL = dungeon("a-b b-c b-d", None, {"a": {"role": "start"}})


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.json").write_text(json.dumps(SMALL))
    (tmp_path / "bad.json").write_text(json.dumps(HOPELESS | {"layout": {"budget": 200}}))
    (tmp_path / "endless.json").write_text(json.dumps(HOPELESS | {"layout": {"budget": 10**9}}))


def batch(words, **options):
    return undercroft("batch", *words.split(), **options)


def started(words):
    command = [sys.executable, "-c", MAIN, "batch", *words.split()]

    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    session = {"start_new_session": True, "preexec_fn": as_in_a_terminal} if os.name == "posix" else {}
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **session)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def levels(folder):
    return {it.name: it.read_bytes() for it in folder.glob("*.glb")}


def reported(folder):
    return json.loads((folder / "report.json").read_text())["levels"]


def workers_of(process):
    return run("pgrep", "-P", process.pid).stdout.split()


@pytest.mark.parametrize(
    "spec", ["a.json", pytest.param("dressed.json", marks=pytest.mark.soak), "dressed.blend"]
)
def test_the_files_are_those_of_build_for_any_number_of_jobs(tmp_path, spec):
    themes = tomllib.loads((ROOT / "examples" / "dressed.toml").read_text("utf-8"))["themes"]
    (tmp_path / "dressed.json").write_text(json.dumps(SMALL | {"themes": dict([next(iter(themes.items()))])}))
    if spec.endswith("blend"):
        undercroft("build", "dressed.json", "-o", spec, check=True)
    for jobs in (1, 2):
        batch(f"{spec} --seeds 1-2,5 -o {jobs} --jobs {jobs} --engine godot", check=True)
    undercroft("build", spec, "--seed", 5, "-o", "alone.glb", "--engine", "godot", check=True)
    made = levels(tmp_path / "1")
    assert made == levels(tmp_path / "2")
    assert len(set(made.values())) == 3
    assert made[f"{spec.partition('.')[0]}_5.glb"] == (tmp_path / "alone.glb").read_bytes()


def test_running_again_makes_only_what_is_missing_damaged_or_out_of_date(tmp_path):
    def counts(more=""):
        return batch(f"a.json --seeds 1-4 -o out {more}", check=True).stderr.splitlines()[-2]

    assert counts() == "4 made, 0 up to date, 0 failed"
    whole = levels(tmp_path / "out")
    (tmp_path / "out" / "a_2.glb").unlink()
    (tmp_path / "out" / "a_3.glb").write_text("damaged")
    (tmp_path / "a.json").write_text(json.dumps(SMALL, indent=2))
    assert counts() == "2 made, 2 up to date, 0 failed"
    assert levels(tmp_path / "out") == whole
    assert counts("--set build.wall_height=5").startswith("4 made")
    assert counts("--set build.wall_height=5 --engine unity").startswith("4 made")


def test_another_format_or_a_failure_takes_no_file_away(tmp_path):
    for words in ("", "--format svg"):
        batch(f"a.json --seeds 1 -o out {words}", check=True)
    assert sorted(reported(tmp_path / "out")[0]["files"]) == ["a_1.glb", "a_1.svg"]
    assert "1 up to date" in batch("a.json --seeds 1 -o out").stderr
    assert batch("a.json --seeds 1 -o out --set layout.budget=1").returncode == 1
    assert list(levels(tmp_path / "out")) == ["a_1.glb"]


def test_a_changed_kit_puts_its_levels_out_of_date(tmp_path):
    (tmp_path / "kit").mkdir()
    undercroft("build", "a.json", "-o", "kit/tile.glb", check=True)
    (tmp_path / "g.json").write_text(
        json.dumps({"grid": {"size": [1, 1]}, "kit": {"path": "kit"}, "build": {"cell_size": 30}})
    )
    said = [batch("g.json --seeds 1 -o out --format json").stderr for _ in range(2)]
    undercroft("build", "a.json", "-o", "kit/tile.glb", "--seed", 1, check=True)
    said.append(batch("g.json --seeds 1 -o out --format json").stderr)
    assert ["1 made" in it for it in said] == [True, False, True]


def test_a_failing_seed_is_recorded_and_the_rest_go_on(tmp_path):
    for _ in range(2):
        assert batch("bad.json a.json --seeds 1-2 -o out --jobs 2").returncode == 1
        rows = reported(tmp_path / "out")
        assert ["loop through" in it.get("failure", "") for it in rows] == [False, False, True, True]
        assert sorted(levels(tmp_path / "out")) == ["a_1.glb", "a_2.glb"]


@posix_only
def test_a_crashed_worker_is_recorded_and_replaced(tmp_path):
    with started("endless.json a.json --seeds 1 -o out") as process:
        os.kill(int(wait_until(lambda: workers_of(process))[0]), signal.SIGKILL)
        assert process.wait(60) == 1
    made, lost = reported(tmp_path / "out")
    assert made["files"] == ["a_1.glb"]
    assert "crashed" in lost["failure"]


@posix_only
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_batch_leaves_whole_files_and_goes_on_from_there(tmp_path, stop):
    with started("a.json --seeds 1-60 -o out --jobs 2") as process:
        wait_until(lambda: len(levels(tmp_path / "out")) > 2)
        os.killpg(process.pid, signal.Signals[stop])
        assert process.wait(60) in (130, -signal.SIGKILL)
        assert "Traceback" not in process.stderr.read()
    before = levels(tmp_path / "out")
    assert " 0 up to date" not in batch("a.json --seeds 1-60 -o out --jobs 2", check=True).stderr
    after = levels(tmp_path / "out")
    assert len(before) < len(after) == 60
    assert before.items() <= after.items()
    assert not list(tmp_path.rglob("*.drafts"))


@posix_only
@pytest.mark.parametrize("renames", range(1, 4))
def test_a_batch_that_is_killed_after_any_move_of_a_file_leaves_nothing_behind(tmp_path, renames):
    dying = (
        "import itertools, os; moves, move = itertools.count(1), os.replace; "
        f"os.replace = lambda *paths: (move(*paths), next(moves) == {renames} and os._exit(9)); "
    )
    assert batch("a.json --seeds 1 -o out", before=dying).returncode == 9
    batch("a.json --seeds 1 -o out", check=True)
    assert sorted(it.name for it in (tmp_path / "out/.undercroft").iterdir()) == ["a_1.json", "a_1.svg"]


@posix_only
@pytest.mark.parametrize("seconds_at_work", [0, 2])
def test_a_worker_does_not_outlive_a_killed_batch(seconds_at_work):
    with started("endless.json --seeds 1 -o out") as process:
        (worker,) = wait_until(lambda: workers_of(process))
        time.sleep(seconds_at_work)
        process.kill()
    wait_until(lambda: run("ps", "-o", "stat=", "-p", worker).stdout[:1] in ("", "Z"))


@posix_only
def test_with_no_room_there_is_no_partial_file_and_a_later_run_makes_up_for_it(tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)); "
    done = batch("a.json --seeds 1-2 -o out", before=limit)
    assert (done.returncode, done.stderr.count("File too large"), levels(tmp_path / "out")) == (1, 2, {})
    assert "2 made" in batch("a.json --seeds 1-2 -o out", check=True).stderr


def test_runs_at_once_share_a_folder_and_its_report(tmp_path):
    with started("a.json --seeds 1-8 -o out") as one, started("a.json --seeds 9-16 -o out") as other:
        assert (one.wait(60), other.wait(60)) == (0, 0)
    assert [it["seed"] for it in reported(tmp_path / "out")] == list(range(1, 17))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("a.json --seeds 5-1", "must run upward"),
        ("a.json --seeds 1-9999999", "at most"),
        ("a.json --seeds one", "neither a seed"),
        ("a.json --seeds 1 --set layout.budgte=5", 'Did you mean "budget"'),
        ("a.json --seeds 1 --set budget", "KEY=VALUE"),
        ("a.json A.toml --seeds 1", "would replace each other"),
    ],
)
def test_bad_input_starts_nothing(tmp_path, words, cause):
    done = batch(f"{words} -o out")
    assert (done.returncode, cause in done.stderr, (tmp_path / "out").exists()) == (2, True, False)


def test_the_measures_are_in_meters(tmp_path):
    rooms = {name: {"pin": {"template": "t", "offset": [3 * x, 0]}} for x, name in enumerate("abc")}
    rooms["b"]["role"], rooms["c"]["role"] = "start", "goal"
    (tmp_path / "row.json").write_text(json.dumps(dungeon("a-b b-c", {"t": {"size": [3, 3]}}, rooms)))
    batch("row.json --seeds 1 -o out", check=True)
    (row,) = reported(tmp_path / "out")
    assert (row["area"], row["main_path_length"], row["dead_ends"]) == (108, 6, 1)


def test_stats_tell_the_rate_the_templates_and_the_rooms_that_fail():
    good, bad = (
        undercroft("stats", it, "--seeds", "1-5", check=True).stdout for it in ("a.json", "bad.json")
    )
    assert all(words in good for words in ("5 of 5 (100%)", "Median time", "square", "oblong"))
    assert all(words in bad for words in ("0 of 5", "1, 2, 3, 4, 5", "Rooms that fail most", "  r"))


@posix_only
def test_the_report_in_a_real_browser(program, tmp_path):
    name, room = "<img src=x onerror=alert(1)>&amp;#", "</text><script>alert(1)</script>"
    (tmp_path / f"{name}.json").write_text(json.dumps(dungeon([["a", room], [room, "b"], ["b", "c"]])))
    undercroft("batch", f"{name}.json", "bad.json", "--seeds", "1-6", "-o", "out")
    probe = """<script>addEventListener("load", async () => {
      const all = (selector) => [...document.querySelectorAll(selector)], seen = {};
      for (const button of all("button").slice(1)) seen[button.dataset.key] = [0, 1].map(() => {
        button.click();
        return all("article").map((card) => +card.dataset[button.dataset.key]);
      });
      await Promise.all(all("img").map((image) => (image.loading = "eager", image.decode())));
      seen.drawn = all("img").filter((image) => image.naturalWidth).length;
      seen.title = all("h1")[0].textContent;
      seen.failures = all("td").map((cell) => cell.textContent);
      seen.link = decodeURIComponent(all("a")[0].pathname);
      document.body.textContent = "SEEN" + JSON.stringify(seen) + "SEEN";
    })</script>"""
    page = tmp_path / "out" / "report.html"
    page.write_text(page.read_text("utf-8") + probe, "utf-8")
    flags = "--headless --disable-gpu --disable-background-networking --disable-component-update --dump-dom"
    flags += " --no-first-run --virtual-time-budget=5000" + " --no-sandbox" * (os.geteuid() == 0)
    shown = run(program("chromium"), *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", page.as_uri())
    seen = json.loads(unescape(shown.stdout.split("SEEN")[1]))
    for key in ("area", "main_path_length", "dead_ends", "seconds"):
        figures = sorted(it[key] for it in reported(page.parent) if "files" in it)
        assert seen[key] == [figures, figures[::-1]]
    assert (seen["drawn"], seen["title"], len(seen["failures"])) == (6, f"{name}, bad", 6)
    assert seen["link"].startswith(f"{page.parent}/{name}_")


def test_unwalkable_levels_are_marked_and_fail_a_strict_batch_every_time(tmp_path):
    (tmp_path / "low.json").write_text(json.dumps(SMALL | {"build": {"door_height": 1.5}}))
    words = "a.json low.json --seeds 1 -o out"
    assert batch(f"{words} --format json").returncode == 0
    for made in (2, 0):
        done = batch(f"{words} --format json --strict")
        assert done.returncode == 1
        assert f"{made} made, {2 - made} up to date, 0 failed, 1 unwalkable" in done.stderr
    assert batch(words).returncode == 0
    levels = json.loads((tmp_path / "out" / "report.json").read_text())["levels"]
    assert [it["walkable"] for it in levels] == [True, False]
    assert (tmp_path / "out" / "report.html").read_text().count('class="unwalkable"') == 1
