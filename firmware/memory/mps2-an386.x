/* The 4 MB at address 0 stand in for flash. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 4M
  RAM   : ORIGIN = 0x20000000, LENGTH = 4M
}

/* Where a loader may place a model. host-train reads these symbols from the program. */
__model_slot_start = ORIGIN(FLASH) + 256K;
__model_slot_end = ORIGIN(FLASH) + LENGTH(FLASH);

/* This symbol tells host-train which board a program is for. */
__is_for_mps2_an386 = 1;
