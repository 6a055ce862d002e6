"""ensc-report."""

import re
from html.parser import HTMLParser
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import BUILD, ensc, planes, read, run, save, snapshot

REPORT = BUILD / "bin" / "ensc-report"


def page_of(result):
    run([REPORT, result, "-o", "report.html", "--force"])
    return Path("report.html").read_text()


def test_a_good_result_has_every_panel_and_names_stay_text():
    points, classes = planes()
    hostile = "<img src=x onerror=alert(1)>"
    save(f"{hostile}.h5", **{"<script>": points, "y": np.array([rb"$\frac{$", b"<b>", "実".encode()])[classes]})
    ensc("cluster", f"{hostile}.h5", "-k", "auto", "--truth", "y", "-o", "<i>.h5")
    page = page_of("<i>.h5")
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attrs: tags.append((tag, dict(attrs)))
    parser.feed(page)
    assert not {"script", "b", "i", "link"} & {tag for tag, _ in tags}
    panels = 11 + (len(read("<i>.h5", "candidates/score")) > 1)
    assert [attrs["src"][:15] for tag, attrs in tags if tag == "img"] == ["data:image/png;"] * panels
    assert "3 clusters of 30 to 30 points" in page and "Doubtful" not in page and "&lt;script&gt;" in page
    assert page.index("Verdict: <strong>strong") < page.index("3 clusters")


def test_a_poor_result_is_called_doubtful():
    ensc("cluster", save("noise.h5", X=np.random.default_rng(0).normal(size=(300, 30))), "-k", 5, "-o", "out.h5")
    assert re.search("no clear structure.*Doubtful.*redraw clusters.*affinity leaves clusters", page_of("out.h5"))


def test_the_accuracy_is_that_of_the_summary(data):
    accuracy = re.search(
        r"accuracy +(\S+)", ensc("cluster", data, "-k", 5, "--truth", "labels", "-o", "out.h5").stdout
    )[1]
    assert f"the accuracy is {accuracy}" in page_of("out.h5") and accuracy != "100.00%"
    assert len(read("out.h5", "spectrum")) > 6


def test_the_chosen_candidate_is_named_by_its_view_or_in_older_results_by_its_alpha(data):
    ensc("cluster", data, "-k", 3, "-o", "out.h5")
    with h5py.File("out.h5", "a") as result:
        del result["candidates"]
        group = result.create_group("candidates")
        group.update(method=[b"fused", b"separate"], view=[b"all", b"leading axes"], affinity=[b"sym", b"top:5"])
        group.update(alpha=[3.0, 20.0], score=[-0.5, -0.2])
        group.attrs["chosen"] = 1
    assert re.search('summed over the views.*was: separate, leading axes.*alt="Candidates"', page_of("out.h5"), re.S)
    with h5py.File("out.h5", "a") as result:
        del result["candidates/view"]
    assert re.search('was: separate, alpha 20, top:5.*alt="Candidates"', page_of("out.h5"), re.S)


def test_other_results_get_the_panels_that_they_allow(data):
    ensc("solve", data, "-o", "solved.h5")
    ensc("cluster", data, "-k", 1, "-o", "one.h5")
    ensc("predict", data, "--model", "one.h5", "-o", "new.h5")
    assert [page_of(name).count("<img") for name in ("solved.h5", "one.h5", "new.h5")] == [1, 8, 4]


def test_a_stack_of_images_is_shown_as_pictures():
    ensc(
        "cluster",
        save("in.h5", X=planes(features=12)[0].reshape(-1, 4, 3)),
        "-k",
        3,
        "--reduce",
        9,
        "--affine",
        "-o",
        "out.h5",
    )
    assert 'alt="Pictures"' in page_of("out.h5")


def assert_spares(result, *names):
    before = snapshot()
    for name in names:
        assert "is the input" in run([REPORT, result, "-o", name, "--force"], status=2).stderr
    assert snapshot() == before


@pytest.mark.parametrize("lists_what_it_read", [True, False])
def test_no_input_of_the_job_is_replaced(data, lists_what_it_read):
    points, classes = planes()
    shards = save("a.h5", X=points[:40]), save("b\udcff.h5", X=points[40:])
    ensc("cluster", data, "-k", 3, "-o", "model.h5")
    ensc("predict", *shards, "--model", "model.h5", "--truth", save("known.h5", y=classes) + ":y", "-o", "out.h5")
    if not lists_what_it_read:
        with h5py.File("out.h5", "a") as result:
            result.pop("names/read", None)
    Path("link.html").symlink_to(shards[1])
    assert_spares("out.h5", *shards, "link.html", "model.h5", "known.h5")


def test_no_earlier_solve_or_linked_file_is_replaced(data):
    save("link.h5", X=h5py.ExternalLink(data, "X"))
    ensc("solve", "link.h5", "--dataset", "X", "-o", "solved.h5")
    ensc("cluster", "link.h5", "--dataset", "X", "-k", 3, "--coefficients", "solved.h5", "-o", "out.h5")
    assert_spares("out.h5", "link.h5", data, "solved.h5")


def test_refusals(data):
    assert "not a result" in run([REPORT, data], status=2).stderr
    assert "is the input" in run([REPORT, data, "-o", data, "--force"], status=2).stderr
    ensc("solve", data, "-o", "solved.h5")
    assert "is the input" in run([REPORT, "solved.h5", "-o", data, "--force"], status=2).stderr
    Path("report.html").write_text("kept")
    assert "--force" in run([REPORT, "solved.h5"], status=2).stderr and Path("report.html").read_text() == "kept"
