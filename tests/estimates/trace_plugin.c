// A plugin for the user mode of QEMU 7.2, for arm_cycles.py. It counts how often each block of
// instructions runs. Between two of the guest's lines of output, it also samples the trace, and
// models caches and the prediction of branches.
// usage: -plugin THIS.so,from=LINES,to=LINES,out=FILE
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Debian ships no header for this interface.
unsigned qemu_plugin_mem_size_shift(uint32_t info);
size_t qemu_plugin_tb_n_insns(void *tb);
void *qemu_plugin_tb_get_insn(void *tb, size_t index);
size_t qemu_plugin_insn_size(void *insn);
void *qemu_plugin_insn_haddr(void *insn);
const uint8_t *qemu_plugin_insn_data(void *insn);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void *callback);
void qemu_plugin_register_vcpu_tb_exec_cb(void *tb, void *callback, int flags, void *data);
void qemu_plugin_register_vcpu_mem_cb(void *insn, void *callback, int flags, int rw, void *data);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t id, void *callback);
void qemu_plugin_register_atexit_cb(uint64_t id, void *callback, void *data);
int qemu_plugin_install(uint64_t id, const char **target, int argc, char **argv);
int qemu_plugin_version = 1;
enum { READS_AND_WRITES = 3 };

enum {
    WINDOW = 400,     // instructions in one sample of the trace
    MEAN_GAP = 20000, // instructions between two samples
    LINE_BYTES = 64,
    WAYS = 4,
    L1_BYTES = 32 << 10,
    L2_BYTES = 1 << 20,
    GUESSES = 1 << 14,
    TEXT_PER_INSTRUCTION = 32, // bytes
};

struct block {
    struct block *next;
    struct block *successor; // the last time that it ran
    uint64_t runs;
    uint64_t measured_runs, l1_misses, l2_misses, wrong_guesses, unaligned; // while measuring
    void *address;
    int length; // instructions
    unsigned hash;
    char code[]; // in hexadecimal, with a space before each instruction
};

struct guess {
    struct block *from, *to;
    bool sure;
};

static struct block *blocks;
static FILE *out;
static long first_line, last_line, lines;
static int write_call;
static char maps[1 << 20];

// Each of the guest's threads has a core of its own.
static __thread struct {
    uint64_t l1[L1_BYTES / LINE_BYTES], l2[L2_BYTES / LINE_BYTES];
    struct guess guesses[GUESSES];
    struct block *last;
    unsigned seed, history;
    int gap, window; // the instructions that are left of each
    int trace_length;
    char trace[16 * WINDOW + 16];
} core;

static bool measuring(void)
{
    return lines >= first_line && lines < last_line;
}

// Guesses each block from the 14 before it, or else from the last alone.
static void predict(struct block *block)
{
    struct guess *guess = &core.guesses[core.history % GUESSES];
    struct block *last = core.last ? core.last : block;
    const bool known = guess->from == last;
    if ((known ? guess->to : last->successor) != block) {
        last->wrong_guesses++;
    }
    if (known && guess->to != block && guess->sure) {
        guess->sure = false;
    } else {
        *guess = (struct guess){last, block, known && guess->to == block};
    }
    last->successor = block;
    core.last = block;
    core.history = core.history << 1 ^ block->hash;
}

static void sample(const struct block *block)
{
    if (core.window <= 0) {
        core.gap -= block->length;
        if (core.gap >= 0) {
            return;
        }
        core.gap = rand_r(&core.seed) % (2 * MEAN_GAP);
        core.window = WINDOW;
        core.trace_length = 0;
    }
    core.trace_length += sprintf(core.trace + core.trace_length, " %p", (const void *)block);
    core.window -= block->length;
    if (core.window <= 0) {
        fprintf(out, "trace%s\n", core.trace);
    }
}

static void on_block(unsigned cpu, struct block *block)
{
    (void)cpu;
    block->runs++;
    if (measuring()) {
        block->measured_runs++;
        predict(block);
        sample(block);
    }
}

