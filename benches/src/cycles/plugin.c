// A QEMU plugin that models the cycles of a Cortex-M0+ or a Cortex-M4, without wait states.
//
// Load it with `-plugin FILE,core=m0` or `core=m4`. One SEV instruction starts a measurement and the next
// ends it, which prints a line with the instructions and the cycles between the two. The timings are
// those of Arm's technical reference manuals; docs/reference/benchmarks.md lists the choices that
// they leave.

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// QEMU's plugin interface, for which Debian ships no header. The build defines its version.
int qemu_plugin_version = INTERFACE;
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*call)(uint64_t, void *));
void qemu_plugin_register_vcpu_insn_exec_cb(void *insn, void (*call)(unsigned, void *), int flags,
                                            void *data);
void qemu_plugin_register_vcpu_mem_cb(void *insn,
                                      void (*call)(unsigned, uint32_t, uint64_t, void *),
                                      int flags, int directions, void *data);
size_t qemu_plugin_tb_n_insns(const void *block);
void *qemu_plugin_tb_get_insn(const void *block, size_t index);
void *qemu_plugin_insn_haddr(const void *insn);
uint64_t qemu_plugin_insn_vaddr(const void *insn);
unsigned qemu_plugin_mem_size_shift(uint32_t access);

enum { SP = 13, PC = 15, SEV = 0xBF40, READS_AND_WRITES = 3 };

typedef struct {
    enum {
        PLAIN,
        DIVIDE,
        LONG_CALL,
        TABLE_BRANCH,
        LOAD,
        UPDATING_LOAD, // A load that also changes its base register.
        STORE,         // A store at a constant offset.
        INDEXED_STORE, // A store at a register's offset.
        MULTIPLE,      // A load or a store of several words.
        MARK,
    } kind;
    // A bit for each register that the instruction writes, and for each that its address needs.
    unsigned results, address_registers;
    unsigned words;
    uint64_t start, end;
} Instruction;

static bool is_m4, is_measuring;
static unsigned long long instructions, cycles;
static const Instruction *previous = &(Instruction){.kind = PLAIN};

static unsigned field(unsigned code, int low, int bits) { return code >> low & ((1u << bits) - 1); }

static unsigned register_at(unsigned code, int low, int bits) { return 1u << field(code, low, bits); }

static Instruction single(bool loads, bool is_indexed, unsigned value, unsigned address) {
    if (loads) return (Instruction){LOAD, value, address};
    return (Instruction){is_indexed ? INDEXED_STORE : STORE, 0, address};
}

static Instruction multiple(bool loads, unsigned list, unsigned base) {
    return (Instruction){MULTIPLE, loads ? list : 0, base, __builtin_popcount(list)};
}

static Instruction decode_narrow(unsigned code) {
    unsigned low = register_at(code, 0, 3), base = register_at(code, 3, 3);
    unsigned high = register_at(code, 8, 3), list = field(code, 0, 8);
    bool loads = field(code, 11, 1);
    if (code == SEV) return (Instruction){MARK};
    if (code < 0x2000) return (Instruction){PLAIN, low};
    if (code < 0x4000) return (Instruction){PLAIN, code >> 11 == 5 ? 0 : high};
    if (code < 0x4400) {
        unsigned operation = field(code, 6, 4);
        bool compares = operation == 8 || operation == 10 || operation == 11;
        return (Instruction){PLAIN, compares ? 0 : low};
    }
    if (code < 0x4800) return (Instruction){PLAIN, code & 0x100 ? 0 : low << 8 * field(code, 7, 1)};
    if (code < 0x5000) return single(true, false, high, 0);
    if (code < 0x6000)
        return single(field(code, 9, 3) >= 3, true, low, base | register_at(code, 6, 3));
    if (code < 0x9000) return single(loads, false, low, base);
    if (code < 0xA000) return single(loads, false, high, 1 << SP);
    if (code < 0xB000) return (Instruction){PLAIN, high};
    if ((code & 0xF600) == 0xB400) return multiple(loads, list | field(code, 8, 1) << PC, 1 << SP);
    if ((code & 0xF700) == 0xB200) return (Instruction){PLAIN, low};
    if (code >> 8 == 0xB0) return (Instruction){PLAIN, 1 << SP};
    if (code >> 12 == 0xC) return multiple(loads, list, high);
    return (Instruction){PLAIN};
}

