import pytest
from harness import ensc, planes, save


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def data():
    points, classes = planes()
    return save("data.h5", X=points, labels=classes)


@pytest.fixture(scope="session")
def long_job(tmp_path_factory):
    """The arguments of an automatic run that takes seconds, on noisy data, and the result of an unbroken run."""
    folder = tmp_path_factory.mktemp("long")
    ensc("generate", "--subspaces", 6, "--size", 1500, "--features", 40, "--noise", 0.9, "-o", folder / "data.h5")
    arguments = [folder / "data.h5", "-k", 7]
    ensc("cluster", *arguments, "-o", folder / "unbroken.h5")
    return arguments, folder / "unbroken.h5"
