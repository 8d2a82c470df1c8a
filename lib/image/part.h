/*
 * A part is a feature of the stub that only some images use. The packer leaves an unused part out,
 * with all that only it needs, and a call to one of its functions then does nothing and gives 0.
 * So a part may be left out only where its functions would do just that. host/pack/parts.c has
 * the rule for each part.
 */
#ifndef LIB_IMAGE_PART_H
#define LIB_IMAGE_PART_H

#define PART_SECTION_PREFIX ".text.part."

#ifdef PIGGY_STUB
/* Marks a function as a way into the part `name`. It must be called, not pointed to. */
#define PART(name) PART_AT(name, __LINE__)
#define PART_AT(name, line) PART_IN_SECTION(name, line)
#define PART_IN_SECTION(name, line)                                                                \
    __attribute__((noipa, section(PART_SECTION_PREFIX #name "." #line)))
#else
#define PART(name)
#endif

#endif
