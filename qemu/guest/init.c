/* The first process of a real Linux: says that it runs, and stays. Needs no C library. */
enum { SYS_WRITE = 4, SYS_OPEN = 5, SYS_MKNOD = 14, SYS_PAUSE = 29, SYS_SYSLOG = 103 };
enum { SYS_UNAME = 122, CONSOLE_OFF = 6, CONSOLE_ON = 7 };
enum { STANDARD_OUTPUT = 1, WRITE_ONLY = 1, NAME_SIZE = 65 };
enum { CHARACTER_DEVICE = 0020600, KERNEL_LOG = 1 << 8 | 11 };

struct utsname {
    char system[NAME_SIZE], node[NAME_SIZE], release[NAME_SIZE], version[NAME_SIZE],
        machine[NAME_SIZE], domain[NAME_SIZE];
};

static long system_call(long number, long first, long second, long third)
{
    register long r0 __asm__("r0") = first;
    register long r1 __asm__("r1") = second;
    register long r2 __asm__("r2") = third;
    register long r7 __asm__("r7") = number;

    __asm__ volatile("svc 0" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r7) : "memory");
    return r0;
}

void _start(void)
{
    static struct utsname name;
    const char *words[] = {"Hello from userspace: Linux ", name.release, " on ", name.machine,
                           "\n"};
    char line[4 * NAME_SIZE];
    long size = 0;

    system_call(SYS_UNAME, (long)&name, 0, 0);
    for (unsigned i = 0; i < sizeof words / sizeof *words; i++) {
        for (const char *letter = words[i]; *letter; letter++)
            line[size++] = *letter;
    }
    /* A late message of the kernel could otherwise cut the line in two. */
    system_call(SYS_SYSLOG, CONSOLE_OFF, 0, 0);
    if (system_call(SYS_WRITE, STANDARD_OUTPUT, (long)line, size) < 0) {
        /* Without a driver for the console, the kernel's log still reaches earlycon. */
        system_call(SYS_SYSLOG, CONSOLE_ON, 0, 0);
        system_call(SYS_MKNOD, (long)"log", CHARACTER_DEVICE, KERNEL_LOG);
        system_call(SYS_WRITE, system_call(SYS_OPEN, (long)"log", WRITE_ONLY, 0), (long)line, size);
    }
    for (;;)
        system_call(SYS_PAUSE, 0, 0, 0);
}
