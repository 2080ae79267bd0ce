import subprocess

from testlab.play import Running
from testlab.system import children, process_identity, wait_until


def test_killing_a_playbook_ends_a_worker_that_left_its_process_group(tmp_path):
    log = tmp_path / "output.log"
    with log.open("w") as output:
        command = ["sh", "-c", "setsid sh -c 'echo detached; exec sleep 600' & wait"]
        running = Running(subprocess.Popen(command, stdout=output, start_new_session=True), log, tmp_path)
    assert wait_until(lambda: "detached" in running.output, 30, pause=0.01)
    (worker,) = children(running.process.pid)

    running.kill()

    assert running.wait().rc == -9
    assert wait_until(lambda: process_identity(worker) is None, 30, pause=0.01)
