/* A plugin for QEMU 7's user mode. At each write(2) by the guest, it prints the instructions run so far.
 * Debian ships no header for plugins, so its functions are declared here. */
#include <inttypes.h>
#include <stdio.h>

#define ARM_WRITE 4

typedef void on_block(uint64_t id, void *block);
typedef void on_run(unsigned cpu, void *size);
typedef void on_return(uint64_t id, unsigned cpu, int64_t call, int64_t result);
size_t qemu_plugin_tb_n_insns(void *block);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, on_block *);
void qemu_plugin_register_vcpu_tb_exec_cb(void *block, on_run *, int flags, void *size);
void qemu_plugin_register_vcpu_syscall_ret_cb(uint64_t id, on_return *);

int qemu_plugin_version = 1;
static uint64_t count;

static void add(unsigned cpu, void *size) { count += (uintptr_t)size; }

static void watch(uint64_t id, void *block)
{
    qemu_plugin_register_vcpu_tb_exec_cb(block, add, 0, (void *)qemu_plugin_tb_n_insns(block));
}

static void report(uint64_t id, unsigned cpu, int64_t call, int64_t result)
{
    if (call == ARM_WRITE)
        fprintf(stderr, "%" PRIu64 "\n", count);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    qemu_plugin_register_vcpu_tb_trans_cb(id, watch);
    qemu_plugin_register_vcpu_syscall_ret_cb(id, report);
    return 0;
}
