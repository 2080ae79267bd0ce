/* The cost of entering and leaving the kernel. An operation is a call of getpid that no library can answer. */
#include "harness.h"

enum { CALLS = 1000 };

static void set_up(Worker *worker)
{
    worker->state = zeroed(1, sizeof(uint64_t));
}

static uint64_t step(Worker *worker)
{
    uint64_t *sum = worker->state;
    for (int call = 0; call < CALLS; call++)
        *sum += syscall(SYS_getpid);
    return CALLS;
}

static bool verify(Worker *worker)
{
    return *(uint64_t *)worker->state == worker->done * getpid();
}

int main(int argc, char **argv)
{
    (void)argc;
    begin(argv);
    return run(&(Benchmark){.set_up = set_up, .step = step, .verify = verify});
}