// Each set keeps its lines in the order of their last use.
static bool misses(uint64_t *cache, int bytes, uint64_t line)
{
    uint64_t *set = cache + line % (bytes / LINE_BYTES / WAYS) * WAYS;
    uint64_t moved = line;
    for (int way = 0; way < WAYS; way++) {
        const uint64_t held = set[way];
        set[way] = moved;
        if (held == line) {
            return false;
        }
        moved = held;
    }
    return true;
}

static void on_access(unsigned cpu, uint32_t info, uint64_t address, struct block *block)
{
    (void)cpu;
    if (!measuring()) {
        return;
    }
    // QEMU reports an access of 16 bytes as two of 8.
    if (address % 8 != 0 && qemu_plugin_mem_size_shift(info) == 3) {
        block->unaligned++;
    }
    if (misses(core.l1, L1_BYTES, address / LINE_BYTES)) {
        block->l1_misses++;
        block->l2_misses += misses(core.l2, L2_BYTES, address / LINE_BYTES);
    }
}

// QEMU holds a lock while it translates, which also guards the list of blocks.
static void on_translation(uint64_t id, void *tb)
{
    (void)id;
    const int length = (int)qemu_plugin_tb_n_insns(tb);
    struct block *block = calloc(1, sizeof *block + (size_t)TEXT_PER_INSTRUCTION * length);
    if (!block) {
        abort();
    }
    block->length = length;
    block->address = qemu_plugin_insn_haddr(qemu_plugin_tb_get_insn(tb, 0));
    block->hash = (uintptr_t)block->address % 4096 * 0x9e3779b1U >> 16;
    char *end = block->code;
    for (int i = 0; i < length; i++) {
        void *insn = qemu_plugin_tb_get_insn(tb, i);
        *end++ = ' ';
        for (size_t byte = 0; byte < qemu_plugin_insn_size(insn); byte++) {
            end += sprintf(end, "%02x", qemu_plugin_insn_data(insn)[byte]);
        }
        qemu_plugin_register_vcpu_mem_cb(insn, on_access, 0, READS_AND_WRITES, block);
    }
    block->next = blocks;
    blocks = block;
    qemu_plugin_register_vcpu_tb_exec_cb(tb, on_block, 0, block);
}

// Kernels are unloaded before the end, so their places are noted at each line of output.
static void on_call(uint64_t id, unsigned cpu, int64_t call, uint64_t descriptor)
{
    (void)id;
    (void)cpu;
    if (call != write_call || descriptor != 1) {
        return;
    }
    lines++;
    FILE *file = fopen("/proc/self/maps", "re");
    if (!file) {
        abort();
    }
    maps[fread(maps, 1, sizeof maps - 1, file)] = '\0';
    fclose(file);
}

static void on_end(uint64_t id, void *unused)
{
    (void)id;
    (void)unused;
    for (const struct block *block = blocks; block; block = block->next) {
        fprintf(out, "block %p %p", (const void *)block, block->address);
        const uint64_t counts[] = {block->runs,      block->measured_runs, block->l1_misses,
                                   block->l2_misses, block->wrong_guesses, block->unaligned};
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
            fprintf(out, " %" PRIu64, counts[i]);
        }
        fprintf(out, "%s\n", block->code);
    }
    fputs(maps, out);
    fflush(out);
}

static const char *value_of(const char *argument)
{
    return strchr(argument, '=') + 1;
}

int qemu_plugin_install(uint64_t id, const char **target, int argc, char **argv)
{
    out = argc == 3 ? fopen(value_of(argv[2]), "we") : NULL;
    if (!out) {
        return 1;
    }
    first_line = strtol(value_of(argv[0]), NULL, 10);
    last_line = strtol(value_of(argv[1]), NULL, 10);
    write_call = strcmp(*target, "aarch64") == 0 ? 64 : 4; // the other is arm
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    qemu_plugin_register_vcpu_syscall_cb(id, on_call);
    qemu_plugin_register_atexit_cb(id, on_end, NULL);
    return 0;
}
