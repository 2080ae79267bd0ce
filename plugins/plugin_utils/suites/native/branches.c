/* The cost of a branch. An operation is one that depends on a byte of data, and half of them are taken.
 *
 *   pattern=predictable|random    the same bytes, sorted or shuffled
 */
#include "harness.h"

enum { BYTES = 1 << 20 }; /* more than any predictor remembers */

static unsigned char data[BYTES];

static __attribute__((noipa)) uint64_t count_taken(const unsigned char *bytes, size_t count)
{
    uint64_t taken = 0;
    for (size_t i = 0; i < count; i++)
        if (bytes[i]) {
            OPAQUE(taken); /* this cannot become a conditional move or vector code, so the branch stays */
            taken++;
        }
    return taken;
}

static void set_up(Worker *worker)
{
    worker->state = zeroed(1, sizeof(uint64_t));
}

static uint64_t step(Worker *worker)
{
    *(uint64_t *)worker->state += count_taken(data, BYTES);
    return BYTES;
}

static bool verify(Worker *worker)
{
    return *(uint64_t *)worker->state == worker->done / 2;
}

int main(int argc, char **argv)
{
    (void)argc;
    begin(argv);
    uint64_t seed = 0x9e3779b97f4a7c15;
    bool shuffled = argument_is("pattern", "random");
    for (size_t i = 0; i < BYTES; i++) {
        size_t other = shuffled ? next_random(&seed) % (i + 1) : i;
        data[i] = data[other];
        data[other] = i >= BYTES / 2;
    }
    return run(&(Benchmark){.set_up = set_up, .step = step, .verify = verify});
}
