"""The report as a reader meets it: the page in Chromium, the figures as XML, the plots as text."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect, sync_playwright

from launch import ROOT
from link_results import save_links

SIZES = [2**exponent for exponent in range(3, 18)]
HOSTILE = "</script></svg><img src=x onerror=window.hacked=1>\"'&amp;]]>\x1b[31m"


def save(name, benchmarks=("allgather", "bcast"), slowdown=1, text="plain", layers=("mpi",)):
    """Times are 1 us and 1 ns a byte. `slowdown` holds for allgather from 2 to 16 KiB."""
    points = []
    for benchmark in benchmarks:
        for layer in layers:
            for size in SIZES:
                time = (1 + size / 1000) * (slowdown if benchmark == "allgather" and 2048 <= size <= 16384 else 1)
                figures = {"time_us": time, "time_low_us": time * 0.99, "time_high_us": time * 1.01}
                point = {"benchmark": benchmark, "layer": layer, "ranks": 4, "bytes": size, "status": "ok"}
                points.append(point | figures | {"bandwidth_mb_s": size / time})
    circumstances = {
        "tool": "fabmark 0.1.0",
        "library": text,
        "command": [text],
        "ranks": [{"host": f"{text}{rank}", "cpus": "0"} for rank in range(4)],
        "settings": {text: text},
    }
    header = {"format": "fabmark-result", "version": 1, "complete": True, "notes": [text]}
    Path(name).write_text(json.dumps(header | {"circumstances": circumstances, "points": points}))
    return name


def svg_texts(path):
    return [node.text for node in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    assert program, "scripts/install-packages test installs Chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def open_report(browser, any_fabmark):
    """Afterwards, checks that the page asked for nothing but itself and logged no error."""
    page = browser.new_page(offline=True)
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", complaints.append)
    page.on("console", lambda message: complaints.append(message.text))
    address = Path("report.html").resolve().as_uri()

    def open_it(*arguments):
        any_fabmark("report", *arguments, "-o", "report.html").expect(0)
        page.goto(address)
        return page

    yield open_it
    page.close()
    assert requests == [address]
    assert complaints == []


def point_at(page, element, across, down):
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"])
    return page.locator("#tip")


def test_charts_give_values_on_hover_and_series_toggle(open_report):
    page = open_report(save("old.json"), save("new.json", slowdown=4))
    chart = page.locator("#chart-0 svg").first
    at_4_kib = SIZES.index(4096) / (len(SIZES) - 1)
    tip = point_at(page, chart.locator(".line").first, at_4_kib, 0.5)
    assert tip.locator("b").inner_text() == "4 KiB"
    assert tip.locator(".value").all_inner_texts() == ["20.4 µs", "5.10 µs"]
    expect(tip).to_contain_text("5.05 µs to 5.15 µs")

    key = chart.get_by_role("button", name="new.json")
    key.click()
    expect(page.locator('.curve[data-label="new.json"]:not(.hidden)')).to_have_count(0)
    expect(chart.locator('.curve[data-label="new.json"]')).to_be_hidden()
    expect(point_at(page, chart.locator(".line").first, at_4_kib, 0.5).locator(".value")).to_have_text(["5.10 µs"])
    key.press("Enter")
    expect(chart.locator('.curve[data-label="new.json"]')).to_be_visible()


def test_repeats_are_one_curve_a_side_under_the_verdict_and_the_map(open_report):
    old = [save(f"old-{launch}.json") for launch in range(8)]
    new = [save(f"new-{launch}.json", slowdown=4 + launch / 1000) for launch in range(8)]
    page = open_report(*old, "--vs", *new)
    expect(page.locator("section").first).to_contain_text("slower from 2 KiB to 16 KiB")
    expect(page.locator("#chart-0 svg").first.locator(".curve")).to_have_count(2)
    tip = point_at(page, page.locator(".column").first, 0.5, (SIZES.index(4096) + 0.5) / len(SIZES))
    assert tip.locator("b").inner_text() == "allgather (4 ranks) at 4 KiB: slower"
    assert tip.locator(".value").all_inner_texts() == ["5.10 µs", "20.4 µs", "4.00"]


def test_text_is_dark_on_light_in_print_and_follows_the_screen_otherwise(open_report):
    page = open_report(save("a.json"))

    def brightness(selector, name):
        colour = page.locator(selector).first.evaluate(f"node => getComputedStyle(node).{name}")
        return sum(map(int, colour.removeprefix("rgb(").removesuffix(")").split(","))) / 3

    for media, scheme, sign in ("screen", "light", 1), ("screen", "dark", -1), ("print", "dark", 1):
        page.emulate_media(media=media, color_scheme=scheme)
        assert sign * (brightness("article", "backgroundColor") - brightness(".charts .tick", "fill")) > 120


def test_hostile_labels_stay_text_in_the_page(open_report):
    hostile = {"benchmarks": ("allgather", HOSTILE), "layers": ("mpi", HOSTILE)}
    page = open_report(save("<img src=x>.json", text=HOSTILE, **hostile), save("b.json", slowdown=4, **hostile))
    shown = HOSTILE.replace("\x1b", "?")
    expect(page.locator("#circumstances")).to_contain_text(shown)
    expect(point_at(page, page.locator("#chart-0 .frame").first, 0.5, 0.5)).to_contain_text(shown)
    expect(point_at(page, page.locator(".column").last, 0.5, 0.5)).to_contain_text(shown)
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == 1
    assert page.evaluate("window.hacked") is None


def test_hostile_labels_stay_text_in_figures_and_plots(any_fabmark):
    files = [save(name, benchmarks=(HOSTILE,)) for name in ("caf\udce9.json", "<b>.json")]
    for figure in "latency", "map":
        any_fabmark("report", *files, "--figure", figure, "-o", "x.svg").expect(0)
        text = " ".join(svg_texts("x.svg"))
        assert all(piece in text for piece in ("</script></svg>", "caf?.json", "<b>.json"))
    plot = any_fabmark("show", "--plot", files[1]).expect(0).out
    assert "</script>" in plot
    assert "\x1b" not in plot


def test_a_figure_shows_what_was_chosen(any_fabmark):
    any_fabmark("report", save("a.json"), "--only", "bcast", "--figure", "bandwidth", "-o", "x.SVG").expect(0)
    texts = set(svg_texts("x.SVG"))
    assert {"bcast (4 ranks)", "Bandwidth", "100 MB/s", "1 KiB"} <= texts
    assert not {"allgather (4 ranks)", "Time"} & texts
    any_fabmark("report", "a.json", "--vs", save("b.json", slowdown=4), "-o", "map.svg").expect(0)
    assert any("slower from 2 KiB to 16 KiB" in text for text in svg_texts("map.svg"))


def test_two_files_with_nothing_in_common_are_drawn_without_a_map(any_fabmark):
    files = save("a.json", benchmarks=("bcast",)), save("b.json", benchmarks=("scan",))
    any_fabmark("report", *files, "-o", "x.html").expect(0)
    assert 'id="map"' not in Path("x.html").read_text()
    any_fabmark("report", files[0], "--vs", files[1], "-o", "y.html").expect(2).says_once("in common")
    assert not Path("y.html").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "-o report.html"),
        (("-o", "x.pdf"), "must end in .html"),
        (("-o", "link.html"), "one of the inputs"),
        (("-o", "nowhere/x.html"), "does not exist"),
        (("-o", "x.svg", "--only", "bcst"), "did you mean 'bcast'"),
        (("-o", "x.svg", "--figure", "map"), "two sides"),
        (("-o", "x.html", "--figure", "latency"), "--figure"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(any_fabmark, arguments, cause):
    before = Path(save("a.json")).read_text()
    Path("link.html").symlink_to("a.json")
    any_fabmark("report", "a.json", *arguments).expect(2).says_once(cause)
    assert sorted(path.name for path in Path().iterdir()) == ["a.json", "link.html"]
    assert Path("a.json").read_text() == before


def test_plots_overlay_files_and_fit_the_terminal(any_fabmark):
    files = save("a.json"), save("b.json", slowdown=4)
    lines = any_fabmark("show", "--plot", *files, env={"COLUMNS": "60"}).expect(0).out.splitlines()
    plot = lines[lines.index("allgather (4 ranks): time") :]
    assert {"o a.json", "x b.json"} <= {line.strip() for line in plot}
    assert max(map(len, plot)) <= 60
    any_fabmark("show", "--plot", "--format", "csv", files[0]).expect(2).says_once("--plot")


def test_a_page_with_twice_the_points_of_a_standard_run_is_under_a_megabyte(any_fabmark):
    benchmarks = [f"benchmark-{number}" for number in range(30)]
    any_fabmark("report", save("a.json", benchmarks), "--vs", save("b.json", benchmarks), "-o", "x.html").expect(0)
    assert Path("x.html").stat().st_size < 1e6


def test_the_link_map_of_a_thousand_hosts(open_report):
    page = open_report(save_links("links.json", 1024, 8, slow_sender=700, prefix=HOSTILE))
    titles = page.locator("#links path.link-slow title").all_text_contents()
    assert titles
    assert all("0700 to " in title for title in titles)
    expect(page.locator("#summary")).to_contain_text("0700 sends slowly")
    assert page.evaluate("window.hacked") is None
    assert Path("report.html").stat().st_size < 1 << 20


@pytest.mark.parametrize(("cache_line_ns", "expects_warning"), [(420, True), (120, False)])
def test_overlaid_curves_say_whether_the_machine_differed(any_fabmark, cache_line_ns, expects_warning):
    result = json.loads((ROOT / "tests/fixtures/result-v1.json").read_text())
    for name, probe_ns in ("a.json", 105), ("b.json", cache_line_ns):
        result["circumstances"]["reference"] = [{"at_s": 0, "copy_mb_s": 10000, "cache_line_ns": probe_ns}]
        Path(name).write_text(json.dumps(result))
    texts = [any_fabmark("show", "--plot", "a.json", "b.json").out]
    for name in "figure.svg", "page.html":
        any_fabmark("report", "a.json", "b.json", "-o", name).expect(0)
        texts.append(Path(name).read_text())
    assert ["The machine itself differed by" in text for text in texts] == [expects_warning] * 3
