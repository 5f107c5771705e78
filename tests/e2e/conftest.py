import pytest

import cluster as namespaces
from launch import Fabmark


@pytest.fixture(params=["openmpi", "mpich"])
def fabmark(request):
    return Fabmark(request.param)


@pytest.fixture
def any_fabmark():
    """For what does not depend on the library. MPICH starts faster."""
    return Fabmark("mpich")


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cluster(tmp_path_factory):
    if not namespaces.is_permitted():
        pytest.skip("this user may not make network namespaces")
    hosts = namespaces.Cluster(4, tmp_path_factory.mktemp("cluster"))
    yield hosts
    hosts.close()
