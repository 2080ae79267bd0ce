/* What the benchmark programs share: NAME=VALUE arguments, one pinned thread for each CPU, timing and JSON output.
 *
 *   cpus=0,1     a worker for each
 *   seconds=5    the measured window
 *   warmup=0.2   from the program's start to the window's; workers that are set up early work until then
 */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* The compiler must assume that the value, or all of memory, is read and changed here. */
#define OPAQUE(value) __asm__ volatile("" : "+r"(value))
#define OPAQUE_MEMORY() __asm__ volatile("" : : : "memory")

typedef struct {
    uint64_t operations;
    double seconds;
} Tally;

typedef struct {
    _Alignas(256) int index; /* workers share no cache line */
    int cpu;
    void *state;
    uint64_t done; /* operations so far, the warm-up's included */
    Tally *by_second;
    double cpu_share;
    bool verified;
    pthread_t thread;
} Worker;

typedef struct {
    void (*set_up)(Worker *);   /* optional */
    void (*untimed)(Worker *);  /* optional; runs before each step */
    uint64_t (*step)(Worker *); /* does up to about a millisecond of work, and tells how many operations that was */
    bool (*verify)(Worker *);   /* whether the steps gave the result that their count implies */
    void (*describe)(void);     /* optional; prints more JSON members, each followed by a comma */
    bool unpinned;
} Benchmark;

static char **arguments;
static const Benchmark *benchmark;
static Worker *workers;
static int worker_count, window_slots;
static double program_start, window_start, window_seconds;
static pthread_barrier_t all_set_up;

static _Noreturn __attribute__((format(printf, 1, 2))) void fail(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fputc('\n', stderr);
    exit(1);
}

static inline void *zeroed(size_t count, size_t size)
{
    void *memory = NULL;
    if (posix_memalign(&memory, 256, count * size))
        fail("There is no memory for %zu items of %zu bytes.", count, size);
    return memset(memory, 0, count * size);
}

static inline const char *text_argument(const char *name)
{
    size_t length = strlen(name);
    for (char **argument = arguments + 1; *argument; argument++)
        if (!strncmp(*argument, name, length) && (*argument)[length] == '=')
            return *argument + length + 1;
    fail("The argument %s=VALUE is missing.", name);
}

static inline bool argument_is(const char *name, const char *value)
{
    return !strcmp(text_argument(name), value);
}

static inline double number_argument(const char *name)
{
    char *end;
    const char *text = text_argument(name);
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= 0))
        fail("%s=%s is not a number of zero or more.", name, text);
    return value;
}

static inline double read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static inline double now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

/* A xorshift generator. With a fixed seed, every host does the same work. */
static inline uint64_t next_random(uint64_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 7;
    return *state ^= *state << 17;
}

static void pin(int cpu)
{
    cpu_set_t *set = CPU_ALLOC(cpu + 1);
    size_t size = CPU_ALLOC_SIZE(cpu + 1);
    CPU_ZERO_S(size, set);
    CPU_SET_S(cpu, size, set);
    if (sched_setaffinity(0, size, set))
        fail("Cannot run on CPU %d: %s.", cpu, strerror(errno));
    CPU_FREE(set);
}

/* Take steps until `end`, and tally each in the second of the window in which it began. */
static void work_until(Worker *worker, double end, bool measured)
{
    for (double began = now(); began < end;) {
        int slot = (int)(began - window_start);
        if (benchmark->untimed) {
            benchmark->untimed(worker);
            began = now();
        }
        uint64_t operations = benchmark->step(worker);
        double ended = now();
        worker->done += operations;
        if (measured) {
            worker->by_second[slot].operations += operations;
            worker->by_second[slot].seconds += ended - began;
        }
        began = ended;
    }
}

static void *work(void *argument)
{
    Worker *worker = argument;
    if (!benchmark->unpinned)
        pin(worker->cpu);
    worker->by_second = zeroed(window_slots, sizeof(Tally));
    if (benchmark->set_up)
        benchmark->set_up(worker);
    if (pthread_barrier_wait(&all_set_up) == PTHREAD_BARRIER_SERIAL_THREAD) {
        double planned = program_start + number_argument("warmup"), ready = now();
        window_start = ready > planned ? ready : planned;
    }
    pthread_barrier_wait(&all_set_up);

    work_until(worker, window_start, false);
    double cpu_before = read_clock(CLOCK_THREAD_CPUTIME_ID);
    work_until(worker, window_start + window_seconds, true);
    worker->cpu_share = (read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu_before) / (now() - window_start);
    worker->verified = benchmark->verify(worker);
    return NULL;
}

/* Operations a second of all workers together, over the seconds from `first` to before `end`. */
static double rate(int first, int end)
{
    double sum = 0;
    for (Worker *worker = workers; worker < workers + worker_count; worker++) {
        Tally total = {0};
        for (int slot = first; slot < end; slot++) {
            total.operations += worker->by_second[slot].operations;
            total.seconds += worker->by_second[slot].seconds;
        }
        sum += total.operations ? total.operations / total.seconds : 0;
    }
    return sum;
}

static void print_result(void)
{
    bool verified = true;
    double least_cpu_share = 1;
    for (Worker *worker = workers; worker < workers + worker_count; worker++) {
        verified &= worker->verified;
        if (worker->cpu_share < least_cpu_share)
            least_cpu_share = worker->cpu_share;
    }
    printf("{");
    if (benchmark->describe)
        benchmark->describe();
    printf("\"verified\": %s, \"workers\": %d, ", verified ? "true" : "false", worker_count);
    printf("\"least_cpu_share\": %.4f, \"warmup\": %.4f, ", least_cpu_share, window_start - program_start);
    printf("\"rate\": %.9g, \"series\": [", rate(0, window_slots));
    for (int slot = 0; slot < (int)window_seconds; slot++)
        printf("%s%.9g", slot ? ", " : "", rate(slot, slot + 1));
    printf("]}\n");
}

static void begin(char **argv)
{
    program_start = now();
    arguments = argv;
    window_seconds = number_argument("seconds");
    window_slots = (int)window_seconds + 1;
    char *list = strdup(text_argument("cpus"));
    workers = zeroed(strlen(list) / 2 + 1, sizeof(Worker));
    for (char *cpu = strtok(list, ","); cpu; cpu = strtok(NULL, ","), worker_count++)
        workers[worker_count] = (Worker){.index = worker_count, .cpu = atoi(cpu)};
    if (!worker_count)
        fail("cpus= names no CPU.");
    free(list);
}

static int run(const Benchmark *chosen)
{
    benchmark = chosen;
    pthread_barrier_init(&all_set_up, NULL, worker_count);
    for (int index = 0; index < worker_count; index++)
        if ((errno = pthread_create(&workers[index].thread, NULL, work, &workers[index])))
            fail("Cannot start a thread: %s.", strerror(errno));
    for (int index = 0; index < worker_count; index++)
        pthread_join(workers[index].thread, NULL);
    print_result();
    return 0;
}
