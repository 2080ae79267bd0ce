/* The cost of handing over to another task. An operation is one hand-over of a counter through a pipe.
 *
 *   partner=thread|process
 *   pinned=yes|no    yes: both tasks share the CPU; no: the scheduler places them
 */
#include "harness.h"

#include <sys/wait.h>

enum { ROUND_TRIPS = 50, READ_END = 0, WRITE_END = 1 };

static int there[2], back[2];
static uint64_t counter;
static pid_t child;
static pthread_t thread;

static void *answer(void *unused)
{
    uint64_t value;
    while (read(there[READ_END], &value, sizeof value) == sizeof value) {
        value++;
        if (write(back[WRITE_END], &value, sizeof value) != sizeof value)
            break;
    }
    return unused;
}

/* The partner inherits this worker's CPU. */
static void set_up(Worker *worker)
{
    (void)worker;
    if (pipe(there) || pipe(back))
        fail("Cannot make a pipe: %s.", strerror(errno));
    if (argument_is("partner", "thread")) {
        if ((errno = pthread_create(&thread, NULL, answer, NULL)))
            fail("Cannot start a thread: %s.", strerror(errno));
        return;
    }
    if ((child = fork()) < 0)
        fail("Cannot start a process: %s.", strerror(errno));
    /* Each closes the other's end, so that neither waits for a partner that has died. */
    close(child ? back[WRITE_END] : there[WRITE_END]);
    if (!child) {
        answer(NULL);
        _exit(0);
    }
}

static uint64_t step(Worker *worker)
{
    (void)worker;
    for (int trip = 0; trip < ROUND_TRIPS; trip++) {
        counter++;
        if (write(there[WRITE_END], &counter, sizeof counter) != sizeof counter ||
            read(back[READ_END], &counter, sizeof counter) != sizeof counter)
            fail("The partner stopped answering.");
    }
    return 2 * ROUND_TRIPS;
}

static bool verify(Worker *worker)
{
    close(there[WRITE_END]);
    if (child)
        waitpid(child, NULL, 0);
    else
        pthread_join(thread, NULL);
    return counter == worker->done;
}

int main(int argc, char **argv)
{
    (void)argc;
    begin(argv);
    if (worker_count != 1)
        fail("This takes one CPU.");
    return run(&(Benchmark){.set_up = set_up, .step = step, .verify = verify, .unpinned = argument_is("pinned", "no")});
}