static Instruction decode_wide(unsigned first, unsigned second) {
    unsigned base = register_at(first, 0, 4), value = register_at(second, 12, 4);
    unsigned result = register_at(second, 8, 4);
    bool loads = field(first, 4, 1);
    if ((first & 0xFE40) == 0xE800) return multiple(loads, second, base);
    if ((first & 0xFFF0) == 0xE8D0 && second >> 5 == 0x780) return (Instruction){TABLE_BRANCH};
    if ((first & 0xFE40) == 0xE840)
        return (Instruction){MULTIPLE, loads ? value | result : 0, base, 2};
    if ((first & 0xFE00) == 0xF800) {
        bool is_short = !field(first, 7, 1) && base != 1 << PC;
        bool is_indexed = is_short && !field(second, 11, 1);
        unsigned index = is_indexed ? register_at(second, 0, 4) : 0;
        Instruction access = single(loads, is_indexed, value, base | index);
        if (loads && is_short && !is_indexed && field(second, 8, 1)) access.kind = UPDATING_LOAD;
        return access;
    }
    if ((first & 0xFFD0) == 0xFB90) return (Instruction){DIVIDE, result};
    if ((first & 0xFF80) == 0xFB80) return (Instruction){PLAIN, value | result};
    if ((first & 0xF800) == 0xF000 && second & 0x8000)
        return (Instruction){(second & 0xD000) == 0xD000 ? LONG_CALL : PLAIN};
    // A comparison is encoded as if it wrote the program counter.
    return (Instruction){PLAIN, result & ~(1u << PC)};
}

static unsigned m0_cycles(const Instruction *now) {
    if (now->kind == MULTIPLE) return 1 + now->words + (now->results >> PC);
    return now->kind == PLAIN ? 1 : 2;
}

static unsigned m4_cycles(const Instruction *now) {
    bool needs_result = now->address_registers & previous->results;
    bool overlaps = previous->kind == LOAD && !needs_result;
    unsigned stall = previous->kind == PLAIN && needs_result;
    switch (now->kind) {
    case DIVIDE: return 12;
    case TABLE_BRANCH: return 4;
    case LOAD: return stall + (now->results >> PC ? 3 : 2 - overlaps);
    case UPDATING_LOAD: return stall + 2 + (now->results >> PC);
    case STORE: return stall + 1;
    case INDEXED_STORE: return stall + 2 - overlaps;
    case MULTIPLE: return stall + 1 + now->words;
    default: return 1;
    }
}

static void execute(unsigned core, void *data) {
    const Instruction *now = data;
    // A branch that is taken must fill the pipeline again.
    if (now->start != previous->end) cycles += is_m4 ? 2 : 1;
    if (now->kind == MARK) {
        if (is_measuring) fprintf(stderr, "measured %llu %llu\n", instructions, cycles);
        is_measuring = !is_measuring;
        instructions = cycles = 0;
    } else {
        instructions++;
        cycles += is_m4 ? m4_cycles(now) : m0_cycles(now);
    }
    previous = now;
}

// An access that is not aligned becomes two or three that are.
static void access_memory(unsigned core, uint32_t access, uint64_t address, void *data) {
    unsigned bytes = 1u << qemu_plugin_mem_size_shift(access);
    if (address % bytes) cycles += bytes == 4 && address % 2 ? 2 : 1;
}

static void translate(uint64_t id, void *block) {
    for (size_t index = 0; index < qemu_plugin_tb_n_insns(block); index++) {
        void *insn = qemu_plugin_tb_get_insn(block, index);
        // QEMU 7.2 gives the wrong size for some instructions at the end of a page.
        const uint16_t *code = qemu_plugin_insn_haddr(insn);
        size_t size = code[0] >= 0xE800 ? 4 : 2;
        Instruction *decoded = malloc(sizeof *decoded);
        if (!decoded) abort();
        *decoded = size == 2 ? decode_narrow(code[0]) : decode_wide(code[0], code[1]);
        decoded->start = qemu_plugin_insn_vaddr(insn);
        decoded->end = decoded->start + size;
        qemu_plugin_register_vcpu_insn_exec_cb(insn, execute, 0, decoded);
        qemu_plugin_register_vcpu_mem_cb(insn, access_memory, 0, READS_AND_WRITES, NULL);
    }
}

int qemu_plugin_install(uint64_t id, const void *info, int count, char **arguments) {
    if (count != 1) return 1;
    is_m4 = !strcmp(arguments[0], "core=m4");
    qemu_plugin_register_vcpu_tb_trans_cb(id, translate);
    return !is_m4 && strcmp(arguments[0], "core=m0");
}
