from pathlib import Path

from plugins.module_utils.instruments import folding

# Of dd, from perf 6.1 in a container, where the kernel hides its symbols.
CAPTURED = Path(__file__).parents[2] / "fixtures/perf/script.txt"


def counts(text):
    return {stack: int(count) for stack, _space, count in (line.rpartition(" ") for line in text.splitlines())}


def sample(process, *frames):
    return [f"{process} \n", *(f"\t{address:16x} {name} ({file})\n" for address, name, file in frames), "\n"]


def test_every_sample_of_perfs_own_output_is_counted_from_its_root():
    lines = CAPTURED.read_text().splitlines(keepends=True)
    stacks = counts(folding.folded(lines))
    assert sum(stacks.values()) == sum(line.startswith("dd") for line in lines) > 10
    assert {"dd;read", "dd;read;[kernel]_[k]", "dd;write", "dd;write;[kernel]_[k]"} <= stacks.keys()


def test_names_keep_to_one_frame_and_unknown_ones_go_by_their_file():
    lines = sample(
        "worker 12",
        (0xFFFFFFFF81000000, "[unknown]", "[unknown]"),
        (0xFFFFFFFF81000010, "[unknown]", "[unknown]"),
        (0x10, "a;b<int>::operator() (int)", "/usr/sbin/mysqld (deleted)"),
        (0x20, "[unknown]", "/usr/lib/libssl.so.3"),
        (0x30, "[unknown]", "[unknown]"),
    )
    assert folding.folded(lines) == "worker N;[libssl.so.3];a:b<int>::operator() (int);[kernel]_[k] 1\n"


def test_a_cpu_that_polls_while_idle_is_left_out_but_its_interrupts_are_not():
    kernel = 0xFFFFFFFF81000000, "[kernel.kallsyms]"
    idle, interrupt = ((kernel[0], name, kernel[1]) for name in ("poll_idle", "nvme_irq"))
    lines = [*sample("swapper", idle), *sample("swapper", interrupt, interrupt, idle)]
    assert folding.folded(lines) == "swapper;poll_idle_[k];nvme_irq_[k];nvme_irq_[k] 1\n"


def test_the_size_is_bounded_and_the_total_stays():
    deep = [(1, "f" * 150, "/bin/x")] * 20
    lines = (line for n in range(3000) for line in sample("x", (1, f"leaf{n}", "/bin/x"), *deep))
    text = folding.folded(lines)
    assert (len(text) < 1.01 * folding.MOST_BYTES, sum(counts(text).values())) == (True, 3000)
    assert counts(text)["x;[rare stacks]"] > 2000


def test_a_stray_number_is_not_taken_for_a_caller_in_the_kernel():
    library, kernel = (0x20, "[unknown]", "/usr/lib/libcrypto.so.3"), (0xDEADBEEF00000000, "[unknown]", "[unknown]")
    lines = [*sample("nginx", library, kernel), *sample("nginx", kernel, library, kernel)]
    assert counts(folding.folded(lines)) == {"nginx;[libcrypto.so.3]": 1, "nginx;[libcrypto.so.3];[kernel]_[k]": 1}
