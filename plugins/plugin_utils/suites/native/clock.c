/* The clock under load, with no need for counters. An operation is a cycle.
 *
 * Vector arithmetic draws the power. Between its bursts, a short chain of additions is timed: each needs the one
 * before it, and so takes one cycle. The addend is in a register, since some CPUs fold constants away as they decode.
 */
#include "harness.h"

enum { LANES = 64, LOAD_ROUNDS = 50000, CHAIN_ROUNDS = 2000, ADDEND = 3 };

#define TEN_TIMES(code) code code code code code code code code code code

typedef struct {
    double lanes[LANES];
    uint64_t sum;
} State;

static void set_up(Worker *worker)
{
    worker->state = zeroed(1, sizeof(State));
}

/* Each lane swings between x and 2 - x, so its bits keep changing, and an even number of rounds brings it back. */
static __attribute__((noipa)) void swing(double *restrict lanes, double factor, double offset)
{
    for (int round = 0; round < LOAD_ROUNDS; round++)
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] = lanes[lane] * factor + offset;
}

static double lane_start(int lane)
{
    return (0x5a5a5a5a5a5 + lane * 0x123456789LL) * 0x1p-48;
}

static void load(Worker *worker)
{
    State *state = worker->state;
    for (int lane = 0; lane < LANES && !worker->done; lane++)
        state->lanes[lane] = lane_start(lane);
    swing(state->lanes, -1, 2);
}

static uint64_t step(Worker *worker)
{
    State *state = worker->state;
    uint64_t sum = state->sum, addend = ADDEND;
    OPAQUE(addend);
    for (int round = 0; round < CHAIN_ROUNDS; round++) {
        TEN_TIMES(TEN_TIMES(sum += addend; OPAQUE(sum);))
    }
    state->sum = sum;
    return CHAIN_ROUNDS * 100;
}

static bool verify(Worker *worker)
{
    State *state = worker->state;
    for (int lane = 0; lane < LANES; lane++)
        if (state->lanes[lane] != lane_start(lane))
            return false;
    return state->sum == worker->done * ADDEND;
}

int main(int argc, char **argv)
{
    (void)argc;
    begin(argv);
    return run(&(Benchmark){.set_up = set_up, .untimed = load, .step = step, .verify = verify});
}
