from plugins.module_utils.nginx import site
from plugins.module_utils.nginx.instance import has_all_workers
from tests.fixtures.files import synthetic_tree


def test_nginx_is_up_only_once_its_last_worker_is(tmp_path):
    """On a synthetic /proc. A worker has its master's title until it has set itself up."""

    def start(pid, title):
        files = {
            f"{site.RUN}/pid": "7\n",
            f"/proc/{pid}/cmdline": f"nginx: {title} process",
            f"/proc/{pid}/status": "Name:\tnginx\nPPid:\t7\nCpus_allowed_list:\t0\n",
        }
        return has_all_workers(synthetic_tree(tmp_path, files), "daemon off;\nworker_processes 2;\n")

    assert [start(8, "worker"), start(9, "master"), start(9, "worker")] == [False, False, True]
