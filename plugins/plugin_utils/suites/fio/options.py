"""fio's options as of 3.39, by what becomes of them: passed on, set aside or refused.

fio only ever gets the full names of those that pass, so no alias or abbreviation can stand for another one.
"""

from __future__ import annotations

import re
from typing import Any

from ....module_utils.suites.fio_command import ENGINE_OPTIONS, ENGINES
from ...core import forms
from .values import bounds

PATTERNS = ("read", "write", "rw", "randread", "randwrite", "randrw", "trim", "randtrim", "trimwrite", "randtrimwrite")
ALIASES = {
    "readwrite": "rw",
    "blocksize": "bs",
    "blocksize_range": "bsrange",
    "blocksize_unaligned": "bs_unaligned",
    "ba": "blockalign",
    "wait_for_previous": "stonewall",
    "iodepth_batch": "iodepth_batch_submit",
    "iodepth_batch_complete": "iodepth_batch_complete_min",
    "io_limit": "io_size",
    "fill_fs": "fill_device",
    "fileoffset": "offset",
    "allrandrepeat": "randrepeat",
    "nr_files": "nrfiles",
    "timeout": "runtime",
    "iomem": "mem",
    "mem_align": "iomem_align",
    "ratemin": "rate_min",
    "ratecycle": "rate_cycle",
    "ss": "steadystate",
    "ss_dur": "steadystate_duration",
    "ss_ramp": "steadystate_ramp_time",
    "ss_interval": "steadystate_check_interval",
}
# Their values hold sizes, in which kb_base decides what a unit means.
AMOUNTS = """bs bsrange bssplit blockalign rate rate_iops rate_min rate_iops_min offset_align verify_interval
verify_offset verify_backlog verify_backlog_batch trim_backlog trim_backlog_batch buffer_compress_chunk zonesize
zonerange zoneskip zonecapacity iomem_align hugepage-size cmdprio_bssplit random_distribution"""
PLAIN = """verify sync percentage_random random_generator randrepeat randseed softrandommap rw_sequencer iodepth_low
iodepth_batch_submit iodepth_batch_complete_min iodepth_batch_complete_max serialize_overlap io_submit_mode lockfile
bs_is_seq_rand file_service_type fadvise_hint write_barrier sync_file_range atomic write_hint fsync_on_close
overwrite pre_read clocksource thinktime_spin thinkcycles thinktime_blocks_type thinktime_iotime rate_process rate_cycle
rate_ignore_thinktime max_latency latency_target latency_window latency_percentile latency_run scramble_buffers
buffer_compress_percentage dedupe_percentage dedupe_global dedupe_mode dedupe_working_set_percentage cpumask
cpus_allowed cpus_allowed_policy numa_cpu_nodes numa_mem_policy nice prio prioclass priohint verify_fatal verify_async
verify_async_cpus experimental_verify verify_write_sequence verify_header_seed trim_verify_zero zonemode read_beyond_wp
max_open_zones job_max_open_zones ignore_zone_limits zone_reset_threshold zone_reset_frequency continue_on_error
ignore_error flow flow_id flow_sleep exit_what steadystate steadystate_duration steadystate_ramp_time
steadystate_check_interval"""
SWITCHES = """time_based bs_unaligned zero_buffers exitall exitall_on_error verify_only end_fsync do_verify
fill_device"""
# On a command line, these need no value.
BARE = f"""{SWITCHES} stonewall new_group thread group_reporting norandommap refill_buffers hipri fixedbufs
registerfiles sqthread_poll userspace_reap minimal readonly bandwidth-log append-terse warnings-fatal"""

SET_ASIDE = {
    "the suite makes its own report and logs": """description group_reporting percentile_list clat_percentiles
    lat_percentiles slat_percentiles significant_figures disk_util unified_rw_reporting unit_base stats per_job_logs
    write_bw_log write_lat_log write_iops_log write_hist_log write_iolog log_entries log_avg_msec log_hist_msec
    log_hist_coarseness log_max_value log_window_value log_offset log_prio log_issue_time log_compression
    log_compression_cpus log_store_compressed log_unix_epoch log_alternate_epoch log_alternate_epoch_clock_id
    job_start_clock_id block_error_percentiles bwavgtime iopsavgtime error_dump verify_dump verify_state_save output
    output-format minimal append-terse terse-version bandwidth-log eta eta-interval eta-newline status-interval debug
    idle-prof aux-path warnings-fatal""",
    "every I/O is timed": """gtod_reduce gtod_cpu disable_lat disable_clat disable_slat disable_bw
    disable_bw_measurement""",
    "the suite makes, fills and removes the files": """fallocate create_serialize create_fsync create_on_open
    allow_file_create allow_mounted_write unique_filename unlink""",
    "jobs are threads of one fio, which runs as root": "thread uid gid max-jobs alloc-size",
    "fio ignores it too": "verifysort verifysort_nr flow_watermark threads",
}
REFUSED = {
    "runs a program, which is refused. Remove it, or use the command suite.": """exec_prerun exec_postrun trigger
    trigger-remote trigger-file trigger-timeout program arguments profile""",
    "works on files outside the pool, which is refused. Describe the I/O with rw, bs, size and nrfiles.": """opendir
    read_iolog read_iolog_chunked replay_redirect replay_no_stall replay_scale replay_align replay_time_scale
    replay_skip merge_blktrace_file merge_blktrace_scalars merge_blktrace_iters verify_state_load""",
    "changes the host behind the lab's back. Remove it, and set kernel_io_scheduler.": "ioscheduler",
    "changes the host's cgroups, which is refused. Remove it.": "cgroup cgroup_weight cgroup_nodelete",
    "reaches other hosts, which is refused. Remove it: the plan runs on every server.": """client server daemonize
    remote-config""",
    "changes the files whose room was checked, so that no two repeats are alike. Remove it.": """file_append
    unlink_each_loop""",
    "keeps fio from doing any I/O, so there is nothing to measure. Remove it.": """create_only parse-only showcmd
    version help cmdhelp enghelp cpuclock-test crctest memcpytest inflate-log merge-blktrace-only""",
}
WHY_SET_ASIDE = {name: reason for reason, names in SET_ASIDE.items() for name in names.split()}
WHY_REFUSED = {name: reason for reason, names in REFUSED.items() for name in names.split()}


