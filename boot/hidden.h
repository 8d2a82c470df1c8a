/* Included in all of the stub's sources: a hidden symbol is reached without a GOT. */
#ifndef __ASSEMBLER__
#pragma GCC visibility push(hidden)
#endif
