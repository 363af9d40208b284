/* The instruction memory stands in for flash, and the model lies in the QSPI flash. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 512K
  RAM   : ORIGIN = 0x21000000, LENGTH = 4M
}

__model_slot_start = 0x28000000;
__model_slot_end = __model_slot_start + 8M;

/* This symbol tells host-train which board a program is for. */
__is_for_mps3_an547 = 1;
