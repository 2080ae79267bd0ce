/* False sharing. An operation is an atomic increment of a counter that no other worker uses.
 *
 *   layout=shared|padded    the counters side by side, eight to a cache line of 64 bytes, or 256 bytes apart
 */
#include "harness.h"

enum { INCREMENTS = 10000, PADDING = 256 / sizeof(uint64_t) };

static uint64_t *counters;

static void set_up(Worker *worker)
{
    worker->state = counters + worker->index * (argument_is("layout", "padded") ? PADDING : 1);
}

static uint64_t step(Worker *worker)
{
    uint64_t *counter = worker->state;
    for (int increment = 0; increment < INCREMENTS; increment++) {
        __atomic_add_fetch(counter, 1, __ATOMIC_RELAXED);
        OPAQUE_MEMORY();
    }
    return INCREMENTS;
}

static bool verify(Worker *worker)
{
    return *(uint64_t *)worker->state == worker->done;
}

int main(int argc, char **argv)
{
    (void)argc;
    begin(argv);
    counters = zeroed(worker_count * PADDING, sizeof *counters);
    return run(&(Benchmark){.set_up = set_up, .step = step, .verify = verify});
}
