/* The part of QEMU's TCG plugin interface that we use. Debian ships no header. */
#ifndef QEMU_PLUGINS_API_H
#define QEMU_PLUGINS_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Valid only during the callback that receives them. */
struct qemu_plugin_tb;
struct qemu_plugin_insn;

/* The build gives QEMU_MAJOR, of the QEMU that is installed: 7 in Debian 12, 10 in Debian 13. */
enum { PLUGIN_API_VERSION = QEMU_MAJOR >= 10 ? 4 : 1 };
enum { PLUGIN_NO_REGISTERS = 0, PLUGIN_READS_REGISTERS = 1 };
enum { PLUGIN_READS = 1, PLUGIN_WRITES = 2, PLUGIN_READS_AND_WRITES = 3 };

/* Each plugin defines these two. Arguments read "name=value"; install returns 0 for success. */
__attribute__((visibility("default"))) extern const int qemu_plugin_version;
__attribute__((visibility("default"))) int qemu_plugin_install(uint64_t id, const void *info,
                                                               int argc, char **argv);

typedef void plugin_translation_callback(uint64_t id, struct qemu_plugin_tb *tb);
typedef void plugin_exit_callback(uint64_t id, void *data);
typedef void plugin_execution_callback(unsigned cpu, void *data);
typedef void plugin_access_callback(unsigned cpu, uint32_t access, uint64_t address, void *data);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, plugin_translation_callback *callback);
void qemu_plugin_register_atexit_cb(uint64_t id, plugin_exit_callback *callback, void *data);

/* Execution callbacks run before their code, access callbacks after the access. */
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_plugin_tb *tb,
                                          plugin_execution_callback *callback, int registers,
                                          void *data);
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_plugin_insn *insn,
                                            plugin_execution_callback *callback, int registers,
                                            void *data);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_plugin_insn *insn,
                                      plugin_access_callback *callback, int registers,
                                      int directions, void *data);

size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *tb);
struct qemu_plugin_insn *qemu_plugin_tb_get_insn(const struct qemu_plugin_tb *tb, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_plugin_insn *insn);
size_t qemu_plugin_insn_size(const struct qemu_plugin_insn *insn);
#if QEMU_MAJOR >= 10
size_t qemu_plugin_insn_data(const struct qemu_plugin_insn *insn, void *bytes, size_t size);
#else
const void *qemu_plugin_insn_data(const struct qemu_plugin_insn *insn);
#endif
/* Where QEMU keeps the instruction, which leads to the rest of the guest's RAM. */
void *qemu_plugin_insn_haddr(const struct qemu_plugin_insn *insn);

unsigned qemu_plugin_mem_size_shift(uint32_t access);
bool qemu_plugin_mem_is_store(uint32_t access);

/* The instruction's two or four bytes, as a little-endian number. */
static inline uint32_t plugin_encoding(const struct qemu_plugin_insn *insn)
{
    uint32_t word = 0;

#if QEMU_MAJOR >= 10
    qemu_plugin_insn_data(insn, &word, sizeof word);
#else
    memcpy(&word, qemu_plugin_insn_data(insn), qemu_plugin_insn_size(insn));
#endif
    return word;
}

#endif
