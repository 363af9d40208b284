// Minimal start-up code for QEMU's mps2-an386, all of whose memory is RAM. Use your board's own.

#include <stdint.h>

void _start(void);

static void reset(void) {
    // Switches the FPU on.
    *(volatile uint32_t *)0xE000ED88 |= 0xFu << 20;
    _start();
}

__attribute__((section(".vectors"))) const struct {
    uint32_t stack;
    void (*reset)(void);
} vectors = {0x00400000, reset};
