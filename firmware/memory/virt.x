/* RISC-V virt has only RAM, of which the first 8 MB stand in for flash. */
MEMORY
{
  FLASH : ORIGIN = 0x80000000, LENGTH = 8M
  RAM   : ORIGIN = 0x80800000, LENGTH = 4M
}

REGION_ALIAS("REGION_TEXT", FLASH);
REGION_ALIAS("REGION_RODATA", FLASH);
REGION_ALIAS("REGION_DATA", RAM);
REGION_ALIAS("REGION_BSS", RAM);
REGION_ALIAS("REGION_HEAP", RAM);
REGION_ALIAS("REGION_STACK", RAM);

__model_slot_start = ORIGIN(FLASH) + 256K;
__model_slot_end = ORIGIN(FLASH) + LENGTH(FLASH);

/* This symbol tells host-train which board a program is for. */
__is_for_virt = 1;
