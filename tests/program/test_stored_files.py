"""Files that earlier versions wrote. Each folder of stored/ holds one format, and is never made again."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import BUILD, ensc, read, run

JOB = ["points.h5", "-k", "3", "--truth", "labels", "-o", "out.h5"]


@pytest.fixture(autouse=True, params=sorted((Path(__file__).parent / "stored").iterdir()), ids=lambda path: path.name)
def stored_files(request, tmp_path):
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)


def assert_stored_answer():
    assert (read("out.h5", "labels") == read("result.h5", "labels")).all()
    assert (read("out.h5", "coefficients") != read("result.h5", "coefficients")).nnz == 0


def test_a_stored_checkpoint_resumes():
    if not Path("checkpoint").exists():
        pytest.skip("the checkpoint format did not change with this result format")
    assert (
        "60 of 60 points come from the checkpoint"
        in ensc("cluster", *JOB, "--alpha", "20", "--checkpoint", "checkpoint").stderr
    )
    assert_stored_answer()


def test_stored_coefficients_cluster_again():
    ensc("cluster", *JOB, "--coefficients", "result.h5")
    assert_stored_answer()


def test_a_stored_model_predicts():
    ensc("predict", "points.h5", "--model", "result.h5", "-o", "out.h5")
    assert (read("out.h5", "labels") == read("result.h5", "labels")).all()
    assert np.allclose(read("out.h5", "points/distance"), read("result.h5", "points/distance"), rtol=0, atol=1e-9)


def test_a_stored_result_is_evaluated_and_reported():
    assert "100.00%" in ensc("evaluate", "result.h5", "--input", "points.h5", "--truth", "labels").stdout
    run([BUILD / "bin" / "ensc-report", "result.h5", "-o", "report.html"])
    assert "alpha" in Path("report.html").read_text()