def plain(value: Any) -> str:
    return forms.matching(r"[\w.,:/%+-]+", "a plain value")(ignored(value))


def amounts(value: Any) -> str:
    """Sizes in a spelling that fio takes for powers of 1024."""
    return re.sub(r"(?i)(?<=\d[kmgtp])ib", "", plain(value))


def position(value: Any) -> int | str:
    """Bytes, or a share of the file."""
    typed = str(value).strip()
    return f"{forms.integer(0, 100)(typed[:-1])}%" if typed.endswith("%") else forms.size(typed)


def span(form: forms.Form[Any]) -> forms.Form[str]:
    """One value, or a range from which fio draws."""

    def read(value: Any) -> str:
        if len(bounds(value)) > 2:
            raise ValueError(f"{forms.shown(value)} is not a range. Write it like 1-5.")
        return "-".join(str(form(end)) for end in bounds(value))

    return read


def fio_time(value: Any) -> str:
    """Seconds unless it has a unit, in a spelling that fio reads the same way."""
    return f"{round(forms.seconds(re.sub('(?<=[mu]s)ec$', '', str(value).strip().lower())) * 1000)}ms"


def pattern(value: Any) -> str:
    """`rw`, with the bytes to skip or the I/Os between two seeks."""
    name, colon, step = str(value).strip().partition(":")
    known = forms.choice(*PATTERNS, what="I/O pattern")("rw" if name == "readwrite" else name)
    return known + colon + (amounts(step) if colon else "")


def engine(value: Any) -> str:
    name = {"aio": "libaio"}.get(str(value).strip().lower(), str(value).strip().lower())
    if name not in ("auto", *ENGINES):
        raise ValueError(
            f"{forms.shown(value)} is not an engine that reads and writes the pool's files or partitions through the "
            f"kernel. Use one of auto, {', '.join(ENGINES)}."
        )
    return name


def contents(value: Any) -> str:
    """In single quotes, a pattern would be the name of a file to read."""
    if not re.fullmatch(r'(0[xX][0-9a-fA-F]+|-?\d+|%o|"[\w .,:+-]*")+', forms.exact_text(value)):
        raise ValueError(f'{forms.shown(value)} is not a pattern like 0xdeadbeef or "text". A file cannot be used.')
    return forms.text(value)


def memory(value: Any) -> str:
    if ":" in str(value):
        raise ValueError(f"{forms.shown(value)} names a file outside the pool, which is refused. Remove the path.")
    return forms.choice("malloc", "shm", "shmhuge", "mmap", "mmapshared", "mmaphuge", what="kind of memory")(value)


def ignored(value: Any) -> str:
    return forms.text(int(value) if isinstance(value, bool) else value)


FORMS: dict[str, forms.Form[Any]] = {
    **dict.fromkeys([*PLAIN.split(), *ENGINE_OPTIONS], plain),
    **dict.fromkeys(AMOUNTS.split(), amounts),
    **dict.fromkeys(SWITCHES.split(), forms.boolean),
    **dict.fromkeys(("offset", "offset_increment", "io_size"), position),
    **dict.fromkeys(("buffer_pattern", "verify_pattern"), contents),
    **dict.fromkeys(("number_ios", "lockmem", "thinktime_blocks"), forms.size),
    "rw": pattern,
    "ioengine": engine,
    "mem": memory,
    "filesize": span(forms.size_label),
    "startdelay": span(fio_time),
    "thinktime": forms.matching(r"(?i)\d+(us(ec)?|ms(ec)?|[smh])?", "a time like 500us or 2ms"),
    "trim_percentage": forms.integer(0, 100),
    "loops": forms.integer(0),
    "openfiles": forms.integer(0),
    "nrfiles": forms.integer(1),
}
